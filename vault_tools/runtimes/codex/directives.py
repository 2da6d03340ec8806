"""Taking out of an answer the markup that Codex's apps draw as buttons, cards and citations."""

import re

_CODE = r"(?ms)^ {0,3}```.*?^ {0,3}```|`[^`\n]+`"
# The model writes one line for each, such as `::git-push{cwd="/srv/shop"}`.
_ATTRIBUTES = r'\{((?:"(?:[^"\\]|\\.)*+"|[^"}\n])*+)\}'
_DIRECTIVE = rf" ?(?<![\w:]):{{2,3}}([a-z][a-z-]*){_ATTRIBUTES}"
_INLINE_DIRECTIVE = rf":(codex-[a-z-]+)(?:\[[^\]\n]*\])?{_ATTRIBUTES}"
_MEMORY_CITATION = r"^[ \t]*<oai-mem-citation>.*?(?:</oai-mem-citation>|\Z)"
_CITATION = r" ?(?:\ue200[^\ue200\ue201\n]*\ue201|【[^【】†\n]*†[^【】\n]*】)"
_END_OF_CARD = r"^:::[ \t]*$"
_SIGNS = ("::", ":codex-", "<oai-", "\ue200", "†")


def without_directives(answer: str) -> str:
    """Return an answer as its reader saw it. A directive that is quoted as code stays."""
    if not any(sign in answer for sign in _SIGNS):
        return answer.strip()
    code_spans = [code.span() for code in re.finditer(_CODE, answer)]

    def replacement(markup: re.Match[str]) -> str:
        if any(start <= markup.start() < end for start, end in code_spans):
            return markup[0]
        return _as_text(markup[1] or markup[3], markup[2] or markup[4] or "")

    forms = (_DIRECTIVE, _INLINE_DIRECTIVE, _MEMORY_CITATION, _CITATION, _END_OF_CARD)
    return re.sub("(?ms)" + "|".join(forms), replacement, answer).strip()


def _as_text(name: str | None, attributes: str) -> str:
    """Return what a directive says that the rest of an answer does not, as a review's finding."""
    fields = {}
    for key, value in re.findall(r'\b(\w+)="((?:[^"\\]|\\.)*+)"', attributes):
        fields[key] = value.replace('\\"', '"').replace("\\n", " ")
    file_name = re.split(r"[/\\]", fields.get("file") or fields.get("path", ""))[-1]
    if name == "code-comment":
        return f"- {fields.get('title', '')} ({file_name}): {fields.get('body', '')}"
    if name == "codex-file-citation":
        return file_name
    return ""

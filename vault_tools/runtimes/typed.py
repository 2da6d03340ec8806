"""Telling what the user typed from what a client, a launcher or a paste puts in a prompt."""

import re

from vault_tools.redact import without_private

# A prompt that starts so is no part the user's.
_NOTICES = (
    "<task-notification", "<subagent_notification", "<system_notification", "<teammate-message",
    "<command-", "<local-command", "<bash-", "[Request interrupted by user",
    "# AGENTS.md instructions", "This session is being continued from a previous conversation",
    "Operation stopped by hook", "Stop hook feedback:", "Base directory for this skill:",
)  # fmt: skip
_NOTICE_IN_BRACKETS = r"\[[^\]\n]{0,60}\b(SYSTEM|NOTIFICATION|NOT USER|AUTOMATED)\b[^\]\n]{0,60}\]"
_TAG = r"<([A-Za-z][\w:-]{1,60})(?:\s[^<>]{0,500})?>"
# These stand around the user's own words.
_AROUND_OWN_WORDS = r"(?i)user[-_](query|request|message|input|prompt)|task|request|prompt|query"
# These are wrappers even in the middle of a line, where a person might name an element of theirs.
_WRAPPER_WORDS = r"(?i)^ide_|system|context|reminder|pasted|instruction|datetime"
_BLOCK_START = r"(?m)^# Memory: .*\n(?=Notes from earlier|No work to resume|No notes from earlier)"
_BLOCK_FOOTER = r"(Left out for space|Also active):|Lasting decisions go in |.*`vault-memory "
_BLOCK_LINE = r"$|## |- |No\w* (work|notes|from) |The user then told|[A-Z][\w ,:#'()-]{2,70}: "


def own_words(prompt: str) -> str:
    """The user's own words in a prompt; nothing when a runtime or another agent wrote it."""
    prompt = without_private(prompt).strip()  # First, since a wrapper may hold one of its tags.
    if prompt.startswith(_NOTICES) or (prompt[:1] == "[" and re.match(_NOTICE_IN_BRACKETS, prompt)):
        return ""
    if "# Memory: " in prompt:
        prompt = _without_our_block(prompt.replace("\r\n", "\n"))
    if "<" in prompt:
        prompt = _without_wrappers(prompt)
    prompt = prompt.strip()
    bare_command = prompt[:1] == "/" and re.fullmatch(r"/[\w:-]+", prompt)
    return "" if bare_command or prompt.startswith(_NOTICES) else prompt


def _without_wrappers(prompt: str) -> str:
    kept, position, unclosed = "", 0, set[str]()
    for tag in re.finditer(_TAG, prompt):
        if tag.start() < position:
            continue
        name, before = tag[1], prompt[position : tag.start()]
        end = -1 if name in unclosed else prompt.find(f"</{name}", tag.end())
        if end < 0:
            unclosed.add(name)
            if name.startswith("pasted"):  # The typed words follow the paste.
                return kept + before + prompt[tag.end() :].rstrip().rpartition("\n")[2]
            if not (kept + before).strip() and re.search(_WRAPPER_WORDS, name):
                return ""
        elif re.fullmatch(_AROUND_OWN_WORDS, name):
            kept += before + _without_wrappers(prompt[tag.end() : end])
            position = prompt.find(">", end) + 1 or len(prompt)
        elif _is_wrapper(name, kept[-200:] + before[-200:]):
            kept += before
            position = prompt.find(">", _closing(prompt, name, tag.end()) or end) + 1 or len(prompt)
    return kept + prompt[position:]


def _closing(prompt: str, name: str, start: int) -> int | None:
    """Where a wrapper ends, past any others of its name inside it."""
    depth = 1
    for tag in re.compile(rf"<(/?){name}(?![\w:-])").finditer(prompt, start):
        depth += -1 if tag[1] else 1
        if not depth:
            return tag.start()
    return None


def _is_wrapper(name: str, before: str) -> bool:
    """A machine's tags have names of several words, and start a line or the whole prompt."""
    starts_line = not before.rpartition("\n")[2].strip()
    several_words = "-" in name or "_" in name
    if re.search(_WRAPPER_WORDS, name):
        return several_words or (starts_line and name.islower())
    return several_words and starts_line


def _without_our_block(prompt: str) -> str:
    if not (start := re.search(_BLOCK_START, prompt)):
        return prompt
    after = re.sub(r"(?ms)^(~{3,})markdown\n.*?^\1$", "", prompt[start.end() :]).split("\n")
    for index, line in enumerate(after):
        if not line.startswith(("- ", "Warning")) and re.match(_BLOCK_FOOTER, line):
            return prompt[: start.start()] + "\n".join(after[index + 1 :])
    ours = next((i for i, line in enumerate(after) if not re.match(_BLOCK_LINE, line)), len(after))
    return prompt[: start.start()] + "\n".join(after[ours:])

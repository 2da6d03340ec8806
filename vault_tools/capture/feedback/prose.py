"""Find the sentences that the user wrote, and not pasted or quoted, and tell what they assert."""

import re
from collections.abc import Iterable, Iterator

from vault_tools.language import condense, matching
from vault_tools.language.matching import Reading

# Every substitution in this module keeps the length, so offsets hold in the original prompt.
_QUOTED = r"""`[^`]+`|"[^"]+"|(?<!\w)'[^']+'(?!\w)"""
_LIST_ITEM = r"\s*(?:[-*•]|\d+[.)])\s"
_INTRODUCTION_CHARS = 80
_WORDS_IN_A_TAG = 2  # As in "it works, right?".


class Sentence(matching.Passage):
    """A sentence of the user's, with its place in the prompt."""

    def __init__(self, start: int, text: str, opening: bool) -> None:
        super().__init__(text, opening)
        self.start = start
        self.end = start + len(text)

    def asserts(self, section: str) -> bool:
        return self.cue(section) is not None

    def cue(self, section: str) -> int | None:
        """Return the offset of a section's first phrase that is not asked, supposed or denied."""
        for reading in self.readings:
            for start, _ in reading.find(f"{section}, even as a question"):
                return reading.spans[start][0]
            matches = sorted([*reading.find(section), *reading.find(f"{section}, in passing")])
            if not matches:
                continue
            question = self._question_start(reading)
            doubts = _doubt_starts(section, reading)
            for start, end in matches:
                if start < question and start < doubts.get(reading.clause_start(start), end):
                    return reading.spans[start][0]
        return None

    def _question_start(self, reading: Reading) -> int:
        """Return where it turns into a question: "that works, can you commit?" does so halfway."""
        for start, _ in reading.find("question"):
            return start
        count = len(reading.words)
        if "?" not in self.text[-3:]:
            return count
        last_clause = reading.clause_start(count - 1)
        is_tag = count - last_clause <= _WORDS_IN_A_TAG
        return 0 if is_tag else last_clause


def _doubt_starts(section: str, reading: Reading) -> dict[int, int]:
    """Return, by clause, the word from which on a section's phrases do not count."""
    doubts: dict[int, int] = {}
    for doubting in ("supposition", f"not {section}"):
        for start, _ in reading.find(doubting):
            clause = reading.clause_start(start)
            doubts[clause] = min(start, doubts.get(clause, start))
    return doubts


def own_sentences(found: Iterable[tuple[int, str]]) -> list[Sentence]:
    """Read what `sentences` found, up to the first sentence that announces pasted material."""
    own: list[Sentence] = []
    for start, text in found:
        sentence = Sentence(start, text, opening=not own)
        if sentence.has("pasted"):
            break
        own.append(sentence)
    return own


def sentences(prompt: str) -> Iterator[tuple[int, str]]:
    """Yield the offset and text of each sentence of the user's own, with quotations blanked out."""
    lines = _lines_outside_blocks(matching.with_ascii_marks(prompt))
    for offset, line in _without_shown_text(lines):
        if line.startswith(("# ", "## ", "### ")) or (offset == 0 and line.strip() == "---"):
            return  # A heading or front matter opens a document, and nothing marks where it ends.
        if not line or line.lstrip().startswith(("# ", "##")) or condense.is_pasted(line):
            continue
        if "`" in line or '"' in line or "'" in line:
            line = re.sub(_QUOTED, lambda quoted: "_" * len(quoted[0]), line)
        number = condense.list_number(line)
        if number:  # It is read apart, so that the item can open with a phrase.
            yield offset + len(number) - len(number.lstrip()), number.strip()
            line = line.replace(number, " " * len(number), 1)
        for start, end in condense.sentence_spans(line):
            sentence = line[start:end].lstrip()
            if sentence:
                yield offset + end - len(sentence), sentence.rstrip()


def _without_shown_text(lines: Iterable[tuple[int, str]]) -> Iterator[tuple[int, str]]:
    """Leave out the text that a line ending in a colon goes on to show.

    That is whatever is indented below it, but for a list. If the line says that it shows some
    output, it is the next paragraph too.
    """
    is_below_a_colon = False
    awaits_output = is_in_output = False
    for offset, line in lines:
        if not line:
            is_in_output = False
        elif awaits_output or is_in_output:
            awaits_output, is_in_output = False, True
        elif not (is_below_a_colon and line.startswith("  ") and not re.match(_LIST_ITEM, line)):
            yield offset, line
            if line.endswith(":"):
                is_below_a_colon = True
                awaits_output = matching.read(line[-_INTRODUCTION_CHARS:]).has("shows output")


def _lines_outside_blocks(text: str) -> Iterator[tuple[int, str]]:
    """Yield each line with its offset, except in fences, long quotations and tools' elements."""
    closed_tags = {part.partition(">")[0] for part in text.split("</")[1:]}
    start = 0
    while start < len(text):
        head = text[start : start + 80].partition("\n")[0].lstrip()
        tag = ""
        if head.startswith("<"):
            tag = head[1:].partition(">")[0].partition(" ")[0]
        if tag and (tag in closed_tags or "-" in tag or "_" in tag):
            start = _after(text, f"</{tag}>", start)
        elif head.startswith(("```", "~~~")):
            fence = head.removesuffix(head.lstrip(head[0]))
            start = _after(text, fence, _after(text, fence, start))
        else:
            line, end = _line_before_block(text, start)
            yield start, line
            start = end


def _line_before_block(text: str, start: int) -> tuple[str, int]:
    """Return a line up to any fence or quotation that it leaves open, and where prose resumes."""
    end = _after(text, "\n", start)
    line = text[start:end].rstrip()
    if line.count("```") % 2:
        return line.rpartition("```")[0], _after(text, "```", end)
    if line.count('"') % 2 and text.find('"', end) > 0:
        return line.rpartition('"')[0], _after(text, '"', end)
    return line, end


def _after(text: str, mark: str, start: int) -> int:
    """Return the offset just past the next mark, or the end of the text."""
    at = text.find(mark, start)
    return len(text) if at < 0 else at + len(mark)

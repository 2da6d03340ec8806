"""Reading a stored request by its layout: what was typed, what was pasted, and where it asks."""

import re
from functools import lru_cache

from vault_tools.language import condense, matching
from vault_tools.work import wording

_HEADING = r"\W?#{1,4} +(\S.*)"
_SHELL_PROMPT = r"(?:\S*[@:~]\S* ?)?[$❯➜%] +\S"
_FENCES = ("```", "~~~")
_FOLDERS = r"(?<!\S)/(?:[^/\n]{1,60}/)+"  # Those of an absolute path, which would fill a line.
# The paths of pictures that were dropped into the prompt. They may hold spaces.
_ATTACHMENTS = r"(?i)^(?:\(?/[^\n]{1,200}?\.(?:png|jpe?g|gif|webp)\)? *)+"
_NEARLY_FITS = 1.25  # A text this much too long loses little by being cut.


@lru_cache(maxsize=256)
def typed_rows(request: str) -> tuple[str, ...]:
    """Return the lines of a request that are not empty, and are no part of a log or of code."""
    rows = []
    for paragraph in _paragraphs(request):
        rows += _typed_in(paragraph)
    return tuple(rows)


def typed(request: str) -> str:
    """Return the same lines as one."""
    return " ".join(typed_rows(request))


def _paragraphs(request: str) -> list[list[str]]:
    """Return the runs of lines between empty lines, less what stands in a fence."""
    paragraphs: list[list[str]] = [[]]
    in_fence = False
    for row in request.split("\n"):
        if row.count("```") % 2 or row.startswith("~~~"):
            before, _, after = row.partition("```")
            row = after if in_fence else before
            in_fence = not in_fence
        elif in_fence:
            continue
        if row.strip() and not row.startswith(_FENCES):
            paragraphs[-1].append(row)
        else:
            paragraphs.append([])
    return [paragraph for paragraph in paragraphs if paragraph]


def _typed_in(paragraph: list[str]) -> list[str]:
    """Return a paragraph's typed lines. Amid pasted lines, plain prose is pasted too."""
    prose = [row for row in paragraph if not _is_pasted(row)]
    is_output = any(re.match(_SHELL_PROMPT, row) for row in paragraph)
    is_output = is_output or (len(prose) < len(paragraph) and _opens_a_paste(paragraph[0]))
    if not is_output and 2 * len(prose) > len(paragraph):
        return prose
    rows = []
    for row in prose:
        leads_in = row is paragraph[0] and not _opens_a_paste(row)
        if leads_in or _addresses_the_agent(row):
            rows.append(row)
    return rows


def _is_pasted(row: str) -> bool:
    return row == condense.GAP or condense.is_pasted(row) or bool(re.match(_SHELL_PROMPT, row))


def _opens_a_paste(row: str) -> bool:
    """Return whether a line opens a text that is not the user's, as "High Severity" does."""
    return matching.read(row[: wording.OPENING_CHARS]).has("pasted")


def _addresses_the_agent(row: str) -> bool:
    return row.rstrip().endswith(("?", "？")) or condense.asks(row) or wording.is_order(row)


def quoted_opening(request: str) -> str:
    """Return the first sentence of a request's quotation, which is how a template is kept."""
    for row in request.split("\n"):
        if row.startswith("> "):
            return condense.sentences(row.lstrip("># "))[0]
    return ""


def heading(row: str) -> str:
    """Return the words of a markdown heading, or nothing for any other line."""
    match = re.match(_HEADING, row)
    return match[1] if match else ""


def is_document(request: str) -> bool:
    """Return whether a request opens with a heading, as a brief or a pasted page does."""
    return "\n" in request and bool(heading(request))


def spoken_rows(request: str) -> list[str]:
    """Return the lines in which a person speaks for themselves, and not through a document.

    Nothing marks where a document ends, and in a shortened text nothing marks where it starts.
    What is sure is the text before it, and an order on the last line.
    """
    rows = request.split("\n")
    end = 1 if condense.GAP in rows else len(rows)
    for index, row in enumerate(rows[:end]):
        if heading(row) or _opens_a_paste(row):
            end = index
            break
    spoken = rows[:end]
    if 0 < end < len(rows) and wording.is_order(rows[-1]):
        spoken.append(rows[-1])
    return [row for row in spoken if row in typed_rows(request)]


def point(request: str, answered: frozenset[str], limit: int) -> str:
    """Return a long request from where its next `limit` characters best say what it is about.

    `answered` holds the subjects of the agent's answer.
    """
    rows = list(typed_rows(request)) or [request]
    if is_document(request):
        words = _point_of_a_document(rows)
    else:
        words = _point_of_prose(rows, answered, limit)
    return re.sub(r"^[#>*\s…-]+", "", words)


def _point_of_a_document(rows: list[str]) -> str:
    """Return a document from its title on. If that names nothing, return its last section.

    A brief that opens with "Context" or "Role" keeps its task for the end.
    """
    start = 0
    if len(wording.subjects(rows[0])) < wording.SUBJECTS_IN_A_REQUEST:
        start = max((index for index, row in enumerate(rows) if heading(row)), default=0)
    title = heading(rows[start]) or rows[start]
    body = " ".join(row for row in rows[start + 1 :] if not heading(row))
    return f"{title}: {re.sub(_FOLDERS, '', body)}".removesuffix(": ")


def _point_of_prose(rows: list[str], answered: frozenset[str], limit: int) -> str:
    """Return prose from the sentence that asks, unless the agent's answer is about its start."""

    def shared_with_the_answer(words: str) -> int:
        return len(wording.subjects(words[:limit]) & answered)

    sentences = []
    for row in rows:
        for sentence in condense.sentences(re.sub(_ATTACHMENTS, "", row)):
            if wording.subjects(sentence) or wording.is_order(sentence):
                sentences.append(sentence)
    from_the_start = " ".join(sentences or rows)
    if len(from_the_start) <= _NEARLY_FITS * limit or wording.is_order(from_the_start):
        return from_the_start
    for index, sentence in enumerate(sentences):
        if condense.asks(sentence) and not wording.points_back(sentence):
            return max(" ".join(sentences[index:]), from_the_start, key=shared_with_the_answer)
    return from_the_start

"""Find conversations stored as JSON or JSON Lines, and read the cards of a canvas.

Logs come cut off, wrapped in notes and deeply nested, so they are scanned, not parsed.
"""

import json
import re
from collections import defaultdict
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from vault_tools.wiki.transcript import document, turns
from vault_tools.wiki.transcript.page import Line, Page
from vault_tools.wiki.transcript.speakers import MACHINE_KINDS, classify
from vault_tools.wiki.transcript.turns import Transcript

# A JSON string, which may be cut off. The group is what it holds.
_STRING = r'"((?:[^"\\\n]++|\\.)*+)'
# `"role": "user"`, `"parts": ["…"` or `"is_user": true`. The groups are key, string and flag.
_FIELD = re.compile(rf'(?<!\\)"(\w{{1,30}})" ?: ?(?:\[ ?)?(?:{_STRING}|(true|false))?')
_KEY = re.compile(r'"\w++" ?:')
_CARD = re.compile(rf'"text"\s*+:\s*+{_STRING}')
# The first line of a JSON document.
_OPENS = re.compile(r'\[? ?\{ ?(?:"|$)|\[$')
# How any line of JSON starts, or the fence around it. `[[` and `[word` start links.
_JSON_LINE = re.compile(r'["{}\]]|\[(?![\[\w])|(?:[\d.]++|null|true|false),?$|```')
# Keys whose value names the speaker, says whether it is the user, or is what was said.
_ROLES = {"role", "type", "sender", "author", "from", "speaker", "source", "who", "chat_role"}
_FLAGS = {"is_user", "isuser", "iscreatedbyuser"}
_SPEECH = {"content", "text", "message", "parts", "value", "mes", "msg", "body", "display"}
# Keys that name the speaker and hold the speech at once.
_ASKS = {"prompt", "user", "human", "user_message", "user_input", "usermessage", "request"}
_REPLIES = {"response", "assistant", "ai", "bot", "completion", "ai_response", "assistant_message"}
_SESSION = re.compile(r'"(?:session_?id|conversation_?id|parentuuid|responderusername)"')
_SPECIFICATION = re.compile(r'"(?:openapi|swagger|\$schema|_postman_id|nbformat|examples?)" ?:')
_LONGEST_FIXTURE = 4000  # bytes of speech

_Card = tuple[int, str]  # the number of its line in the file, and its text


class _Field(NamedTuple):
    at: int  # index into the page's lines
    role: str  # "" for a field that only holds speech
    person: bool
    length: int


def find(page: Page) -> Transcript | None:
    """Return the first block of JSON that holds a conversation."""
    if "{" not in page.text or not _KEY.search(page.text):
        return None
    blocks: dict[int, list[_Field]] = defaultdict(list)
    for field in _fields(page):
        blocks[page.lines[field.at].block].append(field)
    for fields in blocks.values():
        roles = [field for field in fields if field.role]
        if not roles:
            continue
        transcript = _judge(page, roles, sum(field.length for field in fields))
        if transcript:
            return transcript
    return None


def _fields(page: Page) -> Iterator[_Field]:
    """Yield each field that names a speaker or holds speech."""
    in_parts = False  # ChatGPT's export has the speech on the line after `"parts": [`.
    for at, line in enumerate(page.lines):
        if in_parts and line.plain.startswith('"') and not _FIELD.match(line.plain):
            yield _Field(at, "", False, turns.size(line.plain))
        in_parts = line.plain.endswith('"parts": [')
        for key, value, flag in _FIELD.findall(line.plain):
            field = _read_field(at, key, value, flag)
            if field:
                yield field


def _read_field(at: int, key: str, value: str, flag: str) -> _Field | None:
    """Return what a key with a string `value` or a boolean `flag` tells of who says how much."""
    if key in _FLAGS and flag:
        is_user = flag == "true"
        return _Field(at, "user" if is_user else "assistant", is_user, 0)
    if key in _ROLES and 0 < len(value) < 30:
        name = re.sub(r"[._]?message$", "", value)
        kind = classify(name).kind
        if kind not in ("user", *MACHINE_KINDS):
            return None
        return _Field(at, name, kind == "user", 0)
    if key in _SPEECH:
        return _Field(at, "", False, turns.size(value))
    if (key in _ASKS or key in _REPLIES) and (" " in value or not value.isascii()):
        return _Field(at, key, key in _ASKS, turns.size(value))
    if key in ("requestid", "responseid"):
        role = key.removesuffix("id")
        if value.startswith(f"{role}_"):
            return _Field(at, role, role == "request", 0)
    return None


def _judge(page: Page, roles: list[_Field], length: int) -> Transcript | None:
    """Judge the messages of one block, which hold `length` bytes of speech."""
    lines = page.lines
    first = roles[0].at
    if len(roles) < 6 and turns.is_negligible(page, first, 2 * length):
        return None
    roles = _alternating(roles)
    count = len(roles)
    start = _json_start(lines, first)
    whole = _fills_page(page, start, first)
    if whole and _is_bare(page, start) and not _is_specification(page, first):
        enough = length > 0 and (count > 1 or _SESSION.search(page.plain) is not None)
    else:
        enough = count > 1 and _exceeds_a_payload(page, roles, start, length, whole)
    if not enough:
        return None
    names = " and ".join(f'"{role.role}"' for role in roles[:2])
    what = f"{count} JSON messages alternate between" if count > 1 else "a JSON session log from"
    return turns.cite(f"{what} {names}", [lines[role.at].number for role in roles], whole)


def _alternating(roles: list[_Field]) -> list[_Field]:
    """Return only the first of several messages in a row from one side."""
    kept = [roles[0]]
    for previous, role in pairwise(roles):
        if role.person != previous.person:
            kept.append(role)
    return kept


def _json_start(lines: list[Line], at: int) -> int:
    """Return the first line of the JSON around line `at`, or of the fence that holds it."""
    block = lines[at].block
    while at and lines[at - 1].block == block and _JSON_LINE.match(lines[at - 1].plain):
        at -= 1
    return at


def _fills_page(page: Page, start: int, first_role: int) -> bool:
    lines = page.lines
    fenced = start < first_role and lines[start].plain.startswith("```")
    opening = lines[start + 1] if fenced else lines[start]
    return (
        _OPENS.match(opening.plain) is not None
        and turns.opens_page(page, start)
        and all(_JSON_LINE.match(line.plain) for line in lines[start:])
    )


def _is_bare(page: Page, start: int) -> bool:
    """Return whether the JSON starts the body of the file, with no title or fence."""
    return start == page.body and not page.lines[start].block


def _is_specification(page: Page, first_role: int) -> bool:
    top = page.lines[0].plain[:300] + turns.header(page, first_role)
    return _SPECIFICATION.search(top) is not None


def _exceeds_a_payload(
    page: Page, roles: list[_Field], start: int, length: int, whole: bool
) -> bool:
    """Return whether there is more of the JSON than a note would show of an API's payload.

    One record to a line is a log, of which less is enough.
    """
    count = len(roles)
    example = turns.is_example(page, start)
    records = [page.lines[role.at].plain for role in roles]
    is_log = all(record.startswith("{") for record in records) and not records[0].endswith(",")
    if not is_log and not whole and document.is_in_program(page, roles[0].at):
        return count >= 4 and length >= _LONGEST_FIXTURE
    if not is_log:
        return turns.long_enough(count, length, example or (not whole and count < 6))
    if turns.long_enough(count, 2 * length, example):
        return True
    longest_excerpt = 8000 if example else 2500
    if _log_size(page, start) > longest_excerpt:
        return True
    return _is_bare(page, start) and length > 0 and roles[-1].at > roles[0].at


def _log_size(page: Page, start: int) -> int:
    """Return the size of the unbroken records after line `start`, bookkeeping included."""
    size = 0
    for at in range(start + 1, len(page.lines)):
        record = page.lines[at].plain
        if not record.startswith("{"):
            break
        size += len(record)
    return size


def canvas_pages(text: str) -> Iterator[Page]:
    """Yield each card alone, then all of them from top to bottom, then in file order."""
    cards = _cards(text)
    for number, card in cards:
        if len(card) > 300:
            yield _as_page([(number, card)])
    yield _as_page(_from_top_to_bottom(text, cards))
    yield _as_page(cards)


def _cards(text: str) -> list[_Card]:
    cards = []
    number = 1
    counted_to = 0
    for match in _CARD.finditer(text):
        number += text.count("\n", counted_to, match.start())
        counted_to = match.start()
        try:
            cards.append((number, str(json.loads(f'"{match[1]}"', strict=False))))
        except ValueError:
            continue
    return cards


def _from_top_to_bottom(text: str, cards: list[_Card]) -> list[_Card]:
    """Return the cards as they are laid out, each under the role that a chat plugin gave it."""
    try:
        nodes = [node for node in json.loads(text)["nodes"] if "text" in node]
        placed = list(zip(nodes, cards, strict=True))
        placed.sort(key=lambda pair: (pair[0]["y"], pair[0]["x"]))
        roles = [node.get("chat_role") or node.get("ai_role") or "user" for node, _ in placed]
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
        return []
    ordered = [card for _, card in placed]
    if "assistant" not in roles:
        return ordered
    labelled = []
    for role, (number, card) in zip(roles, ordered, strict=True):
        labelled.append((number, f"role::{role}\n{card}"))
    return labelled


def _as_page(cards: list[_Card]) -> Page:
    """Join cards into a page, on which each line has the number of its card's line in the file."""
    numbers = []
    for number, card in cards:
        numbers += [number] * (card.count("\n") + 1)
    return Page("\n".join(card for _, card in cards), numbers)

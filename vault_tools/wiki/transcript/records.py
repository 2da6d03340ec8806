"""Find conversations stored as JSON or JSON Lines, and read the cards of a canvas.

Logs come cut off, wrapped in notes and deeply nested, so they are scanned, not parsed.
"""

import json
import re
from collections import defaultdict
from collections.abc import Iterator
from itertools import pairwise, takewhile
from typing import NamedTuple

from vault_tools.wiki.transcript import document, turns
from vault_tools.wiki.transcript.page import Line, Page
from vault_tools.wiki.transcript.speakers import MACHINE_KINDS, classify
from vault_tools.wiki.transcript.turns import Transcript

_STRING = r'"((?:[^"\\\n]++|\\.)*+)'
_FIELD = re.compile(rf'(?<!\\)"(\w{{1,30}})" ?: ?(?:\[ ?)?(?:{_STRING}|(true|false))?')
_KEY = re.compile(r'"\w++" ?:')
_CARD = re.compile(rf'"text"\s*+:\s*+{_STRING}')
_OPENS = re.compile(r'\[? ?\{ ?(?:"|$)|\[$')
_RECORD = re.compile(r'["{}\]]|\[(?![\[\w])|(?:[\d.]++|null|true|false),?$|```')
_ROLES = {"role", "type", "sender", "author", "from", "speaker", "source", "who", "chat_role"}
_FLAGS = {"is_user", "isuser", "iscreatedbyuser"}
_SPEECH = {"content", "text", "message", "parts", "value", "mes", "msg", "body", "display"}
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
    if "{" not in page.text or not _KEY.search(page.text):
        return None
    blocks: dict[int, list[_Field]] = defaultdict(list)
    for field in _fields(page):
        blocks[page.lines[field.at].block].append(field)
    for fields in blocks.values():
        roles = [field for field in fields if field.role]
        if roles and (transcript := _judge(page, roles, sum(field.length for field in fields))):
            return transcript
    return None


def _fields(page: Page) -> Iterator[_Field]:
    in_parts = False
    for at, line in enumerate(page.lines):
        if in_parts and line.plain.startswith('"') and not _FIELD.match(line.plain):
            yield _Field(at, "", False, turns.size(line.plain))
        in_parts = line.plain.endswith('"parts": [')
        for key, value, flag in _FIELD.findall(line.plain):
            if field := _field(at, key, value, flag):
                yield field


def _field(at: int, key: str, value: str, flag: str) -> _Field | None:
    """What a key with a string `value` or a boolean `flag` tells of who speaks, and how much."""
    if key in _FLAGS and flag:
        return _Field(at, "user" if flag == "true" else "assistant", flag == "true", 0)
    if key in _ROLES and 0 < len(value) < 30:
        name = re.sub(r"[._]?message$", "", value)
        kind = classify(name).kind
        return _Field(at, name, kind == "user", 0) if kind in ("user", *MACHINE_KINDS) else None
    if key in _SPEECH:
        return _Field(at, "", False, turns.size(value))
    if (key in _ASKS or key in _REPLIES) and (" " in value or not value.isascii()):
        return _Field(at, key, key in _ASKS, turns.size(value))
    if key in ("requestid", "responseid"):
        role = key.removesuffix("id")
        return _Field(at, role, role == "request", 0) if value.startswith(f"{role}_") else None
    return None


def _judge(page: Page, roles: list[_Field], length: int) -> Transcript | None:
    """Judge the messages of one block, which hold `length` bytes of speech."""
    lines, first = page.lines, roles[0].at
    if len(roles) < 6 and turns.is_trifling(page, first, 2 * length):
        return None
    roles = roles[:1] + [b for a, b in pairwise(roles) if a.person != b.person]
    count, start = len(roles), _json_start(lines, first)
    whole = _fills_page(page, start, first)
    if whole and _is_bare(page, start) and not _is_specification(page, first):
        enough = length > 0 and (count > 1 or _SESSION.search(page.plain) is not None)
    else:
        enough = count > 1 and _outgrows_a_payload(page, roles, start, length, whole)
    if not enough:
        return None
    names = " and ".join(f'"{role.role}"' for role in roles[:2])
    what = f"{count} JSON messages alternate between" if count > 1 else "a JSON session log from"
    return turns.cite(f"{what} {names}", [lines[role.at].number for role in roles], whole)


def _json_start(lines: list[Line], at: int) -> int:
    """The first line of the JSON around line `at`, or of the fence that holds it."""
    block = lines[at].block
    while at and lines[at - 1].block == block and _RECORD.match(lines[at - 1].plain):
        at -= 1
    return at


def _fills_page(page: Page, start: int, first_role: int) -> bool:
    lines = page.lines
    fenced = start < first_role and lines[start].plain.startswith("```")
    opening = lines[start + 1] if fenced else lines[start]
    return (
        _OPENS.match(opening.plain) is not None
        and turns.opens_page(page, start)
        and all(_RECORD.match(line.plain) for line in lines[start:])
    )


def _is_bare(page: Page, start: int) -> bool:
    """Whether the JSON starts the body of the file, with no title or fence."""
    return start == page.body and not page.lines[start].block


def _is_specification(page: Page, first_role: int) -> bool:
    top = page.lines[0].plain[:300] + turns.header(page, first_role)
    return _SPECIFICATION.search(top) is not None


def _outgrows_a_payload(
    page: Page, roles: list[_Field], start: int, length: int, whole: bool
) -> bool:
    """One record to a line is a log; anything else in a note is most often an API's payload."""
    count = len(roles)
    example = turns.is_example(page, start)
    records = [page.lines[role.at].plain for role in roles]
    log = all(record.startswith("{") for record in records) and not records[0].endswith(",")
    if not log and not whole and document.is_in_program(page, roles[0].at):
        return count >= 4 and length >= _LONGEST_FIXTURE
    if not log:
        return turns.long_enough(count, length, example or (not whole and count < 6))
    return (
        turns.long_enough(count, 2 * length, example)
        or _bulk(page, start) > (8000 if example else 2500)
        or (_is_bare(page, start) and length > 0 and roles[-1].at > roles[0].at)
    )


def _bulk(page: Page, start: int) -> int:
    """The size of the unbroken run of records from line `start`, bookkeeping included."""
    lines = (page.lines[at].plain for at in range(start + 1, len(page.lines)))
    return sum(map(len, takewhile(lambda line: line.startswith("{"), lines)))


def canvas_readings(text: str) -> Iterator[Page]:
    """Yield each card alone, then all of them from top to bottom, then in file order."""
    cards = _cards(text)
    yield from (_join([(number, card)]) for number, card in cards if len(card) > 300)
    yield _join(_from_top_to_bottom(text, cards))
    yield _join(cards)


def _cards(text: str) -> list[_Card]:
    cards = []
    number, seen = 1, 0
    for match in _CARD.finditer(text):
        number += text.count("\n", seen, match.start())
        seen = match.start()
        try:
            cards.append((number, str(json.loads(f'"{match[1]}"', strict=False))))
        except ValueError:
            continue
    return cards


def _from_top_to_bottom(text: str, cards: list[_Card]) -> list[_Card]:
    """The cards as they are laid out, each under the role that a chat plugin gave it."""
    try:
        nodes = [node for node in json.loads(text)["nodes"] if "text" in node]
        placed = sorted(zip(nodes, cards, strict=True), key=lambda x: (x[0]["y"], x[0]["x"]))
        roles = [node.get("chat_role") or node.get("ai_role") or "user" for node, _ in placed]
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
        return []
    ordered = [card for _, card in placed]
    if "assistant" not in roles:
        return ordered
    return [
        (number, f"role::{role}\n{card}")
        for role, (number, card) in zip(roles, ordered, strict=True)
    ]


def _join(cards: list[_Card]) -> Page:
    numbers = [number for number, card in cards for _ in range(card.count("\n") + 1)]
    return Page("\n".join(card for _, card in cards), numbers)

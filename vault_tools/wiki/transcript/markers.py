"""Find speakers in markup that has no known labels, by the way lines begin again and again.

A line start that names a machine recurs, and another one comes once before each.
"""

import re
from collections import defaultdict
from collections.abc import Iterator
from itertools import pairwise

from vault_tools.wiki.transcript import dialogue, document, voice
from vault_tools.wiki.transcript.cast import Cast, Doubt, TurnStart
from vault_tools.wiki.transcript.page import Line, Page
from vault_tools.wiki.transcript.screen import may_have_markers, may_name_machine
from vault_tools.wiki.transcript.speakers import MACHINE_KINDS, Label, read_label, vocabulary
from vault_tools.wiki.transcript.turns import Transcript

Marker = tuple[str, ...]  # the tokens that a line starts with

_TOKEN = re.compile(r"[^\W\d_]+|\d+|[^\w\s]+|_+")
_END = "\n"  # A name alone on its line is a marker too.
_HEAD = 100  # characters of a line that may hold its marker
_MOST_TOKENS = 22
_MOST_MARKERS = 8
_LONGEST_PROMPT = 40  # lines


def find(page: Page) -> Transcript | None:
    if not may_have_markers(page):
        return None
    transcripts = (dialogue.search(page, cast, doubt) for cast, doubt in _casts(page))
    return next(filter(None, transcripts), None)


def _casts(page: Page) -> Iterator[tuple[Cast, Doubt]]:
    lines = page.lines
    recurring = _recurring_machine_markers(lines)
    if len({marker[-1] for marker, _ in recurring if vocabulary().get(marker[-1]) == "ai"}) > 2:
        return  # A comparison of products.
    tokens = [_tokens(line) for line in lines] if recurring else []
    for machine, replies in recurring[:_MOST_MARKERS]:
        person, prompts = _partner(tokens, machine, replies)
        if not person:  # Some plugins mark only the replies.
            prompts = [at - 1 for at in replies if at > page.body]
        elif _are_known_labels(lines[prompts[0]], lines[replies[0]]):
            continue  # `dialogue` has judged them.
        asking = [TurnStart(at, _label(lines[at], person), True) for at in prompts]
        if _are_passages(page, prompts, replies):
            continue
        if _sound_like_prompts(lines, asking, person, len(replies)):
            answering = [TurnStart(at, _label(lines[at], machine), False) for at in replies]
            surely_ai = vocabulary().get(machine[-1]) == "ai" or "🤖" in machine[-1]
            yield sorted(asking + answering), Doubt.SOME if surely_ai else Doubt.MORE


def _tokens(line: Line) -> list[str]:
    """The words and marks that a line starts with. All numbers read the same."""
    tokens = _TOKEN.findall(line.plain[:_HEAD])[:_MOST_TOKENS]
    tokens = ["0" if token.isdecimal() else token for token in tokens]
    if line.quoted:
        tokens.insert(0, ">")
    if len(line.plain) < 40:
        tokens.append(_END)
    return tokens


def _recurring_machine_markers(lines: list[Line]) -> list[tuple[Marker, list[int]]]:
    """Each marker that names a machine more than once in a block, with the lines that have it."""
    places: dict[tuple[int, Marker], list[int]] = defaultdict(list)
    for at, line in enumerate(lines):
        if not may_name_machine(line.plain[:_HEAD]):
            continue
        marker = _machine_marker(_tokens(line))
        if marker and marker[0] not in ("-", "*", "|", '"'):
            # Admonitions give each turn a fence of its own, with the speaker as its title.
            block = 0 if marker[0] == "title" else line.block
            places[block, marker].append(at)
    return [(marker, each) for (_, marker), each in places.items() if len(each) > 1]


def _machine_marker(tokens: list[str]) -> Marker:
    """The start of a line as far as a machine's name, if little but marks stands around it."""
    kinds, strangers = vocabulary(), 0
    for index, token in enumerate(tokens):
        if kinds.get(token) in MACHINE_KINDS or "🤖" in token:
            after = [t for t in tokens[index + 1 : index + 4] if kinds.get(t) != "filler"]
            closed = not after or not all(t.isalpha() for t in after[:2])
            mentioned = index > 0 and tokens[index - 1].endswith(("@", "`", "/", "."))
            in_identifier = index > 1 and "_" in tokens[index - 1] and tokens[index - 2].isalpha()
            in_prose_or_code = after[:1] in (["'"], ["."], ["`"], ["/"], ["="])
            if mentioned or in_identifier or in_prose_or_code or not closed:
                return ()
            return tuple(tokens[: index + 1])
        if token.isalpha() and token not in kinds:
            strangers += 1
        if strangers > 3:
            break
    return ()


def _partner(
    tokens: list[list[str]], machine: Marker, replies: list[int]
) -> tuple[Marker, list[int]]:
    """The wordiest line start that comes once before each reply, if any, and its lines."""
    gaps = [
        range(max(previous + 1, reply - _LONGEST_PROMPT), reply)
        for previous, reply in pairwise([-1, *replies])
    ]
    places: dict[Marker, list[int]] = defaultdict(list)
    for gap in gaps:
        for at in gap:
            for size in range(1, len(tokens[at]) + 1):
                places[tuple(tokens[at][:size])].append(at)
    shared = [
        marker
        for marker, each in places.items()
        if len(each) == len(gaps) and all(at in gap for at, gap in zip(each, gaps, strict=True))
        if _could_mark_person(marker) and marker[: len(machine)] != machine
    ]
    if not shared:
        return (), []
    best = max(shared, key=lambda each: (sum(map(str.isalpha, each)), places[each], len(each)))
    return best, places[best]


def _could_mark_person(marker: Marker) -> bool:
    words = [token for token in marker if token.isalpha()]
    if len(words) > 4 or marker[-1].isalpha():
        return False
    if not words:
        return not marker[0].startswith(("`", "~~~", "===", "|", "-", "*", "<!", "</"))
    opens_code = marker[0].startswith(("```", "~~~")) and words[0] != "ad"
    return not opens_code and vocabulary().get(words[0]) not in MACHINE_KINDS


def _are_passages(page: Page, prompts: list[int], replies: list[int]) -> bool:
    """Whether an author has repeated a passage, or set samples of code between paragraphs."""
    lines = page.lines
    if _are_alike(lines, replies) and _are_alike(lines, prompts):
        return True
    block = lines[replies[0]].block
    return all(lines[at].block != block and document.is_in_program(page, at) for at in prompts)


def _are_alike(lines: list[Line], places: list[int]) -> bool:
    """Whether lines that hold more than a marker are all the same."""
    texts = {lines[at].plain for at in places}
    return len(texts) == 1 and len(texts.pop().split()) > 4


def _are_known_labels(prompt: Line, reply: Line) -> bool:
    machine = read_label(reply.text)
    return machine is not None and machine.kind != "name" and read_label(prompt.text) is not None


def _sound_like_prompts(lines: list[Line], starts: Cast, marker: Marker, replies: int) -> bool:
    """Whether most replies follow a request. With no name or icon, half must be typed in haste."""
    openings = [dialogue.opening_words(label, lines[at + 1 : at + 4]) for at, label, _ in starts]
    requests = sum(voice.is_hasty(words) or voice.asks(words.lower()) for words in openings)
    if requests * 3 < replies * 2:
        return False
    has_name = any(map(str.isalpha, marker)) and not marker[0].startswith("#")
    has_icon = not "".join(marker).isascii()
    mostly_hasty = replies > 2 and sum(map(voice.is_hasty, openings)) * 2 >= replies
    return has_name or has_icon or mostly_hasty


def _label(line: Line, marker: Marker) -> Label:
    in_text = marker[1:] if line.quoted else marker  # A line's text has no quote mark.
    tokens = list(_TOKEN.finditer(line.text[:_HEAD]))[: len(in_text)]
    rest = line.text[tokens[-1].end() if tokens else 0 :].lstrip(" |:*")
    name = " ".join(token for token in marker if token.isalpha()) or "".join(marker)
    return Label("name", name, rest if len(rest.split()) > 2 else "", sure=False)

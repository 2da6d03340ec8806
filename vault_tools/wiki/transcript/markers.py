"""Find speakers in markup that has no known labels, by the way lines begin again and again.

A marker is the start of a line. The machine's marker names it and recurs, as "-- Gemini --" may.
The person's marker is another that comes once before each of the machine's.
"""

import re
from collections import defaultdict
from collections.abc import Iterator
from itertools import pairwise

from vault_tools.wiki.transcript import dialogue, document, voice
from vault_tools.wiki.transcript.page import Line, Page
from vault_tools.wiki.transcript.pairs import Doubt, Pair, TurnStart
from vault_tools.wiki.transcript.prefilter import may_have_markers, may_name_machine
from vault_tools.wiki.transcript.speakers import MACHINE_KINDS, Label, read_label, vocabulary
from vault_tools.wiki.transcript.turns import Transcript

Marker = tuple[str, ...]  # the tokens that a line starts with

# A word, a number, or a run of marks.
_TOKEN = re.compile(r"[^\W\d_]+|\d+|[^\w\s]+|_+")
_END = "\n"  # A name alone on its line is a marker too.
_HEAD = 100  # characters of a line that may hold its marker
_MOST_TOKENS = 22
_MOST_MARKERS = 8
_LONGEST_PROMPT = 40  # lines


def find(page: Page) -> Transcript | None:
    """Return the first conversation between two markers."""
    if not may_have_markers(page):
        return None
    for pair, doubt in _propose_pairs(page):
        transcript = dialogue.search(page, pair, doubt)
        if transcript:
            return transcript
    return None


def _propose_pairs(page: Page) -> Iterator[tuple[Pair, Doubt]]:
    """Yield the turns of each machine's marker, together with the prompts that they answer."""
    lines = page.lines
    recurring = _recurring_machine_markers(lines)
    products = {marker[-1] for marker, _ in recurring if _names_an_ai(marker)}
    if not recurring or len(products) > 2:  # More than two make a comparison of products.
        return
    tokens = [_tokens(line) for line in lines]
    for machine, replies in recurring[:_MOST_MARKERS]:
        person, prompts = _person_marker(tokens, machine, replies)
        if not person:  # Some plugins mark only the replies.
            prompts = [at - 1 for at in replies if at > page.body]
        elif _are_known_labels(lines[prompts[0]], lines[replies[0]]):
            continue  # `dialogue` has judged them.
        if _are_passages(page, prompts, replies):
            continue
        asking = [TurnStart(at, _label(lines[at], person), True) for at in prompts]
        if _sound_like_prompts(lines, asking, person, len(replies)):
            answering = [TurnStart(at, _label(lines[at], machine), False) for at in replies]
            surely_ai = _names_an_ai(machine) or "🤖" in machine[-1]
            doubt = Doubt.SOME if surely_ai else Doubt.MORE
            yield sorted(asking + answering), doubt


def _names_an_ai(marker: Marker) -> bool:
    return vocabulary().get(marker[-1]) == "ai"


def _tokens(line: Line) -> list[str]:
    """Return the words and marks that a line starts with. All numbers read the same."""
    tokens = _TOKEN.findall(line.plain[:_HEAD])[:_MOST_TOKENS]
    tokens = ["0" if token.isdecimal() else token for token in tokens]
    if line.quoted:
        tokens.insert(0, ">")
    if len(line.plain) < 40:
        tokens.append(_END)
    return tokens


def _recurring_machine_markers(lines: list[Line]) -> list[tuple[Marker, list[int]]]:
    """Return each marker that names a machine more than once in a block, with its lines."""
    places: dict[tuple[int, Marker], list[int]] = defaultdict(list)
    for at, line in enumerate(lines):
        if not may_name_machine(line.plain[:_HEAD]):
            continue
        marker = _machine_marker(_tokens(line))
        if marker and marker[0] not in ("-", "*", "|", '"'):
            # Admonitions give each turn a fence of its own, with the speaker as its title.
            block = 0 if marker[0] == "title" else line.block
            places[block, marker].append(at)
    return [(marker, found) for (_, marker), found in places.items() if len(found) > 1]


def _machine_marker(tokens: list[str]) -> Marker:
    """Return a line's tokens as far as a machine's name, if little but marks stands around it."""
    kinds = vocabulary()
    unknown_words = 0
    for index, token in enumerate(tokens):
        if kinds.get(token) in MACHINE_KINDS or "🤖" in token:
            if _is_in_prose_or_code(tokens, index):
                return ()
            return tuple(tokens[: index + 1])
        if token.isalpha() and token not in kinds:
            unknown_words += 1
        if unknown_words > 3:
            break
    return ()


def _is_in_prose_or_code(tokens: list[str], index: int) -> bool:
    """Return whether the name at `index` is part of a sentence, a path or an identifier."""
    if index > 0 and tokens[index - 1].endswith(("@", "`", "/", ".")):
        return True
    if index > 1 and "_" in tokens[index - 1] and tokens[index - 2].isalpha():
        return True
    kinds = vocabulary()
    after = [token for token in tokens[index + 1 : index + 4] if kinds.get(token) != "filler"]
    if not after:
        return False
    return after[0] in ("'", ".", "`", "/", "=") or all(token.isalpha() for token in after[:2])


def _person_marker(
    tokens: list[list[str]], machine: Marker, replies: list[int]
) -> tuple[Marker, list[int]]:
    """Return the wordiest marker that comes once before each reply, if any, and its lines."""
    gaps = []  # For each reply, the lines where its prompt may start.
    for previous, reply in pairwise([-1, *replies]):
        gaps.append(range(max(previous + 1, reply - _LONGEST_PROMPT), reply))
    places: dict[Marker, list[int]] = defaultdict(list)
    for gap in gaps:
        for at in gap:
            for size in range(1, len(tokens[at]) + 1):
                places[tuple(tokens[at][:size])].append(at)
    candidates = []
    for marker, found in places.items():
        if len(found) != len(gaps) or marker[: len(machine)] == machine:
            continue
        is_in_each_gap = all(at in gap for at, gap in zip(found, gaps, strict=True))
        if is_in_each_gap and _could_mark_person(marker):
            candidates.append(marker)
    if not candidates:
        return (), []

    def rank(marker: Marker) -> tuple[int, list[int], int]:
        words = sum(token.isalpha() for token in marker)
        return words, places[marker], len(marker)

    best = max(candidates, key=rank)
    return best, places[best]


def _could_mark_person(marker: Marker) -> bool:
    words = [token for token in marker if token.isalpha()]
    if len(words) > 4 or marker[-1].isalpha():
        return False
    if not words:
        return not marker[0].startswith(("`", "~~~", "===", "|", "-", "*", "<!", "</"))
    opens_code = marker[0].startswith(("```", "~~~")) and words[0] != "ad"  # ```ad-user
    return not opens_code and vocabulary().get(words[0]) not in MACHINE_KINDS


def _are_passages(page: Page, prompts: list[int], replies: list[int]) -> bool:
    """Return whether an author has repeated a passage, or set code between paragraphs."""
    lines = page.lines
    if _are_alike(lines, replies) and _are_alike(lines, prompts):
        return True
    block = lines[replies[0]].block
    return all(lines[at].block != block and document.is_in_program(page, at) for at in prompts)


def _are_alike(lines: list[Line], places: list[int]) -> bool:
    """Return whether lines that hold more than a marker are all the same."""
    texts = {lines[at].plain for at in places}
    return len(texts) == 1 and len(texts.pop().split()) > 4


def _are_known_labels(prompt: Line, reply: Line) -> bool:
    machine = read_label(reply.text)
    return machine is not None and machine.kind != "name" and read_label(prompt.text) is not None


def _sound_like_prompts(lines: list[Line], starts: Pair, marker: Marker, replies: int) -> bool:
    """Return whether most replies follow a request.

    If the marker has no name or icon, half of the requests must also be typed in haste.
    """
    openings = [dialogue.opening_words(label, lines[at + 1 : at + 4]) for at, label, _ in starts]
    requests = sum(voice.is_hasty(words) or voice.asks(words.lower()) for words in openings)
    if requests * 3 < replies * 2:
        return False
    has_name = any(map(str.isalpha, marker)) and not marker[0].startswith("#")
    has_icon = not "".join(marker).isascii()
    mostly_hasty = replies > 2 and sum(map(voice.is_hasty, openings)) * 2 >= replies
    return has_name or has_icon or mostly_hasty


def _label(line: Line, marker: Marker) -> Label:
    """Return a line's marker as a label, with what the line says after it."""
    in_text = marker[1:] if line.quoted else marker  # A line's text has no quote mark.
    tokens = list(_TOKEN.finditer(line.text[:_HEAD]))[: len(in_text)]
    end = tokens[-1].end() if tokens else 0
    rest = line.text[end:].lstrip(" |:*")
    said = rest if len(rest.split()) > 2 else ""
    name = " ".join(token for token in marker if token.isalpha()) or "".join(marker)
    return Label("name", name, said, sure=False)

"""Find a chat that an author has spread through an article, with remarks between the turns.

Each exchange alone may be as short as a guide's example. They count together when the author
says that the chat was their own, and it makes up much of the page.
"""

import re
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from vault_tools.wiki.transcript import document, turns, voice, words
from vault_tools.wiki.transcript.page import Line, Page, plain_form, plain_text
from vault_tools.wiki.transcript.prefilter import may_have_own_chat, names_machine, tells_of_chat
from vault_tools.wiki.transcript.speakers import MACHINE_KINDS, classify, read_label
from vault_tools.wiki.transcript.turns import OPENING, Transcript, Turn

_PERSON_KINDS = ("user", "prompt", "question")
_POSSESSIVE = r"<@possessive-ending>\b|^<@possessive> "
# Where a lead-in ends and its quotation opens, as in `I asked: "`.
_QUOTATION = re.compile(r"[:,] [*_]{0,3}[\"“«]")
_SECTION = re.compile(r"##? ")
_LONGEST_REMARK = 3  # lines between a prompt and its reply
_LONGEST_INTRODUCTION = 8  # lines


class _Start(NamedTuple):
    at: int
    person: bool
    name: str = ""  # the plain form of the label, if there is one
    said: str = ""  # the part of the turn that is on line `at`


def find(page: Page) -> Transcript | None:
    """Return the exchanges of the author's own chat, if they are a third of the page or more."""
    if turns.size(page.plain) < turns.LONGEST_QUOTATION or not may_have_own_chat(page.plain):
        return None
    run = list(_exchanges(page))
    prompts = run[::2]
    replies = run[1::2]
    length = turns.total_size(run)
    if length < max(turns.LONGEST_QUOTATION, turns.size(page.plain) / 3):
        return None
    if len(prompts) == 1 and (not _are_by_a_machine(replies) or turns.is_example(page, run[0].at)):
        return None
    if turns.total_size(replies) < turns.total_size(prompts) or not _is_authors_own(page, run):
        return None
    what = f"{len(run)} turns of the author's chat with a machine"
    return turns.cite(what, [page.lines[turn.at].number for turn in run], False)


def _is_authors_own(page: Page, run: list[Turn]) -> bool:
    """Return whether the labels are "Me" and a machine, or the text around tells of a chat."""
    if voice.is_own_label(run[0].name) and _are_by_a_machine(run[1::2]):
        return True
    # A FAQ's question may tell of a chat too, so only the author's own lines count.
    labelled: set[int] = set()
    for turn in run:
        if turn.name:
            labelled.update(range(turn.at, turn.end))
    for at in range(max(run[0].at - _LONGEST_INTRODUCTION, 0), run[-1].at + 1):
        line = page.lines[at]
        if at not in labelled and not _is_set_off(line) and tells_of_chat(line.plain):
            return True
    return False


def _are_by_a_machine(replies: list[Turn]) -> bool:
    """Return whether the replies bear a machine's name. A man named Claude tells of his life."""
    name = replies[0].name
    if classify(name).kind == "ai" or name in words.listed("@ai"):
        return True
    personal = sum(voice.speaks_of_own_life(turn.speech[:OPENING]) for turn in replies)
    offers_help = any(voice.offers_help(turn.speech) for turn in replies)
    return names_machine(name) and (offers_help or personal * 2 < len(replies))


def _exchanges(page: Page) -> Iterator[Turn]:
    """Yield each prompt that gets a reply, and then the reply."""
    last = _Start(len(page.lines), person=True)
    starts = [*_starts(page), last]
    for index, (start, following) in enumerate(pairwise(starts)):
        if not start.person:
            continue
        prompt = _read_turn(page, start, following.at)
        if not following.person and following.at - prompt.end <= _LONGEST_REMARK:
            reply = _read_turn(page, following, starts[index + 2].at)
        else:
            unannounced = _unannounced_reply(page, prompt.end, following.at)
            if not unannounced:
                continue
            reply = _read_turn(page, unannounced, following.at)
        is_reply = reply.speech and not voice.is_reported_speech(reply.speech[:80])
        if is_reply and _is_prompt(page, prompt):
            yield prompt
            yield reply


def _starts(page: Page) -> Iterator[_Start]:
    """Yield the lines that start a turn: a label, an author's lead-in or a quoted request."""
    announced = False
    for at in range(page.body, len(page.lines)):
        start = _labelled(page, at) or _narrated(page, at)
        if not start and not announced:
            start = _quoted_request(page, at)
        if start:
            yield start
        announced = start is not None


def _labelled(page: Page, at: int) -> _Start | None:
    """Read a speaker's label, which may be a possessive such as "Gemini's answer"."""
    label = read_label(page.lines[at].text)
    if not label or document.is_in_program(page, at):
        return None
    name = words.pattern(_POSSESSIVE).sub("", plain_form(label.name))
    kind = classify(name).kind
    if kind not in (*_PERSON_KINDS, *MACHINE_KINDS, "reply"):
        return None
    person = kind in _PERSON_KINDS or voice.is_own_label(name)
    return _Start(at, person, name, plain_form(label.said))


def _narrated(page: Page, at: int) -> _Start | None:
    """Read a lead-in such as "I asked:" or "It replied:", and any quotation on its line."""
    line = page.lines[at]
    if _is_set_off(line):
        return None
    lead = line.plain
    said = ""
    quotation = _QUOTATION.search(lead)
    if quotation:
        said = lead[quotation.end() :]
        lead = lead[: quotation.start()]
    elif not lead.rstrip("*_").endswith(":"):
        return None
    # Only a full stop ends a sentence here, so this is not `condense.sentences`.
    sentence = lead[-200:].rpartition(". ")[2]
    if voice.introduces_reply(sentence):
        return _Start(at, person=False, said=said)
    if voice.introduces_prompt(sentence):
        return _Start(at, person=True, said=said)
    return None


def _quoted_request(page: Page, at: int) -> _Start | None:
    """Read a quotation that starts with a question or an order."""
    line = page.lines[at]
    if not line.quoted or page.lines[at - 1].quoted or len(line.plain) > OPENING:
        return None
    is_asking = line.plain.endswith("?") or voice.is_request(line.plain)
    if not is_asking or voice.sounds_like_assistant(line.plain):
        return None
    return _Start(at, person=True, said=line.plain)


def _unannounced_reply(page: Page, at: int, limit: int) -> _Start | None:
    """Find a reply soon after line `at` that is set off, or opens in an assistant's words."""
    for index in range(at, min(at + _LONGEST_REMARK, limit)):
        line = page.lines[index]
        if _is_set_off(line) or voice.sounds_like_assistant(line.plain[:OPENING]):
            return _Start(index, person=False, said=line.plain)
        if turns.is_heading(line):
            break
    return None


def _read_turn(page: Page, start: _Start, limit: int) -> Turn:
    """Read a turn to the end of its quotation or fence, or else until the author resumes."""
    lines = page.lines
    first = lines[start.at]
    if not start.said:
        first = lines[min(start.at + 1, limit - 1)]
    end = start.at + 1
    if first.quoted:
        end = page.end_of_quotation(end, limit)
    elif first.block:
        end = page.end_of_block(first.block, end, limit)
    elif start.name or not start.person or not start.said:
        while end < limit and not _is_authors_line(lines[end]):
            end += 1
    speech = f"{start.said}\n{plain_text(lines[start.at + 1 : end])}"
    return Turn(start.at, end, start.name, start.person, speech.strip())


def _is_set_off(line: Line) -> bool:
    return line.quoted or line.block > 0


def _is_authors_line(line: Line) -> bool:
    """Return whether a line starts a new section, or says what the author did or thinks."""
    if _is_set_off(line):
        return False
    opening = line.plain[:OPENING]
    if _SECTION.match(opening):
        return True
    return voice.opens_authors_notes(opening) or voice.tells_what_writer_did(opening)


def _is_prompt(page: Page, turn: Turn) -> bool:
    """Return whether a turn holds the person's words. "I asked for a script:" leads to none."""
    if not turn.speech:
        return False
    is_brief_quotation = page.lines[turn.end - 1].quoted and len(turn.speech) < OPENING
    return bool(turn.name) or is_brief_quotation or voice.asks(turn.speech[:OPENING])

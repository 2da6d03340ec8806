"""Decide whether labelled turns are a talk with a machine, or an interview, a FAQ or a guide.

The more doubt the labels leave, the more the words must show it.
"""

from collections.abc import Sequence
from functools import cached_property

from vault_tools.wiki.transcript import document, turns, voice, words
from vault_tools.wiki.transcript.page import Page, plain_form
from vault_tools.wiki.transcript.pairs import Doubt
from vault_tools.wiki.transcript.turns import OPENING, Turn

_LONGEST_INTRODUCTION = 12  # lines
# Machines that have a person's first name.
_FIRST_NAMES = {"claude", "cody", "devin", "kimi", "gemma"}


class _Talk:
    """What the rules below want to know about a run of turns."""

    def __init__(self, page: Page, run: Sequence[Turn]) -> None:
        self.page = page
        self.run = run
        self.count = turns.count_turns(run)
        self.prompts = [turn.speech for turn in run if turn.person and turn.speech]
        self.replies = [turn.speech for turn in run if not turn.person and turn.speech]
        self.prompt_bytes = sum(map(turns.size, self.prompts))
        self.reply_bytes = sum(map(turns.size, self.replies))
        self.header = turns.header(page, run[0].at)

    @cached_property
    def announced(self) -> bool:
        """Whether the top of the page names a chat. A model in a sample of code names none."""
        at = self.run[0].at
        top = self.page.lines[: min(at, turns.HEADER)]
        block = self.page.lines[at].block
        own = [line for line in top if line.block <= 0 or line.block == block]
        return voice.names_chat("\n".join(line.plain[:300] for line in own))

    @cached_property
    def opens_by_asking(self) -> bool:
        """Whether half of the prompts are addressed to someone from their first line."""
        openings = [text.partition("\n")[0][:OPENING] for text in self.prompts]
        return sum(map(voice.asks, openings)) * 2 >= len(self.prompts)

    @cached_property
    def asking_prompts(self) -> int:
        return sum(voice.asks(f"{text[:OPENING]}\n{text[-200:]}") for text in self.prompts)

    @cached_property
    def assisting_replies(self) -> int:
        ends = [f"{text[:OPENING]}\n{text[-400:]}" for text in self.replies]
        return sum(map(voice.sounds_like_assistant, ends))

    @cached_property
    def personal_replies(self) -> int:
        return sum(voice.speaks_of_own_life(text[:OPENING]) for text in self.replies)

    @cached_property
    def offers_help(self) -> bool:
        return any(map(voice.offers_help, self.replies))

    @cached_property
    def opens_page(self) -> bool:
        return turns.opens_page(self.page, self.run[0].at)


def is_with_machine(page: Page, run: Sequence[Turn], doubt: Doubt, sure: bool) -> bool:
    """Return whether a run of turns is a talk with a machine.

    `sure` says that the machine's label is worded as only a chat interface would word it.
    """
    count = turns.count_turns(run)
    if sure and doubt is Doubt.NONE:
        return count > 0
    if count < 2 or (doubt is not Doubt.NONE and not _alternates(run, count, doubt)):
        return False
    talk = _Talk(page, run)
    return _sounds_like_a_chat(talk, doubt) and not _is_part_of_document(talk, doubt)


def _sounds_like_a_chat(talk: _Talk, doubt: Doubt) -> bool:
    if _is_typed_at_a_machine(talk, doubt):
        return True
    if doubt is Doubt.NONE:
        return _shows_any_talk(talk)
    if not _asks_or_assists(talk, doubt):
        return False
    if doubt is Doubt.SOME:
        introduced = talk.announced and talk.opens_page
        return talk.count >= 4 or talk.assisting_replies > 0 or introduced
    return _reveals_a_machine(talk, doubt)


def _alternates(run: Sequence[Turn], count: int, doubt: Doubt) -> bool:
    """Return whether at least two turns in three go to the other side."""
    # An agent speaks again after each tool call, so there only the person's repeats count.
    agent_at_work = doubt is Doubt.MUCH and count >= 4
    spoken = 2 * sum(turn.person for turn in run) if agent_at_work else len(run)
    return count * 3 >= spoken * 2


def _is_part_of_document(talk: _Talk, doubt: Doubt) -> bool:
    """Return whether the labels are code, or else fields or headings with no talk after them."""
    page = talk.page
    run = talk.run
    if document.is_code(page, run, plain_labels=doubt is Doubt.NONE):
        return True
    if doubt is not Doubt.NONE and _is_titled_guide(talk, doubt):
        return True
    if talk.offers_help or (doubt <= Doubt.SOME and talk.opens_by_asking):
        return False
    if document.lists_fields(page, run):
        return not (talk.announced and talk.opens_page and talk.opens_by_asking)
    # An agent's program writes headings into the prompts, and marks up both sides alike.
    if talk.opens_page or (doubt is Doubt.NONE and document.is_marked_alike(page, run)):
        return False
    return document.spans_sections(page, run)


def _is_titled_guide(talk: _Talk, doubt: Doubt) -> bool:
    """Return whether the first label is the page's title, or two names recur as headings."""
    page = talk.page
    run = talk.run
    if talk.count < 4 and page.lines[run[0].at].text.startswith("# "):
        return not run[0].person or document.spans_sections(page, run)
    return doubt is Doubt.TOTAL and document.spans_sections(page, run)


def _is_typed_at_a_machine(talk: _Talk, doubt: Doubt) -> bool:
    """Return whether hasty prompts and long replies are enough to outweigh the doubt."""
    if doubt is Doubt.TOTAL or (doubt >= Doubt.MORE and talk.count <= 4):
        return False
    return turns.is_uneven(talk.run) and not voice.names_people(talk.header)


def _shows_any_talk(talk: _Talk) -> bool:
    """Return whether there is any sign of talk, which is enough between User and Assistant."""
    if talk.count == 2 and not talk.run[0].person:
        return talk.assisting_replies > 0
    if talk.announced:
        return True
    if _is_with_a_person(talk):
        return False
    if talk.asking_prompts or talk.assisting_replies:
        return True
    hasty = [turn for turn in talk.run if turn.hasty]
    if hasty and all(turn.person for turn in hasty):
        return talk.reply_bytes > 40 * talk.count
    return talk.count >= 6 and talk.reply_bytes > 100 * talk.count


def _is_with_a_person(talk: _Talk) -> bool:
    """Return whether the author talks with a man named Claude, say, or an insurance agent."""
    names = {plain_form(turn.name) for turn in talk.run}
    if names.isdisjoint(_FIRST_NAMES | words.listed("@job")):
        return False
    if names.isdisjoint(words.listed("@me")) and not voice.names_people(talk.header):
        return False
    return talk.personal_replies * 4 >= len(talk.replies) and not talk.offers_help


def _asks_or_assists(talk: _Talk, doubt: Doubt) -> bool:
    """Return whether enough prompts address someone, or a reply sounds like an assistant's."""
    one_in = 3 if talk.announced or doubt is Doubt.SOME else 2
    return talk.asking_prompts * one_in >= len(talk.prompts) or talk.assisting_replies > 0


def _reveals_a_machine(talk: _Talk, doubt: Doubt) -> bool:
    """Return whether the header or the replies reveal a machine that no label surely names."""
    if voice.names_people(talk.header):
        return False
    if talk.announced and talk.opens_page:
        return doubt < Doubt.TOTAL or talk.count >= 4
    if _is_laid_out_as_guide(talk) or talk.reply_bytes < 1.2 * talk.prompt_bytes:
        return False
    if talk.count < 4:
        return doubt is Doubt.MORE and talk.offers_help and talk.opens_page
    if talk.announced and (doubt < Doubt.TOTAL or _is_introduced(talk)):
        return True
    if doubt is Doubt.MORE:
        return talk.offers_help or _serves_requests(talk)
    replies = len(talk.replies)
    needed = max(1, replies / 5) if doubt is Doubt.MUCH else max(2, replies / 3)
    if doubt is Doubt.TOTAL and not talk.opens_by_asking and not turns.is_uneven(talk.run):
        return False
    return talk.offers_help and talk.assisting_replies >= needed


def _is_introduced(talk: _Talk) -> bool:
    """Return whether the turns start with a question, soon after the page has named a chat."""
    return talk.opens_by_asking and talk.run[0].at - talk.page.body <= _LONGEST_INTRODUCTION


def _is_laid_out_as_guide(talk: _Talk) -> bool:
    """Return whether half of the turns open with a fence, as a guide's prompts and outputs do."""
    fenced = 0
    for turn in talk.run:
        opening = talk.page.lines[min(turn.at + 1, turn.end - 1)]
        if opening.text.startswith("```"):
            fenced += 1
    return fenced * 2 >= len(talk.run)


def _serves_requests(talk: _Talk) -> bool:
    """Return whether one side asks for things and gets code, or full and impersonal answers."""
    if not any(voice.is_request(text[:OPENING]) for text in talk.prompts):
        return False
    inside = talk.page.lines[talk.run[0].at + 1 : talk.run[-1].end - 1]
    if any("```" in line.text for line in inside):
        return True
    replies = len(talk.replies)
    return talk.personal_replies * 3 < replies and talk.reply_bytes >= 80 * replies

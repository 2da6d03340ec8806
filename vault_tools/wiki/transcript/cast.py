"""Work out from a page's labels who might be talking to whom."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from enum import IntEnum
from itertools import pairwise
from typing import NamedTuple

from vault_tools.wiki.transcript.page import plain_form
from vault_tools.wiki.transcript.speakers import MACHINE_KINDS, Label, classify

_SETTING = re.compile(r"\S{0,60}$|\S+ \S*\d\S*(?: \S+){0,2}$")
_MOST_NAMES = 12


class LabelledLine(NamedTuple):
    at: int  # index into the page's lines
    label: Label


class TurnStart(NamedTuple):
    at: int
    label: Label
    person: bool


Labels = list[LabelledLine]
Cast = list[TurnStart]  # the labels of two speakers, in the order of the page


class Doubt(IntEnum):
    """How far two labels leave it open that one speaker is a machine."""

    NONE = 0  # User and Assistant
    SOME = 1  # Marie and ChatGPT
    MORE = 2  # Marie and Claude
    MUCH = 3  # User and Nova, Prompt and Response
    TOTAL = 4  # Marie and Nova, Question and Answer


def casts(labels: Labels) -> Iterator[tuple[Cast, Doubt]]:
    """Propose pairs of speakers, the likeliest first."""
    kinds, recurring = _group(labels)
    user, reply = kinds["user"], kinds["reply"]
    if machine := sorted(kinds["ai"] + kinds["helper"]):
        yield _pair(_surest(user), _surest(machine)), Doubt.NONE
        doubt = _doubt_without_user(kinds["ai"], kinds["helper"])
        named = _partner(machine, recurring) or _lone_asker(labels, machine[0])
        for asker in (kinds["prompt"], kinds["question"], named):
            if asker:
                yield _pair(asker, machine), doubt
    if user:
        for answerer in (reply, _partner(user, recurring), kinds["aside"]):
            if answerer:
                yield _pair(user, answerer), Doubt.MUCH
    if reply and kinds["prompt"]:
        yield _pair(kinds["prompt"], reply), Doubt.MUCH
    if reply and kinds["question"]:
        yield _pair(kinds["question"], reply), Doubt.TOTAL
    if recurring and (partner := _partner(recurring[0], recurring[1:])):
        opener, answerer = sorted((partner, recurring[0]))
        yield _pair(opener, answerer), Doubt.TOTAL


def _group(labels: Labels) -> tuple[dict[str, Labels], list[Labels]]:
    """The known labels by kind, and the unknown names that recur, the commonest first."""
    kinds: dict[str, Labels] = defaultdict(list)
    names: dict[str, Labels] = defaultdict(list)
    for line in labels:
        if line.label.kind == "name":
            names[plain_form(line.label.name)].append(line)
        elif not _is_setting(line.label):
            kinds[line.label.kind].append(line)
    recurring = sorted((each for each in names.values() if len(each) > 1), key=len, reverse=True)
    return kinds, recurring[:_MOST_NAMES]


def _doubt_without_user(ai: Labels, helper: Labels) -> Doubt:
    if len({plain_form(label.name)[:3] for _, label in ai + helper}) > 1:
        return Doubt.MORE  # more likely a comparison of products
    return Doubt.SOME if len(ai) > len(helper) else Doubt.MORE


def _is_setting(label: Label) -> bool:
    """Whether the line is a field such as "Model: gpt-4", not a turn."""
    name = plain_form(label.name)
    if not label.said or not (name.startswith("mod") or name in ("llm", "agent")):
        return False
    named = classify(label.said[:60]).kind in MACHINE_KINDS
    return named or (name != "agent" and _SETTING.match(label.said[:99]) is not None)


def _lone_asker(labels: Labels, reply: LabelledLine) -> Labels:
    """The name that asks the only question: the last one before the reply, marked up like it."""
    before = [each for each in labels if each.at < reply.at and each.label.kind == "name"]
    alike = [each for each in before if each.label.shape == reply.label.shape]
    return alike[-1:] or [each for each in before if each.at == 0 and each.label.said]


def _surest(labels: Labels) -> Labels:
    return [each for each in labels if each.label.sure] or labels


def _pair(person: Labels, machine: Labels) -> Cast:
    asking = [TurnStart(at, label, True) for at, label in person]
    answering = [TurnStart(at, label, False) for at, label in machine]
    return sorted(asking + answering)


def _partner(known: Labels, candidates: list[Labels]) -> Labels:
    """The name that takes turns with `known` most often: marked up like it, or without fail."""
    shape = Counter(label.shape for _, label in known).most_common(1)[0][0]
    best: Labels = []
    most = 0
    for labels in sorted(candidates):
        changes = sum(a.person != b.person for a, b in pairwise(_pair(labels, known)))
        without_fail = changes >= 3 and changes == len(labels) + len(known) - 1
        leads_an_ai = labels < known and known[0].label.kind == "ai"
        if changes > most and (labels[0].label.shape == shape or (without_fail and leads_an_ai)):
            best, most = labels, changes
    return best

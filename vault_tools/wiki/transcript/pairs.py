"""Pair a page's labels into the two speakers who might be talking to each other."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from enum import IntEnum
from itertools import pairwise
from typing import NamedTuple

from vault_tools.wiki.transcript.page import plain_form
from vault_tools.wiki.transcript.speakers import MACHINE_KINDS, Label, classify

# The value of a field, as `gpt-4` or `Opus 4.1 (thinking)`.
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
Pair = list[TurnStart]  # the labels of two speakers, in the order of the page


class Doubt(IntEnum):
    """How far two labels leave it open that one speaker is a machine."""

    NONE = 0  # User and Assistant
    SOME = 1  # Marie and ChatGPT
    MORE = 2  # Marie and Claude
    MUCH = 3  # User and Nova, Prompt and Response
    TOTAL = 4  # Marie and Nova, Question and Answer


def propose(labels: Labels) -> Iterator[tuple[Pair, Doubt]]:
    """Propose pairs of speakers, the likeliest first."""
    kinds, recurring = _group(labels)
    user = kinds["user"]
    reply = kinds["reply"]
    machine = sorted(kinds["ai"] + kinds["helper"])
    if machine:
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
    if recurring:
        partner = _partner(recurring[0], recurring[1:])
        if partner:
            opener, answerer = sorted((partner, recurring[0]))
            yield _pair(opener, answerer), Doubt.TOTAL


def _group(labels: Labels) -> tuple[dict[str, Labels], list[Labels]]:
    """Return the known labels by kind, and the unknown names that recur, the commonest first."""
    kinds: dict[str, Labels] = defaultdict(list)
    names: dict[str, Labels] = defaultdict(list)
    for line in labels:
        if line.label.kind == "name":
            names[plain_form(line.label.name)].append(line)
        elif not _is_model_field(line.label):
            kinds[line.label.kind].append(line)
    recurring = [lines for lines in names.values() if len(lines) > 1]
    recurring.sort(key=len, reverse=True)
    return kinds, recurring[:_MOST_NAMES]


def _doubt_without_user(ai: Labels, helper: Labels) -> Doubt:
    products = {plain_form(label.name)[:3] for _, label in ai + helper}
    if len(products) > 1:
        return Doubt.MORE  # more likely a comparison of products
    return Doubt.SOME if len(ai) > len(helper) else Doubt.MORE


def _is_model_field(label: Label) -> bool:
    """Return whether the line is a field such as "Model: gpt-4", not a turn."""
    name = plain_form(label.name)
    if not label.said or not (name.startswith("mod") or name in ("llm", "agent")):
        return False
    named = classify(label.said[:60]).kind in MACHINE_KINDS
    return named or (name != "agent" and _SETTING.match(label.said[:99]) is not None)


def _lone_asker(labels: Labels, reply: LabelledLine) -> Labels:
    """Return the name that asks the only question, if any.

    It is the last name before the reply that is marked up like it, or else one on the first line.
    """
    before = [line for line in labels if line.at < reply.at and line.label.kind == "name"]
    for line in reversed(before):
        if line.label.shape == reply.label.shape:
            return [line]
    return [line for line in before if line.at == 0 and line.label.said]


def _surest(labels: Labels) -> Labels:
    """Return the labels that only a chat interface would write, or all of them if none is."""
    sure = [line for line in labels if line.label.sure]
    return sure or labels


def _pair(person: Labels, machine: Labels) -> Pair:
    asking = [TurnStart(at, label, True) for at, label in person]
    answering = [TurnStart(at, label, False) for at, label in machine]
    return sorted(asking + answering)


def _partner(known: Labels, candidates: list[Labels]) -> Labels:
    """Return the name that takes turns with `known` most often.

    It must be marked up like `known`, unless it opens a talk with an AI and never misses a turn.
    """
    shapes = Counter(label.shape for _, label in known)
    usual_shape, _ = shapes.most_common(1)[0]
    best: Labels = []
    most_changes = 0
    for labels in sorted(candidates):
        changes = sum(one.person != other.person for one, other in pairwise(_pair(labels, known)))
        is_alike = labels[0].label.shape == usual_shape
        never_misses = changes >= 3 and changes == len(labels) + len(known) - 1
        opens_with_ai = labels < known and known[0].label.kind == "ai"
        if changes > most_changes and (is_alike or (never_misses and opens_with_ai)):
            best = labels
            most_changes = changes
    return best

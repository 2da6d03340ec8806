"""Wording the block's lines with its template, within a budget."""

import re
from bisect import bisect_right
from collections import Counter
from functools import cache
from typing import Any, NamedTuple

from vault_tools import render
from vault_tools.language.phrases import Phrases
from vault_tools.recall.block import project_notes
from vault_tools.recall.block.excerpts import PROJECT_NOTES, Line, shown
from vault_tools.recall.block.facts import Sources
from vault_tools.recall.block.sections import GROWTH_CHARS, GROWTH_STEP, SECTIONS, Section
from vault_tools.vault import Vault


class Claim(NamedTuple):
    """A line's claim to some room. A long line makes several, each for more."""

    rank: float
    section: Section
    line: Line
    chars: int


def claims(sources: Sources) -> list[Claim]:
    """The strongest first."""
    made = []
    for section in SECTIONS:
        for index, line in enumerate(section.lines(sources)):
            longest = max(min(len(line.text), section.most), section.least)
            sizes = [*range(section.least, longest, GROWTH_CHARS), longest]
            for growth, chars in enumerate(sizes):
                rank = section.rank + section.step * index + GROWTH_STEP * growth
                made.append(Claim(rank, section, line, chars))
    return sorted(made, key=lambda claim: claim.rank)


def fitted(
    vault: Vault, values: dict[str, Any], made: list[Claim], budget: int
) -> tuple[str, dict[str, Any]]:
    """(the text with as many of the claims as fit, the values that its template was given)."""

    def given(count: int) -> dict[str, Any]:
        return _with_lines(vault.words, values, made[:count], made[count:])

    @cache
    def worded(count: int) -> str:
        whole = render.render_anyway(vault, "resume", given(count) | {"standing": PROJECT_NOTES})
        return re.sub(r"\n{3,}", "\n\n", whole)

    def size(count: int) -> int:
        return project_notes.size(worded(count)) - len(PROJECT_NOTES)

    most = min(len(made), budget // 10)
    count = most if size(most) <= budget else bisect_right(range(most), budget, key=size) - 1
    if count > 0 or (not made and size(0) <= budget):
        return worded(count), given(count)
    bare = worded(1).replace(PROJECT_NOTES, "").strip().encode("utf-16-le")[: 2 * budget - 6]
    return bare.decode("utf-16-le", "ignore") + "…", given(1)


def _with_lines(
    words: Phrases, values: dict[str, Any], granted: list[Claim], refused: list[Claim]
) -> dict[str, Any]:
    kept = {id(claim.line): claim for claim in granted}  # In its first place, at its last size.
    lists: dict[str, list[str]] = {section.variable: [] for section in SECTIONS}
    for _, section, line, chars in sorted(kept.values(), key=lambda claim: claim.line.place):
        lists[section.variable].append(
            line.before + shown(line.text, chars, line.shorten) + line.after
        )
    dropped = {
        id(claim.line): claim.section.noun for claim in refused if id(claim.line) not in kept
    }
    counts = Counter(dropped.values()) + values["unread"]
    footer = [_left_out(words, counts), *values["footer"]] if counts else values["footer"]
    return values | lists | {"footer": footer}


def _left_out(words: Phrases, dropped: Counter[str]) -> str:
    counts = [words.count(number, noun) for noun, number in dropped.most_common(3)]
    if others := sum(number for _, number in dropped.most_common()[3:]):
        counts.append(words.count(others, "other line"))
    return words("Left out for space: {}.", ", ".join(counts))

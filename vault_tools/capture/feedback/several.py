"""Find each of the rules in a prompt: its sentences, list items and clauses that state one."""

import re
from collections.abc import Iterator

from .sentence import Sentence, asserts
from .standing import end_of_opening, names_a_subject

Span = tuple[int, int]
_BULLET = r"\s*(?:[-*•]|\d+[.)])\s+"
_MOST_JOINTS = 12  # in a sentence; each has the rest of it read again
_LONGEST_RULE = 400


def rules(prompt: str, own: list[Sentence]) -> list[Span]:
    """Where each one stands in the prompt. What to do instead stays with what it replaces."""
    spans: list[Span] = []
    last = None
    for sentence, heading, opens_item in _placed(prompt, own):
        adjoins = last is not None and not prompt[last.end : sentence.start].strip(" ")
        if last and adjoins and _is_remedy(last, sentence):
            spans[-1] = (spans[-1][0], sentence.end)
        elif _states_a_rule(sentence, heading, opens_item):
            spans += _clauses(sentence)
            last = sentence
    return spans


def _placed(prompt: str, own: list[Sentence]) -> Iterator[tuple[Sentence, Sentence | None, bool]]:
    """(a sentence less its bullet, the heading of its list, whether it opens an item)."""
    heading = None
    for sentence in own:
        line_start = prompt.rfind("\n", 0, sentence.start) + 1
        bullet = re.compile(_BULLET).match(prompt, line_start)
        start = max(sentence.start, bullet.end() if bullet else 0)
        bare = _part(sentence, start - sentence.start, len(sentence.text))
        if bare.text.endswith(":"):
            heading = bare
            continue
        if not bullet:
            heading = None
        if 0 < len(bare.text) <= _LONGEST_RULE:
            yield bare, heading, bullet is not None and start == bullet.end()


def _states_a_rule(sentence: Sentence, heading: Sentence | None, opens_item: bool) -> bool:
    if not names_a_subject(sentence.text):
        return False
    if not heading:
        return asserts("preference", sentence) or asserts("habit", sentence)
    # Under "Never:" or "When you add an endpoint:", no item would be true alone.
    if heading.has("condition") or heading.has("unfinished order"):
        return False
    return (opens_item and _announces_rules(heading)) or asserts("preference", sentence)


def _announces_rules(heading: Sentence) -> bool:
    only_says_always = asserts("preference", heading) and not names_a_subject(heading.text)
    return only_says_always or heading.has("list of rules")


def _is_remedy(rule: Sentence, following: Sentence) -> bool:
    if following.has("refers back"):
        return any(asserts(section, following) for section in ("habit", "alternative"))
    return rule.has("negation") and asserts("alternative", following)


def _clauses(sentence: Sentence) -> Iterator[Span]:
    """A sentence is split only between orders, and not under a condition that governs them all."""
    start = 0
    for end, following in _joints(sentence)[:_MOST_JOINTS]:
        before, after = _part(sentence, start, end), _part(sentence, following, len(sentence.text))
        joint = sentence.text[end:following]
        if _is_an_order(before) and _starts_another(before, joint, after):
            yield before.start, before.end
            start = following
    yield sentence.start + start, sentence.end


def _joints(sentence: Sentence) -> list[Span]:
    """The commas and "and"s, each from the end of one clause to the start of the next."""
    joints = {
        (len(sentence.text[: reading.offsets[start]].rstrip()), reading.offsets[end])
        for reading in sentence.readings
        for start, end in reading.find("joint")
        if end < len(reading.offsets)
    }
    # Of joints that share an end or a start, as "," and ", and" do, the widest is kept.
    start_by_end = {end: start for start, end in sorted(joints, reverse=True)}
    end_by_start = {start: end for end, start in sorted(start_by_end.items())}
    return sorted(end_by_start.items())


def _part(sentence: Sentence, start: int, end: int) -> Sentence:
    return Sentence(sentence.start + start, sentence.text[start:end], opening=True)


def _is_an_order(clause: Sentence) -> bool:
    rest = _part(clause, end_of_opening(clause, "preamble", "from now on"), len(clause.text))
    return _opens_with(rest, "order", "habit") and names_a_subject(rest.text)


def _starts_another(before: Sentence, joint: str, after: Sentence) -> bool:
    next_joint = next((start for start, _ in _joints(after)), len(after.text))
    clause = _part(after, 0, next_joint)
    if clause.has("refers back") or not names_a_subject(clause.text) or before.has("condition"):
        return False
    if _opens_with(clause, "order"):
        return True
    # In "never mock or stub, and write…" a bare comma could carry the "never" on.
    is_set_apart = ";" in joint or len(joint.split()) > 1
    is_clear = not before.has("negation") or (is_set_apart and not _is_remedy(before, clause))
    return is_clear and _opens_with(clause, "habit")


def _opens_with(clause: Sentence, *sections: str) -> bool:
    return any(
        start == 0
        for reading in clause.readings
        for section in sections
        for start, _ in reading.find(section)
    )

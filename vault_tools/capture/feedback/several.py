"""Find each rule in a prompt: the sentences, list items and clauses that state one."""

import re
from collections.abc import Iterator

from vault_tools.language.matching import Span

from .prose import Sentence
from .scope import names_a_subject

_BULLET = r"\s*(?:[-*•]|\d+[.)])\s+"
MOST_JOINTS = 12  # In a sentence. Each one has the rest of the sentence read again.
_LONGEST_RULE = 400


def rules(prompt: str, own: list[Sentence]) -> list[Span]:
    """Return where each rule stands in the prompt. What to do instead stays with its rule."""
    spans: list[Span] = []
    last_rule = None
    for sentence, heading, opens_item in _with_headings(prompt, own):
        if last_rule and _adjoins(prompt, last_rule, sentence) and _is_remedy(last_rule, sentence):
            start, _ = spans.pop()
            spans.append((start, sentence.end))
        elif _states_a_rule(sentence, heading, opens_item):
            spans += _clauses(sentence)
            last_rule = sentence
    return spans


def _adjoins(prompt: str, one: Sentence, following: Sentence) -> bool:
    return not prompt[one.end : following.start].strip(" ")


def _with_headings(
    prompt: str, own: list[Sentence]
) -> Iterator[tuple[Sentence, Sentence | None, bool]]:
    """Yield each sentence without its bullet, its list's heading, and whether it opens an item."""
    heading = None
    for sentence in own:
        line_start = prompt.rfind("\n", 0, sentence.start) + 1
        bullet = re.compile(_BULLET).match(prompt, line_start)
        start = max(sentence.start, bullet.end() if bullet else 0)
        bare = part(sentence, start - sentence.start, len(sentence.text))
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
        return sentence.asserts("preference") or sentence.asserts("habit")
    # Under "Never:" or "When you add an endpoint:", no item would be true alone.
    if heading.has("condition") or heading.has("unfinished order"):
        return False
    return (opens_item and _announces_rules(heading)) or sentence.asserts("preference")


def _announces_rules(heading: Sentence) -> bool:
    only_says_always = heading.asserts("preference") and not names_a_subject(heading.text)
    return only_says_always or heading.has("list of rules")


def _is_remedy(rule: Sentence, following: Sentence) -> bool:
    """Return whether the sentence after a rule says what to do instead."""
    if following.has("refers back"):
        return following.asserts("habit") or following.asserts("alternative")
    return rule.has("negation") and following.asserts("alternative")


def _clauses(sentence: Sentence) -> Iterator[Span]:
    """Split a sentence between its orders, unless a condition governs them all."""
    start = 0
    for end, following in joints(sentence)[:MOST_JOINTS]:
        before = part(sentence, start, end)
        after = part(sentence, following, len(sentence.text))
        joint = sentence.text[end:following]
        if _is_an_order(before) and _starts_another(before, joint, after):
            yield before.start, before.end
            start = following
    yield sentence.start + start, sentence.end


def joints(sentence: Sentence) -> list[Span]:
    """Return the commas and "and"s, each from the end of one clause to the start of the next."""
    found = set()
    for reading in sentence.readings:
        for first, after in reading.find("joint"):
            if after < len(reading.words):
                clause = sentence.text[: reading.spans[first][0]].rstrip()
                found.add((len(clause), reading.spans[after][0]))
    # Of joints that share an end or a start, as "," and ", and" do, the widest is kept.
    start_by_end = {end: start for start, end in sorted(found, reverse=True)}
    end_by_start = {start: end for end, start in sorted(start_by_end.items())}
    return sorted(end_by_start.items())


def part(sentence: Sentence, start: int, end: int) -> Sentence:
    return Sentence(sentence.start + start, sentence.text[start:end], opening=True)


def _is_an_order(clause: Sentence) -> bool:
    rest = part(clause, clause.end_of_opening("preamble", "from now on"), len(clause.text))
    return (rest.opens_with("order") or rest.opens_with("habit")) and names_a_subject(rest.text)


def _starts_another(before: Sentence, joint: str, after: Sentence) -> bool:
    """Return whether what follows a joint is an order of its own."""
    later_joints = joints(after)
    clause = part(after, 0, later_joints[0][0]) if later_joints else after
    if clause.has("refers back") or not names_a_subject(clause.text) or before.has("condition"):
        return False
    if clause.opens_with("order"):
        return True
    if not clause.opens_with("habit"):
        return False
    if not before.has("negation"):
        return True
    # In "never mock or stub, and write…" a bare comma could carry the "never" on.
    is_set_apart = ";" in joint or len(joint.split()) > 1
    return is_set_apart and not _is_remedy(before, clause)

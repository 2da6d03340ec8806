"""A pattern that costs nothing until a text holds one of its triggers."""

import re
from collections.abc import Iterable, Iterator


class Rule:
    def __init__(self, triggers: tuple[str, ...], pattern: str) -> None:
        self.triggers = triggers
        self.pattern = pattern


def matches(rules: Iterable[Rule], text: str, triggers_in: str) -> Iterator[re.Match[str]]:
    """`triggers_in` is the text itself, or its lower case where the triggers are in lower case."""
    for rule in rules:
        if any(trigger in triggers_in for trigger in rule.triggers):
            yield from re.finditer(rule.pattern, text)

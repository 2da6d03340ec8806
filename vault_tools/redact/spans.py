"""The spans that hold secrets: rules that find them, and the markers that replace them."""

import re
from collections.abc import Iterable

MARKER = "[REDACTED:"  # A kind and "]" complete it.
Span = tuple[int, int, str]  # start, end, kind


class Rule:
    """A pattern that is not even compiled until a text holds one of its trigger words."""

    def __init__(self, triggers: tuple[str, ...], pattern: str) -> None:
        self.triggers = triggers
        self.pattern = pattern

    def matches(self, text: str, triggers_in: str) -> Iterable[re.Match[str]]:
        """Return the matches in `text`, if `triggers_in` holds a trigger.

        Pass the text itself as `triggers_in`, or its lower case if the triggers are in lower case.
        """
        if contains_any(triggers_in, self.triggers):
            return re.finditer(self.pattern, text)
        return ()


def contains_any(text: str, parts: Iterable[str]) -> bool:
    for part in parts:  # noqa: SIM110 (`any` with a generator is slower)
        if part in text:
            return True
    return False


def lower_case(text: str) -> str:
    """Return the text in lower case and at the same length, which "İ" alone would change."""
    return text.replace("İ", "I").lower()


def replace(text: str, secrets: Iterable[Span]) -> str:
    """Return the text with a marker for each span. Spans that overlap share the first's marker."""
    spans = sorted(secrets, key=lambda span: span[0])
    if not spans:
        return text
    in_marker = _marker_mask(text)
    parts = []
    position = 0
    for start, end, kind in spans:
        if in_marker[start] or in_marker[end - 1]:
            continue
        if start >= position:
            parts += [text[position:start], f"{MARKER}{kind}]"]
        position = max(position, end)
    parts.append(text[position:])
    return "".join(parts)


def _marker_mask(text: str) -> bytearray:
    """Return a byte for each character, which is 1 if it is part of a marker."""
    mask = bytearray(len(text))
    if MARKER in text:
        for marker in re.finditer(r"\[REDACTED:[a-z-]+\]", text):
            mask[marker.start() : marker.end()] = b"\1" * len(marker[0])
    return mask

"""Give our own words, in the block, promoted notes and the inbox, in the project's language.

The source is written in English. `templates/CODE.json` gives each phrase in another language.
"""

import json
import re
from functools import cache

from vault_tools.language import WRITTEN
from vault_tools.system import clock, files, text


class Phrases:
    """Our phrases in one language. One that has no translation stays in English."""

    def __init__(self, code: str) -> None:
        table = files.packaged("templates", f"{code}.json")
        self.phrases: dict[str, str] = json.loads(table) if table else {}

    def phrase(self, english: str) -> str:
        return self.phrases.get(english, english)

    def __call__(self, english: str, *values: object) -> str:
        """Return a phrase, with each `{}` filled in."""
        return self.phrase(english).format(*values)

    def starting_with(self, english: tuple[str, ...]) -> tuple[str, ...]:
        """Return how the phrases with these English starts begin here, up to their first `{}`."""
        if not self.phrases:
            return english
        starts = []
        for original, translation in self.phrases.items():
            if original.startswith(english):
                starts.append(translation.partition("{}")[0])
        return tuple(start for start in starts if start)

    def opening(self, decision: str) -> str:
        """Translate the words of ours with which a stored answer or refusal begins."""
        ours = r"^(?:Asked|Refused(?: the plan| a question| a step)?)\b"
        return re.sub(ours, lambda opening: self.phrase(opening[0]), decision)

    def count(self, number: int, noun: str) -> str:
        if not self.phrases:
            return text.count(number, noun)
        form = noun if number == 1 else f"{noun}s"
        return f"{number} {self.phrase(form)}"

    def ago(self, moment: str) -> str:
        number, unit = clock.elapsed(moment)
        if not number:
            return self("just now")
        return self("{} ago", self.count(number, unit))


named = cache(Phrases)


def spellings(english: str) -> list[str]:
    """Return a phrase in every language, to read what was written before the setting changed."""
    return [named(code).phrase(english) for code in WRITTEN]

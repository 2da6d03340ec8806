"""Our own words in the block, promoted notes and the inbox, in the language that a project sets.

The source is written in English. `templates/CODE.json` gives each phrase in another language.
"""

import json
import re
from functools import cache

from vault_tools.language import WRITTEN
from vault_tools.system import clock, files, text


class Phrases:
    def __init__(self, code: str) -> None:
        table = files.packaged("templates", f"{code}.json")
        self.phrases: dict[str, str] = json.loads(table) if table else {}

    def phrase(self, english: str) -> str:
        return self.phrases.get(english, english)

    def __call__(self, english: str, *values: object) -> str:
        """A phrase, with each `{}` filled in."""
        return self.phrase(english).format(*values)

    def opening(self, decision: str) -> str:
        """A stored answer or refusal, which begins with words of ours."""
        ours = r"^(?:Asked|Refused(?: the plan| a question| a step)?)\b"
        return re.sub(ours, lambda opening: self.phrase(opening[0]), decision)

    def count(self, number: int, noun: str) -> str:
        if not self.phrases:
            return text.count(number, noun)
        return f"{number} {self.phrase(noun if number == 1 else f'{noun}s')}"

    def ago(self, moment: str) -> str:
        number, unit = clock.elapsed(moment)
        return self("{} ago", self.count(number, unit)) if number else self("just now")


named = cache(Phrases)


def spellings(english: str) -> list[str]:
    """A phrase in every language, for reading what was written before the setting changed."""
    return [named(code).phrase(english) for code in WRITTEN]

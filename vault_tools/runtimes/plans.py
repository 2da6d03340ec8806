"""The text of a plan, for a client whose agent writes it to a file and then asks for approval."""

import os
import re
from collections.abc import Iterator
from contextlib import suppress

from vault_tools.runtimes import raw
from vault_tools.runtimes.payload import Json, pick
from vault_tools.system import files

MAX_PAGES = 8
PLAN_BYTES = 200_000


class Pages:
    """The markdown files that the agent wrote last, by name, as its tool calls left them."""

    def __init__(self) -> None:
        self._texts: dict[str, str] = {}

    def follow(self, arguments: Json) -> None:
        """Apply a call that succeeded, if it wrote or edited a markdown file."""
        for path in re.findall(r"\*\*\* Update File: (.+)", pick(arguments, "patchText")):
            self._texts.pop(_name(path), None)  # What we hold of it is out of date.
        name = _name(pick(arguments, "file_path", "filePath"))
        if not name.endswith(".md"):
            return
        text = pick(arguments, "content") or self._texts.get(name, "")
        self._texts.pop(name, None)
        old = pick(arguments, "old_string", "oldString")
        if old not in text:  # The client matched it loosely.
            return
        if old:
            text = text.replace(old, pick(arguments, "new_string", "newString"))
        self._texts[name] = text
        if len(self._texts) > MAX_PAGES:
            del self._texts[next(iter(self._texts))]

    def approved(self, path: str) -> Iterator[raw.Plan]:
        """Yield the plan at a path: as the transcript has it, or else as the file is now."""
        if text := self._texts.get(_name(path)) or _saved_plan(path):
            yield raw.Plan(text)


def _name(path: str) -> str:
    return re.split(r"[/\\]", path.strip())[-1]


def _saved_plan(path: str) -> str:
    """Return a plan's file. A transcript may come from anywhere, so no other kind is opened."""
    with suppress(OSError, ValueError):
        real = os.path.realpath(path)
        is_plan = real.endswith(".md") and os.path.basename(os.path.dirname(real)) == "plans"
        if is_plan and os.path.isabs(path):
            return files.decode(files.read_span(real, 0, PLAN_BYTES))
    return ""

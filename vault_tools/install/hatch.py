"""Keeping memory out of what hatchling builds, where a line in `.gitignore` is not enough."""

import os
import posixpath
import tomllib
from fnmatch import fnmatchcase
from typing import Any

from vault_tools.formats import toml


def obeys(gitignore: str, folder: str) -> bool:
    """Return whether hatchling can be trusted to apply a `.gitignore` in a project's folder.

    It drops the whole file if a pattern matches that folder's own path, such as `var/` in
    `/var/www`. And unlike git, it lets `!*.md` take back the notes of a folder that is excluded.
    """
    for line in gitignore.split("\n"):
        pattern = line.strip().strip("/").removeprefix("**/")
        if any(fnmatchcase(name, pattern) for name in folder.split(os.sep) if name):
            return False
        if pattern.startswith("!") and "*" in pattern:
            return False
    return True


class Configuration:
    """The `build` table of `hatch.toml`, or of `pyproject.toml`. Raises ValueError if not TOML."""

    def __init__(self, content: str, file: str) -> None:
        self.place = ("build",) if file.endswith("hatch.toml") else ("tool", "hatch", "build")
        self.build: dict[str, Any] = tomllib.loads(content)
        for name in self.place:
            self.build = self.build.get(name, {})

    def _of(self, target: str) -> dict[str, Any]:
        own: dict[str, Any] = self.build.get("targets", {}).get(target, {})
        return self.build | own

    def additions(self, patterns: list[str], *, obeys_gitignore: bool) -> dict[str, list[str]]:
        """Return the patterns that the sdist's lists lack, by the list's name."""
        sdist, wanted = self._of("sdist"), {}
        if sdist.get("ignore-vcs") or not obeys_gitignore:
            wanted["exclude"] = patterns
        if any("*" in pattern for pattern in sdist.get("artifacts", [])):  # They outrank the rest.
            wanted["artifacts"] = [f"!{pattern}" for pattern in patterns]
        lacking = {
            name: [line for line in lines if line not in sdist.get(name, [])]
            for name, lines in wanted.items()
        }
        return {name: lines for name, lines in lacking.items() if lines}

    def with_added(self, name: str, content: str, lines: list[str]) -> str:
        """Return the file with one of the sdist's lists made longer."""
        whole = [*self._of("sdist").get(name, []), *lines]
        return toml.with_values(content, (*self.place, "targets", "sdist"), {name: whole})

    def forces_in(self, path: str) -> bool:
        """Return whether `force-include`, which nothing outranks, takes a file along."""
        sources = [*self._of("sdist").get("force-include", {})]
        sources += self._of("wheel").get("force-include", {})
        return any(path.startswith(f"{posixpath.normpath(source)}/") for source in sources)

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
        self.table_path = ["build"] if file.endswith("hatch.toml") else ["tool", "hatch", "build"]
        self.build: dict[str, Any] = tomllib.loads(content)
        for name in self.table_path:
            self.build = self.build.get(name, {})

    def _options(self, target: str) -> dict[str, Any]:
        """Return the options for the sdist or the wheel. Its own outrank the general ones."""
        own: dict[str, Any] = self.build.get("targets", {}).get(target, {})
        return self.build | own

    def additions(self, patterns: list[str], *, obeys_gitignore: bool) -> dict[str, list[str]]:
        """Return the patterns that the sdist's lists lack, by the list's name."""
        sdist = self._options("sdist")
        wanted = {}
        if sdist.get("ignore-vcs") or not obeys_gitignore:
            wanted["exclude"] = patterns
        if any("*" in pattern for pattern in sdist.get("artifacts", [])):  # They outrank the rest.
            wanted["artifacts"] = [f"!{pattern}" for pattern in patterns]
        additions = {}
        for name, lines in wanted.items():
            lacking = [line for line in lines if line not in sdist.get(name, [])]
            if lacking:
                additions[name] = lacking
        return additions

    def with_added(self, name: str, content: str, lines: list[str]) -> str:
        """Return the file with one of the sdist's lists made longer."""
        whole = [*self._options("sdist").get(name, []), *lines]
        return toml.with_values(content, [*self.table_path, "targets", "sdist"], {name: whole})

    def forces_in(self, path: str) -> bool:
        """Return whether `force-include`, which nothing outranks, takes a file along."""
        for target in ("sdist", "wheel"):
            for source in self._options(target).get("force-include", {}):
                if path.startswith(f"{posixpath.normpath(source)}/"):
                    return True
        return False

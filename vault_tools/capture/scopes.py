"""How much of a project a check looks at, going by its arguments."""

import posixpath
import re
from itertools import pairwise

from vault_tools.capture.outcomes import NEUTRAL_FLAGS

_CHOOSING_TESTS = (
    "-k", "-m", "-t", "-g", "-run", "--grep", "--filter", "--tests", "--testNamePattern",
    "--testPathPattern", "--testPathPatterns",
)  # fmt: skip
_PROJECT_FILE = r"(?:^|/)(?:[^/]+\.(?:\w\wproj|sln)|tsconfig\.json)$"  # It stands for its folder.
_FILE_NAME = r"[\w-]\.[a-z]{1,4}\b"


class Scope:
    """The paths and the names of tests that a check was given. With none, it looks at all."""

    def __init__(self, arguments: list[str]) -> None:
        self.paths: set[str] = set()
        self.names: set[str] = set()
        for previous, word in pairwise(["", *arguments]):
            option, _, value = word.partition("=")
            if previous in _CHOOSING_TESTS:
                self.names.add(word)
            elif option in _CHOOSING_TESTS and value:
                self.names.add(value)
            elif _is_a_path(word, previous):
                self.paths.add(_plain(value or word))
        if "." in self.paths:
            self.paths = set()

    def includes(self, other: "Scope") -> bool:
        """Return whether it holds all that another holds."""
        if self.names and self.names != other.names:
            return False
        if not self.paths:
            return True
        return bool(other.paths) and all(map(self._holds, other.paths))

    def _holds(self, path: str) -> bool:
        inner = f"/{path}/".replace("::", "/")
        return any(f"/{own}/".replace("::", "/") in inner for own in self.paths)

    def reaches(self, why: str) -> bool:
        """Return whether it holds the very test or file that a failure's reason names."""
        if self.names:
            words = re.findall(r"\w{4,}", " ".join(self.names))
            return any(word in why for word in words)
        return any(self._holds(path) for path in re.findall(r"[\w@./-]+(?:::\w+)*", why))

    def may_reach(self, why: str, failed: "Scope") -> bool:
        """Return whether it is part of a failed check's scope, and the reason names no file."""
        return failed.includes(self) and not re.search(_FILE_NAME, why)


def _is_a_path(word: str, previous: str) -> bool:
    """Return whether an argument names what to check, and is no option nor an option's value."""
    if word.endswith("…"):  # The command was cut short there.
        return False
    if word.startswith("-") or not any(char.isalpha() or char == "." for char in word):
        return False
    if "/" in word or re.search(_FILE_NAME, word):
        return True
    takes_no_value = previous in (*NEUTRAL_FLAGS, "--") and len(word) > 1
    return "=" not in word and (takes_no_value or not previous.startswith("-"))


def _plain(path: str) -> str:
    return posixpath.normpath(re.sub(_PROJECT_FILE, "", path).removesuffix("...") or ".")

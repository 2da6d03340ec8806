"""Keeping memory out of the project's packages, images and sites.

These tools do not read `.git/info/exclude`, so each needs a line in a file of its own. Obsidian
Publish and Quartz go by the inbox's properties instead.
"""

import os
import posixpath
import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from typing import Any, NamedTuple

from vault_tools.formats import jsonc
from vault_tools.install import exclude
from vault_tools.system import files, git, spelling
from vault_tools.system.errors import VaultError
from vault_tools.vault import STORE, Vault

_HEADING = "# Private to each clone; added by `vault-memory init`"
_MAX_BYTES = 1_000_000
_DOCKERFILE = r"(?:Docker|Container)file(?:[.-].*)?|(?i:(?:.*\.)?dockerfile)|\.dockerignore"
# Each uploads all that its file does not name.
_UPLOADERS = {
    ".containerignore": ("Podman", "the build context"),
    ".gcloudignore": ("gcloud", "uploads"),
    ".vercelignore": ("Vercel", "uploads"),
    ".vscodeignore": ("vsce", "the extension"),
}


class Leak(NamedTuple):
    """A tool that would take memory along, and the lines that its file lacks."""

    tool: str
    product: str  # What it makes.
    file: str
    lines: list[str]
    add: Callable[[str, list[str]], str]  # Returns the file's text with some lines added.

    def mend(self, vault: Vault) -> None:
        def changed(old: bytes) -> bytes:
            new = self.add(files.decode_exactly(old, self.file), self.lines)
            return (new.replace("\n", "\r\n") if b"\r\n" in old else new).encode()

        files.update(vault.inside(self.file), changed, 0o644, _MAX_BYTES)


def leaks(vault: Vault) -> list[Leak]:
    project = _Project(vault)
    found: dict[tuple[str, ...], Leak] = {}
    for path in git.listed(vault, "."):
        folder, name = posixpath.split(path)
        # A tool cannot run with a file that it cannot read.
        with suppress(VaultError, ValueError, TypeError, AttributeError, IndexError):
            for leak in project.leaks_by(folder, name):
                if leak.lines:
                    found.setdefault((leak.file, *leak.lines), leak)
    return list(found.values())


class _Project:
    """Folders and files are named from the root, which is the empty name."""

    def __init__(self, vault: Vault) -> None:
        self.vault = vault
        wiki = vault.relative(os.path.realpath(os.path.join(vault.root, vault.wiki)))
        self.inbox = posixpath.normpath(posixpath.join(wiki, vault.settings.inbox))

    def leaks_by(self, folder: str, name: str) -> Iterator[Leak]:
        """Yield what the tool that is set up by one file, if any is, would take along."""
        path = posixpath.join(folder, name)
        if name.endswith(".dockerignore") and name != ".dockerignore":  # For one Dockerfile alone.
            yield self._ignored_in(path, "Docker", "the build context", start="")
        elif re.fullmatch(_DOCKERFILE, name):  # Its context is its folder, or else the root.
            for start in dict.fromkeys(["", folder]):
                file = posixpath.join(start, ".dockerignore")
                yield self._ignored_in(file, "Docker", "the build context", start)
        elif re.fullmatch(r"mkdocs.*\.ya?ml", name):
            yield from self._mkdocs(path)
        elif not self._private_in(folder):
            return
        elif name in _UPLOADERS:
            yield self._ignored_in(path, *_UPLOADERS[name], start=folder)
        elif name == "pyproject.toml":
            yield from self._hatchling(folder)
        elif name == "MANIFEST.in":
            yield from self._setuptools(folder)
        elif name == "package.json":
            yield from self._npm(folder)

    def _private_in(self, folder: str) -> list[str]:
        """Return the store and the inbox as named from a folder, if it holds them."""
        if not folder:
            return [STORE, self.inbox]
        inside = self.inbox.startswith(f"{folder}/")
        return [self.inbox.removeprefix(f"{folder}/")] if inside else []

    def _read(self, file: str) -> str:
        return files.decode(files.read(self.vault.inside(file), _MAX_BYTES))

    def _exists(self, file: str) -> bool:
        return os.path.exists(os.path.join(self.vault.root, file))

    def _ignored_in(self, file: str, tool: str, product: str, start: str) -> Leak:
        """For a file like `.gitignore`, whose patterns are named from the folder `start`."""
        wanted = [exclude.pattern(path) for path in self._private_in(start)]
        if file.endswith(".vscodeignore"):  # Its patterns are plain globs.
            wanted = [f"{STORE}/**" if line == f"/{STORE}" else line[1:] for line in wanted]
        return Leak(tool, product, file, _lacking(self._read(file), wanted), _appended)

    def _hatchling(self, folder: str) -> Iterator[Leak]:
        """It reads only the nearest `.gitignore`, and not always that."""
        from vault_tools.install import hatch

        file, private = posixpath.join(folder, "pyproject.toml"), self._private_in(folder)
        if not re.search(r"""(?m)^\s*build-backend\s*=\s*["']hatchling""", self._read(file)):
            return
        nearest = folder
        while nearest and not self._exists(f"{nearest}/.gitignore"):
            nearest = posixpath.dirname(nearest)
        ignore_file = posixpath.join(nearest, ".gitignore")
        yield self._ignored_in(ignore_file, "hatchling", "the sdist", start=folder)

        own_file = posixpath.join(folder, "hatch.toml")
        if hatch.Configuration(self._read(own_file), own_file).build:  # It outranks the other.
            file = own_file
        settings = hatch.Configuration(self._read(file), file)
        obeys = hatch.obeys(self._read(ignore_file), os.path.join(self.vault.root, folder))
        patterns = [exclude.pattern(path) + ("/**" if path == STORE else "") for path in private]
        for name, lines in settings.additions(patterns, obeys_gitignore=obeys).items():
            yield Leak("hatchling", "the sdist", file, lines, partial(settings.with_added, name))
        if self._exists(self.inbox) and settings.forces_in(private[-1]):
            yield Leak("hatchling", "the package", file, [private[-1]], _beyond_force_include)

    def _setuptools(self, folder: str) -> Iterator[Leak]:
        """Only a manifest that takes in whole folders or wildcards can reach memory."""
        file, private = posixpath.join(folder, "MANIFEST.in"), self._private_in(folder)
        content, top = self._read(file), re.escape(private[-1].partition("/")[0])
        reach = (
            rf"(?m)^\s*(?:global-include|(?:graft|recursive-include) +(?:[.*]|{top})|include.*\*)"
        )
        if re.search(reach, content):
            wanted = [
                f"prune {path}" if path == STORE else f"exclude {path.replace(' ', '?')}"
                for path in private
            ]
            yield Leak("setuptools", "the sdist", file, _lacking(content, wanted), _appended)

    def _npm(self, folder: str) -> Iterator[Leak]:
        """It obeys the store's own `.gitignore`. A list of `files` outranks the top folder's."""
        manifest = posixpath.join(folder, "package.json")
        package = jsonc.read(self._read(manifest))
        place, name = posixpath.split(self.inbox)
        if place == folder and "files" in package:
            lines = [] if f"!{name}" in package["files"] else [f"!{name}"]
            yield Leak("npm", "the package", manifest, lines, _listed_in_files)
            return
        file = posixpath.join(place, ".npmignore")
        if not self._exists(file):  # A new one would hide the `.gitignore` beside it from npm.
            file = posixpath.join(place, ".gitignore")
        lines = _lacking(self._read(file), [exclude.pattern(name)])
        yield Leak("npm", "the package", file, lines, _appended)

    def _mkdocs(self, file: str) -> Iterator[Leak]:
        """It leaves hidden folders out by itself."""
        folder, own = posixpath.dirname(file), _yaml_values(self._read(file))
        parent = posixpath.join(folder, own["INHERIT"].value) if "INHERIT" in own else ""
        inherited = _yaml_values(self._read(parent)) if parent else {}
        values = {name: node.value for name, node in (inherited | own).items()}
        docs = values.get("docs_dir", "docs")
        if isinstance(docs, list):  # As in `!ENV [VARIABLE, default]`.
            docs = docs[-1].value
        docs = os.path.join(self.vault.root, folder, docs)
        if "exclude_docs" in inherited and "exclude_docs" not in own:
            file = parent  # Setting it here would drop what is inherited.
        inbox = os.path.join(self.vault.root, *self.inbox.split("/"))
        for entry in ("", *files.names(docs)):  # The wiki may be linked in.
            if inside := spelling.below(os.path.realpath(os.path.join(docs, entry)), inbox):
                wanted = [exclude.pattern(posixpath.join(entry, inside))]
                lines = _lacking(values.get("exclude_docs", ""), wanted)
                yield Leak("MkDocs", "the site", file, lines, _excluding_docs)
                return


def _lacking(content: str, wanted: list[str]) -> list[str]:
    """Return the wanted lines that a file lacks, or that a later `!` line may take back."""
    holding = set[str]()
    for line in content.split("\n"):
        pattern = line.strip().removeprefix("**/").strip("/")
        if pattern.startswith("!") and re.search(r"\*(?:\.md)?$", pattern):
            holding.clear()
        holding.add(pattern)
    return [line for line in wanted if line.strip("/") not in holding]


def _appended(content: str, lines: list[str]) -> str:
    before = [content.rstrip("\n"), ""] if content.strip() else []
    return "\n".join([*before, _HEADING, *lines, ""])


def _listed_in_files(content: str, lines: list[str]) -> str:
    package = jsonc.read(content)
    return jsonc.with_value(content, package | {"files": [*package["files"], *lines]})


def _beyond_force_include(content: str, lines: list[str]) -> str:
    raise VaultError(f"hatchling's force-include takes {lines[0]} along; list the notes one by one")


def _yaml_values(content: str) -> dict[str, Any]:
    """Return the nodes of a YAML file's top-level values. Its Python tags are not run."""
    import yaml

    try:
        top = yaml.compose(content, yaml.BaseLoader)
    except yaml.YAMLError as error:
        raise ValueError(str(error)) from None
    return {key.value: value for key, value in top.value} if top else {}


def _excluding_docs(content: str, lines: list[str]) -> str:
    old = _yaml_values(content).get("exclude_docs")
    patterns = [*(old.value.splitlines() if old else []), *lines]
    block = "|\n" + "".join(f"  {pattern}\n" for pattern in patterns)
    if not old:
        return _appended(content, [f"exclude_docs: {block.rstrip()}"])
    before, after = content[: old.start_mark.index], content[old.end_mark.index :]
    return f"{before.rstrip(' ')} {block}{after.lstrip(' ')}"

"""The lint of files on disk: the whole wiki, or the paths that were named."""

import os
from collections.abc import Callable, Iterable, Iterator

from vault_tools import settings
from vault_tools.system import files, git, spelling
from vault_tools.system.errors import UsageError, VaultError
from vault_tools.vault import STORE, Vault, is_outside, walk
from vault_tools.wiki.lint.findings import Finding, Report, ordered
from vault_tools.wiki.lint.scope import KEEP_OUT, Scope, is_text

Progress = Callable[[list[str]], Iterable[str]]
_EVICTED = "iCloud has taken it off this disk; download it"
_CHECK_OUT = "run `git submodule update --init`, or set `submodules: true` in a workflow"


def tree(vault: Vault, progress: Progress = iter) -> Report:
    is_there = os.path.isdir(vault.inside(vault.wiki))
    scope = Scope(vault)
    other = scope.other_repository()
    if other and not _is_repository(vault, other):
        raise VaultError(f"{other} is a submodule that is not checked out; {_CHECK_OUT}")
    if not is_there and (found := vault.find_wiki()):
        raise VaultError(
            f"{settings.FILE} names the wiki {vault.wiki}, which is not there; is it {found}?"
        )
    skipped: dict[str, str] = {}
    paths = list(dict.fromkeys([*_listed(scope, other, skipped), *git.tracked(vault, STORE)]))
    if not skipped and not any(map(scope.holds, paths)):
        skipped[vault.wiki] = "it holds no file that git would commit"
    skipped |= _evicted(vault.root, filter(scope.holds, paths))
    findings = []
    for path in progress(paths):
        findings += _check_in_wiki(scope, path, path)
    return Report(ordered(findings), skipped)


def _evicted(folder: str, paths: Iterable[str]) -> dict[str, str]:
    """Why each note was skipped that has only iCloud's placeholder among some paths."""
    return {path: _EVICTED for path in files.evicted(folder, paths) if is_text(path)}


def _is_repository(vault: Vault, folder: str) -> bool:
    return os.path.lexists(os.path.join(vault.root, folder, ".git"))


def _listed(scope: Scope, other: str, skipped: dict[str, str]) -> Iterator[str]:
    """The files of the wiki, and of any folder above it that Obsidian may have open."""
    vault = scope.vault
    above = (f"{folder}/" for folder in scope.folders_down()[:-1])
    beside = [start + name for start in ("", *above) for name in (".obsidian", ".trash")]
    listing = git.listed_in(vault, [scope.folder, *beside])
    if other:  # Git leaves out one that is ignored, or that lies above the wiki.
        listing[other] = False
    for path, is_sparse in listing.items():
        place = os.path.join(vault.root, path)
        if is_sparse and scope.judges(path) and not os.path.lexists(place):
            skipped[f"part of {vault.wiki}"] = "a sparse checkout leaves it off the disk"
        elif not os.path.isdir(place) or os.path.islink(place) or not scope.meets(path):
            yield path
        elif _is_repository(vault, path):
            yield from _in_repository(vault, path)
        elif git.is_submodule(vault, path):
            skipped[path] = f"it is a submodule that is not checked out; {_CHECK_OUT}"


def _in_repository(vault: Vault, folder: str) -> Iterator[str]:
    for name in git.listed_inside(vault, folder):
        path = f"{folder}/{name.rstrip('/')}"
        if _is_repository(vault, path) and not os.path.islink(os.path.join(vault.root, path)):
            yield from _in_repository(vault, path)
        else:
            yield path


def named(
    vault: Vault | None, paths: list[str], wiki_only: bool, progress: Progress = iter
) -> Report:
    scope = Scope(vault) if vault else None
    shown, skipped = list[str](), dict[str, str]()
    for path in paths:
        try:
            files.status(path)
        except (FileNotFoundError, NotADirectoryError):
            raise UsageError(f"{path} does not exist") from None
        if not os.path.isdir(path):
            shown.append(path)
            if not wiki_only and (why := _why_skipped(path)):
                skipped[path] = why
        elif inside := _in_folder(scope, path):
            shown += inside
        elif not wiki_only:
            skipped[path] = "it holds no text file"
        if not wiki_only:
            skipped |= _evicted("", walk(path))
    findings, typed = [], set(paths)
    for path in progress(list(dict.fromkeys(shown))):
        slashed = path.replace(os.sep, "/")
        findings += _check_named(scope, slashed, wiki_only=wiki_only, typed=path in typed)
    return Report(ordered(findings), skipped)


def _from_root(vault: Vault, path: str) -> str:
    """Perhaps through a link to a folder. `Scope` takes any spelling of the rest."""
    folder, name = os.path.split(path)
    return vault.relative(os.path.join(os.path.realpath(folder), name))


def _why_skipped(path: str) -> str:
    from vault_tools.wiki.lint import rules

    if not os.path.isfile(path):
        return "it is not a regular file"
    if files.is_sidecar(path):
        return "it holds only the attributes that macOS keeps for another file"
    if not is_text(path):
        return f"{os.path.splitext(path)[1]} is not among the suffixes of text files"
    return "it is not text" if rules.is_binary(files.read(path, rules.SNIFFED_BYTES)) else ""


def _in_folder(scope: Scope | None, folder: str) -> list[str]:
    """Its text files, and what a backup would commit from Obsidian's own folders there."""
    paths = [path for path in walk(folder) if is_text(path)]
    if not scope:
        return paths
    top = scope.vault.relative(os.path.realpath(folder))
    if not is_outside(top):
        top = spelling.as_git_does(scope.vault.root, top)
        listed = filter(scope.is_backed_up, git.listed(scope.vault, top))
        paths += (os.path.join(folder, os.path.relpath(path, top)) for path in listed)
    return paths


def _check_named(scope: Scope | None, shown: str, *, wiki_only: bool, typed: bool) -> list[Finding]:
    """A file that was `typed`, not found in a folder, meets every rule wherever it is."""
    if not scope:
        findings = _check(shown, shown, backed_up=False)
        return [one.advising(KEEP_OUT) if one.fixable else one for one in findings]
    path = _from_root(scope.vault, shown)
    if wiki_only or scope.misplaced(path):
        return _check_in_wiki(scope, path, shown)
    findings = _check(shown, shown, backed_up=not typed and scope.is_backed_up(path))
    return scope.settled(scope.vault.settings, path, findings)


def _check_in_wiki(scope: Scope, path: str, shown: str) -> list[Finding]:
    if misplaced := scope.misplaced(path):
        return [misplaced._replace(path=shown)]
    place = os.path.join(scope.vault.root, path)
    if not scope.judges(path) or os.path.islink(place):
        return []
    findings = _check(shown, place, backed_up=scope.is_backed_up(path))
    return scope.settled(scope.vault.settings, path, findings)


def _check(shown: str, place: str, *, backed_up: bool) -> list[Finding]:
    from vault_tools.wiki.lint import rules

    if not is_text(place) or not os.path.isfile(place):
        return []
    check = rules.check_backed_up if backed_up else rules.check
    return check(shown, files.read(place, rules.MAX_BYTES + 1))

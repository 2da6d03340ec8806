"""Which of the remote's memories is this project's.

A first commit does not say: projects cloned from one starter share theirs, and a rewritten history
has a new one. So each machine's note also tells where its clone came from, and its latest commits.
"""

import hashlib
import os
from collections.abc import Iterable
from enum import IntEnum
from typing import NamedTuple

from vault_tools import vault as vaults
from vault_tools.capture import events
from vault_tools.memory import machines
from vault_tools.memory.machines import Clone, Machine
from vault_tools.sync import address, repository
from vault_tools.sync.repository import Repository, Tree
from vault_tools.sync.state import Choices
from vault_tools.system import git, text
from vault_tools.system.errors import UsageError, VaultError
from vault_tools.vault import Vault
from vault_tools.work import trunks

NEW = "new"  # What `--project` takes for a memory of the project's own.
MAX_COMMITS = 100


class Verdict(IntEnum):
    OTHER = 0
    UNSURE = 1
    SAME = 2


class Memory(NamedTuple):
    """One project's share of the remote."""

    key: str  # The project's first commit, with a suffix if another project had that name.
    machines: list[Machine]
    verdict: Verdict

    @property
    def label(self) -> str:
        folders = dict.fromkeys(one.clone.folder for one in self.machines if one.clone.folder)
        names = ", ".join(one.name for one in self.machines) or "no machine"
        return text.line(f"{short(self.key)}  {', '.join(folders) or 'a project'}, on {names}", 150)


def short(key: str) -> str:
    """Return a memory's id as people see and type it."""
    commit, dash, suffix = key.partition("-")
    return commit[: git.ID_CHARS] + dash + suffix


def this_clone(vault: Vault, choices: Choices) -> Clone:
    listing = ("rev-list", f"-{MAX_COMMITS}", "--ignore-missing")
    commits = git.text(vault, *listing, *_trunks(vault), "--") or git.text(
        vault, *listing, "HEAD", "--"
    )
    origin = git.text(vault, "ls-remote", "--get-url", "origin")  # Its name, if there is none.
    return Clone(
        folder=events.one_line(vault, os.path.basename(vault.home), 60),
        place=_sum_of(vault, vault.home),
        origin=_sum_of(vault, origin) if origin not in ("", "origin") else "",
        agreed=choices.agreed,
        commits=[commit[: git.ID_CHARS] for commit in commits.split()],
    )


def is_this_clone(vault: Vault, machine: Machine) -> bool:
    """Return whether a machine's note is ours. A copy of the folder has only our id."""
    return machine.id == vault.machine and machine.clone.place in ("", _sum_of(vault, vault.home))


def _sum_of(vault: Vault, url: str) -> str:
    return hashlib.sha256(os.fsencode(address.place(vault, url))).hexdigest()[: git.ID_CHARS]


def _trunks(vault: Vault) -> list[str]:
    names = trunks.of(vault).defaults
    return [f"{top}/{name}" for name in names for top in ("refs/heads", "refs/remotes/origin")]


def first_commit(vault: Vault) -> str:
    """Return a trunk's first commit, since another branch may have a root of its own."""
    for start in (*_trunks(vault), "HEAD"):
        if first := git.text(vault, "rev-list", "--first-parent", "--max-parents=0", start, "--"):
            if git.is_cut_short(vault, first):
                raise VaultError(
                    "this shallow clone lacks the first commit, which names the project; run "
                    "`git fetch --unshallow`"
                )
            return first
    raise VaultError("the project is named by its first commit; make one, then run this again")


def choose(vault: Vault, choices: Choices, named: str | None) -> str:
    """Set the memory that this clone syncs with: the one that a person has named, or else its own.

    Returns a line for the user, if there is anything to say.
    """
    first, own = first_commit(vault), this_clone(vault, choices)
    with repository.temporary(choices.url) as remote:
        listed = remote.fetch_every_project().items()
        memories = [_judged(vault, own, first, remote, key, commit) for key, commit in listed]
    choices.is_checked, choices.first_commit = True, ""
    if named is None:
        return _choose_own(choices, first, memories)
    if named.strip().lower() == NEW:
        choices.project, choices.agreed = _free_key(first, memories), []
        return ""
    matches = [one for one in memories if named.strip().lower() in (one.key, short(one.key))]
    if not matches:
        raise UsageError(f"--project takes `{NEW}`, or the id of a memory:{_listed(memories)}")
    choices.project = matches[0].key
    origins = {clone.origin or clone.place for clone in _clones(matches[0].machines)}
    choices.agreed = sorted(origins.union(choices.agreed))
    return ""


def _choose_own(choices: Choices, first: str, memories: list[Memory]) -> str:
    best = max((one.verdict for one in memories), default=Verdict.OTHER)
    likely = [one for one in memories if one.verdict == best]
    if best == Verdict.SAME and len(likely) == 1:
        choices.project = likely[0].key
        return ""
    if best != Verdict.OTHER:
        raise VaultError(
            f"cannot tell whether this project already has a memory on the remote:{_listed(likely)}"
            f"\nTo share one of these, run this again with `--project {short(likely[0].key)}`. If "
            f"this is another project, such as one from the same starter, add `--project {NEW}`"
        )
    choices.project = _free_key(first, memories)
    doubtful = [one for one in memories if one.key.startswith(first) or not _clones(one.machines)]
    if not doubtful:
        return ""
    return (
        "This project gets a memory of its own. If one of these is the same project, run "
        f"`vault-memory sync --project ID`:{_listed(doubtful)}"
    )


def _free_key(first: str, memories: list[Memory]) -> str:
    is_taken = any(one.key == first for one in memories)
    return f"{first}-{os.urandom(3).hex()}" if is_taken else first


def _listed(memories: list[Memory]) -> str:
    return "".join(f"\n  {one.label}" for one in memories) or " it has none"


def machines_in(remote: Repository, tree: Tree) -> list[Machine]:
    listed = []
    for name, blob in tree.blobs.items():
        if name.startswith(f"{machines.FOLDER}/"):
            listed.append(machines.parse(name, remote.read(blob, machines.MAX_BYTES) or b""))
    return [one for one in listed if one]


def _clones(listed: Iterable[Machine]) -> list[Clone]:
    """Return what some machines tell of their clones. Earlier releases told nothing."""
    return [one.clone for one in listed if one.clone.commits]


def _judged(
    vault: Vault, own: Clone, first: str, remote: Repository, key: str, commit: str
) -> Memory:
    listed, began_alike = machines_in(remote, remote.tree(commit)), key.startswith(first)
    verdicts = [_compared(vault, own, other, began_alike) for other in _clones(listed)]
    if any(is_this_clone(vault, one) for one in listed):
        verdicts.append(Verdict.SAME)
    elif not verdicts and began_alike:
        has_its_work = git.has_any(vault, remote.commits_named_in(commit))
        verdicts.append(
            Verdict.SAME if has_its_work or _parent_uses(vault, key) else Verdict.UNSURE
        )
    return Memory(key, listed, max(verdicts, default=Verdict.OTHER))


def _parent_uses(vault: Vault, key: str) -> bool:
    """Return whether this clone's origin is a checkout on this disk that syncs with a memory."""
    origin = os.path.join(vault.root, git.text(vault, "config", "remote.origin.url") or "origin")
    parent = vaults.find(origin) if os.path.exists(os.path.join(origin, ".git")) else None
    return parent is not None and Choices(parent).project == key


def _compared(vault: Vault, own: Clone, other: Clone, began_alike: bool) -> Verdict:
    in_line, is_namesake = _are_in_line(vault, own, other), own.folder == other.folder
    if _have_one_origin(own, other):  # But so have two that were cloned from a starter.
        return Verdict.SAME if in_line else Verdict.UNSURE
    if own.origin and other.origin:  # But a fork, or a project that has moved, is the same.
        return Verdict.UNSURE if began_alike and (in_line or is_namesake) else Verdict.OTHER
    if in_line and is_namesake:
        return Verdict.SAME
    return Verdict.UNSURE if began_alike or in_line or is_namesake else Verdict.OTHER


def _have_one_origin(own: Clone, other: Clone) -> bool:
    """Return whether two clones come from one repository, or one from the other."""
    ours, theirs = {own.origin, *own.agreed} - {""}, {other.origin, *other.agreed} - {""}
    return bool(ours & theirs) or own.place in theirs or other.place in ours


def _are_in_line(vault: Vault, own: Clone, other: Clone) -> bool:
    """Return whether either clone has the other's latest commit."""
    if not own.commits or own.commits[0] in other.commits:
        return True
    return other.commits[0] in own.commits or git.has_any(vault, other.commits[:1])


def doubt(vault: Vault, own: Clone, listed: Iterable[Machine], key: str) -> str:
    """Return what to tell a person if a machine of this memory seems to hold another project."""
    for machine in listed:
        if _seems_another_project(vault, own, machine):
            return text.line(
                f"{machine.clone.folder} on {machine.name} shares this memory, but has another "
                f"origin. If it is the same project, run `vault-memory sync --project "
                f"{short(key)}`; if not, `vault-memory sync --project {NEW}`"
            )
    return ""


def _seems_another_project(vault: Vault, own: Clone, machine: Machine) -> bool:
    other = machine.clone
    if not other.commits or own.origin == other.origin or _have_one_origin(own, other):
        return False
    if machine.id == vault.machine:  # If it is in another folder, one was copied from the other.
        return own.place != other.place
    return bool(own.origin and other.origin) and not _are_in_line(vault, own, other)


def twin(vault: Vault, choices: Choices, own: Clone, remote: Repository) -> str:
    """Return what to tell a person if the history was rewritten, and has a second memory now."""
    known = machines.every(vault).get(vault.machine)
    if known and not set(known.clone.commits[:1]) & set(own.commits):  # Else it has only grown.
        choices.first_commit = git.text(
            vault, "rev-list", "--first-parent", "--max-parents=0", *own.commits[:1], "--"
        )
        choices.save()
    first = choices.first_commit
    if not first or choices.project.startswith(first) or not remote.has_project(first):
        return ""
    return (
        "The project's first commit has changed, and newer clones sync with a second memory. To "
        f"make one of the two, run `vault-memory sync --project {short(first)}`"
    )

"""Which of the remote's memories is this project's.

A first commit does not say: projects cloned from one starter share theirs, and a rewritten history
has a new one. So each machine's note also tells where its clone came from, and its latest commits.
"""

import hashlib
import os
import re
from collections.abc import Iterable
from enum import IntEnum
from typing import NamedTuple

from vault_tools import vault as vaults
from vault_tools.capture import events
from vault_tools.memory import machines
from vault_tools.memory.machines import Clone, Machine
from vault_tools.sync import address, look
from vault_tools.sync.look import Look
from vault_tools.sync.repository import Repository, Tree
from vault_tools.sync.state import Choices
from vault_tools.system import git, text
from vault_tools.system.errors import UsageError, VaultError
from vault_tools.vault import Vault
from vault_tools.work import trunks

NEW = "new"  # What `--project` takes for a memory of the project's own.
MAX_COMMITS = 100
MAX_TREES = 10


class Verdict(IntEnum):
    """Whether a memory is this project's. Of several verdicts, the highest counts."""

    OTHER = 0
    UNSURE = 1
    SAME = 2


class Memory(NamedTuple):
    """One project's share of the remote."""

    key: str  # The project's first commit, with a suffix if another project had that name.
    machines: list[Machine]
    verdict: Verdict

    @property
    def clones(self) -> list[Clone]:
        """What its machines tell of their clones. Those with an earlier release tell nothing."""
        return [machine.clone for machine in self.machines if machine.clone.commits]

    @property
    def label(self) -> str:
        folders = [machine.clone.folder for machine in self.machines if machine.clone.folder]
        project = ", ".join(dict.fromkeys(folders)) or "a project"
        names = ", ".join(machine.name for machine in self.machines) or "no machine"
        return text.line(f"{short_id(self.key)}  {project}, on {names}", 150)


def short_id(key: str) -> str:
    """Return a memory's id as people see and type it."""
    commit, dash, suffix = key.partition("-")
    return commit[: git.ID_CHARS] + dash + suffix


def this_clone(vault: Vault, choices: Choices) -> Clone:
    """Return what this machine's note tells the others about its clone."""
    fields = "--format=%H %T %at %s"
    listing = ("rev-list", f"-{MAX_COMMITS}", "--ignore-missing", "--no-commit-header", fields)
    latest = git.text(vault, *listing, *_trunk_refs(vault), "--")
    if not latest:
        latest = git.text(vault, *listing, "HEAD", "--")
    commits, trees, authored = [], [], []
    for commit, tree, date_and_subject in re.findall(r"(?m)^(\w+) (\w+) (.*)", latest):
        commits.append(commit[: git.ID_CHARS])
        trees.append(tree[: git.ID_CHARS])
        authored.append(events.checksum(date_and_subject))
    origin = git.text(vault, "ls-remote", "--get-url", "origin")  # Its name, if there is none.
    return Clone(
        folder=events.one_line(vault, os.path.basename(vault.home), 60),
        place=_hash_of(vault, vault.home),
        origin=_hash_of(vault, origin) if origin not in ("", "origin") else "",
        agreed=choices.agreed,
        commits=commits,
        authored=authored,
        trees=trees[:MAX_TREES],
    )


def is_this_clone(vault: Vault, machine: Machine) -> bool:
    """Return whether a machine's note is ours. A copy of the folder has only our id."""
    return machine.id == vault.machine and machine.clone.place in ("", _hash_of(vault, vault.home))


def _hash_of(vault: Vault, url: str) -> str:
    return hashlib.sha256(os.fsencode(address.canonical(vault, url))).hexdigest()[: git.ID_CHARS]


def _trunk_refs(vault: Vault) -> list[str]:
    refs = []
    for name in trunks.of(vault).defaults:
        refs += [f"refs/heads/{name}", f"refs/remotes/origin/{name}"]
    return refs


def first_commit(vault: Vault) -> str:
    """Return the default branches' oldest first commit: one such as `gh-pages` has its own."""
    roots = [_root_of(vault, start) for start in _trunk_refs(vault)]
    roots = [root for root in roots if root] or [_root_of(vault, "HEAD")]
    if not roots[0]:
        raise VaultError("the project is named by its first commit; make one, then run this again")
    first = roots[0]
    if len(set(roots)) > 1:
        first = min(git.log(vault, "--no-walk=unsorted", *roots), key=lambda one: one.authored).id
    if git.is_cut_short(vault, first):
        raise VaultError(
            "this shallow clone lacks the first commit, which names the project; run "
            "`git fetch --unshallow`"
        )
    return first


def _root_of(vault: Vault, start: str) -> str:
    return git.text(vault, "rev-list", "--first-parent", "--max-parents=0", start, "--")


def machines_in(remote: Repository, tree: Tree) -> list[Machine]:
    """Return the machines that have a note in a memory on the remote."""
    listed = []
    for name, blob in tree.blobs.items():
        if name.startswith(f"{machines.FOLDER}/"):
            machine = machines.parse(name, remote.read(blob, machines.MAX_BYTES) or b"")
            if machine:
                listed.append(machine)
    return listed


# Choosing a memory, at set-up


def choose(vault: Vault, choices: Choices, named: str | None) -> str:
    """Set the memory that this clone syncs with: the one that a person has named, or else its own.

    Returns a line for the user, if there is anything to say.
    """
    first = first_commit(vault)
    own = this_clone(vault, choices)
    memories = []
    with look.temporary(choices.url) as remote:
        for key, commit in remote.fetch_every_project().items():
            memories.append(_judge(vault, own, first, remote, key, commit))
    choices.is_checked = True
    choices.first_commit = ""
    if named is None:
        return _choose_own(choices, first, memories)
    _choose_named(choices, first, memories, named.strip().lower())
    return ""


def _choose_named(choices: Choices, first: str, memories: list[Memory], name: str) -> None:
    if name == NEW:
        choices.project = _free_key(first, memories)
        choices.agreed = []
        return
    for memory in memories:
        if name in (memory.key, short_id(memory.key)):
            choices.project = memory.key
            origins = {clone.origin or clone.place for clone in memory.clones}
            choices.agreed = sorted(origins.union(choices.agreed))
            return
    raise UsageError(f"--project takes `{NEW}`, or the id of a memory:{_listed(memories)}")


def _choose_own(choices: Choices, first: str, memories: list[Memory]) -> str:
    """Choose the memory that is surely this project's, or a new one if none can be."""
    best = max((memory.verdict for memory in memories), default=Verdict.OTHER)
    likely = [memory for memory in memories if memory.verdict == best]
    if best == Verdict.SAME and len(likely) == 1:
        choices.project = likely[0].key
        return ""
    if best != Verdict.OTHER:
        raise VaultError(
            f"cannot tell whether this project already has a memory on the remote:{_listed(likely)}"
            f"\nTo share one of these, run this again with `--project {short_id(likely[0].key)}`. "
            f"If this is another project, such as one from the same starter, add `--project {NEW}`"
        )
    choices.project = _free_key(first, memories)
    doubtful = [memory for memory in memories if memory.key.startswith(first) or not memory.clones]
    if not doubtful:
        return ""
    return (
        "This project gets a memory of its own. If one of these is the same project, run "
        f"`vault-memory sync --project ID`:{_listed(doubtful)}"
    )


def _free_key(first: str, memories: list[Memory]) -> str:
    """Return a name for a new memory: the first commit, with a suffix if that is taken."""
    if any(memory.key == first for memory in memories):
        return f"{first}-{os.urandom(3).hex()}"
    return first


def _listed(memories: list[Memory]) -> str:
    return "".join(f"\n  {memory.label}" for memory in memories) or " it has none"


def _judge(vault: Vault, own: Clone, first: str, remote: Look, key: str, commit: str) -> Memory:
    """Read one of the remote's memories, and decide whether it is this project's."""
    memory = Memory(key, machines_in(remote, remote.tree(commit)), Verdict.OTHER)
    same_first_commit = key.startswith(first)
    if any(is_this_clone(vault, machine) for machine in memory.machines):
        verdict = Verdict.SAME
    elif memory.clones:
        verdict = max(_compare(vault, own, other, first, key) for other in memory.clones)
    elif not same_first_commit:
        verdict = Verdict.OTHER
    elif git.has_any(vault, remote.commits_named_in(commit)) or _parent_uses(vault, key):
        verdict = Verdict.SAME
    else:
        verdict = Verdict.UNSURE
    return memory._replace(verdict=verdict)


def _parent_uses(vault: Vault, key: str) -> bool:
    """Return whether this clone's origin is a checkout on this disk that syncs with a memory."""
    origin = os.path.join(vault.root, git.text(vault, "config", "remote.origin.url") or "origin")
    if not os.path.exists(os.path.join(origin, ".git")):
        return False
    parent = vaults.find(origin)
    return parent is not None and Choices(parent).project == key


def _compare(vault: Vault, own: Clone, other: Clone, first: str, key: str) -> Verdict:
    """Decide whether two clones hold the same project. `key` names the other's memory."""
    same_first_commit = key.startswith(first)
    same_history = _share_history(vault, own, other)
    same_name = own.folder == other.folder
    is_rewritten = _share_authored(own, other)
    if not same_first_commit and not is_rewritten:  # Perhaps all was squashed into one commit.
        first_tree = git.text(vault, "rev-parse", f"{first}^{{tree}}")
        is_rewritten = first_tree[: git.ID_CHARS] in other.trees
    if _share_origin(own, other):  # But so do two that were cloned from one starter.
        return Verdict.SAME if same_history or is_rewritten else Verdict.UNSURE
    if own.origin and other.origin:  # They differ, but so does that of a fork or a moved project.
        if same_first_commit and (same_history or same_name):
            return Verdict.UNSURE
        if same_name and (same_history or is_rewritten):
            return Verdict.UNSURE
        return Verdict.OTHER
    if same_history and same_name:
        return Verdict.SAME
    if same_first_commit or same_history or same_name:
        return Verdict.UNSURE
    return Verdict.OTHER


def _share_origin(own: Clone, other: Clone) -> bool:
    """Return whether two clones come from one repository, or one from the other."""
    ours = {own.origin, *own.agreed} - {""}
    theirs = {other.origin, *other.agreed} - {""}
    return bool(ours & theirs) or own.place in theirs or other.place in ours


def _share_history(vault: Vault, own: Clone, other: Clone) -> bool:
    """Return whether either clone has the other's latest commit."""
    if not own.commits or own.commits[0] in other.commits:
        return True
    return other.commits[0] in own.commits or git.has_any(vault, other.commits[:1])


def _share_authored(own: Clone, other: Clone) -> bool:
    """Return whether either clone has a commit with the date and subject of the other's latest."""
    if not own.authored or not other.authored:
        return False
    return own.authored[0] in other.authored or other.authored[0] in own.authored


# Checking the choice, at each sync


def other_project_warning(vault: Vault, own: Clone, listed: Iterable[Machine], key: str) -> str:
    """Return what to tell a person if a machine of this memory seems to hold another project."""
    for machine in listed:
        if _seems_another_project(vault, own, machine):
            return text.line(
                f"{machine.clone.folder} on {machine.name} shares this memory, but has another "
                f"origin. If it is the same project, run `vault-memory sync --project "
                f"{short_id(key)}`; if not, `vault-memory sync --project {NEW}`"
            )
    return ""


def _seems_another_project(vault: Vault, own: Clone, machine: Machine) -> bool:
    other = machine.clone
    if not other.commits or own.origin == other.origin or _share_origin(own, other):
        return False
    if machine.id == vault.machine:  # If it is in another folder, one was copied from the other.
        return own.place != other.place
    if not own.origin or not other.origin:
        return False
    return not _share_history(vault, own, other)


def second_memory_warning(vault: Vault, choices: Choices, own: Clone, remote: Repository) -> str:
    """Return what to tell a person if the history was rewritten, and has a second memory now.

    It also saves the new first commit in `choices`, so that later syncs go on looking.
    """
    last_sent = machines.every(vault).get(vault.machine)
    if last_sent and not _has_only_grown(last_sent.clone, own):
        choices.first_commit = _root_of(vault, own.commits[0]) if own.commits else ""
        choices.save()
    first = choices.first_commit
    if not first or choices.project.startswith(first) or not remote.has_project(first):
        return ""
    return (
        "The project's first commit has changed, and newer clones sync with a second memory. To "
        f"make one of the two, run `vault-memory sync --project {short_id(first)}`"
    )


def _has_only_grown(then: Clone, now: Clone) -> bool:
    return bool(then.commits) and then.commits[0] in now.commits

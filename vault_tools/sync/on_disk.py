"""Deleting this project's replaced commits from a remote that is a path, where no host will.

`git gc --prune=now` would also delete what a push is bringing at that moment. So this deletes only
the objects that our replaced commits have and no other commit has, even one that is still arriving.
"""

import glob
import json
import os
import tempfile
import time
from collections.abc import Collection, Iterable
from contextlib import suppress
from itertools import pairwise

from vault_tools.sync import address, layout, refusals, repository
from vault_tools.sync.layout import Header
from vault_tools.sync.repository import BRANCHES, REFS, Repository
from vault_tools.system import clock, files
from vault_tools.system.errors import VaultError

TRIES = 3  # How often it starts again, if a push arrives each time.


def purge(ours: Repository, machines: Collection[str]) -> list[str]:
    """Delete the replaced commits of some machines, if the remote is a path.

    Returns a warning if erased text may remain there.
    """
    git_dir = address.git_folder(ours.rewritten(address.shown(ours.url)))
    if not git_dir:
        return []
    try:
        _Remote(ours, git_dir, machines).purge()
    except (VaultError, OSError) as error:
        return [
            f"Erased text may remain in {git_dir}: {error}. Run `git gc --prune=now` there while "
            "no machine syncs."
        ]
    return []


class _Remote:
    def __init__(self, ours: Repository, git_dir: str, machines: Collection[str]) -> None:
        self.ours = ours
        self.git_dir = git_dir
        self.machines = machines
        self.objects = os.path.join(git_dir, "objects")

    def purge(self) -> None:
        for namespace in (REFS, BRANCHES):
            ref = f"{namespace}/{self.ours.project}/memory"
            if self._git("for-each-ref", ref) and self._git("reflog", "show", "-1", ref, "--"):
                self._git("reflog", "expire", "--expire=all", ref)
        if not self._replaced(self._commits()):
            return
        if glob.glob("pack/*.pack", root_dir=self.objects):
            # This loses nothing. What no ref reaches becomes a file of its own.
            self._git("repack", "-A", "-d", "-l", "-q", "--window=0", "--no-write-bitmap-index")
        for _ in range(TRIES):
            commits = self._commits()
            replaced = self._replaced(commits)
            others = commits - replaced
            needed = set(self._objects_of(others, "--all", "--reflog", "--indexed-objects"))
            unneeded = [one for one in self._objects_of(replaced) if one not in needed]
            if self._commits() == commits:
                self._delete(unneeded)
                self._delete_failed_pushes(replaced)
                self._require_gone(unneeded)
                return
        raise VaultError("pushes kept arriving")

    def _git(self, *arguments: str, lines: Iterable[str] = (), **variables: str) -> bytes:
        """Run git in the remote, with some lines as its input."""
        with tempfile.TemporaryFile() as stdin:
            stdin.write("".join(f"{line}\n" for line in lines).encode())
            stdin.seek(0)
            code, output, stderr = self.ours.git.execute(
                [files.executable("git"), *arguments],
                env={"GIT_DIR": self.git_dir} | variables,
                istream=stdin,
                stdout_as_string=False,
                with_exceptions=False,
                with_extended_output=True,
            )
        if code:
            raise VaultError(refusals.reason(stderr, self.ours.url))
        return bytes(output)

    def _arriving(self) -> list[str]:
        """Return the folders in which git holds each push until it is accepted."""
        names = glob.glob("*incoming-*", root_dir=self.objects)
        return [os.path.join(self.objects, name) for name in names]

    def _with_arriving(self) -> dict[str, str]:
        """Return the variable that lets git see what is arriving."""
        quoted = [json.dumps(folder, ensure_ascii=False) for folder in self._arriving()]
        return {"GIT_ALTERNATE_OBJECT_DIRECTORIES": os.pathsep.join(quoted)}

    def _commits(self) -> set[str]:
        """Return every commit of the remote, with those that no ref reaches or are arriving."""
        return self._listed_commits(self._with_arriving())

    def _listed_commits(self, variables: dict[str, str]) -> set[str]:
        every = ("--batch-all-objects", "--unordered", "--batch-check=%(objecttype) %(objectname)")
        listing = self._git("cat-file", *every, **variables).decode().splitlines()
        return {line.split()[1] for line in listing if line.startswith("commit ")}

    def _replaced(self, commits: set[str]) -> set[str]:
        """Return those of our machines' commits that no ref names, and no push can still set."""
        tips = self._git("for-each-ref", "--format=%(objectname)").decode().split()
        current = self._headers(tips).values()
        replaced = set()
        for commit, header in self._headers(commits.difference(tips)).items():
            is_ours = not header.pushes.keys().isdisjoint(self.machines)
            if is_ours and not any(header.descends_from(last) for last in current):
                replaced.add(commit)
        return replaced

    def _headers(self, commits: Collection[str]) -> dict[str, Header]:
        """Return the header of each commit that has one."""
        wanted = [f"{commit}:{layout.HEADER} {commit}" for commit in commits]
        batch = "--batch=%(rest)"
        output = self._git("cat-file", batch, lines=wanted, **self._with_arriving()).split(b"\n")
        headers = {}
        for line, next_line in pairwise(output):
            commit = line.decode(errors="replace")
            if commit in commits:
                headers[commit] = Header(next_line)  # We write it on one line.
        return headers

    def _objects_of(self, commits: Iterable[str], *options: str) -> list[str]:
        """Return the objects of some commits, each after one that leads to it."""
        walk = ("--objects", "--no-object-names", "--ignore-missing", "--missing=allow-any")
        variables = self._with_arriving()
        listing = self._git("rev-list", *walk, *options, "--stdin", lines=commits, **variables)
        return listing.decode().split()

    def _delete(self, objects: list[str]) -> None:
        """Delete objects from the last to the first, so that after a kill the rest can be found."""
        # Git's cache of commits must name none that is gone.
        files.remove(os.path.join(self.objects, "info", "commit-graph"))
        repository.delete(os.path.join(self.objects, "info", "commit-graphs"))
        for object_id in reversed(objects):
            path = os.path.join(self.objects, object_id[:2], object_id[2:])
            if os.name == "nt" and os.path.exists(path):  # It deletes no read-only file.
                os.chmod(path, 0o600)
            files.remove(path)

    def _delete_failed_pushes(self, replaced: set[str]) -> None:
        """Delete what a push that was killed has left, if it was ours or is a day old."""
        for folder in self._arriving():
            with suppress(FileNotFoundError, VaultError):  # That push has just ended.
                is_old = time.time() - os.path.getmtime(folder) > clock.DAY
                if is_old or replaced & self._listed_commits({"GIT_OBJECT_DIRECTORY": folder}):
                    repository.delete(folder)

    def _require_gone(self, objects: list[str]) -> None:
        found = self._git("cat-file", "--batch-check", lines=objects).splitlines()
        if not all(line.endswith(b" missing") for line in found):
            raise VaultError("git keeps it in a pack, or in another repository")

"""Our own git repository, which holds nothing but memory. All use of GitPython is here.

The remote has one commit for a project, with no parent, so that erased text stays in no history.
A push replaces it only if it is still the one that was merged.
"""

import hashlib
import os
import re
import subprocess
from collections.abc import Iterable
from contextlib import suppress
from types import ModuleType, TracebackType
from typing import Any, NamedTuple, Self

from vault_tools.sync import address, refusals
from vault_tools.sync.layout import MAX_JOURNAL_BYTES
from vault_tools.system import files
from vault_tools.system.errors import VaultError

SHA1 = "sha1"
SHA256 = "sha256"
REMOTE = "vault-memory"
QUIETLY = ("--quiet", "--no-tags", "--no-write-fetch-head", "--no-recurse-submodules")
# A project's memory is under the first of these, or under the second if the host refuses that.
REFS = "refs/vault-memory"
BRANCHES = "refs/heads/vault-memory"
MAX_FILES = 500_000
MAX_PACKS = 30
_MAX_LISTING_BYTES = 120 * MAX_FILES
# One small blob under many names could fill the disk.
_PLAUSIBLE_BYTES = 500_000_000
_MAX_COMPRESSION = 100
_FETCHED = {REFS: "refs/fetched/memory", BRANCHES: "refs/fetched/branch"}
_BUILT = "refs/built"
_SETTINGS = {
    "core.hooksPath": os.devnull,
    "core.logAllRefUpdates": "false",
    "gc.auto": "0",
    "maintenance.auto": "false",
    # Packs alone, however few the objects: they are quicker to count, and to erase.
    "fastimport.unpackLimit": "0",
    "fetch.unpackLimit": "1",
}
# Git sets these for its hooks, and they describe the project's repository.
_INHERITED = (
    "GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_OBJECT_DIRECTORY", "GIT_NAMESPACE", "GIT_WORK_TREE"
)  # fmt: skip
_CONFIG = {
    SHA1: b"[core]\nbare = true\n",
    SHA256: (
        b"[core]\nbare = true\nrepositoryformatversion = 1\n[extensions]\nobjectformat = sha256\n"
    ),
}

Change = tuple[str, bytes | None]  # A file's name and its new content, or None to remove it.


class Tree(NamedTuple):
    """The files of a commit."""

    commit: str
    blobs: dict[str, str]  # The regular files, by name.
    ignored: int  # How many entries were left out, such as links, programs and submodules.


NOTHING = Tree("", {}, 0)


def _git_python() -> ModuleType:
    """Import GitPython, which is slow to load and looks for git as it does."""
    os.environ["GIT_PYTHON_GIT_EXECUTABLE"] = files.executable("git")
    import git

    return git


def delete(folder: str) -> None:
    """Delete one of our repositories, with the read-only packs that shutil would leave."""
    if os.path.isdir(folder):
        _git_python().rmtree(folder)


def _algorithm_of(folder: str) -> str:
    """Return the hash by which one of our repositories names its objects."""
    return SHA256 if files.read(os.path.join(folder, "config")) == _CONFIG[SHA256] else SHA1


class Repository:
    """A bare repository of ours, connected to one project's memory on the remote."""

    def __init__(self, folder: str, url: str, project: str, algorithm: str = "") -> None:
        """A repository that has another hash than `algorithm` is made anew."""
        for name in _INHERITED:
            os.environ.pop(name, None)
        git = _git_python()
        self.folder = folder
        self.url = url
        self.project = project
        self.algorithm = algorithm or _algorithm_of(folder)
        self.withheld: set[str] = set()  # Files of which the remote has more than we may take.
        self._namespace = REFS
        self._reader: Any = None  # A running `git cat-file`.
        self._git_error = git.GitCommandError
        if self.algorithm != _algorithm_of(folder):
            delete(folder)
        self._write_skeleton()
        self.git = git.Git(self.folder)  # GitPython's object layer fails on sha256.
        self.git.update_environment(GIT_DIR=self.folder, **self._configuration())
        self._remove_what_a_kill_left()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: object, error: BaseException | None, _: TracebackType | None) -> None:
        self.close()
        if isinstance(error, Exception) and self._is_damaged():
            delete(self.folder)
            raise VaultError("this clone's copy of the remote was damaged; sync again to renew it")
        if isinstance(error, self._git_error):
            stderr = error.stderr.strip().removeprefix("stderr: '").removesuffix("'")
            cause = refusals.reason(stderr, self.url)
            raise VaultError(f"git failed in {self.folder}: {cause}") from None

    def close(self) -> None:
        self._stop_reading()

    def _stop_reading(self) -> None:
        if self._reader:
            self._reader.proc.communicate()  # It ends when its input is closed.
            self._reader = None

    def _is_damaged(self) -> bool:
        try:
            self.git.rev_list("--objects", "--all", "--quiet")
        except self._git_error:
            return True
        return False

    def _write_skeleton(self) -> None:
        """Make the repository, or reset its settings.

        That is done every time, since a pull can write here and settings can name programs to run.
        """
        skeleton = {"HEAD": b"ref: refs/heads/main\n", "config": _CONFIG[self.algorithm]}
        for name, content in skeleton.items():
            path = os.path.join(self.folder, name)
            if files.read(path) != content:
                files.write(path, content)
        files.remove(os.path.join(self.folder, "commondir"))  # It points to other settings.
        for name in ("objects/pack", "refs"):
            os.makedirs(os.path.join(self.folder, name), exist_ok=True)

    def _configuration(self) -> dict[str, str]:
        """Return git's settings as variables, so that the URL is in no file of the store."""
        settings = _SETTINGS | {f"remote.{REMOTE}.url": self.url}
        given = int(os.environ.get("GIT_CONFIG_COUNT") or 0)
        variables = {"GIT_CONFIG_COUNT": str(given + len(settings))}
        for number, (key, value) in enumerate(settings.items(), given):
            variables[f"GIT_CONFIG_KEY_{number}"] = key
            variables[f"GIT_CONFIG_VALUE_{number}"] = value
        return variables

    def _remove_what_a_kill_left(self) -> None:
        """Remove git's locks and temporary files.

        Whoever opens this repository holds the lock for sync, so no other git is at work here.
        """
        for folder, _, names in os.walk(self.folder):
            for name in names:
                if name.endswith((".lock", ".keep")) or name.startswith(("tmp_", ".tmp", "fast_")):
                    path = os.path.join(folder, name)
                    os.chmod(path, 0o600)
                    files.remove(path)

    # The remote

    def urls(self) -> list[str]:
        """Return the URLs that git reads from and sends to, after the user's `insteadOf`."""
        return address.listed_in(self.git.remote("-v"))

    def rewritten(self, url: str) -> str:
        """Return what the user's `insteadOf` makes of a URL."""
        return str(self.git.ls_remote("--get-url", "--", url))

    def http_settings(self, url: str) -> list[tuple[str, str]]:
        listing = self.git.config("--get-urlmatch", "http", url, with_exceptions=False)
        return re.findall(r"(?m)^(\S+) (.*)", listing)

    def _ref_in(self, namespace: str) -> str:
        return f"{namespace}/{self.project}/memory"

    @property
    def ref(self) -> str:
        """Where the remote keeps this project's memory, as of the last fetch."""
        return self._ref_in(self._namespace)

    def has_project(self, project: str) -> bool:
        refs = [f"{namespace}/{project}/memory" for namespace in _FETCHED]
        return bool(self.over_the_network("ls-remote", REMOTE, *refs))

    def fetch(self) -> str:
        """Fetch the remote's commit and return it, or "" if it has none yet."""
        # Unlike a name, a pattern may match nothing.
        patterns = [f"+{self._ref_in(theirs)}*:{ours}*" for theirs, ours in _FETCHED.items()]
        self.over_the_network("fetch", *QUIETLY, "--prune", REMOTE, *patterns)
        commit = self.fetched()
        self._mark_shallow(commit)
        return commit

    def fetched(self) -> str:
        """Return the remote's commit as it was last fetched or pushed, if it ever was."""
        listing = self.git.for_each_ref("--format=%(refname) %(objecttype) %(objectname)")
        for namespace, ref in _FETCHED.items():
            found = re.search(rf"(?m)^{ref} (\w+) (\w+)$", listing)
            if found:
                self._namespace = namespace
                if found[1] != "commit":
                    raise self._not_memory("something other than a commit")
                return found[2]
        self._namespace = REFS
        return ""

    def set_fetched(self, commit: str) -> None:
        ref = _FETCHED[self._namespace]
        if commit:
            self.git.update_ref(ref, commit)
        else:
            self.git.update_ref("-d", ref)
        self._mark_shallow(commit)

    def push(self, commit: str, replacing: str) -> None:
        """Put a commit in place of another on the remote, or remove the project if it is empty.

        If the host rejects a project's very first push, it goes to a branch. A memory never moves
        after that, so that every machine finds it where it was.
        """
        try:
            self.send(commit, self.ref, replacing)
        except refusals.Rejected:
            if replacing or self.has_project(self.project):  # Another machine was quicker.
                raise
            self._namespace = BRANCHES
            self.send(commit, self.ref, replacing)
        self.set_fetched(commit)

    def remove_unused_branch(self) -> None:
        """Delete the project's branch if it also has a ref, which every machine then uses.

        A machine with an earlier release knows no branch, and makes the ref if the host lets it.
        """
        unused = self.git.for_each_ref("--format=%(objectname)", _FETCHED[BRANCHES])
        if unused and self._namespace == REFS:
            with suppress(VaultError):
                self.send("", self._ref_in(BRANCHES), replacing=unused)

    def send(self, commit: str, ref: str, replacing: str) -> None:
        """Set a ref of the remote to a commit, if it still names the one that we are replacing."""
        lease = f"--force-with-lease={ref}:{replacing}"
        plain = ("--quiet", "--no-verify", "--no-signed", "--no-follow-tags")
        self.over_the_network("push", *plain, lease, REMOTE, f"{commit}:{ref}")

    def _mark_shallow(self, commit: str) -> None:
        """Make the repository shallow at a commit.

        Only then does git send just what differs between two unrelated commits.
        """
        shallow = os.path.join(self.folder, "shallow")
        if commit:
            files.write(shallow, f"{commit}\n".encode())
        else:
            files.remove(shallow)

    def _not_memory(self, what: str) -> VaultError:
        return VaultError(
            f"the remote holds {what} for this project; remove it with "
            f"`git push --no-verify {address.shown(self.url)} :{self.ref}`, then sync each machine"
        )

    def over_the_network(self, *arguments: str, **variables: str) -> str:
        """Run a git command that reaches the remote, and return its output."""
        code, output, stderr = self.git.execute(
            [files.executable("git"), *arguments],
            env=variables,
            with_exceptions=False,
            with_extended_output=True,
        )
        if code:
            doing = "send to" if arguments[0] == "push" else "read"
            raise refusals.error_for(doing, self.url, stderr)
        return str(output)

    # Objects

    def tree(self, commit: str) -> Tree:
        """Return the files of a commit. There are none if it is "", or is not here."""
        if not commit:
            return NOTHING
        # A few small trees can name billions of files, or of empty folders, which `-t` lists too.
        listing = self.git.ls_tree("-r", "-t", "-l", "-z", commit, as_process=True)
        data = listing.stdout.read(_MAX_LISTING_BYTES)
        if len(data) == _MAX_LISTING_BYTES or data.count(b"\0") > MAX_FILES:
            raise self._not_memory(f"more than {MAX_FILES:,} files")
        blobs = {}
        ignored = 0
        unpacked = 0
        for entry in data.decode(errors="replace").split("\0")[:-1]:
            details, _, name = entry.partition("\t")
            mode, kind, object_id, size = details.split()
            if mode == "100644":
                blobs[name] = object_id
                unpacked += min(int(size), MAX_JOURNAL_BYTES)  # Nothing larger is read.
            elif kind != "tree":
                ignored += 1
        packed = sum(files.size(pack) for pack in self._packs())
        if unpacked > _PLAUSIBLE_BYTES + _MAX_COMPRESSION * packed:
            raise self._not_memory("files that are too repetitive to be memory")
        return Tree(commit, blobs, ignored)

    def blob_id(self, content: bytes) -> str:
        """Return the id that git gives a file, without starting git."""
        return hashlib.new(self.algorithm, b"blob %d\0%b" % (len(content), content)).hexdigest()

    def read(self, blob: str | None, limit: int = MAX_JOURNAL_BYTES) -> bytes | None:
        """Return a blob's content, or None if there is no blob or it is larger than `limit`."""
        if not blob or self._ask("info", blob) > limit:
            return None
        size = self._ask("contents", blob)
        content: bytes = self._reader.stdout.read(size)
        if self._reader.stdout.read(1) != b"\n":
            raise VaultError(f"git cannot read {blob} in {self.folder}")
        return content

    def _ask(self, command: str, blob: str) -> int:
        """Give a command to `git cat-file`, and return the size of the blob that it names."""
        if not self._reader:
            options = {"as_process": True, "istream": subprocess.PIPE}
            self._reader = self.git.cat_file("--batch-command", **options)
        self._reader.stdin.write(f"{command} {blob}\n".encode())
        self._reader.stdin.flush()
        answer = self._reader.stdout.readline().split()
        if len(answer) != 3:
            raise VaultError(f"git cannot read {blob} in {self.folder}")
        return int(answer[2])

    def commit(self, start: Tree, changes: Iterable[Change]) -> str:
        """Make a commit with no parent from the files of `start` and some changes to them."""
        importer = self.git.fast_import(
            "--force", "--quiet", "--done", as_process=True, istream=subprocess.PIPE
        )
        write = importer.stdin.write
        with suppress(BrokenPipeError):  # Its exit code and message tell why.
            write(f"commit {_BUILT}\ncommitter vault-memory <> 0 +0000\ndata 0\n".encode())
            write(self._import_commands(start).encode())
            for name, content in changes:
                if content is None:
                    write(f"D {name}\n".encode())
                else:
                    write(f"M 100644 inline {name}\ndata {len(content)}\n".encode() + content)
            write(b"\ndone\n")
            importer.stdin.close()
        importer.wait()
        return str(self.git.rev_parse(_BUILT))

    def _import_commands(self, start: Tree) -> str:
        """Return the commands that give fast-import the files of a tree."""
        if start.commit and not start.ignored:
            root = self.git.rev_parse(f"{start.commit}^{{tree}}")
            return f'M 040000 {root} ""\n'
        return "".join(f"M 100644 {blob} {name}\n" for name, blob in start.blobs.items())

    def _packs(self) -> list[str]:
        folder = os.path.join(self.folder, "objects", "pack")
        return [
            os.path.join(folder, name) for name in files.names(folder) if name.endswith(".pack")
        ]

    @property
    def is_cluttered(self) -> bool:
        return len(self._packs()) > MAX_PACKS

    def keep_only(self, commit: str, *others: str) -> None:
        """Delete every object that some commits do not need. The first counts as fetched."""
        self._stop_reading()  # Windows deletes no pack that is open.
        refs = set(self.git.for_each_ref("--format=%(refname)").split())
        for ref in refs - {_FETCHED[self._namespace]}:
            self.git.update_ref("-d", ref)
        self.set_fetched(commit)
        for other in filter(None, others):
            self.git.update_ref(f"refs/kept/{other}", other)
        self.git.repack("-a", "-d", "-q", "-n", "--window=0", "--no-write-bitmap-index")
        self.git.prune("--expire=now")

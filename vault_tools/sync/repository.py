"""Our own git repository, which holds nothing but memory. All use of GitPython is here.

The remote has one commit for a project, with no parent, so that erased text stays in no history.
A push replaces it only if it is still the one that was merged.
"""

import os
import re
import subprocess
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from types import ModuleType, TracebackType
from typing import NamedTuple, Self

from vault_tools.sync import address
from vault_tools.sync.layout import MAX_JOURNAL_BYTES
from vault_tools.system import files
from vault_tools.system.errors import VaultError

MAX_FILES = 500_000
MAX_PACKS = 30
_MAX_LISTING_BYTES = 120 * MAX_FILES
# One small blob under many names could fill the disk.
_PLAUSIBLE_BYTES = 500_000_000
_MAX_COMPRESSION = 100
_REMOTE = "vault-memory"
_FETCHED = "refs/fetched/memory"
_BUILT = "refs/built"
_PROJECT_REF = r"refs/vault-memory/([0-9a-f]{40,64}(?:-[0-9a-f]{6})?)/memory"
_QUIETLY = ("--quiet", "--no-tags", "--no-write-fetch-head", "--no-recurse-submodules")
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
_SKELETON = {"HEAD": b"ref: refs/heads/main\n", "config": b"[core]\nbare = true\n"}

Change = tuple[str, bytes | None]  # A file's name and its new content, or None to remove it.


class Tree(NamedTuple):
    """The files of a commit."""

    commit: str
    blobs: dict[str, str]  # The regular files, by name.
    ignored: int  # How many entries were left out, such as links, programs and submodules.


NOTHING = Tree("", {}, 0)


def _ref_of(project: str) -> str:
    return f"refs/vault-memory/{project}/memory"


def _git_python() -> ModuleType:
    """Import GitPython, which is slow to load and looks for git as it does."""
    os.environ["GIT_PYTHON_GIT_EXECUTABLE"] = files.executable("git")
    import git

    return git


def delete(folder: str) -> None:
    """Delete one of our repositories, with the read-only packs that shutil would leave."""
    if os.path.isdir(folder):
        _git_python().rmtree(folder)


@contextmanager
def temporary(url: str, project: str = "") -> Iterator["Repository"]:
    """Yield a repository for a look at the remote, which leaves nothing behind."""
    with (
        tempfile.TemporaryDirectory(prefix="vault-memory-", ignore_cleanup_errors=True) as folder,
        Repository(os.path.join(folder, "git"), url, project) as remote,
    ):
        yield remote


class Repository:
    """A bare repository of ours, connected to one project's memory on the remote."""

    def __init__(self, folder: str, url: str, project: str) -> None:
        for name in _INHERITED:
            os.environ.pop(name, None)
        git = _git_python()
        self.folder = folder
        self.url = url
        self.ref = _ref_of(project)
        self.withheld: set[str] = set()  # Files of which the remote has more than we may take.
        self._git_error = git.GitCommandError
        self._write_skeleton()
        self._repo = git.Repo(self.folder, expand_vars=False)
        self._repo.git.update_environment(GIT_DIR=self.folder, **self._configuration())
        self._remove_what_a_kill_left()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: object, error: BaseException | None, _: TracebackType | None) -> None:
        self.close()
        if isinstance(error, Exception) and self._is_damaged():
            delete(self.folder)
            raise VaultError("this clone's copy of the remote was damaged; sync again to renew it")
        if isinstance(error, self._git_error):
            raise VaultError(f"git failed in {self.folder}: {self._cause(error.stderr)}") from None

    def close(self) -> None:
        self._repo.git.clear_cache()

    def _is_damaged(self) -> bool:
        try:
            self._repo.git.rev_list("--objects", "--all", "--quiet")
        except self._git_error:
            return True
        return False

    def _write_skeleton(self) -> None:
        """Make the repository, or reset its settings.

        That is done every time, since a pull can write here and settings can name programs to run.
        """
        for name, content in _SKELETON.items():
            path = os.path.join(self.folder, name)
            if files.read(path) != content:
                files.write(path, content)
        files.remove(os.path.join(self.folder, "commondir"))  # It points to other settings.
        for name in ("objects/pack", "refs"):
            os.makedirs(os.path.join(self.folder, name), exist_ok=True)

    def _configuration(self) -> dict[str, str]:
        """Return git's settings as variables, so that the URL is in no file of the store."""
        settings = _SETTINGS | {f"remote.{_REMOTE}.url": self.url}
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
        return address.listed_in(self._repo.git.remote("-v"))

    def rewritten(self, url: str) -> str:
        """Return what the user's `insteadOf` makes of a URL."""
        return str(self._repo.git.ls_remote("--get-url", "--", url))

    def http_settings(self, url: str) -> list[tuple[str, str]]:
        listing = self._repo.git.config("--get-urlmatch", "http", url, with_exceptions=False)
        return re.findall(r"(?m)^(\S+) (.*)", listing)

    def branch_tips(self) -> list[str]:
        """Return the commit of each of the remote's branches and tags."""
        listing = self._over_the_network("ls-remote", "--heads", "--tags", _REMOTE)
        return [line.split()[0] for line in listing.splitlines()]

    def files_on_branches(self) -> list[str]:
        """Return the names at the top of each branch and tag, fetching no contents if it can."""
        patterns = ("+refs/heads/*:refs/branches/*", "+refs/tags/*:refs/labels/*")
        latest = ("--depth=1", "--filter=blob:none")
        self._over_the_network("fetch", *_QUIETLY, *latest, _REMOTE, *patterns)
        names = []
        for ref in self._repo.git.for_each_ref("--format=%(refname)").split():
            names += self._repo.git.ls_tree("--name-only", ref).splitlines()
        return names

    def has_project(self, project: str) -> bool:
        return bool(self._over_the_network("ls-remote", _REMOTE, _ref_of(project)))

    def fetch_every_project(self) -> dict[str, str]:
        """Return each project's commit, by its name on the remote."""
        pattern = "+refs/vault-memory/*:refs/vault-memory/*"
        self._over_the_network("fetch", *_QUIETLY, _REMOTE, pattern)
        listing = self._repo.git.for_each_ref("--format=%(refname) %(objecttype) %(objectname)")
        return dict(re.findall(rf"(?m)^{_PROJECT_REF} commit (\w+)$", listing))

    def fetch(self) -> str:
        """Fetch the remote's commit and return it, or "" if it has none yet."""
        pattern = f"+{self.ref}*:{_FETCHED}*"  # Unlike a name, it may match nothing.
        self._over_the_network("fetch", *_QUIETLY, "--prune", _REMOTE, pattern)
        commit = self.fetched()
        self._mark_shallow(commit)
        return commit

    def fetched(self) -> str:
        """Return the remote's commit as it was last fetched or pushed, if it ever was."""
        fetched = str(self._repo.git.for_each_ref("--format=%(objecttype) %(objectname)", _FETCHED))
        kind, _, commit = fetched.partition(" ")
        if fetched and (kind != "commit" or "\n" in fetched):
            raise self._not_memory("something other than one commit")
        return commit

    def set_fetched(self, commit: str) -> None:
        if commit:
            self._repo.git.update_ref(_FETCHED, commit)
        else:
            self._repo.git.update_ref("-d", _FETCHED)
        self._mark_shallow(commit)

    def push(self, commit: str, replacing: str) -> None:
        """Put a commit in place of another on the remote, or remove the project if it is empty."""
        lease = f"--force-with-lease={self.ref}:{replacing}"
        plain = ("--quiet", "--no-verify", "--no-signed", "--no-follow-tags")
        self._over_the_network("push", *plain, lease, _REMOTE, f"{commit}:{self.ref}")
        self.set_fetched(commit)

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

    def _over_the_network(self, *arguments: str) -> str:
        try:
            return str(self._repo.git.execute([files.executable("git"), *arguments]))
        except self._git_error as error:
            doing = "send to" if arguments[0] == "push" else "read"
            cause = self._cause(error.stderr)
            raise VaultError(f"cannot {doing} {address.shown(self.url)}: {cause}") from None

    def _cause(self, stderr: str) -> str:
        """Return the first two lines in which git says what went wrong, without any secret."""
        message = stderr.strip().removeprefix("stderr: '").removesuffix("'")  # GitPython adds that.
        causes = []
        for line in message.splitlines():
            cause = line.strip().removeprefix("fatal: ").rstrip(".")
            if cause and not cause.startswith(("To ", "hint:")):
                causes.append(cause)
        return address.without_secrets("; ".join(causes[:2]), self.url)[:400]

    # Objects

    def tree(self, commit: str) -> Tree:
        """Return the files of a commit. There are none if it is "", or is not here."""
        if not commit:
            return NOTHING
        # A few small trees can name billions of files, or of empty folders, which `-t` lists too.
        listing = self._repo.git.ls_tree("-r", "-t", "-l", "-z", commit, as_process=True)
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

    def commits_named_in(self, commit: str) -> list[str]:
        """Return the ids of the project's commits that the journals of a memory have recorded."""
        search = ("-h", "-o", "-E", '"(commit|new)":"[0-9a-f]{40,64}"', commit, "--", "*.jsonl")
        return re.findall("[0-9a-f]{40,}", self._repo.git.grep(*search, with_exceptions=False))

    def read(self, blob: str | None, limit: int) -> bytes | None:
        """Return a blob's content, or None if there is no blob or it is larger than `limit`."""
        if not blob or self._repo.odb.info(bytes.fromhex(blob)).size > limit:
            return None
        content: bytes = self._repo.odb.stream(bytes.fromhex(blob)).read()
        return content

    def commit(self, start: Tree, changes: Iterable[Change]) -> str:
        """Make a commit with no parent from the files of `start` and some changes to them."""
        importer = self._repo.git.fast_import(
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
        return str(self._repo.git.rev_parse(_BUILT))

    def _import_commands(self, start: Tree) -> str:
        """Return the commands that give fast-import the files of a tree."""
        if start.commit and not start.ignored:
            root = self._repo.git.rev_parse(f"{start.commit}^{{tree}}")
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

    def keep_only(self, commit: str) -> None:
        """Delete every object that a commit does not need."""
        git = self._repo.git
        git.clear_cache()  # Windows deletes no pack that is open.
        for ref in set(git.for_each_ref("--format=%(refname)").split()) - {_FETCHED}:
            git.update_ref("-d", ref)
        self.set_fetched(commit)
        git.repack("-a", "-d", "-q", "-n", "--window=0", "--no-write-bitmap-index")
        git.prune("--expire=now")

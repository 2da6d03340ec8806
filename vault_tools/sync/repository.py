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
_PLAUSIBLE_BYTES, _MAX_COMPRESSION = 500_000_000, 100
_REMOTE = "vault-memory"
_FETCHED, _BUILT = "refs/fetched/memory", "refs/built"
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


class Tree(NamedTuple):
    commit: str
    blobs: dict[str, str]  # The regular files, by name.
    oddities: int  # How many entries are links, programs or submodules.


NOTHING = Tree("", {}, 0)


def _ref_of(project: str) -> str:
    return f"refs/vault-memory/{project}/memory"


def _git_python() -> ModuleType:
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
    def __init__(self, folder: str, url: str, project: str) -> None:
        for name in _INHERITED:
            os.environ.pop(name, None)
        git = _git_python()
        self.folder, self.url, self.ref = folder, url, _ref_of(project)
        self.withheld: set[str] = set()  # Files of which the remote has more than we may take.
        self._refusal = git.GitCommandError
        self._lay_out()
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
        if isinstance(error, self._refusal):
            raise VaultError(f"git failed in {self.folder}: {self._cause(error.stderr)}") from None

    def close(self) -> None:
        self._repo.git.clear_cache()

    def _is_damaged(self) -> bool:
        try:
            self._repo.git.rev_list("--objects", "--all", "--quiet")
        except self._refusal:
            return True
        return False

    def _lay_out(self) -> None:
        """Every time, since a pull can write here, and git's settings can name programs to run."""
        for name, content in _SKELETON.items():
            if files.read(path := os.path.join(self.folder, name)) != content:
                files.write(path, content)
        files.remove(os.path.join(self.folder, "commondir"))  # It points to other settings.
        for name in ("objects/pack", "refs"):
            os.makedirs(os.path.join(self.folder, name), exist_ok=True)

    def _configuration(self) -> dict[str, str]:
        """By the environment, so that the URL is in no file of the store."""
        settings = _SETTINGS | {f"remote.{_REMOTE}.url": self.url}
        given = int(os.environ.get("GIT_CONFIG_COUNT") or 0)
        variables = {"GIT_CONFIG_COUNT": str(given + len(settings))}
        for number, (key, value) in enumerate(settings.items(), given):
            variables |= {f"GIT_CONFIG_KEY_{number}": key, f"GIT_CONFIG_VALUE_{number}": value}
        return variables

    def _remove_what_a_kill_left(self) -> None:
        """Whoever opens this holds the lock for sync, so no other git is at work here."""
        for folder, _, names in os.walk(self.folder):
            for name in names:
                if name.endswith((".lock", ".keep")) or name.startswith(("tmp_", ".tmp", "fast_")):
                    os.chmod(path := os.path.join(folder, name), 0o600)
                    files.remove(path)

    # The remote

    def urls(self) -> list[str]:
        """Return the URLs that git reads from and sends to, after the user's `insteadOf`."""
        return re.findall(r"(?m)\t(.*) \(\w+\)", self._repo.git.remote("-v"))

    def rewritten(self, url: str) -> str:
        return str(self._repo.git.ls_remote("--get-url", "--", url))

    def http_settings(self, url: str) -> list[tuple[str, str]]:
        listing = self._repo.git.config("--get-urlmatch", "http", url, with_exceptions=False)
        return re.findall(r"(?m)^(\S+) (.*)", listing)

    def branch_tips(self) -> list[str]:
        listing = self._over_the_network("ls-remote", "--heads", "--tags", _REMOTE)
        return [line.split()[0] for line in listing.splitlines()]

    def files_on_branches(self) -> list[str]:
        """Return the names at the top of each branch and tag, without the files if it can."""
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
        """The remote's commit; nothing if it has none yet."""
        pattern = f"+{self.ref}*:{_FETCHED}*"  # Unlike a name, it may match nothing.
        self._over_the_network("fetch", *_QUIETLY, "--prune", _REMOTE, pattern)
        self._stand_on(commit := self.fetched())
        return commit

    def fetched(self) -> str:
        """Return the remote's commit as it was last fetched or pushed, if it ever was."""
        fetched = str(self._repo.git.for_each_ref("--format=%(objecttype) %(objectname)", _FETCHED))
        kind, _, commit = fetched.partition(" ")
        if fetched and (kind != "commit" or "\n" in fetched):
            raise self._not_memory("something other than one commit")
        return commit

    def set_fetched(self, commit: str) -> None:
        self._repo.git.update_ref(*((_FETCHED, commit) if commit else ("-d", _FETCHED)))
        self._stand_on(commit)

    def push(self, commit: str, replacing: str) -> None:
        """Put a commit in place of another on the remote, or with none remove the project."""
        lease = f"--force-with-lease={self.ref}:{replacing}"
        plain = ("--quiet", "--no-verify", "--no-signed", "--no-follow-tags")
        self._over_the_network("push", *plain, lease, _REMOTE, f"{commit}:{self.ref}")
        self.set_fetched(commit)

    def _stand_on(self, commit: str) -> None:
        """Between unrelated commits, git sends only what differs if the repository is shallow."""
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
        except self._refusal as error:
            doing = "send to" if arguments[0] == "push" else "read"
            cause = self._cause(error.stderr)
            raise VaultError(f"cannot {doing} {address.shown(self.url)}: {cause}") from None

    def _cause(self, stderr: str) -> str:
        said = stderr.strip().removeprefix("stderr: '").removesuffix("'")
        lines = (line.strip().removeprefix("fatal: ").rstrip(".") for line in said.splitlines())
        telling = [line for line in lines if line and not line.startswith(("To ", "hint:"))]
        return address.without_secrets("; ".join(telling[:2]), self.url)[:400]

    # Objects

    def tree(self, commit: str) -> Tree:
        """With no files if the commit is not here."""
        # A few small trees can name billions of files, or of empty folders, which `-t` lists too.
        listing = self._repo.git.ls_tree("-r", "-t", "-l", "-z", commit, as_process=True)
        data = listing.stdout.read(_MAX_LISTING_BYTES)
        if len(data) == _MAX_LISTING_BYTES or data.count(b"\0") > MAX_FILES:
            raise self._not_memory(f"more than {MAX_FILES:,} files")
        blobs, oddities, unpacked = {}, 0, 0
        for entry in data.decode(errors="replace").split("\0")[:-1]:
            details, _, name = entry.partition("\t")
            mode, kind, object_id, size = details.split()
            if mode == "100644":
                blobs[name] = object_id
                unpacked += min(int(size), MAX_JOURNAL_BYTES)  # Nothing larger is read.
            elif kind != "tree":
                oddities += 1
        if unpacked > _PLAUSIBLE_BYTES + _MAX_COMPRESSION * sum(map(files.size, self._packs())):
            raise self._not_memory("files that are too repetitive to be memory")
        return Tree(commit, blobs, oddities)

    def commits_named_in(self, commit: str) -> list[str]:
        """Return the ids of the project's commits that the journals of a memory have recorded."""
        search = ("-h", "-o", "-E", '"(commit|new)":"[0-9a-f]{40,64}"', commit, "--", "*.jsonl")
        return re.findall("[0-9a-f]{40,}", self._repo.git.grep(*search, with_exceptions=False))

    def read(self, blob: str | None, limit: int) -> bytes | None:
        """None if there is no such blob, or it is larger than `limit`."""
        if not blob or self._repo.odb.info(bytes.fromhex(blob)).size > limit:
            return None
        content: bytes = self._repo.odb.stream(bytes.fromhex(blob)).read()
        return content

    def commit(self, start: Tree, changes: Iterable[tuple[str, bytes | None]]) -> str:
        """A commit with no parent: `start` with some files written, or for None removed."""
        importer = self._repo.git.fast_import(
            "--force", "--quiet", "--done", as_process=True, istream=subprocess.PIPE
        )
        write = importer.stdin.write
        with suppress(BrokenPipeError):  # Its exit code and message tell why.
            write(f"commit {_BUILT}\ncommitter vault-memory <> 0 +0000\ndata 0\n".encode())
            write(self._files_of(start).encode())
            for name, content in changes:
                if content is None:
                    write(f"D {name}\n".encode())
                else:
                    write(f"M 100644 inline {name}\ndata {len(content)}\n".encode() + content)
            write(b"\ndone\n")
            importer.stdin.close()
        importer.wait()
        return str(self._repo.git.rev_parse(_BUILT))

    def _files_of(self, start: Tree) -> str:
        if start.commit and not start.oddities:
            return f'M 040000 {self._repo.git.rev_parse(f"{start.commit}^{{tree}}")} ""\n'
        return "".join(f"M 100644 {blob} {name}\n" for name, blob in start.blobs.items())

    def _packs(self) -> list[str]:
        folder = os.path.join(self.folder, "objects", "pack")
        return [os.path.join(folder, one) for one in files.names(folder) if one.endswith(".pack")]

    @property
    def is_cluttered(self) -> bool:
        return len(self._packs()) > MAX_PACKS

    def keep_only(self, commit: str) -> None:
        """Delete every object that it does not need."""
        git = self._repo.git
        git.clear_cache()  # Windows deletes no pack that is open.
        for ref in set(git.for_each_ref("--format=%(refname)").split()) - {_FETCHED}:
            git.update_ref("-d", ref)
        self.set_fetched(commit)
        git.repack("-a", "-d", "-q", "-n", "--window=0", "--no-write-bitmap-index")
        git.prune("--expire=now")

"""Our own git repository, which holds nothing but memory. All use of GitPython is here.

The remote has one commit for a project, with no parent, so that erased text stays in no history.
A push replaces it only if it is still the one that was merged.
"""

import os
import shutil
import subprocess
from collections.abc import Iterable
from contextlib import suppress
from types import TracebackType
from typing import NamedTuple, Self

from vault_tools import files
from vault_tools.errors import VaultError
from vault_tools.sync import address
from vault_tools.sync.state import FOLDER, Choices
from vault_tools.vault import Vault

MAX_FILES = 500_000
MAX_PACKS = 30
_REMOTE = "vault-memory"
_FETCHED, _BUILT = "refs/fetched/memory", "refs/built"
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
_INHERITED = ("GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_OBJECT_DIRECTORY", "GIT_NAMESPACE")


class Tree(NamedTuple):
    commit: str
    blobs: dict[str, str]  # The regular files, by name.
    oddities: int  # How many entries are links, programs or submodules.


NOTHING = Tree("", {}, 0)


class Repository:
    def __init__(self, vault: Vault, choices: Choices) -> None:
        for name in _INHERITED:
            os.environ.pop(name, None)
        os.environ["GIT_PYTHON_GIT_EXECUTABLE"] = files.executable("git")
        import git

        self.url, self.ref = choices.url, f"refs/vault-memory/{choices.project}/memory"
        self.folder = vault.private(f"{FOLDER}/git")
        self._refusal = git.GitCommandError
        if not os.path.isdir(self.folder):
            self._create()
        self._repo = git.Repo(self.folder, expand_vars=False)
        self._repo.git.update_environment(GIT_DIR=self.folder, **self._configuration())
        self._remove_what_a_kill_left()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: object, error: BaseException | None, _: TracebackType | None) -> None:
        self._repo.git.clear_cache()
        if isinstance(error, self._refusal):
            raise VaultError(f"git failed in {self.folder}: {self._cause(error.stderr)}") from None

    def _create(self) -> None:
        import git

        shutil.rmtree(new := f"{self.folder}.new", ignore_errors=True)
        options = ("--bare", "--template=", "--object-format=sha1")
        git.Git().init(*options, env={"GIT_DIR": new, "GIT_DEFAULT_REF_FORMAT": "files"})
        os.rename(new, self.folder)

    def _configuration(self) -> dict[str, str]:
        """By the environment, so that the URL is in no file here and in no list of processes."""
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

    def branch_tips(self) -> list[str]:
        listing = self._over_the_network("ls-remote", "--heads", "--tags", _REMOTE)
        return [line.split()[0] for line in listing.splitlines()]

    def fetch(self) -> str:
        """The remote's commit; nothing if it has none yet. A pattern may match nothing."""
        quiet = ("--quiet", "--no-tags", "--no-write-fetch-head", "--no-recurse-submodules")
        pattern = f"+{self.ref}*:{_FETCHED}*"
        self._over_the_network("fetch", *quiet, "--prune", _REMOTE, pattern)
        commit = str(self._repo.git.for_each_ref("--format=%(objectname)", _FETCHED))
        self._stand_on(commit)
        return commit

    def push(self, commit: str, replacing: str) -> None:
        lease = f"--force-with-lease={self.ref}:{replacing}"
        plain = ("--quiet", "--no-verify", "--no-signed", "--no-follow-tags")
        self._over_the_network("push", *plain, lease, _REMOTE, f"{commit}:{self.ref}")
        self._repo.git.update_ref(_FETCHED, commit)
        self._stand_on(commit)

    def _stand_on(self, commit: str) -> None:
        """Between unrelated commits, git sends only what differs if the repository is shallow."""
        shallow = os.path.join(self.folder, "shallow")
        if commit:
            files.write(shallow, f"{commit}\n".encode())
        else:
            files.remove(shallow)

    def _over_the_network(self, *arguments: str) -> str:
        try:
            return str(self._repo.git.execute([files.executable("git"), *arguments]))
        except self._refusal as error:
            doing = "send to" if arguments[0] == "push" else "read"
            cause = self._cause(error.stderr)
            raise VaultError(f"cannot {doing} {address.shown(self.url)}: {cause}") from None

    def _cause(self, stderr: str) -> str:
        said = stderr.strip().removeprefix("stderr: '").removesuffix("'")
        lines = (line.strip().removeprefix("fatal: ") for line in said.splitlines())
        telling = [line for line in lines if line and not line.startswith(("To ", "hint:"))]
        return address.without_secrets(" ".join(telling[:2]), self.url)[:400]

    # Objects

    def tree(self, commit: str) -> Tree:
        """With no files if the commit is not here."""
        blobs, oddities = {}, 0
        listing = self._repo.git.ls_tree("-r", "-z", commit, as_process=True) if commit else None
        # A few small trees can name billions of files.
        data = listing.stdout.read(200 * MAX_FILES) if listing else b""
        if len(entries := files.decode(data).split("\0")[:-1]) > MAX_FILES:
            raise VaultError(f"{address.shown(self.url)} holds more than {MAX_FILES:,} files")
        for entry in entries:
            if entry.startswith("100644 blob "):
                blobs[entry[53:]] = entry[12:52]
            else:
                oddities += 1
        return Tree(commit, blobs, oddities)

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

    @property
    def is_cluttered(self) -> bool:
        names = files.names(os.path.join(self.folder, "objects", "pack"))
        return sum(name.endswith(".pack") for name in names) > MAX_PACKS

    def keep_only(self, commit: str) -> None:
        """Delete every object that it does not need."""
        git = self._repo.git
        git.clear_cache()  # Windows deletes no pack that is open.
        for ref in set(git.for_each_ref("--format=%(refname)").split()) - {_FETCHED}:
            git.update_ref("-d", ref)
        git.update_ref(_FETCHED, commit)
        self._stand_on(commit)
        git.repack("-a", "-d", "-q", "-n", "--window=0", "--no-write-bitmap-index")
        git.prune("--expire=now")

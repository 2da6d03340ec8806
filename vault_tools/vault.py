"""Where things are: the checkout, its wiki, and the one memory that all its worktrees share.

Every hook comes through here, so finding a vault and reading its settings start no process.
"""

from __future__ import annotations

import os
from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property

from vault_tools import settings
from vault_tools.system import files, git, spelling
from vault_tools.system.errors import UsageError, VaultError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from vault_tools.language.phrases import Phrases

STORE = ".memory"
WIKI_NAMES = ("wiki", "vault", "notes", "docs/wiki")


class Vault(git.Checkout):
    def __init__(self, root: str, git_dir: str) -> None:
        super().__init__(root, git_dir)
        # What `init` knows about this clone. No pull can write there, no clean can delete it.
        self.state = os.path.join(self.common_dir, "vault-memory")
        self.spare_settings = os.path.join(self.state, "settings.toml")
        self.held_privacy = os.path.join(self.state, "privacy.json")
        self.bookmarks = os.path.join(self.state, "bookmarks")
        if self.common_dir == git_dir:
            self.home = root
        elif os.path.basename(self.common_dir) == ".git":
            self.home = os.path.dirname(self.common_dir)
        else:  # A worktree of a submodule, or of a bare repository.
            self.home = git.follow_pointer(self.state, "home") or self.common_dir
        self.store = os.path.join(self.home, STORE)
        # Earlier releases kept it in the store, where `git clean -ffdx` would turn capture on.
        self.off_switches = (os.path.join(self.state, "off"), os.path.join(self.store, "off"))

    @property
    def ready(self) -> bool:
        """Has `init` run? A clone can bring a `.memory/` folder, but never a `.git` inside it."""
        return not os.path.islink(self.store) and os.path.isdir(os.path.join(self.store, ".git"))

    @property
    def off(self) -> bool:
        switch = os.environ.get("VAULT_MEMORY", "").strip().lower()
        return switch in ("off", "0", "false", "no") or bool(self.off_since)

    @property
    def off_since(self) -> float:
        """When capture was switched off for the whole clone; 0 if it is on."""
        switch, earlier = self.off_switches
        with suppress(OSError):  # There is none, or a sandbox may not move it.
            os.rename(earlier, switch)
        times = [os.path.getmtime(path) for path in self.off_switches if os.path.exists(path)]
        return min(times, default=0)

    @property
    def machine(self) -> str:
        """This clone's id among the user's machines; nothing until it has synced."""
        return files.read(os.path.join(self.state, "machine"), 8).decode(errors="replace")

    def name_machine(self) -> None:
        if not self.machine:
            files.write(os.path.join(self.state, "machine"), os.urandom(4).hex().encode())

    def require_on(self) -> None:
        if self.off:
            raise VaultError(f"capture is off; {self.restart}")

    @property
    def restart(self) -> str:
        if self.off_since:
            return "only a person can turn it on, with `vault-memory on`"
        return "only a person can turn it on, by starting without VAULT_MEMORY"

    @cached_property
    def settings_file(self) -> bytes:
        path = self.inside(settings.FILE)
        if not os.path.exists(path):  # Not committed yet, or this worktree's branch is older.
            path = _contained(self.home, settings.FILE)
        if not os.path.exists(path):  # Never committed, and `git clean` has been here.
            path = self.spare_settings
        return files.read(path, settings.MAX_BYTES + 1)

    @cached_property
    def settings(self) -> settings.Settings:
        if not self.ready:
            return settings.Settings(settings.parse(self.settings_file))

        def in_force() -> dict[str, object]:
            from vault_tools import privacy

            self._keep_spare_settings()
            return privacy.in_force(self, self.held_privacy, self.settings_file)

        return settings.load(self.settings_file, self.private("cache/settings"), in_force)

    def _keep_spare_settings(self) -> None:
        with suppress(OSError):
            if self.settings_file and files.read(self.spare_settings) != self.settings_file:
                files.write(self.spare_settings, self.settings_file)

    def relax_privacy(self) -> None:
        """Drop the privacy settings that are held from other versions of the settings file."""
        files.remove(self.held_privacy)
        files.remove(self.private("cache/settings"))

    @property
    def words(self) -> Phrases:
        """Our own phrases, in the language that the project sets."""
        from vault_tools.language import phrases

        return phrases.named(self.settings.language)

    @cached_property
    def wiki(self) -> str:
        """The wiki folder, relative to the root: `.` when it is the root itself."""
        wiki = self.settings.wiki or self.find_wiki() or ("wiki" if self.ready else ".")
        return spelling.as_git_does(self.root, wiki)

    def find_wiki(self) -> str | None:
        folders = [name for name in files.names(self.root) if not name.startswith(".")]
        nested = [
            f"{name}/{inner}"
            for name in folders
            if name.lower() in ("docs", "doc")
            for inner in files.names(os.path.join(self.root, name))
        ]
        folders = [f for f in folders + nested if os.path.isdir(os.path.join(self.root, f))]
        opened = [
            f for f in [".", *folders] if os.path.isdir(os.path.join(self.root, f, ".obsidian"))
        ]
        named = [f for name in WIKI_NAMES for f in folders if f.lower() == name]
        return next(iter(opened + named), None)

    def in_wiki(self, name: str) -> str:
        """The root-relative path of something in the wiki."""
        return os.path.normpath(os.path.join(self.wiki, name)).replace(os.sep, "/")

    def inside(self, path: str) -> str:
        """The real location of a root-relative path, which may not lead out of the checkout."""
        real = _contained(self.root, path)
        if os.path.relpath(real, self.root).lower().split(os.sep)[0] in (".git", STORE):
            raise VaultError(f"{path} leads into .git or {STORE}; remove that link")
        # PROJECT.md may be a link to README.md, but not to .env.
        suffixes = {os.path.splitext(name.lower())[1] for name in (real, path)}
        if len(suffixes) > 1 and os.path.isfile(real):
            raise VaultError(f"{path} leads to another kind of file; remove that link")
        return real

    def private(self, path: str) -> str:
        """The real location of a path under `.memory/`, which may not lead out of it."""
        return _contained(self.store, path)

    def template(self, name: str) -> str:
        """Where the project's own version of a template would be."""
        return self.inside(f"{self.settings.templates}/{name}")

    def relative(self, path: str) -> str:
        """From the root. A path on another drive can only stay absolute."""
        path = os.path.normpath(path)
        if spelling.same(path, self.root):
            return "."
        if inside := spelling.below(self.root, path):
            return inside
        drives = {os.path.splitdrive(name)[0].lower() for name in (path, self.root)}
        if os.path.isabs(path) and len(drives) == 1:
            path = os.path.relpath(path, self.root)
        return path.replace(os.sep, "/")

    def named(self, path: str) -> str:
        """Git's name for a path that was typed: through a link, or in another spelling."""
        folder, name = os.path.split(os.path.abspath(files.native(path)))
        relative = self.relative(os.path.join(os.path.realpath(folder), name))
        return relative if is_outside(relative) else spelling.as_git_does(self.root, relative)

    @cached_property
    def ignores_case(self) -> bool:
        return os.path.exists(os.path.join(self.root, ".GIT"))

    def other_worktrees(self) -> list[Vault]:
        """Return the other worktrees that are on disk and share this one's memory."""
        others = []
        for root in git.worktrees(self):
            if not os.path.exists(os.path.join(root, ".git")):
                continue
            tree = find(root)
            if not tree or spelling.same(tree.root, self.root):
                continue
            if spelling.same(tree.home, self.home):
                others.append(tree)
        return others

    def require_untracked_store(self) -> None:
        """Refuse a store that git tracks: what a commit put there is someone else's text."""
        at_home = []
        if self.home != self.root:
            at_home = [f"--git-dir={self.common_dir}", f"--work-tree={self.home}", "-C", self.home]
        tracked = git.text(self, *at_home, "ls-files", "--", STORE)
        if tracked:
            raise VaultError(
                f"git tracks {tracked.splitlines()[0]}, so {STORE}/ may hold someone else's text "
                f"and is not used; check it, run `git rm -r --cached {STORE}` and commit"
            )


def is_outside(path: str) -> bool:
    """Of what `Vault.relative` gives."""
    return path.partition("/")[0] == ".." or os.path.isabs(path)


def is_hidden(path: str) -> bool:
    """Is it in a folder that holds no notes of the wiki, or only another file's attributes?"""
    in_folder = any(f"/{folder}/" in f"/{path}" for folder in (".obsidian", ".trash", STORE))
    return in_folder or files.is_sidecar(path)


def walk(top: str) -> Iterator[str]:
    """The files under a folder that could be notes."""
    for folder, folders, names in os.walk(top):
        folders[:] = [name for name in folders if name != ".git" and not is_hidden(f"{name}/")]
        yield from (os.path.join(folder, name) for name in names if not files.is_sidecar(name))


def _contained(folder: str, path: str) -> str:
    real = os.path.realpath(os.path.join(folder, path))
    if not (real + os.sep).startswith(os.path.join(folder, "")):
        raise VaultError(f"{path} leads outside {os.path.basename(folder)}/; remove that link")
    return real


def find(start: str = ".") -> Vault | None:
    """The checkout that holds a folder, whether or not `init` has run there."""
    folder = os.path.realpath(files.native(start))
    if os.environ.get("GIT_DIR") and (tree := os.environ.get("GIT_WORK_TREE")):
        return Vault(os.path.realpath(tree), os.path.realpath(os.environ["GIT_DIR"]))
    while True:
        dot_git = os.path.join(folder, ".git")
        if os.path.exists(dot_git) and os.path.basename(folder) != STORE:
            return Vault(folder, git.follow_pointer(folder, ".git") or dot_git)
        if os.path.dirname(folder) == folder:
            return None
        folder = os.path.dirname(folder)


def checkout() -> Vault:
    if not (vault := find()):
        raise UsageError("this is not a git repository; change to one, or run `git init`")
    return vault


def current() -> Vault:
    vault = checkout()
    if os.path.islink(vault.store):
        raise VaultError(f"{STORE} is a symbolic link; remove it, then run `vault-memory init`")
    if not vault.ready:
        raise UsageError("this repository has no memory yet; run `vault-memory init`")
    return vault

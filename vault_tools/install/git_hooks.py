"""Git hooks, beside those of the user and of hook managers.

A hook file is written only in this repository's own hooks folder, and never over a manager's.
Elsewhere git's configured hooks do the job, and on an older git the user is told what to add.
"""

import os
import re
import shlex
from functools import cached_property

from vault_tools.install import framework, program
from vault_tools.install.earlier_hooks import EarlierHooks
from vault_tools.system import files, git
from vault_tools.vault import Vault

HOOKS = (
    "pre-commit", "pre-merge-commit", "post-commit", "post-merge", "post-checkout", "post-rewrite",
    "post-applypatch",
)  # fmt: skip
OPTIONAL = ("post-applypatch",)  # Only `git am` needs it, and the first release lacked it.
# For `sync --auto`. The second is the only one that a pull with nothing new fires.
SYNC_HOOKS = ("pre-push", "reference-transaction")
CONFIG_HOOKS_SINCE = [2, 54]
_READ_INPUT = ("post-rewrite", *SYNC_HOOKS)
_MARK, _END = "# Added by `vault-memory init`", "# End of what vault-memory added.\n"
_STUB_START = f"#!/bin/sh\n{_MARK}"
_SCRIPT_END = r"(?m)^(?:exec|exit)\b(?!.*hook git)"  # No line after it runs.
_LEFTHOOK_FILES = re.compile(r"\.?lefthook(-local)?\.(ya?ml|toml|jsonc?)")


def _text(path: str) -> str:
    return files.read(path, 1_000_000).decode(errors="replace")


class Hooks:
    def __init__(self, vault: Vault, names: tuple[str, ...] = HOOKS) -> None:
        self.vault, self.names = vault, names
        self.own = os.path.join(os.path.realpath(vault.common_dir), "hooks")
        self.active = git.hooks_folder(vault)
        self.earlier = EarlierHooks(self.own)

    @cached_property
    def _configurable(self) -> bool:
        version = re.findall(r"\d+", git.text(self.vault, "version"))
        return [int(number) for number in version[:2]] >= CONFIG_HOOKS_SINCE

    def _slot(self, hook: str) -> str:
        """The framework runs `<hook>.legacy` before its own hooks."""
        path = os.path.join(self.active, hook)
        return f"{path}.legacy" if framework.wrote(path) else path

    def owner(self, hook: str) -> str:
        """What keeps us from writing this hook's file; nothing if we may."""
        if self.active != self.own:
            husky = self.active.replace(os.sep, "/").endswith("/.husky/_")
            return "husky" if husky else "core.hooksPath"
        return "lefthook" if "call_lefthook" in _text(self._slot(hook)) else ""

    def _editable(self, hook: str) -> list[str]:
        """The files where a user would add our line."""
        owner = self.owner(hook)
        if owner == "lefthook":
            names = filter(_LEFTHOOK_FILES.fullmatch, files.names(self.vault.root))
            return [os.path.join(self.vault.root, name) for name in names]
        folder = os.path.dirname(self.active)
        return [os.path.join(folder, hook) if owner == "husky" else self._slot(hook)]

    def _in_file(self, hook: str) -> bool:
        call = re.compile(rf"(?m)^[^#\n]*hook git {hook}\b")
        managed = self.owner(hook) in ("husky", "lefthook")
        runs = os.access(os.path.join(self.active, hook) if managed else self._slot(hook), os.X_OK)
        reached = (re.split(_SCRIPT_END, _text(path))[0] for path in self._editable(hook))
        return runs and any(map(call.search, reached))

    def _is_configured(self, hook: str) -> bool:
        key = f"hook.vault-memory-{hook}.command"
        return self._configurable and bool(git.text(self.vault, "config", "--local", key))

    def _in_config(self, hook: str) -> bool:
        name = f"vault-memory-{hook}"
        return self._is_configured(hook) and name in git.enabled_hooks(self.vault, hook)

    def _switched_off_by(self, hook: str) -> str:
        """Return the key in git's config that keeps our configured hook from running, if any."""
        for key in (f"hook.vault-memory-{hook}.enabled", f"hook.{hook}.enabled"):
            if git.text(self.vault, "config", "--type=bool", key) == "false":
                return key if self._is_configured(hook) else ""
        return ""

    def missing(self) -> list[str]:
        return [
            hook for hook in self.names if not self._in_file(hook) and not self._in_config(hook)
        ]

    def install(self) -> None:
        for hook in self.names:
            if not self.owner(hook) and (self._is_stub(hook) or not self._in_file(hook)):
                self._write(hook)
            if self._in_file(hook):
                self._unconfigure(hook)
            elif self._configurable:
                self._remove_file(hook)
                call = f"sh -c {shlex.quote(_line(hook))} vault-memory"
                for key, value in (("event", hook), ("command", call)):
                    name = f"hook.vault-memory-{hook}.{key}"
                    git.raw(self.vault, "config", "--local", name, value, check=True)

    def renew(self) -> None:
        """Rewrite those of our hook files that are in place."""
        for hook in self.names:
            if not self.owner(hook) and self._is_stub(hook):
                self._write(hook)

    def _is_stub(self, hook: str) -> bool:
        return _MARK in _text(self._slot(hook))

    def _write(self, hook: str) -> None:
        slot = self._slot(hook)
        stub = program.script("git-hook.sh", hook=hook, hooks=" | ".join(HOOKS + SYNC_HOOKS))
        if not self._is_stub(hook):
            if os.path.lexists(slot):
                self.earlier.keep(hook, slot)
            return files.write(slot, stub, 0o755)
        ours, end, added = files.read(slot).partition(_END.encode())
        if end and ours.startswith(_STUB_START.encode()):  # Else someone has edited it.
            if renamed := self.earlier.renamed(hook):
                self.earlier.keep(hook, renamed)
            files.update(slot, lambda _: stub + added)
        os.chmod(slot, 0o755)

    def _unconfigure(self, hook: str) -> None:
        git.raw(self.vault, "config", "--local", "--remove-section", f"hook.vault-memory-{hook}")

    def _remove_file(self, hook: str) -> None:
        """One that someone added lines to stays: without the launcher it does nothing of ours."""
        if os.path.islink(self.own):
            return
        for suffix in ("", ".legacy", ".old"):
            path = os.path.join(self.own, hook + suffix)
            content = _text(path)
            if content.startswith(_STUB_START) and content.endswith(_END):
                files.remove(path)
                self.earlier.put_back(hook, path)

    def uninstall(self) -> None:
        for hook in self.names:
            self._remove_file(hook)
            self._unconfigure(hook)
        self.earlier.clear(HOOKS + SYNC_HOOKS)
        storage = os.path.join(self.vault.common_dir, "lfs")
        uses_lfs = os.path.isdir(storage) or git.text(self.vault, "config", "lfs.storage")
        if uses_lfs and self.active == self.own:
            git.raw(self.vault, "lfs", "update")  # Our files ran its hooks. It writes them anew.

    def advice(self, missing: list[str]) -> list[str]:
        """What to do about the hooks that do not reach us."""
        if missing and os.path.exists(self.active) and not os.path.isdir(self.active):
            return [
                f"Git's config has disabled every hook, as core.hooksPath is {self.active}. "
                "Remove that setting, then run `vault-memory init`."
            ]
        groups: dict[str, list[str]] = {}
        switched_off = []
        for hook in missing:
            if key := self._switched_off_by(hook):
                switched_off.append(
                    f"Git's config has disabled our {hook} hook. Run `git config {key} true`."
                )
            else:
                groups.setdefault("" if self._configurable else self.owner(hook), []).append(hook)
        return switched_off + [self._advice(owner, hooks) for owner, hooks in groups.items()]

    def _advice(self, owner: str, hooks: list[str]) -> str:
        if not owner:
            return (
                f"Git hooks are missing or displaced ({', '.join(hooks)}). Run `vault-memory init`."
            )
        lead = f"Some git hooks go through {owner} and do not reach vault-memory."
        if owner == "lefthook":
            entries = "".join(map(_lefthook_entry, hooks))
            return f"{lead} Add this to lefthook-local.yml:{entries}"
        if owner == "husky" and not os.path.isdir(self.active):
            return f"{lead} It is not set up in this worktree: run `npx husky`, then ask again."
        lines = ""
        for hook in hooks:
            path = self._editable(hook)[0]
            shown = self.vault.relative(path) if path.startswith(self.vault.root + os.sep) else path
            # What git sends a hook can be read once, and their script may want it.
            spare = " </dev/null" if hook in _READ_INPUT and os.path.exists(path) else ""
            lines += f"\n{shown}:\n  " + _line(hook, f'"$@"{spare}')
        new = "" if owner == "husky" else " A new file needs `#!/bin/sh` and `chmod +x`."
        return f"{lead} Add one line at the top of each file, under any `#!` line.{new}{lines}"


def _lefthook_entry(hook: str) -> str:
    entry = f"\n{hook}:\n  commands:\n    vault-memory:\n      run: '{_line(hook, '{0}')}'"
    return f"{entry}\n      use_stdin: true" if hook in _READ_INPUT else entry


def _line(hook: str, arguments: str = '"$@"') -> str:
    """Does nothing in a clone where `init` has not run, so a team can commit it."""
    return f'run={program.SHARED}; [ ! -x "$run" ] || "$run" hook git {hook} {arguments} || exit'

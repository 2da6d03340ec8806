"""Git hooks, beside those of the user and of hook managers.

A hook file, which we call a stub, is written only in this repository's own hooks folder, and never
over a manager's. Elsewhere git's configured hooks do the job, and on an older git the user is told
what to add.

A stub calls the hook that the user had in its place. That hook may go by its own name, or look
beside or above itself. So it keeps its name, in `earlier-hooks/` next to `hooks/`, and the stub
links everything else in `hooks/` into that folder before it runs.
"""

import os
import re
import shlex
import shutil
from contextlib import suppress
from functools import cached_property

from vault_tools.install import framework, program
from vault_tools.system import files, git
from vault_tools.vault import Vault

HOOKS = (
    "pre-commit", "pre-merge-commit", "post-commit", "post-merge", "post-checkout", "post-rewrite",
    "post-applypatch",
)  # fmt: skip
# For `sync --auto`. The second is the only one that a pull with nothing new fires.
SYNC_HOOKS = ("pre-push", "reference-transaction")
CONFIG_HOOKS_SINCE = [2, 54]
_ALL_HOOKS = HOOKS + SYNC_HOOKS
_READ_INPUT = ("post-rewrite", *SYNC_HOOKS)

# These four describe hooks/git-hook.sh.
_MARK = "# Added by `vault-memory init`"
_STUB_START = f"#!/bin/sh\n{_MARK}"
_STUB_END = "# End of what vault-memory added.\n"
_KEPT_AS = r"which keeps an earlier hook as (\S+)\.\n"

_SCRIPT_END = r"(?m)^(?:exec|exit)\b(?!.*hook git)"  # No line after it runs.
_LEFTHOOK_FILES = re.compile(r"\.?lefthook(-local)?\.(ya?ml|toml|jsonc?)")
# For git hooks that teammates share, where a path of this machine has no place.
_SHARED_LAUNCHER = '"$(git rev-parse --git-common-dir)/vault-memory/run"'


class Hooks:
    """Some of our git hooks in one repository."""

    def __init__(self, vault: Vault, names: tuple[str, ...] = HOOKS) -> None:
        self.vault = vault
        self.names = names
        git_folder = os.path.realpath(vault.common_dir)
        self.own_folder = os.path.join(git_folder, "hooks")
        self.earlier_folder = os.path.join(git_folder, "earlier-hooks")
        self.active_folder = git.hooks_folder(vault)

    # What is in place

    def missing(self) -> list[str]:
        """Return the hooks at which git does not call us."""
        missing = []
        for hook in self.names:
            if not self._runs_from_file(hook) and not self._runs_from_config(hook):
                missing.append(hook)
        return missing

    @cached_property
    def _git_has_config_hooks(self) -> bool:
        version = re.findall(r"\d+", git.text(self.vault, "version"))
        return [int(number) for number in version[:2]] >= CONFIG_HOOKS_SINCE

    def _stub_path(self, hook: str) -> str:
        """Return where our stub goes. The pre-commit framework runs `HOOK.legacy` first."""
        path = os.path.join(self.active_folder, hook)
        return f"{path}.legacy" if framework.wrote(path) else path

    def _has_stub(self, hook: str) -> bool:
        return _MARK in _read_script(self._stub_path(hook))

    def _manager(self, hook: str) -> str:
        """Return the tool or setting that keeps us from writing a hook's file, or "" if none."""
        if self.active_folder != self.own_folder:
            if self.active_folder.replace(os.sep, "/").endswith("/.husky/_"):
                return "husky"
            return "core.hooksPath"
        if "call_lefthook" in _read_script(self._stub_path(hook)):
            return "lefthook"
        return ""

    def _files_to_edit(self, hook: str) -> list[str]:
        """Return the files where a user would add our line."""
        manager = self._manager(hook)
        if manager == "lefthook":
            root = self.vault.root
            names = [name for name in files.names(root) if _LEFTHOOK_FILES.fullmatch(name)]
            return [os.path.join(root, name) for name in names]
        if manager == "husky":
            return [os.path.join(os.path.dirname(self.active_folder), hook)]
        return [self._stub_path(hook)]

    def _runs_from_file(self, hook: str) -> bool:
        """Return whether git reaches a line that calls us, in our stub or in the user's file."""
        if self._manager(hook) in ("husky", "lefthook"):
            script = os.path.join(self.active_folder, hook)
        else:
            script = self._stub_path(hook)
        if not os.access(script, os.X_OK):
            return False
        for path in self._files_to_edit(hook):
            reached = re.split(_SCRIPT_END, _read_script(path))[0]
            if re.search(rf"(?m)^[^#\n]*hook git {hook}\b", reached):
                return True
        return False

    def _is_configured(self, hook: str) -> bool:
        if not self._git_has_config_hooks:
            return False
        return bool(git.text(self.vault, "config", "--local", f"hook.vault-memory-{hook}.command"))

    def _runs_from_config(self, hook: str) -> bool:
        name = f"vault-memory-{hook}"
        return self._is_configured(hook) and name in git.enabled_hooks(self.vault, hook)

    # Installing

    def install(self) -> None:
        """Have git call us once at each hook: from a file if it can, or else from its config."""
        for hook in self.names:
            if not self._manager(hook):
                if self._has_stub(hook):
                    self._renew_stub(hook)
                elif not self._runs_from_file(hook):
                    self._add_stub(hook)
            if self._runs_from_file(hook):
                self._unconfigure(hook)
            elif self._git_has_config_hooks:
                self._remove_stub(hook)
                self._configure(hook)

    def renew(self) -> None:
        """Rewrite the stubs that are in place, and add none."""
        for hook in self.names:
            if not self._manager(hook) and self._has_stub(hook):
                self._renew_stub(hook)

    def _add_stub(self, hook: str) -> None:
        path = self._stub_path(hook)
        if os.path.lexists(path):
            self._keep_earlier_hook(hook, path)
        files.write(path, _stub(hook), 0o755)

    def _renew_stub(self, hook: str) -> None:
        """Rewrite a stub, with any lines added after it. One that was edited otherwise stays."""
        path = self._stub_path(hook)
        ours, end, added = files.read(path).partition(_STUB_END.encode())
        if end and ours.startswith(_STUB_START.encode()):
            earlier = self._earlier_hook(hook, path)
            if earlier:
                self._keep_earlier_hook(hook, earlier)
            files.update(path, lambda _: _stub(hook) + added)
        os.chmod(path, 0o755)

    def _earlier_hook(self, hook: str, stub_path: str) -> str:
        """Return the user's hook that a stub calls, or "" if none. The stub says where it is."""
        stated = re.search(_KEPT_AS, _read_script(stub_path))
        if stated:
            path = os.path.normpath(os.path.join(self.own_folder, stated[1]))
        else:
            path = os.path.join(self.earlier_folder, hook)
        return path if os.path.lexists(path) else ""

    def _keep_earlier_hook(self, hook: str, path: str) -> None:
        """Move a user's hook to where a new stub calls it."""
        kept = os.path.join(self.earlier_folder, hook)
        if path == kept:
            return
        os.makedirs(self.earlier_folder, exist_ok=True)
        if os.path.lexists(kept):  # The stub that called it was overwritten. Keep it, to one side.
            os.rename(kept, f"{kept}.{os.urandom(2).hex()}")
        os.rename(path, kept)

    def _configure(self, hook: str) -> None:
        section = f"hook.vault-memory-{hook}"
        command = f"sh -c {shlex.quote(_shared_line(hook))} vault-memory"
        git.raw(self.vault, "config", "--local", f"{section}.event", hook, check=True)
        git.raw(self.vault, "config", "--local", f"{section}.command", command, check=True)

    # Uninstalling

    def uninstall(self) -> None:
        """Remove our stubs and configured hooks, and put the user's hooks back."""
        for hook in self.names:
            self._remove_stub(hook)
            self._unconfigure(hook)
        self._clear_earlier_folder()
        storage = os.path.join(self.vault.common_dir, "lfs")
        uses_lfs = os.path.isdir(storage) or git.text(self.vault, "config", "lfs.storage")
        if uses_lfs and self.active_folder == self.own_folder:
            git.raw(self.vault, "lfs", "update")  # Our stubs ran its hooks. It writes them anew.

    def _unconfigure(self, hook: str) -> None:
        git.raw(self.vault, "config", "--local", "--remove-section", f"hook.vault-memory-{hook}")

    def _remove_stub(self, hook: str) -> None:
        """Replace a stub with the hook that was there before it, if any.

        A stub that someone added lines to stays: without the launcher it does nothing of ours.
        """
        if os.path.islink(self.own_folder):
            return
        for suffix in ("", ".legacy", ".old"):  # Hook managers rename what they find.
            path = os.path.join(self.own_folder, hook + suffix)
            content = _read_script(path)
            if content.startswith(_STUB_START) and content.endswith(_STUB_END):
                earlier = self._earlier_hook(hook, path)
                files.remove(path)
                if earlier:
                    os.rename(earlier, path)

    def _clear_earlier_folder(self) -> None:
        """Remove the stubs' links, and bring back what the user's hooks wrote beside themselves."""
        if any(os.path.lexists(os.path.join(self.earlier_folder, hook)) for hook in _ALL_HOOKS):
            return  # One of our stubs has stayed, and still calls it.
        for name in files.names(self.earlier_folder):
            path = os.path.join(self.earlier_folder, name)
            original = os.path.join(self.own_folder, name)
            if os.path.islink(path):
                files.remove(path)
            elif not os.path.lexists(original):
                os.rename(path, original)
            elif os.path.isdir(path):  # Git for Windows makes a copy for a link.
                shutil.rmtree(path)
            else:
                files.remove(path)
        with suppress(OSError):
            os.rmdir(self.earlier_folder)

    # Advice

    def advice(self, missing: list[str]) -> list[str]:
        """Return what the user can do about the hooks that do not reach us."""
        folder = self.active_folder
        if missing and os.path.exists(folder) and not os.path.isdir(folder):
            return [
                f"Git's config has disabled every hook, as core.hooksPath is {folder}. "
                "Remove that setting, then run `vault-memory init`."
            ]
        messages = []
        by_manager: dict[str, list[str]] = {}
        for hook in missing:
            key = self._disabled_by(hook)
            if key:
                messages.append(
                    f"Git's config has disabled our {hook} hook. Run `git config {key} true`."
                )
            else:
                # With configured hooks, no manager stands in the way of `init`.
                manager = "" if self._git_has_config_hooks else self._manager(hook)
                by_manager.setdefault(manager, []).append(hook)
        for manager, hooks in by_manager.items():
            messages.append(self._advice_under(manager, hooks))
        return messages

    def _disabled_by(self, hook: str) -> str:
        """Return the key in git's config that keeps our configured hook from running, if any."""
        for key in (f"hook.vault-memory-{hook}.enabled", f"hook.{hook}.enabled"):
            if git.text(self.vault, "config", "--type=bool", key) == "false":
                return key if self._is_configured(hook) else ""
        return ""

    def _advice_under(self, manager: str, hooks: list[str]) -> str:
        if not manager:
            names = ", ".join(hooks)
            return f"Git hooks are missing or displaced ({names}). Run `vault-memory init`."
        lead = f"Some git hooks go through {manager} and do not reach vault-memory."
        if manager == "lefthook":
            entries = "".join(_lefthook_entry(hook) for hook in hooks)
            return f"{lead} Add this to lefthook-local.yml:{entries}"
        if manager == "husky" and not os.path.isdir(self.active_folder):
            return f"{lead} It is not set up in this worktree: run `npx husky`, then ask again."
        message = f"{lead} Add one line at the top of each file, under any `#!` line."
        if manager != "husky":
            message += " A new file needs `#!/bin/sh` and `chmod +x`."
        for hook in hooks:
            message += self._line_to_add(hook)
        return message

    def _line_to_add(self, hook: str) -> str:
        """Return the name of the user's file for a hook, and under it the line that calls us."""
        path = self._files_to_edit(hook)[0]
        arguments = '"$@"'
        if hook in _READ_INPUT and os.path.exists(path):
            # What git sends a hook can be read once, and their script may want it.
            arguments += " </dev/null"
        if path.startswith(self.vault.root + os.sep):
            path = self.vault.relative(path)
        return f"\n{path}:\n  {_shared_line(hook, arguments)}"


def _read_script(path: str) -> str:
    return files.decode(files.read(path, 1_000_000), keep_line_ends=True)


def _stub(hook: str) -> bytes:
    return program.script("git-hook.sh", hook=hook, hooks=" | ".join(_ALL_HOOKS))


def _shared_line(hook: str, arguments: str = '"$@"') -> str:
    """Return a line that calls us. A team can commit it, as it does nothing before `init`."""
    call = f'"$run" hook git {hook} {arguments}'
    return f'run={_SHARED_LAUNCHER}; [ ! -x "$run" ] || {call} || exit'


def _lefthook_entry(hook: str) -> str:
    line = _shared_line(hook, "{0}")
    entry = f"\n{hook}:\n  commands:\n    vault-memory:\n      run: '{line}'"
    if hook in _READ_INPUT:
        entry += "\n      use_stdin: true"
    return entry

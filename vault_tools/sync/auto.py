"""Following the user's own `git push` and `git pull`: silently, briefly, and never in their way."""

import json
import os
import signal
import subprocess
import sys
from contextlib import suppress

from vault_tools.sync.state import Choices, Progress
from vault_tools.system import files
from vault_tools.vault import Vault

MAX_SECONDS = 5
# Nothing may ask for a password, on a terminal or in a window. GIT_ASKPASS stays, since editors
# and containers answer through it. Without it git would turn to SSH_ASKPASS, which is a dialog.
_NO_PROMPTS = {
    "GIT_TERMINAL_PROMPT": "0",
    "SSH_ASKPASS": "",
    "GCM_INTERACTIVE": "never",
    "SSH_ASKPASS_REQUIRE": "never",
}


def follow(vault: Vault) -> str:
    """Sync if `--auto` is on. Returns a line for the user, if there is anything to say."""
    if vault.off or not Choices(vault).auto:
        return ""
    # A process of its own, with no terminal, which can be killed with all that it has started.
    with subprocess.Popen(
        [sys.executable, "-P", "-m", "vault_tools", "sync", "--json"],
        cwd=vault.root,
        env=os.environ | _NO_PROMPTS,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
        start_new_session=True,
        creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
    ) as child:
        try:
            output, _ = child.communicate(timeout=MAX_SECONDS)
            result = json.loads(files.decode(output) or "{}")
        except subprocess.TimeoutExpired:
            _kill(child.pid)  # First, or it could save its progress between our read and write.
            result = {"error": f"it took over {MAX_SECONDS} seconds"}
            Progress(vault).note_error(result["error"])
            _discard_conversation(vault)
        except KeyboardInterrupt:
            _kill(child.pid)
            raise
    if "error" in result:
        return f"memory was not synced ({result['error']}); run `vault-memory sync`"
    if result.get("sent") or result.get("received"):
        return str(result["summary"])
    return ""


def _discard_conversation(vault: Vault) -> None:
    """Delete what a run that was killed has fetched, if this clone may not keep it."""
    from vault_tools.sync import metadata

    metadata.discard_real(vault)


def _kill(pid: int) -> None:
    """Kill a process, and all that it has started."""
    if sys.platform == "win32":
        import psutil

        with suppress(psutil.Error):
            parent = psutil.Process(pid)
            for process in (*parent.children(recursive=True), parent):
                process.kill()
    else:
        with suppress(ProcessLookupError):
            os.killpg(pid, signal.SIGKILL)

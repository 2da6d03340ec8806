"""Runs in a new network namespace: starts the model, then the client. Takes the run's folder.

There, `job.json` gives the `command`, the model's `steps` and, for the interactive UI, `keys`:
pairs of a text to wait for on the screen and a line to type then. In place of the line, a list
names keys to press, as tmux spells them.
"""

import json
import os
import re
import subprocess
import sys
import threading
import time
from pathlib import Path

from model import Model

SECONDS = 90
POLL_SECONDS = 0.1
REPEAT_SECONDS = 3
BUSY = re.compile(r"(?i)esc (to )?(interrupt|cancel, )|working +esc|(running|executing) .*hook")


def headless(command):
    """The exit code, as a shell gives it. `timeout` leads a process group, here CLIENT_GROUP."""
    launch = f'CLIENT_GROUP=$$ exec timeout -k 5 {SECONDS} "$@"'
    code = subprocess.call(["sh", "-c", launch, "sh", *command])
    return code if code >= 0 else 128 - code


def tmux(*args):
    call = ["tmux", "-S", str(Path.home() / "tmux"), *args]
    return subprocess.run(call, capture_output=True, text=True).stdout


def screen(*options):
    return tmux("capture-pane", "-p", *options)


def hook_is_running():
    """In this run, which has its network namespace to itself."""
    here = ["--ns", str(os.getpid()), "--nslist", "net"]
    found = subprocess.run(["pgrep", *here, "-f", "vault-memory.* hook "], capture_output=True)
    return found.returncode == 0


def poll(condition, deadline):
    while not (met := condition()) and time.monotonic() < deadline:
        time.sleep(POLL_SECONDS)
    return met


class Terminal:
    """A person at the UI, who looks at the screen before each key."""

    def __init__(self):
        self.deadline = time.monotonic() + SECONDS

    def wait(self, what, condition):
        met = poll(lambda: condition(screen()), self.deadline)
        print(f"--- Waited for {what}:\n{screen().strip()}", flush=True)
        if not met:
            raise TimeoutError(f"The screen never showed {what}.")

    def ready(self, text):
        """Keys typed while a turn is closing are queued or lost."""

        def at_rest(shown):
            return text in shown and not BUSY.search(shown) and not hook_is_running()

        self.wait(f"{text!r}, at rest", at_rest)

    def press(self, key):
        """A dialog that has just opened ignores keys, so one that has no effect is repeated."""
        before = screen("-e")  # With colours, which may be all that marks a choice.
        while time.monotonic() < self.deadline:
            tmux("send-keys", key)
            if poll(lambda: screen("-e") != before, time.monotonic() + REPEAT_SECONDS):
                return
        raise TimeoutError(f"{screen()}\n{key} had no effect.")

    def type(self, line):
        """An Enter that comes before the line is drawn counts as pasted text."""
        earlier = screen().count(line)
        tmux("send-keys", "-l", line)
        self.wait(f"{line!r} typed", lambda shown: shown.count(line) > earlier)
        self.press("Enter")


def interactive(command, keys):
    tmux("new-session", "-d", "-x", "160", "-y", "60", *command)
    terminal = Terminal()
    try:
        for awaited, line in keys:
            terminal.ready(awaited)
            if isinstance(line, list):
                for key in line:
                    terminal.press(key)
            else:
                terminal.type(line)
            if line == "/clear":
                terminal.wait("a clear screen", lambda shown, old=awaited: old not in shown)
        terminal.wait("the client's exit", lambda _: not tmux("list-sessions"))
    except TimeoutError as error:
        return str(error)
    finally:
        tmux("kill-session")


def main(folder):
    job = json.loads((folder / "job.json").read_text())
    subprocess.run(["ip", "link", "set", "lo", "up"], check=True)
    with open(folder / "requests.jsonl", "w") as log:
        threading.Thread(target=Model(job["steps"], log).serve_forever, daemon=True).start()
        if job["keys"]:
            return interactive(job["command"], job["keys"])
        return headless(job["command"])


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1])))

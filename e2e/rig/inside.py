"""Runs in a new network namespace: starts the model, then the client. Takes the run's folder.

There, `job.json` gives the `command`, the model's `steps` and, for the interactive UI, `keys`:
pairs of a text to wait for on the screen and a line to type then. In place of the line, a list
names keys to press, as tmux spells them.
"""

import json
import subprocess
import sys
import threading
import time
from pathlib import Path

from model import Model

SECONDS = 90


def headless(command):
    """The exit code, as a shell gives it. `timeout` leads a process group, here CLIENT_GROUP."""
    launch = f'CLIENT_GROUP=$$ exec timeout -k 5 {SECONDS} "$@"'
    code = subprocess.call(["sh", "-c", launch, "sh", *command])
    return code if code >= 0 else 128 - code


def interactive(command, keys):
    def tmux(*args):
        call = ["tmux", "-S", str(Path.home() / "tmux"), *args]
        return subprocess.run(call, capture_output=True, text=True).stdout

    tmux("new-session", "-d", "-x", "160", "-y", "60", *command)
    deadline = time.monotonic() + SECONDS
    try:
        for awaited, line in keys:
            while awaited not in (screen := tmux("capture-pane", "-p")):
                if time.monotonic() > deadline:
                    return f"{screen}\nThe screen never showed {awaited!r}."
                time.sleep(0.2)
            time.sleep(2)  # Keys typed while a turn is closing are queued or lost.
            if isinstance(line, list):
                tmux("send-keys", *line)
                continue
            tmux("send-keys", "-l", line)
            time.sleep(1)  # An Enter that follows at once counts as pasted text.
            tmux("send-keys", "Enter")
        while tmux("list-sessions") and time.monotonic() < deadline:
            time.sleep(0.2)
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

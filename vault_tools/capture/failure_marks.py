"""Which sessions have met a failure, kept as empty files, so that a tool event can ask.

Each failure has a folder, named by a short checksum of its reason. No text is kept here. The
catalog adds and removes the marks (`memory/failure_table.py`).
"""

import os
import re
from contextlib import suppress

from vault_tools.capture import events, journal
from vault_tools.capture.events import Event
from vault_tools.runtimes.raw import Kind
from vault_tools.system import files
from vault_tools.vault import Vault

FOLDER = "cache/failures"
_TOLD = "told-"  # It starts the name of a file which shows that an agent has had the fix.
# What differs between two runs that fail in the same way: a leading count of failures, a place in
# a file, a duration, a time of day, an address and a temporary folder.
_INCIDENTAL = (
    r"^[^;]*\d[^;]*; |(?<=[a-z]):\d+:\d+|(?<=[a-z]):\d+(?=: )|[(\[]\d+,\d+[)\]]|\bline \d+"
    r"|\b[\d.]+ ?m?s\b|\d\d:\d\d:[\d.]+|\b0x[\da-f]+|/tmp/\S+"
)


def reason(event: Event) -> str:
    """Return why a command failed, in the form that every run has which fails in that way."""
    if event.outcome != "failed" or not event.command:
        return ""
    return " ".join(re.sub(_INCIDENTAL, "", event.why).split())


def name_of(event: Event) -> str:
    """Return the name of the mark for a failed command, or nothing if it gives no reason."""
    if not reason(event):
        return ""
    return f"{_sum(event)}/{event.time[:10]}_{journal.key(event.session)}"


def add(vault: Vault, name: str) -> None:
    files.touch(vault.private(f"{FOLDER}/{name}"))


def remove(vault: Vault, name: str) -> None:
    """Remove a mark. With a failure's last one, its whole folder goes."""
    path = vault.private(f"{FOLDER}/{name}")
    files.remove(path)
    folder = os.path.dirname(path)
    others = files.names(folder)
    if all(other.startswith(_TOLD) for other in others):
        for other in others:
            files.remove(os.path.join(folder, other))
        with suppress(OSError):  # It is gone already.
            os.rmdir(folder)


def other_journals(vault: Vault, event: Event) -> list[str]:
    """Return the keys of the other sessions that may have failed as this command did.

    The latest comes first.
    """
    keys = []
    for name in reversed(files.names(vault.private(f"{FOLDER}/{_sum(event)}"))):
        key = name.partition("_")[2]
        if key and key != journal.key(event.session):
            keys.append(key)
    return list(dict.fromkeys(keys))


def told_file(vault: Vault, event: Event, subagent: str) -> str:
    """Return the file which shows that an agent was told of a fix since its last compaction."""
    compactions = journal.data(vault, event.session).count(journal.mark(Kind.COMPACT))
    listener = events.checksum(f"{event.session} {subagent} {compactions}")
    return vault.private(f"{FOLDER}/{_sum(event)}/{_TOLD}{listener}")


def _sum(event: Event) -> str:
    return events.checksum(reason(event))[:5]

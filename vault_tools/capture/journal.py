"""One append-only file of events per session, and a marker while some are not yet in its note."""

import os
import time
from collections.abc import Iterable

from vault_tools.capture import events
from vault_tools.capture.events import Event
from vault_tools.runtimes.raw import Kind, RawEvent
from vault_tools.system import clock, files
from vault_tools.vault import Vault

_TALK = (Kind.PROMPT, Kind.ANSWER)


def key(session: str) -> str:
    """A session's file name. The sum keeps apart ids that differ in case or punctuation alone."""
    runtime, _, native = session.partition(":")
    name = f"{runtime}-{native[:8] if len(native) > 28 and runtime != 'git' else native}"[:48]
    slug = "".join(c if c.isascii() and c.isalnum() else " " for c in name.lower())
    return "-".join([*slug.split(), events.checksum(session)])


def path(vault: Vault, name: str) -> str:
    return vault.private(f"journal/{name}.jsonl")


def marker(vault: Vault, name: str) -> str:
    return vault.private(f"journal/pending/{name}")


def pending(vault: Vault) -> list[str]:
    return files.names(vault.private("journal/pending"))


def exists(vault: Vault, session: str) -> bool:
    return os.path.exists(path(vault, key(session)))


def first_time(vault: Vault, session: str) -> str:
    """Return the time of a session's first event; now if it has none."""
    first = decoded(files.read(path(vault, key(session)), 65_536))[:1]
    return first[0].time if first else clock.stamp()


def last_time(vault: Vault, session: str) -> float:
    """When a session was last heard from; a minute ago if never."""
    known = exists(vault, session)
    return os.path.getmtime(path(vault, key(session))) if known else time.time() - 60


def mark_heard(vault: Vault, runtime: str) -> None:
    """For `status`. An import does not count: it shows nothing about the hooks."""
    files.touch(path := vault.private(f"cache/heard-{runtime}"))
    os.utime(path)


def last_heard(vault: Vault) -> dict[str, str]:
    marks = (name for name in files.names(vault.private("cache")) if name.startswith("heard-"))
    times = {name: os.path.getmtime(vault.private(f"cache/{name}")) for name in marks}
    return {name.removeprefix("heard-"): clock.stamp(seconds) for name, seconds in times.items()}


def lock(vault: Vault) -> files.Lock:
    return files.locked(vault.private("journal/lock"), wait=8)


def record(vault: Vault, session: str, raw_events: Iterable[RawEvent]) -> int:
    """Redact events and append them. Returns how many were kept."""
    kept = redacted(vault, session, raw_events)
    append(vault, session, kept)
    return len(kept)


def redacted(vault: Vault, session: str, raw_events: Iterable[RawEvent]) -> list[Event]:
    """Return what may be stored of a session's next events."""
    kept, opening = list[Event](), True
    for raw_event in raw_events:
        if opening and raw_event.kind == Kind.PROMPT:
            head = files.read(path(vault, key(session)), 65_536)
            opening = not any(mark(kind) in head for kind in _TALK)
        if event := events.redacted(vault, session, raw_event, opening=opening):
            opening = opening and event.kind not in _TALK
            kept.append(event)
    return kept


def append(vault: Vault, session: str, new: list[Event]) -> None:
    if not new:
        return
    name = key(session)
    added = b"".join(event.encode() + b"\n" for event in new)
    with lock(vault):
        files.touch(marker(vault, name))
        with open(files.create(path(vault, name), os.O_RDWR | os.O_APPEND), "r+b") as file:
            if size := file.seek(0, os.SEEK_END):
                file.seek(size - 1)
                if file.read(1) != b"\n":  # A kill or a full disk tore the last line.
                    added = b"\n" + added
            file.write(added)


def lines(content: bytes) -> list[bytes]:
    return [line for line in content.split(b"\n") if line]


def mark(kind: Kind) -> bytes:
    """What only a line of this kind holds. Looking for it is far quicker than decoding."""
    return f'"event":"{kind}"'.encode()


def decoded(content: bytes) -> list[Event]:
    """Less the lines that were torn."""
    return list(filter(None, map(events.decode, lines(content))))


def data(vault: Vault, session: str) -> bytes:
    return files.read(path(vault, key(session)))


def is_withheld(vault: Vault, name: str) -> bool:
    """Return whether a journal has come through sync without its conversation."""
    return events.WITHHELD in files.read(path(vault, name))


def read(vault: Vault, session: str) -> list[Event]:
    return decoded(data(vault, session))

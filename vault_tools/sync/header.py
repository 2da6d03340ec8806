"""The one file on the remote that is not memory: its format, and whose pushes it holds."""

import json
import os
from contextlib import suppress

from vault_tools.system import clock

NAME = "sync.json"
FORMAT = 1
MAX_BYTES = 1_000_000
COLLISION_DAYS = 14


class Header:
    def __init__(self, data: bytes | None) -> None:
        """One that cannot be read holds no push, and so descends from nothing."""
        self.format = FORMAT
        self.pushes: dict[str, tuple[int, str]] = {}  # By machine: how many, and a random name.
        self.collisions: dict[str, str] = {}  # When, by a note's name.
        with suppress(
            ValueError, TypeError, KeyError, AttributeError, OverflowError, RecursionError
        ):
            stored = json.loads(data or b"")
            self.format = int(stored["format"])
            self.pushes = {name: (int(n), str(tag)) for name, (n, tag) in stored["pushes"].items()}
            times = stored["collisions"].items()
            self.collisions = {name: clock.parse(str(time), clock.stamp(0)) for name, time in times}

    def descends_from(self, earlier: "Header") -> bool:
        """Not so if the remote was emptied, replaced, or restored from a backup."""
        pairs = ((self.pushes.get(name, (0, "")), then) for name, then in earlier.pushes.items())
        return bool(earlier.pushes) and all(now == then or now[0] > then[0] for now, then in pairs)

    def next(self, machine: str, collided: set[str]) -> bytes:
        count = self.pushes.get(machine, (0, ""))[0]
        pushes = self.pushes | {machine: (count + 1, os.urandom(4).hex())}
        times = self.collisions | dict.fromkeys(collided, clock.stamp())
        recent = {n: t for n, t in times.items() if clock.age(t) < COLLISION_DAYS * clock.DAY}
        return json.dumps({"format": FORMAT, "pushes": pushes, "collisions": recent}).encode()

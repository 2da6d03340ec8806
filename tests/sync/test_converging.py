"""Whatever three machines do, and in whatever order they sync, they end with one memory.

People edit notes by hand, clocks are wrong, backups are put back, and syncs are killed. Every text
holds a word of its own, by which the end shows that it is there once, or nowhere.
"""

import json
import os
import random
import re
import shutil
import sys
import time
from contextlib import contextmanager
from pathlib import Path

import pytest
from clones import everything_on, objects, remote_for
from conftest import Repo

from vault_tools import vault as vaults
from vault_tools.capture import record, redaction
from vault_tools.erasure import forget
from vault_tools.memory import checkpoints, store
from vault_tools.sync import choose, run
from vault_tools.sync.state import Choices

FIRST_SEED = int(os.environ.get("SYNC_FIRST_SEED", 0))
SEEDS = range(FIRST_SEED, FIRST_SEED + int(os.environ.get("SYNC_SEEDS", 2)))
SCREEN = run.Screen(lambda _: None, lambda items, _: items)
WORD = r"walrus\d+x"  # Long enough not to occur by chance in a pack.
SKEWS = {"right": 0, "slow": -300, "fast": 86_400}


class Machine:
    """In this process, for speed."""

    def __init__(self, original, name, remote):
        self.repo = Repo(shutil.copytree(original.path, original.path.with_name(name)))
        self.skew = SKEWS[name]
        choose.remote(self.vault, choices := Choices(self.vault), str(remote))
        choices.save()

    @property
    def vault(self):
        return vaults.find(str(self.repo.path))

    @contextmanager
    def own_clock(self):
        nanoseconds, gmtime = time.time_ns, time.gmtime
        with pytest.MonkeyPatch.context() as patch:
            patch.setattr(time, "time_ns", lambda: nanoseconds() + self.skew * 10**9)
            patch.setattr(time, "time", lambda: time.time_ns() / 1e9)
            patch.setattr(time, "gmtime", lambda at=None: gmtime(time.time() if at is None else at))
            patch.setattr(redaction, "_last_microsecond", 0)
            yield

    def sync(self):
        return run.sync(self.vault, Choices(self.vault), SCREEN)

    def sync_until_killed(self, steps):
        """Sync in a process that dies just before it replaces its nth file."""
        child = os.fork()
        if child:
            os.waitpid(child, 0)
            return
        left = iter(range(steps))

        def count(event, _):
            if event == "os.rename" and next(left, None) is None:
                os._exit(0)

        sys.addaudithook(count)
        try:
            self.sync()
        finally:
            os._exit(0)

    def record(self, session, *events):
        lines = (json.dumps({"runtime": "x", "session": session} | event) for event in events)
        record.record(self.vault, "\n".join(lines))

    def sessions(self):
        with store.opened(self.vault) as catalog:
            return sorted(catalog.sessions(), key=lambda session: session.id)

    def text(self, pattern):
        paths = self.repo.path.glob(f".memory/{pattern}")
        return {path.name: path.read_text(encoding="utf-8") for path in paths}

    def memory(self):
        notes = self.text("sessions/*/*/*.md") | self.text("feedback/*.md") | self.text("runs/*.md")
        plain = {name: re.sub(r"(?m)^(machine|process): .*\n", "", notes[name]) for name in notes}
        return plain | self.text("journal/*.jsonl")

    def words(self):
        return set(re.findall(WORD, "".join(self.memory().values())))


class World:
    """The machines, their remote, and what must be true of each word in the end."""

    def __init__(self, repo, seed):
        self.chance = random.Random(seed)
        self.remote = remote_for(repo)
        self.machines = [Machine(repo, name, self.remote) for name in SKEWS]
        self.captured, self.typed = {}, {}  # The session of each word.
        self.gone = set()
        self.unsure = set()  # Typed in a turn, and so gone if another machine forgets that.
        self.closed = set()  # Sessions that were forgotten whole.
        self.backups = {}
        self.count = 0

    def word(self, kind, session):
        self.count += 1
        kind[f"walrus{self.count}x"] = session
        return f"walrus{self.count}x"

    def sync(self, machine, _):
        machine.sync()

    def kill(self, machine, _):
        if hasattr(os, "fork"):
            machine.sync_until_killed(self.chance.randrange(12))

    def work(self, machine, session):
        names = ["x:s0", "x:s1", f"x:s{self.count}", session.id if session else "x:s0"]
        name = self.chance.choice(names)
        request = self.chance.choice(["Never use floats for money.", "Add refunds."])
        if name in self.closed:
            return
        one, two, three, four = (self.word(self.captured, name) for _ in range(4))
        machine.record(
            name[2:],
            {"event": "prompt", "text": request},
            {"event": "command", "command": f"make {one}", "exit": 1},
            {"event": "edit", "paths": ["ledger.py"]},
            {"event": "note", "text": f"We chose {two}."},
            {"event": "answer", "text": f"The ledger has {three} now.\nIt rounds {four} down."},
        )

    def checkpoint(self, machine, _):
        checkpoints.save(machine.vault, "backfill", f"Row {self.chance.random()} is done.")

    def type(self, machine, session):
        word = self.word(self.typed, session.id)
        with open(session.path, "a", encoding="utf-8") as note:
            note.write(f"\n## Mine {self.count}\n\nI typed {word} here.\n")

    def remark(self, machine, session):
        note = Path(session.path)
        reports = re.findall(r"> It rounds .*\n", note.read_text("utf-8"))
        if reports:
            line, word = self.chance.choice(reports), self.word(self.typed, session.id)
            self.unsure.add(word)
            note.write_text(
                note.read_text("utf-8").replace(line, f"{line}\nAsk {word}.\n"), "utf-8"
            )

    def delete_line(self, machine, session):
        note = Path(session.path)
        lines = note.read_text("utf-8").splitlines(keepends=True)
        words = sorted(set(re.findall(WORD, "".join(lines))) & self.captured.keys())
        if words:
            word = self.chance.choice(words)
            note.write_text("".join(line for line in lines if word not in line), "utf-8")
            self.gone.add(word)

    def save_stale_buffer(self, machine, session):
        buffer = Path(session.path).read_bytes()
        self.work(machine, session)
        machine.sessions()
        Path(session.path).write_bytes(buffer)

    def drop_file(self, machine, session):
        machine.sync()
        paths = [machine.repo.path.glob(f".memory/{one}") for one in ("**/x-*.*", "runs/*.md")]
        found = sorted(path for some in paths for path in some)
        if found:
            self.chance.choice(found).unlink()
        machine.sync()

    def forget(self, machine, session):
        turn = self.chance.choice([None, *session.turns, *session.turns])
        before = machine.words()
        forget.item(machine.vault, f"{session.id}#{turn.number}" if turn else session.id)
        self.gone |= before - machine.words()
        self.closed.update([] if turn else [session.id])

    def back_up(self, machine, _):
        backup = machine.repo.path.with_name(f"backup{self.chance.random()}")
        for folder in (machine.repo.path, self.remote):
            shutil.copytree(folder, backup / folder.name)
        self.backups[machine] = backup

    def restore(self, machine, _):
        """Put back a machine, the remote or both, once another machine has all that they hold."""
        if machine not in self.backups:
            return self.back_up(machine, None)
        machine.sync()
        self.chance.choice([other for other in self.machines if other is not machine]).sync()
        for folder in self.chance.choice(
            [[machine.repo.path], [self.remote], [machine.repo.path, self.remote]]
        ):
            shutil.rmtree(folder)
            shutil.copytree(self.backups[machine] / folder.name, folder)

    def make_remote_anew(self, machine, _):
        shutil.rmtree(self.remote)
        machine.repo.git("init", "--bare", self.remote)

    def step(self):
        anywhere = [self.work] * 6 + [self.sync] * 7 + [self.kill] * 2 + [self.checkpoint]
        anywhere += [self.back_up, self.restore, self.make_remote_anew]
        in_a_note = [self.type, self.remark, self.forget, self.save_stale_buffer, self.drop_file]
        in_a_note += [self.delete_line] * 3
        machine = self.chance.choice(self.machines)
        with machine.own_clock():
            session = self.chance.choice(machine.sessions() or [None])
            action = self.chance.choice(anywhere + in_a_note if session else anywhere)
            print(machine.repo.path.name, action.__name__, session and session.id, self.count)
            action(machine, session)


@pytest.mark.parametrize("seed", SEEDS)
def test_three_machines_end_with_every_text_that_was_not_taken_out_once(repo, seed):
    world = World(repo, seed)
    machines = world.machines
    for _ in range(50):
        world.step()
    for machine in machines * 2 + machines[:2]:
        machine.sync()

    first, *others = (machine.memory() for machine in machines)
    assert others == [first, first]
    assert [machine.sync()[:2] for machine in machines] == [({}, {})] * 3
    journals = "".join(machines[0].text("journal/*.jsonl").values())
    notes = "".join(machines[0].text("sessions/*/*/*.md").values())
    kept = machines[0].sessions()
    reports = "".join(turn.report for session in kept for turn in session.turns)
    for word, owner in (world.captured | world.typed).items():
        if word not in world.gone and owner not in world.closed:
            counts = (journals.count(word), notes.count(word))
            allowed = [(1, 1)] if word in world.captured else [(0, 1)]
            assert counts in allowed + [(0, 0)] * (word in world.unsure), word
    assert [word for word in world.typed if word in reports] == []
    for session in kept:
        numbers = [turn.number for turn in session.turns]
        assert len(set(numbers)) == len(numbers)
    assert all(text.count("Row") == 1 for text in machines[0].text("runs/*.md").values())
    everywhere = b"".join(everything_on(one.repo) for one in machines)
    everywhere += objects(world.remote, reachable=True)
    assert [word for word in world.gone if word.encode() in everywhere] == []

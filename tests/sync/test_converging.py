"""Whatever three machines do, and in whatever order they sync, they end with one memory."""

import json
import os
import random
import re
import shutil

import pytest
from clones import everything_on, objects, remote_for
from conftest import Repo

from vault_tools import vault as vaults
from vault_tools.capture import record
from vault_tools.erasure import forget
from vault_tools.memory import store
from vault_tools.sync import choose, lines, run
from vault_tools.sync.state import Choices

SEEDS = range(int(os.environ.get("SYNC_SEEDS", 2)))
SCREEN = run.Screen(lambda _: None, lambda items, _: items)
WORD = r"walrus\d+x"  # Long enough not to occur by chance in a pack.


class Machine:
    """In this process, for speed."""

    def __init__(self, original, name, remote):
        self.repo = Repo(shutil.copytree(original.path, original.path.with_name(name)))
        self.vault = vaults.find(str(self.repo.path))
        self.choices = Choices(self.vault)
        choose.remote(self.vault, self.choices, str(remote))

    def sync(self):
        return run.sync(self.vault, self.choices, SCREEN)

    def record(self, session, time, *events):
        shared = {"runtime": "x", "session": session, "time": time}
        named = (shared | {"event": kind, "text": words} for kind, words in events)
        record.record(self.vault, "\n".join(map(json.dumps, named)))

    def sessions(self):
        with store.opened(self.vault) as catalog:
            return sorted(catalog.sessions(), key=lambda session: session.id)

    def text(self, pattern):
        paths = self.repo.path.glob(f".memory/{pattern}")
        return {path.name: path.read_text(encoding="utf-8") for path in paths}

    def memory(self):
        notes = self.text("sessions/*/*/*.md") | self.text("feedback/*.md")
        plain = {name: re.sub(r"(?m)^(machine|process): .*\n", "", notes[name]) for name in notes}
        return plain | self.text("journal/*.jsonl")


def forget_words(machine, session, turn):
    """Forget a session or a turn, and return the words that go with it."""
    before = set(re.findall(WORD, "".join(machine.memory().values())))
    forget.item(machine.vault, f"{session.id}#{turn.number}" if turn else session.id)
    return before - set(re.findall(WORD, "".join(machine.memory().values())))


@pytest.mark.parametrize("seed", SEEDS)
def test_three_machines_end_with_every_event_that_was_not_forgotten_once(repo, seed):
    chance, remote = random.Random(seed), remote_for(repo)
    machines = [Machine(repo, name, remote) for name in "abc"]
    recorded, typed, gone, closed = {}, {}, set(), set()
    for step in range(45):
        machine, word = chance.choice(machines), f"walrus{step}x"
        action = chance.choice(["work"] * 4 + ["sync"] * 4 + ["edit", "edit", "rule", "forget"])
        session = chance.choice(machine.sessions() or [None])
        name = f"s{chance.randrange(step // 8 + 2)}"
        if action == "sync":
            machine.sync()
        elif action in ("work", "rule") and f"x:{name}" not in closed:
            asked = "Never use floats for money." if action == "rule" else "Add billing refunds."
            time = f"2026-03-09T12:00:{step:02}"
            machine.record(name, time, ("prompt", asked), ("answer", f"The ledger has {word} now."))
            recorded[word] = f"x:{name}"
        elif action == "edit" and session:
            with open(session.path, "a", encoding="utf-8") as note:
                note.write(f"\n## Mine {step}\n\nI typed {word} here.\n")
            typed[word] = session.id
        elif action == "forget" and session:
            turn = chance.choice([None, *session.turns])
            gone |= forget_words(machine, session, turn)
            closed.update([] if turn else [session.id])
    for machine in machines + machines[:2]:
        machine.sync()

    first, *others = (machine.memory() for machine in machines)
    assert others == [first, first]
    assert [machine.sync()[:2] for machine in machines] == [({}, {})] * 3
    journals = "".join(machines[0].text("journal/*.jsonl").values())
    kept = machines[0].sessions()
    reports = "".join(turn.report for session in kept for turn in session.turns)
    memos = "".join(memo.text for one in kept for part in one.parts for memo in part.memos)
    for word, owner in (recorded | typed).items():
        if word not in gone and owner not in closed:
            expected = (1, 1, 0) if word in recorded else (0, 0, 1)
            assert tuple(text.count(word) for text in (journals, reports, memos)) == expected, word
    everywhere = b"".join(everything_on(one.repo) for one in machines)
    everywhere += objects(remote, reachable=True)
    assert [word for word in gone if word.encode() in everywhere] == []


@pytest.mark.parametrize("seed", range(3))
def test_merged_lines_hold_what_either_side_wrote_and_merge_again_to_the_same(seed):
    chance = random.Random(seed)

    def edited(base, side):
        version = list(base)
        for number in range(chance.randrange(4)):
            at = chance.randrange(len(version) + 1)
            version[at : at + chance.randrange(2)] = [f"{side}{number}"] * chance.randrange(2)
        return version

    for _ in range(300):
        base = [chance.choice(["", f"line{number}"]) for number in range(chance.randrange(8))]
        ours, theirs = edited(base, "ours"), edited(base, "theirs")
        merged = lines.merged(base, ours, theirs).lines
        wanted = {
            line for line in ours + theirs if line not in base or (line in ours and line in theirs)
        }
        assert sorted(filter(None, merged)) == sorted(wanted - {""})
        again = lines.merged(base, merged, theirs).lines
        assert list(filter(None, again)) == list(filter(None, merged))

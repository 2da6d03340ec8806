"""Wrong clocks, backups, lost files and stale editors neither lose nor revive anything."""

import shutil
import time

import pytest
from clones import clone, everything_on, objects, remote_for, work


@pytest.fixture
def remote(repo):
    return remote_for(repo)


@pytest.fixture
def laptop(repo, remote):
    work(repo, "walrus")
    repo.run("sync", "--remote", remote, "--name", "laptop")
    return repo


@pytest.fixture
def desktop(laptop, remote):
    return clone(laptop, "desktop", remote)


def sync(*machines):
    return [machine.json("sync") for machine in machines]


def dated(seconds):
    return time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(time.time() + seconds))


def turn(machine, session, name, **fields):
    events = (
        ("prompt", f"Add the {name} export to billing."),
        ("answer", f"The {name} export is in."),
    )
    machine.record(session, events[0], {"event": "edit", "paths": [name]}, events[1], **fields)


def reports(machine, session="x:walrus"):
    return {one["turn"]: one["text"] for one in machine.json("show", session)["turns"]}


def put_back(backup, folder):
    shutil.rmtree(folder)
    shutil.copytree(backup, folder)


def test_work_that_follows_a_session_from_the_future_leads_the_block(repo):
    turn(repo, "1", "heron", time=dated(86_400))
    turn(repo, "2", "otter")
    shutil.rmtree(repo.path / ".memory/cache")

    block = repo.out("resume")

    assert "Goal: Add the otter export" in block
    assert block.index("The otter export is in") < block.index("The heron export is in")


def test_work_on_a_slow_clock_follows_what_that_machine_had_seen(laptop, desktop):
    turn(desktop, "2", "otter", time=dated(-300))
    sync(desktop, laptop)

    assert all("Goal: Add the otter export" in one.out("resume") for one in (laptop, desktop))


def test_old_work_that_is_recorded_late_does_not_lead(laptop, desktop):
    turn(desktop, "2", "otter", time=dated(-86_400))

    assert "Goal: Add walrus" in desktop.out("resume")


@pytest.mark.parametrize("erasure", ["forget x:walrus", "prune --older-than 0d --all --yes"])
def test_a_slow_clock_does_not_erase_a_session_that_begins_anew(laptop, desktop, erasure):
    time.sleep(1)  # `prune` goes by the second.
    laptop.run(*erasure.split())
    sync(laptop, desktop)

    turn(desktop, "walrus", "heron", time=dated(-300))
    sync(desktop, laptop, desktop)

    assert reports(laptop) == reports(desktop) == {1: "The heron export is in."}


def test_turns_added_on_both_keep_their_drafts_and_their_provenance(laptop, desktop):
    turn(laptop, "walrus", "heron")
    turn(desktop, "walrus", "otter")
    desktop.run("draft", "x:walrus#2", "--as", "note", "--title", "Otters", "--body", "They swim.")
    desktop.run("promote", "x:walrus#2", "--as", "decision")
    sync(laptop, desktop, laptop)

    assert reports(laptop) == reports(desktop) and "otter" in reports(laptop)[3]
    assert [row["provenance"] for row in desktop.json("audit")] == ["replayable"]
    (draft,) = laptop.path.glob(".memory/drafts/**/*.md")
    assert laptop.json("show", draft.stem)["sources"] == ["x:walrus#3"]
    laptop.run("forget", "x:walrus#3")
    assert b"otter" not in laptop.stored() and "heron" in reports(laptop)[2]


def test_a_deleted_line_leaves_the_remote_and_the_other_machine(laptop, desktop, remote):
    laptop.record("walrus", ("answer", "Refunds are in.\nThe customer is Marrowgate."))
    sync(laptop, desktop)
    desktop.run("search", "Marrowgate")
    turn(desktop, "walrus", "otter")

    laptop.edit(laptop.note_of("x:walrus"), "> The customer is Marrowgate.\n", "")
    sync(laptop, desktop, laptop)

    everywhere = everything_on(laptop) + everything_on(desktop) + objects(remote)
    assert b"marrowgate" not in everywhere.lower()
    assert list(reports(desktop).values())[1:] == ["Refunds are in.", "The otter export is in."]


def test_a_buffer_from_before_a_sync_loses_nothing_that_the_sync_brought(laptop, desktop):
    note = laptop.note_of("x:walrus")
    turn(laptop, "walrus", "heron")
    laptop.write(note, laptop.read(note) + "\n## Mine\n\nAsk Quillfeather.\n")
    turn(desktop, "walrus", "otter")
    buffer = desktop.read(note)
    sync(laptop, desktop)

    desktop.write(note, buffer.replace("The otter export is in", "The otter export is half done"))
    sync(desktop, laptop)

    for machine in (laptop, desktop):
        assert list(reports(machine).values())[1:] == [
            "The heron export is in.",
            "The otter export is half done.",
        ]
        assert machine.read(note).count("Ask Quillfeather.") == 1


def test_a_file_that_goes_missing_comes_back_and_one_that_was_ended_does_not(laptop, desktop):
    laptop.run("draft", "x:walrus", "--as", "note", "--title", "Tusks", "--body", "They are long.")
    laptop.run("profile", "claude", "--notes", "Answer in Breton.")
    for name in ("backfill", "reindex"):
        laptop.run("checkpoint", name, "rows up to 1000")
    sync(laptop, desktop)

    laptop.run("checkpoint", "reindex", "--done")
    for pattern in ("drafts/*.md", "profiles/*.md", "runs/*.md", "sessions/*/*/*.md"):
        for path in laptop.path.glob(f".memory/{pattern}"):
            path.unlink()
    sync(laptop, desktop)

    for machine in (laptop, desktop):
        assert machine.holds("They are long.") and machine.holds("Breton") and reports(machine)
        assert [one["name"] for one in machine.json("checkpoint")] == ["backfill"]


def test_a_restored_machine_and_remote_lose_nothing_that_another_holds(laptop, desktop, remote):
    folders = (laptop.path, remote)
    laptop.run("profile", "claude", "--notes", "Be brief.")
    sync(laptop, desktop)
    backups = [shutil.copytree(one, one.with_name(f"{one.name}.bak")) for one in folders]
    laptop.run("profile", "claude", "--notes", "Answer in Breton.")
    turn(laptop, "walrus", "heron")
    sync(laptop, desktop)

    for backup, folder in zip(backups, folders, strict=True):
        put_back(backup, folder)
    for name in ("otter", "ibis"):
        turn(laptop, "walrus", name)
        sync(laptop)
    sync(desktop, laptop)

    for machine in (laptop, desktop):
        assert machine.json("profile", "claude")["notes"] == "Answer in Breton."
        assert len(set(reports(machine).values())) == 4


def test_notes_put_back_from_a_backup_delete_no_later_turn(laptop, desktop):
    folders = [laptop.path / ".memory" / name for name in ("sessions", "journal", "cache")]
    backups = [shutil.copytree(one, laptop.path.with_name(one.name)) for one in folders]
    turn(laptop, "walrus", "heron")
    sync(laptop)

    for backup, folder in zip(backups, folders, strict=True):
        put_back(backup, folder)
    sync(laptop, desktop)

    assert len(reports(laptop)) == len(reports(desktop)) == 2


def test_a_remote_refilled_by_a_machine_that_was_behind_revives_nothing(laptop, desktop, remote):
    note = laptop.note_of("x:walrus")
    laptop.write(note, laptop.read(note) + "\n## Mine\n\nAsk Quillfeather.\n")
    laptop.run("checkpoint", "backfill", "rows up to 1000")
    sync(laptop, desktop)
    laptop.edit(note, "Ask Quillfeather.", "Nobody to ask.")
    laptop.run("checkpoint", "backfill", "--done")
    sync(laptop)

    shutil.rmtree(remote)
    remote_for(laptop)
    sync(desktop, laptop, desktop)

    for machine in (laptop, desktop):
        assert not machine.holds("Quillfeather") and machine.json("checkpoint") == []


def test_a_checkpoint_that_both_have_set_has_the_later_value(laptop, desktop):
    laptop.run("checkpoint", "backfill", "rows up to 1000")
    sync(laptop, desktop)
    laptop.run("checkpoint", "backfill", "rows up to 2000")
    (path,) = laptop.path.glob(".memory/runs/*.md")
    laptop.edit(path, "updated: 20", "updated: 19")
    desktop.run("checkpoint", "backfill", "rows up to 9000")

    assert [one["conflicts"] for one in sync(desktop, laptop, desktop)] == [[], [], []]

    for machine in (laptop, desktop):
        assert [one["text"] for one in machine.json("checkpoint")] == ["rows up to 9000"]


def test_a_tag_in_one_turn_hides_no_other_but_a_persons_span_does(laptop, remote):
    laptop.record("walrus", ("answer", "Run ssh -i <private key> deploy@host from the office."))
    turn(laptop, "walrus", "heron")
    laptop.record("walrus", ("answer", "End it with `</private>` on any line."))
    note = laptop.note_of("x:walrus")
    mine = "\n## Mine\n\n<private>\nplum\n\n> quoted plum\n\n</private>\nIn the open.\n"
    laptop.write(note, laptop.read(note) + mine)
    sync(laptop)

    desktop = clone(laptop, "desktop", remote)

    assert reports(desktop) == reports(laptop) and "In the open." in desktop.read(note)
    assert b"plum" not in objects(remote)
    assert [(one["sent"], one["received"]) for one in sync(desktop, laptop)] == [(0, 0)] * 2


def test_a_dropped_note_whose_session_goes_on_loses_no_typing(laptop, desktop):
    note = laptop.note_of("x:walrus")
    laptop.edit(note, "The walrus is in.\n", "The walrus is in.\n> Quillfeather disagrees.\n")
    laptop.run("dismiss", "x:walrus")
    sync(laptop, desktop)

    (laptop.path / note).unlink()
    turn(laptop, "walrus", "heron")
    sync(laptop, desktop)

    for machine in (laptop, desktop):
        shown = machine.json("show", "x:walrus")
        assert "Quillfeather" in str(shown["notes"]) and shown["review"] == "dismissed"
        assert list(reports(machine).values()) == ["The walrus is in.", "The heron export is in."]

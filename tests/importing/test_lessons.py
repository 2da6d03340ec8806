"""What Claude Code writes in its own memory folder is taken in, and stays under our rules."""

import json
import os
import re

import pytest

RULE = "Add a walrus changeset to every pull request."
INDEX = """\
# Memory

- [Changesets](changesets.md) — one for each pull request

## Preferences
- Always use pnpm, never npm.

## Storage
- We chose SQLite over Postgres for the queue, since it needs no server.
- The queue's file is `var/jobs.db`:
  ```
  # in development
  - var/dev.db
  ```
"""


def lesson(body=RULE, kind="feedback", description="Changesets go with pull requests"):
    return f"---\nname: changesets\ndescription: {description}\ntype: {kind}\n---\n\n{body}\n"


def write(repo, content, name="changesets.md", root=None):
    folder = re.sub(r"[^a-zA-Z0-9]", "-", str(root or repo.path))
    return repo.write(repo.home / ".claude/projects" / folder / "memory" / name, content)


def written_by(agent, content, name="changesets.md"):
    file = write(agent.repo, content, name)
    agent.tool("Write", {"file_path": str(file), "content": content}, {})


def queued(repo):
    return [item for item in repo.json("review") if item["kind"] == "note"]


def test_a_lesson_is_imported_once_redacted_and_its_file_is_left_alone(repo):
    file = write(repo, lesson(f"{RULE} The bot has password=Zk81vvQp77x. <private>Ibis</private>"))
    write(repo, lesson("Feed the heron."), root=repo.path.parent / "other")
    before = file.read_bytes(), file.stat().st_mtime_ns
    assert repo.json("import", "--dry-run")["lessons"] == 1 and not repo.holds("walrus")
    assert "1 lesson" in repo.out("import") and repo.json("import")["lessons"] == 0
    (item,) = repo.json("review")
    assert (item["title"], item["as"]) == ("Changesets go with pull requests", "preference")
    assert [hit["id"] for hit in repo.json("search", "walrus")] == [item["id"]]
    assert "# Lessons from the memory of claude\n" in repo.read(item["path"])
    assert not any(map(repo.holds, ("Zk81vvQp77x", "Ibis", "heron")))
    assert (file.read_bytes(), file.stat().st_mtime_ns) == before
    assert "No work to resume" in repo.out("resume") and repo.json("list", "sessions") == []


@pytest.mark.parametrize(
    "content",
    [
        "\ufeff" + lesson().replace("\n", "\r\n"),
        lesson().replace("type:", "metadata:\n  type:"),
        lesson(description="Changesets go with pull requests: all of them"),
    ],
)
def test_a_file_is_read_however_it_was_saved(repo, content):
    write(repo, content)
    repo.run("import")
    (item,) = queued(repo)
    assert item["as"] == "preference" and item["text"].startswith("Changesets go with pull")
    assert item["text"].endswith(RULE)


def test_only_rules_and_decisions_await_review_and_all_is_searched(repo):
    write(repo, INDEX, "MEMORY.md")
    write(repo, lesson("Alerts are on the pelican board.", "reference", "Alerts"), "alerts.md")
    assert repo.json("import")["lessons"] == 4
    assert {item["text"][:24]: item["as"] for item in queued(repo)} == {
        "Always use pnpm, never n": "preference",
        "Storage: We chose SQLite": "decision",
    }
    assert repo.json("search", "pelican") and repo.json("search", "dev.db")


def test_a_changed_file_replaces_its_earlier_version(repo):
    write(repo, lesson())
    write(repo, INDEX, "MEMORY.md")
    repo.run("import")
    repo.run("search", "walrus")
    write(repo, lesson(RULE.replace("walrus", "narwhal")))
    write(repo, INDEX.replace("pnpm", "yarn"), "MEMORY.md")
    assert repo.json("import")["lessons"] == 2
    assert len(queued(repo)) == 3 and not repo.holds("walrus") and not repo.holds("pnpm")


def test_a_lesson_is_taken_in_at_the_end_of_its_turn_and_an_older_one_waits_for_import(repo):
    os.utime(write(repo, lesson("Feed the heron."), "old.md"), (1e9, 1e9))
    agent = repo.agent("claude", "a1")
    for animal in ("walrus", "narwhal"):
        agent.prompt("Remember what goes with a pull request.")
        written_by(agent, lesson(RULE.replace("walrus", animal)))
        agent.answer("I have saved that.")
        (item,) = queued(repo)
        assert animal in item["text"] and not repo.holds("heron")
    assert not repo.json("search", "walrus")


def test_another_agent_is_told_of_a_lesson_on_its_subject(repo):
    write(repo, lesson())
    repo.run("import")
    repo.record("1", ("prompt", "Write the changeset for the new importer."))
    write(repo, "---\ntype: feedback\n---\nRound refunds half to even.\n", "rounding.md")
    repo.run("import")
    assert RULE in repo.out("resume") and "half to even" not in repo.out("resume")
    repo.record("2", ("prompt", "Add partial refunds to the billing API."))
    assert RULE not in repo.out("resume") and "half to even" in repo.out("resume")


@pytest.mark.parametrize("what", ["id", "session"])
def test_a_forgotten_lesson_does_not_come_back_even_in_other_words(repo, what):
    write(repo, lesson())
    repo.run("import")
    repo.run("forget", queued(repo)[0][what])
    repo.run("import")
    write(repo, lesson(f"{RULE} Really."))
    repo.run("import")
    assert not repo.holds("walrus")


def test_forgetting_one_lesson_of_a_file_leaves_the_others_to_grow(repo):
    write(repo, INDEX, "MEMORY.md")
    repo.run("import")
    repo.run("forget", next(item["id"] for item in queued(repo) if "pnpm" in item["text"]))
    repo.write(".vault-memory.toml", 'wiki = "wiki"\nredact = ["never"]\n')
    write(repo, f"{INDEX}- Jobs are retried by the osprey worker.\n", "MEMORY.md")
    assert repo.json("import")["lessons"] == 1
    assert not repo.holds("pnpm") and repo.holds("osprey") and repo.holds("SQLite")


def test_a_persons_dismissal_and_rewording_last(repo):
    write(repo, lesson())
    repo.run("import")
    (item,) = queued(repo)
    repo.edit(item["path"], "walrus ", "")
    repo.run("import")
    assert len(queued(repo)) == 1 and not repo.holds("walrus")
    repo.run("dismiss", item["id"])
    write(repo, lesson("Add a narwhal changeset."))
    repo.run("import")
    assert queued(repo) == [] and repo.json("search", "narwhal")


@pytest.mark.parametrize("is_taken_in", [True, False])
def test_a_forgotten_conversation_takes_its_lessons(repo, is_taken_in):
    agent = repo.agent("claude", "a1")
    agent.prompt("Remember what goes with a pull request.")
    written_by(agent, lesson())
    if is_taken_in:
        agent.answer("I have saved that.")
    repo.run("forget", "--this-session", env=agent.env)
    repo.run("import")
    assert not repo.holds("walrus")


@pytest.mark.parametrize("how", ["clone", "shell", "no hook"])
def test_what_was_written_while_capture_was_off_never_comes_in(repo, how):
    os.utime(write(repo, INDEX, "MEMORY.md"), (1e9, 1e9))
    repo.run("import")
    agent = repo.agent("claude", "a1")
    if how == "shell":
        agent.env["VAULT_MEMORY"] = "off"
    else:
        repo.run("off")
    secret = f"{INDEX}- The takeover is called Kestrel.\n"
    if how == "no hook":
        write(repo, secret, "MEMORY.md")
    else:
        agent.prompt("Remember the takeover.")
        written_by(agent, secret, "MEMORY.md")
        agent.answer("I have saved that.")
    repo.run("on")
    repo.run("import")
    later = repo.agent("claude", "b2")
    later.prompt("Remember who retries jobs.")
    written_by(later, f"{secret}- Jobs are retried by the osprey worker.\n", "MEMORY.md")
    later.answer("I have saved that.")
    assert not repo.holds("Kestrel") and repo.holds("osprey") and repo.holds("pnpm")


def test_none_is_kept_with_metadata_only(repo):
    repo.write(".vault-memory.toml", 'wiki = "wiki"\ncapture = "metadata"\n')
    agent = repo.agent("claude", "a1")
    agent.prompt("Remember what goes with a pull request.")
    written_by(agent, lesson())
    agent.answer("I have saved that.")
    repo.run("import")
    assert not repo.holds("walrus")


def test_the_folder_of_another_project_with_a_like_name_stays_out(repo):
    other = f"{repo.path.parent}-{repo.path.name}"
    file = write(repo, lesson(), root=other)
    assert file == write(repo, lesson())
    repo.write(file.parent.parent / "s.jsonl", json.dumps({"cwd": str(other)}) + "\n")
    assert repo.json("import")["lessons"] == 0


def test_a_folder_that_the_projects_own_settings_name_is_read(repo):
    repo.write(repo.home / "kept/changesets.md", lesson())
    repo.write(".claude/settings.local.json", json.dumps({"autoMemoryDirectory": "~/kept"}))
    assert repo.json("import")["lessons"] == 1


def test_pruned_lessons_stay_out_and_their_file_may_gain_new_ones(repo):
    old = "# Memory\n- The walrus server listens on port 8123.\n"
    os.utime(write(repo, old, "MEMORY.md"), (1e9, 1e9))
    repo.run("import")
    repo.run("prune", "--older-than", "90d", "--yes")
    assert repo.json("import")["lessons"] == 0
    write(repo, f"{old}- The heron queue needs Redis.\n", "MEMORY.md")
    assert repo.json("import")["lessons"] == 1 and not repo.holds("walrus")

    (hit,) = repo.json("search", "heron")
    repo.run("forget", hit["id"].partition("#")[0])
    write(repo, f"{old}- The osprey worker retries jobs.\n", "MEMORY.md")
    assert repo.json("import")["lessons"] == 0


@pytest.mark.parametrize("form", ["* {}\n", lesson("{}", "project", "The takeover")])
def test_a_line_written_while_capture_was_off_stays_out_of_any_file(repo, form):
    secret = "The takeover is called Kestrel."
    repo.run("off")
    written_by(repo.agent("claude", "a1"), lesson(f"- {secret}", "feedback", "A deal"), "deal.md")
    repo.run("on")
    later = repo.agent("claude", "b2")
    later.prompt("Tidy your memory.")
    written_by(later, form.format(secret), "moved.md")
    written_by(later, lesson(), "new.md")
    later.answer("It is tidy.")
    assert not repo.holds("Kestrel")
    assert [item["as"] for item in queued(repo) if RULE in item["text"]] == ["preference"]


@pytest.mark.parametrize(
    ("command", "stays"),
    [("rm {0}/{1}", False), ("cd {0} && rm -f '{1}'", False), ("cat {0}/{1}", True)],
)
def test_a_lesson_goes_with_its_file_only_if_the_agent_deleted_that(repo, command, stays):
    file = write(repo, lesson())
    repo.run("import")
    agent = repo.agent("claude", "a1")
    agent.prompt("That lesson is wrong.")
    file.unlink()
    agent.shell(command.format(file.parent, file.name))
    agent.answer("It is gone.")
    assert bool(repo.json("search", "walrus")) == stays
    write(repo, lesson())
    repo.run("import")
    assert len(queued(repo)) == 1

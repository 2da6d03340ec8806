"""A private span that the agent opens in a remark runs across the rest of its turn."""

import itertools
import json
import random

import pytest

from vault_tools import vault
from vault_tools.capture import pauses
from vault_tools.redact.private import Remarks
from vault_tools.runtimes import raw
from vault_tools.runtimes.claude.hooks import Hooks

SECRET = "Quillfeather"


def run(agent, command, *, hooked):
    agent.tool("Bash", {"command": command}, "")
    if hooked:
        call = {"tool_name": "Bash", "tool_input": {"command": command}, "tool_response": {}}
        agent.fire("PostToolUse", **call)


@pytest.mark.parametrize("way", ["hooks", "import"])
@pytest.mark.parametrize("closed_in", ["remark", "answer", "nothing"])
def test_remarks_tool_calls_and_the_answer_inside_it_are_not_kept(repo, claude, way, closed_in):
    hooked = way == "hooks"
    ask, answer = (claude.prompt, claude.answer) if hooked else (claude.asked, claude.say)
    ask("Work out the pay rises.")
    run(claude, "ls before", hooked=hooked)
    claude.work("Here are the figures. <Private>I am reading the sheet.", output="x" * 300_000)
    run(claude, f"grep {SECRET} pay.csv", hooked=hooked)
    claude.work(f"{SECRET} gets 9 percent." + ("</private>" if closed_in == "remark" else ""))
    run(claude, "ls after", hooked=hooked)
    inside = {"remark": "", "answer": f"{SECRET} is done.</private>", "nothing": SECRET}
    answer(f"{inside[closed_in]} The sheet is up to date.")
    ask("Add the totals.")
    answer("The totals are in.")
    if not hooked:
        repo.run("import", claude.path)

    assert not repo.holds(SECRET) and repo.holds("ls before") and repo.holds("The totals are in.")
    assert repo.holds("ls after") == (closed_in == "remark")
    assert repo.holds("up to date") == (closed_in != "nothing")


def test_a_client_that_writes_each_text_twice_opens_it_once(repo, client):
    codex = client("codex")
    codex.prompt()
    codex.work("<private>I am reading the sheet.")
    codex.answer(f"{SECRET} gets 9 percent.</private> The sheet is up to date.")
    assert not repo.holds(SECRET) and repo.holds("up to date")


@pytest.mark.parametrize("has_file", [True, False])
def test_a_tools_hook_waits_for_a_remark_that_is_written_late(repo, claude, monkeypatch, has_file):
    def write_at_last(seconds):
        claude.say("<private>I am reading the sheet.", next_call="toolu_7")

    claude.prompt()
    if not has_file:  # A new session's transcript is made at its first write.
        claude.path.unlink()
    monkeypatch.setattr(pauses.time, "sleep", write_at_last)
    adapter = Hooks({"tool_use_id": "toolu_7"}, "PostToolUse")
    command = raw.Command(f"grep {SECRET} pay.csv")
    kept = pauses.outside_private(vault.find(str(repo.path)), "claude:a1", adapter, [command])
    assert kept == ([], True)


def test_a_note_or_a_commit_inside_it_is_not_kept(repo, claude):
    claude.prompt()
    claude.work("<private>I am reading the sheet.")
    repo.run("note", f"{SECRET} gets 9 percent.", env=claude.agent.env, code=1)
    claude.agent.commit(f"Raise {SECRET}", "pay.csv")
    assert not repo.holds(SECRET)


def test_a_client_may_send_its_remarks_along(repo):
    common = {"session_id": "o1", "remarks": ["<private>I am reading the sheet."]}
    call = {"tool": "bash", "args": {"command": f"grep {SECRET} pay.csv"}}
    for name, fields in (
        ("tool.execute.after", {"input": call}),
        ("session.idle", {"text": SECRET}),
    ):
        repo.run(
            "hook", "opencode", input=json.dumps({"hook_event_name": name, **common, **fields})
        )
    assert not repo.holds(SECRET) and repo.json("status")["failures"] == []


def test_it_outlasts_a_compaction_and_a_kill(repo, claude):
    claude.prompt()
    claude.work("<private>I am reading the sheet.")
    claude.fire("PreCompact")
    claude.work(f"{SECRET} gets 9 percent.")
    run(claude, f"grep {SECRET} pay.csv", hooked=True)
    claude.kill()
    repo.run("resume")
    assert not repo.holds(SECRET)


def test_it_holds_where_only_metadata_is_captured(repo, claude):
    repo.write(".vault-memory.toml", 'wiki = "wiki"\ncapture = "metadata"\n')
    claude.prompt()
    claude.work("<private>I am reading the sheet.")
    run(claude, f"grep {SECRET} pay.csv", hooked=True)
    assert not repo.holds(SECRET)


def test_a_mention_or_a_tag_in_a_tools_output_opens_none(repo, claude):
    claude.prompt()
    claude.work("Text in `<private>` is not stored.", output="<private> in a file")
    run(claude, "ls after", hooked=True)
    claude.answer("It ends at `</private>`, and the manual says so.")
    assert repo.holds("ls after") and repo.holds("It ends at")


def test_with_no_transcript_a_closing_tag_hides_what_stands_before_it(repo):
    repo.record("1", ("answer", f"{SECRET} gets 9 percent.</private> The sheet is up to date."))
    assert not repo.holds(SECRET) and repo.holds("up to date")


def test_it_runs_from_one_answer_into_the_next_of_the_same_turn(repo):
    for text in ("<private>I am reading the sheet.", f"{SECRET} gets 9 percent."):
        payload = {"hook_event_name": "afterAgentResponse", "conversation_id": "c1", "text": text}
        repo.run("hook", "cursor", input=json.dumps(payload))
    assert not repo.holds(SECRET)


@pytest.mark.parametrize("seed", range(3))
def test_however_a_turn_is_cut_into_remarks_the_same_words_are_hidden(seed):
    chance = random.Random(seed)
    for _ in range(200):
        words, depth = [], 0
        for number in range(20):
            step = chance.choice([1, -1, 0, 0] if depth else [1, 0, 0, 0])
            depth += step
            tag = {1: "<private>", -1: "</private>", 0: ""}[step]
            words.append(f"{tag}{'in' if depth else 'out'}{number}")
        cuts = [0, *sorted(chance.sample(range(1, 20), 5)), 20]
        remarks = Remarks()
        texts = (" ".join(words[start:end]) for start, end in itertools.pairwise(cuts))
        kept = " ".join(map(remarks.hidden, texts))
        assert "in" not in kept and kept.count("out") == " ".join(words).count("out")

"""What the installed git hooks remember of commits, merges, branches and rewritten history."""

import json
import re

import pytest
from conftest import WINDOWS, Repo
from replay import once

TOKEN = "gh" + "p_" + "aB3dE5gH7jK9mN1pQ2sT4vW6yZ8bC0eF2hJ4"
NO_EDITOR = {"GIT_EDITOR": "true"}
NO_HOOKS = {"GIT_CONFIG_PARAMETERS": "'core.hooksPath'=''"}


def notes(repo):
    return {s["id"]: repo.read(s["path"]) for s in repo.json("list", "sessions")}


def listed(note):
    return re.findall(r"^- `([0-9a-f]{7})[0-9a-f]*`", note, re.MULTILINE)


def remembered(repo):
    """The commits that the session notes point at, with any repeats."""
    return sorted(commit for note in notes(repo).values() for commit in listed(note))


def history(repo, *revisions):
    return sorted(commit[:7] for commit in repo.git("rev-list", *revisions).split())


def head(repo):
    return repo.git("rev-parse", "HEAD")[:7]


def facts(repo, commit):
    shown = repo.json("show", commit)
    return shown["subject"], shown["branch"], shown["files"]


def unseen(repo, subject, *paths):
    """A commit that someone else made."""
    return repo.commit(subject, *paths, env=NO_HOOKS)


@pytest.fixture
@once
def diverged(repo):
    """On `feat`, two commits ahead of a `main` that has moved on too."""
    repo.git("branch", "feat")
    unseen(repo, "Upstream", "upstream.py")
    repo.git("switch", "feat", env=NO_HOOKS)
    repo.commit("Add the model", "model.py")
    repo.commit("Add the view", "view.py")


# Commits


def test_a_commit_is_kept_with_its_subject_files_and_branch_but_no_content(repo):
    repo.git("switch", "-c", "feat/refunds")
    repo.write("billing/refund.py", "CONTENT_OF_THE_FILE = 1\n")
    commit = repo.commit("Add refunds", "docs/refunds.md")
    files = ["billing/refund.py", "docs/refunds.md"]
    assert facts(repo, commit) == ("Add refunds", "feat/refunds", files)
    assert f"{commit} Add refunds" in repo.out("resume")
    assert b"CONTENT_OF_THE_FILE" not in repo.stored()
    assert repo.git("status", "--porcelain") == ""


@pytest.mark.parametrize(
    ("subject", "branch", "file"),
    [
        ("Gère l'été 日本語 🎉", "été/日本", "Café menu/日本.md"),
        ("fix: `a`; files `b`", "1234e56", "wiki/Salt, flour; water.md"),
        ('# "Quoted" [[link]] {{ 7 * 7 }} <b>', "no#'yes'" if WINDOWS else 'no#"yes"', "-rf"),
    ],
)
def test_awkward_names_come_back_unchanged(repo, subject, branch, file):
    repo.git("switch", "-c", branch)
    assert facts(repo, repo.commit(subject, file)) == (subject, branch, [file])


def test_capture_is_silent_and_sees_every_way_to_commit(repo):
    start = head(repo)
    for number, options in enumerate((["-a"], ["wiki/Billing.md"], ["-a", "--no-verify"])):
        repo.write("wiki/Billing.md", f"Version {number}\n")
        assert repo.call("git", "commit", "-m", f"Edit {number}", *options).stderr == ""
    repo.git("revert", "--no-edit", "HEAD", cwd="wiki")
    assert remembered(repo) == history(repo, f"{start}..")


def test_a_moved_file_and_a_deleted_one_are_listed(repo):
    repo.commit("Add both", "old.py", "gone.py")
    repo.git("mv", "old.py", "new.py")
    repo.git("rm", "gone.py")
    assert {"new.py", "gone.py"} <= set(facts(repo, repo.commit("Tidy"))[2])


def test_a_secret_in_a_subject_or_a_remote_is_not_stored(repo):
    repo.git("remote", "add", "origin", f"https://dev:{TOKEN}@example.com/shop.git")
    commit = repo.commit(f"Rotate {TOKEN} today")
    assert facts(repo, commit)[0].startswith("Rotate ")
    assert TOKEN[4:].encode() not in repo.stored()


def test_a_tag_named_like_the_branch_does_not_confuse_it(repo):
    repo.git("tag", "main")
    assert facts(repo, repo.commit("Add tax"))[1] == "main"


def test_the_users_git_settings_do_not_change_what_is_kept(repo):
    settings = {
        "color.ui": "always",
        "log.showSignature": "true",
        "format.pretty": "oneline",
        "diff.relative": "true",
        "core.abbrev": "4",
        "core.logAllRefUpdates": "false",
        "i18n.logOutputEncoding": "ISO-8859-1",
    }
    for name, value in settings.items():
        repo.git("config", name, value)
    assert facts(repo, repo.commit("Gère la TVA", "é.py")) == ("Gère la TVA", "main", ["é.py"])


def test_a_broken_store_stops_neither_a_commit_nor_a_switch(repo):
    repo.write(".memory/journal", "in the way")
    repo.commit("Add tax", "tax.py")
    repo.git("switch", "-c", "side")
    assert repo.json("status", code=1)["failures"]


# Whose commit it is


def test_a_persons_commits_form_one_session_per_branch(repo):
    first = [repo.commit("One"), repo.commit("Two")]
    repo.git("switch", "-c", "side")
    second = [repo.commit("Three")]
    sessions = repo.json("list", "sessions")
    assert {s["runtime"] for s in sessions} == {"git"}
    by_branch = [(s["branch"], listed(repo.read(s["path"]))) for s in sessions]
    assert sorted(by_branch) == [("main", first), ("side", second)]


def test_each_commit_goes_to_whoever_made_it(repo):
    agents = [repo.agent("claude", "a"), repo.agent("claude", "b"), repo.agent("codex", "c")]
    for agent in agents:
        agent.prompt(f"Work on the part called {agent.session}")
    made = {agent.id: [agent.commit(f"By {agent.session}")] for agent in agents}
    mine = repo.commit("By hand, while they are running")
    session = repo.json("show", mine)["session"]
    assert session.startswith("git:")
    assert {name: listed(note) for name, note in notes(repo).items()} == made | {session: [mine]}


def test_a_codex_subagents_commit_goes_to_its_parent(repo):
    agent = repo.agent("codex", "parent")
    agent.prompt("Add partial refunds")
    commit = repo.commit("Add refunds", env=agent.env | {"CODEX_THREAD_ID": "child"})
    assert repo.json("show", commit)["session"] == agent.id


def test_a_codex_too_old_to_name_its_session_keeps_its_commits(repo):
    agent = repo.agent("codex", "old")
    agent.prompt("Add refunds to the billing API.")
    commit = repo.commit("Add refunds", env={"CODEX_THREAD_ID": "old"})
    assert [session["id"] for session in repo.json("list", "sessions")] == [agent.id]
    assert commit in repo.read(repo.note_of(agent.id))


def test_a_commit_seen_by_both_git_and_the_agents_hook_is_kept_once(repo):
    agent = repo.agent("claude", "a")
    agent.prompt("Add partial refunds")
    output = repo.git("commit", "--allow-empty", "-m", "Add refunds", env=agent.env)
    agent.shell("git commit -m 'Add refunds'", output)
    assert {name: listed(note) for name, note in notes(repo).items()} == {agent.id: [head(repo)]}


def test_geminis_commit_is_its_own_though_it_turns_git_hooks_off(repo):
    def fire(event, **fields):
        payload = {"hook_event_name": event, "session_id": "g", "cwd": str(repo.path), **fields}
        repo.run("hook", "gemini", input=json.dumps(payload), env={"GEMINI_SESSION_ID": "g"})

    fire("BeforeAgent", prompt="Add partial refunds")
    repo.write("refund.py", "")
    repo.git("add", "-A")
    output = repo.git("-c", "core.hooksPath=", "commit", "-m", "Add refunds")
    call = {"tool_name": "run_shell_command", "tool_input": {"command": "git commit -m refunds"}}
    fire("AfterTool", **call, tool_response={"llmContent": output})
    shown = repo.json("show", head(repo))
    assert (shown["session"], shown["files"]) == ("gemini:g", ["refund.py"])


def test_a_run_of_automatic_backups_is_one_line(repo):
    for minute in range(3):
        repo.commit(f"vault backup: 2026-03-09 14:0{minute}:00", f"wiki/Day {minute}.md")
    repo.commit("Add tax", "tax.py")
    (note,) = notes(repo).values()
    for text in (note, repo.out("resume")):
        assert text.count("vault backup") <= 1 and "backup" in text and "Add tax" in text


# Merges and branches


def test_a_merge_commit_is_kept_once_and_brings_the_branchs_work(diverged):
    repo = diverged
    repo.git("switch", "main")
    assert "Add the view" not in repo.out("resume")
    repo.git("merge", "--no-edit", "feat")
    assert remembered(repo) == history(repo, "HEAD^..")
    repo.git("branch", "-d", "feat")
    assert "Add the view" in repo.out("resume")


def test_a_conflicted_merge_is_kept_when_it_is_concluded(diverged):
    repo = diverged
    repo.git("switch", "main")
    unseen(repo, "Another view", "view.py")
    repo.git("merge", "feat", code=1)
    repo.commit("Merge the views", "view.py")
    assert remembered(repo) == history(repo, "HEAD^..")
    assert "Add the model" in repo.out("resume")


def test_a_fast_forward_is_noted_without_claiming_the_commits(repo):
    repo.git("switch", "-c", "theirs")
    unseen(repo, "Their work", "theirs.py")
    repo.git("switch", "main")
    repo.git("merge", "theirs")
    assert remembered(repo) == []
    assert re.search(r"(Merged|forward).*theirs", "".join(notes(repo).values()))


def test_a_switch_is_noted_and_restoring_a_file_is_not(repo):
    repo.commit("Add tax", "tax.py")
    repo.git("switch", "-c", "side")
    repo.commit("Add rates", "rates.py")
    before = notes(repo)
    assert re.search(r"Switched.*main.*side", "".join(before.values()))
    repo.git("checkout", "--", "tax.py")
    repo.git("switch", "side")
    assert notes(repo) == before


def test_work_follows_a_branch_through_renames(repo):
    repo.git("switch", "-c", "feat/old")
    agent = repo.agent("claude", "a")
    agent.turn("Add partial refunds", "Refunds are capped now.")
    for name in ("wip", "feat/new"):
        repo.git("branch", "-m", name)
    journals = {path: path.read_bytes() for path in repo.path.glob(".memory/journal/*.jsonl")}
    block = repo.out("resume")
    assert journals == {path: path.read_bytes() for path in journals}
    assert "branch feat/new" in block and "Add partial refunds" in block
    assert "Also active" not in block
    repo.git("switch", "main")
    assert "Add partial refunds" not in repo.out("resume")


# Rewritten history


def test_amending_leaves_the_last_commit_only(repo):
    first = repo.commit("Draft", "a.py")
    repo.git("commit", "--amend", "-m", "Second draft")
    repo.write("b.py", "")
    repo.git("add", "b.py")
    repo.git("commit", "--amend", "-m", "Final")
    assert remembered(repo) == [head(repo)]
    assert facts(repo, head(repo)) == facts(repo, first) == ("Final", "main", ["a.py", "b.py"])
    assert "raft" not in repo.out("resume")


def test_an_agents_commit_stays_its_own_when_a_person_rewrites_it(diverged):
    repo = diverged
    agent = repo.agent("codex", "a")
    agent.prompt("Add partial refunds")
    agent.commit("Add refunds", "refund.py")
    repo.git("commit", "--amend", "-m", "Add partial refunds")
    repo.git("rebase", "main")
    assert listed(notes(repo)[agent.id]) == [head(repo)]
    assert remembered(repo) == history(repo, "main..")


def todo(script):
    return {"GIT_SEQUENCE_EDITOR": f"sed -i.bak '{script}'", **NO_EDITOR}


@pytest.mark.parametrize(
    ("command", "env"),
    [
        pytest.param("rebase main", {}, id="rebase"),
        pytest.param("rebase --apply main", {}, id="apply"),
        pytest.param("pull --rebase . main", {}, id="pull"),
        pytest.param("rebase -i main", todo("2s/pick/squash/"), id="squash"),
        pytest.param("rebase -i HEAD~2", todo("2s/pick/fixup/"), id="fixup in place"),
        pytest.param("rebase -i main", todo("1s/pick/drop/"), id="drop"),
        pytest.param("rebase -i main", todo("1{h;d;};2G"), id="reorder"),
        pytest.param(
            "rebase -i main",
            todo("1s/pick/reword/") | {"GIT_EDITOR": "echo Reworded >"},
            id="reword",
        ),
    ],
)
def test_a_rebase_leaves_the_surviving_commits_once_each(diverged, command, env):
    repo = diverged
    old = history(repo, "main..")
    repo.git(*command.split(), env=env)
    block = repo.out("resume")
    assert [commit for commit in old if commit in block] == []
    for line in repo.git("log", "--abbrev=7", "--format=%h %s", "main..").splitlines():
        assert block.count(line) == 1
    (note,) = notes(repo).values()
    assert sorted(listed(note)) == history(repo, "main..")


@pytest.mark.parametrize("ending", ["--continue", "--abort", "--skip"])
def test_a_rebase_that_stops_on_a_conflict_ends_with_the_right_commits(diverged, ending):
    repo = diverged
    repo.git("switch", "main")
    unseen(repo, "Another view", "view.py")
    repo.git("rebase", "main", "feat", code=1)
    repo.write("view.py", "resolved\n")
    repo.git("add", "-A")
    repo.git("rebase", ending, env=NO_EDITOR)
    assert remembered(repo) == history(repo, "main..feat")


def test_a_commit_added_in_the_middle_of_a_rebase_is_kept(diverged):
    repo = diverged
    repo.git("rebase", "-i", "main", env=todo("1s/pick/edit/"))
    repo.commit("Add the migration", "migration.py")
    repo.git("rebase", "--continue")
    assert remembered(repo) == history(repo, "main..")


def test_squashing_with_a_soft_reset_leaves_the_surviving_commit(diverged):
    repo = diverged
    repo.git("reset", "--soft", "HEAD~2")
    commit = repo.commit("Add both")
    block = repo.out("resume")
    assert f"{commit} Add both" in block and "Add the view" not in block
    assert remembered(repo) == [commit]


def test_a_squash_merge_brings_the_branchs_work_under_the_surviving_commit(diverged):
    repo = diverged
    agent = repo.agent("claude", "a")
    agent.turn("Add partial refunds", "Refunds are capped now.")
    old = agent.commit("Add refunds", "refund.py")
    repo.git("switch", "main")
    repo.git("merge", "--squash", "feat")
    commit = repo.commit("Refunds, squashed")
    repo.git("branch", "-D", "feat")
    block = repo.out("resume")
    assert "Refunds are capped now." in block
    assert block.count(commit) == 1 and old not in block
    assert listed(notes(repo)[agent.id]) == [commit]


def test_a_cherry_pick_is_a_new_commit_and_the_original_stays(diverged):
    repo = diverged
    repo.git("switch", "main")
    repo.git("cherry-pick", "feat")
    assert facts(repo, head(repo)) == ("Add the view", "main", ["view.py"])
    assert remembered(repo) == history(repo, "main", "feat", "^main~")


def test_the_block_has_the_right_ids_after_a_rebase_that_no_hook_saw(diverged):
    repo = diverged
    repo.git("-c", "core.hooksPath=", "rebase", "main")
    assert f"{head(repo)} Add the view" in repo.out("resume")


# Kinds of repository


@pytest.mark.parametrize("option", ["--quiet", "--object-format=sha256", "--ref-format=reftable"])
def test_capture_works_from_an_unborn_head_in_every_format(make, option):
    if "reftable" in option and "ref-format" not in make().git("init", "-h", code=None):
        pytest.skip("this git has no reftable")
    repo = make("fresh", option)
    repo.run("init", "--wiki", "wiki")
    agent = repo.agent("claude", "a")
    agent.prompt("Add partial refunds")
    assert "branch main" in repo.out("resume")
    first = agent.commit("First", "a.py")
    assert facts(repo, first) == ("First", "main", [".vault-memory.toml", "a.py"])
    repo.git("switch", "-c", "old")
    agent.turn("Now add the rates", "The rates are in.")
    agent.commit("Draft", "b.py")
    repo.git("commit", "--amend", "-m", "Second")
    repo.git("branch", "-m", "new")
    assert remembered(repo) == history(repo, "HEAD")
    block = repo.out("resume")
    assert f"{head(repo)} Second" in block and "The rates are in." in block
    assert repo.json("status")["failures"] == []


def test_a_commit_on_a_detached_head_is_kept_and_follows_into_a_branch(repo):
    repo.git("switch", "--detach")
    commit = repo.commit("Try an idea", "idea.py")
    assert remembered(repo) == [commit]
    assert f"{commit} Try an idea" in repo.out("resume")
    repo.git("switch", "-c", "idea")
    assert f"{commit} Try an idea" in repo.out("resume")
    repo.git("switch", "main")
    assert "Try an idea" not in repo.out("resume")


def test_a_linked_worktree_shares_the_memory_and_keeps_its_own_branch(repo, tmp_path):
    tree = Repo(tmp_path / "linked")
    repo.git("worktree", "add", "-b", "side", tree.path)
    tree.commit("On the side", "side.py")
    repo.commit("On main", "main.py")
    tree.git("rebase", "main")
    commit = head(tree)
    assert "On the side" in tree.out("resume") and "On the side" not in repo.out("resume")
    repo.git("worktree", "remove", tree.path)
    assert facts(repo, commit) == ("On the side", "side", ["side.py"])
    assert remembered(repo) == history(repo, "main~..side")


def test_worktrees_of_a_bare_repository_share_one_memory(plain, tmp_path):
    bare, one, two = (Repo(tmp_path / name) for name in ("bare.git", "one", "two"))
    plain.git("clone", "--bare", ".", bare.path)
    for tree in (one, two):
        bare.git("worktree", "add", tree.path)
    one.run("init")
    commit = two.commit("Add tax", "tax.py")
    assert facts(one, commit) == ("Add tax", "two", ["tax.py"])


def test_a_submodule_and_its_parent_keep_separate_memories(repo, make):
    library = make("library")
    library.commit("Start the library", "lib.py")
    repo.git("submodule", "add", library.path, "lib")
    inner = Repo(repo.path / "lib")
    inner.commit("Before its own init", "early.py")
    inner.run("init", "--wiki", "wiki")
    inside = inner.commit("Inside", "inside.py")
    outside = repo.commit("Outside")
    assert (remembered(inner), remembered(repo)) == ([inside], [outside])
    assert facts(repo, outside)[2] == [".gitmodules", "lib"]
    assert repo.git("status", "--porcelain") == ""


def test_a_git_folder_kept_elsewhere_is_captured(make, tmp_path):
    repo = make("vault", "--separate-git-dir", tmp_path / "store.git")
    repo.run("init", "--wiki", ".")
    env = {"GIT_DIR": str(tmp_path / "store.git"), "GIT_WORK_TREE": str(repo.path)}
    commit = repo.commit("Add a note", "Note.md", env=env)
    assert remembered(repo) == [commit]

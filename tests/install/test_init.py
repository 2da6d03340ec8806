"""Setting up, checking and removing the hooks, beside whatever was there before."""

import json
import os
import shutil
import sys
import tomllib
from pathlib import Path

import pytest
from conftest import PROGRAM, WINDOWS, Repo

SECRET = "Deploy with " + "gh" + "p_" + "aB3dE5gH7jK9mN1pQ2sT4vW6yZ8bC0eF2hJ4\n"
QUOTED = "Équipe 'A'" if WINDOWS else 'Équipe "A"'
HOOK_FILES = {
    "claude": ".claude/settings.local.json",
    "codex": ".codex/hooks.json",
    "gemini": ".gemini/settings.json",
    "copilot": ".github/hooks/vault-memory.json",
    "opencode": ".opencode/plugins/vault-memory.js",
    "cursor": ".cursor/hooks.json",
}
EVERY_AGENT = [word for name in HOOK_FILES for word in ("--agent", name)]
THEIR_HOOK = {"type": "command", "command": "echo théirs"}
THEIR_SERVERS = {"mcpServers": {"docs": {"command": "docs-server"}}}
THEIR_SETTINGS = {
    ".claude/settings.local.json": {
        "permissions": {"allow": ["Bash(ls:*)"]},
        "hooks": {"Stop": [{"hooks": [THEIR_HOOK]}]},
    },
    ".codex/hooks.json": {"hooks": {"Stop": [{"hooks": [THEIR_HOOK]}]}},
    ".gemini/settings.json": {"hooks": {"AfterAgent": [{"hooks": [THEIR_HOOK]}]}, **THEIR_SERVERS},
    ".cursor/hooks.json": {"version": 1, "hooks": {"stop": [THEIR_HOOK]}},
    ".cursor/mcp.json": THEIR_SERVERS,
    ".github/mcp.json": THEIR_SERVERS,
    ".mcp.json": THEIR_SERVERS,
    "opencode.json": {"theme": "dark", "mcp": {"docs": {"type": "local", "command": ["docs"]}}},
}


def snapshot(repo):
    """Every file that `init` may touch, except those that `uninstall` promises to keep."""
    found = {}
    for path in repo.path.rglob("*"):
        name = path.relative_to(repo.path).as_posix()
        set_up = name.startswith((".git/hooks/", ".git/config"))
        if name.startswith((".memory", ".git/")) and not set_up:
            continue
        if path.is_symlink():
            found[name] = os.readlink(path)
        else:
            found[name] = path.is_file() and (path.read_bytes(), path.stat().st_mode)
    return found


def holds(whole, part):
    """Lists must keep their positions: Codex approves a hook by its index."""
    if isinstance(part, dict):
        return all(key in whole and holds(whole[key], value) for key, value in part.items())
    return whole[: len(part)] == part if isinstance(part, list) else whole == part


def install_in(folder):
    folder.mkdir(parents=True)
    return Path(shutil.copy(PROGRAM, folder))


def assert_capture_and_lint_work(repo):
    assert repo.json("show", repo.commit("Add tax", "tax.py"))["subject"] == "Add tax"
    repo.write("wiki/Deploy.md", SECRET)
    repo.git("add", "-A")
    assert repo.call("git", "commit", "-m", "Leak", code=1).stderr.count("[secret]") == 1


def fire(repo, runtime, event, env=None, **payload):
    entries = json.loads(repo.read(HOOK_FILES[runtime]))["hooks"][event]
    hooks = [hook for entry in entries for hook in entry.get("hooks", [entry])]
    return [repo.call("sh", "-c", h["command"], input=json.dumps(payload), env=env) for h in hooks]


def linked(repo):
    tree = Repo(repo.path.parent / "linked")
    repo.git("worktree", "add", "-b", "side", tree.path)
    return tree


# Finding the wiki


@pytest.mark.parametrize(
    ("files", "options", "wiki"),
    [
        (["wiki/A.md", "src/a.py"], [], "wiki"),
        (["brain/.obsidian/app.json", "brain/A.md", "src/a.py"], [], "brain"),
        ([".obsidian/app.json", "A.md"], [], "."),
        (["wiki/A.md", "docs/kb/A.md"], ["--wiki", "docs/kb/"], "docs/kb"),
        (["wiki/A.md"], ["--wiki", "."], "."),
        ([f"{QUOTED}/A.md"], ["--wiki", QUOTED], QUOTED),
    ],
)
def test_init_finds_or_takes_the_wiki(make, files, options, wiki):
    repo = make()
    for name in files:
        repo.write(name, "{}\n")
    repo.run("init", *options)
    assert tomllib.loads(repo.read(".vault-memory.toml"))["wiki"] == wiki
    repo.write(f"{wiki}/Deploy.md", SECRET)
    assert [f["path"] for f in repo.json("lint", code=1)] == [Path(wiki, "Deploy.md").as_posix()]


def test_changing_the_wiki_keeps_the_other_settings(plain):
    plain.write(".vault-memory.toml", '# Ours\nwiki = "wiki"\ncapture = "metadata"\n')
    plain.run("init", "--wiki", "docs")
    lines = sorted(plain.read(".vault-memory.toml").splitlines())
    assert lines == ["# Ours", 'capture = "metadata"', 'wiki = "docs"']


@pytest.mark.parametrize("wiki", ["../elsewhere", "out", ".git", ".memory", "wiki/Billing.md"])
def test_an_impossible_wiki_is_refused_before_anything_changes(plain, home, wiki):
    (plain.path / "out").symlink_to(home)
    before = snapshot(plain)
    assert plain.run("init", "--wiki", wiki, code=None).returncode in (1, 2)
    assert snapshot(plain) == before


def test_the_root_can_be_the_wiki(make):
    repo = make()
    repo.write("PROJECT.md", "Money is counted in cents.\n")
    repo.run("init", "--wiki", ".")
    repo.record("1", ("prompt", "Add partial refunds"), ("answer", "Refunds are capped now."))
    assert "Money is counted in cents." in repo.out("resume")
    assert (repo.path / repo.json("promote", "x:1")["path"]).is_file()
    assert repo.json("lint") == []
    assert_capture_and_lint_work(repo)


def test_init_outside_a_repository_says_so_and_writes_nothing(tmp_path):
    folder = Repo(tmp_path / "loose")
    folder.path.mkdir()
    done = folder.run("init", code=None)
    assert done.returncode in (1, 2) and "git" in done.stderr
    assert not list(folder.path.iterdir())


@pytest.mark.real_processes
def test_init_from_a_subfolder_sets_up_the_root(plain):
    plain.write("src/deep/a.py", "")
    plain.run("init", "--agent", "claude", cwd="src/deep")
    assert os.listdir(plain.path / "src/deep") == ["a.py"]
    assert (plain.path / HOOK_FILES["claude"]).is_file()
    assert_capture_and_lint_work(plain)


def test_init_is_safe_to_repeat_and_leaves_git_status_clean(plain):
    plain.write(".git/hooks/pre-commit", "#!/bin/sh\n", 0o755)
    plain.run("init", *EVERY_AGENT, "--mcp")
    before = snapshot(plain), plain.read(".git/info/exclude")
    for options in ([*EVERY_AGENT, "--mcp"], []):
        plain.run("init", *options)
        assert (snapshot(plain), plain.read(".git/info/exclude")) == before
    assert plain.git("status", "--porcelain") == ""
    assert WINDOWS or (plain.path / ".memory").stat().st_mode & 0o077 == 0


def test_a_symlinked_store_is_refused(plain, tmp_path):
    (tmp_path / "elsewhere").mkdir()
    (plain.path / ".memory").symlink_to(tmp_path / "elsewhere")
    assert ".memory" in plain.run("init", code=1).stderr
    assert not os.listdir(tmp_path / "elsewhere")


# Hooks that were there first

BLOCK = "echo theirs >&2; [ ! -e stop ]\n"
EARLIER_HOOKS = {
    "shell": "#!/bin/sh\n" + BLOCK,
    "no shebang": BLOCK,
    "ends with exec": f"#!/bin/sh\nexec sh -c '{BLOCK}'",
    "python": f"#!{sys.executable}\nimport os, sys\nprint('theirs')\n"
    "sys.exit(os.path.exists('stop'))\n",
    "not utf-8": b"#!/bin/sh\n# caf\xe9\n" + BLOCK.encode(),
    "uses a neighbour": '#!/bin/sh\n. "$(dirname "$0")/checks/pre-commit"\n',
    "dispatches on its name": '#!/bin/sh\ncase "$(basename "$0")" in pre-commit)\n'
    + BLOCK
    + "esac\n",
    "python on its name": f"#!{sys.executable}\nimport os, pathlib\n"
    "me = pathlib.Path(__file__).resolve()\n"
    "os.execv(me.parent / 'checks' / me.name, ['check'])\n",
    "finds the root above itself": '#!/bin/sh\ncd "$(dirname "$(readlink -f "$0")")/../.."\n'
    + "[ -d wiki ] || exit 0\n"
    + BLOCK,
    "symlink": None,
}


@pytest.mark.parametrize("kind", EARLIER_HOOKS)
def test_an_earlier_hook_still_runs_and_blocks_and_comes_back(plain, kind):
    script = plain.write(".git/hooks/checks/pre-commit", EARLIER_HOOKS["shell"], 0o755)
    if EARLIER_HOOKS[kind]:
        plain.write(".git/hooks/pre-commit", EARLIER_HOOKS[kind], 0o750)
    else:
        (plain.path / ".git/hooks/pre-commit").symlink_to("checks/pre-commit")
    before = snapshot(plain)
    plain.run("init")
    assert script.read_text() == EARLIER_HOOKS["shell"]
    commit = ("git", "commit", "--allow-empty", "-m", "Try")
    assert plain.call(*commit).stderr.count("theirs") == 1
    stop = plain.write("stop", "")
    plain.call(*commit, code=1)
    stop.unlink()
    plain.run("uninstall")
    assert snapshot(plain) == before


def test_an_earlier_hook_sees_later_neighbours_and_keeps_what_it_writes(plain):
    script = '#!/bin/sh\ncd "$(dirname "$0")"; echo ran >> log; [ ! -e veto ]\n'
    plain.write(".git/hooks/pre-commit", script, 0o755)
    plain.run("init")
    plain.commit("Pass")
    veto = plain.write(".git/hooks/veto", "")
    plain.call("git", "commit", "--allow-empty", "-m", "Try", code=1)
    veto.unlink()
    plain.commit("Pass again")
    plain.run("uninstall")
    assert plain.read(".git/hooks/log") == "ran\n" * 3
    assert not (plain.path / ".git/earlier-hooks").exists()


def test_a_hook_that_was_switched_off_stays_off(plain):
    plain.write(".git/hooks/pre-commit", "#!/bin/sh\nexit 1\n", 0o644)
    before = snapshot(plain)
    plain.run("init")
    assert plain.json("show", plain.commit("Pass"))["subject"] == "Pass"
    plain.run("uninstall")
    assert snapshot(plain) == before


@pytest.mark.real_processes
def test_earlier_hooks_get_their_arguments_and_input(plain, home):
    for name in ("post-rewrite", "post-checkout"):
        plain.write(f".git/hooks/{name}", f'#!/bin/sh\n(echo "$@"; cat) > ~/{name}\n', 0o755)
    plain.run("init")
    old = plain.git("rev-parse", plain.commit("Draft", "a.py"))
    plain.git("commit", "--amend", "-m", "Final")
    new = plain.git("rev-parse", "HEAD")
    plain.git("switch", "-c", "side")
    assert (home / "post-rewrite").read_text() == f"amend\n{old} {new}\n"
    assert (home / "post-checkout").read_text() == f"{new} {new} 1\n"
    assert plain.json("show", new)["subject"] == "Final"


def test_a_failing_earlier_hook_does_not_stop_capture(plain):
    plain.write(".git/hooks/post-commit", "#!/bin/sh\nexit 3\n", 0o755)
    plain.run("init")
    assert_capture_and_lint_work(plain)


def test_a_repository_without_a_hooks_folder_is_set_up(make):
    repo = make("bare-bones", "--template=")
    repo.run("init", "--wiki", "wiki")
    assert_capture_and_lint_work(repo)


def test_uninstall_keeps_what_the_user_added_to_our_hook(repo):
    repo.write(".git/hooks/pre-commit", repo.read(".git/hooks/pre-commit") + "echo later\n")
    repo.run("init")
    commit = ("git", "commit", "--allow-empty", "-m", "Try")
    assert repo.call(*commit).stderr == "later\n"
    repo.run("uninstall")
    assert repo.call(*commit).stderr == "later\n"


# Agents


@pytest.mark.parametrize(
    ("files", "agents"),
    [
        ([], []),
        (["CLAUDE.md"], ["claude"]),
        ([".claude/settings.json", ".codex/config.toml"], ["claude", "codex"]),
        (["GEMINI.md", "opencode.json"], ["gemini", "opencode"]),
        ([".github/copilot-instructions.md", ".cursor/rules/a.mdc"], ["copilot", "cursor"]),
        ([".github/workflows/ci.yml"], []),
    ],
)
def test_the_default_agents_are_those_the_project_uses(plain, files, agents):
    for name in files:
        plain.write(name, "{}" if name.endswith(".json") else "")
    plain.run("init")
    assert [name for name, file in HOOK_FILES.items() if (plain.path / file).exists()] == agents


def test_init_says_what_it_did_and_what_is_left(plain):
    done, _, left = plain.out("init", *EVERY_AGENT).partition("Left for you")
    assert all(file in done for file in HOOK_FILES.values())
    assert "codex" in left and "approve" in left
    assert "`gemini` in the repository root" in left


@pytest.mark.real_processes
def test_the_installed_prompt_hooks_capture_and_give_the_block(plain):
    plain.run("init", *EVERY_AGENT)
    where = {"cwd": str(plain.path)}
    snake = {"session_id": "s1", **where}
    calls = {
        "claude": ("UserPromptSubmit", "SessionStart", snake),
        "codex": ("UserPromptSubmit", "SessionStart", {**snake, "turn_id": "t"}),
        "gemini": ("BeforeAgent", "SessionStart", {**snake, "timestamp": "2026-01-02T03:04:05Z"}),
        "copilot": ("userPromptSubmitted", "sessionStart", {"sessionId": "s1", **where}),
        "cursor": (
            "beforeSubmitPrompt",
            "sessionStart",
            {"conversation_id": "s1", "cursor_version": "3", "workspace_roots": [where["cwd"]]},
        ),
    }
    plain.write("wiki/PROJECT.md", "Money is counted in cents.\n")
    for runtime, (prompt, start, payload) in calls.items():
        env = {"GEMINI_SESSION_ID": "s1"} if runtime == "gemini" else {}
        at_start = fire(plain, runtime, start, env, hook_event_name=start, **payload)
        asked = {"hook_event_name": prompt, "prompt": "Add refunds", **payload}
        at_prompt = fire(plain, runtime, prompt, env, **asked)
        given = ["counted in cents" in replies[0].stdout for replies in (at_start, at_prompt)]
        assert given == [runtime != "gemini", runtime == "gemini"], runtime
    assert {s["id"] for s in plain.json("list", "sessions")} == {f"{r}:s1" for r in calls}


@pytest.mark.real_processes
def test_mcp_is_added_only_on_request_and_in_each_agents_shape(plain):
    plain.run("init", *EVERY_AGENT)
    assert not any(b'"mcp' in file[0] for n, file in snapshot(plain).items() if file and "." in n)
    plain.run("init", *EVERY_AGENT, "--mcp")
    files = [".mcp.json", ".gemini/settings.json", ".github/mcp.json", ".cursor/mcp.json"]
    servers = [json.loads(plain.read(file))["mcpServers"]["vault-memory"] for file in files]
    servers.append(tomllib.loads(plain.read(".codex/config.toml"))["mcp_servers"]["vault-memory"])
    program = Path(PROGRAM).as_posix()
    assert {(server["command"], server["args"][0]) for server in servers} == {(program, "mcp")}
    local = json.loads(plain.read("opencode.json"))["mcp"]["vault-memory"]
    assert (local["type"], local["command"][:2]) == ("local", [program, "mcp"])


@pytest.mark.parametrize(
    "save",
    [
        pytest.param(lambda data: json.dumps(data, separators=(",", ":")), id="compact"),
        pytest.param(
            lambda data: "\ufeff" + json.dumps(data, indent="\t").replace("\n", "\r\n"),
            id="windows",
        ),
    ],
)
def test_agent_settings_keep_working_and_come_back_byte_for_byte(plain, save):
    for name, data in THEIR_SETTINGS.items():
        plain.write(name, save(data), 0o600)
    plain.write(".codex/config.toml", '# Ours\nmodel = "m"\n[mcp_servers.docs]\ncommand = "docs"')
    before = snapshot(plain)
    plain.run("init", *EVERY_AGENT)
    plain.run("init", *EVERY_AGENT, "--mcp")
    for name, data in THEIR_SETTINGS.items():
        assert holds(json.loads((plain.path / name).read_bytes()), data), name
        assert "vault-memory" in plain.read(name)
        assert WINDOWS or (plain.path / name).stat().st_mode & 0o777 == 0o600
    servers = tomllib.loads(plain.read(".codex/config.toml"))["mcp_servers"]
    assert list(servers) == ["docs", "vault-memory"]
    plain.run("uninstall")
    assert snapshot(plain) == before


def test_settings_the_user_has_not_committed_yet_stay_visible_to_git(plain):
    plain.write(".mcp.json", json.dumps(THEIR_SERVERS))
    plain.run("init", "--agent", "claude", "--mcp")
    assert plain.git("status", "--porcelain") == "?? .mcp.json"


@pytest.mark.real_processes
def test_tracked_settings_get_no_path_of_this_clone(plain):
    plain.write(".gemini/settings.json", "{}\n")
    plain.commit("Share the settings")
    plain.run("init", "--agent", "gemini")
    assert PROGRAM not in plain.git("diff")
    payload = {"hook_event_name": "BeforeAgent", "session_id": "s1", "cwd": str(plain.path)}
    fire(plain, "gemini", "BeforeAgent", prompt="Add refunds", **payload)
    assert plain.json("show", "gemini:s1")["events"]


def test_uninstall_keeps_settings_changed_since_init(plain):
    file = HOOK_FILES["claude"]
    plain.run("init", "--agent", "claude")
    settings = json.loads(plain.read(file)) | {"model": "large"}
    settings["hooks"]["Stop"][0]["hooks"].append(THEIR_HOOK)
    plain.write(file, json.dumps(settings))
    plain.run("init")
    plain.run("uninstall")
    kept = {"model": "large", "hooks": {"Stop": [{"hooks": [THEIR_HOOK]}]}}
    assert json.loads(plain.read(file)) == kept


@pytest.mark.parametrize("text", ['{"hooks": ', "[]", '{"hooks": {"Stop": 3}}'])
def test_settings_that_cannot_be_read_are_named_and_left_alone(plain, text):
    file = HOOK_FILES["claude"]
    plain.write(file, text)
    done = plain.run("init", "--agent", "claude", "--agent", "codex", code=None)
    assert file in done.stdout + done.stderr
    assert plain.read(file) == text
    assert (plain.path / HOOK_FILES["codex"]).exists()
    assert file in plain.out("status", code=1)


def test_a_settings_folder_linked_out_of_the_repository_is_not_written(plain, home):
    (home / ".codex").mkdir()
    (plain.path / ".codex").symlink_to(home / ".codex")
    done = plain.run("init", "--agent", "codex", code=None)
    assert ".codex" in done.stdout + done.stderr
    assert not os.listdir(home / ".codex")


def test_uninstalling_one_agent_leaves_the_rest(plain):
    plain.run("init", "--agent", "claude", "--agent", "codex")
    plain.run("uninstall", "--agent", "codex")
    assert not (plain.path / ".codex").exists()
    assert plain.json("status")["agents"] == ["claude"]
    assert_capture_and_lint_work(plain)


@pytest.mark.real_processes
def test_uninstall_restores_everything_and_keeps_the_notes_private(plain):
    before = snapshot(plain)
    plain.run("init", *EVERY_AGENT, "--mcp")
    plain.commit("Remembered")
    for _ in range(2):
        plain.run("uninstall")
        assert snapshot(plain) == before
    assert plain.git("status", "--porcelain") == ""
    plain.git("clean", "-fdx")
    plain.commit("Unseen")
    assert b"Remembered" in plain.stored() and b"Unseen" not in plain.stored()
    assert "vault-memory init" in "".join(plain.json("status", code=1)["problems"])


# The program moves


@pytest.mark.parametrize("how", ["deleted", "its Python is gone", "its package is gone"])
@pytest.mark.real_processes
def test_commits_and_agents_work_when_the_program_is_gone(plain, tmp_path, how):
    program = install_in(tmp_path / "tools")
    plain.call(program, "init", "--agent", "claude", "--agent", "codex")
    if how == "deleted":
        program.unlink()
    else:
        program.write_text("#!/gone/python\n" if "Python" in how else "#!/bin/sh\nexit 1\n")
    done = plain.call("git", "commit", "--allow-empty", "-m", "Carry on")
    assert "not checked" in done.stderr
    plain.git("switch", "-c", "side")
    for runtime in ("claude", "codex"):
        agent = plain.agent(runtime, "s1")
        said = agent.fire("SessionStart", source="startup")
        assert ["cannot start" in words for words in said] == ([] if how == "deleted" else [True])
        assert agent.prompt('Why is "SessionStart" silent?') == []
    assert "vault-memory init" in plain.out("status", code=1)


@pytest.mark.parametrize(
    ("arguments", "payload", "field"),
    [
        ("gemini", {"hook_event_name": "SessionStart"}, "systemMessage"),
        ("copilot sessionStart", {"source": "new"}, "additionalContext"),
        ("cursor", {"hook_event_name": "sessionStart"}, "additional_context"),
        ("opencode", {"hook_event_name": "start"}, "context"),
    ],
)
@pytest.mark.real_processes
def test_each_client_is_told_that_the_program_cannot_start(
    plain, tmp_path, arguments, payload, field
):
    program = install_in(tmp_path / "tools")
    plain.call(program, "init")
    program.write_text("#!/gone/python\n")
    launcher = ("sh", ".git/vault-memory/run", "hook", *arguments.split())
    done = plain.call(*launcher, input=json.dumps(payload, separators=",:"))
    assert "install it again" in json.loads(done.stdout)[field]


@pytest.mark.real_processes
def test_init_mends_the_hooks_after_a_reinstall_elsewhere(plain, tmp_path):
    before = snapshot(plain)
    old, new = install_in(tmp_path / "first-tools"), install_in(tmp_path / "Zoé's $new tools")
    plain.call(old, "init", *EVERY_AGENT, "--mcp")
    old.unlink()
    plain.call(new, "status", code=1)
    plain.call(new, "init")
    plain.call(new, "status")
    assert [n for n, file in snapshot(plain).items() if file and b"first-tools" in file[0]] == []
    plain.agent("claude", "s1").turn("Add partial refunds", "Refunds are capped now.")
    assert plain.read(plain.note_of("claude:s1")).count("Refunds are capped now.") == 1
    plain.call(new, "uninstall")
    assert snapshot(plain) == before


@pytest.mark.real_processes
def test_hooks_survive_renaming_the_folder(repo):
    repo.agent("claude", "s1")
    moved = Repo(repo.path.rename(repo.path.with_name("l'autre café")))
    moved.agent("claude", "s1").prompt("Add partial refunds")
    assert "Add partial refunds" in moved.out("resume")
    assert moved.json("status")["ok"]
    assert_capture_and_lint_work(moved)


@pytest.mark.real_processes
def test_a_projects_own_modules_are_not_run_by_the_hooks(repo):
    for name in ("json.py", "vault_tools/__init__.py"):
        repo.write(name, "raise SystemExit('shadowed')\n")
    assert_capture_and_lint_work(repo)


# Subfolders and worktrees


@pytest.mark.parametrize("runtime", ["claude", "codex"])
@pytest.mark.real_processes
def test_an_agent_started_in_a_subfolder_is_captured(repo, runtime):
    repo.write("src/deep/a.py", "")
    repo.agent(runtime, "s1", cwd="src/deep").prompt("Add partial refunds")
    assert "Add partial refunds" in repo.out("resume")
    assert os.listdir(repo.path / "src/deep") == ["a.py"]


@pytest.mark.parametrize("runtime", ["claude", "codex"])
@pytest.mark.real_processes
def test_an_agent_in_a_new_worktree_is_captured(plain, runtime):
    plain.run("init", "--agent", runtime)
    tree = linked(plain)
    assert (tree.path / HOOK_FILES[runtime]).exists()
    tree.agent(runtime, "s1").prompt("Add partial refunds")
    assert tree.git("status", "--porcelain") == ""
    plain.git("worktree", "remove", tree.path)
    assert "Add partial refunds" in plain.out("resume", "--branch", "side")


def test_init_reaches_a_worktree_that_is_already_there(plain):
    tree = linked(plain)
    plain.run("init", "--agent", "codex")
    assert (tree.path / HOOK_FILES["codex"]).exists() and tree.json("status")["ok"]


def test_init_in_a_worktree_sets_up_the_one_shared_memory(plain):
    tree = linked(plain)
    tree.run("init")
    assert (plain.path / ".memory").is_dir() and not (tree.path / ".memory").exists()
    assert_capture_and_lint_work(tree)


def test_uninstall_reaches_every_worktree(plain):
    plain.run("init", "--agent", "codex")
    tree = linked(plain)
    plain.run("uninstall")
    assert not (tree.path / ".codex").exists()
    assert tree.git("status", "--porcelain") == ""


# Status


def test_status_before_init_says_to_run_it(plain):
    assert "vault-memory init" in "".join(plain.json("status", code=1)["problems"])
    assert not (plain.path / ".memory").exists()


def test_status_shows_the_last_event_of_each_source(plain):
    plain.run("init", "--agent", "claude", "--agent", "codex")
    assert not any(plain.json("status")["last_events"].values())
    plain.commit("Add tax")
    plain.agent("claude", "s1").prompt("Add partial refunds")
    seen = plain.json("status")["last_events"]
    assert {name for name, time in seen.items() if time} == {"git", "claude"}
    assert "approve" in plain.out("status")


@pytest.mark.parametrize(
    ("damage", "named"),
    [
        ("chmod -x .git/hooks/pre-commit", "pre-commit"),
        ("printf '#!/bin/sh\\n' > .git/hooks/post-commit", "post-commit"),
        ("rm .git/vault-memory/run", "vault-memory init"),
        ("echo {} > .claude/settings.local.json", "Claude"),
        ("git clean -fdx", "Claude"),
        ("rmdir .memory/.git/objects", "git clean"),
    ],
)
def test_status_reports_damage_and_init_mends_it(plain, damage, named):
    plain.run("init", "--agent", "claude")
    healthy = snapshot(plain)
    plain.call("sh", "-c", damage)
    done = plain.run("status", code=1)
    said = done.stdout + done.stderr
    assert named in said and "vault-memory init" in said
    plain.run("init")
    assert snapshot(plain).items() >= healthy.items()
    assert plain.json("status")["ok"]


def test_status_notices_that_claude_has_all_hooks_disabled(plain):
    plain.write(HOOK_FILES["claude"], '{"disableAllHooks": true}')
    plain.run("init", "--agent", "claude")
    assert "disableAllHooks" in plain.out("status", code=1)


@pytest.mark.real_processes
def test_a_failed_hook_exits_zero_and_shows_in_status_until_cleared(repo):
    repo.run("hook", "claude", input="{not json")
    assert len(repo.json("status", code=1)["failures"]) == 1
    assert "--clear" in repo.out("status", code=1)
    repo.run("status", "--clear")
    assert repo.json("status")["failures"] == []


def test_status_says_when_capture_is_off(repo):
    assert repo.json("status", env={"VAULT_MEMORY": "off"}, code=None)["capture"] != "on"
    repo.run("off")
    assert "vault-memory on" in repo.out("status", code=None)
    repo.run("on")
    assert repo.json("status")["capture"] == "on"

"""The gate never passes what it has not checked, and never blocks without a way past it."""

import base64
import json
import random
import re
import sys
import time
import unicodedata
from pathlib import Path

import pytest
import yaml
from conftest import PROGRAM, Repo
from test_lint import CHAT, OWN, RANDOM, TOKEN, found, lint, refused, stage

MANUAL = Path(__file__).parents[3] / "docs/git-and-ci.md"
MANIFEST = Path(__file__).parents[3] / ".pre-commit-hooks.yaml"
CLEAN = "No findings.\n"
REFUSING = "refusing commits"


def use_framework(repo):
    """Our published hook, run from this environment."""
    (hook,) = yaml.safe_load(MANIFEST.read_text())
    hook |= {"language": "system", "entry": hook["entry"].replace("vault-memory", PROGRAM)}
    config = {"repos": [{"repo": "local", "hooks": [hook]}]}
    repo.write(".pre-commit-config.yaml", json.dumps(config))
    repo.commit("Use the framework")
    repo.call(sys.executable, "-m", "pre_commit", "install")


# A rule that fails


def lint_with_a_bug(repo, function, *args):
    script = f"""
import sys
from vault_tools import __main__
from vault_tools.formats import markdown
from vault_tools.wiki import transcript
from vault_tools.wiki.lint import credentials
sound = {function}
{function} = lambda text, *rest: int(text) if "rye" in text else sound(text, *rest)
sys.exit(__main__.main())
"""
    return repo.call(sys.executable, "-c", script, "lint", *args, code=1).stdout


@pytest.mark.parametrize("args", [[], ["--staged"]])
@pytest.mark.parametrize(
    ("function", "rule", "glob"),
    [
        ("transcript.find", "transcript", "wiki/b.txt"),
        ("credentials.find", "secret", "secret:wiki/b.txt"),
        ("markdown.in_code", "memory-link", "wiki/b.txt"),
    ],
)
def test_a_rule_that_fails_names_the_file_and_the_way_past_it(plain, function, rule, glob, args):
    note = OWN + "`[[.memory/a]]`\n"
    for name, content in {"a.md": note, "b.txt": note, "c.md": CHAT}.items():
        stage(plain, f"wiki/{name}", content)
    said = lint_with_a_bug(plain, function, *args)
    assert re.match(rf"wiki/a\.md:1: error: .*`lint_allow: {rule}`", said)
    assert re.search(r"wiki/b\.txt:1: error: .*\.vault-memory\.toml", said)
    assert "wiki/c.md:1: error: raw AI" in said and "ValueError" in said and "rye" not in said

    stage(plain, "wiki/a.md", f"---\nlint_allow: {rule}\n---\n{note}")
    stage(plain, ".vault-memory.toml", f'wiki = "wiki"\nlint_allow = ["{glob}"]\n')
    assert re.findall(r"(?m)^wiki/[\w.]+", lint_with_a_bug(plain, function, *args)) == ["wiki/c.md"]


# Encoded data

NOISE = base64.b64encode(random.Random(1).randbytes(3000)).decode()
BY_CHANCE = "EAAA" + RANDOM  # How some tokens begin, and many images go on.
IMAGE = f"{NOISE[:759]}/{BY_CHANCE}+{NOISE[759:]}"


def wrapped(text, width, separator="\n"):
    return separator.join(text[at : at + width] for at in range(0, len(text), width))


EMBEDDED = {
    "data URI": f"![a](data:image/png;base64,{IMAGE})",
    "small data URI": f'<img src="data:image/gif;base64,R0lG/{BY_CHANCE}">',
    "wrapped data URI": f"![a](data:image/png;base64,{wrapped(IMAGE, 76)})",
    "escaped for JSON": json.dumps({"image/png": wrapped(IMAGE, 100)}).replace("/", "\\/"),
    "compressed drawing": "```compressed-json\n" + wrapped(IMAGE[:810], 256, "\n\n") + "\n```",
    "shape of a drawing": json.dumps({"type": "excalidraw", "id": "hf_" + RANDOM[:18]}),
}


@pytest.mark.parametrize("name", EMBEDDED)
def test_encoded_data_is_no_token_and_hides_none(plain, name):
    plain.write("wiki/Chart.md", EMBEDDED[name])
    assert found(plain) == []
    for token in (TOKEN, BY_CHANCE):
        plain.write("wiki/Chart.md", f"{token}\n{EMBEDDED[name]}\n{token}\n")
        assert [one["line"] for one in lint(plain)] == [1, EMBEDDED[name].count("\n") + 3]


# What a backup commits


@pytest.mark.parametrize("folder", ["wiki/", ""])
@pytest.mark.parametrize("name", [".obsidian/plugins/sync/data.json", ".trash/Old/Keys.md"])
def test_a_secret_that_a_backup_would_commit_is_found_every_way(plain, folder, name):
    path = folder + name
    stage(plain, path, json.dumps({"token": TOKEN}))
    assert found(plain, "--staged") == [(path, "secret")]
    plain.commit("vault backup")
    for args in ([], ["--range", "HEAD~..HEAD"], ["--wiki-only", path], [path]):
        assert found(plain, *args) == [(path, "secret")]
    assert found(plain, ".") == [(f"./{path}", "secret")]


def test_the_remedy_for_a_plugins_key_lets_the_backup_through(repo):
    path = "wiki/.obsidian/plugins/sync/data.json"
    stage(repo, path, json.dumps({"token": TOKEN}))
    assert re.match(r".*\.gitignore.*git rm --cached", refused(repo, "commit", "-m", "Backup"))
    repo.write(".gitignore", path)
    repo.git("rm", "--cached", path)
    repo.commit("Backup")
    assert found(repo) == found(repo, "wiki") == []


def test_plugins_code_their_chats_and_other_vaults_stop_no_backup(plain):
    files = {
        "wiki/.obsidian/plugins/sync/main.js": TOKEN,
        "wiki/.obsidian/plugins/sync/manifest.json": TOKEN,
        "wiki/.obsidian/plugins/chat/data.json": CHAT,
        "wiki/.trash/Chat.md": CHAT,
        "fixtures/.obsidian/plugins/sync/data.json": TOKEN,
    }
    for path, content in files.items():
        stage(plain, path, content)
    assert found(plain) == found(plain, "--staged") == found(plain, "--wiki-only", *files) == []


def test_a_plugins_large_file_is_checked_in_part_and_only_warns(plain):
    stage(plain, "wiki/.obsidian/plugins/index/data.json", TOKEN + "\n" + OWN * 30_000)
    kinds = {(one["rule"], one["severity"]) for one in lint(plain, "--staged")}
    assert kinds == {("secret", "error"), ("too-large", "warning")}


def test_files_after_one_far_past_the_limit_are_still_checked(plain):
    for name, content in {"a": OWN * 200_000, "b": CHAT, "c": OWN * 30_000, "d": TOKEN}.items():
        stage(plain, f"wiki/{name}.md", content)
    rules = [rule for _, rule in found(plain, "--staged")]
    assert rules == ["too-large", "transcript", "too-large", "secret"]


def test_a_file_far_past_the_limit_is_not_read_whole(plain):
    with plain.write("wiki/Huge.md", OWN * 100).open("ab") as file:
        file.truncate(50 * 10**9)  # Takes no room on disk.
    start = time.monotonic()
    assert found(plain) == found(plain, "wiki/Huge.md") == [("wiki/Huge.md", "too-large")]
    assert time.monotonic() - start < 20


# "No findings"


def test_a_named_path_that_is_skipped_is_named_with_the_reason(plain):
    plain.write("wiki/Chat.md.bak", CHAT)
    plain.write("wiki/Photo.md", b"\x89PNG\r\n\x1a\n" + bytes(20))
    plain.write("wiki/Scans/a.pdf", "%PDF")
    (plain.path / "wiki/Gone.md").symlink_to("nowhere")
    reasons = {
        "wiki/Chat.md.bak": r"\.bak is not",
        "wiki/Photo.md": "not text",
        "wiki/Scans": "no text file",
        "wiki/Gone.md": "not a regular file",
    }
    said = plain.run("lint", "wiki/Billing.md", *reasons).stderr
    for line, (path, reason) in zip(said.splitlines(), reasons.items(), strict=True):
        assert re.match(f"Skipped {path}: .*{reason}", line)
    assert plain.run("lint", "wiki").stderr == CLEAN


def test_an_empty_range_an_ignored_wiki_and_a_sparse_checkout_are_not_called_clean(plain):
    assert plain.run("lint", "--range", "HEAD..HEAD").stderr.startswith("Skipped HEAD..HEAD")
    plain.commit("More", "wiki/Deep/a.md", "wiki/Other/a.md")
    plain.git("sparse-checkout", "set", "wiki/Deep")
    assert re.fullmatch("Skipped .*sparse.*\n", plain.run("lint").stderr)
    plain.git("sparse-checkout", "disable")
    plain.write(".gitignore", "wiki")
    plain.git("rm", "-r", "--cached", "wiki")
    assert re.fullmatch("Skipped wiki: .*\n", plain.run("lint").stderr)


def clone(repo, *options):
    copy = Repo(repo.path.with_name("ci"))
    repo.git("clone", *options, repo.path.as_uri(), copy.path)
    return copy


def add_and_delete_a_chat(repo):
    repo.write("wiki/Chat.md", CHAT)
    repo.commit("Add")
    repo.git("rm", "wiki/Chat.md")
    repo.commit("Remove")


def test_a_shallow_clone_is_refused_only_for_a_range_that_reaches_its_edge(plain):
    plain.git("branch", "base")
    add_and_delete_a_chat(plain)
    plain.commit("Later", "wiki/Later.md")
    ci = clone(plain, "--depth=2", "--no-single-branch")
    for span in ("origin/base..HEAD", "HEAD"):
        assert "full history" in ci.run("lint", "--range", span, code=2).stderr
    assert ci.run("lint", "--range", "HEAD~..HEAD").stderr == CLEAN
    assert ci.run("lint", "--range", "origin/base").stderr == CLEAN


def nest(outer, make, folder, kind):
    """Put a repository with one harmless note at `folder`."""
    inner = make("inner")
    inner.commit("Start", "wiki/Note.md")
    if kind == "submodule":
        outer.git("submodule", "add", inner.path, folder)
    else:
        outer.git("clone", inner.path, folder)
        outer.write(".gitignore", folder if kind == "ignored" else "")
    outer.commit("Nest")


@pytest.mark.parametrize("kind", ["submodule", "embedded", "ignored"])
@pytest.mark.parametrize(("folder", "wiki"), [("kb", "kb"), ("docs", "docs/wiki")])
def test_a_wiki_in_another_repository_is_checked_on_disk_only(make, kind, folder, wiki):
    outer = make()
    outer.write(".vault-memory.toml", f'wiki = "{wiki}"\n')
    nest(outer, make, folder, kind)
    assert outer.run("lint").stderr == CLEAN
    outer.write(f"{wiki}/Chat.md", CHAT)
    assert found(outer) == [(f"{wiki}/Chat.md", "transcript")]
    assert outer.run("lint", "--staged").stderr.startswith(f"Skipped {folder}: ")
    (finding,) = lint(outer, "--range", "HEAD")
    assert (finding["path"], finding["rule"], finding["severity"]) == (folder, "unchecked", "error")


def test_a_wiki_whose_submodule_is_not_checked_out_fails(make):
    outer = make()
    nest(outer, make, "wiki", "submodule")
    ci = clone(outer)
    assert "git submodule update" in ci.run("lint", code=1).stderr
    assert "[unchecked]" in ci.out("lint", "--range", "HEAD", code=1)


def test_a_submodule_in_the_wiki_is_checked_or_named_and_stops_no_commit(repo, make):
    nest(repo, make, "wiki/Shared", "submodule")
    assert found(repo, "--range", "HEAD~..HEAD") == [("wiki/Shared", "unchecked")]
    assert clone(repo).run("lint").stderr.startswith("Skipped wiki/Shared: ")
    repo.write("wiki/Shared/Chat.md", CHAT)
    assert found(repo) == [("wiki/Shared/Chat.md", "transcript")]


@pytest.mark.parametrize(("on_disk", "in_settings"), [("NFD", "NFC"), ("NFC", "NFD")])
@pytest.mark.parametrize("wiki", ["Mémoire", "Équipe/Mémoire"])
def test_accents_in_the_wikis_name_may_be_stored_either_way(make, wiki, on_disk, in_settings):
    repo, folder = make(), unicodedata.normalize(on_disk, wiki)
    settings = f'wiki = "{wiki}"\nlint_allow = ["Été"]\n'
    repo.write(".vault-memory.toml", unicodedata.normalize(in_settings, settings))
    names = [f"{folder}/Chat.md", unicodedata.normalize(on_disk, f"{wiki}/Été/Chat.md")]
    for name in names:
        stage(repo, name, CHAT)
    expected = [(names[0], "transcript")]
    assert found(repo) == found(repo, "--staged") == found(repo, "--wiki-only", *names) == expected


def test_git_may_compose_a_name_that_the_disk_does_not(make):
    repo = make()
    repo.write(".vault-memory.toml", 'wiki = "Mémoire"\n')
    stage(repo, "Mémoire/Chat.md", CHAT)
    (repo.path / "Mémoire").rename(repo.path / unicodedata.normalize("NFD", "Mémoire"))
    assert found(repo, "--staged") == [("Mémoire/Chat.md", "transcript")]


def test_a_wiki_that_is_a_link_is_checked_where_it_leads(make):
    repo = make()
    repo.write(".vault-memory.toml", 'wiki = "wiki"\n')
    stage(repo, "pages/Chat.md", CHAT)
    (repo.path / "wiki").symlink_to("pages")
    assert found(repo) == found(repo, "--staged") == [("pages/Chat.md", "transcript")]


# The documented workflow


def test_the_workflow_needs_nothing_that_a_fork_is_denied():
    workflow = re.search(r"(?s)```yaml\n(name:.*?)```", MANUAL.read_text())[1]
    assert "pipx install" in workflow and not re.search(r"\b(vars|secrets)\.", workflow)


def run_workflow(origin, branch, before, default="main"):
    """Its last step, in a fresh clone, as a push would start it."""
    workflow = yaml.safe_load(re.search(r"(?s)```yaml\n(name:.*?)```", MANUAL.read_text())[1])
    step = workflow["jobs"]["lint"]["steps"][-1]
    env = dict(zip(step["env"], (before, default), strict=True))
    env |= {"GITHUB_REF": f"refs/heads/{branch}", "PATH": f"{Path(PROGRAM).parent}:/usr/bin:/bin"}
    return clone(origin, "-b", branch).call("bash", "-ec", step["run"], env=env, code=None)


@pytest.mark.parametrize("before", ["0" * 40, "1" * 40, None], ids=["first", "forced", "plain"])
@pytest.mark.parametrize(("branch", "default"), [("main", "main"), ("b", "main"), ("b", "unborn")])
def test_the_workflow_checks_the_history_of_every_push(plain, before, branch, default):
    before = before or plain.git("rev-parse", "HEAD")
    plain.git("switch", "-C", branch)
    add_and_delete_a_chat(plain)
    done = run_workflow(plain, branch, before, default)
    assert done.returncode == 1 and done.stdout.startswith("::error file=wiki/Chat.md")


@pytest.mark.parametrize("branch", ["main", "side"])
def test_the_workflow_does_not_blame_a_push_for_older_history(plain, branch):
    add_and_delete_a_chat(plain)
    before = plain.git("rev-parse", "HEAD") if branch == "main" else "0" * 40
    plain.git("switch", "-C", branch)
    plain.commit("Mine", "wiki/Mine.md")
    assert run_workflow(plain, branch, before).stderr == CLEAN


# Word of a refusal


def is_reported(repo):
    in_status = REFUSING in repo.out("status", code=None)
    assert (REFUSING in repo.out("resume")) == in_status
    return in_status


@pytest.mark.parametrize("framework", [False, True], ids=["native", "framework"])
def test_a_refusal_is_reported_until_the_file_changes_or_a_commit_passes(repo, framework):
    if framework:
        use_framework(repo)
    stage(repo, "wiki/Keys.md", CHAT + TOKEN)
    repo.run("lint", "--staged", code=1)
    assert not is_reported(repo)

    repo.call("git", "commit", "-m", "Backup", code=1)
    assert is_reported(repo) and "wiki/Keys.md" in repo.out("status")
    assert not re.search(f"sourdough|{RANDOM[:8]}".encode(), repo.stored())
    repo.write("wiki/Keys.md", OWN)
    assert not is_reported(repo)

    repo.write("wiki/Keys.md", CHAT + TOKEN)
    repo.call("git", "commit", "-m", "Backup", code=1)
    assert is_reported(repo)
    repo.git("rm", "--cached", "wiki/Keys.md")
    repo.git("commit", "--allow-empty", "-m", "Backup")
    assert not is_reported(repo)


def test_a_refusal_belongs_to_its_worktree(repo):
    other = Repo(repo.path.with_name("other"))
    repo.git("worktree", "add", other.path)
    stage(repo, "wiki/Chat.md", CHAT)
    refused(repo, "commit", "-m", "Add")
    other.commit("Elsewhere", "a.py")
    assert is_reported(repo) and not is_reported(other)


@pytest.mark.parametrize("path", ["refused.json", "refused.json/in the way"])
def test_a_broken_record_of_refusals_changes_no_verdict(repo, path):
    repo.write(f".memory/cache/{path}", "[1, 2]")
    assert not is_reported(repo)
    stage(repo, "wiki/Chat.md", CHAT)
    assert refused(repo, "commit", "-m", "Add").startswith("wiki/Chat.md:1")
    repo.commit("Mend", "wiki/Chat.md")


def test_the_framework_refuses_a_plugins_key_and_leaves_no_memory_without_init(plain):
    use_framework(plain)
    stage(plain, "wiki/.obsidian/plugins/sync/data.json", json.dumps({"token": TOKEN}))
    assert "[secret]" in refused(plain, "commit", "-m", "Backup")
    assert not (plain.path / ".memory").exists()


# --fix


def test_fix_stays_inside_the_wiki(repo):
    files = [repo.write(name, CHAT) for name in ("tests/a.md", "wiki/.trash/a.md", "../a.md")]
    (repo.path / "wiki/Linked").symlink_to("../tests")
    findings = lint(repo, "--fix", *files, "wiki/Linked/a.md")
    assert all(file.exists() for file in files) and len(findings) == 4
    assert not any(one["fixable"] or "--fix" in one["message"] for one in findings)


def test_the_commands_in_a_message_work_without_init(plain):
    file = plain.write("wiki/Chat.md", CHAT)
    (finding,) = lint(plain)
    for command in re.findall("`vault-memory (.*?)`", finding["message"]):
        plain.run(*command.split())
    assert not file.exists() and b"sourdough" in plain.stored()

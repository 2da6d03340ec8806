"""What Windows, macOS and sandboxes do, as far as any system can imitate it."""

import json
import os
import shutil
import subprocess
import sys
import unicodedata
from pathlib import Path

import psutil
import pytest
from conftest import WINDOWS

from vault_tools import vault as vaults
from vault_tools.capture import journal, redaction
from vault_tools.importing import discover
from vault_tools.importing.place import Project
from vault_tools.memory import profiles, promoted, store
from vault_tools.redact import redact
from vault_tools.runtimes.raw import Edit
from vault_tools.system import files, pathnames, process

ROOT = Path(__file__).parents[1]
KEY = "Deploy with ghp_" + "k3Zt9Qx7Lm2Vb8Rw5Ny1Hc6Jd4Fs0Pg7Ua3E"
TURN = (("prompt", "Add refunds to billing."), ("answer", "Refunds round half to even."))
on_linux = pytest.mark.skipif(sys.platform != "linux", reason="needs Linux's /proc")


def decomposed(name):
    return unicodedata.normalize("NFD", name)


def evict(path):
    """As iCloud does. Returns what brings the file back."""
    placeholder, content = path.with_name(f".{path.name}.icloud"), path.read_bytes()
    placeholder.write_bytes(b"bplist00")
    path.unlink()

    def download():
        placeholder.unlink()
        path.write_bytes(content)

    return download


def edited(vault, *paths):
    return redaction.redacted(vault, "x:1", Edit(list(map(str, paths))), opening=False).paths


# Programs and processes


@pytest.mark.skipif(WINDOWS, reason="its git is a shell script")
def test_git_is_not_taken_from_a_relative_entry_of_path(plain, monkeypatch):
    for folder in (".", "bin"):
        plain.write(f"{folder}/git", "#!/bin/sh\n: > ran\n", mode=0o755)
    plain.run("lint", env={"PATH": f".::bin:{os.environ['PATH']}"})
    assert "git is not on PATH" in plain.run("lint", env={"PATH": ".::bin"}, code=1).stderr
    assert not (plain.path / "ran").exists()


@pytest.fixture
def agent(monkeypatch):
    """A live process that says it is Codex."""
    with subprocess.Popen([sys.executable, "-S", "-c", "input()"], stdin=subprocess.PIPE) as child:
        monkeypatch.setenv("CODEX_PID", str(child.pid))
        yield child
        child.kill()


@pytest.fixture(params=["this system's way", "psutil"])
def either_way(request, monkeypatch):
    if request.param == "psutil":
        monkeypatch.setattr(process, "_describe", process._from_psutil)


def test_a_killed_agent_is_gone_and_its_pid_may_be_reused(agent, either_way):
    stored = process.agent("codex")
    pid, _, namespace = stored.split("/")
    assert process.running(stored) is True
    assert process.running(f"{pid}/1/{namespace}") is False
    agent.kill()
    agent.wait()
    assert process.running(stored) is False
    assert process.running(f"{pid}/{stored.split('/')[1]}/another") is None
    assert process.agent("codex") == ""


@pytest.mark.parametrize("refusal", [psutil.AccessDenied, psutil.NoSuchProcess, PermissionError])
def test_a_refused_question_is_no_answer(agent, monkeypatch, refusal):
    monkeypatch.setattr(process, "_describe", process._from_psutil)
    stored = process.agent("codex")

    def refuse(pid):
        raise refusal(pid)

    monkeypatch.setattr(psutil, "Process", refuse)
    assert stored and process.running(stored) is None and process.agent("codex") == ""


@on_linux
def test_a_process_stored_without_a_namespace_is_never_taken_for_dead(agent):
    stored = process.agent("codex").rpartition("/")[0]
    assert process.running(stored) is True
    assert process.running(f"{agent.pid}/14:05:00") is None
    agent.kill()
    agent.wait()
    others = (f"{agent.pid}/14:05:00", f"{agent.pid}/gone", "", "9" * 30 + "/1")
    assert [process.running(one) for one in (stored, *others)] == [None] * 5


@on_linux
def test_from_inside_a_sandbox_an_agent_is_not_taken_for_dead(agent, plain):
    sandbox = ("unshare", "--map-root-user", "--pid", "--fork", "--mount-proc")
    if not shutil.which("unshare") or plain.call(*sandbox, "true", code=None).returncode:
        pytest.skip("this system gives no PID namespace")
    stored = process.agent("codex")
    script = (
        "import sys; from vault_tools.system.process import agent, running; "
        "print([agent('codex'), *map(running, sys.argv[1:])])"
    )
    asked = plain.call(*sandbox, sys.executable, "-c", script, stored, stored.rpartition("/")[0])
    assert asked.stdout == "['', None, None]\n"


# Names


def test_a_link_another_case_and_decomposed_accents_name_one_file(repo, tmp_path):
    repo.write("src/Été.py", "")
    (link := tmp_path / "link").symlink_to(repo.path)
    repo.record("1", *TURN, {"event": "edit", "path": str(link / decomposed("src/Été.py"))})
    assert "src/Été.py" in repo.out("resume", cwd=link)
    assert "x:1" in repo.out("search", "--file", link / decomposed("SRC/été.py"), "--json")
    repo.write("wiki/Clé.md", KEY)
    assert repo.json("lint", "--wiki-only", link / "wiki/Clé.md", code=1)[0]["rule"] == "secret"


def test_where_case_counts_names_stay_apart(repo, tmp_path):
    vault = vaults.find(repo.path)
    if vault.ignores_case:
        pytest.skip("this disk ignores letter case")
    repo.write("README.md", "")
    (tmp_path / "SHOP").mkdir()
    assert edited(vault, "readme.md", tmp_path / "SHOP/a.py") == ["readme.md"]
    (tmp_path / "Shop").symlink_to(repo.path)  # One folder under two names, as on a Mac.
    assert pathnames.below(vault.root, str(tmp_path / "Shop/src/a.py")) == "src/a.py"


def test_where_case_does_not_count_any_spelling_is_gits(repo, tmp_path):
    if not (other := tmp_path / "SHOP").exists():
        pytest.skip("this disk tells letter case apart")
    repo.write("Src/Pay.py", "")
    assert edited(vaults.find(repo.path), other / "SRC/pay.PY") == ["Src/Pay.py"]
    vault = vaults.find(other)
    assert edited(vault, repo.path / "src/new.py") == ["Src/new.py"]
    assert os.path.samefile(Project(vault).root_of(str(tmp_path / "Shop/src")), repo.path)
    repo.write("wiki/Key.md", KEY)
    assert repo.json("lint", "--wiki-only", other / "WIKI/key.md", code=1)[0]["rule"] == "secret"


def test_a_users_name_is_removed_from_each_spelling_of_a_windows_home():
    homes = ("C:\\Users\\", "c:\\users\\", "c:\\\\users\\\\", "c:/users/", "/c/Users/")
    assert [home for home in homes if "jdoe" in redact(f"{home}jdoe/app")] == []
    assert redact("GET /users/jdoe") == "GET /users/jdoe"


# iCloud, and other disks


def test_an_evicted_session_is_reported_and_neither_made_again_nor_pruned(repo):
    repo.record("1", *TURN, time="2020-01-01T00:00:00Z")
    note = next((repo.path / ".memory/sessions").rglob("x-1*.md"))
    note.write_bytes(note.read_bytes().replace(b"half to even", b"as I typed"))
    download = evict(note)
    assert repo.json("prune", "--older-than", "1d", "--all", "--yes")["items"] == []
    repo.record("1", ("prompt", "Now log each attempt."))
    assert f"iCloud has taken {note.name}" in repo.out("status", code=1) and not note.exists()
    download()
    shown = repo.out("show", "x:1")
    assert "as I typed" in shown and "log each attempt" in shown
    repo.run("status")


def test_an_evicted_wiki_note_is_reported_and_not_promoted_again(repo):
    repo.record("1", *TURN, time="2020-01-01T00:00:00Z")
    path = repo.json("promote", "x:1")["path"]
    repo.run("audit")
    download = evict(repo.path / path)
    for command, code in (
        ("resume", 0),
        ("status", 1),
        ("audit", 0),
        ("lint", 0),
        ("promote x:1 --title Again", 1),
        ("prune --older-than 1d --yes", 1),
    ):
        done = repo.run(*command.split(), code=code)
        assert "iCloud" in done.stdout + done.stderr and path in done.stdout + done.stderr, command
    download()
    assert [row["provenance"] for row in repo.json("audit")] == ["replayable"]


def test_an_evicted_profile_allows_nothing_and_an_evicted_journal_is_not_forgotten(repo):
    evict(repo.write(".memory/profiles/codex.md", "---\nmemory: false\n---\n"))
    vault = vaults.find(repo.path)
    profile = profiles.Profile(vault, "codex")
    assert profiles.names(vault) == ["codex"] and not profile.memory and "iCloud" in profile.problem
    repo.record("1", *TURN)
    evict(Path(journal.path(vault, journal.key("x:1"))))
    assert "iCloud" in repo.run("forget", "x:1", code=1).stderr


def test_sidecar_files_are_ignored(repo):
    repo.record("1", *TURN, ("prompt", "No, never use floats for money."))
    repo.write(".memory/profiles/codex.md", "")
    repo.write(".memory/journal/pending/._x-1", "")
    for path in [*(repo.path / ".memory").rglob("[!.]*"), repo.path / "wiki/Billing.md"]:
        path.with_name(f"._{path.name}").write_text(f"---\nkind: preference\n---\n{KEY}")
    vault = vaults.find(repo.path)
    with store.opened(vault) as catalog:
        assert catalog.problems() == [] and promoted.everything(catalog) == []
    assert profiles.names(vault) == ["codex"] and journal.pending(vault) == []
    (listed,) = discover.files_in(vault.private("journal"))
    assert not files.is_sidecar(listed)
    repo.git("add", "wiki")
    for way in ((), ("--staged",), ("wiki",), ("wiki/._Billing.md",)):
        assert repo.json("lint", *way) == []


@pytest.mark.skipif(WINDOWS or not shutil.which("make"), reason="needs make")
def test_make_says_that_its_python_is_too_old(plain):
    plain.write("pyproject.toml", "")
    plain.write("sitecustomize.py", "import sys; sys.version_info = (3, 9, 6)")
    make = ("make", "-f", ROOT / "Makefile", f"PYTHON={sys.executable}")
    for target in ("test", "demo"):
        refused = plain.call(*make, target, env={"PYTHONPATH": "."}, code=2)
        assert "is not Python 3.11 or later" in refused.stderr


def test_a_linked_worktree_with_an_awkward_name_shares_the_memory(repo, tmp_path):
    tree = tmp_path / "Zoë's app"
    repo.git("worktree", "add", "-b", "refunds", tree)
    call = {"tool_name": "Write", "tool_input": {"file_path": str(tree / "src" / "é.py")}}
    for event, fields in (("UserPromptSubmit", {"prompt": "Coût 5 € 日本"}), ("PostToolUse", call)):
        payload = {"hook_event_name": event, "session_id": "a", "cwd": str(tree), **fields}
        repo.run("hook", "claude", input=json.dumps(payload, ensure_ascii=False), cwd=tree)
    block = repo.out("resume", cwd=tree)
    assert all(words in block for words in ("refunds", "Coût 5 € 日本", "src/é.py"))
    assert "claude:a" in repo.out("list", "sessions") and not (tree / ".memory").exists()


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_a_piped_text_keeps_its_accents(repo, encoding):
    memo = "Décision : l’œuvre coûte 5 €."
    done = repo.run("note", "-", input=f"{memo}\r\n".encode(encoding))
    assert "UTF-8" not in done.stderr
    assert repo.json("show", repo.json("list", "sessions")[0]["id"])["notes"][0]["text"] == memo


def test_a_piped_text_that_was_cut_short_is_refused(repo):
    assert "UTF-8" in repo.run("note", "-", input="Décidé".encode("utf-16")[:-1], code=1).stderr

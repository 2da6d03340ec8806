"""The gate: its rules, messages and exceptions, on disk, in the index and in history."""

import base64
import json
import random
import re

import pytest
from conftest import Repo

TURNS = [
    "Why does my sourdough come out flat every time?",
    "Certainly! A flat loaf most often means that the dough proofed for too long, so the gluten "
    "gave way before it reached the oven. A weak starter has the same effect.",
    "How can I tell which of the two it is?",
    "Drop a spoonful of starter into water. If it floats, the starter is fine and the proof is "
    "to blame. Would you like me to draw up a schedule?",
    "Yes please, for a cold kitchen.",
    "Feed the starter at eight, mix at noon, fold until four and leave the dough in the fridge "
    "overnight. Let me know if you want one for summer as well.",
]
MESSAGES = [{"role": ("user", "assistant")[i % 2], "content": t} for i, t in enumerate(TURNS)]
CHAT = "".join(f"**{m['role'].title()}:** {m['content']}\n\n" for m in MESSAGES)
OWN = "I baked on Sunday with the rye from the mill, and Anna liked the second loaf best.\n"
RANDOM = "aB3dE5gH7jK9mN1pQ2sT4vW6yZ8bC0eF2hJ4"
TOKEN = "gh" + "p_" + RANDOM
KEY = "PRIVATE " + "KEY-----"
KEY_BODY = base64.encodebytes(random.Random(0).randbytes(600)).decode()


@pytest.fixture
def folder(tmp_path):
    """No vault and no repository."""
    made = Repo(tmp_path / "loose")
    made.path.mkdir()
    return made


def lint(repo, *args, **options):
    """The findings, after checking that only errors fail the run."""
    done = repo.run("lint", *args, "--json", code=None, **options)
    assert done.stdout, done.stderr
    findings = json.loads(done.stdout)
    assert done.returncode == any(f["severity"] == "error" for f in findings)
    return findings


def found(repo, *args, **options):
    return sorted((f["path"], f["rule"]) for f in lint(repo, *args, **options))


def rules_of(folder, files):
    for name, content in files.items():
        folder.write(name, content)
    findings = found(folder, *files)
    return {name: [rule for path, rule in findings if path == name] for name in files}


def refused(repo, *args):
    before = repo.git("rev-parse", "-q", "--verify", "HEAD", code=None)
    done = repo.call("git", *args, code=1)
    assert repo.git("rev-parse", "-q", "--verify", "HEAD", code=None) == before
    return done.stderr


def stage(repo, path, content):
    repo.write(path, content)
    repo.git("add", "-f", "--", path)


# Rules


def test_a_transcript_is_found_however_the_file_was_saved(folder):
    files = {
        "plain.md": CHAT,
        "UPPER.MD": CHAT,
        "chat.txt": CHAT,
        "no extension": CHAT,
        "Chat with GPT-4.1": CHAT,
        "quarto.qmd": CHAT,
        "log.jsonl": "\n".join(map(json.dumps, MESSAGES)),
        "windows.md": "\ufeff" + CHAT.replace("\n", "\r\n"),
        "utf-16.md": CHAT.encode("utf-16"),
        "latin-1.md": CHAT.replace("loaf", "pavé").encode("latin-1"),
        "stray-nul.md": CHAT + "\0",
        "template.md": "---\ncreated: {{date}}\n---\n" + CHAT,
        "broken-yaml.md": "---\ntitle: a: [b\n---\n" + CHAT,
        "unclosed-yaml.md": "---\ntitle: a\n\n" + CHAT,
    }
    assert rules_of(folder, files) == {name: ["transcript"] for name in files}


def test_odd_notes_and_attachments_are_not_findings(folder):
    files = {
        "empty.md": "",
        "template.md": "---\ncreated: {{date}}\n---\n# {{title}}\n",
        "broken.md": "---\ntitle: a: [b\nday: 2026-02-30\n---\n" + OWN,
        "list.md": "---\n- a\n- b\n---\n" + OWN,
        "odd-exception.md": "---\nlint_allow: {a: 1}\n---\n" + OWN,
        "broken.canvas": '{"nodes": [',
        "deep.json": "[" * 5000,
        "photo.png": b"\x89PNG\r\n\x1a\n\0\0" + CHAT.encode(),
        "scan.pdf": b"%PDF-1.7\n" + b"1 0 obj\n" * 400_000,
        "film.mp4": b"\0\0\0\x18ftyp" + bytes(range(256)) * 12_000,
        "drawing.svg": "<svg>" + '<path d="M0 0"/>' * 200_000 + "</svg>",
    }
    assert rules_of(folder, files) == {name: [] for name in files}


def test_our_own_session_note_is_a_transcript_and_its_promoted_form_is_not(repo):
    repo.record("1", *((("prompt", "answer")[i % 2], text) for i, text in enumerate(TURNS)))
    repo.write("wiki/Copied.md", repo.read(repo.note_of("x:1")))
    repo.run("promote", "x:1")
    assert found(repo) == [("wiki/Copied.md", "transcript")]


def test_credentials_are_errors_and_are_never_repeated(folder):
    secrets = {
        "github.md": TOKEN,
        "aws.md": "AK" + "IA" + "Q3ZP7M2KX9TB4WNC",
        "stripe.md": "sk_" + "live_" + RANDOM,
        "slack.md": "xox" + "b-2048113957-4410927365-" + RANDOM[:24],
        "key.md": f"-----BEGIN RSA {KEY}\n{KEY_BODY}-----END RSA {KEY}",
        "url.md": "postgres://shop:" + RANDOM[:20] + "@db.shop.internal/shop",
        "comment.md": f"%% {TOKEN} %%",
    }
    for name, secret in secrets.items():
        folder.write(name, f"# Deploy\n\n{secret}\n")
    findings = {(f["path"], f["line"], f["rule"]) for f in lint(folder, *secrets)}
    assert findings == {(name, 3, "secret") for name in secrets}
    for form in ("text", "json", "github"):
        done = folder.run("lint", *secrets, "--format", form, code=1)
        assert not re.search(f"{RANDOM[:8]}|Q3ZP7M2K", done.stdout + done.stderr)


def test_documentation_placeholders_pass(folder):
    lines = [
        "gh" + "p_" + "x" * 36,
        "AK" + "IAIOSFODNN7EXAMPLE",
        "sk-" + "ant-api03-your-key-goes-here",
        "xox" + "b-your-bot-token",
        "Authorization: Bearer <token>",
        "export API_KEY=$API_KEY",
        'password = "changeme"',
        "postgres://user:password@localhost/db",
        "https://ci:${TOKEN}@example.com/shop.git",
        f"-----BEGIN {KEY}\n...\n-----END {KEY}",
        "Write to anna@example.com about commit 9f31c0a4be7d02db367e1c55a8f0b2d94c6e7a13.",
    ]
    files = {f"{number}.md": line + "\n" for number, line in enumerate(lines)}
    assert rules_of(folder, files) == {name: [] for name in files}


def test_a_file_under_memory_is_an_error_when_staged_or_tracked(plain):
    stage(plain, ".memory/sessions/a.md", OWN)
    finding = [(".memory/sessions/a.md", "memory-file")]
    assert found(plain, "--staged") == finding
    plain.commit("Oops")
    assert found(plain) == found(plain, "--range", "HEAD~..HEAD") == finding
    plain.git("rm", "-r", "--cached", ".memory")
    assert found(plain, "--staged") == found(plain) == []


def test_a_link_in_place_of_the_memory_folder_is_an_error(plain):
    (plain.path / ".memory").symlink_to("wiki")
    plain.git("add", "-A")
    assert found(plain, "--staged") == [(".memory", "memory-file")]


@pytest.mark.parametrize(("size", "warned"), [(8000, False), (8001, True)])
def test_project_md_is_measured_in_characters_and_only_warns(repo, size, warned):
    repo.write("wiki/PROJECT.md", "é" * size)
    expected = [("wiki/PROJECT.md", "warning")] * warned
    assert [(f["path"], f["severity"]) for f in lint(repo)] == expected
    repo.git("add", "-A")
    assert ("8,000" in repo.call("git", "commit", "-m", "Grow").stderr) == warned


def test_only_the_project_md_that_agents_get_is_measured(plain):
    plain.write("wiki/Clients/Acme/PROJECT.md", OWN * 200)
    assert found(plain) == []


def test_a_link_into_memory_warns_and_a_mention_does_not(folder):
    links = {
        "wikilink.md": "See [[.memory/sessions/a|the session]].",
        "embed.md": "![[../.memory/sessions/a]]",
        "markdown.md": "See [the session](../.memory/sessions/a.md).",
    }
    mentions = {
        "prose.md": "Sessions are kept in .memory/sessions/.",
        "code.md": "Do not write `[[.memory/a]]`.\n\n```\n[[.memory/b]]\n```\n",
        "other.md": "[[working.memory/a]] and [docs](https://example.com/.memory/a)",
    }
    expected = {name: ["memory-link"] * (name in links) for name in links | mentions}
    assert rules_of(folder, links | mentions) == expected
    assert {f["severity"] for f in lint(folder, *links)} == {"warning"}


def test_a_text_file_over_the_limit_is_a_finding_that_states_the_limit(plain):
    stage(plain, "wiki/Huge.md", OWN * 60_000)
    for args in ([], ["--staged"]):
        (finding,) = lint(plain, *args)
        assert finding["severity"] == "error" and re.search(r"\d MB", finding["message"])


# What is judged


def test_only_the_wiki_is_judged_from_any_subfolder(plain):
    skipped = ["docs/a.md", "wiki-old/a.md", "wiki/.obsidian/a.json", "wiki/.trash/a.md"]
    for name in [*skipped, "wiki/Deep/a.md"]:
        plain.write(name, CHAT)
    for cwd in ("", "docs"):
        assert found(plain, cwd=cwd) == [("wiki/Deep/a.md", "transcript")]
    plain.git("add", "docs", "wiki-old", "wiki/Deep")
    assert found(plain, "--staged", cwd="docs") == [("wiki/Deep/a.md", "transcript")]


def test_named_paths_are_judged_anywhere_and_reported_as_given(plain):
    plain.write("docs/a.md", CHAT)
    assert found(plain, "../docs/a.md", cwd="wiki") == [("../docs/a.md", "transcript")]
    assert found(plain, "docs") == [("docs/a.md", "transcript")]
    assert found(plain, "--wiki-only", "docs/a.md") == []


def test_symlinks_out_of_the_repository_are_not_followed(plain, folder):
    (plain.path / "wiki/File.md").symlink_to(folder.write("a.md", CHAT))
    (plain.path / "wiki/Folder").symlink_to(folder.path)
    (plain.path / "wiki/Dangling.md").symlink_to("nowhere")
    plain.git("add", "-A")
    assert found(plain) == found(plain, "--staged") == []


@pytest.mark.parametrize("settings", ['wiki = "wkii"', 'wiki = "../loose"', "wiki = ["])
def test_settings_that_lead_nowhere_do_not_pass_in_silence(plain, folder, settings):
    plain.write(".vault-memory.toml", settings)
    done = plain.run("lint", code=None)
    assert done.returncode and re.search(r"\.vault-memory\.toml|wkii", done.stderr)


@pytest.mark.parametrize(
    "args",
    [["missing.md"], ["--staged", "--range", "HEAD"], ["--range", "a..b"], ["--format", "xml"]],
)
def test_misuse_exits_two_with_a_message(plain, args):
    done = plain.run("lint", *args, code=2)
    assert done.stderr and not done.stdout


# Exceptions


def test_a_property_excuses_only_the_rule_it_names(folder):
    cases = {
        "scalar.md": ("---\nlint_allow: transcript\n---\n", ["secret"]),
        "inline.md": ("---\nlint_allow: [secret, transcript]\n---\n", []),
        "block.md": ("---\nlint_allow:\n  - secret\n---\n", ["transcript"]),
        "windows.md": ('\ufeff---\r\nlint_allow: "transcript"\r\n---\r\n', ["secret"]),
        "template.md": ("---\nday: {{date}}\nlint_allow: transcript\n---\n", ["secret"]),
        "body.md": ("lint_allow: transcript\n\n", ["secret", "transcript"]),
    }
    files = {name: top + CHAT + TOKEN for name, (top, _) in cases.items()}
    assert rules_of(folder, files) == {name: rules for name, (_, rules) in cases.items()}


def test_globs_in_the_settings_excuse_a_folder_of_sources(plain):
    plain.write(".vault-memory.toml", 'wiki = "wiki"\nlint_allow = ["wiki/Sources/**"]\n')
    for name in ("Sources/a.md", "Sources/2026/b.md", "Sources of error.md"):
        plain.write(f"wiki/{name}", CHAT)
    plain.git("add", "-A")
    expected = [("wiki/Sources of error.md", "transcript")]
    assert found(plain) == found(plain, "--staged") == expected
    assert found(plain, "Sources/a.md", cwd="wiki") == []


def test_a_folder_of_sources_is_still_checked_for_secrets(plain):
    plain.write(".vault-memory.toml", 'wiki = "wiki"\nlint_allow = ["wiki/Sources/**"]\n')
    plain.write("wiki/Sources/a.md", CHAT + TOKEN)
    assert found(plain) == [("wiki/Sources/a.md", "secret")]


@pytest.mark.parametrize(
    ("path", "content"),
    [
        ("wiki/Chat.md", "---\nlint_allow: transcript\n---\n" + CHAT),
        (".vault-memory.toml", 'wiki = "wiki"\nlint_allow = ["wiki/Chat.md"]\n'),
    ],
    ids=["property", "settings"],
)
def test_an_exception_counts_only_once_it_is_staged_for_review(repo, path, content):
    stage(repo, "wiki/Chat.md", CHAT)
    repo.write(path, content)
    assert "[transcript]" in refused(repo, "commit", "-m", "Add")
    repo.git("commit", "-am", "Add on purpose")


# Messages


def test_the_first_line_of_a_refusal_gives_file_line_cause_and_remedy(repo):
    stage(repo, "wiki/A warning.md", "[[.memory/a]]\n")
    stage(repo, "wiki/Chat.md", "---\ntags: [bread]\n---\n" + CHAT)
    first, *rest = refused(repo, "commit", "-m", "Add").splitlines()
    assert re.match(r"wiki/Chat\.md:4: error: .*conversation.*lint --fix", first)
    assert "lint_allow" in rest[0] and len(rest) < 6


def test_the_evidence_repeats_no_secret(folder):
    folder.write("a.md", CHAT.replace("Why", f"{TOKEN} Why").replace("User", f"User ({TOKEN})"))
    assert RANDOM[:8] not in folder.out("lint", "a.md", code=1)


def test_a_file_that_cannot_hold_properties_is_pointed_to_the_settings(plain):
    plain.write("wiki/log.json", json.dumps(MESSAGES))
    assert ".vault-memory.toml" in plain.out("lint", code=1)


def test_json_has_the_documented_fields(plain):
    plain.write("wiki/Bread.md", OWN + "\n" + CHAT)
    (finding,) = lint(plain)
    expected = {"path": "wiki/Bread.md", "line": 3, "rule": "transcript", "severity": "error"}
    assert expected.items() <= finding.items() and finding["message"]
    assert json.loads(plain.out("lint", "--format", "json", code=1)) == [finding]


def test_github_annotations_are_one_escaped_line_each(plain):
    plain.write("wiki/a, b: 100%.md", CHAT)
    plain.write("wiki/Link.md", "\n[[.memory/a]]\n")
    error, warning = plain.out("lint", "--format", "github", code=1).splitlines()
    assert error.startswith("::error file=wiki/a%2C b%3A 100%25.md,line=1,")
    assert warning.startswith("::warning file=wiki/Link.md,line=2,")


def test_a_clean_wiki_prints_no_data(plain):
    assert plain.out("lint") == plain.out("lint", "--format", "github") == ""
    assert not (plain.path / ".memory").exists()


# --fix


def test_fix_moves_a_transcript_into_memory_redacted_and_ready_to_promote(repo):
    file = repo.write("wiki/Chat.md", CHAT.replace("cold kitchen", f"cold kitchen ({TOKEN})"))
    done = repo.run("lint", "--fix")
    (session,) = repo.json("list", "sessions")
    assert "wiki/Chat.md" in done.stderr and session["id"] in done.stderr
    assert not file.exists() and RANDOM.encode() not in repo.stored()
    assert (repo.path / repo.json("promote", session["id"])["path"]).exists()
    assert found(repo) == []


def test_fix_loses_nothing_of_long_turns_or_files_with_one_name(repo):
    long = " ".join(f"Then fold it for time number {n}." for n in range(300))
    repo.write("wiki/A/Chat.md", "---\ntopic: levain\n---\n" + CHAT.replace("Drop", long + " Drop"))
    repo.write("wiki/B/Chat.md", CHAT.replace("sourdough", "brioche"))
    repo.run("lint", "--fix")
    assert list((repo.path / "wiki").rglob("Chat.md")) == []
    for text in (long, "levain", "brioche", *TURNS):
        assert text.encode() in repo.stored()


def test_fix_leaves_a_note_with_other_writing_to_its_author(repo):
    files = {
        "wiki/Before.md": f"# Bread\n\n{OWN}\n{CHAT}",
        "wiki/After.md": f"{CHAT}## What I did\n\n{OWN}",
        "wiki/Quoted.md": "".join(f"> {line}\n" for line in CHAT.splitlines()) + "\n" + OWN,
        "wiki/Secret.md": OWN + TOKEN,
        "wiki/Kept.md": "---\nlint_allow: transcript\n---\n" + CHAT,
    }
    for name, content in files.items():
        repo.write(name, content)
    assert {path for path, _ in found(repo, "--fix")} == set(files) - {"wiki/Kept.md"}
    assert {name: repo.read(name) for name in files} == files


@pytest.mark.parametrize("args", [[], ["--staged"]])
def test_after_fix_the_refused_commit_goes_through(repo, args):
    stage(repo, "wiki/Chat.md", CHAT)
    stage(repo, "wiki/Bread.md", OWN)
    refused(repo, "commit", "-m", "Add")
    repo.run("lint", "--fix", *args)
    repo.git("commit", "-m", "Add")
    assert repo.git("ls-files", "wiki").split() == ["wiki/Billing.md", "wiki/Bread.md"]


@pytest.mark.parametrize("args", [[], ["--staged"]])
@pytest.mark.parametrize(
    ("staged", "on_disk"), [(CHAT, OWN), (OWN, CHAT)], ids=["on disk", "in the index"]
)
def test_fix_keeps_writing_that_only_one_copy_holds(repo, staged, on_disk, args):
    stage(repo, "wiki/Bread.md", staged)
    file = repo.write("wiki/Bread.md", on_disk)
    repo.run("lint", "--fix", *args, code=None)
    copies = [repo.git("show", ":wiki/Bread.md", code=None), file.exists() and file.read_text()]
    assert OWN in copies or OWN.strip() in copies


@pytest.mark.parametrize("obstacle", ["no init", "off", "metadata", "broken store"])
def test_fix_never_deletes_what_memory_did_not_take(plain, obstacle):
    if obstacle != "no init":
        plain.run("init")
    if obstacle == "off":
        plain.run("off")
    elif obstacle == "metadata":
        plain.write(".vault-memory.toml", 'wiki = "wiki"\ncapture = "metadata"\n')
    elif obstacle == "broken store":
        plain.write(".memory/sessions", "in the way")
    file = plain.write("wiki/Chat.md", CHAT)
    done = plain.run("lint", "--fix", code=None)
    assert file.exists() == bool(done.returncode)
    assert file.exists() or all(turn.encode() in plain.stored() for turn in TURNS)


# The commit hooks


def test_the_hook_judges_the_staged_copy_not_the_disk(repo):
    stage(repo, "wiki/Bread.md", CHAT)
    repo.write("wiki/Bread.md", OWN)
    assert "wiki/Bread.md:1" in refused(repo, "commit", "-m", "Add")
    stage(repo, "wiki/Bread.md", OWN)
    repo.write("wiki/Bread.md", CHAT)
    repo.git("commit", "-m", "Add")


@pytest.mark.parametrize("args", [["-a"], ["wiki/Billing.md"], ["--amend", "-a"]])
def test_the_hook_sees_what_commit_itself_stages(repo, args):
    repo.write("wiki/Billing.md", CHAT)
    assert "wiki/Billing.md:1" in refused(repo, "commit", "-m", "Edit", *args)


def test_a_transcript_outside_the_wiki_is_refused_only_when_moved_in(repo):
    stage(repo, "chat.md", CHAT)
    repo.git("commit", "-m", "Keep it outside")
    repo.git("mv", "chat.md", "wiki/chat.md")
    assert "wiki/chat.md:1" in refused(repo, "commit", "-m", "Move")


def test_the_first_commit_is_checked_whatever_the_names(make):
    repo = make()
    repo.run("init", "--wiki", "Équipe [1]")
    names = [f"Équipe [1]/{name}.md" for name in ("日本語 🎉", 'a "b"', "-rf")]
    for name in names:
        repo.write(name, CHAT)
    repo.git("add", "-A")
    said = refused(repo, "commit", "-m", "First")
    assert all(f"{name}:1" in said for name in names)


def test_an_old_transcript_blocks_neither_other_commits_nor_its_removal(plain):
    plain.write("wiki/Chat.md", CHAT)
    plain.commit("Before the gate")
    plain.run("init")
    plain.commit("Other work", "wiki/Other.md")
    plain.git("rm", "wiki/Chat.md")
    plain.commit("Remove it")
    assert found(plain) == []


def test_a_merge_that_brings_a_transcript_is_refused(repo):
    repo.git("switch", "-c", "phone")
    stage(repo, "wiki/Chat.md", CHAT)
    repo.git("commit", "--no-verify", "-m", "From a phone")
    repo.git("switch", "main")
    assert "wiki/Chat.md:1" in refused(repo, "merge", "--no-ff", "--no-edit", "phone")


def test_the_lint_stays_when_capture_is_off(repo, monkeypatch):
    repo.run("off")
    monkeypatch.setenv("VAULT_MEMORY", "off")
    stage(repo, "wiki/Chat.md", CHAT)
    assert "[transcript]" in refused(repo, "commit", "-m", "Add")


# --range


def test_a_range_finds_a_transcript_that_was_added_and_deleted(plain):
    plain.write("wiki/Chat.md", CHAT)
    plain.write("docs/Chat.md", CHAT)
    added = plain.commit("Add")
    plain.commit("Unrelated", "a.py")
    plain.git("rm", "wiki/Chat.md")
    plain.commit("Remove")
    assert found(plain) == found(plain, "--range", f"{added}..HEAD") == []
    assert found(plain, "--range", f"{added}~..HEAD") == [("wiki/Chat.md", "transcript")]
    said = plain.out("lint", "--range", f"{added}~..HEAD", code=1)
    assert added in said and "--fix" not in said


def test_a_range_covers_side_branches_and_what_a_merge_itself_adds(plain):
    start = plain.git("rev-parse", "HEAD")
    plain.git("switch", "-c", "side")
    plain.write("wiki/Side.md", TOKEN)
    plain.commit("Add")
    plain.commit("Clean", "wiki/Side.md")
    plain.git("switch", "main")
    plain.git("merge", "--no-ff", "--no-commit", "side")
    plain.write("wiki/Merge.md", CHAT)
    plain.commit("Merge")
    expected = [("wiki/Merge.md", "transcript"), ("wiki/Side.md", "secret")]
    assert found(plain, "--range", f"{start}..HEAD") == expected


def test_a_range_does_not_blame_a_branch_for_what_it_merged_from_its_base(plain):
    plain.git("branch", "side")
    plain.write("wiki/Chat.md", CHAT)
    plain.commit("Already on main")
    plain.git("switch", "side")
    plain.commit("Mine", "a.py")
    plain.git("merge", "--no-edit", "main")
    assert found(plain, "--range", "main..side") == []


def test_the_first_push_of_a_branch_is_checked_from_its_root(make):
    repo = make()
    repo.write(".vault-memory.toml", 'wiki = "wiki"\n')
    repo.write("wiki/Chat.md", CHAT)
    repo.commit("First")
    assert found(repo, "--range", "0" * 40 + "..HEAD") == [("wiki/Chat.md", "transcript")]

"""The real command redacts what it prints and what it stores."""

from made_up_secrets import CHOSEN, LONG


def test_the_command_needs_no_vault_and_keeps_other_bytes(make, home, tmp_path):
    done = make().run("redact", input=f"é\r\n{home}/a ghp_{LONG}\r\n", cwd=tmp_path)
    assert done.stdout == "é\r\n~/a [REDACTED:token]\r\n"


def test_the_users_own_patterns_cover_every_stored_string(repo):
    repo.write(".vault-memory.toml", "wiki = 'wiki'\nredact = ['ACME-\\d+']\n")
    repo.git("switch", "-c", "ACME-1")
    claude = repo.agent("claude", "c")
    claude.prompt("Never mention ACME-2 in the logs.")
    claude.edit("ACME-3.txt")
    claude.shell("make ACME-4", "error: ACME-5", code=1)
    claude.todos(**{"Close ACME-6": "pending"})
    claude.commit("Fix ACME-7")
    claude.answer("The work on ACME-8 is done.")
    repo.run("checkpoint", "ACME-9", "at ACME-10")
    assert repo.json("search", "logs") and b"acme" not in repo.stored().lower()


def test_uncommitted_privacy_settings_outlive_git_clean(make):
    repo = make()
    repo.run("init")
    repo.write(".vault-memory.toml", "redact = ['ACME']\n")
    repo.run("note", "First note.")
    repo.git("clean", "-fdx")
    repo.run("note", "Call ACME back.")
    assert b"ACME" not in repo.stored()


def test_the_index_holds_no_secret_of_the_wiki(repo):
    repo.write("wiki/Ops.md", f"Staging: password={CHOSEN} <private>quokka</private>")
    assert "REDACTED" in repo.out("search", "staging")
    assert CHOSEN.encode() not in repo.stored() and b"quokka" not in repo.stored()


def test_fix_does_not_lose_a_transcript_to_an_unclosed_private_tag(repo):
    chat = "User: What does <private> do?\nAssistant: It hides what follows from memory.\n" * 6
    repo.write("wiki/Chat.md", chat)
    assert "never closed" in repo.run("lint", "--fix", code=1).stderr
    assert repo.read("wiki/Chat.md") == chat

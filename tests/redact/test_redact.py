import pytest

from vault_tools.redact import excerpt, redact

RANDOM = "k8Zq3LmT0vXc7RbN" + "2sWd9YhJ4fGa6PeU1oIi"
CHOSEN = "Winter" + "_sun7"
KEY = "-----BEGIN RSA PRIVATE" + f" KEY-----\n{RANDOM * 2}\n{RANDOM}\n-----END RSA PRIVATE KEY-----"


@pytest.mark.parametrize(
    ("form", "secret", "kind"),
    [
        ("use {} there", f"ghp_{RANDOM}", "token"),
        ("use {} there", "AKIA" + "J4QZ7T2M9XW3B6KD", "token"),
        ("{}", KEY, "private-key"),
        ("git remote add origin https://me:{}@example.com/a.git", CHOSEN, "password"),
        ("app:{}@tcp(db:3306)/shop", CHOSEN, "password"),
        ("mysql -u root -p{} shop", CHOSEN, "password"),
        ("sqlplus -S scott/{}@db:1521/shop", CHOSEN, "password"),
        ("deploy --password {} --yes", CHOSEN, "password"),
        ("curl -u admin:{} localhost", CHOSEN, "password"),
        ("Authorization: Bearer {}", RANDOM, "token"),
        ("export STRIPE_API_KEY={}", RANDOM, "token"),
        ('{{"clientSecret": "{}"}}', CHOSEN, "secret"),
        ("MDP_BDD={}", CHOSEN, "password"),
        ("the password for staging is {}, keep it safe", CHOSEN, "password"),
        ("le mot de passe est {}.", CHOSEN, "password"),
        ("écris à {} demain", "zoe.martin@example.org", "email"),
        ("open /Users/{}/shop", "zoe", "user"),
        ("before {} after", "<private>a <private>b</private> c</private>", "private"),
        ("before {}", "<PRIVATE>never closed", "private"),
    ],
)
def test_a_secret_becomes_a_marker_that_names_its_kind(form, secret, kind):
    assert redact(form.format(secret)) == form.format(f"[REDACTED:{kind}]")


@pytest.mark.parametrize(
    "text",
    [
        "revert 9f31c0a4be1d7c2e8f5a6b3d0c9e8f7a6b5c4d3e",
        "sha256:" + "9f31c0a4be1d7c2e" * 4,
        "session 01a2ae14-b3c4-7d5e-8f60-718293a4b5c6",
        "src/auth/passwordResetTokenService.ts",
        "PASSWORD=$DB_PASSWORD and token: ${{ secrets.TOKEN }}",
        "password = settings.db_password",
        "The password is required, and the token has expired.",
        "Le mot de passe est obligatoire.",
        "git@github.com:shop/api.git",
        "sqlplus / as sysdba, then sqlplus app/$DB_PASSWORD@db",
        "API_KEY=your-key-here",
    ],
)
def test_look_alikes_survive(text):
    assert redact(text) == text


@pytest.mark.parametrize("secret", [f"ghp_{RANDOM}", f"password={RANDOM}", KEY])
def test_no_cut_leaves_part_of_a_secret(secret):
    for limit in range(12, 120):
        assert RANDOM[:5] not in excerpt(f"Some words first, {secret} and more", limit)


def test_the_command_needs_no_vault_and_keeps_other_bytes(make, home, tmp_path):
    done = make().run("redact", input=f"é\r\n{home}/a ghp_{RANDOM}\r\n", cwd=tmp_path)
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

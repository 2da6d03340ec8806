"""Redaction as a whole: markers, private spans, e-mail addresses, home folders and excerpts."""

import re

import pytest
from conftest import WINDOWS
from made_up_secrets import CHOSEN, LONG, UPPER, assert_kept, assert_redacted, drawn, private_key

import vault_tools.redact
from vault_tools.redact import LOOKAHEAD, excerpt, redact

KEY = private_key(f"{LONG * 2}\n{LONG}")
FILE_EXTENSIONS = ["png", "jpg", "jpeg", "svg", "webp", "js", "service", "timer", "tgz"]
REMOTE_COMMANDS = ["ssh", "scp", "sftp", "mosh"]
HOME = "USERPROFILE" if WINDOWS else "HOME"
DASHED_HOMES = ["-home-", "-Users-"]


def test_every_row_has_an_example():
    assert set(vault_tools.redact._FILE_EXTENSIONS) <= set(FILE_EXTENSIONS)
    assert set(vault_tools.redact._REMOTE_COMMANDS) <= set(REMOTE_COMMANDS)
    assert set(vault_tools.redact._DASHED_HOMES) <= set(DASHED_HOMES)


@pytest.mark.parametrize(
    ("form", "secret", "kind"),
    [
        ("use {} there", f"ghp_{LONG}", "token"),
        ("use {} there", "AKIA" + drawn(16, UPPER), "token"),
        ("{}", KEY, "private-key"),
        ("git remote add origin https://me:{}@example.com/a.git", CHOSEN, "password"),
        ("app:{}@tcp(db:3306)/shop", CHOSEN, "password"),
        ("mysql -u root -p{} shop", CHOSEN, "password"),
        ("sqlplus -S scott/{}@db:1521/shop", CHOSEN, "password"),
        ("deploy --password {} --yes", CHOSEN, "password"),
        ("curl -u admin:{} localhost", CHOSEN, "password"),
        ("Authorization: Bearer {}", LONG, "token"),
        ("export STRIPE_API_KEY={}", LONG, "token"),
        ('{{"clientSecret": "{}"}}', CHOSEN, "secret"),
        ("MDP_BDD={}", CHOSEN, "password"),
        ("the password for staging is {}, keep it safe", CHOSEN, "password"),
        ("le mot de passe est {}.", CHOSEN, "password"),
        ("écris à {} demain", "zoe.martin@example.org", "email"),
        ("?to={}&page=2", "zoe%40example.org", "email"),
        ("open /home/{}/shop", "zoe", "user"),
        ("open C:\\Users\\{}\\shop", "zoe", "user"),
        ("open C:\\Users\\{}\\shop", "Zoe de Martin", "user"),
        ("in C:\\Users\\{} with Src\\ too", "zoe", "user"),
        ("mysql -u root \\\n  -p{} shop", CHOSEN, "password"),
        ("docker login -p \\\r\n  {}", CHOSEN, "password"),
        ("İİİ password: {}", CHOSEN, "password"),
        ("stray </private> then {} after", "<private>a</private>", "private"),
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
        "log in as git@github.com",
        "rsync notes deploy@shop.example.org:/srv",
        "ftp://deploy@shop.example.org",
        "/Users/Shared/shop",
        "git@github.com:shop/api.git",
        "sqlplus / as sysdba, then sqlplus app/$DB_PASSWORD@db",
        "API_KEY=your-key-here",
    ],
)
def test_look_alikes_survive(text):
    assert redact(text) == text


@pytest.mark.parametrize("secret", [f"ghp_{LONG}", f"password={LONG}", KEY])
def test_no_cut_leaves_part_of_a_secret(secret):
    for limit in range(12, 120):
        assert LONG[:5] not in excerpt(f"Some words first, {secret} and more", limit)


def test_an_excerpt_reads_on_when_markers_shorten_what_it_read():
    key = private_key(drawn(LOOKAHEAD))
    inside = 12  # Too little of the token to be recognised.
    limit = len(key) + inside - LOOKAHEAD
    assert excerpt(f"{key} ghp_{LONG}", limit) == "[REDACTED:private-key] [REDACTED:token]"


def test_an_excerpt_sees_the_words_that_announce_a_secret_from_behind():
    for length in range(LOOKAHEAD - 40, LOOKAHEAD + 60):
        text = f"{private_key(drawn(length))} use {CHOSEN} as the password. {'Go on. ' * 900}"
        assert CHOSEN not in excerpt(text, 80)


def test_invisible_characters_do_not_use_up_what_an_excerpt_reads():
    text = "\u200b" * 2 * LOOKAHEAD + f"pass\x1b[1mword={CHOSEN}"
    assert excerpt(text, 40) == "password=[REDACTED:password]"


def test_an_excerpt_pairs_the_tags_that_cleaning_reveals():
    text = "a <private>b <pri\x1b[1mvate>c</private> d</private> e"
    assert excerpt(text, 80) == "a [REDACTED:private] e"


def test_a_long_text_is_cut_to_the_limit():
    assert excerpt("word " * LOOKAHEAD, 16) == "word word word…"


def test_a_file_named_like_an_address_survives():
    assert_redacted("{}", "logo@2x.org", "email")
    for extension in FILE_EXTENSIONS:
        assert_kept(f"logo@2x.{extension}")


@pytest.mark.parametrize("command", REMOTE_COMMANDS)
def test_a_login_on_another_machine_survives(command):
    assert_kept(f"{command} -p 22 deploy@shop.example.org")


@pytest.mark.parametrize("parent", DASHED_HOMES)
def test_a_folder_named_after_the_home_folder_loses_the_users_name(parent, monkeypatch):
    monkeypatch.setenv(HOME, "/srv/zoe")
    assert_redacted(f"projects/{parent}{{}}-shop", "zoe", "user")


def test_the_home_folder_becomes_a_tilde_unless_it_is_too_short_to_tell(monkeypatch):
    monkeypatch.setenv(HOME, "/srv/zoe")
    assert redact("/srv/zoe/shop /srv/zoey") == "~/shop /srv/zoey"
    monkeypatch.setenv(HOME, "/a")
    assert_kept("dir /a")


def test_what_a_shortened_home_folder_reveals_goes_at_once():
    once = redact("/home/ssh zoe@example.org")
    assert once == redact(once) == "/home/[REDACTED:user] [REDACTED:email]"


def test_overlapping_secrets_become_one_marker():
    assert redact("a bcdef g", ["bcd", "cdef", "de"]) == "a [REDACTED:custom] g"


@pytest.mark.parametrize("pattern", [r"a \[RED", r"token\] b", "x*"])
def test_a_pattern_that_matches_nothing_or_part_of_a_marker_changes_nothing(pattern):
    assert redact("a [REDACTED:token] b", [pattern]) == "a [REDACTED:token] b"


@pytest.mark.parametrize("text", ["Ran 12 tests, all fine.", "See http://db/a"])
def test_a_text_without_triggers_compiles_no_pattern(text, monkeypatch):
    """Compiling the patterns would cost more than the rest of a tool hook."""
    with monkeypatch.context() as patch:
        patch.setattr(re, "_compile", None)  # Every function of `re` goes through it.
        result = redact(text)
    assert result == text

"""What a value looks like. The examples repeat the source's tables on purpose."""

import pytest
from made_up_secrets import CHOSEN, LONG, SHORT, assert_kept, assert_redacted

from vault_tools.redact import values
from vault_tools.redact.values import is_mixed, is_placeholder, is_random, is_reference

ORDINARY = {
    "literals": "true false null none nil undefined yes no on off",
    "types": "str string int bool boolean bytes text any number secretstr varchar char object",
    "settings": "optional required unknown auto default env stdin file prompt ask include omit "
    "inherit field flag option value input bearer basic token",
    "keywords": "await new self this not lambda function async typeof",
    "small words": "the and for with from was has are can must should will that which here there",
    "adjectives": "same empty blank wrong right correct incorrect invalid valid weak strong short "
    "long visible secret secure insecure safe unsafe public private plain plaintext clear fine "
    "good different unique random simple complex case absent present longer shorter",
    "participles": "set unset reset sent kept read write shown hidden stored written broken",
    "adverbs": "always never still only also just now too very below above inside somewhere "
    "elsewhere already either enough",
    "French": "est pas une les des dans pour avec sans trop bien toujours jamais encore vide faux "
    "bon mauvais faible fort court requis obligatoire invalide valide perdu inconnu identique "
    "celui maintenant",
    "taken out": "removed masked omitted",
    "labels": "password passwort kennwort contraseña senha wachtwoord",
}
PLACEHOLDERS = [
    "votre", "xxxx", "example", "exemple", "placeholder", "redacted", "dummy", "sample", "changeme",
    "change-me", "change_me", "replace", "insert", "-here", "_here", "****", "...", "…", "•••",
]  # fmt: skip
SHORT_PLACEHOLDERS = ["your", "todo"]
REFERENCE_STARTS = {
    "${": "${pw}", "$(": "$(cat pw)", "{": "{pw}", "<": "<pw>", "[": "[pw]", "#{": "#{pw}",
    "%(": "%(pw)s", "%s": "%s", "./": "./pw", "../": "../pw", "~/": "~/pw", "\\$": "\\$pw",
    "\\u": "\\u5bc6",
}  # fmt: skip
VARIABLES = {
    "constant": ["DB_PW", "$DB_PW2", ":DB_PW"],
    "shell": ["$1", "$PW2", "$db_pw"],
    "PowerShell": ["$env:pw"],
    "cmd.exe": ["%pw%"],
}
IDENTIFIERS = {
    "joined words": ["settings.pw", "db_pw2", "Config::pw", "user->pw", "user?.pw"],
    "member of a numbered package": ["ed25519.PrivateKey"],
    "camel case": ["newToken"],
}
STANDARDS = [
    "sha256sum", "md5sum", "aes-256-gcm", "RSA4096", "UTF-16le", "base64", "argon2id", "pbkdf2",
    "oauth2", "HS256jwt", "RS256jwt", "ES256k", "ed25519", "x25519", "TLS1.3", "iso8601", "rfc7519",
    "v1.2.3", "hmac-sha256",
]  # fmt: skip
TERMS = {
    "standard": STANDARDS,
    "quantity": ["256-bit", "30days"],
    "file or host": ["vault2.json", "db1.lan:5432"],
    "measure": ["0.004s"],
    "hexadecimal number": ["0x3f87"],
    "ticket": ["SHOP-1234"],
    "path or long name": ["test_login_2"],
}
SWITCHES = {
    "0a": "1a-2b-3c-4d-5e-6f",
    "a0": "a1-b2-c3-d4-e5-f6",
    "0A": "1A-2B-3C-4D-5E-6F",
    "A0": "A1-B2-C3-D4-E5-F6",
    "aA": "aB-cD-eF-gH-iJ-kL",
}


def test_every_row_has_an_example():
    assert values.ORDINARY.issubset(" ".join(ORDINARY.values()).split())
    assert set(values._PLACEHOLDERS.split()) <= set(PLACEHOLDERS)
    assert set(values._SHORT_PLACEHOLDERS) <= set(SHORT_PLACEHOLDERS)
    assert set(values._REFERENCE_STARTS) <= set(REFERENCE_STARTS)
    assert set(values._VARIABLES) <= set(VARIABLES)
    assert set(values._IDENTIFIERS) <= set(IDENTIFIERS)
    assert set(values._TERMS) <= set(TERMS)
    assert set(values._SWITCHES) <= set(SWITCHES)
    for name in values._STANDARDS.split():
        assert any(term.lower().startswith(name) for term in STANDARDS), name


@pytest.mark.parametrize("group", ORDINARY)
def test_an_ordinary_word_is_no_password(group):
    assert_redacted("mysql -p{}", "Quokka", "password")
    for word in ORDINARY[group].split():
        assert_kept(f"mysql -p{word.title()}")


def test_a_word_makes_a_placeholder_of_a_value_of_any_length():
    assert not is_placeholder(LONG)
    assert [word for word in PLACEHOLDERS if not is_placeholder(LONG + word.upper())] == []


@pytest.mark.parametrize("word", SHORT_PLACEHOLDERS)
def test_a_short_word_makes_a_placeholder_only_of_a_short_value(word):
    assert is_placeholder(SHORT + word)
    assert not is_placeholder(LONG + word)


def test_the_first_characters_mark_a_reference():
    examples = [f"{example}{SHORT}" for example in REFERENCE_STARTS.values()]
    assert [value for value in examples if not is_reference(value, quoted=False)] == []


@pytest.mark.parametrize("name", VARIABLES)
def test_a_variable_is_a_reference_even_in_quotes(name):
    assert [value for value in VARIABLES[name] if not is_reference(value, quoted=True)] == []


@pytest.mark.parametrize("name", IDENTIFIERS)
def test_an_identifier_is_a_reference_only_without_quotes(name):
    for value in IDENTIFIERS[name]:
        assert is_reference(value, quoted=False), value
        assert not is_reference(value, quoted=True), value


@pytest.mark.parametrize(
    ("value", "quoted"),
    [
        ("vault://shop", True),
        ("a[REDACTED:token]", True),
        ("your-key", True),
        ("$dbPassword", True),
        ("/run/pw", True),
        ("C:\\pw", True),
        ("Enter a password", True),
        ("Mot de passe oublié", True),
        ("shop-${stage}", True),
        ("shop-{{stage}}", True),
        ("getpass()", False),
        ("config[0]", False),
        ("Option<String>", False),
        ("Settings.pw2", False),
        ("Db_pw", False),
        ("env.DATABASE_PASSWORD", False),
        ("&analysis.Pass{", False),
    ],
)
def test_a_value_that_points_elsewhere_is_a_reference(value, quoted):
    assert is_reference(value, quoted=quoted)


@pytest.mark.parametrize(
    "value",
    [
        pytest.param(CHOSEN, id="chosen like a name"),
        pytest.param("$Quokka7", id="chosen with a dollar"),
        pytest.param("$kQzWvHtRm", id="random with a dollar"),
        pytest.param(f"/{SHORT}", id="random with a slash"),
        pytest.param(f"k{SHORT}(", id="random with a bracket"),
        pytest.param("kQzWvHt_RmXbJd", id="random with an underscore"),
        pytest.param("password7", id="the word inside"),
        pytest.param("wombat eats quokka", id="passphrase"),
    ],
)
def test_a_password_that_resembles_a_reference_is_none(value):
    assert not is_reference(value, quoted=False)


@pytest.mark.parametrize("name", TERMS)
def test_a_technical_term_is_not_a_chosen_password(name):
    assert [term for term in TERMS[name] if is_mixed(term)] == []


def test_a_chosen_password_has_letters_and_a_digit_a_symbol_or_random_case():
    assert [value for value in ["quokka7", "quok#ka", "kQzWvHtRmXbJ"] if not is_mixed(value)] == []
    assert [value for value in ["quokka", "quokka!", "quo7k", "48214821"] if is_mixed(value)] == []


@pytest.mark.parametrize("value", [*SWITCHES.values(), "ABCDEFGHIJKLMNOPq"])
def test_frequent_switches_make_a_value_random(value):
    assert is_random(value)


@pytest.mark.parametrize(
    "value", ["a1b2c3d4", "абвгдежзийклмнопр", "a1" * 10, "ABCDEFGHIJKLMNOP", "Ab-Cd-Ef-Gh-Ij-Kl"]
)
def test_a_short_repeated_or_regular_value_is_not_random(value):
    assert not is_random(value)

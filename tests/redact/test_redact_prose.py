"""Secrets announced in a sentence. The examples repeat the source's tables on purpose."""

import re

import pytest
from made_up_secrets import CHOSEN, HEX, SHORT, drawn

from vault_tools.redact import named, prose

# group: (what follows the noun, secret, kind, nouns)
NOUNS = {
    "password": (" is ", "quokka", "password", [
        "password", "passphrase", "passcode", "pw", "pwd", "mot de passe", "mots de passe", "mdp",
        "phrase de passe", "phrase secrète", "phrase secrete",
    ]),
    "code": (" ", "4821", "password", ["PIN", "code secret", "code pin", "code d'accès"]),
    "login": (" admin / ", CHOSEN, "password", [
        "creds", "credentials", "identifiants", "login", "log in", "sign in", "connecte",
        "connectez",
    ]),
    "token": (" is ", SHORT, "token", ["token", "jeton", "secret", "key", "clé", "clef", "cle"]),
}  # fmt: skip
COPULAS = ["is", "was", "to", "est", "c'est", "c’est", "sera", "était", "etait", ":", "=", "it's"]
BACK_LINKS = ["as", "is", "comme", "est", "en tant que"]
PAIR_LINKS = ["/", "and", "et"]
PUBLIC = ["commit", "id", "hash", "sha", "version", "fingerprint", "empreinte", "publique"]
SENTENCE_ENDS = [".", ";", "?", "!"]
ADJECTIVES = {
    "ed": "expired", "ing": "missing", "ble": "guessable", "al": "critical", "ive": "sensitive",
    "ory": "mandatory", "ary": "temporary", "ent": "permanent", "ant": "important",
    "ous": "obvious", "ly": "friendly", "ful": "dreadful", "less": "useless", "ic": "generic",
    "é": "expiré", "ée": "changée", "és": "changés", "ire": "temporaire", "if": "définitif",
    "eux": "dangereux", "ique": "classique", "is": "compromis",
}  # fmt: skip


def announced(text):
    """Leaves out the rules for assignments, which would hide a missing row."""
    return [text[start:end] for start, end, _ in prose.find(text, text.lower())]


def test_every_row_has_an_example():
    for group, patterns in prose._NOUNS.items():
        *_, nouns = NOUNS[group]
        for pattern in patterns:
            assert any(re.fullmatch(pattern, noun.lower()) for noun in nouns), pattern
    assert set(prose._COPULAS) <= set(COPULAS)
    assert set(prose._BACK_LINKS) <= set(BACK_LINKS)
    assert set(prose._PAIR_LINKS) <= set(PAIR_LINKS)
    assert set(prose._PUBLIC) <= set(PUBLIC)
    assert set(prose._SENTENCE_ENDS) <= set(SENTENCE_ENDS)
    assert set(prose._ADJECTIVE_ENDINGS) <= set(ADJECTIVES)


@pytest.mark.parametrize("group", NOUNS)
def test_a_noun_announces_a_secret_of_its_kind(group):
    link, secret, kind, nouns = NOUNS[group]
    for noun in nouns:
        text = noun + link + secret
        assert list(prose.find(text, text.lower())) == [(len(noun + link), len(text), kind)], noun
        assert any(trigger in text.lower() for trigger in named._PROSE_TRIGGERS), noun


def test_a_copula_makes_a_plain_word_a_password():
    assert not announced("password near quokka")
    assert [word for word in COPULAS if announced(f"password {word} quokka") != ["quokka"]] == []


def test_a_secret_may_come_before_its_noun():
    assert not announced(f"use {CHOSEN} near the password")
    for link in BACK_LINKS:
        assert announced(f"{'Well, ' * 50}use `{CHOSEN}` {link} the password") == [CHOSEN]


def test_a_password_follows_the_users_name():
    assert not announced(f"log in with admin near {CHOSEN}")
    for link in PAIR_LINKS:
        assert announced(f"log in with admin {link} {CHOSEN}") == [CHOSEN]


def test_a_word_says_that_what_follows_is_public():
    assert announced(f"the key itself {SHORT}")
    assert [word for word in PUBLIC if announced(f"the key {word} {SHORT}")] == []


def test_the_search_ends_with_the_sentence():
    assert announced(f"the password broke, try {CHOSEN}")
    assert [
        end for end in SENTENCE_ENDS if announced(f"the password broke{end} try {CHOSEN}")
    ] == []


def test_an_adjective_is_no_password():
    assert [word for word in ADJECTIVES.values() if announced(f"the password is {word}")] == []


# rule: (form, secret)
ANNOUNCED = {
    "after a word with a colon": ("password for staging: {}", "quokka"),
    "on the next line after a colon": ("password:\n{}", CHOSEN),
    "only the first candidate": (f"password is {{}} not {CHOSEN}8", CHOSEN),
    "after punctuation alone": ("password ) {}", CHOSEN),
    "in quotes": ("the password is « {} » for now", "wombat eats"),
    "name in quotes": ("the password is '{}'", "wombat_quokka"),
    "small letters right after the noun": ("password {} works", "quokka7"),
    "small letters after a distant copula": ("password of the shop is {} now", "quokka7"),
    "both cases far from the noun": ("password of the shop, {}, works", CHOSEN),
    "joined words": ("the password is {} for now", "wombat-eats-quokka"),
    "digits": ("the password is {} for now", "4821"),
    "random letters": ("the password is {} for now", "kqzwvHtrmxbjdsP"),
    "word before punctuation": ("the password is {}, I think", "quokka"),
    "word before a line end": ("the password is {}\nThanks", "quokka"),
    "word before a closing quote": ('say "the password is {}"', "quokka"),
    "long word": ("the password is {}", "wombatsquokkas"),
    "short word with a capital": ("the password is {}", "WomBats"),
    "code after a copula": ("the pin of the door is {}", "4821"),
    "three words before a noun of two": ("mets {} comme ton tout nouveau code pin", CHOSEN),
    "user and password in one word": ("log in with {}", f"admin:{CHOSEN}"),
    "digest right after the noun": ("token {}", drawn(40, HEX)),
    "32 hexadecimal digits far from the noun": ("token of the shop, {}", drawn(32, HEX)),
    "48 hexadecimal digits far from the noun": ("token of the shop, {}", drawn(48, HEX)),
    "token with padding": ("the token is {}", f"{SHORT}=="),
}
NOT_ANNOUNCED = {
    "noun inside a name": f"reset_password is {CHOSEN}",
    "harmless key": f"the public key is {SHORT}",
    "key of an object": f"the key is exports/{SHORT}",
    "versioned digest": f"the key is v2:{drawn(40, HEX)}",
    "type": "the password is Uint8Array",
    "test": "the password test TestLogin_Utf8 fails",
    "long name": "password goes through encodeUtf8BeforeHashing first",
    "the noun again": "passphrase = passphrase",
    "body of a function": "def check(password, encoded):\n    algorithm",
    "too far": f"password {'so ' * 12}{CHOSEN}",
    "on a later line": f"password\n{CHOSEN}",
    "already redacted": f"password is [REDACTED:password] on {CHOSEN}",
    "variable": "the password is '$DB_PASSWORD'",
    "variable before the noun": "use $DB_PASS1 as the password",
    "nothing before the link": "use ** as the password",
    "word before the noun": "use something as the password",
    "quotation with no copula": "password screen 'Step 2 of 3'",
    "assignment": "password with Retries=3000",
    "path": "password in Vault2/Shop",
    "small letters far from the noun": "password of the shop, quokka7, works",
    "digest far from a password": f"password of the shop, {drawn(32, HEX)}",
    "commit far from a token": f"token of the shop, {drawn(40, HEX)}",
    "short token": f"the token is {drawn(14)}",
    "token that is chosen": "the token is wombatsandquokkas7",
    "token that is a file": f"the token is {SHORT}.pem",
    "word after a token": "the token is quokka",
    "few joined words": "the password is one-of-two for now",
    "two long words": "the password is wombatsand-quokkas for now",
    "three digits": "the password is 482",
    "name with capitals": "the password is Internationalisation" + "Settings",
    "word inside a sentence": "the password is quokka themed",
    "word far from the noun": "the password of the old shop is quokka",
    "short word": "the password is lost",
    "word with a dash": "the password is one-off",
    "code with no copula": "pin the release 2024",
    "word after a code": "the pin is quokka",
    "path after a login": f"log in at shop/admin/{CHOSEN}",
    "address after a login": "log in with admin / zoe7@db",
    "plain words after a login": "log in and continue",
}


@pytest.mark.parametrize("rule", ANNOUNCED)
def test_an_announced_secret_is_found(rule):
    form, secret = ANNOUNCED[rule]
    assert announced(form.format(secret)) == [secret]


@pytest.mark.parametrize("rule", NOT_ANNOUNCED)
def test_a_sentence_about_secrets_holds_none(rule):
    assert announced(NOT_ANNOUNCED[rule]) == []

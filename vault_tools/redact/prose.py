"""Secrets announced in an English or French sentence."""

import re
from collections.abc import Container, Iterator, Set

from vault_tools.redact import labels
from vault_tools.redact.scripts import UNSPACED
from vault_tools.redact.spans import Span
from vault_tools.redact.values import (
    is_assignment,
    is_generated,
    is_long_name,
    is_mixed,
    is_random,
    is_reference,
    is_test,
    is_type,
)

# Patterns for the nouns that announce a secret, by what they announce.
_NOUNS = {
    "password": (
        "password", "passphrase", "passcode", "pwd?", "mots? de passe", "mdp", "phrase de passe",
        "phrase secr[eè]te",
    ),
    "code": ("pin", "code secret", "code pin", "code d.acc[eè]s"),
    "login": ("cred(?:ential)?s", "identifiants", "log ?in", "sign in", "connecte[rz]?"),
    "token": ("token", "jeton", "secret", "key", "cl[eé]f?"),
}  # fmt: skip
# What must not follow a noun: the rest of a name or a path (`token_url`, `key/a`), the sign of a
# field (`key=`), or the marker of a secret that has gone already.
NOUN_END = r"""(?![\w/=(|@&>\]-]|[.,]\w|["']?[:,]?[ \t]?["']?\[redacted:)"""
# A noun in lower case that does not end a name or a path. The group says what it announces.
_NOUN = (
    r"(?<![\w:/.-])(?:"
    + "|".join(f"(?P<{name}>{'|'.join(nouns)})" for name, nouns in _NOUNS.items())
    + f"){NOUN_END}"
)
# What links a noun to the secret after it, and a secret to the noun after it.
_COPULAS = {"is", "was", "to", "est", "c'est", "c’est", "sera", "était", "etait", "=", "it's"}
_BACK_LINKS = ("as", "is", "comme", "est", "en tant que")
# What stands between a user's name and a password.
_PAIR_LINKS = ("/", "and", "et")
# Words after which a random string is no secret.
_PUBLIC = ("commit", "id", "hash", "sha", "version", "fingerprint", "empreinte", "publique")
_ADJECTIVE_ENDINGS = (
    "ed", "ing", "ble", "al", "ive", "ory", "ary", "ent", "ant", "ous", "ly", "ful", "less", "ic",
    "é", "ée", "és", "ire", "if", "eux", "ique", "is",
)  # fmt: skip
_SENTENCE_ENDS = (".", ";", "?", "!")
_FARTHEST_WORD = 11
# " as the admin ", just before a noun.
_BACK_LINK = rf" (?:{'|'.join(_BACK_LINKS)}) (?:\w++ ){{0,3}}\Z"
# A quotation, a colon or a bare word.
_WORD = r"""["“«`'] ?(?P<quoted>[^"”»`\n]{3,80}?) ?["”»`'](?!\w)|:|[^\s"`\\]+"""


class Word:
    """A word that follows a noun, with `distance` other words between them."""

    def __init__(self, match: re.Match[str], previous: str, distance: int) -> None:
        self.value: str = match["quoted"] or match[0].lstrip("(*").rstrip(".,;:?)*'}")
        self.start = match.start() + match[0].find(self.value)
        self.quoted = bool(match["quoted"])
        self.previous = previous
        self.distance = distance
        # Whether a verb or a colon points at the word.
        self.linked = _is_link(previous, _COPULAS)
        following = match.string[match.end() : match.end() + 1]
        self.ends_clause = following in ("", "\n", '"') or match[0] != self.value


def find(text: str, lower: str, found: Set[int] = frozenset()) -> Iterator[Span]:
    """Yield the secrets that nouns announce. `found` holds the starts of those known already."""
    nouns = [noun for noun in re.finditer(_NOUN, lower) if not _is_harmless_key(lower, noun)]
    for noun, last_start in with_limits(nouns, len(text)):
        kind = "token" if noun["token"] else "password"
        if has_words_to_read(text, noun.end(), last_start, found):
            yield from _secret_after(text, noun, kind, last_start)
        if text.endswith(" ", 0, noun.start()):
            yield from secret_before(text, noun, kind, _BACK_LINK)


def with_limits(nouns: list[re.Match[str]], length: int) -> Iterator[tuple[re.Match[str], int]]:
    """Yield the nouns from last to first, each with the last place where its secret may start.

    That is where the next noun of the same group starts, so that no word is read twice.
    """
    next_of_group: dict[str | None, int] = {}
    for noun in reversed(nouns):
        yield noun, next_of_group.get(noun.lastgroup, length)
        next_of_group[noun.lastgroup] = noun.start()


def has_words_to_read(text: str, end: int, last_start: int, found: Set[int]) -> bool:
    """Return whether words follow the noun that ends at `end`, and no known secret does."""
    if not found.isdisjoint(range(end + 1, end + 5)):  # A sign, a space and quotes may part them.
        return False
    return last_start == len(text) or bool(re.compile(r"\s").search(text, end, last_start))


def _is_harmless_key(lower: str, noun: re.Match[str]) -> bool:
    """Return whether the noun is a key that is no secret, as in "the primary key"."""
    if noun[0] != "key":
        return False
    before = lower[max(noun.start() - 20, 0) : noun.start()].removesuffix(" ")
    return before.rpartition(" ")[2] in labels.HARMLESS


def secret_before(text: str, noun: re.Match[str], kind: str, back_link: str) -> Iterator[Span]:
    """Yield the secret that `back_link` ties to the noun, as in "use … as the password"."""
    link = re.compile(back_link).search(text, max(noun.start() - 60, 0), noun.start())
    if not link:
        return
    word = text[max(link.start() - 200, 0) : link.start()].rpartition(" ")[2]
    word = word.rpartition("\n")[2].rpartition(UNSPACED)[2]
    value = word.strip("\"'`«»*")
    if _looks_secret(value, kind, linked=True):
        start = link.start() - len(word) + word.index(value)
        yield start, start + len(value), kind


def _secret_after(text: str, noun: re.Match[str], kind: str, last_start: int) -> Iterator[Span]:
    """Yield the first word that looks like what the noun announces."""
    for word in rest_of_sentence(text, noun.end(), last_start, _COPULAS):
        if _is_announced(noun, word) and not is_reference(word.value, quoted=word.quoted):
            yield word.start, word.start + len(word.value), kind
            return


def rest_of_sentence(
    text: str, start: int, last_start: int, copulas: Container[str]
) -> Iterator[Word]:
    """Yield the words that are long enough to be a secret. After a copula, a line may break."""
    previous = ""
    for distance, match in enumerate(re.compile(_WORD).finditer(text, start, start + 400)):
        if distance > _FARTHEST_WORD or match.start() > last_start or previous in _PUBLIC:
            return
        if "\n" in text[start : match.start()] and not _is_link(previous, copulas):
            return
        if len(match[0]) >= 4:
            word = Word(match, previous, distance)
            if word.value.startswith("[REDACTED"):
                return
            if word.value:
                yield word
        previous = match[0].lower()
        if previous.endswith(_SENTENCE_ENDS):
            return


def _is_link(word: str, copulas: Container[str]) -> bool:
    return word in copulas or (word.endswith(":") and not word.endswith("):"))


def _is_announced(noun: re.Match[str], word: Word) -> bool:
    """Return whether the word is the secret that the noun announces."""
    if noun["code"]:
        return is_digits(word.value) and (word.linked or word.distance == 0)
    if noun["login"]:
        return ends_in_a_users_password(word)
    near = word.linked or word.distance < 2
    if noun["token"]:
        return _looks_secret(word.value, "token", linked=near)
    if not word.linked and (is_test(word.value) or is_long_name(word.value)):
        return False
    if _looks_secret(word.value, "password", linked=near):
        return True
    if word.value.lower() == noun[0]:  # `self.passphrase = passphrase`
        return False
    return word.linked and (word.quoted or _is_plain_password(word))


def is_digits(value: str) -> bool:
    """Return whether a value is a number that is long enough to be a PIN."""
    return value.isdigit() and len(value) >= 4


def ends_in_a_users_password(word: Word) -> bool:
    """Return whether a word ends "admin / hunter22" or "admin:hunter22", and is no address."""
    user, _, password = word.value.replace(":", "/").rpartition("/")
    if "/" in user or "@" in password[-8:] or not (user or word.previous in _PAIR_LINKS):
        return False
    return is_mixed(password) and not is_long_name(password)


def _looks_secret(value: str, kind: str, *, linked: bool) -> bool:
    """Return whether a value looks like a secret of this kind. Less will do if it is `linked`."""
    shortest = 16 if kind == "token" else 6
    if len(value) < shortest or " " in value or is_assignment(value):
        return False
    if not linked and re.fullmatch("[0-9a-f-]+", value):  # A commit or a request, more likely.
        return kind == "token" and len(value) in (32, 48)
    if not is_mixed(value) or is_reference(value, quoted=False):
        return False
    if kind == "token":
        return _is_token(value)
    if "/" in value or is_type(value):
        return False
    return linked or value.lower() != value


def _is_token(value: str) -> bool:
    is_digest = re.fullmatch(r"(?:v|sha|md)\d+:[0-9a-f]+", value.strip("'"))
    if is_digest or labels.is_object_path(value):
        return False
    longest_part = max(value.split("/"), key=len)
    return is_generated(longest_part, 12)


def is_passphrase(value: str) -> bool:
    """Return whether a value is three or more words joined by dashes."""
    return value.count("-") >= 2 and len(value) >= 16


def _is_plain_password(word: Word) -> bool:
    """Return whether a word is a password after "the password is", though it is not mixed.

    It may be digits, joined words, or the last word of a clause if that is no adjective.
    """
    value = word.value
    if is_digits(value) or is_passphrase(value):
        return True
    if not value.isalpha() or is_type(value):
        return False
    has_inner_capital = value[1:].lower() != value[1:]
    if len(value) >= 12 and has_inner_capital:
        return is_random(value, 12, rate=0.1)
    ends_short_clause = word.ends_clause and word.distance < 4
    return ends_short_clause and len(value) >= 6 and not value.endswith(_ADJECTIVE_ENDINGS)

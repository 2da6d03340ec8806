"""Secrets announced in an English or French sentence."""

import re
from collections.abc import Iterator

from vault_tools.redact.values import Span, is_mixed, is_random, is_reference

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
_TRIGGERS = (
    "pass", "pw", "mdp", "phrase", "pin", "code ", "cred", "identifiant", "login", "log in",
    "sign in", "connecte", "token", "jeton", "secret", "key", "clé", "cle",
)  # fmt: skip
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
# A quotation, a colon or a bare word.
_WORD = r"""["“«`'] ?(?P<quoted>[^"”»`\n]{3,80}?) ?["”»`'](?!\w)|:|[^\s"`\\]+"""


class _Word:
    """A word that follows a noun, with `distance` other words between them."""

    def __init__(self, match: re.Match[str], previous: str, distance: int) -> None:
        self.value: str = match["quoted"] or match[0].lstrip("(*").rstrip(".,;:?)*'}")
        self.start = match.start() + match[0].find(self.value)
        self.quoted = bool(match["quoted"])
        self.previous = previous
        self.distance = distance
        self.linked = previous in _COPULAS or previous.endswith(":")
        following = match.string[match.end() : match.end() + 1]
        self.ends_clause = following in ("", "\n", '"') or match[0] != self.value


def find(text: str, lower: str) -> Iterator[Span]:
    if not any(trigger in lower for trigger in _TRIGGERS):
        return
    groups = "|".join(f"(?P<{name}>{'|'.join(nouns)})" for name, nouns in _NOUNS.items())
    for noun in re.finditer(rf"(?i)(?<![\w:/.-])(?:{groups})(?![\w/=(-]|\.\w)", text):
        kind = "token" if noun["token"] else "password"
        yield from _after(text, noun, kind)
        yield from _before(text, noun, kind)


def _before(text: str, noun: re.Match[str], kind: str) -> Iterator[Span]:
    """As in "use … as the password"."""
    offset = max(noun.start() - 220, 0)
    before = text[offset : noun.start()]
    link = re.search(rf" (?:{'|'.join(_BACK_LINKS)}) (?:\w+ ){{0,3}}$", before)
    if not link:
        return
    word = before[: link.start()].rpartition(" ")[2].rpartition("\n")[2]
    value = word.strip("\"'`«»*")
    if value and _stands_out(value, kind, linked=True):
        start = offset + link.start() - len(word) + word.index(value)
        yield start, start + len(value), kind


def _after(text: str, noun: re.Match[str], kind: str) -> Iterator[Span]:
    """The first word that looks like what the noun announces."""
    for word in _rest_of_sentence(text, noun.end()):
        if not word.value or is_reference(word.value, quoted=word.quoted):
            continue
        if _is_announced(noun, word):
            yield word.start, word.start + len(word.value), kind
            return


def _rest_of_sentence(text: str, start: int) -> Iterator[_Word]:
    previous = ""
    for distance, match in enumerate(re.compile(_WORD).finditer(text, start, start + 400)):
        word = _Word(match, previous, distance)
        on_a_later_line = "\n" in text[start : match.start()]
        if distance > _FARTHEST_WORD or (on_a_later_line and not word.linked):
            return
        if word.value.startswith("[REDACTED") or previous in _PUBLIC:
            return
        yield word
        previous = match[0].lower()
        if previous.endswith(_SENTENCE_ENDS):
            return


def _is_announced(noun: re.Match[str], word: _Word) -> bool:
    if noun["code"]:
        return _is_digits(word.value) and (word.linked or word.distance == 0)
    if noun["login"]:
        return _ends_in_a_users_password(word)
    near = word.linked or word.distance < 2
    if noun["token"]:
        return _stands_out(word.value, "token", linked=near)
    if _stands_out(word.value, "password", linked=near):
        return True
    return word.linked and (word.quoted or _is_plain_password(word))


def _is_digits(value: str) -> bool:
    return value.isdigit() and len(value) >= 4


def _ends_in_a_users_password(word: _Word) -> bool:
    """As in "log in with admin / hunter22" or "admin:hunter22"; not a path or an address."""
    user, _, password = word.value.replace(":", "/").rpartition("/")
    if "/" in user or "@" in password[-8:]:
        return False
    return (bool(user) or word.previous in _PAIR_LINKS) and is_mixed(password)


def _stands_out(value: str, kind: str, *, linked: bool) -> bool:
    if " " in value or "=" in value.rstrip("=") or is_reference(value, quoted=False):
        return False
    if not linked and re.fullmatch("[0-9a-f-]+", value):  # A commit or a request, more likely.
        return kind == "token" and len(value) in (32, 48)
    if kind == "token":
        longest = max(value.split("/"), key=len)
        return len(value) >= 16 and is_random(longest, 12) and is_mixed(value)
    return is_mixed(value) and (linked or value.lower() != value) and "/" not in value


def _is_plain_password(word: _Word) -> bool:
    """After "the password is": joined words, digits, or a last word that is no adjective."""
    value = word.value
    if _is_digits(value) or (value.count("-") >= 2 and len(value) >= 16):
        return True
    if not value.isalpha():
        return False
    has_inner_capital = value[1:].lower() != value[1:]
    if len(value) >= 12 and has_inner_capital:
        return is_random(value, 12, rate=0.1)
    ends_short_clause = word.ends_clause and word.distance < 4
    return ends_short_clause and len(value) >= 6 and not value.endswith(_ADJECTIVE_ENDINGS)

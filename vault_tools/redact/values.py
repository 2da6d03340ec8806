"""What a value looks like: random, chosen by a person, or no secret at all."""

import re

from vault_tools.redact.names import is_long_name, reads_as_words

MARKER = "[REDACTED:"
Span = tuple[int, int, str]  # start, end, kind

# Words that stand where a value would, in code, settings and sentences.
_WORDS = """
true false null none nil undefined yes no on off str string int bool boolean bytes text any number
optional required secretstr varchar char object unknown auto default env stdin file prompt ask
await new self this not the and for with from was has are can must should will that which here
there same empty blank wrong right correct incorrect invalid valid weak strong short long set unset
reset sent kept read write shown hidden visible secret secure insecure safe unsafe public private
plain plaintext clear field flag option value input bearer basic token password always never still
only also just now too very stored below above inside somewhere elsewhere already either fine good
enough different unique random simple complex case absent present longer shorter written broken
est pas une les des dans pour avec sans trop bien toujours jamais encore vide faux bon mauvais
faible fort court requis obligatoire invalide valide perdu inconnu identique celui maintenant
include omit inherit lambda function async typeof passwort kennwort contraseña senha wachtwoord
removed masked omitted
"""
ORDINARY = frozenset(_WORDS.split())
_PLACEHOLDERS = """
votre xxxx example exemple placeholder redacted dummy sample changeme change-me change_me replace
insert -here _here **** ... … •••
"""
_SHORT_PLACEHOLDERS = ("your", "todo")  # Long generated values hold these by chance.
# How a template, a substitution or a relative path begins.
_REFERENCE_STARTS = ("${", "$(", "{", "<", "[", "#{", "%(", "%s", "./", "../", "~/", "\\$", "\\u")
_VARIABLES = {
    "constant": r"[$%:@]?[A-Z]+(_[A-Z0-9]+)+%?",
    "shell": r"\$(\d|[A-Z][A-Z\d]*|[a-z_.]+)",
    "PowerShell": r"\$env:\w+",
    "cmd.exe": r"%\w+%",
}
# Names in code have more than one word, and at most one digit after a word.
_IDENTIFIERS = {
    "joined words": r"[!&*@:]?[A-Za-z_]+(([._]|::|->|\?\.)[A-Za-z_]+\d?)+!?",
    "member of a numbered package": r"[a-z]+\d+\.[A-Z]+[a-z]+[A-Z][A-Za-z]*",
    "camel case": r"[a-z]+([A-Z][a-z]+)+",
}
_STANDARDS = "sha md aes rsa utf base argon pbkdf oauth hs rs es ed x tls iso rfc v hmac-sha"
_STANDARD = "(" + "|".join(_STANDARDS.split()) + r")-?[\d.]+"
_CURVE = r"(?:secp|prime|p-?)(?:256|384|521)(?:[krv]1)?"
# What mixes letters and digits without being a password.
_TERMS = {
    "standard": _STANDARD + "[a-z-]{0,4}",
    "quantity": r"\d+-?[a-z]{1,10}",
    "hexadecimal number": r"-?0x[\da-f]{1,8}",
    "measure": r"[\d.,]+[a-z%]{1,3}",
    "file or host": r".*\.[a-z]{1,4}(:\d+)?",
    "ticket": r"[a-z]+-\d+",
    "path or long name": r".*[_/][a-z]+[_/].*",
}
# Neighbours that words seldom have, where "a" is a small letter, "A" a capital and "0" a digit.
# A capital that starts a word is how identifiers are written, so "Aa" is not among them.
_SWITCHES = ("0a", "a0", "0A", "A0", "aA")
_SHAPES = (
    dict.fromkeys(range(128), "-")
    | dict.fromkeys(b"0123456789", "0")
    | dict.fromkeys(b"abcdefghijklmnopqrstuvwxyz", "a")
    | dict.fromkeys(b"ABCDEFGHIJKLMNOPQRSTUVWXYZ", "A")
)
_PLACEHOLDER = "|".join(map(re.escape, _PLACEHOLDERS.split()))
_VARIABLE = "|".join(_VARIABLES.values())
_IDENTIFIER = "|".join(_IDENTIFIERS.values())
_TERM = "|".join(_TERMS.values())


def is_random(value: str, shortest: int = 16, rate: float = 0.2) -> bool:
    """Does it switch between letter cases and digits as often as generated strings do?"""
    if len(value) < shortest or len(set(value)) < 6:
        return False
    shape = value[:200].translate(_SHAPES)
    switches: float = sum(map(shape.count, _SWITCHES))
    if "a" in shape:  # Among small letters, two capitals in a row are half a switch.
        switches += shape.count("AA") / 2
    return switches > 0 and switches >= rate * (len(shape) - shape.count("-"))


def is_generated(value: str, shortest: int = 16, rate: float = 0.2) -> bool:
    """Random, and not a name of many short words, which switches case just as often."""
    if not is_random(value, shortest, rate):
        return False
    return (value.isalnum() and value.islower()) or not reads_as_words(value)


def is_placeholder(value: str) -> bool:
    lower = value.lower()
    if len(value) < 40 and any(map(lower.__contains__, _SHORT_PLACEHOLDERS)):
        return True
    return bool(re.search(_PLACEHOLDER, lower))


def is_reference(value: str, *, quoted: bool) -> bool:
    """A variable, lookup, path or template that says where the secret is, not what it is."""
    if value.startswith(_REFERENCE_STARTS) or "://" in value:
        return True
    if value.lower() in ORDINARY or is_placeholder(value):  # Our own marker is a placeholder too.
        return True
    if value.isalnum():  # Most values are, and every later rule but one needs a sign.
        return not quoted and value.isalpha() and _is_identifier(value)
    if re.fullmatch(_VARIABLE, value):
        return True
    if value[0] == "$":  # `$dbPassword`, but a password may begin with this sign too.
        return value[1:].isalpha() and not is_random(value, 8)
    if value[0] == "/" or value[1:3] == ":\\":  # An absolute path, unless it is base64.
        return not is_random(value, 8)
    if " " in value and re.search(r"(?i)password|mot de passe", value):  # A label or a message.
        return True
    if quoted:
        return "${" in value or "{{" in value
    return _is_call_or_lookup(value) or _is_identifier(value)


def _is_call_or_lookup(value: str) -> bool:
    """`getpass()`, `config[0]`, `Option<String>`."""
    opens_bracket = re.match(r"[!&*@(]*[A-Za-z_][\w.:>?!-]*+(?:[(\[<]|\{$)", value)
    return bool(opens_bracket) and not is_generated(value, 10)


def _is_identifier(value: str) -> bool:
    """`settings.db_password`, `newToken`."""
    if not re.fullmatch(_IDENTIFIER, value):
        return False
    chosen = value[0].isupper() and value[-1].isdigit() and "." not in value  # As in Winter_sun7.
    if chosen:
        return False
    return not is_random(value, 12) or is_long_name(value)


def is_term(value: str) -> bool:
    """Return whether a value is a term that `is_mixed` lets by, as `SHA256-Hash` or `PKCS#12`."""
    compound = rf"(?i:{_STANDARD}|2fa|\d{{1,4}})-[^\W\d]{{4}}\S*"
    return bool(re.fullmatch(rf"{compound}|[A-Z]{{2,6}}[v#]\d{{1,2}}", value))


def names_a_standard(value: str) -> bool:
    """Return whether a word of the value is a standard, as in `sha256Hash` and `getKeyV2`."""
    word = rf"(?:(?<![^\W_])|(?<=[a-z])(?=[A-Z]))(?i:{_STANDARD}|{_CURVE})(?![a-z\d]{{2}})"
    return bool(re.search(word, value))


def is_mixed(value: str) -> bool:
    """Letters with digits or symbols, as people choose passwords; not a term such as `sha256`."""
    if len(value) < 6 or not any(map(str.isalpha, value)):
        return False
    if re.fullmatch(_TERM, value, re.IGNORECASE):
        return False
    return bool(re.search(r"[\d!@#$%^&*+]", value.rstrip("!"))) or is_random(value, 12)

"""What a value looks like: generated, chosen by a person, a name in code, or a placeholder.

Names in code and generated strings both mix cases and digits. Only a name is made of words.
"""

import re

from vault_tools.redact.spans import contains_any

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
    "constant": r"[$%:@]?[A-Z]+(_[A-Z0-9]+)+%?",  # DB_PASSWORD
    "shell": r"\$(\d|[A-Z][A-Z\d]*|[a-z_.]+)",
    "PowerShell": r"\$env:\w+",
    "cmd.exe": r"%\w+%",
}
# Names in code have more than one word, and at most one digit after a word.
_IDENTIFIERS = {
    "joined words": r"[!&*@:]?[A-Za-z_]+(([._]|::|->|\?\.)[A-Za-z_]+\d?)+!?",  # self.db_pass
    "member of a numbered package": r"[a-z]+\d+\.[A-Z]+[a-z]+[A-Z][A-Za-z]*",  # s3.AccessKey
    "camel case": r"[a-z]+([A-Z][a-z]+)+",
}
_STANDARDS = "sha md aes rsa utf base argon pbkdf oauth hs rs es ed x tls iso rfc v hmac-sha"
_STANDARD = "(" + "|".join(_STANDARDS.split()) + r")-?[\d.]+"  # sha256, tls-1.3
_CURVE = r"(?:secp|prime|p-?)(?:256|384|521)(?:[krv]1)?"  # secp256k1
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
# Turns each ASCII character into "a", "A", "0" or "-".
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
# `SHA256-Hash`, `2FA-Code`; or `PKCS#12`, `TLSv1`.
_COMPOUND_TERM = rf"(?i:{_STANDARD}|2fa|\d{{1,4}})-[^\W\d]{{4}}\S*|[A-Z]{{2,6}}[v#]\d{{1,2}}"
_WORD_START = r"(?:(?<![^\W_])|(?<=[a-z])(?=[A-Z]))"
_STANDARD_AS_WORD = rf"{_WORD_START}(?i:{_STANDARD}|{_CURVE})(?![a-z\d]{{2}})"
# A name and the bracket that opens after it.
_OPENS_BRACKET = r"[!&*@(]*[A-Za-z_][\w.:>?!-]*+(?:[(\[<]|\{$)"

# A word of a name, as in `parse`, `HTTP` and `Header`.
WORD = r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])"
# The letters that commonly follow each letter in the words of identifiers: a third of all pairs.
_FOLLOWERS = {
    "a": "bcdgilmnprstuvy", "b": "aeilorsu", "c": "acehiklmortuv", "d": "adeilorsu",
    "e": "acdefgilmnpqrstvwxy", "f": "aefilortu", "g": "aeinoru", "h": "aeior",
    "i": "abcdefglmnoprstvxz", "j": "es", "k": "ei", "l": "adeilostuy", "m": "abeimopsu",
    "n": "acdefginostuv", "o": "abcdfiklmnoprstuvw", "p": "aeiloprstu", "q": "u",
    "r": "acdegilmnorstuvy", "s": "acehiklopstuy", "t": "acehiloprstuy", "u": "abceilmnprst",
    "v": "aei", "w": "aeior", "x": "pt", "y": "p", "z": "e",
}  # fmt: skip
# Nearly every long identifier scores this much, and fewer than one random string in a thousand.
_WORDS_SCORE = 6
# A part that is this long and scores this little is generated, whatever words stand around it.
_LONG_PART = 16
_GENERATED_SCORE = -4
_LONG_NAME = 20
# Nearly every short identifier scores this much, and about one short random string in a hundred.
_SHORT_WORDS_SCORE = 2
# Few random strings have no digit, and many names with an acronym have none.
_SHORT_LETTERS_SCORE = -1
_TESTS = {
    "prefix": r"(?:[Tt]est|Benchmark|Example|Fuzz)s?[A-Z_/.].*",  # TestLogin
    "suffix": r"\w+(?:Tests?|Spec|_test|_spec)\b.*",  # login_test.go
}
_TYPES = {
    # Uint8Array
    "sized": r"(?:Big)?(?:U?[Ii]nt|Float|Base|Sha|Aes|Utf|OAuth|Ed|X)\d{1,5}(?:[A-Z][a-z]+)+",
    # SecretBytes
    "by its last word": r"(?:[A-Z][a-z]+)+(?:Str|String|Bytes|Buffer|Array|Type|Field|Like)",
    # uint32_t
    "primitive": r"(?:u?int|float|varchar|bytes)(?:8|16|32|64|128|256)(?:_t)?",
}
_TEST = "|".join(_TESTS.values())
_TYPE = "|".join(_TYPES.values())


def is_random(value: str, shortest: int = 16, rate: float = 0.2) -> bool:
    """Return whether a value switches between cases and digits as generated strings do.

    `rate` is the least number of switches for each letter or digit.
    """
    if len(value) < shortest or len(set(value)) < 6:
        return False
    shape = value[:200].translate(_SHAPES)
    switches: float = sum(map(shape.count, _SWITCHES))
    if "a" in shape:  # Among small letters, two capitals in a row are half a switch.
        switches += shape.count("AA") / 2
    letters_and_digits = len(shape) - shape.count("-")
    return switches > 0 and switches >= rate * letters_and_digits


def is_generated(value: str, shortest: int = 16, rate: float = 0.2) -> bool:
    """Return whether a value is random, and not a name whose short words switch case as often."""
    if not is_random(value, shortest, rate):
        return False
    return _is_one_lower_case_word(value) or not reads_as_words(value)


def _is_one_lower_case_word(value: str) -> bool:
    return value.isalnum() and value.islower()


def is_placeholder(value: str) -> bool:
    lower = value.lower()
    if len(value) < 40 and contains_any(lower, _SHORT_PLACEHOLDERS):
        return True
    return bool(re.search(_PLACEHOLDER, lower))


def is_reference(value: str, *, quoted: bool) -> bool:
    """Return whether a value stands for a secret: a variable, lookup, path or placeholder."""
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
    """Return whether a value is like `getpass()`, `config[0]` or `Option<String>`."""
    return bool(re.match(_OPENS_BRACKET, value)) and not is_generated(value, 10)


def _is_identifier(value: str) -> bool:
    """Return whether a value is like `settings.db_password` or `newToken`."""
    if not re.fullmatch(_IDENTIFIER, value):
        return False
    if value[0].isupper() and value[-1].isdigit() and "." not in value:
        return False  # A person chose it, as `Winter_sun7`.
    return not is_random(value, 12) or is_long_name(value)


def is_term(value: str) -> bool:
    """Return whether a value is a term that `is_mixed` lets by, as `SHA256-Hash` or `PKCS#12`."""
    return bool(re.fullmatch(_COMPOUND_TERM, value))


def names_a_standard(value: str) -> bool:
    """Return whether a word of the value is a standard, as in `sha256Hash` and `getKeyV2`."""
    return bool(re.search(_STANDARD_AS_WORD, value))


def has_both_cases(value: str) -> bool:
    return value not in (value.lower(), value.upper())


def is_assignment(value: str) -> bool:
    """Return whether a value holds an `=` that is not the padding of base64."""
    return "=" in value.rstrip("=")


def is_mixed(value: str) -> bool:
    """Return whether a value has letters with digits or symbols, as people choose passwords.

    A term such as `sha256` does not count.
    """
    if len(value) < 6 or not any(map(str.isalpha, value)):
        return False
    if re.fullmatch(_TERM, value, re.IGNORECASE):
        return False
    return bool(re.search(r"[\d!@#$%^&*+]", value.rstrip("!"))) or is_random(value, 12)


def reads_as_words(value: str, least: int = _WORDS_SCORE) -> bool:
    """Return whether a value is spelled as words are, with a score of `least` or more."""
    parts = re.split(r"[\W_]+", value[:200])
    total = len(parts) - 1.0  # Each separator speaks for a name.
    for part in parts:
        score = _score(part)
        if len(part) >= _LONG_PART and score <= _GENERATED_SCORE:
            return False
        total += score
    return total >= least


def reads_as_short_name(value: str) -> bool:
    """Return whether a value has words, if too few for `reads_as_words`, as `utf8Decoder` has."""
    has_digit = any(map(str.isdigit, value))
    return reads_as_words(value, _SHORT_WORDS_SCORE if has_digit else _SHORT_LETTERS_SCORE)


def _score(part: str) -> float:
    """Score a point for each common pair of letters, less one for a rare pair, half for a word."""
    score = 0.0
    for word in re.findall(WORD, part):
        weight = 0.5 if word.isupper() else 1  # Acronyms follow the spelling of words less.
        followers = None
        for letter in word.lower():
            if followers is None:
                score -= 0.5
            elif letter in followers:
                score += weight
            else:
                score -= weight
            followers = _FOLLOWERS[letter]
    return score


def is_long_name(value: str) -> bool:
    """Return whether a value is spelled as code is, and longer than passwords made of words."""
    if len(value) < _LONG_NAME or not re.fullmatch(r"[&*!(]*[A-Za-z_][\w.:/#$()-]*", value):
        return False
    return not _is_one_lower_case_word(value) and reads_as_words(value)


def is_test(value: str) -> bool:
    """Return whether a value is the name of a test or of its file."""
    return bool(re.fullmatch(_TEST, value))


def is_type(value: str) -> bool:
    """Return whether a value is the name of a type."""
    return len(value) <= 40 and bool(re.fullmatch(_TYPE, value.lstrip("*&")))

"""What the name of a variable, flag or field promises about its value, however it is spelled."""

import re

from vault_tools.redact.spans import contains_any
from vault_tools.redact.values import (
    WORD,
    has_both_cases,
    is_assignment,
    is_generated,
    is_long_name,
    is_mixed,
    is_random,
    is_reference,
    is_test,
    is_type,
    names_a_standard,
    reads_as_short_name,
)

# How the name of a secret ends. A short name must be a whole word: `bypass` is no password.
_PASSWORDS = (
    "password", "passwd", "passphrase", "passcode", "pwd", "requirepass", "motdepasse", "pswd",
    "dbpass", "adminpass", "rootpass", "userpass", "rootpw", "bindpw",
)  # fmt: skip
_SHORT_PASSWORDS = ("pass", "pw", "mdp", "passe", "pin", "psk", "storepass", "keypass", "sshpass")
_TOKENS = ("token", "apikey", "secretkey", "accesskey", "privatekey", "credential", "credentials")
# Names of things that are often public, so their value must look generated.
_WEAK = (
    "key", "auth", "sig", "signature", "jwt", "pat", "sessionid", "sessid", "cookie", "jeton",
    "creds",
)  # fmt: skip
# Every name of a secret holds one of these.
TRIGGERS = (
    "pass", "pw", "pswd", "mdp", "pin", "psk", "secret", "cred", "token", "mot de passe",
    "clé api", "cle_api", *_WEAK,
)  # fmt: skip
# Words that may follow such a name, as in `PASSWORD_PROD`. Digits are no words: `b` is `B64`.
_QUALIFIERS = """
prod production staging stage dev test live old new value raw plain base hex string str data b v
enc encoded encrypted
"""
# Words that make the key or token after them no secret, as in `cache_key`.
_HARMLESS = """
cache primary foreign public pub sort partition idempotency object row routing lock translation
page next continuation pagination site publishable host dedup dedupe
"""
# The harmless words that hold even before a name as plain as `api_key`.
_PUBLISHED = ("public", "publishable")
_PLAIN_NAMES = ("apikey", "apitoken", "accesskey", "accesstoken", "authtoken", "privatekey")
# How a name ends, in one word, that can only be a credential's.
_SURE_NAMES = (
    *_PLAIN_NAMES, "secretkey", "clientsecret", "appsecret", "apisecret", "refreshtoken",
    "bearertoken", "sessiontoken", "bottoken", "signingkey", "encryptionkey", "masterkey",
    "licensekey", "authkey", "appkey",
)  # fmt: skip
# Words that count the passes of a program, as in `second_pass`.
_PASSES = ("single", "multi", "first", "second", "render", "tests")
# Words after which the value tells of a secret without being one, as in `TOKEN_URL`.
_DESCRIBING = """
hint id ids name file path dir url uri endpoint address hash digest sha fingerprint type format
algorithm regex pattern policy label error message field header prefix version arn ref
"""
_FOLDER_VARIABLES = ("PWD", "OLDPWD")
HARMLESS = frozenset(_HARMLESS.split())
QUALIFIERS = frozenset(_QUALIFIERS.split())
DESCRIBING = frozenset(_DESCRIBING.split())
# `a123`, `12345`, `s3cret9` or `a!b`. One short number is common in names, and does not count:
# `k8s-secret`, `us-east-1a`, `prod-2024`.
_CHOSEN_NUMBERS = r"[a-zA-Z]\d{3}|\d{5}|[a-zA-Z]\d+\D+\d|\w[!@#$%^&]\w"
_CAMEL_CASE = r"[A-Za-z][a-z]*(?:\d*[A-Z][a-z]+)+\d?"  # `get404Page`


def kind(name: str) -> str:
    """Return what a name promises: "password", "secret", "token", "key" or an empty string."""
    words = _words(name)
    while len(words) > 1 and words[-1] in QUALIFIERS:
        words.pop()
    if not words or name in _FOLDER_VARIABLES:
        return ""
    if _names_a_password(words):
        return "password"
    last = words[-1]
    last_two = "".join(words[-2:])
    if last.endswith("secret") or words[-2:] == ["secret", "key"]:
        return "secret"
    if _is_harmless(words):
        return ""
    if last.endswith(_TOKENS) or last_two in _TOKENS or last_two in ("secretid", "cleapi"):
        return "token"
    if last.endswith(_WEAK):
        return "key"
    return ""


def inner_kind(name: str) -> str:
    """Return the kind of a name that goes on after the secret's, as `API_KEY_BILLING` does."""
    words = _words(name)
    if not DESCRIBING.isdisjoint(words[1:]) or not HARMLESS.isdisjoint(words):
        return ""
    joined = "".join(words)
    if "password" in joined or "passwd" in joined:
        return "password"
    if "secret" in words or "secrets" in words:
        return "secret"
    if "token" in words or "tokens" in words or contains_any(joined, _PLAIN_NAMES):
        return "token"
    return ""


def _words(name: str) -> list[str]:
    """Split a name into its words, in lower case."""
    name = name.replace("B64", "").replace("é", "e")
    return [word.lower() for word in re.findall(WORD, name)]


def _names_a_password(words: list[str]) -> bool:
    if words[0] == "mdp" or words[:3] == ["mot", "de", "passe"]:  # In French the noun comes first.
        return True
    if words[-1] == "pass" and len(words) > 1 and words[-2] in _PASSES:
        return False
    is_split = "".join(words[-2:]) in _PASSWORDS
    return is_split or words[-1].endswith(_PASSWORDS) or words[-1] in _SHORT_PASSWORDS


def _is_harmless(words: list[str]) -> bool:
    """Return whether a word says that the key or token is no secret, as in `cache_key`."""
    if "".join(words[-2:]).endswith(_PLAIN_NAMES):
        return any(word in _PUBLISHED for word in words[-3:-1])
    is_glued = words[-1].removesuffix("key").removesuffix("token") in HARMLESS  # `pubkey`
    return is_glued or not HARMLESS.isdisjoint(words[-3:-1])


def is_key(value: str) -> bool:
    """Return whether a value is a secret key. Most keys are those of maps, files and rows."""
    if len(value) < 16 or is_object_path(value):
        return False
    longest_part = max(re.split("[/:. ]", value), key=len)
    return is_generated(longest_part, 12)


def is_key_of(name: str, value: str, *, quoted: bool) -> bool:
    """Return whether a value is a key, when nothing but its place after the name says so.

    A generated value is one after `key` or `token` alone. Any other needs a name that leaves no
    doubt, such as `access token`, since `the key 'a1b2c3d4'` may be that of a map.
    """
    words = _words(name)
    promised = kind(name) or inner_kind(name)
    if not promised or _is_harmless(words) or (promised == "key" and words[-1] != "key"):
        return False
    if is_object_path(value) or is_assignment(value):
        return False
    is_sure = _is_sure_name(name, promised)
    if re.fullmatch("[0-9a-fA-F]{12,}", value):
        return is_sure and (quoted or not value.isdigit())
    if not is_short_key(value):
        return is_sure and quoted and _is_chosen_key(value)
    if _only_looks_generated(value):
        return False
    may_be_an_id = promised == "key" and not has_both_cases(value) and not name.isupper()
    return is_sure or (len(value) >= 12 and not may_be_an_id)


def _is_sure_name(name: str, promised: str) -> bool:
    """Return whether a name can only be a credential's, as `api key` and `slack_token` can."""
    words = _words(name)
    is_compound = promised != "key" and len(words) > 1 and " " not in name
    return is_compound or "".join(words).endswith(_SURE_NAMES)


def _only_looks_generated(value: str) -> bool:
    """Return whether a value that switches case as keys do is a placeholder or a name in code."""
    if has_both_cases(value) and value.isalnum():  # It may spell `x1` or `V2` by chance.
        return is_reference(value, quoted=True)
    return _is_name_in_code(value)


def is_short_key(value: str) -> bool:
    """Return whether a value is generated, though it may be too short for `is_key` to tell."""
    return is_random(value, 10, rate=0.15) and not reads_as_short_name(value)


def _is_chosen_key(value: str) -> bool:
    """Return whether a person made the value up, as `dev-s3cret-99` or `test-key-12345`."""
    if "/" in value or not re.search(_CHOSEN_NUMBERS, value):
        return False
    if re.fullmatch(_CAMEL_CASE, value) or _is_name_in_code(value):
        return False
    return is_mixed(value)


def _is_name_in_code(value: str) -> bool:
    """Return whether the value is a variable, a test or a type, or is named after a standard."""
    if is_reference(value, quoted=False) or names_a_standard(value):
        return True
    parts = value.split("_")
    if len(parts) > 1 and any(map(str.isupper, parts)):  # As C libraries write: `d2i_PUBKEY_fp`.
        return all(len(part) < 10 and not has_both_cases(part) for part in parts)
    return is_long_name(value) or is_test(value) or is_type(value)


def is_object_path(value: str) -> bool:
    """Return whether a value names a file, or an object in a bucket."""
    if re.search(r"\.[a-z]{2,4}$", value[-5:]):
        return True
    if "/" in value and value.islower():
        return True
    # Base64 has slashes too, and by chance a word before one.
    may_be_base64 = len(value) % 4 == 0 and re.fullmatch(r"[a-z\d]{0,5}/[A-Za-z\d+/]+=*", value)
    starts_with_folder = bool(re.match(r"[a-z][a-z\d_.-]{2,}/", value))
    return starts_with_folder and not may_be_base64

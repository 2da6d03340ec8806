"""What is surely a credential. Redaction may guess; a rule that stops a commit may not."""

import base64
import json
import re
import time
from bisect import bisect
from collections.abc import Iterator

from vault_tools.redact import tokens
from vault_tools.redact.rule import Rule, matches
from vault_tools.redact.values import is_random, is_reference

# Prefixes that are also words, or that begin ids which are no secret.
_VAGUE = ("key-", "pat-", "secret_", "ops_", "pul-", "rnd_", "EAAA", "sk_", "sk-", "SG.", "dapi")
_NOT_VAGUE = ("sk_live_", "sk_test_")
_LOWER_CASE_IDS = ("key-", "pat-")  # Before a digest or a UUID, these begin an id of any length.
_SIGNED_URL = ("Credential=", "AWSAccessKeyId=")  # The id in a signed link is public.
# Patterns for what a person types to make up a value, and for the claims of a sample JWT.
_TYPED = ("abcdef[g1]", "1234567", "a1b2c3", "abc123", "qwerty", r"(.)\1{7}")
_SAMPLE_CLAIMS = ("1234567890", "john ?doe", "example", "demo", '"anon"')
_ISSUED_CLAIMS = ('"iss"', '"sub"', '"aud"', '"iat"', '"exp"')
# In these rules the group is the secret.
_URL_PASSWORD = Rule(
    ("@",), r"://[^\s/:@]{0,80}:([^\s/@]{12,200})@(?!localhost|127\.|[\w.-]*example\b)"
)
_SECRET_KEYS = {
    "AWS": Rule(("access",), r"(?i:secret_?access_?key)\W{1,8}([A-Za-z0-9/+]{40})(?![\w/+])"),
    # The emulator's key, which begins with Eby8vdM0, is published.
    "Azure": Rule(("accountkey=",), r"AccountKey=(?!Eby8vdM0)([A-Za-z0-9/+]{86}==)"),
}
# Base64 as a data: URI, a notebook or a drawing holds it: escaped for JSON or a URL, or wrapped.
_DIGIT = r"(?:[A-Za-z0-9+/]|\\/|%2[BFbf])"
_WRAP = r"(?:[\s>]|\\[rn]|%0[ADad])++"
_ENCODED = (
    rf"(?:;base64,\s*+{_DIGIT}++|{_DIGIT}{{60,}}+)(?:{_WRAP}{_DIGIT}{{60,}}+)*+"
    rf"""(?:{_WRAP}{_DIGIT}++(?=[=)"']|\s*+```))?"""
)
_SHAPE_ID = r'"([\w-]{21})"'  # Excalidraw draws one at random for each shape.


def find(text: str) -> Iterator[tuple[int, str]]:
    """(offset, what it is)."""
    chance: list[int] | None = None  # Looked for only once there is a token to explain.
    for start, end, kind in tokens.certain(text):
        if kind == "private-key":
            if _is_real_key(text[start:end]):
                yield start, "a private key"
        elif _is_real_token(text[start:end]) and not text.endswith(_SIGNED_URL, 0, start):
            if chance is None:
                chance = _encoded_data(text)
            if not _is_within(chance, start, end):
                yield start, "an access token"
    lower = text.lower()
    for match in matches([_URL_PASSWORD], text, lower):
        if _is_generated(match[1]):
            yield match.start(), "a password in a URL"
    for match in matches(_SECRET_KEYS.values(), text, lower):
        if _is_generated(match[1]):
            yield match.start(), "a secret key"


def _encoded_data(text: str) -> list[int]:
    """Where each stretch begins and ends in which any letters may come up by chance."""
    spans = [
        match.span()
        for match in re.finditer(_ENCODED, text)
        if match[0].startswith(";base64,") or _is_dump(match[0])
    ]
    if "excalidraw" in text:
        spans += (match.span(1) for match in re.finditer(_SHAPE_ID, text))
    return [offset for span in sorted(spans) for offset in span]


def _is_dump(run: str) -> bool:
    """Tokens and paths can be long too, but do not hold both of base64's signs."""
    return len(run) >= 250 and "+" in run and "/" in run


def _is_within(bounds: list[int], start: int, end: int) -> bool:
    after = bisect(bounds, start)
    return after % 2 == 1 and end <= bounds[after]


def _holds(text: str, patterns: tuple[str, ...]) -> bool:
    return any(re.search(pattern, text, re.IGNORECASE) for pattern in patterns)


def _is_generated(value: str) -> bool:
    if _holds(value, _TYPED) or is_reference(value, quoted=True):
        return False
    return is_random(value, 12, rate=0.3)


def _is_real_key(key: str) -> bool:
    whole = "-----END" in key or len(key) > 800
    return whole and len(key) > 110 and "EXAMPLE" not in key


def _is_real_token(token: str) -> bool:
    if token.startswith("eyJ"):
        return _is_live_jwt(token)
    if token.startswith(_VAGUE) and not token.startswith(_NOT_VAGUE) and len(token) < 35:
        return False
    if token.startswith(_LOWER_CASE_IDS) and token.islower():
        return False
    return not _holds(token, _TYPED)


def _is_live_jwt(token: str) -> bool:
    """Documentation is full of samples: expired, unsigned, from no issuer, or about John Doe."""
    parts = token.split(".")
    try:
        claims = base64.urlsafe_b64decode(parts[1] + "==").decode()
        expiry = float(json.loads(claims).get("exp", "inf"))
    except (ValueError, TypeError, AttributeError, RecursionError):
        return False
    signed = len(parts[-1]) >= 40
    issued = any(claim in claims for claim in _ISSUED_CLAIMS)
    return signed and issued and expiry > time.time() and not _holds(claims, _SAMPLE_CLAIMS)

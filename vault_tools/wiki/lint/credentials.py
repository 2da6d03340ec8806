"""Find what is surely a credential. Redaction may guess, but a rule that stops a commit may not."""

import base64
import json
import re
import time
from bisect import bisect
from collections.abc import Iterator

from vault_tools.redact import tokens
from vault_tools.redact.spans import Rule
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

# In the next rules the group is the secret.
# `://user:PASSWORD@host`, where the host is neither this machine nor an example.
_URL_PASSWORD = Rule(
    ("@",), r"://[^\s/:@]{0,80}:([^\s/@]{12,200})@(?!localhost|127\.|[\w.-]*example\b)"
)
_SECRET_KEYS = {
    # `aws_secret_access_key = KEY`
    "AWS": Rule(("access",), r"(?i:secret_?access_?key)\W{1,8}([A-Za-z0-9/+]{40})(?![\w/+])"),
    # `AccountKey=KEY`. The emulator's key, which begins with Eby8vdM0, is published.
    "Azure": Rule(("accountkey=",), r"AccountKey=(?!Eby8vdM0)([A-Za-z0-9/+]{86}==)"),
}

# Base64 as a data: URI, a notebook or a drawing holds it: escaped for JSON or a URL, or wrapped.
_DIGIT = r"(?:[A-Za-z0-9+/]|\\/|%2[BFbf])"
_WRAP = r"(?:[\s>]|\\[rn]|%0[ADad])++"
_FIRST_LINE = rf"(?:;base64,\s*+{_DIGIT}++|{_DIGIT}{{60,}}+)"
_FULL_LINE = rf"(?:{_WRAP}{_DIGIT}{{60,}}+)"
_SHORT_LAST_LINE = rf"""(?:{_WRAP}{_DIGIT}++(?=[=)"']|\s*+```))"""
_ENCODED = f"{_FIRST_LINE}{_FULL_LINE}*+{_SHORT_LAST_LINE}?"
_SHAPE_ID = r'"([\w-]{21})"'  # Excalidraw draws one at random for each shape.


def find(text: str) -> Iterator[tuple[int, str]]:
    """Yield the offset of each credential, and the words that say what it is."""
    encoded: list[int] | None = None  # Looked for only once there is a token to explain.
    for start, end, kind in tokens.certain(text):
        if kind == "private-key":
            if _is_real_key(text[start:end]):
                yield start, "a private key"
        elif _is_real_token(text[start:end]) and not text.endswith(_SIGNED_URL, 0, start):
            if encoded is None:
                encoded = _bounds_of_encoded_data(text)
            if not _is_within(encoded, start, end):
                yield start, "an access token"
    lower = text.lower()
    for match in _URL_PASSWORD.matches(text, lower):
        if _is_generated(match[1]):
            yield match.start(), "a password in a URL"
    for rule in _SECRET_KEYS.values():
        for match in rule.matches(text, lower):
            if _is_generated(match[1]):
                yield match.start(), "a secret key"


def _bounds_of_encoded_data(text: str) -> list[int]:
    """Return, in turn, the start and the end of each part where a token may come up by chance."""
    spans = []
    for match in re.finditer(_ENCODED, text):
        if match[0].startswith(";base64,") or _is_dump(match[0]):
            spans.append(match.span())
    if "excalidraw" in text:
        for match in re.finditer(_SHAPE_ID, text):
            spans.append(match.span(1))
    bounds: list[int] = []
    for span in sorted(spans):
        bounds.extend(span)
    return bounds


def _is_dump(run: str) -> bool:
    """Return whether a run is encoded data. Long tokens and paths do not hold both + and /."""
    return len(run) >= 250 and "+" in run and "/" in run


def _is_within(bounds: list[int], start: int, end: int) -> bool:
    after = bisect(bounds, start)
    next_bound_is_an_end = after % 2 == 1
    return next_bound_is_an_end and end <= bounds[after]


def _matches_any(text: str, patterns: tuple[str, ...]) -> bool:
    return any(re.search(pattern, text, re.IGNORECASE) for pattern in patterns)


def _is_generated(value: str) -> bool:
    if _matches_any(value, _TYPED) or is_reference(value, quoted=True):
        return False
    return is_random(value, 12, rate=0.3)


def _is_real_key(key: str) -> bool:
    is_whole = "-----END" in key or len(key) > 800
    return is_whole and len(key) > 110 and "EXAMPLE" not in key


def _is_real_token(token: str) -> bool:
    if token.startswith("eyJ"):
        return _is_live_jwt(token)
    if token.startswith(_VAGUE) and not token.startswith(_NOT_VAGUE) and len(token) < 35:
        return False
    if token.startswith(_LOWER_CASE_IDS) and token.islower():
        return False
    return not _matches_any(token, _TYPED)


def _is_live_jwt(token: str) -> bool:
    """Return whether a JSON web token may still work.

    Documentation is full of samples: expired, unsigned, from no issuer, or about John Doe.
    """
    parts = token.split(".")
    try:
        claims = base64.urlsafe_b64decode(parts[1] + "==").decode()
        expiry = float(json.loads(claims).get("exp", "inf"))
    except (ValueError, TypeError, AttributeError, RecursionError):
        return False
    is_signed = len(parts[-1]) >= 40
    is_issued = any(claim in claims for claim in _ISSUED_CLAIMS)
    is_current = expiry > time.time()
    return is_signed and is_issued and is_current and not _matches_any(claims, _SAMPLE_CLAIMS)

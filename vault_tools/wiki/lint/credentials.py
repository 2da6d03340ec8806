"""What is surely a credential. Redaction may guess; a rule that stops a commit may not."""

import base64
import json
import re
import time
from collections.abc import Iterator

from vault_tools.redact import tokens
from vault_tools.redact.values import is_placeholder, is_random, is_reference

# Prefixes that are also words, or that begin ids which are no secret.
_VAGUE = ("key-", "pat-", "secret_", "ops_", "pul-", "rnd_", "EAAA", "sk_", "sk-", "SG.", "dapi")
_SIGNED_URL = ("Credential=", "AWSAccessKeyId=")  # The id in a signed link is public.
_TYPED = re.compile(r"(?i)abcdef[g1]|1234567|a1b2c3|abc123|qwerty|(.)\1{7}")
_ASSIGNED = (
    ("@", r"://[^\s/:@]{0,80}:([^\s/@]{12,200})@(?!localhost|127\.|[\w.-]*example\b)"),
    ("access", r"(?i:secret_?access_?key)\W{1,8}([A-Za-z0-9/+]{40})(?![\w/+])"),
    ("accountkey=", r"AccountKey=(?!Eby8vdM0)([A-Za-z0-9/+]{86}==)"),  # Not the emulator's.
)


def find(text: str) -> Iterator[tuple[int, str]]:
    """(offset, what it is)."""
    for start, end, kind in tokens.certain(text):
        if kind == "private-key":
            whole = "-----END" in text[start:end] or end - start > 800
            if whole and end - start > 110 and "EXAMPLE" not in text[start:end]:
                yield start, "a private key"
        elif _is_real(text[start:end]) and not text.endswith(_SIGNED_URL, 0, start):
            yield start, "an access token"
    lower = text.lower()
    for trigger, pattern in _ASSIGNED:
        for match in re.finditer(pattern, text) if trigger in lower else ():
            value = match[1]
            typed = (
                _TYPED.search(value) or is_placeholder(value) or is_reference(value, quoted=True)
            )
            if is_random(value, 12, rate=0.3) and not typed:
                yield match.start(), "a password in a URL" if trigger == "@" else "a secret key"


def _is_real(token: str) -> bool:
    if token.startswith("eyJ"):
        return _is_live_jwt(token)
    vague = token.startswith(_VAGUE) and not token.startswith(("sk_live_", "sk_test_"))
    if vague and (len(token) < 35 or (token.startswith(("key-", "pat-")) and token.islower())):
        return False
    return not _TYPED.search(token)


def _is_live_jwt(token: str) -> bool:
    """Documentation is full of samples: expired, unsigned, from no issuer, or about John Doe."""
    parts = token.split(".")
    try:
        claims = base64.urlsafe_b64decode(parts[1] + "==").decode()
        expiry = float(json.loads(claims).get("exp", "inf"))
    except (ValueError, TypeError, AttributeError, RecursionError):
        return False
    sample = re.search(r"(?i)1234567890|john ?doe|example|demo|\"anon\"", claims)
    issued = re.search(r'"(iss|sub|aud|iat|exp)"', claims)
    return len(parts[-1]) >= 40 and expiry > time.time() and bool(issued) and not sample

"""Secrets drawn at run time, so that nothing in the repository looks like a live credential.

In a form such as `mysql -p{} shop`, the braces stand for the secret.
"""

import random
import string

from vault_tools.redact import redact

ALPHANUMERIC = string.ascii_letters + string.digits
UPPER = string.ascii_uppercase + string.digits
LOWER = string.ascii_lowercase + string.digits
HEX = "0123456789abcdef"


def drawn(length, alphabet=ALPHANUMERIC):
    """The same string for the same arguments, in whatever order the tests run."""
    return "".join(random.Random(f"{length} {alphabet}").choices(alphabet, k=length))


def private_key(body, end="\n-----END PRIVATE KEY-----"):
    return "-----BEGIN PRIVATE" + f" KEY-----\n{body}{end}"


CHOSEN = "Winter" + "_sun7"
SHORT = drawn(20)  # Too short to be redacted with nothing beside it.
LONG = drawn(40)
UUID = "-".join(drawn(length, HEX) for length in (8, 4, 4, 4, 12))


def assert_redacted(form, secret, kind):
    result = redact(form.replace("{}", secret))
    assert result == form.replace("{}", f"[REDACTED:{kind}]"), f"{form!r} became {result!r}"


def assert_kept(text):
    result = redact(text)
    assert result == text, f"{text!r} became {result!r}"

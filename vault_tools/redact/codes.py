"""One-time codes, which only the words beside them tell from any other number."""

import re
from collections.abc import Iterator

from vault_tools.redact.spans import Rule, Span, contains_any
from vault_tools.redact.values import is_mixed

# Patterns. A name may be glued before them, as in `userOtp`, but `2fa` also ends commit ids.
_ACRONYMS = ("otp", "mfa", r"(?<![a-f\d])2fa")
# Patterns for the words that make a code a one-time code, in English before it and in French after.
_BEFORE_CODE = (
    "one.?time", "verification", "verify", "security", "confirmation", "auth", "authentication",
    "authenticator", "login", "sign.?in", "access", "sms", "recovery", "backup", "reset",
    "activation", "two.?factor", r"\d.digit",
)  # fmt: skip
_AFTER_CODE = (
    "de v[ée]rification", "de s[ée]curit[ée]", "de confirmation", "de validation", "de connexion",
    "de secours", "d.authentification", "d.activation", "[àa] usage unique", r"[àa] \d chiffres",
    "sms", "reçu",
)  # fmt: skip
_ACRONYM = rf"(?:{'|'.join(_ACRONYMS)})(?:[ _-]?(?:code|token|pin|value))?"
# "otp", "verification code" or "code de sécurité".
_NOUN = (
    rf"(?:{_ACRONYM}|(?:{'|'.join(_BEFORE_CODE)})[ _-]?codes?"
    rf"|code (?:{'|'.join(_AFTER_CODE)}))(?![a-z])"
)
_SIGNS = r"""[\s:=>|*"'`\\«]{1,12}+"""
# As in "the code for the shop is"; not "the OTP timeout is".
_CLAUSE = r"(?: (?:for|from|to|sent|i|we|you|pour|de|du|que|par|reçu|envoyé) [^\n.:]{1,50}?)?"
# What stands between the noun and the code, such as " is: ".
_LINK = rf"(?:{_CLAUSE}(?: (?:is|was|est|était|sera)| ?:))?{_SIGNS}"
# A number is no code if it goes on, or if a unit follows it.
_END = r"(?![\w-]|[.,:/]\d| ?(?:ms|seconds|secondes|bytes|times)\b)"
_DIGITS = rf"(\d{{3}}[ -]\d{{3}}|\d{{4,10}}){_END}"
_SIX_DIGITS = rf"(\d{{3}}[ -]?\d{{3}}){_END}"
# "123 456", "1234 5678", "ab12-cd34" or "a1b2c3".
_CODE = rf"(\d{{3}} \d{{3}}|\d{{4}} \d{{4}}|[a-z\d]{{3,5}}-[a-z\d]{{3,5}}|[a-z\d]{{4,10}}){_END}"
_TRIGGERS = ("otp", "2fa", "mfa", "code")
# Matched against small letters. The group is the code.
_RULES = {
    # "the OTP is 123456"
    "noun, then code": Rule(_TRIGGERS, rf"{_NOUN}{_LINK}(?=[a-z-]{{0,9}}\d){_CODE}"),
    # "123456 is your Shop verification code"
    "code, then noun": Rule(
        _TRIGGERS,
        rf"(?<![\w.]){_DIGITS}[*`]{{0,2}} (?:is|as|est|comme) (?:your|the|my|votre|ton|le|mon) "
        rf"(?:(?:\w{{1,20}} ){{0,2}}t?{_NOUN}|code\b)",
    ),
    # "your Shop code is 123456"
    "somebody's code": Rule(
        ("code",),
        rf"\b(?:(?:your|votre|ton|my|mon)(?: \w{{1,20}})?|the|this|le|ce) code{_LINK}{_SIX_DIGITS}",
    ),
    # "enter code 123456"
    "code to enter": Rule(
        ("code",),
        rf"\b(?:enter|use|saisi(?:s|r|ssez)|entre[rz]?|utilise[rz]?) code"
        rf"{_SIGNS}{_SIX_DIGITS}",
    ),
}


def find(text: str, lower: str) -> Iterator[Span]:
    """Yield the one-time codes that English or French words announce."""
    if not contains_any(text, "0123456789"):
        return
    for rule in _RULES.values():
        for match in rule.matches(lower, lower):
            start, end = match.span(1)
            if _is_code(text[start:end]):
                yield start, end, "password"


def _is_code(value: str) -> bool:
    if re.fullmatch(r"[\d -]+", value):
        return True
    return (value.isupper() or "-" in value) and is_mixed(value)

"""One-time codes, which only the words beside them tell from any other number."""

import re
from collections.abc import Iterator

from vault_tools.redact.rule import Rule, matches
from vault_tools.redact.values import Span, is_mixed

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
_NOUN = (
    rf"(?:{_ACRONYM}|(?:{'|'.join(_BEFORE_CODE)})[ _-]?codes?"
    rf"|code (?:{'|'.join(_AFTER_CODE)}))(?![a-z])"
)
_SIGNS = r"""[\s:=>|*"'`\\«]{1,12}+"""
# As in "the code for the shop is"; not "the OTP timeout is".
_CLAUSE = r"(?: (?:for|from|to|sent|i|we|you|pour|de|du|que|par|reçu|envoyé) [^\n.:]{1,50}?)?"
_LINK = rf"(?:{_CLAUSE}(?: (?:is|was|est|était|sera)| ?:))?{_SIGNS}"
_END = r"(?![\w-]|[.,:/]\d| ?(?:ms|seconds|secondes|bytes|times)\b)"
_DIGITS = rf"(\d{{3}}[ -]\d{{3}}|\d{{4,10}}){_END}"
_SIX_DIGITS = rf"(\d{{3}}[ -]?\d{{3}}){_END}"
_CODE = rf"(\d{{3}} \d{{3}}|\d{{4}} \d{{4}}|[a-z\d]{{3,5}}-[a-z\d]{{3,5}}|[a-z\d]{{4,10}}){_END}"
_TRIGGERS = ("otp", "2fa", "mfa", "code")
# Matched against small letters. The group is the code.
_RULES = {
    "noun, then code": Rule(_TRIGGERS, rf"{_NOUN}{_LINK}(?=[a-z-]{{0,9}}\d){_CODE}"),
    "code, then noun": Rule(
        _TRIGGERS,
        rf"(?<![\w.]){_DIGITS}[*`]{{0,2}} (?:is|as|est|comme) (?:your|the|my|votre|ton|le|mon) "
        rf"(?:(?:\w{{1,20}} ){{0,2}}t?{_NOUN}|code\b)",
    ),
    "somebody's code": Rule(
        ("code",),
        rf"\b(?:(?:your|votre|ton|my|mon)(?: \w{{1,20}})?|the|this|le|ce) code{_LINK}{_SIX_DIGITS}",
    ),
    "code to enter": Rule(
        ("code",),
        rf"\b(?:enter|use|saisi(?:s|r|ssez)|entre[rz]?|utilise[rz]?) code"
        rf"{_SIGNS}{_SIX_DIGITS}",
    ),
}


def find(text: str, lower: str) -> Iterator[Span]:
    if not any(digit in text for digit in "0123456789"):
        return
    for match in matches(_RULES.values(), lower, lower):
        if _is_code(text[match.start(1) : match.end(1)]):
            yield *match.span(1), "password"


def _is_code(value: str) -> bool:
    if re.fullmatch(r"[\d -]+", value):
        return True
    return (value.isupper() or "-" in value) and is_mixed(value)

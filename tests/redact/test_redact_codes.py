"""One-time codes. The examples repeat the source's tables on purpose."""

import re

import pytest
from made_up_secrets import assert_kept, assert_redacted, drawn

from vault_tools.redact import codes

CODE = drawn(6, "123456789")
ACRONYMS = ["OTP", "MFA", "2FA"]
BEFORE_CODE = [
    "one-time", "verification", "verify", "security", "confirmation", "auth", "authentication",
    "authenticator", "login", "sign-in", "access", "SMS", "recovery", "backup", "reset",
    "activation", "two-factor", "6-digit",
]  # fmt: skip
AFTER_CODE = [
    "de vérification", "de sécurité", "de confirmation", "de validation", "de connexion",
    "de secours", "d'authentification", "d’activation", "à usage unique", "à 6 chiffres", "SMS",
    "reçu",
]  # fmt: skip
RULES = {
    "noun, then code": [
        "Your new OTP is **{}**.", "?otp={}&next=1", "publish --otp {}", '{"userOtp": "{}"}',
        "TOTP_CODE={}", "the login code we sent to your phone is {}", "Code 2FA : {}",
    ],
    "code, then noun": ["{} is your Shop verification code", "{} est votre code."],
    "somebody's code": ["Your Shop code: {}", "the code I got by SMS is {}", "ton code est {}"],
    "code to enter": ["Enter code {} to go on", "saisissez code {}"],
}  # fmt: skip


def test_every_row_has_an_example():
    assert set(codes._RULES) <= set(RULES)
    for patterns, examples in [
        (codes._ACRONYMS, ACRONYMS),
        (codes._BEFORE_CODE, BEFORE_CODE),
        (codes._AFTER_CODE, AFTER_CODE),
    ]:
        for pattern in patterns:
            assert any(re.fullmatch(pattern, example.lower()) for example in examples), pattern


@pytest.mark.parametrize("rule", RULES)
def test_an_announced_code_goes(rule):
    for form in RULES[rule]:
        assert_redacted(form, CODE, "password")


def test_a_word_makes_a_code_a_one_time_code():
    assert_kept(f"exit code: {CODE}")
    nouns = [f"{word} code" for word in BEFORE_CODE] + [f"code {words}" for words in AFTER_CODE]
    for noun in ACRONYMS + nouns:
        assert_redacted(noun + ": {}", CODE, "password")


@pytest.mark.parametrize(
    "code", ["4821", "482 113", "482-113", "4821 1377", "K7Q2ZP", "k7q2z-p4w9x"]
)
def test_a_code_has_many_shapes(code):
    assert_redacted("recovery code: {}.", code, "password")


@pytest.mark.parametrize(
    "text",
    [
        "Erlang/OTP 26",
        "2FA was added in 2024",
        "the OTP timeout is 300000",
        "OTP: 30000 ms",
        "otp: base32",
        "OTP-4821 is fixed",
        "commit 9c2fa 4821",
        "MFA: 2026-01-02",
    ],
)
def test_another_number_survives(text):
    assert_kept(text)

"""Names in code survive, though they mix cases and digits as secrets do."""

import random

import pytest
from made_up_secrets import ALPHANUMERIC, LONG, assert_kept, assert_redacted

from vault_tools.redact import values

TESTS = {
    "prefix": ["TestLogin2", "test_login2", "BenchmarkSum64", "ExampleSum64", "FuzzUtf8"],
    "suffix": ["Login2Test", "Login2Spec", "Login2_test"],
}
TYPES = {
    "sized": ["Uint8Array", "BigInt64Array", "Ed25519Key", "X509Certificate", "OAuth2Client"],
    "by its last word": ["SecretBytes", "CharField"],
    "primitive": ["uint32_t", "*uint16"],
}
LONG_NAMES = [
    "TestOrderShipEndToEndWithLocalStock",
    "TestSendsOnlyOneSMSPerUserID_h2/no_retry",
    "isLeftSideOfAnAssignmentOrAJSDocTagName",
    "lowerValueARM64_OpARM64MOVHloadidx2",
    "ShopV2Options.OnlyLoadCartFromDisk",
    "OID_pbeWithSHA1AndRC2_CBC_forOldKeys",
]
REPORTS = ["{}", "--- FAIL: {} (0.00s)", "--- PASS: {}", "FAILED tests/test_key.py::{}", "`{}`"]


def test_every_row_has_an_example():
    assert set(values._TESTS) <= set(TESTS)
    assert set(values._TYPES) <= set(TYPES)


@pytest.mark.parametrize("row", TESTS)
def test_a_test_is_no_password(row):
    assert_redacted("db_pw {}", "Login2", "password")
    for name in TESTS[row]:
        assert_kept(f"db_pw {name}")


@pytest.mark.parametrize("row", TYPES)
def test_a_type_is_no_secret(row):
    for name in TYPES[row]:
        assert_kept(f"privateKey: {name};\npassword: {name}")


@pytest.mark.parametrize("name", LONG_NAMES)
def test_a_long_name_survives_in_a_test_report(name):
    for report in REPORTS:
        assert_kept(report.format(name))


def test_words_do_not_excuse_the_random_string_among_them():
    assert_redacted("{}", f"internal_reporting_service_{LONG}", "token")


@pytest.mark.parametrize("length", [16, 24, 32, 64])
def test_under_one_random_string_in_a_thousand_reads_as_words(length):
    rng = random.Random(length)
    strings = ["".join(rng.choices(ALPHANUMERIC, k=length)) for _ in range(5000)]
    assert len(list(filter(values.reads_as_words, strings))) < 5

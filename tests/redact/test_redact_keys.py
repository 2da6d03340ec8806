"""A key that follows its name with no sign between them."""

import random

import pytest
from made_up_secrets import ALPHANUMERIC, HEX, LOWER, assert_kept, assert_redacted, drawn

from vault_tools.redact import assignments, labels, redact

KEY = drawn(14)  # Too short for any other rule.
SPELLINGS = [
    "access_token", "accessToken", "AccessToken", "access-token", "access.token", "ACCESS_TOKEN",
    "access token", "Access Token", "accesstoken", "stripe_api_key", "SendGridApiKey", "x-api-key",
    "OpenAI API key", "githubToken", "API_KEY_BILLING", "`api_key`", "**api_key**", '"api key"',
]  # fmt: skip
QUOTINGS = [
    " '{}'", ' "{}"', " `{}`", " ``{}``", " “{}”", " ‘{}’", " „{}“", " «{}»", " « {} »", " »{}«",
    ' \\"{}\\"', " **{}**", " **`{}`**", " ('{}')", " {}", "  {}", "\t{}", "\xa0{}", " {}.",
]  # fmt: skip
SURE_NAMES = [
    "api key", "api token", "access key", "access token", "auth token", "private key", "secret key",
    "client secret", "app secret", "api secret", "refresh token", "bearer token", "session token",
    "bot token", "signing key", "encryption key", "master key", "license key", "auth key",
    "app key",
]  # fmt: skip
LAST_WORDS = ["key", "token", "secret"]
NAMES_IN_CODE = [
    "expires_in", "process.env.KEY", "user_id2", "OAuth2Token", "sha256Hash", "utf8Decoder",
    "getApiKeyV2", "i18nProvider", "k8s-secret-name", "us-east-1a", "prime256v1", "ECDSA-P256",
    "d2i_PUBKEY_fp", "Uint8Array", "XMLHttpRequest", "config/keys2.json", "2024-01-15", "$API_KEY2",
    "YOUR_KEY_12345", "retries=12345",
]  # fmt: skip


def test_every_row_has_an_example():
    assert set(labels._SURE_NAMES) <= {name.replace(" ", "") for name in SURE_NAMES}
    assert set(assignments._LAST_WORDS) <= set(LAST_WORDS)


@pytest.mark.parametrize("name", SPELLINGS)
def test_a_key_goes_however_its_name_is_spelled_and_its_value_quoted(name):
    for quoting in QUOTINGS:
        assert_redacted(f"use the {name}{quoting} for staging", KEY, "token")


def test_a_quote_may_touch_the_name():
    assert_redacted("access_token'{}'", KEY, "token")


@pytest.mark.parametrize("name", SURE_NAMES)
def test_a_sure_name_needs_no_generated_value(name):
    for value in (drawn(12, HEX), "wombat7-quokka9", "shop-key-48213"):
        assert value not in redact(f"the {name} `{value}` works")


@pytest.mark.parametrize("word", LAST_WORDS)
def test_a_generated_value_goes_after_a_name_of_one_word(word):
    assert_redacted(f"the shop {word} '{{}}'", KEY, word)


@pytest.mark.parametrize("name", NAMES_IN_CODE)
def test_talk_about_code_survives(name):
    assert_kept(f"the access_token `{name}` field")
    assert_kept(f"the api key {name} field")


@pytest.mark.parametrize(
    "text",
    [
        "secretKey `process.env.KEY`",
        f"the public key '{KEY}'",
        f"the next page token '{KEY}'",
        f"cache_key '{KEY}'",
        f"the monkey '{KEY}'",
        f"the key '{drawn(14, LOWER)}'",
        f"the token {drawn(12, HEX)}",
        "the token 'wombat7-quokka9'",
        "access_token wombat7-quokka9",
        "access_token 482148214821",
        "`db_pw` `quokka77`",
    ],
)
def test_a_value_that_may_be_something_else_survives(text):
    assert_kept(text)


def test_a_value_that_goes_on_is_removed_whole():
    assert_redacted("app_secret {} works", f"{KEY}?x9", "secret")


def test_few_short_keys_read_as_names():
    rng = random.Random(0)
    keys = ["".join(rng.choices(ALPHANUMERIC, k=14)) for _ in range(1000)]
    assert len([key for key in keys if key in redact(f"api key '{key}'")]) < 30

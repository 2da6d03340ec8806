"""What the lint takes for a credential. The examples repeat the source's tables on purpose."""

import base64
import json
import re

import pytest
from made_up_secrets import HEX, LONG, SHORT, UPPER, drawn, private_key

from vault_tools.wiki.lint import credentials

TOKEN = "an access token"
SECRET_KEYS = {
    "AWS": ("aws_secret_access_key = {}", drawn(40)),
    "Azure": ("AccountName=shop;AccountKey={}==", drawn(86)),
}
VAGUE = ["key-", "pat-", "secret_", "ops_", "pul-", "rnd_", "EAAA", "sk_", "sk-", "SG.", "dapi"]
NOT_VAGUE = ["sk_live_", "sk_test_"]
LOWER_CASE_IDS = ["key-", "pat-"]
SIGNED_URL = ["Credential=", "AWSAccessKeyId="]
TYPED = ["ABCDEFG", "abcdef1", "1234567", "a1b2c3", "abc123", "qwerty", "00000000"]
SAMPLE_CLAIMS = ["1234567890", "John Doe", "example", "demo", "anon"]
ISSUED_CLAIMS = ["iss", "sub", "aud", "iat", "exp"]
FAR_FUTURE = 99_999_999_999


def refused(text):
    return [what for _, what in credentials.find(text)]


def jwt(claims, signature=LONG):
    def encoded(part):
        return base64.urlsafe_b64encode(json.dumps(part).encode()).decode().rstrip("=")

    return f"{encoded({'alg': 'HS256'})}.{encoded(claims)}.{signature}"


def test_every_row_has_an_example():
    assert set(credentials._SECRET_KEYS) <= set(SECRET_KEYS)
    assert set(credentials._VAGUE) <= set(VAGUE)
    assert set(credentials._NOT_VAGUE) <= set(NOT_VAGUE)
    assert set(credentials._LOWER_CASE_IDS) <= set(LOWER_CASE_IDS)
    assert set(credentials._SIGNED_URL) <= set(SIGNED_URL)
    assert set(credentials._ISSUED_CLAIMS) <= set(map(json.dumps, ISSUED_CLAIMS))
    for pattern in credentials._TYPED:
        assert re.search(pattern, " ".join(TYPED)), pattern
    for pattern in credentials._SAMPLE_CLAIMS:
        assert re.search(pattern, json.dumps(SAMPLE_CLAIMS).lower()), pattern


@pytest.mark.parametrize("name", SECRET_KEYS)
def test_a_generated_secret_key_is_refused(name):
    form, secret = SECRET_KEYS[name]
    assert refused(form.format(secret)) == ["a secret key"]
    assert refused(form.format("EXAMPLE" + secret[7:])) == []


def test_a_vague_prefix_needs_a_long_token():
    for prefix in VAGUE:
        assert refused(prefix + LONG) == [TOKEN], prefix
        assert refused(prefix + SHORT) == [], prefix


@pytest.mark.parametrize("prefix", [*NOT_VAGUE, "ghp_"])
def test_a_clear_prefix_is_enough(prefix):
    assert refused(prefix + SHORT) == [TOKEN]


@pytest.mark.parametrize("prefix", LOWER_CASE_IDS)
def test_a_digest_after_a_common_word_is_an_id(prefix):
    assert refused("dapi" + drawn(32, HEX)) == [TOKEN]
    assert refused(prefix + drawn(32, HEX)) == []


@pytest.mark.parametrize("field", SIGNED_URL)
def test_the_id_in_a_signed_link_passes(field):
    key = "AKIA" + drawn(16, UPPER)
    assert refused(f"?id={key}") == [TOKEN]
    assert refused(f"?{field}{key}") == []


def test_a_value_that_a_person_typed_passes():
    for typed in TYPED:
        assert refused(f"ghp_{LONG}{typed}") == [], typed
        assert refused(f"postgres://shop:{LONG}{typed}@db/shop") == [], typed


def test_a_generated_password_in_a_url_is_refused():
    assert refused(f"postgres://shop:{SHORT}@db/shop") == ["a password in a URL"]


def test_a_jwt_that_someone_issued_is_refused():
    for claim in ISSUED_CLAIMS:
        assert refused(jwt({claim: FAR_FUTURE})) == [TOKEN], claim


def test_a_sample_jwt_passes():
    assert refused(jwt({"sub": "zoe"})) == [TOKEN]
    assert [name for name in SAMPLE_CLAIMS if refused(jwt({"sub": name}))] == []


def test_a_private_key_is_refused_when_it_is_whole_or_long():
    assert refused(private_key(drawn(64))) == ["a private key"]
    assert refused(private_key(drawn(900), end="")) == ["a private key"]


PASSES = {
    "expired JWT": jwt({"exp": 1}),
    "JWT from no issuer": jwt({"name": "zoe"}),
    "JWT with a short signature": jwt({"sub": "zoe"}, SHORT),
    "JWT whose claims are no object": jwt(["sub", "zoe"]),
    "JWT whose expiry is no number": jwt({"exp": None}),
    "JWT whose claims are no JSON": f"eyJ{SHORT}.{SHORT}.{LONG}",
    "start of a private key": private_key(drawn(200), end=""),
    "tiny private key": private_key(LONG),
    "example of a private key": private_key(drawn(64) + "EXAMPLE"),
    "chosen password in a URL": "postgres://shop:wombats-and-quokkas7@db/shop",
    "variable in a URL": f"postgres://shop:${{{SHORT}}}@db/shop",
    "URL of this machine": f"postgres://shop:{SHORT}@localhost/shop",
    "URL of the loopback address": f"postgres://shop:{SHORT}@127.0.0.1/shop",
    "URL of an example": f"postgres://shop:{SHORT}@db.example.com/shop",
    "key of the Azure emulator": f"AccountKey=Eby8vdM0{drawn(78)}==",
}


@pytest.mark.parametrize("name", PASSES)
def test_what_is_not_surely_a_credential_passes(name):
    assert refused(PASSES[name]) == []

"""Secrets known by their own shape. The examples repeat the source's tables on purpose."""

import re

import pytest
from made_up_secrets import (
    HEX,
    LONG,
    LOWER,
    SHORT,
    UPPER,
    assert_kept,
    assert_redacted,
    drawn,
    private_key,
)  # fmt: skip

from vault_tools.redact import tokens

VENDORS = {
    "1Password": "ops_",
    "age": "AGE-SECRET-KEY-1",
    "Alibaba Cloud": "LTAI",
    "Artifactory": "AKCp cmVmdGtu",
    "Atlassian": "ATATT ATBB ATCTT",
    "Brevo": "xkeysib-",
    "Buildkite": "bkua_",
    "CircleCI": "CCIPAT_",
    "Contentful": "CFPAT-",
    "Databricks": "dapi",
    "DigitalOcean": "dop_v1_ doo_v1_ dor_v1_",
    "Docker": "dckr_pat_ dckr_oat_",
    "Doppler": "dp.pt. dp.st. dp.sa. dp.ct.",
    "Dynatrace": "dt0c01.",
    "Figma": "figd_",
    "Fly.io": "fo1_ fm2_",
    "GitHub": "ghp_ gho_ ghu_ ghs_ ghr_ github_pat_",
    "GitLab": "glpat- glrt- gldt- glptt- glcbt- GR1348941",
    "Google": "AIza ya29. GOCSPX-",
    "Grafana": "glsa_ glc_",
    "Groq": "gsk_",
    "HashiCorp Vault": "hvs. hvb. hvr.",
    "Heroku": "HRKU-",
    "HubSpot": "pat-",
    "Hugging Face": "hf_",
    "LangSmith": "lsv2_",
    "Linear": "lin_api_ lin_oauth_",
    "Mailgun": "key-",
    "Netlify": "nfp_",
    "New Relic": "NRAK- NRII-",
    "Notion": "ntn_ secret_",
    "npm": "npm_",
    "NVIDIA": "nvapi-",
    "OpenAI and Anthropic": "sk-",
    "Perplexity": "pplx-",
    "Pinecone": "pcsk_",
    "PlanetScale": "pscale_",
    "PostHog": "phx_",
    "Postman": "PMAK-",
    "Pulumi": "pul-",
    "PyPI": "pypi-",
    "Render": "rnd_",
    "Replicate": "r8_",
    "RubyGems": "rubygems_",
    "SendGrid": "SG.",
    "Sentry": "sntryu_ sntrys_",
    "Shippo": "shippo_",
    "Shopify": "shpat_ shpss_ shpca_ shppa_",
    "Slack": "xoxb- xoxp- xoxa- xoxr- xoxs- xoxe xoxc- xoxd- xapp-",
    "SonarQube": "sqp_ squ_ sqa_",
    "Square": "sq0atp- sq0csp- EAAA",
    "Stripe": "sk_ rk_live_ rk_test_ whsec_",
    "Supabase": "sbp_ sb_secret_",
    "Tailscale": "tskey-",
    "Tavily": "tvly-",
    "xAI": "xai-",
}
# name: (form, secrets)
SHAPES = {
    "AWS access key": (
        "{}",
        [start + drawn(16, UPPER) for start in ("AKIA", "ASIA", "ABIA", "ACCA")],
    ),
    "JSON web token": ("{}", [f"eyJ{drawn(17)}.{drawn(30)}.{drawn(43)}"]),
    "Google refresh token": ("{}", [f"1//0{LONG}"]),
    "Azure client secret": ("{}", [f"{drawn(3)}8Q~{drawn(34)}"]),
    "Terraform token": ("{}", [f"{drawn(14)}.atlasv1.{drawn(60)}"]),
    "Telegram bot token": ("520481139:{}", [f"AA{drawn(33)}"]),
    "Twilio key": ("{}", [f"SK{drawn(32, HEX)}"]),
    "Mailchimp key": ("{}", [f"{drawn(32, HEX)}-us14"]),
    "Slack webhook": ("https://hooks.slack.com/services/T04K2/B07QX/{}", [drawn(24)]),
    "Teams webhook": ("https://chat.example/IncomingWebhook/{}/1", [drawn(32, HEX)]),
    "Discord webhook": ("https://chat.example/api/webhooks/520481139/{}", [drawn(68)]),
}
FILE_ENDINGS = [".js", ".png", ".jpg", ".md", ".json", ".pdf"]
PUBLIC_PREFIXES = {
    "Anthropic": "toolu_ srvtoolu_ msg_ req_",
    "OpenAI": "call_ resp_ chatcmpl- run_ thread_ asst_ file- org-",
    "agents": "ses_ prt_",
    "payments": "evt_ pi_ ch_ cus_ sub_ price_ prod_ acct_ pk_ cs_",
    "hosting": "user_ org_ dpl_ prj_",
    "digests": "sha1- sha256- sha384- sha512- Qm bafy",
    "public keys and addresses": "AAAA age1 bc1 0x",
    "parts of a form": "------",
    "images": "iVBOR",
}
EXPLANATIONS = [
    "sha", "SHA256", "md5", "h1", "hash", "digest", "sum", "integrity", "ETag", "nonce", "cursor",
    "base64", "fingerprint", "publicKey", "pubkey", "pub_key", "public key", "id", "ids", "address",
    "commit", "version", "pageToken", "page_token", "nextPage", "ssh-ed25519",
    "boundary",
]  # fmt: skip
EXPLAINING_SIGNS = {"\\": "C:\\Temp\\", "$": "$2b$12$"}
SECRET_LABELS = ["pat", "api", "key", "token", "tok", "secret", "live", "sk", "sec", "apikey"]
PUBLIC_LABELS = ["cache", "public", "pub"]


def certain(text):
    """Leaves out the rule for any long random string, which would hide a missing row."""
    return [text[start:end] for start, end, _ in tokens.certain(text)]


def probable(text):
    return [text[start:end] for start, end, _ in tokens.find(text)]


def test_every_row_has_an_example():
    for vendor, prefixes in tokens._VENDORS.items():
        assert set(prefixes) <= set(VENDORS[vendor].split())
    for name, rule in tokens._SHAPES.items():
        form, secrets = SHAPES[name]
        texts = "\n".join(map(form.format, secrets))
        assert [trigger for trigger in rule.triggers if trigger not in texts] == []
    for pattern in tokens._EXPLANATIONS:
        assert any(re.fullmatch(pattern, word.lower()) for word in EXPLANATIONS), pattern
    assert set(tokens._PUBLIC_PREFIXES.split()) <= set(" ".join(PUBLIC_PREFIXES.values()).split())
    assert set(tokens._FILE_ENDINGS) <= set(FILE_ENDINGS)
    assert set(tokens._EXPLAINING_SIGNS) <= set(EXPLAINING_SIGNS)
    assert tokens._SECRET_LABELS.issubset(SECRET_LABELS)
    assert tokens._PUBLIC_LABELS.issubset(PUBLIC_LABELS)


@pytest.mark.parametrize("vendor", VENDORS)
def test_a_vendors_prefix_marks_a_token(vendor):
    for prefix in VENDORS[vendor].split():
        assert certain(f"use {prefix}{SHORT} there") == [prefix + SHORT]


@pytest.mark.parametrize("name", SHAPES)
def test_a_shape_marks_a_token(name):
    form, secrets = SHAPES[name]
    for secret in secrets:
        assert certain(f"use {form.format(secret)} there") == [secret]


def test_a_file_that_begins_like_a_token_is_none():
    assert certain(f"key-{SHORT}.live")
    assert [ending for ending in FILE_ENDINGS if certain(f"key-{SHORT}{ending}")] == []


@pytest.mark.parametrize(
    ("form", "token"),
    [
        pytest.param("see.{}.", f"ghp_{SHORT}", id="after a full stop"),
        pytest.param("OLD_{}", f"ghp_{SHORT}", id="after an underscore"),
        pytest.param("é{}é", f"ghp_{SHORT}", id="between accents"),
        pytest.param("{}", f"xoxb-{'5204811397-' * 6}{SHORT}", id="one random part"),
        pytest.param("{}", f"xoxb-{drawn(10)}-{drawn(11)}", id="random only as a whole"),
        pytest.param(
            "{}", f"key-{drawn(10, HEX)}-{drawn(11, HEX)}", id="the same in small letters"
        ),
        pytest.param("{}", f"sk-proj-admin-{drawn(14)}-{drawn(15)}", id="a word and capitals"),
        pytest.param("{}", "hf_" + "kqzwvhtrmxb7" * 3, id="long with few switches"),
    ],
)
def test_a_prefixed_token_is_found_whole(form, token):
    assert certain(form.format(token)) == [token]


@pytest.mark.parametrize(
    "text",
    [
        pytest.param(f"acme_{SHORT}", id="unknown prefix"),
        pytest.param(f"ghp_{SHORT}_example", id="placeholder after a prefix"),
        pytest.param(f"AKIA{drawn(9, UPPER)}EXAMPLE", id="placeholder in a shape"),
        pytest.param("npm_config_registry_url", id="name"),
        pytest.param("sk_X509V3_EXT_METHOD_sort", id="name in C"),
        pytest.param("npm_CONFIG_REGISTRY_URL", id="name in capitals"),
        pytest.param("hf_" + "transformersinternationalisation", id="long word"),
        pytest.param("hf_" + "kqzwvhtrmxb7" * 2, id="short with few switches"),
        pytest.param("sk-model-v2-x86-k8s-a1b2", id="words with digits"),
        pytest.param(private_key("AbCd" * 16), id="sample private key"),
    ],
)
def test_a_look_alike_is_not_certain(text):
    assert certain(text) == []


@pytest.mark.parametrize(
    "key",
    [
        pytest.param(private_key(f"{drawn(64)}\n{drawn(8)}"), id="whole"),
        pytest.param(private_key(f"{drawn(64)}\n{drawn(8)}", end=""), id="cut off"),
        pytest.param(private_key(drawn(64)).replace("\n", "\\n"), id="escaped"),
        pytest.param(private_key(drawn(64)).replace("\n", "\n> "), id="quoted"),
        pytest.param(private_key(f"Proc-Type: 4,ENCRYPTED\n\n{drawn(64)}"), id="with a header"),
    ],
)
def test_a_private_key_goes_whole(key):
    assert_redacted("found {}", key, "private-key")


@pytest.mark.parametrize(
    "secret",
    [
        pytest.param(LONG, id="both cases"),
        pytest.param(f"acme_{drawn(30, LOWER)}", id="as vendors issue them"),
        pytest.param(f"{LONG}/ab", id="base64 with a short small part"),
        pytest.param(f"{LONG}/ab3d", id="base64 with a digit in a small part"),
        pytest.param(f"{LONG}/aBc==", id="base64 with a capital in a part"),
        pytest.param(f"acme-{LONG}", id="after a word"),
    ],
)
def test_a_long_random_string_is_a_token(secret):
    assert_redacted("use {}.", secret, "token")


@pytest.mark.parametrize(
    "text",
    [
        pytest.param(drawn(28), id="too short"),
        pytest.param(drawn(40, LOWER), id="small letters"),
        pytest.param(drawn(40, UPPER), id="capitals"),
        pytest.param(f"acme_{drawn(32, HEX)}", id="digest after a word"),
        pytest.param("acme_" + "transformersinternationalisation", id="word after a word"),
        pytest.param(f"{drawn(15)}_{drawn(14)}_{drawn(13)}", id="short parts"),
        pytest.param(f"ResolveCustomerAddress-{drawn(40, HEX)}", id="name and digest"),
        pytest.param(f"{drawn(16)}{'-settlement' * 9}", id="mostly words"),
        pytest.param(f"{LONG}-example", id="placeholder"),
        pytest.param(f"{LONG}.css", id="file"),
        pytest.param(f"assets/{LONG}", id="relative path"),
        pytest.param(f"/{LONG}", id="absolute path"),
        pytest.param(f".{LONG}", id="hidden file"),
        pytest.param(f"~{LONG}", id="temporary file"),
    ],
)
def test_a_long_string_that_is_not_issued_survives(text):
    assert_kept(text)


@pytest.mark.parametrize("group", PUBLIC_PREFIXES)
def test_a_public_prefix_keeps_a_random_string(group):
    assert probable(f"acme_{LONG}")
    assert [prefix for prefix in PUBLIC_PREFIXES[group].split() if probable(prefix + LONG)] == []


@pytest.mark.parametrize("link", [": ", " is ", " est "])
def test_a_word_before_a_random_string_explains_it(link):
    assert probable(f"mine{link}{LONG}")
    assert [word for word in EXPLANATIONS if probable(word + link + LONG)] == []


@pytest.mark.parametrize("before", EXPLAINING_SIGNS.values())
def test_a_sign_before_a_random_string_explains_it(before):
    assert_kept(before + LONG)


def test_a_label_decides_whether_a_digest_is_a_token():
    digest = drawn(32, HEX)
    assert not probable(f"acme+build+{digest}")
    assert [label for label in SECRET_LABELS if not probable(f"acme+{label}+{digest}")] == []
    assert [label for label in PUBLIC_LABELS if probable(f"{label}+key+{digest}")] == []

"""Secrets that give themselves away by their own shape, with no name beside them."""

import re
from collections.abc import Iterator
from itertools import chain

from vault_tools.redact.spans import Rule, Span
from vault_tools.redact.values import (
    has_both_cases,
    is_generated,
    is_placeholder,
    is_random,
    reads_as_words,
)

# Prefixes that vendors put on credentials so that they can be found.
_VENDORS = {
    "1Password": ("ops_",),
    "age": ("AGE-SECRET-KEY-1",),
    "Alibaba Cloud": ("LTAI",),
    "Artifactory": ("AKCp", "cmVmdGtu"),
    "Atlassian": ("ATATT", "ATBB", "ATCTT"),
    "Brevo": ("xkeysib-",),
    "Buildkite": ("bkua_",),
    "CircleCI": ("CCIPAT_",),
    "Contentful": ("CFPAT-",),
    "Databricks": ("dapi",),
    "DigitalOcean": ("dop_v1_", "doo_v1_", "dor_v1_"),
    "Docker": ("dckr_pat_", "dckr_oat_"),
    "Doppler": ("dp.pt.", "dp.st.", "dp.sa.", "dp.ct."),
    "Dynatrace": ("dt0c01.",),
    "Figma": ("figd_",),
    "Fly.io": ("fo1_", "fm2_"),
    "GitHub": ("ghp_", "gho_", "ghu_", "ghs_", "ghr_", "github_pat_"),
    "GitLab": ("glpat-", "glrt-", "gldt-", "glptt-", "glcbt-", "GR1348941"),
    "Google": ("AIza", "ya29.", "GOCSPX-"),
    "Grafana": ("glsa_", "glc_"),
    "Groq": ("gsk_",),
    "HashiCorp Vault": ("hvs.", "hvb.", "hvr."),
    "Heroku": ("HRKU-",),
    "HubSpot": ("pat-",),
    "Hugging Face": ("hf_",),
    "LangSmith": ("lsv2_",),
    "Linear": ("lin_api_", "lin_oauth_"),
    "Mailgun": ("key-",),
    "Netlify": ("nfp_",),
    "New Relic": ("NRAK-", "NRII-"),
    "Notion": ("ntn_", "secret_"),
    "npm": ("npm_",),
    "NVIDIA": ("nvapi-",),
    "OpenAI and Anthropic": ("sk-",),
    "Perplexity": ("pplx-",),
    "Pinecone": ("pcsk_",),
    "PlanetScale": ("pscale_",),
    "PostHog": ("phx_",),
    "Postman": ("PMAK-",),
    "Pulumi": ("pul-",),
    "PyPI": ("pypi-",),
    "Render": ("rnd_",),
    "Replicate": ("r8_",),
    "RubyGems": ("rubygems_",),
    "SendGrid": ("SG.",),
    "Sentry": ("sntryu_", "sntrys_"),
    "Shippo": ("shippo_",),
    "Shopify": ("shpat_", "shpss_", "shpca_", "shppa_"),
    "Slack": ("xoxb-", "xoxp-", "xoxa-", "xoxr-", "xoxs-", "xoxe", "xoxc-", "xoxd-", "xapp-"),
    "SonarQube": ("sqp_", "squ_", "sqa_"),
    "Square": ("sq0atp-", "sq0csp-", "EAAA"),
    "Stripe": ("sk_", "rk_live_", "rk_test_", "whsec_"),
    "Supabase": ("sbp_", "sb_secret_"),
    "Tailscale": ("tskey-",),
    "Tavily": ("tvly-",),
    "xAI": ("xai-",),
}
PREFIXES = tuple(chain.from_iterable(_VENDORS.values()))
# Formats that a prefix alone does not describe. The group is the secret.
_SHAPES = {
    "AWS access key": Rule(
        ("AKIA", "ASIA", "ABIA", "ACCA"), r"\b(A(?:KIA|SIA|BIA|CCA)[A-Z0-9]{16})\b"
    ),
    "JSON web token": Rule(("eyJ",), r"(?<![\w-])(eyJ[\w-]{8,}+(?:\.[\w-]*+){1,3}\.[\w-]{8,})"),
    "Google refresh token": Rule(("1//0",), r"(1//0[\w-]{30,})"),
    "Azure client secret": Rule(("Q~",), r"(?<![\w~.-])([\w~.-]{3}\dQ~[\w~.-]{30,})"),
    "Terraform token": Rule((".atlasv1.",), r"\b(\w{14}\.atlasv1\.[\w=-]{40,})"),
    "Telegram bot token": Rule((":AA",), r"\d{8}:(AA[\w-]{30,})"),
    "Twilio key": Rule(("SK",), r"\b(SK[0-9a-f]{32})\b"),
    "Mailchimp key": Rule(("-us",), r"\b([0-9a-f]{32}-us\d{1,2})\b"),
    "Slack webhook": Rule(
        ("hooks.slack.com",), r"hooks\.slack\.com/\w+/(?:[A-Z0-9]{1,20}/){1,3}(\w{20,})"
    ),
    "Teams webhook": Rule(("/IncomingWebhook/",), r"/IncomingWebhook/([0-9a-f]{32})"),
    "Discord webhook": Rule(("/webhooks/",), r"/webhooks/\d{1,30}/([\w-]{40,})"),
}
# A file whose name happens to begin with a vendor's prefix.
_FILE_ENDINGS = (".js", ".png", ".jpg", ".md", ".json", ".pdf")
# Turns each character of a word into "w", and any other into a space.
_WORD_MASK = bytes(
    ord("w" if character.isalnum() or character in "_.-" else " ")
    for character in map(chr, range(256))
)
_LONG_WORD = b"w" * 20

# A private key in PEM or PGP armour. Its line breaks may be indented, quoted or escaped.
_GAP = r"""(?:[\s>"',+]|\\+[rn])*+"""
_KEY_BEGIN = r"-----BEGIN [A-Z0-9 ]{0,30}PRIVATE KEY(?: BLOCK)?-----"
_KEY_HEADERS = rf"(?:{_GAP}(?:Proc-Type|DEK-Info|Version|Comment): [^\n\\]{{0,200}}+){{0,6}}+"
_KEY_LINES = rf"(?:{_GAP}[A-Za-z0-9+/=]{{16,}}+)++"
_KEY_END = rf"(?:{_GAP}[A-Za-z0-9+/=]++){{0,2}}{_GAP}-----END [A-Z0-9 ]{{0,50}}-----"
_KEY_CUT_OFF = r"\n[\w+/=]++$"
_PRIVATE_KEY = f"{_KEY_BEGIN}{_KEY_HEADERS}{_KEY_LINES}(?:{_KEY_END}|{_KEY_CUT_OFF})?"

# Public identifiers and digests that look just as random.
_PUBLIC_PREFIXES = """
toolu_ srvtoolu_ msg_ call_ req_ resp_ chatcmpl- ses_ prt_ evt_ run_ thread_ asst_ file- org- pi_
ch_ cus_ sub_ price_ prod_ acct_ pk_ cs_ user_ org_ dpl_ prj_ sha1- sha256- sha384- sha512- AAAA Qm
bafy age1 bc1 0x iVBOR ------
"""
# Patterns for the words that explain the random string after them, as in `etag: …`.
_EXPLANATIONS = (
    r"sha\d*", "md5", "h1", "hash", "digest", "sum", "integrity", "etag", "nonce", "cursor",
    "base64", "fingerprint", r"public\w*", "pub_?key", "public key", "ids?", "address", "commit",
    "version", "page_?token", r"next\w*", r"ssh-\w+", "boundary",
)  # fmt: skip
_EXPLANATION = rf"(?i)({'|'.join(_EXPLANATIONS)})( is| est)?\W{{0,5}}$"
# What a random string follows when it is part of a Windows path or a variable.
_EXPLAINING_SIGNS = ("\\", "$")
# Parts that say what a string is, as in `acme_live_…` and `cache_key_…`.
_SECRET_LABELS = {"pat", "api", "key", "token", "tok", "secret", "live", "sk", "sec", "apikey"}
_PUBLIC_LABELS = {"cache", "public", "pub"}
# How vendors that we do not list issue tokens: `acme_` or `acme_v1_`, then a long body.
_VENDOR_STYLE = r"[a-z]{2,8}(_[a-z\d]{1,8})?_[A-Za-z\d]{28,}"


def certain(text: str) -> Iterator[Span]:
    """Yield what is a credential beyond doubt, which the lint may refuse."""
    if "PRIVATE KEY" in text:
        yield from _private_keys(text)
    for rule in _SHAPES.values():
        for match in rule.matches(text, text):
            if not is_placeholder(match[1]):
                yield *match.span(1), "token"
    yield from _prefixed(text)


def _prefixed(text: str) -> Iterator[Span]:
    """Yield the tokens that start with a vendor's prefix."""
    # Long words are found in a mask of the text, which is twenty times as fast as a pattern.
    mask = text.encode("ascii", "replace").translate(_WORD_MASK)
    if _LONG_WORD not in mask:
        return
    for run in re.finditer(_LONG_WORD + b"w*", mask):
        word = text[run.start() : run.end()].rstrip(".")
        # A full stop or an underscore may glue a token to the word before it.
        glued = [separator.end() for separator in re.finditer("[._]", word[:40])]
        offsets = [offset for offset in (0, *glued) if word.startswith(PREFIXES, offset)]
        for offset in offsets[:2]:
            if _has_body(word[offset:]):
                yield run.start() + offset, run.start() + len(word), "token"
                break


def _without_prefix(token: str) -> str:
    for prefix in PREFIXES:
        if token.startswith(prefix):
            return token.removeprefix(prefix)
    return token


def _has_body(token: str) -> bool:
    """Return whether what follows the prefix is generated, and no name or placeholder."""
    body = _without_prefix(token)
    if is_placeholder(body) or body.endswith(_FILE_ENDINGS):
        return False
    longest = max(re.split("[._-]", body), key=len)
    rate = 0.1 if len(longest) >= 30 else 0.2
    if is_generated(longest, rate=rate):
        return True
    holds_a_word = body.lower() == body and re.search("[a-z]{5}", body)
    is_c_name = re.fullmatch(r"(?:[A-Z][A-Z\d]*_){2,}[a-z_]+", body)  # `sk_X509_CRL_pop`
    return not holds_a_word and not is_c_name and is_generated(body)


def _private_keys(text: str) -> Iterator[Span]:
    for match in re.finditer(_PRIVATE_KEY, text):
        body = match[0].split("-----")[2]
        if len(set(body)) > 16:  # A sample repeats a few characters.
            yield *match.span(), "private-key"


def find(text: str) -> Iterator[Span]:
    """Yield the certain credentials, and each long random string that nothing explains."""
    yield from certain(text)
    longest_word = max(map(len, text.split()), default=0)
    if longest_word < 24:
        return
    for match in re.finditer(r"[A-Za-z0-9_+/.~-]{24,}=*", text):
        word = match[0].rstrip(".")
        before = text[max(match.start() - 30, 0) : match.start()]
        if _looks_issued(word) and not _explains(before):
            yield match.start(), match.start() + len(word), "token"


def _explains(before: str) -> bool:
    """Return whether the text before a random string says that it is no secret."""
    return before.endswith(_EXPLAINING_SIGNS) or bool(re.search(_EXPLANATION, before))


def _looks_issued(word: str) -> bool:
    """Return whether a long word looks like a token that a service has issued."""
    parts = re.split("[._/+~-]", word.rstrip("="))
    longest = max(parts, key=len)
    if len(longest) < 16 or word.startswith(tuple(_PUBLIC_PREFIXES.split())):
        return False
    if _is_path(word, parts) or is_placeholder(word):
        return False
    if _SECRET_LABELS.intersection(parts[:3]) and _PUBLIC_LABELS.isdisjoint(parts):
        return is_generated(longest, 20)
    if re.fullmatch(_VENDOR_STYLE, word):
        return not re.fullmatch("[0-9a-f]+", longest) and is_generated(longest)
    both_cases = [part for part in parts if has_both_cases(part)]
    if len(word) < 32 or not any(map(is_random, both_cases)):
        return False
    return is_random(word) and not reads_as_words(word)


def _is_path(word: str, parts: list[str]) -> bool:
    has_extension = re.search(r"\.[a-z\d]{1,5}$", word)
    if word.startswith(("/", ".", "~")) or has_extension:
        return True
    if "/" not in word:
        return False
    return any(len(part) > 2 and part.isalpha() and part.islower() for part in parts)

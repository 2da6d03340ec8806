"""Private spans, however their tags are spelled."""

import re

import pytest
from made_up_secrets import assert_kept

from vault_tools.redact import PRIVATE_TAG, excerpt, private, redact, without_private

BRACKETS = [
    ("<", ">"), ("&lt;", "&gt;"), ("&amp;lt;", "&amp;gt;"), ("&#60;", "&#62;"),
    ("&#x3c;", "&#x3e;"), ("\\u003c", "\\u003e"), ("\\x3c", "\\x3e"), ("%3c", "%3e"), ("＜", "＞"),
    ("﹤", "﹥"), ("〈", "〉"), ("《", "》"), ("‹", "›"), ("⟨", "⟩"), ("≮", "≯"),
]  # fmt: skip
SLASHES = ["/", "／", "%2f", "&#47;", "&#x2f;", "&sol;"]
PLACEHOLDERS = ["key", "ip", "token", "repo", "url", "host", "address", "registry"]
SPELLINGS = {
    "letter case": ("<PriVate>", "</PRIVATE>"),
    "spaces": ("< private >", "< / private  >"),
    "attribute": ('<private reason="a < b > c" n=1>', "</private>"),
    "attribute with no value": ("<private nda>", "</private>"),
    "escaped attribute": ("&lt;private why=&quot;nda&quot;&gt;", "&lt;/private&gt;"),
    "backslashes": ("\\<private\\>", "\\<\\/private\\>"),
    "invisible characters": ("<\u200bpri\u00adva\u2060te\ufeff>", "</pri\0vate>"),
    "colour": ("<\x1b[1mprivate\x1b[0m>", "</private>"),
    "line breaks": ("<private\n>", "</\npri\nvate>"),
    "escaped line break": ("<private\\n>", "</private>"),
    "full-width letters": ("＜ｐｒｉｖａｔｅ＞", "＜／ＰＲＩＶＡＴＥ＞"),
    "placeholder that is closed": ("<private key>", "</private>"),
    **{opening: (f"{opening}private{end}", f"{opening}/private{end}") for opening, end in BRACKETS},
    **{f"slash {slash}": ("<private>", f"<{slash}private>") for slash in SLASHES},
}


def test_every_row_has_an_example():
    assert set(private._BRACKETS.items()) <= set(BRACKETS)
    assert set(private._SLASHES) <= set(SLASHES)
    assert set(private._PLACEHOLDERS) <= set(PLACEHOLDERS)


@pytest.mark.parametrize("spelling", SPELLINGS)
def test_a_span_goes_in_any_spelling(spelling):
    opening, closing = SPELLINGS[spelling]
    text = f"a {opening}plans{closing} b"
    assert without_private(text) == redact(text) == excerpt(text, 80) == "a [REDACTED:private] b"
    assert [bool(tag[1]) for tag in re.finditer(PRIVATE_TAG, text)] == [False, True]


@pytest.mark.parametrize(
    "text",
    [
        "<PrivateRoute>a",
        "<private-key> and <private_key> stay",
        "Wrap it in `<private>`, and it is not stored.",
        *(f"ssh <private {word}> now" for word in PLACEHOLDERS),
    ],
)
def test_another_tag_or_a_mention_hides_nothing(text):
    assert_kept(text)


@pytest.mark.parametrize(
    "text",
    [
        pytest.param("`<private>` plans `</private>`", id="closed"),
        pytest.param("`<private>plans`", id="not alone in the code"),
        pytest.param("`a`<private>`plans`", id="between two pieces of code"),
        pytest.param("<private nda> plans", id="no placeholder"),
    ],
)
def test_a_tag_that_may_be_meant_hides_what_follows(text):
    assert "plans" not in redact(text)

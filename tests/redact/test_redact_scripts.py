"""Text without spaces loses the secret and keeps the sentence."""

import pytest
from made_up_secrets import CHOSEN, LONG, SHORT, assert_kept, assert_redacted

from vault_tools.redact import scripts

SENTENCES = {
    "Thai and Lao": "ส่งไปที่{}แล้วแก้",
    "Tibetan and Burmese": "ပို့{}ပါ",
    "Khmer": "ផ្ញើ{}ទៅ",
    "Chinese and Japanese": "请发给{}に送って",
    "Korean, which glues its particles to a word": "주소{}으로",
    "half-width kana": "ﾒｰﾙ{}ﾃﾞｽ",
    "rare Chinese": "𠮷{}𠮷",
}
PUNCTUATION = {
    "：": "db_pw：{}", "＝": "db_pw＝{}", "\u3000": "db_pw\u3000{}", "「": "db_pw:「{}」",
    "」": "db_pw:「{}」", "（": "db_pw={}（old）", "）": "（db_pw={}）ok",
    **{sign: f"db_pw={{}}{sign}next" for sign in "。！？；，"},
    "＠": "db://me:{}＠host",
}  # fmt: skip
# group: (secret, kind, nouns)
NOUNS = {
    "password": (CHOSEN, "password", "密码 密碼 口令 パスワード 비밀번호 รหัสผ่าน"),
    "code": ("4821", "password", "验证码 驗證碼 認証コード 確認コード 暗証番号 인증번호 รหัสยืนยัน"),
    "token": (SHORT, "token", "密钥 秘钥 金鑰 令牌 トークン APIキー 토큰 โทเค็น"),
}


def test_every_row_has_an_example():
    assert set(scripts._RANGES) <= set(SENTENCES)
    assert set(scripts._PUNCTUATION) <= set(PUNCTUATION)
    for group, nouns in scripts._NOUNS.items():
        assert set(nouns) <= set(NOUNS[group][2].split())


@pytest.mark.parametrize("script", SENTENCES)
@pytest.mark.parametrize(
    ("form", "secret", "kind"),
    [
        ("{}", "zoe@example.org", "email"),
        ("{}", f"ghp_{LONG}", "token"),
        ("password={}", CHOSEN, "password"),
        ("mysql -p{}", CHOSEN, "password"),
        ("/home/{}", "zoe", "user"),
    ],
)
def test_the_sentence_around_a_secret_survives(script, form, secret, kind):
    assert_redacted(SENTENCES[script].format(form), secret, kind)


@pytest.mark.parametrize("sign", PUNCTUATION)
def test_full_width_punctuation_works_as_its_ascii_does(sign):
    assert_redacted(PUNCTUATION[sign], CHOSEN, "password")


@pytest.mark.parametrize("group", NOUNS)
def test_a_noun_announces_a_secret(group):
    secret, kind, nouns = NOUNS[group]
    for noun in nouns.split():
        assert_redacted(f"我的{noun}是{{}}请连接", secret, kind)


@pytest.mark.parametrize(
    ("form", "secret", "kind"),
    [
        ("password={}", "袋熊123", "password"),
        ('password: "{}"', "袋熊123", "password"),
        ("密码：{}", "482113", "password"),
        ("/home/{}/shop", "张三", "user"),
    ],
)
def test_a_secret_in_such_a_script_goes_too(form, secret, kind):
    assert_redacted(form, secret, kind)


@pytest.mark.parametrize(
    "text",
    [
        "password：请联系管理员",
        "密码在2024年改过",
        "密码是$DB_PW2",
        f"密码错了。看{CHOSEN}",
        "令牌是expired",
    ],
)
def test_a_sentence_about_secrets_survives(text):
    assert_kept(text)

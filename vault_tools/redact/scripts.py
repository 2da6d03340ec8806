"""Scripts written without spaces, where nothing but the change of script ends a secret."""

from collections.abc import Iterator

from vault_tools.redact.spans import Rule, Span
from vault_tools.redact.values import is_generated, is_mixed, is_reference

# Stands for each of their characters. To a pattern it is white space, yet no space or line end.
UNSPACED = "\x1f"
_RANGES = {
    "Thai and Lao": ("\u0e00", "\u0eff"),
    "Tibetan and Burmese": ("\u0f00", "\u109f"),
    "Khmer": ("\u1780", "\u17ff"),
    "Chinese and Japanese": ("\u2e80", "\u9fff"),
    "Korean, which glues its particles to a word": ("\uac00", "\ud7a3"),
    "half-width kana": ("\uff61", "\uff9f"),
    "rare Chinese": ("\U00020000", "\U000323af"),
}
_PUNCTUATION = {
    "：": ":", "＝": "=", "＠": "@", "\u3000": " ", "「": '"', "」": '"', "。": "\n", "！": "\n",
    "？": "\n", "；": "\n", "，": UNSPACED, "（": UNSPACED, "）": UNSPACED,
}  # fmt: skip
_NOUNS = {
    "password": ("密码", "密碼", "口令", "パスワード", "비밀번호", "รหัสผ่าน"),
    "code": ("验证码", "驗證碼", "認証コード", "確認コード", "暗証番号", "인증번호", "รหัสยืนยัน"),
    "token": ("密钥", "秘钥", "金鑰", "令牌", "トークン", "APIキー", "토큰", "โทเค็น"),
}
# A few characters of the same sentence, then the value in ASCII, which is the group: `是：…`.
_VALUE = r"""(?:[^!-~\n。！？；，、]|[:="'`*]){0,12}+([!#-&(-_a-~]{4,200})"""
_RULES = {group: Rule(nouns, f"(?:{'|'.join(nouns)}){_VALUE}") for group, nouns in _NOUNS.items()}


def spaced(text: str) -> str:
    """Return the text at the same length, in the characters that the other rules know."""
    if text.isascii():
        return text
    table = {}
    for character in set(text):
        if character in _PUNCTUATION:
            table[ord(character)] = _PUNCTUATION[character]
        elif any(first <= character <= last for first, last in _RANGES.values()):
            table[ord(character)] = UNSPACED
    return text.translate(table) if table else text


def find(text: str) -> Iterator[Span]:
    """Yield the secrets that a noun in one of these scripts announces."""
    if text.isascii():
        return
    for group, rule in _RULES.items():
        for match in rule.matches(text, text):
            value = match[1].rstrip(".,;)*")
            if _is_announced(group, value) and not is_reference(value, quoted=False):
                kind = "token" if group == "token" else "password"
                yield match.start(1), match.start(1) + len(value), kind


def _is_announced(group: str, value: str) -> bool:
    if group == "token":
        return is_generated(value)
    if value.isdigit():
        return group == "code" or len(value) >= 6  # Fewer digits are a year or a count.
    return is_mixed(value)

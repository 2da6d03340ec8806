"""Making text safe to show, and short enough to fit."""

import re

# Control characters would drive a terminal; the others hide or reorder what a reader sees.
_UNSEEN = (
    "[\x00-\x08\x0e-\x1f\x7f-\x84\x86-\x9f\u200b\u202a-\u202e\u2066-\u2069\ufeff\ufffe\uffff"
    "\U000e0000-\U000e007f]"
)


def clean(text: str) -> str:
    """Printable text with LF line ends and composed accents."""
    if text.isascii() and text.replace("\n", "").replace("\t", "").isprintable():
        return text
    import unicodedata

    text = unicodedata.normalize("NFC", text.encode(errors="replace").decode())
    if "\x1b" in text:
        text = re.sub(r"\x1b\[[0-9;?]{0,40}[A-Za-z]", "", text)
    text = "\n".join((text + "\0").splitlines())[:-1]
    return text if text.replace("\n", "").isprintable() else re.sub(_UNSEEN, "", text)


def cut(text: str, limit: int) -> str:
    """At most `limit` characters, ending on a whole word where there is one near."""
    if len(text) <= limit:
        return text
    head = text[: limit - 1]
    end = max(head.rfind(" "), head.rfind("\n"))
    marker = head.rfind("[")
    if text.startswith("[REDACTED:", marker) and "]" not in head[marker:]:
        end = marker
    elif end < limit * 0.6:
        end = limit
    return head[:end].rstrip() + "…"


def line(text: str, limit: int = 1_000_000) -> str:
    return cut(" ".join(clean(text).split()), limit)


def comparable(text: str) -> str:
    """Lower case without accents."""
    if text.isascii():
        return text.lower()
    import unicodedata

    text = unicodedata.normalize("NFKD", text.casefold()).replace("œ", "oe").replace("æ", "ae")
    return unicodedata.normalize("NFC", re.sub("[\u0300-\u036f]", "", text))


def headline(text: str, limit: int) -> str:
    """The first sentence, without markup, as a title."""
    first = next((row for row in text.split("\n") if any(map(str.isalnum, row))), "")
    sentences = re.split(r"(?<=[.!?;])\s+", line(re.sub(r"^[#>*\s-]+|[`*]", "", first), 600))
    title = next((s for s in sentences if len(s) > 12), " ".join(sentences))
    return cut(title.rstrip(" .;:!"), limit)


def count(number: int, noun: str) -> str:
    return f"1 {noun}" if number == 1 else f"{number:,} {noun}s"

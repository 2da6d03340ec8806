"""Read the label that opens a turn, in any markup, and say what kind of speaker it names."""

import re
import unicodedata
from functools import cache, lru_cache
from typing import NamedTuple

from vault_tools.wiki.transcript import words
from vault_tools.wiki.transcript.page import plain_form

# Each kind of word in a label has a list, such as `@label-user`, which language/en.txt explains.
# A word that is in two lists has the later kind.
_KINDS = ("user", "ai", "helper", "prompt", "question", "reply", "aside", "said", "filler")
MACHINE_KINDS = ("ai", "helper")

_WORD = re.compile(r"[a-z]+|[^\W\d_a-z]+")
# The ways in which programs write down a role. The only group of each is the role.
_ROLE_FIELDS = (
    # role: user, "sender": "assistant", role::user
    r"\W{0,8}(?:role|sender|speaker|from|author)\W{0,3}[:=]\W{0,5}(\w+)\W*(?:$|<|[(|,])",
    # <div class="message user">
    r"""<[\w!][^<>]{0,200}?(?:role|class|author)=["'](?:[^"'<>]{0,60}?[ _-])?"""
    r"(user|human|assistant|bot|ai|model)(?![a-z])[^<>]*>",
    # ```chat-user
    r"`{3,9}(?:[\w-]{1,30}-)?(user|human|assistant|ai)$",
    # 2026-01-05 09:30 INFO [user]
    r"\d.{0,90}?\[(user|assistant)\]",
    # Sent message.
    r"(sent|received) message\.",
    # <|im_start|>user
    r"<(?:\|im_start\||\|start_header_id\||start_of_turn)>(\w+)",
    # <user_query>, <|assistant|>
    r"<\|?(user|human|assistant|ai|model|bot)(?:[_-](?:message|query|response|turn))?\|?>",
)
_ROLE_FIELD = re.compile("|".join(_ROLE_FIELDS), re.IGNORECASE)
_KIND_OF_DIRECTION = {"sent": "user", "received": "helper"}
# `🤖`, `## 👤` or `1. **🧑`
_ICON = re.compile(r"(?:#+ (?=.$)|\d+\. )?\**([🤖👤🧑🙋])")
# `[!user]+ `, `!!! user ` or `::: user `. The group is the callout's type.
_CALLOUT = re.compile(r"(?:\[!|!!! |::: ?)([\w-]{1,30})[^\] ]{0,30}\]?[+-]? ?")
# `- [ChatGPT](https://…)` or a badge, with no colon after it.
_LINK = re.compile(r"[-*+\d. ]{0,6}(?:\[!)?\[[^\[\]]++\]\([^()]*+\)(?![*_ ]{0,3}[:：])")
# What may stand around a name and says nothing: `<b>`, `(edited)`, `09:30` or `[2026-01-05]`.
_NOISE = re.compile(
    r"<[/a-zA-Z][^<>]*>|\([^()]*\)|\d{1,2}:\d\d(?::\d\d)?|\[[\d ][^\[\]]*\d[^\[\]]*\]"
)
# The marks, numbers and remains of a time before a name: `## 3. ` or `2026-01-05T pm - `.
_BEFORE_NAME = re.compile(r"(?:[\W\d_]++|(?<=\d)[tz](?![a-z])|[ap]m\b)*+", re.IGNORECASE)
# A colon, closing markup, the start of a date as in `, on 5 May`, a dash or an arrow.
_NAME_END = re.compile(r"[:：】]|\*\*|__|\]|>|, (?:on|at|le) (?=\d)| [-–—·|•/@] | ?[❯›»→]")
# `2026-01-05 at 9 am UTC`
_TIMESTAMP = re.compile(r"\W*+\d{1,4}[-/.]\d\d?[-/.](?:[\W\dtz_]|[ap]m|at|utc)*+", re.IGNORECASE)
_SENTENCE_MARK = re.compile(r"[,;!?=，。？\"`\[]|\.$")
_VERSIONED_MODEL = r"(?i)(claude|gemini|llama|mistral)[ -](\d|code|cli)"
_LONGEST_LABEL = 240  # characters


class Speaker(NamedTuple):
    kind: str  # one of `_KINDS`, "name", or "" for words that name nobody
    speaks: bool = False  # the name comes with a verb, as in "You said"


class Label(NamedTuple):
    kind: str  # one of `_KINDS`, or "name"
    name: str  # as written
    said: str  # what follows on the same line
    sure: bool  # worded as only a chat interface or a log would word it
    shape: str = ""  # the markup around the name


@cache
def vocabulary() -> dict[str, str]:
    """Map the plain form of each word to its kind."""
    kinds: dict[str, str] = {}
    for kind in _KINDS:
        for word in words.as_written(f"@label-{kind}"):
            without_accents = re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFD", word))
            kinds[plain_form(word)] = kind
            kinds[plain_form(without_accents)] = kind
    return kinds


@cache
def _unspaced_words() -> re.Pattern[str]:
    """Match the known words of scripts that are written without spaces."""
    unspaced = [word for word in vocabulary() if "\u3040" <= word < "\ua000"]
    return re.compile("|".join(sorted(unspaced, key=len, reverse=True)))


@lru_cache(maxsize=4096)
def classify(name: str) -> Speaker:
    """Return what kind of speaker a name means."""
    spaced = _unspaced_words().sub(r" \g<0> ", plain_form(name))
    parts = _WORD.findall(spaced)
    kinds = [vocabulary().get(word, "name") for word in parts]
    speaks = "said" in kinds
    if parts == ["le", "chat"]:  # Mistral's product
        return Speaker("helper")
    if not 0 < len(parts) <= 7:
        return Speaker("")
    if kinds == ["name", "reply"] and len(parts[1]) > 4:
        return Speaker("reply")  # "Planner Response"
    if "name" in kinds:
        is_short = kinds.count("name") <= 3 and len(parts) <= 4
        return Speaker("name" if is_short else "")
    if "aside" in kinds:
        return Speaker("aside")
    if "helper" in kinds and "user" not in kinds:
        # "Claude 3.5", "Claude Code" and "AI Assistant" are not people.
        versioned = re.search(_VERSIONED_MODEL, name)
        if "ai" in kinds or versioned or kinds.count("helper") > 1:
            return Speaker("ai", speaks)
    for kind in ("user", "ai", "helper", "prompt", "question", "reply"):
        if kind in kinds:
            return Speaker(kind, speaks)
    return Speaker("")


@lru_cache(maxsize=1024)  # Several readers ask about the same lines.
def read_label(line: str) -> Label | None:
    """Return the label that `line` starts with."""
    head = line[:_LONGEST_LABEL]
    field = _ROLE_FIELD.match(head)
    if field:
        name = field[field.lastindex or 1]
        kind = _KIND_OF_DIRECTION.get(name.lower()) or classify(name).kind
        if kind in ("user", "ai", "helper", "aside"):
            return Label(kind, name, line[field.end() :], sure="::" in field[0])
    if _LINK.match(head):
        return None
    callout = _CALLOUT.match(head)
    if callout:
        return _callout_label(line, callout)
    label = _name_label(head, line[_LONGEST_LABEL:], marked=not head[:1].isalnum())
    if label and label.kind != "name":
        return label
    icon = _ICON.match(head)
    if not icon:
        return label
    kind = "helper" if icon[1] == "🤖" else "user"
    said = label.said if label else line[icon.end() :]
    return Label(kind, icon[1], said, sure=False)


def _callout_label(line: str, callout: re.Match[str]) -> Label | None:
    """Read the speaker from a callout's title, or else from its type."""
    title = _name_label(line[callout.end() : _LONGEST_LABEL], line[_LONGEST_LABEL:], marked=True)
    kind = classify(callout[1]).kind
    if title and (title.kind != "name" or kind in ("name", "question", "")):
        return title
    if not kind:
        return None
    return Label(kind, callout[1], line[callout.end() :], sure=False)


def _name_label(head: str, overflow: str, *, marked: bool, nested: bool = False) -> Label | None:
    """Read a name and what follows it.

    The line is `head` and then `overflow`, which is not searched. A `marked` name has markup
    before it, and a `nested` one follows words that name nobody.
    """
    text = _NOISE.sub(" ", head)
    before_name = _BEFORE_NAME.match(text)
    prefix = before_name[0] if before_name else ""
    text = text[len(prefix) :]
    if _is_link_task_code_or_table(prefix, text):
        return None
    end = _NAME_END.search(text, 0, 70)
    name = text[: end.start()] if end else text
    rest = text[end.end() :] if end else ""
    name = name.strip(" *_-=#%─\ufffd")
    if not _could_be_name(name) or rest.startswith("//"):
        return None
    kind, speaks = classify(name)
    if not kind:
        if nested or not end or not _WORD.search(name):
            return None
        inner = _name_label(rest, overflow, marked=True, nested=True)  # "Turn 3: Assistant"
        if inner and inner.kind != "name":
            return inner
        return None
    # Alone on its line, a bullet is only an item of a list, and an unknown name only a word.
    if not end and (prefix.strip() in ("-", "+") or (kind == "name" and not marked)):
        return None
    said = _words_after_name(rest, marked)
    shape = _markup_in(prefix)
    if end and not marked:
        shape += ":"
    return Label(kind, " ".join(name.split()), said + overflow, speaks and not said, shape)


def _markup_in(prefix: str) -> str:
    """Return each kind of markup that stands before a name, once."""
    return "".join(mark for mark in "#*[_" if mark in prefix)


def _is_link_task_code_or_table(prefix: str, text: str) -> bool:
    link = "[[" in prefix and "]]:" not in text[:40]
    return link or "[ ]" in prefix or "`" in prefix or text.count("|") > 2


def _could_be_name(text: str) -> bool:
    return len(text) <= 60 and text.count("\ufffd") <= 2 and not _SENTENCE_MARK.search(text)


def _words_after_name(rest: str, marked: bool) -> str:
    """Return the rest of a label's line, unless it is only markup or a time."""
    rest = rest.lstrip(" *_:]")
    if not rest.strip(" -=#%>|*_)/\ufffd") or (marked and _TIMESTAMP.fullmatch(rest)):
        return ""
    return rest

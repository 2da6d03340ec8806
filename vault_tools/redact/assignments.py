"""Secrets that are assigned to a name, as in `PASSWORD=…`, `"token": "…"` and `--api-key …`.

An assignment has three parts: the name, the join and the value.
"""

import re
from collections.abc import Iterable, Iterator

from vault_tools.redact import labels
from vault_tools.redact.scripts import UNSPACED
from vault_tools.redact.spans import MARKER, Span, contains_any
from vault_tools.redact.values import (
    is_assignment,
    is_generated,
    is_long_name,
    is_mixed,
    is_reference,
    is_test,
    is_type,
)

# Names that are also everyday words, so their value must look like a password.
_EVERYDAY_NAMES = ("pass", "pin", "passe")
# Words that a space parts from the rest of a name, as in `API key`.
_FIRST_WORDS = ("api", "access", "secret", "private", "license")
# Words that end a name whose other words stand apart, as in `client secret`.
_LAST_WORDS = ("key", "token", "secret")
_NAME_CHARACTERS = "abcdefghijklmnopqrstuvwxyz0123456789_.-"
_LONGEST_NAME = 100
# How much of a value is judged. The rest of it goes or stays with its start.
_JUDGED = 80
# The quotation marks of any language, and those of inline code.
_QUOTES = "\"'`“”„‘’‚«»‹›"
_SHORTEST_KEY = 8
_TRAILING_SIGNS = ".,;)]}>"

_NAME_END = rf"(?:[\\*{_QUOTES}]{{0,3}}[ \t\xa0]{{1,40}}+)?+"  # Its own quote or bold, then spaces.
_KEY_OPENING = rf"[\\*(]{{0,2}}+(?P<quote>«\s|[{_QUOTES}]{{1,3}})?+"
_KEY = rf"(?P<key>(?:[A-Za-z\d_+/~!@#$%^&=-]|[.*](?=\w)){{{_SHORTEST_KEY},200}}+)"
_KEY_CLOSING = rf"(?(quote)(?:\s»|\\?[{_QUOTES}]+)|(?![\w(\[<]|:\S))"
# From the end of a name to the end of the next word, as after `api key` in `**api key** «…»`.
_KEY_AFTER_NAME = _NAME_END + _KEY_OPENING + _KEY + _KEY_CLOSING

# A string, as in `"…"`, `b'…'` or `\"…\"` inside JSON.
_QUOTED = (
    r"""[bruf@]?(?P<quote>\\?["'`])"""
    r"""(?P<quoted>(?:\\[^"'\n]|(?<!\\)\\["'](?=\w)|[^\n]){1,400}?)(?P=quote)"""
)
# Up to a space, a quote, the next field of a query or a closing tag.
_BARE = r"""(?:[^\s"'`\\&;,<]{1,80}+|\\[^nrt"'\s]|[&;,](?![\w .\[\]-]{1,40}+=)|<(?!/))"""
# Spaces, then a string, a bare word, or after `=` a word in a script without spaces.
_VALUE = (
    rf"""[ \t\xa0]{{0,40}}+(?:{_QUOTED}|\\?["']?(?P<bare>{_BARE}{{1,12}}+)"""
    r"|(?<==)(?P<unspaced>\x1f[\x1f\w]*))"
)
_CLOSING = r"""(?:\\?["'`])?\]?\*{0,2}[ \t\xa0]{0,40}+"""  # The name's quote, bracket or bold.
_LINE_BREAK = r"(?:\r?\n|\\n)[ \t]{0,40}+"
# What joins a name to its value, in small letters. The first that matches counts.
_JOINS = {
    # <key>password</key><string>…
    "XML elements": r"</\w{1,9}>\s{0,40}+<\w{1,9}>",
    # name: PASSWORD, and on the next line value: …
    "YAML name and value": rf"""["']?{_LINE_BREAK}value:""",
    "next line": rf"{_CLOSING}(?:[:=](?: [|>]-?)? ?)?{_LINE_BREAK}(?:- )?",
    # password = …, password: …, password => …, password: str = …
    "assignment": rf"{_CLOSING}(?::[ \w\[\]|&]{{2,24}}= ?|:=|=>|\?=|=(?!=)|:(?!:))\**",
    # password == "…"
    "comparison": rf"{_CLOSING}===?(?= ?\\?[\"'])",
    # set("password", "…")
    "next argument": r"""\\?["'] ?,(?= ?\\?["'])""",
    # password("…")
    "call": r"""\((?=\\?["'])""",
    # <password>…
    "XML element": ">",
    # name="password" value=…
    "XML attribute": r"""\\?["']? value=""",
    "arrow": rf"{_CLOSING}(?:--?>|→|[-–—] )",
    "table cell": rf"{_CLOSING}[|│](?!\|)",
    "comma": r",(?=\w)",
    # password is …
    "verb": rf"{_CLOSING}(?:(?<= )(?:is|est) |\x1f{{1,4}}+:?)",
    "space": r"[ \t]|\\t",
    # After a quoted or bold name, or before a glued quote. Only a key is looked for after these.
    "quotes": rf"(?:\\?[{_QUOTES}]|\*\*)[ \t\xa0]|\xa0|(?=[{_QUOTES}]\w{{3}})",
}
# These also stand between words that have nothing to do with each other.
_LOOSE_JOINS = ("next line", "arrow", "table cell", "comma", "verb", "space")
# After these, the next word may be a key that the name announces.
_KEY_JOINS = ("space", "quotes")
# What ends a value that has no quotes, after each of these joins.
_FIELD_ENDS = {"table cell": "|", "comma": ","}
_JOIN_NAMES = tuple(_JOINS)


class Assignment:
    """A name with its join and its value, read from a match of `candidate_pattern`."""

    def __init__(self, text: str, name: str, candidate: re.Match[str]) -> None:
        group = candidate.lastindex or 0
        self.text = text
        self.name = name
        self.name_start = candidate.end() - len(name)
        self.join: str = candidate[group]
        self.join_name = _JOIN_NAMES[group - 1]
        self.start, self.value, self.quoted = value_at(text, candidate.end(group))
        if self.join_name in _FIELD_ENDS and not self.quoted:
            self.value = self.value.partition(_FIELD_ENDS[self.join_name])[0]
        self.end = self.start + len(self.value)

    def is_loose(self) -> bool:
        """Return whether the name and the value may be no more than two words of a sentence."""
        return self.join_name in _LOOSE_JOINS and not _is_surely_joined(self)

    def whole_end(self) -> int:
        """Return where the value ends, which is past `end` if only its start was read."""
        if self.text[self.end : self.end + 1] == _FIELD_ENDS.get(self.join_name):
            return self.end
        return end_of_value(self.text, self.start, self.value, quoted=self.quoted)


def candidate_pattern(triggers: Iterable[str]) -> str:
    """Return a pattern for the end of a name that holds a trigger, with a group for each join."""
    trigger = f"(?:{'|'.join(triggers)})"
    joins = "|".join(f"({join})" for join in _JOINS.values())
    # Neither a marker nor the next name, and long enough to be worth a look.
    value = rf"""(?!["'`]?\[redacted:|{trigger}(?:[=|]|->|":))(?:[\\"'`«\x1f]|\S{{3}})"""
    return rf"{trigger}(?:\w|\.|-(?!-?>)){{0,40}}+(?=(?>{joins})[ \t\xa0]{{0,40}}+{value})"


_CANDIDATE = candidate_pattern(labels.TRIGGERS)


def find(text: str, lower: str) -> Iterator[Span]:
    """Yield the values that are assigned to the name of a secret."""
    kinds: dict[str, tuple[str, str]] = {}  # A text tends to repeat its names.
    redacted_to = 0
    for candidate in re.finditer(_CANDIDATE, lower):
        if candidate.end() < redacted_to:
            continue
        name = name_of(text, lower, candidate)
        if name not in kinds:
            kinds[name] = _kinds_of(name)
        kind, inner_kind = kinds[name]
        if not kind and not inner_kind:
            continue
        assignment = Assignment(text, name, candidate)
        key = _key_after_its_name(assignment, kind or inner_kind)
        if key:
            start, redacted_to = key
            yield start, redacted_to, kind or inner_kind
        elif is_secret(assignment, kind, inner_kind):
            redacted_to = assignment.whole_end()
            yield assignment.start, redacted_to, kind or inner_kind


def _kinds_of(name: str) -> tuple[str, str]:
    """Return a name's kind and its inner kind. At most one of them is not empty."""
    kind = labels.kind(name)
    if kind:
        return kind, ""
    return "", labels.inner_kind(name)


def value_at(text: str, position: int) -> tuple[int, str, bool]:
    """Return the start of the value at `position`, the value, and whether it is in quotes.

    Of a long value without quotes, only the first characters are returned.
    """
    match = re.compile(_VALUE).match(text, position, position + 2000)
    if not match:
        return position, "", False
    if match["quoted"]:
        return match.start("quoted"), match["quoted"], True
    if match["unspaced"]:
        return match.start("unspaced"), match["unspaced"], False
    return match.start("bare"), match["bare"][:_JUDGED].rstrip(_TRAILING_SIGNS), False


def end_of_value(text: str, start: int, value: str, *, quoted: bool) -> int:
    """Return where a value ends, of which `value_at` may have given only the start."""
    end = start + len(value)
    if quoted or text.startswith((" ", "\n"), end):
        return end
    whole = re.compile(f"{_BARE}++").match(text, start)
    if not whole:
        return end
    return start + len(whole[0].rstrip(_TRAILING_SIGNS))


def name_of(text: str, lower: str, candidate: re.Match[str]) -> str:
    """Return the whole name that a candidate ends, or an empty string if it names no value."""
    end = candidate.end()
    window = max(end - _LONGEST_NAME - 1, 0)
    before = lower[window : candidate.start()].rstrip(_NAME_CHARACTERS)
    start = window + len(before)
    if end - start > _LONGEST_NAME or text.endswith(MARKER, 0, start):
        return ""
    if before.endswith(":") and text.startswith(":", end):
        return ""  # One field of a resource name, as in `arn:aws:…:secret:name`.
    if text.startswith(">", end) and not before.endswith("<"):
        return ""  # A closing tag or a redirection.
    if before.endswith(" ") and lower[start:end] == "key":
        first_word = _word_before(lower, start)
        if first_word in _FIRST_WORDS or first_word in labels.HARMLESS:
            start -= len(first_word) + 1
    return text[start:end]


def _word_before(text: str, start: int) -> str:
    """Return the word that one space parts from `start`, if there is one."""
    if not text.endswith(" ", 0, start):
        return ""
    return re.split(r"\W", text[max(start - 20, 0) : start - 1])[-1]


def is_secret(assignment: Assignment, kind: str, inner_kind: str) -> bool:
    """Return whether the value is what a name of this kind, or of this inner kind, promises."""
    value = assignment.value
    if len(value) < 3 or assignment.join_name == "quotes":
        return False
    if inner_kind:
        looks_secret = _is_secret_under_longer_name(assignment, inner_kind)
    elif assignment.is_loose():
        looks_secret = _is_secret_by_itself(assignment, kind)
    elif kind == "key":
        looks_secret = _is_key(assignment)
    elif kind == "token":
        looks_secret = _is_token(assignment)
    else:
        looks_secret = _is_password(assignment)
    if not looks_secret or is_reference(value, quoted=assignment.quoted):
        return False
    return assignment.quoted or assignment.join == "=" or not is_type(value)


def _key_after_its_name(assignment: Assignment, kind: str) -> tuple[int, int] | None:
    """Return the start and end of a key that only spaces and quotes part from its name."""
    if assignment.join_name not in _KEY_JOINS or kind == "password":
        return None
    if len(assignment.value) < _SHORTEST_KEY and assignment.value.isalnum():
        return None
    name_end = assignment.name_start + len(assignment.name)
    key = re.compile(_KEY_AFTER_NAME).match(assignment.text, name_end)
    if not key or key.end() < assignment.start + len(assignment.value.rstrip("*?:")):
        return None  # The other rules judge a value that goes on, and remove all of it.
    value = key["key"]
    name = assignment.name
    if name.lower() in _LAST_WORDS:
        name = f"{_word_before(assignment.text, assignment.name_start)} {name}"
    if not labels.is_key_of(name, value, quoted=bool(key["quote"])):
        return None
    return key.span("key")


def _is_surely_joined(assignment: Assignment) -> bool:
    """Return whether a space joins a flag to a value, or a name to a quotation.

    Examples are `--password x` and `PASSWORD 'x'`. Inline code is no quotation.
    """
    if assignment.join_name != "space":
        return False
    in_quotes = assignment.quoted and assignment.text[assignment.end] != "`"
    return in_quotes or assignment.name.startswith("-")


def _is_secret_by_itself(assignment: Assignment, kind: str) -> bool:
    """Return whether the value looks secret by itself, since it may only be the next word."""
    value = assignment.value.strip("*(")
    if len(value) < 6 or _reads_as_code(value):
        return False
    if is_test(assignment.name) and assignment.join_name != "verb":
        return False
    if assignment.join_name == "next line" and not _is_alone_on_its_line(assignment):
        return False
    if kind == "key":
        return _is_key(assignment)
    if kind == "token":
        return len(value) >= 16 and _is_unlike_a_word(value) and not is_long_name(value)
    if assignment.join in ("->", ",") and "_" in value and value.islower():  # `pw->pw_uid32`
        return False
    if assignment.name.lower() in _EVERYDAY_NAMES and not _follows_a_user(assignment):
        return is_generated(value) and not value.islower()
    return _is_unlike_a_word(value) and not is_long_name(value)


def _reads_as_code(value: str) -> bool:
    """Return whether a value is several words, an assignment, a test or the start of a call."""
    if " " in value or is_assignment(value) or is_test(value):
        return True
    return "(" in value and bool(re.fullmatch(r"\w+\((?:[a-z]*\d?|[A-Z_]+)", value))


def _is_alone_on_its_line(assignment: Assignment) -> bool:
    rest = assignment.text[assignment.end : assignment.end + 3].lstrip("\"'`,")
    ends_line = rest[:1] in ("", "\n", "\r", "\\") or len(assignment.value) >= _JUDGED
    if ":" in assignment.join or "=" in assignment.join:
        return ends_line and not assignment.value.endswith(":")
    return ends_line and not _follows_words(assignment)


def _follows_words(assignment: Assignment) -> bool:
    """Return whether the name ends a sentence, and so is no label."""
    start = assignment.name_start
    line_before = assignment.text[max(start - 60, 0) : start].rpartition("\n")[2]
    return len(line_before.split()) > 2


def _follows_a_user(assignment: Assignment) -> bool:
    """Return whether a user's name stands just before, as in `user: admin, pass: …`."""
    before = assignment.text[max(assignment.name_start - 40, 0) : assignment.name_start]
    return bool(re.search(r"(?i)\b(?:user|username|login)\W+\S+\W+$", before))


def _is_secret_under_longer_name(assignment: Assignment, kind: str) -> bool:
    """Return whether the value of a name such as `API_KEY_BILLING` looks secret."""
    value = assignment.value
    if " " in value:
        return False
    is_loose = assignment.join_name in _LOOSE_JOINS
    if is_loose and not (assignment.name.isupper() and _is_secret_by_itself(assignment, kind)):
        return False
    if kind == "password" and assignment.name.isupper():
        return is_mixed(value) and not is_long_name(value)
    return _is_key(assignment)


def _is_unlike_a_word(value: str) -> bool:
    return " " not in value and (is_mixed(value) or is_generated(value, 12))


def _is_token(assignment: Assignment) -> bool:
    value = assignment.value
    shortest = 16 if assignment.join_name == "space" else 8
    if len(value) < shortest or not _is_unlike_a_word(value):
        return False
    return assignment.quoted or assignment.name.isupper() or not is_long_name(value)


def _is_key(assignment: Assignment) -> bool:
    name = assignment.name
    value = assignment.value
    is_uuid = len(value) == 36 and value.count("-") == 4
    if is_uuid and not name.isupper():  # An id, except in an environment variable.
        return False
    is_digest = name.lower() == "key" and value.lower() == value  # `key: <digest>`
    if is_digest and assignment.join.strip() != "=":
        return False
    return labels.is_key(value)


def _is_password(assignment: Assignment) -> bool:
    """Return whether the value is a password. A plain word is, where only a literal can stand."""
    value = assignment.value
    join = assignment.join.strip()
    if value[0] == UNSPACED and not assignment.quoted:
        return True
    if value[0] == "-" or not any(map(str.isalnum, value)):
        return False
    if value.isdigit():
        return len(value) >= 4
    if " " in value:  # A passphrase, unless it reads as a label or a message.
        return join not in ("", "(") and value.islower() and "pass" not in value
    if assignment.name.lower() in _EVERYDAY_NAMES:
        return is_mixed(value) and not _is_verdict(assignment)
    if assignment.join_name in ("next argument", "call"):
        return is_mixed(value)
    if assignment.quoted or is_mixed(value):
        names_a_secret = re.fullmatch(r"(?i)[a-z_.-]*(password|secret)s?[a-z_.-]*", value)
        return not names_a_secret
    return _is_literal_word(assignment)


def _is_verdict(assignment: Assignment) -> bool:
    """Return whether the assignment is `PASS: name`, as a test runner prints it."""
    if ":" not in assignment.join or assignment.quoted or _follows_a_user(assignment):
        return False
    value = assignment.value
    is_go = assignment.text.endswith("--- ", 0, assignment.name_start)
    is_path = assignment.name == "PASS" and contains_any(value, "/_.")
    return is_go or is_path or is_test(value) or is_long_name(value)


def _is_literal_word(assignment: Assignment) -> bool:
    """Return whether a plain, unquoted word is no variable, type or start of a sentence."""
    name = assignment.name
    join = assignment.join
    value = assignment.value
    after = assignment.text[assignment.end : assignment.end + 1]
    if value.lower() in name.lower():  # `db_passwd=passwd`
        return False
    if join == "=" or name.startswith("-"):
        return after not in (",", ")")  # Not a keyword argument.
    ends_line = after in ("", "\n", '"', "\\")
    return ":" in join and ends_line and not value.istitle()

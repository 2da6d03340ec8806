"""A secret's name, something that joins it to a value, and the value."""

import re
from collections.abc import Iterable, Iterator

from vault_tools.redact import labels
from vault_tools.redact.names import is_long_name, is_test, is_type
from vault_tools.redact.scripts import UNSPACED
from vault_tools.redact.values import MARKER, Span, is_generated, is_mixed, is_reference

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
QUOTES = "\"'`“”„‘’‚«»‹›"
_SHORTEST_KEY = 8
# From the end of a name: its own quote or bold, spaces, and one word, which may be quoted or bold.
_KEY_AFTER_NAME = (
    rf"(?:[\\*{QUOTES}]{{0,3}}[ \t\xa0]{{1,40}}+)?+[\\*(]{{0,2}}+(?P<quote>«\s|[{QUOTES}]{{1,3}})?+"
    rf"(?P<key>(?:[A-Za-z\d_+/~!@#$%^&=-]|[.*](?=\w)){{{_SHORTEST_KEY},200}}+)"
    rf"(?(quote)(?:\s»|\\?[{QUOTES}]+)|(?![\w(\[<]|:\S))"
)

_QUOTED = (
    r"""[bruf@]?(?P<quote>\\?["'`])"""
    r"""(?P<quoted>(?:\\[^"'\n]|(?<!\\)\\["'](?=\w)|[^\n]){1,400}?)(?P=quote)"""
)
# Up to a space, a quote, the next field of a query or a closing tag.
_BARE = r"""(?:[^\s"'`\\&;,<]{1,80}+|\\[^nrt"'\s]|[&;,](?![\w .\[\]-]{1,40}+=)|<(?!/))"""
_VALUE = (
    rf"""[ \t\xa0]{{0,40}}+(?:{_QUOTED}|\\?["']?(?P<bare>{_BARE}{{1,12}}+)"""
    r"|(?<==)(?P<unspaced>\x1f[\x1f\w]*))"
)
_CLOSING = r"""(?:\\?["'`])?\]?\*{0,2}[ \t\xa0]{0,40}+"""  # The name's quote, bracket or bold.
_LINE_BREAK = r"(?:\r?\n|\\n)[ \t]{0,40}+"
# What joins a name to its value, in small letters. The first that matches counts.
_JOINS = {
    "XML elements": r"</\w{1,9}>\s{0,40}+<\w{1,9}>",
    "YAML name and value": rf"""["']?{_LINE_BREAK}value:""",
    "next line": rf"{_CLOSING}(?:[:=](?: [|>]-?)? ?)?{_LINE_BREAK}(?:- )?",
    "assignment": rf"{_CLOSING}(?::[ \w\[\]|&]{{2,24}}= ?|:=|=>|\?=|=(?!=)|:(?!:))\**",
    "comparison": rf"{_CLOSING}===?(?= ?\\?[\"'])",
    "next argument": r"""\\?["'] ?,(?= ?\\?["'])""",
    "call": r"""\((?=\\?["'])""",
    "XML element": ">",
    "XML attribute": r"""\\?["']? value=""",
    "arrow": rf"{_CLOSING}(?:--?>|→|[-–—] )",
    "table cell": rf"{_CLOSING}[|│](?!\|)",
    "comma": r",(?=\w)",
    "verb": rf"{_CLOSING}(?:(?<= )(?:is|est) |\x1f{{1,4}}+:?)",
    "space": r"[ \t]|\\t",
    # After a quoted or bold name, or before a glued quote. Only a key is looked for after these.
    "quotes": rf"(?:\\?[{QUOTES}]|\*\*)[ \t\xa0]|\xa0|(?=[{QUOTES}]\w{{3}})",
}
# These also stand between words that have nothing to do with each other.
_LOOSE_JOINS = ("next line", "arrow", "table cell", "comma", "verb", "space")
_KEY_JOINS = ("space", "quotes")
_FIELD_ENDS = {"table cell": "|", "comma": ","}
_JOIN_NAMES = tuple(_JOINS)


class Assignment:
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
    if not any(trigger in lower for trigger in labels.TRIGGERS):
        return
    kinds: dict[str, tuple[str, str]] = {}
    redacted_to = 0
    for candidate in re.finditer(_CANDIDATE, lower):
        if candidate.end() < redacted_to:
            continue
        name = name_of(text, lower, candidate)
        if name not in kinds:
            kind = labels.kind(name)
            kinds[name] = kind, "" if kind else labels.inner_kind(name)
        kind, inner_kind = kinds[name]
        if not kind and not inner_kind:
            continue
        assignment = Assignment(text, name, candidate)
        if key := _key_after_its_name(assignment, kind or inner_kind):
            start, redacted_to = key
            yield start, redacted_to, kind or inner_kind
        elif is_secret(assignment, kind, inner_kind):
            redacted_to = assignment.whole_end()
            yield assignment.start, redacted_to, kind or inner_kind


def value_at(text: str, position: int) -> tuple[int, str, bool]:
    """(start, value, was it in quotes). Of a long value without quotes, only the start."""
    match = re.compile(_VALUE).match(text, position, position + 2000)
    if not match:
        return position, "", False
    if match["quoted"]:
        return match.start("quoted"), match["quoted"], True
    if match["unspaced"]:
        return match.start("unspaced"), match["unspaced"], False
    return match.start("bare"), match["bare"][:_JUDGED].rstrip(".,;)]}>"), False


def end_of_value(text: str, start: int, value: str, *, quoted: bool) -> int:
    """Where a value ends, of which `value_at` may have given only the start."""
    is_whole = quoted or text.startswith((" ", "\n"), start + len(value))
    whole = None if is_whole else re.compile(f"{_BARE}++").match(text, start)
    return start + len(whole[0].rstrip(".,;)]}>") if whole else value)


def name_of(text: str, lower: str, candidate: re.Match[str]) -> str:
    """The whole name that a candidate ends, or nothing where it names no value."""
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
        promising = _is_under_a_longer_name(assignment, inner_kind)
    elif assignment.is_loose():
        promising = _is_loosely_joined(assignment, kind)
    elif kind == "key":
        promising = _is_key(assignment)
    elif kind == "token":
        promising = _is_token(assignment)
    else:
        promising = _is_password(assignment)
    if not promising or is_reference(value, quoted=assignment.quoted):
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
    """A flag, or a quotation that is not inline code: `--password x`, `PASSWORD 'x'`."""
    if assignment.join_name != "space":
        return False
    in_quotes = assignment.quoted and assignment.text[assignment.end] != "`"
    return in_quotes or assignment.name.startswith("-")


def _is_loosely_joined(assignment: Assignment, kind: str) -> bool:
    """Perhaps only two words of a sentence, so the value has to stand out by itself."""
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
        return len(value) >= 16 and _stands_out(value) and not is_long_name(value)
    if assignment.join in ("->", ",") and "_" in value and value.islower():  # `pw->pw_uid32`
        return False
    if assignment.name.lower() in _EVERYDAY_NAMES and not _follows_a_user(assignment):
        return is_generated(value) and not value.islower()
    return _stands_out(value) and not is_long_name(value)


def _reads_as_code(value: str) -> bool:
    """Several words, an assignment, a test, or a call up to its first space."""
    if " " in value or "=" in value.rstrip("=") or is_test(value):
        return True
    return "(" in value and bool(re.fullmatch(r"\w+\((?:[a-z]*\d?|[A-Z_]+)", value))


def _is_alone_on_its_line(assignment: Assignment) -> bool:
    rest = assignment.text[assignment.end : assignment.end + 3].lstrip("\"'`,")
    ends_line = rest[:1] in ("", "\n", "\r", "\\") or len(assignment.value) >= _JUDGED
    if ":" in assignment.join or "=" in assignment.join:
        return ends_line and not assignment.value.endswith(":")
    return ends_line and not _follows_words(assignment)


def _follows_words(assignment: Assignment) -> bool:
    """A sentence that happens to end in such a name, rather than a label."""
    start = assignment.name_start
    return len(assignment.text[max(start - 60, 0) : start].rpartition("\n")[2].split()) > 2


def _follows_a_user(assignment: Assignment) -> bool:
    before = assignment.text[max(assignment.name_start - 40, 0) : assignment.name_start]
    return bool(re.search(r"(?i)\b(?:user|username|login)\W+\S+\W+$", before))


def _is_under_a_longer_name(assignment: Assignment, kind: str) -> bool:
    value = assignment.value
    if " " in value:
        return False
    is_loose = assignment.join_name in _LOOSE_JOINS
    if is_loose and not (assignment.name.isupper() and _is_loosely_joined(assignment, kind)):
        return False
    if kind == "password" and assignment.name.isupper():
        return is_mixed(value) and not is_long_name(value)
    return _is_key(assignment)


def _stands_out(value: str) -> bool:
    return " " not in value and (is_mixed(value) or is_generated(value, 12))


def _is_token(assignment: Assignment) -> bool:
    value = assignment.value
    shortest = 16 if assignment.join_name == "space" else 8
    if len(value) < shortest or not _stands_out(value):
        return False
    return assignment.quoted or assignment.name.isupper() or not is_long_name(value)


def _is_key(assignment: Assignment) -> bool:
    name, value = assignment.name, assignment.value
    is_uuid = len(value) == 36 and value.count("-") == 4
    if is_uuid and not name.isupper():  # An id, except in an environment variable.
        return False
    is_digest = name.lower() == "key" and value.lower() == value  # `key: <digest>`
    if is_digest and assignment.join.strip() != "=":
        return False
    return labels.is_key(value)


def _is_password(assignment: Assignment) -> bool:
    """Even a plain word is a password where only a literal can stand."""
    value, join = assignment.value, assignment.join.strip()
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
    """`PASS: name`, as a test runner prints it."""
    if ":" not in assignment.join or assignment.quoted or _follows_a_user(assignment):
        return False
    value = assignment.value
    is_go = assignment.text.endswith("--- ", 0, assignment.name_start)
    is_path = assignment.name == "PASS" and any(sign in value for sign in "/_.")
    return is_go or is_path or is_test(value) or is_long_name(value)


def _is_literal_word(assignment: Assignment) -> bool:
    """A plain word without quotes may also be a variable, a type or the start of a sentence."""
    name, join, value = assignment.name, assignment.join, assignment.value
    after = assignment.text[assignment.end : assignment.end + 1]
    if value.lower() in name.lower():  # `db_passwd=passwd`
        return False
    if join == "=" or name.startswith("-"):
        return after not in (",", ")")  # Not a keyword argument.
    ends_line = after in ("", "\n", '"', "\\")
    return ":" in join and ends_line and not value.istitle()

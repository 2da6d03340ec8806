"""A file as it travels: redacted once more, and saying which machine its work was done on.

At home, a note names a machine only if that is another one.
"""

import re
from collections.abc import Sequence

from vault_tools.capture import events
from vault_tools.formats import notes
from vault_tools.memory import kept_rules
from vault_tools.redact import redact
from vault_tools.sync import layout
from vault_tools.system import files
from vault_tools.vault import Vault

_MACHINE = rb'(?m)^machine: "?(\w+)"?\r?\n'
_FIRST_LINE = rb"(?:\xef\xbb\xbf)?\s*---+[ \t]*\r?\n"
# These properties hold ids and checksums, by which notes find one another.
_NO_PROSE = (
    r"(?:id|session|machine|journal|seen|goals|sources|covers|supersedes|updated):"
    r'|(?:place|origin|agreed|commits): "[0-9a-f ]*"\s*\Z'
)
# Capture writes these, and has redacted them. A person may have typed anything in the others.
_CAPTURED = r"(?:format|runtime|branch|head|started|status|turns|events|process|kind|review|count):"


class Forms:
    def __init__(self, vault: Vault) -> None:
        self.own_id, self.patterns = vault.machine, vault.settings.redact

    def outgoing(self, name: str, data: bytes) -> bytes:
        return self.redacted(name, self.stamped(name, data))

    def stamped(self, name: str, data: bytes) -> bytes:
        if not (layout.is_session(name) or name.startswith(kept_rules.FOLDER)):
            return data
        opening = re.match(_FIRST_LINE, data)
        if not opening or re.search(_MACHINE, data.partition(b"\n---")[0] + b"\n"):
            return data
        return opening[0] + f'machine: "{self.own_id}"\n'.encode() + data[opening.end() :]

    def at_home(self, data: bytes) -> bytes:
        named = re.search(_MACHINE, data.partition(b"\n---")[0] + b"\n")
        if named and named[1].decode() == self.own_id:
            return data[: named.start()] + data[named.end() :]
        return data

    def redacted(self, name: str, data: bytes) -> bytes:
        """The very same bytes, if there is nothing to redact."""
        if name.endswith(".md"):  # A person may have typed anything in it.
            content = files.decode(data)
            safe = _redacted_note(content, self.patterns)
            return data if safe == content else safe.encode()
        if name.endswith(".jsonl") and self.patterns:
            return b"\n".join(_redacted_event(line, self.patterns) for line in data.split(b"\n"))
        return data


def _by_patterns(value: str, patterns: Sequence[str]) -> str:
    """For text that capture has redacted, perhaps before a pattern was added."""
    return redact(value, patterns) if any(re.search(one, value) for one in patterns) else value


def _redacted_note(content: str, patterns: Sequence[str]) -> str:
    body = notes.split(content)[1]
    header = content[: len(content) - len(body)]
    entries = re.split(r"(?m)^(?=[^\s-]|---)", header)  # Each with the lines of its value.
    return "".join(_redacted_property(one, patterns) for one in entries) + redact(body, patterns)


def _redacted_property(entry: str, patterns: Sequence[str]) -> str:
    if not entry.strip("-\n") or re.match(_NO_PROSE, entry):
        return entry
    if name := re.match(_CAPTURED, entry):
        return name[0] + _by_patterns(entry[name.end() :], patterns)
    return redact(entry, patterns)


def _redacted_event(line: bytes, patterns: Sequence[str]) -> bytes:
    if not (event := events.decode(line)):
        return _by_patterns(files.decode(line), patterns).encode()
    safe = event.with_text_changed(lambda value: _by_patterns(value, patterns))
    return line if safe.fields == event.fields else safe.encode()

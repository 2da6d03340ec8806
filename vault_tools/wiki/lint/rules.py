"""The lint's rules, applied to the contents of one file."""

import os
import re
from collections.abc import Iterator

from vault_tools import files, notes
from vault_tools.memory.session import outline
from vault_tools.settings import PROJECT_CHARS
from vault_tools.wiki import transcript
from vault_tools.wiki.lint import credentials
from vault_tools.wiki.lint.findings import Finding
from vault_tools.wiki.transcript import Transcript

MAX_BYTES = 2_000_000
INBOX_MESSAGE = "the review inbox holds unreviewed memory; unstage it with `git rm --cached`"
MEMORY_LINK = re.compile(r"(?:\[\[|\]\( ?<?|\]: |href=\")(?:[^\s\[\]()]{0,200}/)?\.memory(?:/|%2F)")
_ALLOW = re.compile(r"(?im)^[\"']?lint[_-]allow[\"']? *:(.*(?:\n *-.*)*)")
_OWN_TURN = re.compile(r"(?m)^[> ]*### Turn \d+ · .{16,19} UTC[\s>]*\*\*Re(?:quest|port)")


def check(path: str, data: bytes) -> list[Finding]:
    """`data` is the file, or its first MAX_BYTES + 1 bytes."""
    text = files.decode(data)
    if "\0" in text[:1000] and text.count("\0", 0, 1000) > 3:
        return []  # An attachment, whatever its name says.
    header = notes.split(text)[0]
    named = _ALLOW.search(header)
    allowed = set(re.findall(r"[a-z][a-z-]*", named[1].lower())) if named else set()
    allowed |= {"transcript"} if "true" in allowed else set()
    if len(data) > MAX_BYTES:
        message = (
            f"over {MAX_BYTES // 10**6} MB of text cannot be checked; split the file, "
            'or add `lint_allow = ["ITS/PATH"]` to .vault-memory.toml'
        )
        found = [Finding(path, 1, "too-large", "error", message)]
    else:
        found = [*_conversation(path, text, header), *_secrets(path, text), *_warnings(path, text)]
    return [finding for finding in found if finding.rule not in allowed]


def _line(text: str, offset: int) -> int:
    return text.count("\n", 0, offset) + 1


def _conversation(path: str, text: str, header: str) -> Iterator[Finding]:
    if re.search(r"(?m)^vault_memory: *\W?inbox", header):
        yield Finding(path, 1, "inbox", "error", INBOX_MESSAGE)
        return
    suffix = os.path.splitext(path)[1].lower()
    if found := _session_note(text, header) or transcript.find(text, suffix):
        remedy = "summarise it in your own words, or cut it out"
        if found.whole:
            remedy = "run `vault-memory lint --fix` to move it into memory"
        keep = "add the property `lint_allow: transcript`"
        if suffix != ".md":
            keep = "list the file under `lint_allow` in .vault-memory.toml"
        evidence = f"{found.evidence}. To keep it on purpose, {keep}."
        message = f"raw AI conversation; {remedy}"
        yield Finding(path, found.line, "transcript", "error", message, evidence, found.whole)


def _session_note(text: str, header: str) -> Transcript | None:
    keys = {line.partition(":")[0] for line in header.split("\n")}
    if {"id", "runtime", "events", "journal"} <= keys:
        whole = set(re.findall(r"(?m)^## (.*)", text)) <= set(outline.ORDER)
        return Transcript(1, "A session note from .memory/", whole)
    turns = list(_OWN_TURN.finditer(text)) if "### Turn " in text else []
    if len(turns) > 1 or (turns and f"## {outline.TURNS}" in text):
        return Transcript(_line(text, turns[0].start()), "The turns of a session note", False)
    return None


def _secrets(path: str, text: str) -> Iterator[Finding]:
    for offset, what in sorted(set(credentials.find(text)))[:10]:
        message = f"{what}; remove it, and revoke it if it was ever shared"
        yield Finding(path, _line(text, offset), "secret", "error", message)


def _warnings(path: str, text: str) -> Iterator[Finding]:
    if os.path.basename(path).lower() == "project.md" and len(text.strip()) > PROJECT_CHARS:
        message = (
            f"agents get only the first {PROJECT_CHARS:,} of its {len(text.strip()):,} characters; "
            "move detail into other notes"
        )
        yield Finding(path, _line(text, PROJECT_CHARS), "project-size", "warning", message)
    if ".memory" in text:
        code = r"(?ms)^(```|~~~).*?^\1|`[^`\n]*`|https?://\S*"
        prose = re.sub(code, lambda match: "\n" * match[0].count("\n"), text)
        for number, line in enumerate(prose.split("\n"), 1):
            if ".memory" in line and MEMORY_LINK.search(line):
                message = (
                    "Obsidian cannot follow a link into .memory/; promote the item and link to that"
                )
                yield Finding(path, number, "memory-link", "warning", message)

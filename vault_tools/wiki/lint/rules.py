"""The lint's rules, applied to the contents of one file."""

import os
import re
from collections.abc import Iterator
from itertools import takewhile

from vault_tools import files, markdown, notes
from vault_tools.memory.session import outline
from vault_tools.settings import PROJECT_CHARS
from vault_tools.wiki import transcript
from vault_tools.wiki.lint import credentials
from vault_tools.wiki.lint.findings import Finding
from vault_tools.wiki.transcript import Transcript

MAX_BYTES = 2_000_000
INBOX_MESSAGE = "the review inbox holds unreviewed memory; unstage it with `git rm --cached`"
MEMORY_LINK = re.compile(r"(?:\[\[|\]\( ?<?|\]: |href=\")(?:[^\s\[\]()]{0,200}/)?\.memory(?:/|%2F)")
RULES = ("transcript", "secret", "memory-file", "inbox", "too-large", "project-size", "memory-link")
_OWN_TURN = re.compile(r"(?m)^[> ]*### Turn \d+ · .{16,19} UTC[\s>]*\*\*Re(?:quest|port)")


def check(path: str, data: bytes) -> list[Finding]:
    """`data` is the file, or its first MAX_BYTES + 1 bytes."""
    text = files.decode(data)
    if "\0" in text[:1000] and text.count("\0", 0, 1000) > 3:
        return []  # An attachment, whatever its name says.
    if len(data) > MAX_BYTES:
        message = (
            f"over {MAX_BYTES // 10**6} MB of text cannot be checked; split the file, "
            'or add `lint_allow = ["ITS/PATH"]` to .vault-memory.toml'
        )
        findings = [Finding(path, 1, "too-large", "error", message)]
    else:
        findings = [*_conversation(path, text), *_secrets(path, text), *_warnings(path, text)]
    allowed = _allowed(text) if findings else set()
    return [finding for finding in findings if finding.rule not in allowed]


def _allowed(text: str) -> set[str]:
    """The rules that `lint_allow` lists. In `transcript (no secret here)`, the rest is a remark."""
    note, allowed = notes.Note(text, lenient=True), set[str]()
    for entry in f"{note.get('lint_allow')},{note.get('lint-allow')}".lower().split(","):
        words = re.findall(r"[\w-]+", entry)
        allowed.update(takewhile(lambda word: word in (*RULES, "true", "and", "et"), words))
    return allowed | {"transcript"} if "true" in allowed else allowed


def _properties(text: str, hint: str) -> notes.Note:
    """Parsed only if the header holds a word, as few do."""
    return notes.Note(text if hint in notes.split(text)[0] else "", lenient=True)


def _line(text: str, offset: int) -> int:
    return text.count("\n", 0, offset) + 1


def _conversation(path: str, text: str) -> Iterator[Finding]:
    if _properties(text, "vault_memory").get("vault_memory") == "inbox":
        yield Finding(path, 1, "inbox", "error", INBOX_MESSAGE)
        return
    suffix = os.path.splitext(path)[1].lower()
    if chat := _session_note(text) or transcript.find(text, suffix):
        remedy = "summarise it in your own words, or cut it out"
        if chat.whole:
            remedy = "run `vault-memory lint --fix` to move it into memory"
        keep = "add the property `lint_allow: transcript`"
        if suffix != ".md":
            keep = "list the file under `lint_allow` in .vault-memory.toml"
        evidence = f"{chat.evidence}. To keep it on purpose, {keep}."
        message = f"raw AI conversation; {remedy}"
        yield Finding(path, chat.line, "transcript", "error", message, evidence, chat.whole)


def _session_note(text: str) -> Transcript | None:
    note = _properties(text, "runtime")
    if {"id", "runtime", "events", "journal"} <= note.values.keys():
        sections = outline.Outline(note.body, "").sections
        whole = all(section.name in ("", *outline.ORDER) for section in sections)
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
        local = (link for link in MEMORY_LINK.finditer(text) if "://" not in link[0])
        starts = {link.start() for link in local}
        prose = starts - markdown.in_code(text, starts) if starts else starts
        message = "Obsidian cannot follow a link into .memory/; promote the item and link to that"
        for line in sorted({_line(text, start) for start in prose}):
            yield Finding(path, line, "memory-link", "warning", message)

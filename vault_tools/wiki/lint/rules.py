"""The lint's rules, applied to the contents of one file."""

import os
import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from itertools import takewhile

from vault_tools.formats import markdown, notes
from vault_tools.memory.session import outline
from vault_tools.settings import PROJECT_CHARS
from vault_tools.system import files
from vault_tools.wiki import transcript
from vault_tools.wiki.lint import credentials
from vault_tools.wiki.lint.findings import Finding
from vault_tools.wiki.transcript import Transcript

MAX_BYTES = 2_000_000
SNIFFED_BYTES = 4000
INBOX_MESSAGE = "the review inbox holds unreviewed memory; unstage it with `git rm --cached`"
MEMORY_LINK = re.compile(r"(?:\[\[|\]\( ?<?|\]: |href=\")(?:[^\s\[\]()]{0,200}/)?\.memory(?:/|%2F)")
RULES = ("transcript", "secret", "memory-file", "inbox", "too-large", "project-size", "memory-link")
_Rule = Callable[[str, str], Iterator[Finding]]  # Given a path and its text.
_OWN_TURN = re.compile(r"(?m)^[> ]*### Turn \d+ · .{16,19} UTC[\s>]*\*\*Re(?:quest|port)")


def is_binary(data: bytes) -> bool:
    """Is it an attachment, whatever its name says?"""
    return files.decode(data[:SNIFFED_BYTES]).count("\0", 0, 1000) > 3


def check(path: str, data: bytes) -> list[Finding]:
    """`data` is the file, or its first MAX_BYTES + 1 bytes."""
    if len(data) > MAX_BYTES:
        return _apply({"too-large": _too_large}, path, data)
    rules: dict[str, _Rule] = {
        "transcript": _conversation,
        "secret": _secrets,
        "project-size": _project_size,
        "memory-link": _memory_links,
    }
    return _apply(rules, path, data)


def check_backed_up(path: str, data: bytes) -> list[Finding]:
    """For a plugin's settings or a deleted note, where only a secret stops a commit."""
    rules: dict[str, _Rule] = {"secret": _backed_up_secrets}
    if len(data) > MAX_BYTES:
        rules["too-large"] = _partly_checked
    return _apply(rules, path, data)


def _apply(rules: dict[str, _Rule], path: str, data: bytes) -> list[Finding]:
    if is_binary(data):
        return []
    text, findings = files.decode(data), list[Finding]()
    for name, rule in rules.items():
        try:
            findings += rule(path, text)
        except Exception as error:  # A bug must not leave every commit without a way through.
            findings.append(_failure(path, name, error))
    allowed = set[str]()
    if findings:
        with suppress(Exception):  # Properties that cannot be read excuse nothing.
            allowed = _allowed(text)
    return [finding for finding in findings if finding.rule not in allowed]


def _failure(path: str, rule: str, error: Exception) -> Finding:
    from vault_tools import failures

    message = f"this file could not be checked; to pass it unchecked, {_exception(path, rule)}"
    evidence = f"Please report {failures.describe(error)}. For any version, {_glob(path, rule)}."
    return Finding(path, 1, rule, "error", message, evidence)


def _exception(path: str, rule: str) -> str:
    if path.lower().endswith(".md"):
        return f"add the property `lint_allow: {rule}`"
    return _glob(path, rule)


def _glob(path: str, rule: str) -> str:
    entry = f"`secret:{path}`" if rule == "secret" else "the file"
    return f"list {entry} under `lint_allow` in .vault-memory.toml"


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


def first_error(path: str, content: str) -> str:
    """Why a note that is about to be written would stop a commit; nothing if it would not."""
    errors = (finding for finding in check(path, content.encode()) if finding.severity == "error")
    return next((finding.cause for finding in errors), "")


def _conversation(path: str, text: str) -> Iterator[Finding]:
    if _properties(text, "vault_memory").get("vault_memory") == "inbox":
        yield Finding(path, 1, "inbox", "error", INBOX_MESSAGE)
        return
    suffix = os.path.splitext(path)[1].lower()
    if chat := _session_note(text) or transcript.find(text, suffix):
        remedy = "summarise it in your own words, or cut it out"
        if chat.whole:
            remedy = "run `vault-memory lint --fix` to move it into memory"
        evidence = f"{chat.evidence}. To keep it on purpose, {_exception(path, 'transcript')}."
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


def _backed_up_secrets(path: str, text: str) -> Iterator[Finding]:
    """A plugin needs its key, and would write it back."""
    remedy = "list the file in .gitignore and unstage it with `git rm --cached`"
    for finding in _secrets(path, text):
        evidence = f"Revoke it if it was ever shared. If it is harmless, {_glob(path, 'secret')}."
        yield finding.advising(remedy)._replace(evidence=evidence)


def _too_large(path: str, text: str) -> Iterator[Finding]:
    message = (
        f"over {MAX_BYTES // 10**6} MB of text cannot be checked; split the file, "
        'or add `lint_allow = ["ITS/PATH"]` to .vault-memory.toml'
    )
    yield Finding(path, 1, "too-large", "error", message)


def _partly_checked(path: str, text: str) -> Iterator[Finding]:
    message = f"only the first {MAX_BYTES // 10**6} MB were checked; list the file in .gitignore"
    yield Finding(path, 1, "too-large", "warning", message)


def _project_size(path: str, text: str) -> Iterator[Finding]:
    if os.path.basename(path).lower() == "project.md" and len(text.strip()) > PROJECT_CHARS:
        message = (
            f"agents get only the first {PROJECT_CHARS:,} of its {len(text.strip()):,} characters; "
            "move detail into other notes"
        )
        yield Finding(path, _line(text, PROJECT_CHARS), "project-size", "warning", message)


def _memory_links(path: str, text: str) -> Iterator[Finding]:
    if ".memory" in text:
        local = (link for link in MEMORY_LINK.finditer(text) if "://" not in link[0])
        starts = {link.start() for link in local}
        prose = starts - markdown.in_code(text, starts) if starts else starts
        message = "Obsidian cannot follow a link into .memory/; promote the item and link to that"
        for line in sorted({_line(text, start) for start in prose}):
            yield Finding(path, line, "memory-link", "warning", message)

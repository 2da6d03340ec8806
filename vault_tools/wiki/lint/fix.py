"""`lint --fix`: a transcript leaves the wiki for memory, redacted and otherwise whole."""

import hashlib
import json
import os
import re

from vault_tools.capture import events, prose
from vault_tools.formats import notes
from vault_tools.formats.notes import Note
from vault_tools.memory import fold, scan, store
from vault_tools.memory.session import outline
from vault_tools.redact import redact, without_private
from vault_tools.system import clock, files, git, text
from vault_tools.system.errors import VaultError
from vault_tools.vault import Vault
from vault_tools.wiki.lint import rules
from vault_tools.wiki.lint.scope import Scope

_LABEL = re.compile(
    r"(?m)^[\W\d]{0,12}(?:[^\W\d][\w.-]* ?){1,3}[*_\]]{0,2} ?[:：][*_]{0,2}|^#+ .{1,30}$|^> ?\[!.*"
)
_STRING = re.compile(r'"(?:text|content|message|response|answer)": ?("(?:[^"\\]|\\.){40,}+")')


def move(vault: Vault, path: str) -> str:
    """Returns the id that the file, named from the root, now has in memory."""
    place = vault.inside(path)
    if not Scope(vault).is_note(vault.relative(place)):
        raise VaultError(f"{path} was left alone: it is not a note of the wiki")
    data = files.read(place, rules.MAX_BYTES + 1)
    if os.path.islink(os.path.join(vault.root, path)) or not any(
        finding.fixable for finding in rules.check(path, data)
    ):
        raise VaultError(f"{path} was left alone: on disk it is not just a transcript")
    written = text.clean(files.decode_exactly(data, path))
    if not without_private(f"{written}\nend").endswith("end"):
        raise VaultError(f"{path} was left alone: it has a <private> that is never closed")
    content = redact(written, vault.settings.redact)
    unstage = ("rm", "--cached", "--ignore-unmatch")
    if git.tracked(vault, path) and not git.raw(vault, *unstage, "--dry-run", "--", path):
        raise VaultError(f"{path} was left alone: git has staged another version; `git add` it")
    name, now = f"file:{hashlib.sha256(content.encode()).hexdigest()[:10]}", clock.stamp()
    source = events.one_line(vault, path, 400)
    quoted = "\n".join(notes.quote(content.strip("\n")))
    note = Note(f"# {notes.code(source)}\n\n## {outline.MOVED}\n\n{quoted}\n")
    note.set(format=notes.FORMAT, id=name, runtime="file", source=source, started=now, updated=now)
    with store.opened(vault) as catalog:
        if not scan.locate(catalog, name):
            files.write(fold.new_path(vault, name, now), note.text().encode())
    git.raw(vault, *unstage, "--", path, check=True)
    files.remove(place)
    return name


def last_answer(moved: str) -> str:
    """How a moved conversation ends, as a first draft for a promotion."""
    if moved.lstrip()[:2].strip() in ("{", "[", '{"', "[{") and (said := _STRING.findall(moved)):
        try:
            return text.cut(json.loads(said[-1]), prose.REPORT_CHARS)
        except ValueError:
            return ""
    pieces = (
        notes.unquote(piece.split("\n")) if piece.strip()[:1] == ">" else piece
        for piece in reversed(_LABEL.split(moved))
    )
    return text.cut(
        next((p.strip("-*_ \n") for p in pieces if len(p.strip()) > 40), ""), prose.REPORT_CHARS
    )

"""The names of the wiki's notes: making one, finding one, and linking to those a text mentions."""

import hashlib
import os
import re
from collections import Counter

from vault_tools.formats import markdown
from vault_tools.language import lexicon
from vault_tools.memory import promoted
from vault_tools.system import text
from vault_tools.system.errors import VaultError
from vault_tools.vault import Vault

MAX_LINKS = 12
MAX_NAME_CHARS = 70
MAX_NAME_BYTES = 180
_BREAKS_A_LINK = r"[#|^\[\]<%`]"
# What markdown takes for text, but a link would break: a table's row, a wikilink, a path.
_UNLINKABLE = r"(?m)^[ >]*\|.*|\[[^\n\]]{0,300}\]+|(?<!\S)[^\s/\\@]*+[/\\@]\S*"


def new_path(vault: Vault, folder: str, title: str, source: str) -> str:
    """Return an unused path for a new note.

    Its name ends in a tag that is made from `source`, so two clones do not choose the same.
    """
    name = _file_name(title)
    tag = hashlib.sha256(source.encode()).hexdigest()
    for size in range(4, len(tag)):
        path = vault.in_wiki(f"{folder}/{name} ({tag[:size]}).md")
        if not os.path.lexists(os.path.join(vault.root, path)):
            return path
    raise VaultError(f"too many notes are called {name}; give another --title")


def _file_name(title: str) -> str:
    """Return a title as a name that every system accepts, and that a wikilink can hold."""
    words = re.sub(r'[#|^:%\[\]\\/*?"<>`$…]', " ", title).split()
    name = " ".join(words).strip(". ")
    name = text.cut(name, MAX_NAME_CHARS).rstrip("…")
    name = name.encode()[:MAX_NAME_BYTES].decode(errors="ignore").rstrip(",. ")
    name = re.sub(r"(?i)^(con|prn|aux|nul|com\d|lpt\d)\.", r"\1 ", name)  # Windows' devices.
    return name or "Note"


def find(vault: Vault, paths: list[str], name: str) -> str | None:
    """Find a note by its path from the root or from the wiki, or by its name in a wikilink."""
    typed = name.strip().strip("[]").replace("\\", "/")
    wanted = text.comparable(typed).removesuffix(".md").removeprefix("./")
    whole_paths = (wanted, text.comparable(vault.in_wiki(wanted)))
    by_path = []
    by_name = []
    for path in paths:
        comparable = text.comparable(path).removesuffix(".md")
        if comparable in whole_paths:
            by_path.append(path)
        for spelling in {comparable, promoted.untagged(comparable)}:
            if f"/{spelling}".endswith(f"/{wanted}"):
                by_name.append(path)
    matches = by_path or by_name
    if len(matches) > 1:
        raise VaultError(f"{name} could be {' or '.join(matches[:4])}; give its path")
    return matches[0] if matches else None


class Linker:
    """Links the first mention of each note whose name no other note has."""

    def __init__(self, paths: list[str]) -> None:
        names = [promoted.title_of(path) for path in paths]
        names = [name for name in names if not re.search(_BREAKS_A_LINK, name)]
        uses = Counter(_as_mentioned(name) for name in names)
        self.notes: dict[str, str] = {}  # Their names, by the words that mention them.
        for name in sorted(names, key=len, reverse=True):  # So that the longest mention wins.
            words = _as_mentioned(name)
            if uses[words] == 1 and _is_distinctive(words):
                self.notes[words] = name
        self.left = MAX_LINKS

    def without(self, path: str) -> "Linker":
        """Return a linker for a new text. It does not link to the note that the text goes into."""
        linker = Linker([])
        linker.notes = dict(self.notes)
        linker.notes.pop(_as_mentioned(promoted.title_of(path)), None)
        return linker

    def link(self, content: str) -> str:
        lower = content.lower()
        mentioned = [re.escape(words) for words in self.notes if words in lower]
        if not mentioned:
            return content
        mention = re.compile(rf"(?i)(?<![\w.!#-])({'|'.join(mentioned)})(?![\w(-]|\.\w)")
        blanked = re.sub(_UNLINKABLE, lambda taken: "/" * len(taken[0]), content)
        ends = [match.end() for match in mention.finditer(blanked)]
        linkable_ends = markdown.in_running_text(content, ends)

        def replace(match: re.Match[str]) -> str:
            return self._linked(match[0]) if match.end() in linkable_ends else match[0]

        return mention.sub(replace, content)

    def _linked(self, words: str) -> str:
        name = self.notes.pop(words.lower(), None)
        if not name or not self.left:
            return words
        self.left -= 1
        return f"[[{name}]]" if name == words else f"[[{name}|{words}]]"


def _as_mentioned(name: str) -> str:
    return promoted.untagged(name).lower()


def _is_distinctive(words: str) -> bool:
    """Return whether a note's name says enough that a mention of it likely means that note."""
    if len(words) <= 3 or words.isdecimal():
        return False
    return words not in lexicon.in_any_language("@generic-name")

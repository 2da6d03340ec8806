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
# What markdown takes for text, but a link would break: a table's row, a wikilink, a path.
_UNLINKABLE = r"(?m)^[ >]*\|.*|\[[^\n\]]{0,300}\]+|(?<!\S)[^\s/\\@]*+[/\\@]\S*"


def stem(path: str) -> str:
    return os.path.basename(path)[:-3]


def new_path(vault: Vault, folder: str, title: str, source: str) -> str:
    """A name that every system accepts. Its tag keeps two clones from choosing the same."""
    words = " ".join(re.sub(r'[#|^:%\[\]\\/*?"<>`$…]', " ", title).split()).strip(". ")
    words = text.cut(words, 70).rstrip("…").encode()[:180].decode(errors="ignore").rstrip(",. ")
    words = re.sub(r"(?i)^(con|prn|aux|nul|com\d|lpt\d)\.", r"\1 ", words) or "Note"
    tag = hashlib.sha256(source.encode()).hexdigest()
    paths = (vault.in_wiki(f"{folder}/{words} ({tag[:size]}).md") for size in range(4, 64))
    return next(path for path in paths if not os.path.lexists(os.path.join(vault.root, path)))


def find(vault: Vault, paths: list[str], name: str) -> str | None:
    """A note by its path from the root or from the wiki, or by its name as in a wikilink."""
    wanted = text.comparable(name.strip().strip("[]").replace("\\", "/")).removesuffix(".md")
    wanted = wanted.removeprefix("./")
    folded = {path: text.comparable(path)[:-3] for path in paths}
    exact = [p for p, f in folded.items() if f in (wanted, text.comparable(vault.in_wiki(wanted)))]
    spellings = ((p, f"/{s}") for p, f in folded.items() for s in {f, promoted.untagged(f)})
    named = [path for path, spelling in spellings if spelling.endswith(f"/{wanted}")]
    if len(matches := exact or named) > 1:
        raise VaultError(f"{name} could be {' or '.join(matches[:4])}; give its path")
    return matches[0] if matches else None


class Linker:
    """Links the first mention of each note whose name is its own."""

    def __init__(self, paths: list[str]) -> None:
        stems = [stem(path) for path in paths if not re.search(r"[#|^\[\]<%`]", stem(path))]
        uses = Counter(promoted.untagged(name).lower() for name in stems)
        named = (
            (promoted.untagged(name).lower(), name) for name in sorted(stems, key=len, reverse=True)
        )
        self.notes = {
            words: name
            for words, name in named
            if uses[words] == 1
            and len(words) > 3
            and words not in lexicon.in_any_language("@generic-name")
            and not words.isdecimal()
        }
        self.left = MAX_LINKS

    def without(self, path: str) -> "Linker":
        """One for a new text, which goes into that note if one is named."""
        linker = Linker([])
        linker.notes = dict(self.notes)
        linker.notes.pop(promoted.untagged(stem(path)).lower(), None)
        return linker

    def link(self, content: str) -> str:
        lower = content.lower()
        mentioned = [words for words in self.notes if words in lower]
        if not mentioned:
            return content
        mention = re.compile(
            rf"(?i)(?<![\w.!#-])({'|'.join(map(re.escape, mentioned))})(?![\w(-]|\.\w)"
        )
        blanked = re.sub(_UNLINKABLE, lambda taken: "/" * len(taken[0]), content)
        linkable = markdown.in_running_text(content, (m.end() for m in mention.finditer(blanked)))
        return mention.sub(lambda m: self._linked(m[0]) if m.end() in linkable else m[0], content)

    def _linked(self, words: str) -> str:
        name = self.notes.pop(words.lower(), None)
        if not name or not self.left:
            return words
        self.left -= 1
        return f"[[{name}]]" if name == words else f"[[{name}|{words}]]"

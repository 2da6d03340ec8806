"""The review inbox as a person left it: one card for each item, among sections of their own.

Only a line that starts with a checkbox is a tick. Stored text stands in a quote or after a label,
so it cannot start a line.
"""

import re
from urllib.parse import unquote

from vault_tools import files, markdown, notes
from vault_tools.capture import events
from vault_tools.vault import Vault

MAX_BYTES = 2_000_000
MARK = r"(?m)^<!-- item (\S+) (\w+) (\w+) -->"
_BOX = r"(?im)^[-*+] +\[(.?)\] +(promote|dismiss)\b.*\n?"
_FIELD = r"(?im)^(?:[-*+] +)?(title|kind|context) ?:(.*)\n?"


class Card:
    """One `##` section of the inbox. With no `id`, it is a person's own."""

    def __init__(self, content: str) -> None:
        self.text = content.rstrip() + "\n\n"
        mark = re.search(MARK, content)
        self.id = unquote(mark[1]) if mark else ""
        self.ticks = {action.lower() for box, action in re.findall(_BOX, content) if box.strip()}
        fields = {key.lower(): value.strip() for key, value in re.findall(_FIELD, content)[::-1]}
        self.title, self.kind = fields.get("title", ""), fields.get("kind", "").lower()
        rest = content.partition("\n")[2]
        for ours in (MARK, _BOX, _FIELD):
            rest = re.sub(ours, "", rest)
        self.wording = notes.unquote(rest.split("\n"))
        self.wording_sum = events.checksum(self.wording)
        self.whole_sum = events.checksum(" ".join(re.sub(MARK, "", content).split()))
        self.reworded = bool(mark and mark[2] != self.wording_sum)
        self.edited = not mark or mark[3] != self.whole_sum


def path(vault: Vault) -> str:
    return vault.in_wiki(vault.settings.inbox)


def has_ticks(vault: Vault) -> bool:
    """A quick look, for hooks."""
    note = files.decode(files.read(vault.inside(path(vault)), MAX_BYTES)).lower()
    return any(note.count(f"] {box}") > note.count(f"[ ] {box}") for box in ("promote", "dismiss"))


def split(content: str) -> tuple[str, list[Card]]:
    """(what stands before the first card, the cards)."""
    header, cards = None, []
    # A card ends at its mark, whatever fence a person has left open in it.
    for piece in re.split(r"(?ms)(.*?^<!-- item .*?-->)", content):
        lines = piece.split("\n")
        starts = [index for index, level in markdown.headings(lines).items() if level == 2]
        spans = zip([0, *starts], [*starts, len(lines)], strict=True)
        sections = ["\n".join(lines[start:end]) for start, end in spans]
        if header is None and piece:
            header = "" if re.search(MARK, sections[0]) else sections.pop(0)
        cards += [Card(section.lstrip("\n")) for section in sections if section.strip()]
    return header or "", cards

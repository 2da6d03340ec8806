"""Erasing phrases from notes and journals."""

import re
from collections.abc import Collection

from vault_tools import files, notes
from vault_tools.capture import journal
from vault_tools.capture.events import decode
from vault_tools.vault import Vault

GONE = "[forgotten]"


def text(content: str, phrases: list[str]) -> str:
    """Erase phrases however they are wrapped or quoted, even where an excerpt cut them short."""
    for phrase in phrases:
        words = [re.escape(word) for word in phrase.rstrip(".!…").split() if word.strip(">")]
        opening = re.compile("(?<![A-Za-z])" + r"[\s>]+".join(words[:3]), re.IGNORECASE)
        position = 0
        while words and (match := opening.search(content, position)):
            end, whole = match.end(), True
            for word in words[3:]:
                if not (following := re.compile(rf"(?i)[\s>]+{word}").match(content, end)):
                    whole = False
                    break
                end = following.end()
            position = match.end()
            ends_a_word = not re.match("[A-Za-z]", content[end : end + 1])
            if (whole and ends_a_word) or content.startswith("…", end):
                content = content[: match.start()] + GONE + content[end:]
                position = match.start() + len(GONE)
    return content


def note(path: str, phrases: list[str]) -> None:
    """In a note's body, whether or not the note can be parsed."""

    def scrubbed(data: bytes) -> bytes:
        content = files.decode(data)
        body = notes.split(content)[1]
        erased = text(body, phrases)
        return data if erased == body else (content.removesuffix(body) + erased).encode()

    files.update(path, scrubbed)


def events(vault: Vault, path: str, phrases: list[str], only: Collection[str] = ()) -> None:
    """In a journal: in every event, or in those with some ids."""

    def scrubbed(line: bytes) -> bytes:
        event = decode(line)
        if not event:  # A torn line cannot be checked, so it goes.
            return b""
        if only and event.id not in only:
            return line
        erased = event.with_prose_erased(lambda words: text(words, phrases))
        return line if erased.fields == event.fields else erased.encode()

    with journal.lock(vault):
        files.update(path, lambda data: b"\n".join(map(scrubbed, data.split(b"\n"))))

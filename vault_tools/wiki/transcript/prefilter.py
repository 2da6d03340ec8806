"""Quick tests that spare most notes from having every line read.

Most of them ask where a text names a machine. "Plain" text is in the form of `page.plain_form`.
"""

import re
from functools import cache, lru_cache

from vault_tools.redact.spans import contains_any
from vault_tools.wiki.transcript import voice, words
from vault_tools.wiki.transcript.page import Page
from vault_tools.wiki.transcript.speakers import MACHINE_KINDS, read_label, vocabulary

# A translation table that keeps a-z and line ends, and turns every other byte into a space.
_LETTERS = bytes(byte if 97 <= byte <= 122 or byte == 10 else 32 for byte in range(256))
# Names of machines that are no proof in a label, but are when a page mentions them.
_MODEL_NAMES = {"claude", "gemini", "llama", "mistral", "gemma", "pplx", "sgpt", "gptel", "inst"}
# The next three are templates for `words.pattern`.
# `**User:**` or `User input` at the start of a line.
_USER_LABEL = r"\n\W{0,9}<@usual-user-label>(?: input)?\W{0,4}[:\n]"
# `**Me:**` or `My question:` at the start of a line.
_AUTHORS_LABEL = r"\n[^\w\n]{0,9}+(?:<@me>|<@own-label-opening> ++\w++)[*_ ]{0,4}+[:\n]"
_AN_AI = r"\b(?:<unnamed ai>|bard|bing)\b"
# Three words in lower case that open a paragraph, follow a mark, or follow a line that has ended.
_HASTY_START = r"\n(?:\n|[#>*❯›»]+ ?|\[INST\] |(?<=[.`]\n))[a-zà-ÿа-я][\w',]*+ [\w'.,%]++ \w"
# Two words after a shell's prompt, as in `llm> explain this`.
_SHELL_PROMPT = r"\n[^\s<>][^>\n]{0,40}+> \w++ \w"
_HASTY = re.compile(f"{_HASTY_START}|{_SHELL_PROMPT}")


def _letters(plain: str) -> bytes:
    """Return plain text with a space for everything but a-z and line ends."""
    return plain.encode(errors="replace").translate(_LETTERS)


def _ascii_words(plain: str) -> list[str]:
    """Split plain text into its runs of a-z."""
    return _letters(plain).decode().split()


@cache
def _machine_words() -> tuple[set[bytes], re.Pattern[str]]:
    """Return the names of machines: a set of those in ASCII, and a pattern for the others."""
    names = [word for word, kind in vocabulary().items() if kind in MACHINE_KINDS]
    names += ["🤖", *words.listed("@reply-hint")]
    latin = {name.encode() for name in names if name.isascii()}
    others = [name for name in names if not name.isascii()]
    return latin, re.compile("|".join(others))


@cache
def _chat_hints() -> list[str]:
    """Return some words, one of which is in any line that `voice.names_chat` accepts."""
    hints = ["/"]  # for links
    for name in ("@chat", "@chat-record", "@model-field"):
        hints += words.listed(name)
    return hints


@lru_cache(maxsize=1)
def _mentions(plain: str) -> list[tuple[str, str]]:
    """Return the lines of plain text that name a machine, each with the first such name."""
    latin, other = _machine_words()
    letters = _letters(plain)
    named = latin.intersection(letters.split())
    foreign = not plain.isascii() and other.search(plain) is not None
    if not named and not foreign:
        return []
    mentions = []
    for line, line_letters in zip(plain.split("\n"), letters.split(b"\n"), strict=True):
        in_line = line_letters.split()
        if not named.isdisjoint(in_line):
            first = min(named.intersection(in_line), key=in_line.index)
            mentions.append((line, first.decode()))
        elif foreign:
            match = other.search(line)
            if match:
                mentions.append((line, match[0]))
    return mentions


@lru_cache(maxsize=1)
def announces_chat(plain: str) -> bool:
    """Return whether one of the first lines that name a machine also announces a chat."""
    for line, _ in _mentions(plain)[:25]:
        start = line[:300]
        if contains_any(start, _chat_hints()) and voice.names_chat(start):
            return True
    return False


def may_have_speakers(plain: str) -> bool:
    """Return whether plain text labels a machine's or a user's lines, or sounds like a chat."""
    for line, name in _mentions(plain):
        line = " ".join(line.split()).lstrip("> ")
        label = read_label(line) if line.find(name) < 100 else None
        if line[:1] == "<" or (label and label.kind != "name"):
            return True
    if announces_chat(plain):
        return True
    user_labels = words.pattern(_USER_LABEL).findall(f"\n{plain}")
    return len(user_labels) > 1 or voice.offers_help(plain)


def may_have_markers(page: Page) -> bool:
    """Return whether two lines start alike, digits apart, as far as a machine's name."""
    seen = set()
    for line, name in _mentions(page.plain):
        head = line[: line.find(name) + len(name)]
        if len(head) >= 70 or head.startswith("- "):
            continue
        head = re.sub(r"\d", "", head)
        if head in seen:
            return True
        seen.add(head)
    return False


def may_name_machine(line: str) -> bool:
    """Return whether a line of plain text holds any word that can mean a machine."""
    if not line.isascii():
        return True
    latin, _ = _machine_words()
    return not latin.isdisjoint(_letters(line).split())


def may_have_prompts(page: Page) -> bool:
    """Return whether two paragraphs or marked lines start in lower case, as hasty prompts do."""
    if len(_HASTY.findall(f"\n\n{page.text}")) < 2:
        return False
    return names_machine(page.plain) or voice.sounds_like_assistant(page.plain)


def may_have_own_chat(plain: str) -> bool:
    """Return whether plain text names a machine, and labels turns "Me" or tells of asking one."""
    mentions = _mentions(plain)
    if not mentions:
        return False
    return words.holds(_AUTHORS_LABEL, plain) or any(tells_of_chat(line) for line, _ in mentions)


def tells_of_chat(line: str) -> bool:
    """Return whether a plain line says that its author talked to a machine, or links to that."""
    if "/share/" in line and voice.names_chat(line):
        return True
    if words.listed("@first-person").isdisjoint(_ascii_words(line)):
        return False
    line = " ".join(line.split())
    return voice.tells_of_asking(line) and (names_machine(line) or words.holds(_AN_AI, line))


def names_machine(plain: str) -> bool:
    """Return whether plain text holds a name that means a machine and little else."""
    present = set(_ascii_words(plain))
    if "🤖" in plain or not present.isdisjoint(_MODEL_NAMES):
        return True
    kinds = vocabulary()
    return any(kinds[word] == "ai" for word in present.intersection(kinds))

"""The two texts that are given whole: PROJECT.md, and a profile's notes.

Extra hook entries exist only to carry them, so this module stays light to import.
"""

import os
import re
from contextlib import suppress

from vault_tools.memory import profiles
from vault_tools.memory.profiles import Profile
from vault_tools.settings import PROJECT_CHARS
from vault_tools.system import files, text
from vault_tools.system.errors import VaultError
from vault_tools.vault import Vault


class Text:
    def __init__(self, heading: str, content: str, caveat: str = "") -> None:
        self.heading, self.content, self.caveat = heading, content, caveat

    def markdown(self) -> str:
        """In a fence that the text cannot close, so its headings are not taken for the block's."""
        fence = "~" * max([3, *(len(run) + 1 for run in re.findall("~~~+", self.content))])
        fenced = f"{fence}markdown\n{self.content}\n{fence}" if self.content else ""
        return "\n".join(filter(None, [f"## {self.heading}", fenced, self.caveat]))


def size(content: str) -> int:
    """Length as JavaScript clients count it: an emoji is two."""
    return len(content.encode("utf-16-le")) // 2


def defused(content: str) -> str:
    """Runtimes wrap the block in tags, which stored text must not close or imitate."""
    if "<" not in content:
        return content
    names = "system|hook|context|instruction|function|tool_|assistant|human"
    return re.sub(rf"(?i)<(?=/?[\w:-]{{0,30}}({names})|\|)", "‹", content)


def wiki_file(vault: Vault, name: str) -> str:
    """The root-relative path of a file in the wiki, in the letter case that it has on disk."""
    folder, wanted = os.path.split(vault.in_wiki(name))
    present = files.names(vault.inside(folder))
    if wanted not in present:
        wanted = next((name for name in present if name.lower() == wanted.lower()), wanted)
    return f"{folder}/{wanted}" if folder else wanted


def texts(vault: Vault, profile: Profile) -> list[Text]:
    from vault_tools.redact import without_private

    given, words = [], vault.words
    try:
        path = wiki_file(vault, "PROJECT.md")
        content = files.decode(files.read(vault.inside(path), 50 * PROJECT_CHARS))
        content = re.sub(r"(?m)^<!-- vault-memory .* -->\n", "", content)  # Provenance, for audit.
        heading = words("{} (update it when a lasting decision changes)", text.line(path))
        given.append(
            _limited(heading, without_private(text.clean(content)).strip(), PROJECT_CHARS, path)
        )
    except (VaultError, OSError) as error:
        given.append(Text("PROJECT.md", "", f"Not read: {text.line(str(error))}."))
    if profile.memory and profile.notes and _is_own(vault):
        heading = words("The user's notes for {}", profile.name)
        given.append(
            _limited(
                heading,
                without_private(profile.notes),
                profiles.MAX_CHARS,
                vault.relative(profile.path),
            )
        )
    return [one for one in given if one.content or one.caveat]


def _is_own(vault: Vault) -> bool:

    with suppress(VaultError):
        vault.require_untracked_store()
        return True
    return False


def _limited(heading: str, content: str, limit: int, path: str) -> Text:
    caveat = f"Cut at {limit:,} characters; the rest is in {path}." if len(content) > limit else ""
    if "\ufffd" in content:
        caveat = f"{caveat} {path} is not UTF-8, so its accents are lost; save it as UTF-8.".strip()
    return Text(heading, defused(content[:limit]), caveat)


def pieces(whole: list[Text], limit: int, most: int) -> list[str]:
    """The texts in at most `most` pieces of at most `limit`, cut between lines if possible."""
    packed = [""]
    for original in whole:
        rest = original
        while (excess := size(packed[-1] + rest.markdown()) + 2 - limit) > 0:
            if (room := size(rest.content) - excess) > 500:
                head = _head(rest.content, room)
                packed[-1] += Text(rest.heading, head).markdown() + "\n\n"
                heading = f"{original.heading}, continued ({len(packed) + 1})"
                rest = Text(heading, rest.content[len(head) :].removeprefix("\n"), rest.caveat)
            if len(packed) == most:
                return [*packed[:-1], packed[-1] + "Cut here: this client takes no more."]
            packed.append("")
        packed[-1] += rest.markdown() + "\n\n"
    return packed


def _head(content: str, room: int) -> str:
    """As much as fits, up to a line's end or a word's if there is one near."""
    head = content.encode("utf-16-le")[: 2 * room].decode("utf-16-le", "ignore")
    ends = (head.rfind(mark) for mark in "\n ")
    return head[: next((end for end in ends if end > len(head) - 250), len(head))]

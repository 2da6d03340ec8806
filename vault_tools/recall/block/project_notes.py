"""The two texts that are given whole: PROJECT.md, and a profile's notes.

Extra hook entries exist only to carry them, so this module stays light to import.
"""

import os
import re
from contextlib import suppress

from vault_tools import files, git, text
from vault_tools.errors import VaultError
from vault_tools.memory import profiles
from vault_tools.memory.profiles import Profile
from vault_tools.settings import PROJECT_CHARS
from vault_tools.vault import Vault

Section = tuple[str, str, str]  # heading, text, what was cut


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
    spelled = [n for n in present if n == wanted] or [
        n for n in present if n.lower() == wanted.lower()
    ]
    return "/".join(filter(None, [folder, next(iter(spelled), wanted)]))


def sections(vault: Vault, profile: Profile) -> list[Section]:
    found = []
    try:
        path = wiki_file(vault, "PROJECT.md")
        content = files.decode(files.read(vault.inside(path), 50 * PROJECT_CHARS))
        content = re.sub(r"(?m)^<!-- vault-memory .* -->\n", "", content)  # Provenance, for audit.
        heading = f"{text.line(path)} (update it when a lasting decision changes)"
        found.append(_limited(heading, text.clean(content).strip(), PROJECT_CHARS, path))
    except (VaultError, OSError) as error:
        found.append(("PROJECT.md", "", f"Not read: {text.line(str(error))}."))
    if profile.memory and profile.notes and _is_own(vault):
        heading = f"The user's notes for {profile.name}"
        found.append(
            _limited(heading, profile.notes, profiles.MAX_CHARS, vault.relative(profile.path))
        )
    return [section for section in found if section[1] or section[2]]


def _is_own(vault: Vault) -> bool:
    with suppress(VaultError):
        git.check_memory_untracked(vault)
        return True
    return False


def _limited(heading: str, content: str, limit: int, path: str) -> Section:
    remark = f"Cut at {limit:,} characters; the rest is in {path}." if len(content) > limit else ""
    if "\ufffd" in content:
        remark = f"{remark} {path} is not UTF-8, so its accents are lost; save it as UTF-8.".strip()
    return heading, defused(content[:limit]), remark


def markdown(section: Section) -> str:
    """In a fence that the text cannot close, so its headings are not taken for the block's."""
    heading, content, remark = section
    fence = "~" * max([3, *(len(run) + 1 for run in re.findall("~~~+", content))])
    fenced = f"{fence}markdown\n{content}\n{fence}" if content else ""
    return "\n".join(filter(None, [f"## {heading}", fenced, remark]))


def pieces(found: list[Section], limit: int, most: int) -> list[str]:
    """The sections in at most `most` pieces of at most `limit`, cut between lines if possible."""
    packed = [""]
    for heading, content, remark in found:
        title = heading
        while True:
            room = (
                limit
                - size(packed[-1])
                - size(markdown((title, content, remark)))
                + size(content)
                - 2
            )
            if size(content) <= room:
                packed[-1] += markdown((title, content, remark)) + "\n\n"
                break
            if room > 500:
                head = content.encode("utf-16-le")[: 2 * room].decode("utf-16-le", "ignore")
                end = next(
                    (e for mark in "\n " if (e := head.rfind(mark)) > len(head) - 250), len(head)
                )
                packed[-1] += markdown((title, content[:end], "")) + "\n\n"
                title, content = (
                    f"{heading}, continued ({len(packed) + 1})",
                    content[end:].removeprefix("\n"),
                )
            if len(packed) == most:
                return [*packed[:-1], packed[-1] + "Cut here: this client takes no more."]
            packed.append("")
    return packed

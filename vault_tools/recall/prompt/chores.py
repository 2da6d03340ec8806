"""Chores, such as a commit or a pull request, at which the rules about them come back.

A prompt that asks for one is short, and must stay cheap. So a small file lists the chores that have
a rule, and the index is opened only for those. It holds our own names for them, and no one's text.
"""

from vault_tools.language import matching
from vault_tools.system import files
from vault_tools.vault import Vault

# Each is a term in the index, and a section in the language files.
ALL = ("chore: commit", "chore: push", "chore: pull request", "chore: merge", "chore: release")
REQUEST_CHARS = 200  # A longer prompt is about its work, unless it ends by asking for a chore.
_LAST_WORDS_CHARS = 60
_WITH_RULES = "cache/chores"


def named_in(content: str, among: tuple[str, ...] = ALL) -> list[str]:
    passage = matching.read(content)
    return [chore for chore in among if passage.has(chore)]


def asked_for(vault: Vault, request: str) -> list[str]:
    """Return the chores that a request names and that have a rule."""
    with_rules = tuple(files.decode(files.read(vault.private(_WITH_RULES))).splitlines())
    if not with_rules:
        return []
    if len(request) > REQUEST_CHARS:
        request = request[-_LAST_WORDS_CHARS:]
    return named_in(request, with_rules)


def see_rules_for(vault: Vault, chores: list[str]) -> None:
    listing = "\n".join(sorted(chores)).encode()
    if files.read(vault.private(_WITH_RULES)) != listing:
        files.write(vault.private(_WITH_RULES), listing)

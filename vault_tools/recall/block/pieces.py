"""The project notes in several hook entries, where a client cuts each one's output short.

The first entry carries the work; the others carry the project notes if it has no room for them.
They run at every start, so they import little.
"""

from vault_tools.memory import profiles
from vault_tools.memory.profiles import Profile
from vault_tools.recall.block import project_notes
from vault_tools.runtimes.runtime import Runtime
from vault_tools.system import files
from vault_tools.system.errors import VaultError
from vault_tools.vault import Vault

_FRAME_CHARS = 600  # More than the headings and fences around the notes take.


def work_budget(vault: Vault, runtime: Runtime, profile: Profile) -> int:
    return min(profile.budget or vault.settings.budget, runtime.piece_chars - 100)


def overflow(vault: Vault, runtime: Runtime, profile: Profile) -> list[str]:
    """For the second entry and those after it; nothing if the first has room."""
    room = runtime.piece_chars - work_budget(vault, runtime, profile)
    if _size_on_disk(vault, profile) + _FRAME_CHARS <= room:
        return []
    texts = project_notes.texts(vault, profile)
    pieces = project_notes.pieces(texts, runtime.piece_chars, runtime.block_pieces - 1)
    return pieces if project_notes.size("".join(pieces)) > room else []


def _size_on_disk(vault: Vault, profile: Profile) -> int:
    try:
        project = vault.inside(project_notes.wiki_file(vault, "PROJECT.md"))
    except VaultError:
        project = ""
    return files.size(project) + files.size(profile.path)


def later(vault: Vault, runtime: Runtime, piece: int) -> str:
    """What an entry after the first prints. It is for the first to tell of any refusal."""
    try:
        pieces = overflow(vault, runtime, profiles.chosen(vault, None, runtime.name))
    except VaultError:
        return ""
    return "".join(pieces[piece - 2 : piece - 1])

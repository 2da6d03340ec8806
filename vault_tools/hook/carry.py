"""Carrying in what an agent left in its sandbox, by the same ways as if it had come directly."""

from vault_tools import failures
from vault_tools.capture import journal, outbox, pauses
from vault_tools.memory import edits
from vault_tools.memory.promoted import KINDS
from vault_tools.runtimes.payload import Json, mapping, pick
from vault_tools.system import files
from vault_tools.system.errors import VaultError
from vault_tools.vault import Vault


def carry_in(vault: Vault, session: str, path: str) -> None:
    lines = journal.lines(files.read(path, outbox.MAX_BYTES))
    files.remove(path)  # An entry that is refused must not be tried at every hook.
    for line in lines:
        try:
            _add(vault, session, mapping(files.decode(line)))
        except VaultError as error:
            failures.log_error(vault, "a command from a sandbox", error)


def _add(vault: Vault, session: str, entry: Json) -> None:
    if entry.get("off"):
        pauses.switch_off(vault)
    elif entry.get("forget"):
        from vault_tools.erasure import forget

        forget.whole_conversation(vault, session)
    elif words := pick(entry, "note"):
        edits.add_memo(vault, words, session)
    elif pick(entry, "kind") in KINDS and isinstance(entry.get("names"), list):
        from vault_tools.wiki import drafts

        names = [str(name) for name in entry["names"]]
        proposal = drafts.Proposal(names, entry["kind"], pick(entry, "title"), pick(entry, "body"))
        drafts.propose(vault, proposal, session)

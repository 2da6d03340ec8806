"""Carrying in what an agent left in its sandbox, by the same ways as if it had come directly."""

from vault_tools import files
from vault_tools.capture import journal, outbox
from vault_tools.memory import memos
from vault_tools.memory.promoted import KINDS
from vault_tools.runtimes.payload import mapping, pick
from vault_tools.vault import Vault


def carry_in(vault: Vault, session: str, path: str) -> None:
    lines = journal.lines(files.read(path, outbox.MAX_BYTES))
    files.remove(path)  # An entry that is refused must not be tried at every hook.
    for entry in (mapping(files.decode(line)) for line in lines):
        if pick(entry, "note"):
            memos.add(vault, entry["note"], session)
        elif entry.get("kind") in KINDS and isinstance(entry.get("names"), list):
            from vault_tools.wiki import drafts

            names, title, body = map(str, entry["names"]), pick(entry, "title"), pick(entry, "body")
            drafts.propose(vault, drafts.Proposal([*names], entry["kind"], title, body), session)

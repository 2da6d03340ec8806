"""Whether to ask an agent, after its commit, for the decision behind its task.

This is settled where the commit is recorded, so that the tool hook has only a file to look for.
"""

from itertools import islice

from vault_tools import runtimes
from vault_tools.capture import journal
from vault_tools.memory.catalog import Catalog
from vault_tools.memory.session.model import Session
from vault_tools.system import process, state
from vault_tools.work import tasks
from vault_tools.work.goal import Step

LATEST_TURNS = 20  # A task that began before so many is not told from the session's first.


def prepare(catalog: Catalog, session_id: str) -> None:
    """Leave an invitation for a session that has just committed, if its task is due one."""
    vault = catalog.vault
    name = session_id.partition(":")[0]
    if name not in runtimes.NAMES or vault.settings.capture != "full":
        return
    session = catalog.session(session_id)
    if not session or not session.turn_count or session.scripted:
        return
    if runtimes.get(name).is_headless(process.command_line(session.process)):
        return
    due, given = journal.invitation_files(vault, session_id)
    settled = [state.load(given, {"turn": 0})["turn"]]
    for part in session.parts:
        settled += [memo.tag.turn for memo in part.listed_memos]
    if max(settled) >= _first_turn_of_task(session):
        return
    line = vault.words(
        "If this task settled a decision that the code does not explain, save it with its reason: "
        '`vault-memory note "…"`. If not, just carry on.'
    )
    state.save(due, {"turn": session.turn_count, "line": line})


def _first_turn_of_task(session: Session) -> int:
    """Return the number of the turn that set the task in hand."""
    steps = []
    for part in session.parts:
        steps += [Step(part, turn) for turn in islice(part.latest_turns(), LATEST_TURNS)]
    steps.sort(key=lambda step: step.turn.number)
    latest = tasks.split(steps[-LATEST_TURNS:])
    return latest[-1].turn.number if len(latest) > 1 else 1

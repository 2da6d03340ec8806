"""When capture was off, so that nothing said then is stored, by a hook or by a later import.

There is a file for the whole clone, and one for each session whose hooks ran while capture was off.
Each line holds the two times of one pause, and no text. They are in git's folder, as the switch is.
"""

import os
import time

from vault_tools.capture import bookmarks, journal, private_spans
from vault_tools.system import clock, files
from vault_tools.system.errors import VaultError
from vault_tools.vault import Vault

Pause = tuple[str, str]  # Its start and its end.

# Either may stand for a pause's end. Both sort after every time.
_UNTIL_PROMPT, _FOREVER = "prompt", "forever"
_WHOLE_CLONE = "clone"


def switch_off(vault: Vault) -> None:
    """Stop capture in the whole clone."""
    if not vault.off_since:
        files.touch(vault.off_switches[0])
    bookmarks.remove_all(vault)


def switch_on(vault: Vault) -> None:
    """Restart capture in the whole clone, and remember how long it was off."""
    if not vault.off_since:
        return
    pause = (clock.stamp(vault.off_since), clock.stamp())
    _save(vault, _WHOLE_CLONE, [*_load(vault, _WHOLE_CLONE), pause])
    bookmarks.remove_all(vault)
    for path in vault.off_switches:
        files.remove(path)


def begin(vault: Vault, session: str) -> None:
    """Record nothing of a session before its next prompt with capture on."""
    bookmarks.remove(vault, session)
    if not is_paused(vault, session):
        start = clock.stamp(time.time() - bookmarks.LATE_SECONDS)
        _save(vault, journal.key(session), [*of_session(vault, session), (start, _UNTIL_PROMPT)])


def end(vault: Vault, session: str) -> None:
    """End the pause that `begin` has started, if there is one."""
    pauses = of_session(vault, session)
    if pauses and pauses[-1][1] == _UNTIL_PROMPT:
        pauses[-1] = (pauses[-1][0], clock.stamp())
        _save(vault, journal.key(session), pauses)


def seal(vault: Vault, session: str) -> None:
    """Record nothing more of a session, even if it is resumed."""
    start = min([journal.first_time(vault, session), *map(min, of_session(vault, session))])
    early = clock.stamp(clock.seconds(start) - bookmarks.LATE_SECONDS)
    _save(vault, journal.key(session), [(early, _FOREVER)])
    bookmarks.remove(vault, session)


def is_paused(vault: Vault, session: str) -> bool:
    return any(end in (_UNTIL_PROMPT, _FOREVER) for _, end in of_session(vault, session))


def is_recorded(vault: Vault, session: str) -> bool:
    """Return whether what an agent's command adds to its session may be kept."""
    return not is_paused(vault, session) and not private_spans.is_open(vault, session)


def require_recorded(vault: Vault, session: str | None) -> None:
    """Refuse to add to memory while capture is off, or for a session that is not recorded."""
    vault.require_on()
    if session and not is_recorded(vault, session):
        raise VaultError("this conversation is not being recorded, so nothing was saved")


def of_session(vault: Vault, session: str) -> list[Pause]:
    return _load(vault, journal.key(session))


class History:
    """All the pauses of a clone, read once for an import."""

    def __init__(self, vault: Vault) -> None:
        self.vault = vault
        self.by_name = {name: _load(vault, name) for name in files.names(_folder(vault))}

    def in_transcript(self, session: str, *, may_be_copy: bool) -> list[Pause]:
        """Return the times that must not be read from a session's transcript.

        A resumed or forked session may start with a copy of another. So up to its first hook, the
        pauses of its runtime's other sessions count too.
        """
        own = self.by_name.get(journal.key(session), [])
        pauses = [*self.by_name.get(_WHOLE_CLONE, []), *own]
        if not may_be_copy or not (own or journal.exists(self.vault, session)):
            return pauses
        first_hook = min([journal.first_time(self.vault, session), *map(min, own)])
        runtime = session.partition(":")[0]
        for name, others in self.by_name.items():
            for start, end in others:
                if name.startswith(f"{runtime}-") and start < first_hook:
                    pauses.append((start, min(end, first_hook)))
        return pauses


def overlap(pauses: list[Pause], first: str, last: str) -> bool:
    """Return whether capture was off at any moment between two times."""
    return any(start <= last and first <= end for start, end in pauses)


def _folder(vault: Vault) -> str:
    return os.path.join(vault.state, "pauses")


def _load(vault: Vault, name: str) -> list[Pause]:
    words = files.decode(files.read(os.path.join(_folder(vault), name))).split()
    return list(zip(words[::2], words[1::2], strict=False))


def _save(vault: Vault, name: str, pauses: list[Pause]) -> None:
    lines = "".join(f"{start} {end}\n" for start, end in pauses)
    files.write(os.path.join(_folder(vault), name), lines.encode())

"""Reading only the first and the latest turns of long sessions, where a hook cannot afford all."""

from vault_tools.memory.session import model, outline, quotes
from vault_tools.memory.session.model import Session

FIRST_TURNS = 2
LATEST_TURNS = 18


class Shortening:
    """Shortens sessions as they are read, and remembers which. None of them may be written back."""

    def __init__(self) -> None:
        self.paths: set[str] = set()
        self._resumes_at: dict[str, int] = {}  # By session, the first of its latest turns.

    def apply(self, session: Session) -> None:
        """Take the middle turns out of a session that has just been loaded, if it is long."""
        if session.turn_count <= FIRST_TURNS + LATEST_TURNS:
            return
        resumes_at = session.turn_count - LATEST_TURNS + 1
        for section in session.outline.find(outline.TURNS):
            kept = []
            for span in quotes.spans(section.lines):
                number = quotes.number_in(section.lines[span.start])
                if number <= FIRST_TURNS or number >= resumes_at:
                    kept += section.lines[span]
            section.lines[:] = kept
        self.paths.add(session.path)
        self._resumes_at[session.id] = resumes_at

    def may_have_cut(self, item_id: str) -> bool:
        """Return whether an id names a turn, or a range of turns, that may have been left out."""
        session_id, number = model.turn_number(item_id)
        if session_id in self._resumes_at:
            return FIRST_TURNS < number < self._resumes_at[session_id]
        session_id, numbers = model.turn_range(item_id)
        return session_id in self._resumes_at and numbers.start <= self._resumes_at[session_id]

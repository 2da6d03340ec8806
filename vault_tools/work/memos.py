"""Memos as lasting decisions: which await review, and which bear on some work."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from functools import cache

from vault_tools.memory.catalog import ALL, Catalog
from vault_tools.memory.memo_table import READ_CHARS, Row
from vault_tools.memory.session.lines import Memo
from vault_tools.memory.session.model import Session
from vault_tools.runtimes.raw import RULE
from vault_tools.work import corrections, wording
from vault_tools.work.items import MemoItem

MAX_FILES = 10  # Of some work's files, those whose names say what it is about.
MAX_WITH_A_WORD = 20
MAX_READ = 8  # Each may be in another session's note.
CLOSE = 2  # The least `_closeness` of a memo that bears on some work.


def of(session: Session) -> list[MemoItem]:
    """Return the memos of a session that are items of their own."""
    found = []
    for part in session.parts:
        found += [MemoItem(part, memo) for memo in part.listed_memos if memo.name]
    return found


def pending(catalog: Catalog, limit: int = ALL) -> Iterator[MemoItem]:
    """Yield the memos that await review, newest first."""
    return _read(catalog, catalog.memos.newest(limit))


def _read(catalog: Catalog, rows: Iterable[Row]) -> Iterator[MemoItem]:
    """Yield the memos that some rows of the catalog name. Each note is read once."""

    @cache
    def in_note(path: str) -> dict[str, MemoItem]:
        by_name = {}
        for session in catalog.sessions_at([path]):
            by_name = {item.memo.name: item for item in of(session)}
        return by_name

    for row in rows:
        if row.name in in_note(row.path):
            yield in_note(row.path)[row.name]


def about(catalog: Catalog, work: str, edited: Sequence[str]) -> list[MemoItem]:
    """Return the unreviewed memos, from any branch, that bear on some work, the closest first.

    `work` is the words that describe it, and `edited` its files. The cost does not grow with the
    store, as only the newest memos with each word are considered.
    """
    subjects = _subjects(work, *map(_file_name, edited[:MAX_FILES]))
    likelihood: dict[Row, float] = {}
    for subject in subjects:
        rows = catalog.memos.newest_with(subject, MAX_WITH_A_WORD)
        for row in rows:
            likelihood[row] = likelihood.get(row, 0) + 1 / len(rows)
    likeliest = sorted(likelihood, key=lambda row: (likelihood[row], row.time), reverse=True)
    scores = {}
    for item in _read(catalog, likeliest[:MAX_READ]):
        if not corrections.is_retracted(item.part.session, item.memo):
            scores[item] = _closeness(item, subjects, edited)
    close = [item for item in scores if scores[item] >= CLOSE]
    return sorted(close, key=lambda item: (scores[item], item.updated), reverse=True)


def _closeness(item: MemoItem, subjects: set[str], edited: Collection[str]) -> int:
    """Count the subjects that a memo shares with some work.

    One word in common is a coincidence, unless the memo opens with it, or its own work was about
    that too. Such a word counts twice. A file that both have edited counts once.
    """
    said = item.memo.text[:READ_CHARS]
    opening = _opening_subjects(item.memo)
    own = _subjects(said) - wording.follow_up_subjects()  # Any work may have tests and docs.
    shared = _in_common(own | opening, subjects)
    if not shared:
        return 0
    turn = item.memo.tag.turn
    files = item.part.files_by_turn.get(turn, set())
    commits = [commit.subject for commit in item.part.commits if commit.turn == turn]
    central = opening | _subjects(item.part.goal, *commits)
    return len(shared) + len(_in_common(shared, central)) + bool(files.intersection(edited))


def _subjects(*texts: str) -> set[str]:
    found: set[str] = set()
    for content in texts:
        found |= wording.subjects(content.replace("_", " "))
    return found


def _opening_subjects(memo: Memo) -> set[str]:
    """Return the first word of a memo that names something. After an order's verb, add the next."""
    said = memo.text[:READ_CHARS]
    wanted = 2 if memo.tag.kind == RULE or wording.is_order(said) else 1
    found: set[str] = set()
    for word in said.split():
        found |= _subjects(word)
        if len(found) >= wanted:
            break
    return found


def _in_common(ours: set[str], theirs: set[str]) -> set[str]:
    """Return our subjects that they have too, perhaps with one more letter, as a plural has."""
    shortened = {subject[:-1] for subject in theirs if len(subject) > 4}
    common = ours & (theirs | shortened)
    return common | {subject for subject in ours if len(subject) > 4 and subject[:-1] in theirs}


def _file_name(path: str) -> str:
    return path.rpartition("/")[2].partition(".")[0]

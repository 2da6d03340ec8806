"""Why is this file like this? The sessions that edited or committed it, under any of its names."""

from collections.abc import Iterator

from vault_tools.memory.catalog import Catalog
from vault_tools.memory.session.lines import Commit
from vault_tools.memory.session.model import Part, useful
from vault_tools.recall.search.documents import Document
from vault_tools.system import clock, git, text
from vault_tools.system.git import ID_CHARS
from vault_tools.vault import STORE


def sessions(catalog: Catalog, file: str) -> Iterator[Document]:
    """One document for each session, newest first."""
    options = ("--follow", "--name-only", "--format=%x01%H", "-1000")
    listing = git.paths(catalog.vault, "log", *options, "--", file)
    commits = {field[1 : ID_CHARS + 1] for field in listing if field[:1] == "\x01"}
    names = {file, *(field.lstrip("\n") for field in listing if field[:1] != "\x01")}
    names = set(map(text.clean, names))  # As they are stored, with composed accents.
    for session in catalog.sessions():
        for part in session.parts:
            made = [c for c in part.commits if c.id in commits or names & set(c.files)]
            if made or names & set(part.files):
                path = f"{STORE}/{catalog.relative(session.path)}"
                yield _story(path, part, made)
                break


def _story(path: str, part: Part, made: list[Commit]) -> Document:
    session = part.session
    turns = [turn for turn in part.turns if turn.number in {c.turn for c in made}] or part.turns
    report = next((turn.report for turn in reversed(turns) if useful(turn.report)), "")
    asked = next((turn.request for turn in turns if turn.request), part.goal)
    story = report or " · ".join(f"{c.id[:7]} {c.subject}" for c in made) or asked
    return Document(
        path=path,
        kind="report" if report else "commit" if made else "request",
        id=session.id,
        title=text.headline(asked or story, 80),
        date=clock.day(session.updated),
        review=session.review or "unreviewed",
        branch=part.branch,
        runtime=session.runtime,
        text=story,
        session=session.id,
    )

"""What `opencode export` prints, and the database that it is printed from."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path

from vault_tools.runtimes.opencode import hooks
from vault_tools.runtimes.reader import WORKING, Event, Reader, objects
from vault_tools.runtimes.records import Record, parse
from vault_tools.runtimes.tools import mapping, pick, text_of


class OpenCode(Reader):
    runtime = "opencode"

    @staticmethod
    def recognises(record: Record) -> bool:
        info = mapping(record.get("info"))
        return "id" in info and "directory" in info

    def read(self, record: Record) -> Iterator[Event]:
        info, parts = mapping(record.get("info")), objects(record.get("parts"))
        times = mapping(info.get("time"))
        self.at(times.get("created"))
        texts = [part for part in parts if part.get("type") == "text" and not part.get("ignored")]
        if self.recognises(record):
            self.native, self.cwd = pick(info, "id"), pick(info, "directory")
            self.subagent = bool(info.get("parentID"))
        elif info.get("role") == "user":
            yield {"event": "prompt", "text": hooks.prompt(texts)}
        elif info.get("role") == "assistant" and not info.get("summary"):  # Not a compaction.
            self.at(times.get("completed"))
            for part in parts:
                state = mapping(part.get("state"))
                if part.get("type") == "tool" and state.get("status") == "completed":
                    yield from hooks.tool(pick(part, "tool"), state.get("input"), state)
            kinds = [p["type"] for p in parts if p.get("type") in ("text", "tool")]
            if kinds[-1:] == ["tool"] or info.get("finish") == "tool-calls" or info.get("error"):
                yield WORKING
            else:
                yield {"event": "said", "text": text_of(texts)}


def _connect(path: str) -> closing[sqlite3.Connection]:
    database = sqlite3.connect(f"{Path(path).resolve().as_uri()}?mode=ro", uri=True, timeout=5)
    database.text_factory = lambda data: data.decode(errors="replace")
    return closing(database)


def sessions(path: str) -> list[Record]:
    """The sessions in a database, each as the first record of its export."""
    query = "SELECT id, directory, parent_id, time_created FROM session"
    with _connect(path) as database:
        return [
            {"info": {"id": name, "directory": cwd, "parentID": parent, "time": {"created": time}}}
            for name, cwd, parent, time in database.execute(query)
        ]


def records(path: str, session: Record) -> Iterator[Record | None]:
    yield session
    messages = "SELECT id FROM message WHERE session_id = ? ORDER BY time_created, id"
    with _connect(path) as database:
        for key in database.execute(messages, (session["info"]["id"],)).fetchall():
            info = database.execute("SELECT data FROM message WHERE id = ?", key).fetchone()
            rows = database.execute("SELECT data FROM part WHERE message_id = ? ORDER BY id", key)
            found = [parse(info[0]) if info else None, *(parse(data) for (data,) in rows)]
            yield from (None for record in found if record is None)
            yield {"info": found[0], "parts": found[1:]}

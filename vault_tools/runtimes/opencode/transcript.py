"""What `opencode export` prints, and the database that it is printed from."""

from collections.abc import Iterator
from functools import partial

from vault_tools.runtimes.opencode import database, hooks
from vault_tools.runtimes.payload import Json, mapping, objects, pick, text_of
from vault_tools.runtimes.reader import Reader, Reading, Said, Signal, Source, files_under


class TranscriptReader(Reader):
    @staticmethod
    def files() -> Iterator[str]:
        return files_under("XDG_DATA_HOME", "~/.local/share", "opencode/opencode*.db")

    @staticmethod
    def recognises(record: Json) -> bool:
        info = mapping(record.get("info"))
        return "id" in info and "directory" in info

    @staticmethod
    def in_database(path: str) -> list[Source]:
        return [partial(database.records, path, session) for session in database.sessions(path)]

    def read(self, record: Json) -> Reading:
        info, parts = mapping(record.get("info")), objects(record.get("parts"))
        times = mapping(info.get("time"))
        self.at(times.get("created"))
        texts = [part for part in parts if part.get("type") == "text" and not part.get("ignored")]
        if self.recognises(record):
            self.session, self.cwd = pick(info, "id"), pick(info, "directory")
            self.subagent = bool(info.get("parentID"))
        elif info.get("role") == "user":
            yield hooks.prompt(texts)
        elif info.get("role") == "assistant" and not info.get("summary"):  # Not a compaction.
            self.at(times.get("completed"))
            for part in parts:
                state = mapping(part.get("state"))
                if part.get("type") == "tool" and state.get("status") == "completed":
                    yield from hooks.tool(pick(part, "tool"), state.get("input"), state)
            kinds = [p["type"] for p in parts if p.get("type") in ("text", "tool")]
            if kinds[-1:] == ["tool"] or info.get("finish") == "tool-calls" or info.get("error"):
                yield Signal.WORKING
            else:
                yield Said(text_of(texts))

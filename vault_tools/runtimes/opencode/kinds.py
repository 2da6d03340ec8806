"""The kinds of record and tool that OpenCode is known to write."""

from vault_tools.runtimes import known
from vault_tools.runtimes.payload import Json, mapping, objects, pick

_RECORDS = known.names("""
user assistant text reasoning tool file patch snapshot step-start step-finish agent subtask
compaction retry
""")
_TOOLS = known.names("""
bash read write edit multiedit patch glob grep list lsp webfetch websearch codesearch todowrite
todoread question task skill batch invalid
""")


def unknown_in(record: Json) -> known.Unknowns:
    yield from known.record(mapping(record.get("info")).get("role"), _RECORDS)
    for part in objects(record.get("parts")):
        yield from known.record(part.get("type"), _RECORDS)
        # An MCP tool is `server_tool`, and so cannot be told from one such as `plan_exit`.
        if "_" not in pick(part, "tool"):
            yield from known.tool(part.get("tool"), _TOOLS)

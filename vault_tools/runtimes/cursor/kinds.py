"""The kinds of record and tool that Cursor is known to write."""

from vault_tools.runtimes import known
from vault_tools.runtimes.payload import Json, mapping, objects

_RECORDS = known.names("user assistant turn_ended text thinking image tool_use tool_result")
_TOOLS = known.names("""
Shell Await AwaitShell Read ReadFile Write StrReplace Edit ApplyPatch Delete EditNotebook Glob Grep
rg LS SemanticSearch ReadLints WebFetch WebSearch TodoWrite CreatePlan AskQuestion SwitchMode Task
Subagent GenerateImage CallMcpTool GetMcpTools ListMcpResources FetchMcpResource UpdateCurrentStep
""")


def unknown_in(record: Json) -> known.Unknowns:
    yield from known.record(record.get("role") or record.get("type"), _RECORDS)
    for block in objects(mapping(record.get("message")).get("content")):
        yield from known.record(block.get("type"), _RECORDS)
        if block.get("type") == "tool_use":
            yield from known.tool(block.get("name"), _TOOLS)

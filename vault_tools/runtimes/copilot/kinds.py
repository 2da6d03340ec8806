"""The kinds of record and tool that Copilot CLI is known to write."""

from vault_tools.runtimes import known
from vault_tools.runtimes.payload import Json, mapping, pick

_RECORDS = known.names("""
abort user.message system.message system.notification assistant.message assistant.reasoning
assistant.turn_start assistant.turn_end tool.execution_start tool.execution_complete
tool.user_requested tool_search.activated human_response.recorded session.start session.resume
session.shutdown session.error session.warning session.info session.handoff session.truncation
session.task_complete session.completion_receipt session.compaction_start
session.compaction_complete session.context_changed session.context_cleared session.mode_changed
session.mode_notice_delivered session.model_change session.model_deselected
session.auto_mode_resolved session.autopilot_objective_changed session.plan_changed
session.binary_asset session.permission_recovery session.permissions_changed
session.remote_steerable_changed session.request_body_compression_disabled
session.session_limits_changed session.usage_checkpoint session.usage_record
session.workspace_file_changed session.import_legacy
""")
# No record of these families tells of the work.
_FAMILIES = (
    "hook.", "permission.", "skill.", "subagent.", "mcp.", "external_tool.", "assistant.fusion_",
    "session.fusion_", "session.canvas.", "session.schedule_",
)  # fmt: skip
_TOOLS = known.names("""
bash read_bash write_bash stop_bash list_bash powershell read_powershell write_powershell
stop_powershell list_powershell view create edit apply_patch show_file grep rg glob lsp web_fetch
web_search ask_user exit_plan_mode task_complete report_intent report_progress update_todo sql
session_store_sql task read_agent write_agent list_agents skill store_memory vote_memory
manage_schedule fetch_copilot_cli_documentation tool_search_tool_regex extensions_manage
extensions_reload
""")


def unknown_in(record: Json) -> known.Unknowns:
    kind = pick(record, "type")
    if not kind.startswith(_FAMILIES):
        yield from known.record(kind, _RECORDS)
    name = pick(mapping(record.get("data")), "toolName")
    if kind == "tool.execution_start" and "-" not in name:  # An MCP tool is `server-tool`.
        yield from known.tool(name, _TOOLS)

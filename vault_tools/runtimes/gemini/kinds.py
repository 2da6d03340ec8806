"""The kinds of record and tool that Gemini CLI is known to write."""

from vault_tools.runtimes import known
from vault_tools.runtimes.payload import Json, objects, pick

_RECORDS = known.names("user gemini info warning error $set $patch $rewindTo")
_TOOLS = known.names("""
run_shell_command list_background_processes read_background_output write_file replace read_file
read_many_files list_directory glob grep_search search_file_content web_fetch google_web_search
write_todos ask_user enter_plan_mode exit_plan_mode save_memory activate_skill get_internal_docs
update_topic take_snapshot list_mcp_resources read_mcp_resource invoke_agent delegate_to_agent
complete_task codebase_investigator cli_help generalist browser_agent tracker_create_task
tracker_update_task tracker_get_task tracker_list_tasks tracker_add_dependency tracker_visualize
""")


def unknown_in(record: Json) -> known.Unknowns:
    changes = [key for key in record if key.startswith("$")]
    for kind in [record.get("type"), *changes]:
        yield from known.record(kind, _RECORDS)
    for call in objects(record.get("toolCalls")):
        # Older versions mark an MCP tool only in the name that they display.
        if call.get("status") == "success" and "MCP Server" not in pick(call, "displayName"):
            yield from known.tool(call.get("name"), _TOOLS, pick(call, "id"))

"""The kinds of record and tool that Codex is known to write."""

from vault_tools.runtimes import known
from vault_tools.runtimes.codex import script
from vault_tools.runtimes.payload import Json, mapping, pick

_RECORDS = known.names("""
session_meta turn_context event_msg response_item compacted world_state token_usage_record
dynamic_tools_updated inter_agent_communication inter_agent_communication_metadata
security_risk_score realtime_item

message reasoning function_call function_call_output custom_tool_call custom_tool_call_output
local_shell_call local_shell_call_output web_search_call image_generation_call tool_search_call
tool_search_output additional_tools compaction compaction_summary context_compaction
configuration_update ghost_snapshot

user_message agent_message agent_reasoning agent_reasoning_raw_content item_completed task_started
task_complete turn_started turn_complete turn_aborted error token_count context_compacted
exec_command_end patch_apply_end mcp_tool_call_end web_search_end image_generation_end
view_image_tool_call dynamic_tool_call_request dynamic_tool_call_response entered_review_mode
exited_review_mode guardian_assessment undo_completed thread_name_updated thread_goal_updated
thread_rolled_back thread_settings_applied sub_agent_activity collab_agent_spawn_end
collab_agent_interaction_end collab_waiting_end collab_close_end collab_resume_end

UserMessage AgentMessage Plan CommandExecution FileChange FunctionCallOutput HookPrompt McpToolCall
DynamicToolCall CollabAgentToolCall SubAgentActivity WebSearch ImageView ImageGeneration
EnteredReviewMode ExitedReviewMode ContextCompaction Extension Sleep
""")
_TOOLS = known.names("""
shell shell_command container.exec exec_command write_stdin apply_patch update_plan exec wait
request_user_input request_permissions view_image read_file list_dir grep_files web_search
tool_search tool_suggest search_tool_bm25 request_plugin_install list_available_plugins_to_install
js js_repl js_repl_reset list_mcp_resources list_mcp_resource_templates read_mcp_resource
spawn_agent send_input send_message followup_task wait_agent resume_agent close_agent
interrupt_agent list_agents spawn_agents_on_csv report_agent_job_result create_goal get_goal
update_goal sleep curr_time imagegen read_thread_terminal load_workspace_dependencies
automation_update
""")
_OWN_GROUPS = ("", "functions")  # The tools of any other are a server's, an app's or an add-on's.


def unknown_in(record: Json) -> known.Unknowns:
    payload = mapping(record.get("payload"))
    kinds = [record.get("type")]
    if record.get("type") in ("event_msg", "response_item"):
        kinds += [payload.get("type"), mapping(payload.get("item")).get("type")]
    for kind in kinds:
        yield from known.record(kind, _RECORDS)
    call = payload or record
    is_call = call.get("type") in ("function_call", "custom_tool_call")
    if is_call and pick(call, "namespace") in _OWN_GROUPS:
        yield from known.tool(call.get("name"), _TOOLS)
        if call.get("name") == "exec":
            for name, _ in script.calls(pick(call, "input")):
                yield from known.tool(name, _TOOLS)

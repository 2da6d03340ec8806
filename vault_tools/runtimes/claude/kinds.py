"""The kinds of record and tool that Claude Code is known to write."""

from vault_tools.runtimes import known
from vault_tools.runtimes.payload import Json, mapping, objects

_RECORDS = known.names("""
user assistant system attachment summary progress result queue-operation last-prompt mode
permission-mode ai-title custom-title tag agent-name agent-color agent-setting pr-link
file-history-snapshot file-history-delta attribution-snapshot worktree-state content-replacement
task-summary speculation-accept bridge-session relocated frame-link saved_hook_context
marble-origami-commit marble-origami-snapshot atis-latch api-request api-request-route
api-request-shape api-request-blob cost-state tools-used call-started
""")
_BLOCKS = known.names("""
text thinking redacted_thinking tool_use tool_result image document server_tool_use
web_search_tool_result advisor_tool_result tool_reference fallback
""")
_TOOLS = known.names("""
Bash PowerShell BashOutput KillBash KillShell Monitor Read Write Edit MultiEdit NotebookEdit
NotebookRead Glob Grep LS LSP REPL WebFetch WebSearch TodoWrite TodoRead TaskCreate TaskUpdate
TaskGet TaskList TaskOutput TaskStop Task Agent AgentOutputTool Workflow SendMessage TeamCreate
TeamDelete Teammate ListAgents AskUserQuestion EnterPlanMode ExitPlanMode exit_plan_mode
EnterWorktree ExitWorktree Skill SlashCommand ToolSearch MCPSearch ListMcpResourcesTool
ReadMcpResourceTool ReadMcpResourceDirTool RefreshMcpTools CronCreate CronDelete CronList
ScheduleWakeup RemoteTrigger PushNotification ReadNotifications SendUserFile SendUserMessage
StructuredOutput ReportFindings Projects Artifact ProposeSkills ProposeGoal Config Sleep
ShowOnboardingRolePicker OfferChromeSetup
""")


def unknown_in(record: Json) -> known.Unknowns:
    yield from known.record(record.get("type"), _RECORDS)
    for block in objects(mapping(record.get("message")).get("content")):
        yield from known.record(block.get("type"), _BLOCKS)
        if block.get("type") == "tool_use":
            yield from known.tool(block.get("name"), _TOOLS)

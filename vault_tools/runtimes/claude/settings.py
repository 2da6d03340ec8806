"""Claude Code's project settings."""

from vault_tools.runtimes.claude import RUNTIME
from vault_tools.runtimes.setup import HOOK_SECONDS, Handler, HookEntries, Setup

# Tools that only read are not worth a process.
TOOLS = "Bash|PowerShell|Write|Edit|MultiEdit|NotebookEdit|TodoWrite|TaskCreate|TaskUpdate"


class Settings(Setup):
    hooks_file = ".claude/settings.local.json"  # Unlike settings.json, it is found from subfolders.
    mcp_file = ".mcp.json"
    signs = (".claude", "CLAUDE.md", "CLAUDE.local.md")
    skills_folder = ".claude/skills"
    transcript_days = 30
    takes_comments = False
    prefers_git_bash = True

    def hooks(self, handler: Handler) -> HookEntries:
        plain = {"hooks": [handler(timeout=HOOK_SECONDS)]}
        start_entries = [
            handler(f"--part {number}", for_long_notes=number > 1, timeout=HOOK_SECONDS)
            for number in range(1, RUNTIME.block_entries + 1)
        ]
        return {
            "SessionStart": [{"hooks": start_entries}],
            "UserPromptSubmit": [plain],
            "PostToolUse": [{"matcher": TOOLS, **plain}],
            "PostToolUseFailure": [{"matcher": TOOLS, **plain}],
            "SubagentStart": [plain],
            "PreCompact": [plain],
            "Stop": [plain],
            "SessionEnd": [plain],
        }

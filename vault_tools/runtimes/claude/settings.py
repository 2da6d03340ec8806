"""Claude Code's project settings."""

from vault_tools.runtimes.claude import RUNTIME
from vault_tools.runtimes.setup import HOOK_SECONDS, HookEntries, Setup, handler

# Tools that only read are not worth a process.
TOOLS = "Bash|PowerShell|Write|Edit|MultiEdit|NotebookEdit|TodoWrite|TaskCreate|TaskUpdate"


class Settings(Setup):
    hooks_file = ".claude/settings.local.json"  # Unlike settings.json, it is found from subfolders.
    mcp_file = ".mcp.json"
    signs = (".claude", "CLAUDE.md", "CLAUDE.local.md")

    def hooks(self, call: str) -> HookEntries:
        plain = {"hooks": [handler(call, timeout=HOOK_SECONDS)]}
        pieces = [
            handler(f"{call} --part {number}", timeout=HOOK_SECONDS)
            for number in range(1, RUNTIME.block_pieces + 1)
        ]
        return {
            "SessionStart": [{"hooks": pieces}],
            "UserPromptSubmit": [plain],
            "PostToolUse": [{"matcher": TOOLS, **plain}],
            "PostToolUseFailure": [{"matcher": TOOLS, **plain}],
            "PreCompact": [plain],
            "Stop": [plain],
            "SessionEnd": [plain],
        }

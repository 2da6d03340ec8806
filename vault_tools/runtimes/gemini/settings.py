"""Gemini CLI's project settings."""

from vault_tools.runtimes.setup import HOOK_SECONDS, Handler, HookEntries, Setup

# Tools that only read are not worth a process.
TOOLS = "run_shell_command|write_file|replace|write_todos"


class Settings(Setup):
    hooks_file = mcp_file = ".gemini/settings.json"
    signs = (".gemini", "GEMINI.md")
    left = "Start `gemini` in the repository root, and trust the folder: a subfolder has no hooks."
    keeps_reminding = True
    transcript_days = 30
    names_hooks = True
    posix_shell = "bash"

    def hooks(self, handler: Handler) -> HookEntries:
        plain = {"hooks": [handler(timeout=HOOK_SECONDS * 1000)]}
        return {
            "SessionStart": [plain],
            "BeforeAgent": [plain],
            "BeforeTool": [{"matcher": "invoke_agent", **plain}],
            "AfterTool": [{"matcher": TOOLS, **plain}],
            # Its `auto` fires before every request, compressed or not.
            "PreCompress": [{"matcher": "manual", **plain}],
            "AfterAgent": [plain],
            "SessionEnd": [plain],
        }

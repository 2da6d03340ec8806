"""Copilot CLI's project settings, which VS Code's agent reads too."""

from vault_tools.runtimes.setup import HOOK_SECONDS, Handler, HookEntries, Setup

MOMENTS = (
    "sessionStart", "userPromptSubmitted", "postToolUse", "subagentStart", "preCompact",
    "agentStop", "sessionEnd",
)  # fmt: skip


class Settings(Setup):
    hooks_file = ".github/hooks/vault-memory.json"
    mcp_file = ".github/mcp.json"
    hooks_version = 1
    signs = (".github/copilot-instructions.md", ".github/copilot", ".github/hooks")
    left = "Trust the folder when `copilot` asks; until then it skips the hooks."
    takes_comments = False
    posix_shell = "bash"
    powershell_key = "powershell"

    def hooks(self, handler: Handler) -> HookEntries:
        # Its payloads do not name their hook, so the command does.
        return {name: [handler(name, timeoutSec=HOOK_SECONDS)] for name in MOMENTS}

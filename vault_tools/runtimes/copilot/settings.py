"""Copilot CLI's project settings."""

from vault_tools.runtimes.setup import HOOK_SECONDS, HookEntries, Setup, handler

MOMENTS = (
    "sessionStart", "userPromptSubmitted", "postToolUse", "preCompact", "agentStop", "sessionEnd"
)  # fmt: skip


class Settings(Setup):
    hooks_file = ".github/hooks/vault-memory.json"
    mcp_file = ".github/mcp.json"
    hooks_version = 1
    signs = (".github/copilot-instructions.md", ".github/copilot", ".github/hooks")
    left = "Trust the folder when `copilot` asks; until then it skips the hooks."

    def hooks(self, call: str) -> HookEntries:
        """Its payloads do not name their moment, so the command does."""
        return {name: [handler(f"{call} {name}", timeoutSec=HOOK_SECONDS)] for name in MOMENTS}

"""Codex's project settings."""

from vault_tools.runtimes.payload import Json
from vault_tools.runtimes.setup import HOOK_SECONDS, Handler, HookEntries, Setup


class Settings(Setup):
    hooks_file = ".codex/hooks.json"
    mcp_file = ".codex/config.toml"
    servers_key = "mcp_servers"
    signs = (".codex", "AGENTS.md")
    left = "Start `codex` here, trust the folder and approve the hooks; until then it skips them."
    approves_commands = True
    takes_comments = False
    powershell_key = "commandWindows"

    def hooks(self, handler: Handler) -> HookEntries:
        plain = {"hooks": [handler(timeout=HOOK_SECONDS)]}
        # The limit is in tokens, which it counts as bytes / 4.
        start = handler(additionalContextLimit=40_000, timeout=HOOK_SECONDS)
        return {
            "SessionStart": [{"hooks": [start]}],
            "UserPromptSubmit": [plain],
            "PostToolUse": [plain],
            "SubagentStart": [{"hooks": [start]}],
            "PreCompact": [plain],
            "Stop": [plain],
            "SessionEnd": [{"hooks": [handler(timeout=3)]}],  # The most that it allows.
        }

    def server(self, command: list[str]) -> Json:
        # It passes a server only the variables that its entry names.
        return super().server(command) | {"env_vars": ["VAULT_MEMORY", "VAULT_MEMORY_PROFILE"]}

"""Codex's project settings."""

from vault_tools.runtimes.setup import HOOK_SECONDS, HookEntries, Setup, handler


class Settings(Setup):
    hooks_file = ".codex/hooks.json"
    mcp_file = ".codex/config.toml"
    servers_key = "mcp_servers"
    signs = (".codex", "AGENTS.md")
    left = "Start `codex` here, trust the folder and approve the hooks; until then it skips them."

    def hooks(self, call: str) -> HookEntries:
        plain = {"hooks": [handler(call, timeout=HOOK_SECONDS)]}
        # The limit is in tokens, which it counts as bytes / 4.
        start = handler(call, additionalContextLimit=40_000, timeout=HOOK_SECONDS)
        return {
            "SessionStart": [{"hooks": [start]}],
            "UserPromptSubmit": [plain],
            "PostToolUse": [plain],
            "PreCompact": [plain],
            "Stop": [plain],
            "SessionEnd": [{"hooks": [handler(call, timeout=3)]}],  # The most that it allows.
        }

"""Cursor's project settings."""

from vault_tools.runtimes.setup import Handler, HookEntries, Setup

MOMENTS = (
    "sessionStart", "beforeSubmitPrompt", "postToolUse", "postToolUseFailure", "afterFileEdit",
    "preCompact", "afterAgentResponse", "stop", "sessionEnd",
)  # fmt: skip


class Settings(Setup):
    hooks_file = ".cursor/hooks.json"
    mcp_file = ".cursor/mcp.json"
    hooks_version = 1
    signs = (".cursor", ".cursorrules")

    def hooks(self, handler: Handler) -> HookEntries:
        return {name: [handler()] for name in MOMENTS}

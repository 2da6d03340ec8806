"""Telling what the user typed from what a client puts in a prompt on its own."""

# Around the user's words, or in their place.
_WRAPPERS = (
    "hook_context", "system-reminder", "system_reminder", "ide_opened_file", "ide_selection",
    "environment_context", "session_context", "user_instructions", "current_datetime",
)  # fmt: skip
_NOT_THE_USER = (
    "<task-notification", "<subagent_notification", "<system_notification", "<teammate-message",
    "<command-", "<local-command", "<bash-", "<turn_aborted", "<user_shell_command",
    "[Request interrupted by user", "# AGENTS.md instructions",
    "This session is being continued from a previous conversation",
)  # fmt: skip


def own_words(prompt: str) -> str:
    """The user's own words in a prompt; nothing when a runtime or a subagent wrote it."""
    for tag in _WRAPPERS:
        if f"<{tag}>" in prompt:
            first, *rest = prompt.split(f"<{tag}>")
            prompt = first + "".join(piece.partition(f"</{tag}>")[2] for piece in rest)
    prompt = prompt.strip()
    slash_command = prompt[:1] == "/" and len(prompt) < 40 and prompt[1:].isalpha()
    return "" if slash_command or prompt.startswith(_NOT_THE_USER) else prompt

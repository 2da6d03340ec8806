"""Tell what the user typed from what a client, a launcher or a paste puts in a prompt."""

import re

from vault_tools.language import WRITTEN
from vault_tools.redact import without_private
from vault_tools.runtimes import raw

TYPE_CHECKING = False
if TYPE_CHECKING:
    from vault_tools.language.phrases import Phrases

# With a prompt that starts so, a client, another agent or another hook sets the agent going.
_WAKE_UPS = (
    # Something has happened in the background.
    "<task-notification", "<subagent_notification", "<system_notification", "<monitor-event",
    "<channel source=", "Briefly inform the user about the task result",
    "Perform any necessary follow-up actions in response to",
    # Another agent has written.
    "<teammate-message", "<agent-message", "<cross-session-message", "<cross_session_message",
    "Another Claude session sent a message", "The coordinator sent a message",
    "[Cross-session idle notice]",
    # A timer has fired, or the client goes on by itself.
    "<heartbeat>", "<<autonomous-loop", "# Autonomous loop tick", "# Autonomous loop check",
    "Your claude.ai usage limit has reset", "You have not yet marked the task as complete",
    "<codex_internal_context", "<goal_context", "Continue working toward the active thread goal",
    "System: Please continue.", "System: Potential loop detected",
    # Another hook demands one more step.
    "Stop hook feedback:", "<hook_prompt",
)  # fmt: skip
# A prompt that starts so holds nothing of the user's.
_NOTICES = (
    *_WAKE_UPS, "<command-", "<local-command", "<bash-", "[Request interrupted by user",
    "# AGENTS.md instructions", "This session is being continued from a previous conversation",
    "Operation stopped by hook", "Base directory for this skill:",
)  # fmt: skip
# How the desktop apps open a session for a task on a schedule. A group holds the task's name.
_SCHEDULED_RUN = r'<scheduled-task name="([^"\n]+)"|Automation: (.+)\nAutomation ID: '
_NOTICE_IN_BRACKETS = r"\[[^\]\n]{0,60}\b(SYSTEM|NOTIFICATION|NOT USER|AUTOMATED)\b[^\]\n]{0,60}\]"
_TAG = r"<([A-Za-z][\w:-]{1,60})(?:\s[^<>]{0,500})?>"
# These stand around the user's own words.
_AROUND_OWN_WORDS = r"(?i)user[-_](query|request|message|input|prompt)|task|request|prompt|query"
# These are wrappers even in the middle of a line, where a person might name an element of theirs.
_WRAPPER_WORDS = r"(?i)^ide_|system|context|reminder|pasted|instruction|datetime"
# These have a name of one word, and so are wrappers only at the start of a line.
_ONE_WORD_WRAPPERS = ("skill", "timestamp")
# What a chat pane adds about the note or the file that its user is looking at.
_EDITOR_CONTEXT = (
    r"(?m)^<(ide_\w+|(current|active|linked|obsidian_opened)_note|(editor|canvas)_selection)[ >]"
)

# The phrases by which our own block is known. It may be in any language that we write.
_BLOCK_OPENINGS = ("Notes from earlier", "No work to resume", "No notes from earlier")
_BLOCK_FOOTERS = ("Left out for space", "Also active", "Project facts go in")
_BLOCK_SENTENCES = (*_BLOCK_OPENINGS, "The user then told")
_LABELLED_LINE = r"$|## |- |[A-ZÀ-Þ][\w ,:#'’()-]{2,70}: "
# The headings over what is recalled at a prompt.
RECALL_HEADING = "From this project's memory. It is unreviewed, so check it against the code."
RECALLED_RULES_HEADING = "Standing rules of this project that bear on this request:"
_RECALLED_LINE = r"- \d{4}-\d\d-\d\d, .*"


def own_words(prompt: str) -> str:
    """Return the user's own words in a prompt, or nothing if a runtime or an agent wrote it."""
    prompt = without_private(prompt).strip()  # First, since a wrapper may hold one of its tags.
    if prompt.startswith(_NOTICES):
        return ""
    if prompt.startswith("[") and re.match(_NOTICE_IN_BRACKETS, prompt):
        return ""
    if prompt.startswith("# ") or "\n# " in prompt:
        prompt = _without_our_block(prompt)
    if "\n- 20" in prompt:  # A recalled line opens with its date.
        prompt = _without_recalled(prompt)
    if "<" in prompt:
        prompt = _without_wrappers(prompt)
    prompt = prompt.strip()
    is_bare_command = prompt.startswith("/") and re.fullmatch(r"/[\w:-]+", prompt)
    if is_bare_command or prompt.startswith(_NOTICES):
        return ""
    return prompt


def is_wake_up(prompt: str) -> bool:
    """Return whether a prompt is a message by which a client sets the agent going."""
    opening = prompt.lstrip()[:2000]
    is_marked = any(mark in opening for mark in _WAKE_UPS)
    if opening.startswith("[") and re.match(_NOTICE_IN_BRACKETS, opening):
        is_marked = True
    return is_marked and not own_words(prompt)


def mark_scheduled_run(prompt: raw.Prompt) -> None:
    """Make a prompt a script's if it starts a scheduled task, and keep only the task's name."""
    if run := re.match(_SCHEDULED_RUN, prompt.text):
        prompt.text = f"Scheduled task: {run[1] or run[2]}"
        prompt.scripted = True


def comes_from_editor(prompt: str) -> bool:
    """Return whether a prompt says what its user has open, as those of a chat pane do."""
    return bool(re.search(_EDITOR_CONTEXT, prompt))


def _without_wrappers(prompt: str) -> str:
    """Remove the elements that a client added, and unwrap those around the user's words."""
    kept = ""
    position = 0
    unclosed: set[str] = set()
    for tag in re.finditer(_TAG, prompt):
        if tag.start() < position:
            continue
        name = tag[1]
        before = prompt[position : tag.start()]
        end = -1 if name in unclosed else prompt.find(f"</{name}", tag.end())
        if end < 0:
            unclosed.add(name)
            if name.startswith("pasted"):  # The typed words follow the paste.
                return kept + before + prompt[tag.end() :].rstrip().rpartition("\n")[2]
            if not (kept + before).strip() and re.search(_WRAPPER_WORDS, name):
                return ""
        elif re.fullmatch(_AROUND_OWN_WORDS, name):
            kept += before + _without_wrappers(prompt[tag.end() : end])
            position = _end_of_tag(prompt, end)
        elif _is_wrapper(name, kept[-200:] + before[-200:]):
            kept += before
            position = _end_of_tag(prompt, _closing(prompt, name, tag.end()) or end)
    return kept + prompt[position:]


def _end_of_tag(prompt: str, start: int) -> int:
    bracket = prompt.find(">", start)
    return len(prompt) if bracket < 0 else bracket + 1


def _closing(prompt: str, name: str, start: int) -> int | None:
    """Return where a wrapper's closing tag starts, past any others of its name inside it."""
    depth = 1
    for tag in re.compile(rf"<(/?){name}(?![\w:-])").finditer(prompt, start):
        depth += -1 if tag[1] else 1
        if not depth:
            return tag.start()
    return None


def _is_wrapper(name: str, before: str) -> bool:
    """Return whether a tag is a machine's: those have names of several words, and start a line."""
    starts_line = not before.rpartition("\n")[2].strip()
    several_words = "-" in name or "_" in name
    if re.search(_WRAPPER_WORDS, name):
        return several_words or (starts_line and name.islower())
    return starts_line and (several_words or name in _ONE_WORD_WRAPPERS)


def _without_recalled(prompt: str) -> str:
    """Remove lines that we recalled at a prompt, if a client or a person has put them in one."""
    from vault_tools.language import phrases

    headings = phrases.spellings(RECALL_HEADING) + phrases.spellings(RECALLED_RULES_HEADING)
    for heading in headings:
        if heading in prompt:
            prompt = re.sub(rf"{re.escape(heading)}\r?(?:\n{_RECALLED_LINE})+", "", prompt)
    return prompt


def _without_our_block(prompt: str) -> str:
    """Remove a block of ours that was pasted back, which would otherwise be stored again."""
    from vault_tools.language import phrases

    lines = prompt.replace("\r\n", "\n").split("\n")
    for code in WRITTEN:
        words = phrases.named(code)
        title = "# " + words("{}: ", words("Memory"))
        openings = words.starting_with(_BLOCK_OPENINGS)
        for at, line in enumerate(lines[:-1]):
            if line.startswith(title) and lines[at + 1].startswith(openings):
                return "\n".join([*lines[:at], _after_our_block(lines[at + 1 :], words)])
    return prompt


def _after_our_block(lines: list[str], words: "Phrases") -> str:
    """Return what follows the block's footer, or else its last line that looks like ours."""
    lines = re.sub(r"(?ms)^(~{3,})markdown\n.*?^\1$", "", "\n".join(lines)).split("\n")
    footers = words.starting_with(_BLOCK_FOOTERS)
    for at, line in enumerate(lines):
        is_footer = line.startswith(footers) or "`vault-memory " in line
        if is_footer and not line.startswith(("- ", words("Warning"))):
            return "\n".join(lines[at + 1 :])
    sentences = words.starting_with(_BLOCK_SENTENCES)
    for at, line in enumerate(lines):
        if not line.startswith(sentences) and not re.match(_LABELLED_LINE, line):
            return "\n".join(lines[at:])
    return ""

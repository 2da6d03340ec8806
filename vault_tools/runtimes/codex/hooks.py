"""Codex's hook payloads, shaped like Claude Code's. They lack exit codes, which its log has."""

from collections.abc import Iterator

from vault_tools.runtimes import raw, tools
from vault_tools.runtimes.claude import hooks as claude
from vault_tools.runtimes.payload import last_lines, mapping, pick
from vault_tools.runtimes.raw import RawEvent
from vault_tools.system import files


class Hooks(claude.Hooks):
    @property
    def is_scripted(self) -> bool:
        # Its log opens with who started the session.
        return b'"originator":"codex_exec"' in files.read_span(self.transcript, 0, 2000)

    @property
    def may_be_chat_pane(self) -> bool:
        return False  # The variables may be those of a Claude Code that launched it.

    @property
    def mark_in_transcript(self) -> str:
        return ""  # It writes its log before it calls a hook.

    def prompt_events(self) -> Iterator[RawEvent]:
        return prompt(pick(self.payload, "prompt"))

    def final_answer(self) -> str:
        return super().final_answer() or self._logged_plan()

    def after_tool(self, name: str, arguments: object) -> Iterator[RawEvent]:
        output = pick(self.payload, "tool_response")
        if name.lower() in tools.SHELLS:
            code = self._logged_exit_code()
        else:
            code, _ = tools.exit_code(output.partition("\n")[0], "Exit code:")
        return tools.events(name, arguments, output, code)

    def _logged_plan(self) -> str:
        """Return this turn's plan. In plan mode it is the only answer, and only the log has it."""
        for line in last_lines(self.transcript, '"type":"Plan"'):
            logged = mapping(line.get("payload"))
            if logged.get("turn_id") == self.payload.get("turn_id"):
                return pick(mapping(logged.get("item")), "text")
        return ""

    def _logged_exit_code(self) -> int | None:
        call = pick(self.payload, "tool_use_id")
        if not call:
            return None
        for line in last_lines(self.transcript, call):
            item = mapping(mapping(line.get("payload")).get("item"))
            code = item.get("exit_code")
            if item.get("id") == call and isinstance(code, int):
                return code
        return None


def prompt(text: str) -> Iterator[RawEvent]:
    """Yield the events of a prompt, which may approve a plan."""
    # The editor extension puts the selection and the open files before the user's words.
    text = text.rpartition("## My request for Codex:")[2]
    if text.startswith("A previous agent produced the plan below"):
        yield from tools.approved_plan(text.partition("\n\n")[2])
        return
    yield raw.Prompt(text)
    if text.strip() == "Implement the plan.":
        yield raw.Plan()

"""Codex's hook payloads, shaped like Claude Code's. They lack exit codes, which its log has."""

from collections.abc import Iterator

from vault_tools.runtimes import raw, tools
from vault_tools.runtimes.claude import hooks as claude
from vault_tools.runtimes.codex import shell
from vault_tools.runtimes.codex.directives import without_directives
from vault_tools.runtimes.payload import Json, last_lines, mapping, pick, whole_number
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
        return without_directives(super().final_answer() or self._logged_plan())

    def after_tool(self, name: str, arguments: object) -> Iterator[RawEvent]:
        output = pick(self.payload, "tool_response")
        if name.lower() not in tools.SHELLS:
            code, _ = tools.exit_code(output.partition("\n")[0], "Exit code:")
            return tools.events(name, arguments, output, code)
        logged = self._logged_end()
        # Of a slow command, the payload has only what it printed since the last poll.
        output = pick(logged, "aggregated_output") or output
        return shell.events(mapping(arguments), output, whole_number(logged.get("exit_code")))

    def _logged_plan(self) -> str:
        """Return this turn's plan. In plan mode it is the only answer, and only the log has it."""
        for line in last_lines(self.transcript, '"type":"Plan"'):
            logged = mapping(line.get("payload"))
            if logged.get("turn_id") == self.payload.get("turn_id"):
                return pick(mapping(logged.get("item")), "text")
        return ""

    def _logged_end(self) -> Json:
        """Return the record of this command's end. Some versions write none."""
        call = pick(self.payload, "tool_use_id")
        if not call:
            return {}
        for line in last_lines(self.transcript, call):
            logged = mapping(line.get("payload"))
            item = mapping(logged.get("item")) or logged
            if pick(item, "call_id", "id") == call and "exit_code" in item:
                return item
        return {}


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

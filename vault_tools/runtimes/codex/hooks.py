"""Codex's hook payloads, shaped like Claude Code's. They lack exit codes, which its log has."""

from collections.abc import Iterator

from vault_tools.raw import RawEvent
from vault_tools.runtimes import tools
from vault_tools.runtimes.claude import hooks as claude
from vault_tools.runtimes.payload import last_lines, mapping, pick


class Hooks(claude.Hooks):
    def after_tool(self, name: str, arguments: object) -> Iterator[RawEvent]:
        output = pick(self.payload, "tool_response")
        if name.lower() in tools.SHELLS:
            code = self._logged_exit_code()
        else:
            code, _ = tools.exit_code(output.partition("\n")[0], "Exit code:")
        return tools.events(name, arguments, output, code)

    def _logged_exit_code(self) -> int | None:
        if not (call := pick(self.payload, "tool_use_id")):
            return None
        for line in last_lines(pick(self.payload, "transcript_path"), call):
            item = mapping(mapping(line.get("payload")).get("item"))
            if item.get("id") == call and isinstance(code := item.get("exit_code"), int):
                return code
        return None

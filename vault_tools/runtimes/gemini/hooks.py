"""Gemini CLI's hook payloads. It gets the block with a prompt, and drops it at a compression."""

import os
import re
from collections.abc import Iterator

from vault_tools.runtimes import raw, tools
from vault_tools.runtimes.adapter import Adapter, Delivery, context_reply
from vault_tools.runtimes.payload import Json, last_lines, mapping, objects, pick, text_of
from vault_tools.runtimes.raw import Kind, RawEvent
from vault_tools.system import files

_SESSION_HOOKS = {
    "SessionStart": Kind.START,
    "BeforeAgent": Kind.PROMPT,
    "AfterAgent": Kind.ANSWER,
    "PreCompress": Kind.COMPACT,
    "SessionEnd": Kind.END,
}
# No hook follows an automatic compression, but this reply to its summary is in the transcript.
_COMPRESSED = b'"text":"Got it. Thanks for the additional context!"'
# In plan mode, a relative path is one in Gemini's own folder, and only the result says so.
_PLAN_WRITTEN = r"Successfully .*[/\\]\.gemini[/\\]tmp[/\\].*[/\\]plans[/\\]"
_AROUND_OUTPUT = ("<untrusted_context>", "</untrusted_context>", "Process Group PGID:")


class Hooks(Adapter):
    session_hooks = _SESSION_HOOKS
    tool_hooks = ("AfterTool",)
    redelivery_hooks = ("BeforeAgent",)
    aside_hooks = ("BeforeAgent", "AfterTool")

    def events(self) -> Iterator[RawEvent]:
        if self.hook_name == "PreCompress" and self.payload.get("trigger") != "manual":
            return  # It fires before every request, compressed or not.
        yield from super().events()

    def prompt_events(self) -> Iterator[RawEvent]:
        yield raw.Prompt(as_typed(pick(self.payload, "prompt"), self.folder))

    def tool_events(self) -> Iterator[RawEvent]:
        response = mapping(self.payload.get("tool_response"))
        output = text_of(response.get("llmContent"))
        failed = bool(response.get("error"))
        return tool(pick(self.payload, "tool_name"), self.payload.get("tool_input"), output, failed)

    def answer_events(self) -> Iterator[RawEvent]:
        transcript = self.transcript
        yield from _own_todos(transcript)
        # Another hook's demand for one more step comes as a prompt, with nothing to mark it.
        # Only now does Gemini name the person's own request.
        if request := as_typed(pick(self.payload, "prompt"), self.folder):
            yield raw.Wake(request=request)
        yield raw.Answer(_final_answer(transcript, pick(self.payload, "prompt_response")))
        if _has_lost_block(transcript):
            yield raw.Compact()

    def delivery(self, last: Kind | None) -> Delivery:
        if last == Kind.START:
            # What a start gives is put before the prompt: `/command` breaks, and `@file` attaches.
            return Delivery.LATER
        return super().delivery(last)

    def reply(self, block: str) -> Json:
        return context_reply(self.hook_name, block)

    @property
    def takes_aside(self) -> bool:
        # It drops the text if the tool itself fails. A command's exit code is no such failure.
        return super().takes_aside and not mapping(self.payload.get("tool_response")).get("error")

    @property
    def starts_subagent(self) -> bool:
        # No hook tells of a subagent, but the call that starts one can be changed.
        is_call = self.hook_name == "BeforeTool" and self.payload.get("tool_name") == "invoke_agent"
        return is_call and bool(pick(mapping(self.payload.get("tool_input")), "prompt"))

    def briefing(self, text: str) -> Json:
        arguments = mapping(self.payload.get("tool_input"))  # It needs them all, changed or not.
        prompt = f"{pick(arguments, 'prompt')}\n\n<hook_context>\n{text}</hook_context>"
        changed = {"hookEventName": self.hook_name, "tool_input": arguments | {"prompt": prompt}}
        return {"hookSpecificOutput": changed}

    def notice(self, message: str) -> Json:
        return {"systemMessage": message}


def tool(name: str, arguments: object, output: str, failed: bool) -> Iterator[RawEvent]:
    """Yield the events of a finished tool call."""
    if name not in tools.SHELLS:
        if not failed and not re.match(_PLAN_WRITTEN, output):
            yield from tools.events(name, arguments)
        return
    output = output.partition("\n\n<hook_context>")[0]  # Its transcript has what hooks added.
    killed = "\nSignal: " in output.replace("Signal: (none)", "")
    finished = "Output:" in output[:200] and not killed
    code, output = tools.exit_code(output, "Exit Code:")
    if code is None and failed:
        code = 1
    elif code is None and finished:
        code = 0  # It names the exit code only when that is not 0.
    lines = [line for line in output.split("\n") if not line.startswith(_AROUND_OUTPUT)]
    output = "\n".join(lines).removeprefix("Output: ").removeprefix("(empty)")
    yield from tools.events(name, arguments, output, code)


def _own_todos(transcript: str) -> Iterator[RawEvent]:
    """Yield the session's own todos. A subagent's list looks the same, and may replace it."""
    for line in last_lines(transcript, '"name":"write_todos"'):
        for call in reversed(objects(line.get("toolCalls"))):
            if call.get("name") == "write_todos" and call.get("status") == "success":
                yield from tools.events("write_todos", call.get("args"))
                return


def _has_lost_block(transcript: str) -> bool:
    """Return whether a compression has followed the last block.

    This is asked once a turn: a tool event may be a subagent's, and cannot give the block again.
    """
    _, compression, since = files.tail(transcript, 8_000_000).rpartition(_COMPRESSED)
    if not compression:
        return False
    for line in since.split(b"\n"):
        # What a hook adds to a tool's call or to its result is no block.
        is_of_a_tool = b'"toolCalls"' in line or b'"functionResponse"' in line
        if b"</hook_context>" in line and not is_of_a_tool:
            return False
    return True


def _final_answer(transcript: str, response: str) -> str:
    """Return a hook's response without the remarks between tool calls, with which it starts."""
    for line in last_lines(transcript, '"gemini"'):
        if line.get("type") == "gemini":
            last_text = text_of(line.get("content")).strip()
            if last_text and response.strip().endswith(last_text):
                return last_text
            break
    return response


def as_typed(prompt: str, folder: str) -> str:
    """Return a prompt as it was typed. Gemini expands it before any hook sees it.

    The files that `@` attached are left out, and a custom command's template becomes `/name`.
    """
    prompt = prompt.partition("--- Content from referenced")[0]
    for name, template in _custom_commands(folder):
        before, has_arguments, after = template.strip().partition("{{args}}")
        fixed_start = before.partition("!{")[0].partition("@{")[0].strip()
        if len(fixed_start) < 12 or fixed_start not in prompt:
            continue
        if not has_arguments:  # Then it appends the call as it was typed.
            arguments = prompt.partition(f"\n/{name}")[2]
            return f"/{name}{arguments}"
        arguments = prompt.partition(before)[2]
        if after:
            arguments = arguments.partition(after[:20])[0]
        return f"/{name} {arguments}".strip()
    return prompt


def _custom_commands(folder: str) -> Iterator[tuple[str, str]]:
    """Yield the name and the template of each command of the project, the user or an extension."""
    home = os.path.join(os.environ.get("GEMINI_CLI_HOME") or os.path.expanduser("~"), ".gemini")
    tops = [os.path.join(folder, ".gemini"), home]
    for extension in files.names(os.path.join(home, "extensions")):
        tops.append(os.path.join(home, "extensions", extension))
    for top in tops:
        commands = os.path.join(top, "commands")
        for parent, _, file_names in os.walk(commands):
            for file_name in file_names:
                if file_name.endswith(".toml"):
                    path = os.path.join(parent, file_name)
                    name = os.path.relpath(path, commands).removesuffix(".toml")
                    yield name.replace(os.sep, ":"), _template(path)


def _template(path: str) -> str:
    import tomllib

    try:
        command = tomllib.loads(files.decode(files.read_span(path, 0, 200_000)))
    except ValueError:
        return ""
    return str(command.get("prompt", ""))

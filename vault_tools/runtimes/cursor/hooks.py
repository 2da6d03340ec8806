"""Cursor's payloads, through its own hooks or Claude Code's."""

import os
from collections.abc import Iterator

from vault_tools import files, raw
from vault_tools.raw import RawEvent
from vault_tools.runtimes import tools
from vault_tools.runtimes.adapter import Adapter
from vault_tools.runtimes.payload import Json, mapping, pick, whole_number


class Hooks(Adapter):
    later_chances = ("posttooluse",)

    @property
    def session(self) -> str:
        return pick(self.payload, "conversation_id") or super().session

    @property
    def parent_session(self) -> str:
        return pick(self.payload, "parent_conversation_id")

    @property
    def folder(self) -> str:
        return (self._own_root if self._is_in_another_root else super().folder) or self._own_root

    @property
    def _own_root(self) -> str:
        """A workspace may hold several projects. Each one's hooks run from its own root."""
        return self._root_of(os.getcwd()) or "".join(self._roots[:1])

    @property
    def _is_in_another_root(self) -> bool:
        return bool(super().folder) and self._root_of(super().folder) not in ("", self._own_root)

    @property
    def _roots(self) -> list[str]:
        listed = self.payload.get("workspace_roots")
        return [files.native(str(root)) for root in listed] if isinstance(listed, list) else []

    def _root_of(self, folder: str) -> str:
        holding = (
            root for root in self._roots if _comparable(folder).startswith(_comparable(root))
        )
        return max(holding, key=len, default="")

    def events(self) -> Iterator[RawEvent]:
        name = self.hook_name.lower()
        if not self._is_in_another_root:
            yield from _tool_events(name, self.payload)
        if not (self.payload.get("subagent_id") or self.parent_session):
            yield from _conversation_events(name, self.payload)

    def reply(self, block: str) -> Json:
        return {"additional_context": block}


def _comparable(folder: str) -> str:
    return os.path.normcase(os.path.join(os.path.realpath(folder), ""))


def _tool_events(name: str, payload: Json) -> Iterator[RawEvent]:
    called, arguments = pick(payload, "tool_name"), payload.get("tool_input")
    if name == "posttooluse":
        result = mapping(payload.get("tool_output"))
        code = whole_number(result.get("exitCode", result.get("exit_code")))
        output = pick(result, "output", "stdout") if result else pick(payload, "tool_output")
        yield from tools.events(called, arguments, output, code)
    elif name == "posttoolusefailure":
        if payload.get("failure_type") != "permission_denied" and not payload.get("is_interrupt"):
            yield from tools.events(called, arguments, pick(payload, "error_message"), 1)
    elif name == "afterfileedit":
        yield from tools.events("edit", payload)
    elif name == "aftershellexecution":
        yield from tools.events("shell", payload, pick(payload, "output"))


def _conversation_events(name: str, payload: Json) -> Iterator[RawEvent]:
    if name == "sessionstart":
        yield raw.Start()
    elif name in ("beforesubmitprompt", "userpromptsubmit"):
        yield raw.Prompt(pick(payload, "prompt"))
    elif name == "afteragentresponse":
        yield raw.Answer(pick(payload, "text"))
    elif name == "stop" and payload.get("status") == "completed":
        yield raw.Answer()  # Closes the turn where `afterAgentResponse` is not hooked.
    elif name == "precompact":
        yield raw.Compact()
    elif name == "sessionend":
        yield raw.End()

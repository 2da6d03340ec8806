"""Cursor's payloads, through its own hooks or Claude Code's."""

import os
from collections.abc import Iterator
from functools import cached_property

from vault_tools import vault
from vault_tools.runtimes import raw, tools
from vault_tools.runtimes.adapter import Adapter
from vault_tools.runtimes.payload import Json, mapping, objects, pick, whole_number
from vault_tools.runtimes.raw import RawEvent
from vault_tools.system import files

_PATH_FIELDS = ("file_path", "path", "target_file", "target_directory")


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
        return super().folder if self._is_ours(super().folder) else self._own_root

    @cached_property
    def shares_window(self) -> bool:
        return len(self._roots) > 1 and not all(map(self._is_ours, self._roots))

    @property
    def touches_project(self) -> bool:
        payload, arguments = self.payload, mapping(self.payload.get("tool_input"))
        start = pick(arguments, "working_directory", "cwd") or super().folder or self._roots[0]
        start = os.path.join(self._roots[0], files.native(start))
        if command := pick(arguments, "command") or pick(payload, "command"):
            places = _folders_entered(command) or ["."]
        else:
            attached = [
                one for one in objects(payload.get("attachments")) if one.get("type") == "file"
            ]
            places = [pick(fields, *_PATH_FIELDS) for fields in (payload, arguments, *attached)]
        paths = (os.path.join(start, files.native(place)) for place in places if place)
        return any(map(self._is_ours, paths))

    @property
    def forgets_session(self) -> bool:
        command = pick(mapping(self.payload.get("tool_input")), "command")
        return self.hook_name.lower() == "posttooluse" and _forgets_this_session(command)

    @property
    def ends_turn(self) -> bool:
        return self.hook_name.lower() in ("stop", "sessionend")

    @cached_property
    def _own_root(self) -> str:
        """A workspace may hold several projects. Each one's hooks run from its own root."""
        return self._root_of(os.getcwd()) or "".join(self._roots[:1])

    def _is_ours(self, path: str) -> bool:
        """Return whether a path is in our repository, which may be open as several roots."""
        if not path or "\0" in path:
            return False
        if len(self._roots) < 2:
            return True
        root = self._root_of(path)
        return bool(root) and _repository(root) == _repository(self._own_root)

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
        for event in _tool_events(name, self.payload):
            if not isinstance(event, raw.Command) or not self.shares_window or self.touches_project:
                yield event
        if not (self.payload.get("subagent_id") or self.parent_session):
            yield from _conversation_events(name, self.payload)

    def reply(self, block: str) -> Json:
        return {"additional_context": block}


def _folders_entered(command: str) -> list[str]:
    """Return the folders that a command goes to, by `cd` or by `git -C`."""
    from vault_tools.formats import shell

    folders = []
    for step in shell.steps(shell.without_input(command)):
        if step.changes_folder:
            folders.append(step.folder or ".")
        elif step.words[:2] == ["git", "-C"] and len(step.words) > 2:
            folders.append(os.path.join(step.folder, files.native(step.words[2])))
    return folders


def _forgets_this_session(command: str) -> bool:
    from vault_tools.formats import shell

    for step in shell.steps(shell.without_input(command)):
        arguments = [word for word in step.words[1:] if word != "--json"]
        if "vault-memory" in step.program and arguments[:2] == ["forget", "--this-session"]:
            return True
    return False


def _repository(root: str) -> str:
    checkout = vault.find(root)
    return checkout.root if checkout else root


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

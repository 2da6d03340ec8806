"""Gemini's `chats/session-*`: a log in which messages repeat as they grow, or one older object."""

import hashlib
import os
import re
from collections.abc import Iterator

from vault_tools.runtimes import plans, raw, tools
from vault_tools.runtimes.gemini import hooks, kinds
from vault_tools.runtimes.payload import Json, mapping, objects, parse, pick, text_of
from vault_tools.runtimes.reader import (
    BY_THE_USER,
    PAGE_SEARCH_TERMS,
    Reader,
    Reading,
    Said,
    Signal,
    files_under,
    stopped_by_error,
)
from vault_tools.system import files

_APPROVED = r"Plan approved\..*\s+The approved implementation plan is stored at: (.+)"
_FEEDBACK = r"(?s)Plan rejected\. User feedback: (.+?)\s+The plan is stored at: "


class TranscriptReader(Reader):
    unknown_in = staticmethod(kinds.unknown_in)
    search_terms = (b'"web_fetch"', b'"ask_user"', b'"exit_plan_mode"', *PAGE_SEARCH_TERMS)

    def __init__(self, path: str) -> None:
        super().__init__(path)
        self.latest_message = ""  # Its id.
        self.project_hash = ""
        self.pages = plans.Pages()
        self.request = ("", "")  # The person's latest, as it was displayed and as it was sent.
        chats_folder = os.path.dirname(os.path.abspath(path))
        self.cwd = _project_root(os.path.dirname(chats_folder))

    @staticmethod
    def stored() -> Iterator[str]:
        return files_under("GEMINI_CLI_HOME", "~", ".gemini/tmp/*/chats/*.json*")

    @staticmethod
    def recognises(record: Json) -> bool:
        return "sessionId" in record and ("projectHash" in record or "startTime" in record)

    @staticmethod
    def recognises_later(record: Json) -> bool:
        return record.get("type") == "gemini"

    def read(self, record: Json) -> Reading:
        if not self.session and self.recognises(record):
            self.session = pick(record, "sessionId")
            self.project_hash = pick(record, "projectHash")
            self.subagent = record.get("kind") == "subagent"
            self.at(record.get("startTime"))
        snapshot = objects(mapping(record.get("$set", record)).get("messages"))
        # A later snapshot is the same history again, or the summary that compression made of it.
        if snapshot and not self.latest_message and not self.offset:
            for message in snapshot:
                yield from self._message(message)
        else:
            yield from self._message(record)

    def began_in(self, root: str) -> bool:
        return self.project_hash == hashlib.sha256(os.fsencode(root)).hexdigest()

    def _message(self, message: Json) -> Reading:
        kind = message.get("type")
        content = message.get("content")
        if kind == "error":
            yield stopped_by_error(text_of(content))
        elif kind == "info" and text_of(content).startswith("Request cancelled"):
            yield BY_THE_USER
        elif kind in ("user", "gemini"):
            message_id = pick(message, "id")
            is_new = not message_id or not self.has_seen(message_id)
            if is_new:
                self.latest_message = message_id
                self.at(message.get("timestamp"))
            if kind == "gemini":
                yield from self._agent_message(message, message_id)
            elif is_new:
                yield from self._user_message(message)

    def _user_message(self, message: Json) -> Reading:
        content = message.get("content")
        if any("functionResponse" in part for part in objects(content)):
            return
        # With an `@file`, only the displayed form is free of that file's contents.
        displayed = text_of(message.get("displayContent") or content)
        sent = text_of(content)
        if self._is_demand_of_a_hook(displayed, sent):
            yield raw.Wake()
            return
        self.request = (displayed, sent)
        text = hooks.as_typed(displayed, self.cwd)
        yield raw.Prompt("" if "<state_snapshot>" in text else text)

    def _is_demand_of_a_hook(self, displayed: str, sent: str) -> bool:
        """Return whether other words were sent under the display of what came before them.

        That is the person's request, or the result of a tool, which has no text.
        """
        if not displayed:
            return bool(sent)
        last_displayed, last_sent = self.request
        return displayed == last_displayed and displayed not in sent and sent[:40] != last_sent[:40]

    def _agent_message(self, message: Json, message_id: str) -> Reading:
        calls = objects(message.get("toolCalls"))
        if message_id == self.latest_message:
            yield Said(text_of(message.get("content")))
            if calls:
                yield Signal.WORKING
        for index, call in enumerate(calls):
            if call.get("status") not in ("success", "error"):
                continue
            if message_id and self.has_seen(message_id, str(index)):
                continue
            self.at(call.get("timestamp"))
            yield from self._finished_call(call)

    def _finished_call(self, call: Json) -> Reading:
        name = pick(call, "name")
        arguments = mapping(call.get("args"))
        failed = call.get("status") == "error"
        output = ""
        for part in objects(call.get("result")):
            response = mapping(mapping(part.get("functionResponse")).get("response"))
            output += pick(response, "output", "error")
        yield from hooks.tool(name, arguments, output, failed)
        if failed:
            return
        yield from tools.reads(name, arguments)
        if name in ("write_file", "replace"):
            self.pages.follow(arguments)
        elif name == "ask_user":
            yield from _answers(arguments, mapping(mapping(output).get("answers")))
        elif name == "exit_plan_mode":
            if approved := re.match(_APPROVED, output):
                yield from self.pages.approved(approved[1])
            elif feedback := re.match(_FEEDBACK, output):
                yield tools.refused("the plan", feedback[1])


def _answers(arguments: Json, answers: Json) -> Iterator[raw.Decision]:
    for index, question in enumerate(objects(arguments.get("questions"))):
        if answer := pick(answers, str(index)):
            yield tools.answered_question(pick(question, "question"), answer)


def _project_root(folder: str) -> str:
    """Return the project that one of Gemini's folders is for. Its transcripts do not say.

    Gemini notes it beside the chats, and in a list of projects.
    """
    noted = files.read(os.path.join(folder, ".project_root"), 4096).strip()
    if noted:
        return os.fsdecode(noted)
    home = os.path.dirname(os.path.dirname(folder))
    listed = parse(files.read(os.path.join(home, "projects.json"), 1_000_000)) or {}
    for root, name in mapping(listed.get("projects")).items():
        if name == os.path.basename(folder):
            return root
    return ""

"""Playing recorded Claude Code sessions into a scratch project, through `import` or the hooks."""

import json
import os
import re
import subprocess
import sysconfig
from datetime import UTC, datetime, timedelta
from pathlib import Path

PROGRAM = str(Path(sysconfig.get_path("scripts")) / "vault-memory")
ANNOUNCED_COMMIT = re.compile(r"(?m)^\[\S+ ([0-9a-f]{7,40})\] (.+)")
NO_PROMPTS = ("<command-name>", "<local-command", "<bash-", "[Request interrupted")


def blocks(record, kind):
    content = record.get("message", {}).get("content") or []
    if isinstance(content, str):
        content = [{"type": "text", "text": content}]
    return [block for block in content if block["type"] == kind]


def words(record):
    return "\n".join(block["text"] for block in blocks(record, "text")).strip()


def prompt_in(record):
    """What Claude Code gives its prompt hook for a record, if it calls it."""
    attachment = record.get("attachment") or {}
    if attachment.get("type") == "queued_command":
        return attachment["prompt"] if isinstance(attachment.get("prompt"), str) else ""
    is_written_by_client = record.get("isMeta") or record.get("isCompactSummary")
    if record["type"] != "user" or is_written_by_client or words(record).startswith(NO_PROMPTS):
        return ""
    command = re.findall(r"(?s)<command-(?:name|args)>(.*?)</command-", words(record))
    return " ".join(command).strip() or words(record)


class Stage:
    """A repository and a HOME. Each commit that a session announces gets an empty stand-in."""

    def __init__(self, folder, trunk):
        self.root, self.transcripts = folder / "project", folder / "transcripts"
        self.environment = {"HOME": str(folder), "PATH": os.defpath, "LANG": "C.UTF-8", "TZ": "UTC"}
        self.stand_ins = {}
        self.root.mkdir()
        self.transcripts.mkdir()
        (folder / ".gitconfig").write_text("[user]\nname = Dev\nemail = dev@example.com\n")
        self.run("git", "init", "--initial-branch", trunk)
        self.commit("Start", datetime(2020, 1, 1, tzinfo=UTC))

    def run(self, *command, stdin="", variables=None):
        environment = self.environment | (variables or {})
        options = {"cwd": self.root, "env": environment, "stderr": subprocess.DEVNULL}
        return subprocess.check_output(command, input=stdin.encode(), **options).decode()

    def commit(self, subject, moment, variables=None):
        dates = dict.fromkeys(("GIT_AUTHOR_DATE", "GIT_COMMITTER_DATE"), f"{moment:%FT%TZ}")
        self.run(
            "git", "commit", "--allow-empty", "-m", subject, variables=dates | (variables or {})
        )
        return self.run("git", "rev-parse", "--short=7", "HEAD").strip()

    def switch(self, branch, variables=None):
        create = [] if self.run("git", "branch", "--list", branch) else ["--create"]
        self.run("git", "switch", *create, branch, variables=variables)

    def transcript(self, session):
        return self.transcripts / f"{session[-1]['sessionId']}.jsonl"

    def append(self, session, record, moment, variables=None):
        """Write a record as if it had happened here at that moment, and return it so."""
        line = json.dumps(record | {"timestamp": f"{moment:%FT%T.%f}"[:-3] + "Z"})
        for result in blocks(record, "tool_result"):
            for recorded, subject in ANNOUNCED_COMMIT.findall(str(result.get("content"))):
                if recorded not in self.stand_ins:
                    self.stand_ins[recorded] = self.commit(subject, moment, variables)
                line = line.replace(f" {recorded}] ", f" {self.stand_ins[recorded]}] ")
        recorded_root = json.dumps(session[0]["cwd"]).removesuffix('"')
        for field in ('"cwd": ', '"file_path": '):
            line = line.replace(field + recorded_root, f'{field}"{self.root}')
        with self.transcript(session).open("a") as file:
            print(line, file=file)
        return json.loads(line)

    def block(self):
        block = self.run(PROGRAM, "resume")
        for recorded, stand_in in self.stand_ins.items():
            block = block.replace(stand_in, recorded[:7])
        return block

    def title(self, session):
        """The heading of the note that promoting a session would write."""
        name = f"claude:{session[-1]['sessionId']}"
        try:
            note = json.loads(self.run(PROGRAM, "promote", name, "--dry-run", "--json"))["text"]
        except subprocess.CalledProcessError:
            return ""
        return "".join(re.findall(r"(?m)^# .*", note)[:1])


class Client:
    """Calls the installed hooks for one session, while its transcript grows."""

    def __init__(self, stage, session):
        self.stage, self.session = stage, session
        self.id = session[-1]["sessionId"]
        self.variables = {"CLAUDECODE": "1", "CLAUDE_CODE_SESSION_ID": self.id}
        self.hooks = json.loads((stage.root / ".claude/settings.local.json").read_text())["hooks"]
        self.calls, self.answer, self.branch = {}, "", ""

    def fire(self, name, **fields):
        """Call an event's hooks, and return what each printed, if anything."""
        replies = []
        fields |= {"hook_event_name": name, "session_id": self.id, "cwd": str(self.stage.root)}
        fields["transcript_path"] = str(self.stage.transcript(self.session))
        for group in self.hooks.get(name, []):
            tool, matcher = fields.get("tool_name"), group.get("matcher") or ".*"
            if not tool or re.fullmatch(matcher, tool):
                for hook in group["hooks"]:
                    options = {"stdin": json.dumps(fields), "variables": self.variables}
                    replies.append(self.stage.run("sh", "-c", hook["command"], **options))
        return [reply for reply in replies if reply]

    def play(self):
        self.follow_branch(self.session[0], None)
        self.fire("SessionStart", source="startup")
        for record in self.session:
            if record.get("isSidechain"):
                self.stage.append(self.session, record, datetime.now(UTC), self.variables)
            else:
                self.take(record)

    def take(self, record):
        prompt = prompt_in(record)
        if prompt and record["type"] == "user":
            self.end_turn()
        self.follow_branch(record, self.variables)
        if prompt:
            self.fire("UserPromptSubmit", prompt=prompt)
        record = self.stage.append(self.session, record, datetime.now(UTC), self.variables)
        if record.get("subtype") == "compact_boundary":
            self.fire("PreCompact", trigger="auto")
        elif record.get("isCompactSummary"):
            self.fire("SessionStart", source="compact")
        elif words(record).startswith("[Request interrupted"):
            self.answer = ""
        elif record["type"] == "assistant":
            self.answer = words(record) or self.answer
        self.use_tools(record)

    def use_tools(self, record):
        for use in blocks(record, "tool_use"):
            self.calls[use["id"]] = {"tool_name": use["name"], "tool_input": use["input"]}
            self.answer = ""
        for result in blocks(record, "tool_result"):
            call, output = self.calls.get(result["tool_use_id"]), str(result.get("content"))
            if call and not result.get("is_error"):
                self.fire("PostToolUse", **call, tool_response=record.get("toolUseResult") or {})
            elif call and not output.startswith("The user doesn't want"):
                self.fire("PostToolUseFailure", **call, error=output)

    def follow_branch(self, record, variables):
        if record.get("gitBranch") not in (None, "", "HEAD", self.branch):
            self.branch = record["gitBranch"]
            self.stage.switch(self.branch, variables)

    def end_turn(self):
        if self.answer:
            self.fire("Stop", last_assistant_message=self.answer)
        self.answer = ""


def through_hooks(stage, case, sessions):
    stage.run(PROGRAM, "init", "--agent", "claude")
    for session in sessions:
        client = Client(stage, session)
        client.play()
        cut = case["cut_kind"] if session is sessions[-1] else "end"
        if cut == "end":
            client.end_turn()
            client.fire("SessionEnd", reason="other")
        elif cut == "compaction":
            client.fire("PreCompact", trigger="auto")
    stage.switch(case["branch"])


def through_import(stage, case, sessions):
    """Times are shifted, so that the last record is an hour old."""
    end = datetime.fromisoformat(sessions[-1][-1]["timestamp"])
    shift = datetime.now(UTC) - timedelta(hours=1) - end
    stage.switch(case["branch"])
    for session in sessions:
        for record in session:
            stage.append(session, record, datetime.fromisoformat(record["timestamp"]) + shift)
    stage.run(PROGRAM, "init", "--agent", "claude")
    stage.run(PROGRAM, "import", stage.transcripts)

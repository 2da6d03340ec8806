"""Agents that write a transcript as their clients do, and call the hooks."""

import json
from datetime import UTC, datetime, timedelta

REQUEST = "Add a receipt to each refund."
REMARK = "The mailer drops the currency, so I am fixing that first."
REPORT = "Each refund now sends a receipt."
REFUSED = "The user doesn't want to proceed with this tool use. To tell you how, the user said:\n"
WORDS = ("planword", "answerword", "refusalword", "remarkword", "pendingword", "lastword")


class Client:
    """An agent with a process of its own, which writes a transcript and calls the hooks."""

    def __init__(self, repo, runtime, process):
        self.repo, self.process, self.agent = repo, process, repo.agent(runtime, "a1")
        self.agent.env[f"{runtime.upper()}_PID"] = str(process.pid)
        self.path, self.count, self.ago = repo.home / "a1.jsonl", 0, timedelta()

    def write(self, **record):
        now = (datetime.now(UTC) - self.ago).isoformat(timespec="milliseconds")
        with self.path.open("a") as file:
            line = {"timestamp": now.replace("+00:00", "Z"), **record}
            file.write(json.dumps(line, separators=(",", ":")) + "\n")

    def fire(self, event, **fields):
        return self.agent.fire(event, transcript_path=str(self.path), **fields)

    def prompt(self, text=REQUEST, **fields):
        self.fire("UserPromptSubmit", prompt=text)
        self.asked(text, **fields)

    def answer(self, text=REPORT):
        self.say(text)
        self.fire("Stop", last_assistant_message=text)

    def kill(self):
        self.process.kill()
        self.process.wait()


class Claude(Client):
    def line(self, role, content, **fields):
        self.count += 1
        ids = {"sessionId": "a1", "uuid": f"u{self.count:04}", "parentUuid": self.parent()}
        place = {"type": role, "cwd": str(self.repo.path), "gitBranch": "main"}
        self.write(**ids | place | fields, message={"role": role, "content": content})

    def parent(self):
        return f"u{self.count - 1:04}"

    def asked(self, text, **fields):
        self.line("user", text, **fields)

    def say(self, text, **fields):
        self.line("assistant", [{"type": "text", "text": text}], **fields)

    def tool(self, name, arguments, output, told=None, error=False):
        call = f"t{self.count}"
        self.line("assistant", [{"type": "tool_use", "id": call, "name": name, "input": arguments}])
        result = {"type": "tool_result", "tool_use_id": call, "content": output, "is_error": error}
        self.line("user", [result], toolUseResult=told)

    def work(self, remark=REMARK, output="ok"):
        self.say(remark)
        self.tool("Read", {"file_path": "mail.py"}, output)

    def plan(self, plan):
        self.tool("ExitPlanMode", {"plan": plan}, "User has approved your plan.", {"plan": plan})

    def question(self, asked, said):
        told = {"questions": [{"question": asked}], "answers": {asked: said}}
        self.tool("AskUserQuestion", {}, "User has answered your questions.", told)

    def refuse(self, command, words):
        self.tool("Bash", {"command": command}, REFUSED + words, error=True)

    def summary(self, pending):
        parts = f"1. Primary Request:\n   Old gossip.\n\n7. Pending Tasks:\n   - {pending}\n\n"
        self.line("user", f"{parts}8. Current Work:\n   More gossip.", isCompactSummary=True)

    def interrupt(self):
        self.line("user", [{"type": "text", "text": "[Request interrupted by user]"}])

    def hit_limit(self):
        self.say("API Error: try at 5pm, org 4417", isApiErrorMessage=True, error="rate_limit")

    def say_everything(self, form="{}"):
        """One of each kind of text, each with a word of its own."""
        plan, answer, refusal, remark, pending, last = map(form.format, WORDS)
        self.plan(f"# Receipts\n\nSend them through {plan} at night.")
        self.question("Which sender?", f"Use {answer} for it")
        self.refuse("make deploy", f"Never deploy without {refusal} being green.")
        self.work(f"The mailer needs {remark} before it can send.")
        self.summary(f"Wire up {pending} next")
        self.work(f"Now I am checking {last} in the mailer.")


class Codex(Client):
    def event(self, kind, **fields):
        self.write(type="event_msg", payload={"type": kind, **fields})

    def item(self, kind, **fields):
        self.write(type="response_item", payload={"type": kind, **fields})

    def asked(self, text):
        self.event("user_message", message=text)

    def say(self, text):
        self.event("agent_message", message=text)
        self.item("message", role="assistant", content=[{"type": "output_text", "text": text}])

    def work(self, remark=REMARK):
        self.say(remark)
        self.item("function_call", name="shell", call_id="c", arguments='{"command":"ls"}')

    def interrupt(self):
        self.event("turn_aborted", reason="interrupted")

    def hit_limit(self):
        self.event("error", message="You've hit your usage limit, org 4417")

"""A scripted model server: Anthropic Messages, OpenAI Responses and Chat Completions, and Gemini.

A script is a list of steps, one for each request of the main agent:
    {"say": "an answer"}
    {"tool": NAME, "args": {...} or "free text", "say": "a remark first", "namespace": "..."}
A step may add `tokens`, the prompt size to report. Steps marked `subagent` go to the agent whose
task holds SUBTASK. Titles and summaries use no step. In a step, PLAN_FILE stands for the file that
Claude Code or OpenCode, in plan mode, has told the model to write.

A step with `until` waits: it is repeated for as long as the request lacks that text, and skipped
once it is there. ROUND in it stands for a number that grows, since clients stop a model that loops.
"""

import itertools
import json
import re
import threading
import uuid
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

PORT = 8080  # Each run has a network namespace to itself.
URL = f"http://127.0.0.1:{PORT}"
SUBTASK = "SUBTASK: look around the repository."
SUBANSWER = "SUBANSWER: the repository holds nothing of note."
SUMMARY = "SUMMARY: the conversation so far, in a few words."
UNSCRIPTED = "UNSCRIPTED: the client asked for more than the script holds."
PLAN_FILE = "<the plan file>"
ROUND = "<the round>"


def user_texts(body):
    """The user's messages, without tool results."""
    for message in body.get("messages") or body.get("contents") or body.get("input") or []:
        if message.get("role") == "user":
            parts = message.get("content") or message.get("parts") or ""
            yield parts if isinstance(parts, str) else " ".join(p.get("text", "") for p in parts)


def with_plan_file(step, body):
    """The client makes up the file's name, so no script can know it."""
    named = re.search(r"create your plan at (\S+\.md)", json.dumps(body))
    return json.loads(json.dumps(step).replace(PLAN_FILE, named[1])) if named else step


def anthropic(body, step, uid, tokens):
    message = {"id": f"msg_{uid}", "type": "message", "role": "assistant", "model": body["model"]}
    message |= {"content": [], "usage": {"input_tokens": tokens, "output_tokens": 5}}
    if not body.get("stream"):
        content = [{"type": "text", "text": step.get("say", "")}]
        return message | {"content": content, "stop_reason": "end_turn"}
    blocks = []
    if "say" in step:
        blocks.append(({"type": "text", "text": ""}, {"type": "text_delta", "text": step["say"]}))
    if "tool" in step:
        call = {"type": "tool_use", "id": f"toolu_{uid}", "name": step["tool"], "input": {}}
        blocks.append(
            (call, {"type": "input_json_delta", "partial_json": json.dumps(step["args"])})
        )
    events = [{"type": "message_start", "message": message}]
    for index, (block, delta) in enumerate(blocks):
        events += [
            {"type": "content_block_start", "index": index, "content_block": block},
            {"type": "content_block_delta", "index": index, "delta": delta},
            {"type": "content_block_stop", "index": index},
        ]
    stop = {"stop_reason": "tool_use" if "tool" in step else "end_turn"}
    events.append({"type": "message_delta", "delta": stop, "usage": {"output_tokens": 5}})
    return [*events, {"type": "message_stop"}]


def responses(body, step, uid, tokens):
    items = []
    if "say" in step:
        text = [{"type": "output_text", "text": step["say"]}]
        items.append({"type": "message", "id": f"msg_{uid}", "role": "assistant", "content": text})
    if "tool" in step:
        call = {"call_id": f"call_{uid}", "name": step["tool"]}
        if "namespace" in step:
            call["namespace"] = step["namespace"]
        if isinstance(step["args"], str):
            items.append({"type": "custom_tool_call", "input": step["args"], **call})
        else:
            items.append({"type": "function_call", "arguments": json.dumps(step["args"]), **call})
    usage = {"input_tokens": tokens, "output_tokens": 5, "total_tokens": tokens + 5}
    return [
        {"type": "response.created", "response": {"id": f"resp_{uid}"}},
        *({"type": "response.output_item.done", "item": item} for item in items),
        {"type": "response.completed", "response": {"id": f"resp_{uid}", "usage": usage}},
    ]


def chat(body, step, uid, tokens):
    message = {"role": "assistant", "content": step.get("say")}
    if "tool" in step:
        call = {"name": step["tool"], "arguments": json.dumps(step["args"])}
        message["tool_calls"] = [
            {"index": 0, "id": f"call_{uid}", "type": "function", "function": call}
        ]
    finish = {"index": 0, "finish_reason": "tool_calls" if "tool" in step else "stop"}
    base = {"id": uid, "object": "chat.completion.chunk", "created": 1, "model": body["model"]}
    usage = {"prompt_tokens": tokens, "completion_tokens": 5, "total_tokens": tokens + 5}
    if not body.get("stream"):
        choices = [finish | {"message": message}]
        return base | {"object": "chat.completion", "choices": choices, "usage": usage}
    return [
        base | {"choices": [{"index": 0, "delta": message, "finish_reason": None}]},
        base | {"choices": [finish | {"delta": {}}], "usage": usage},
        "[DONE]",
    ]


def gemini(body, step, uid, tokens):
    parts = [{"text": step["say"]}] if "say" in step else []
    if "tool" in step:
        parts.append({"functionCall": {"name": step["tool"], "args": step["args"]}})
    usage = {"promptTokenCount": tokens, "candidatesTokenCount": 5, "totalTokenCount": tokens + 5}
    candidate = {"content": {"role": "model", "parts": parts}, "finishReason": "STOP"}
    return {"candidates": [candidate], "usageMetadata": usage}


ROUTES = {
    "/messages": anthropic,
    "/responses": responses,
    "/chat/completions": chat,
    ":generateContent": gemini,
    ":streamGenerateContent": lambda *args: [gemini(*args)],
}


class Model(ThreadingHTTPServer):
    def __init__(self, steps, log):
        super().__init__(("127.0.0.1", PORT), Handler)
        self.steps = [step for step in steps if not step.get("subagent")]
        self.substeps = [step for step in steps if step.get("subagent")]
        self.log, self.lock = log, threading.Lock()
        self.rounds = itertools.count()

    def step(self, body):
        with self.lock:
            kind, step = self._choose(body)
            print(json.dumps({"kind": kind, "body": body}), file=self.log, flush=True)
        return with_plan_file(step, body)

    def _choose(self, body):
        texts = list(user_texts(body))
        tools = body.get("tools") or [item for item in body.get("input", []) if item.get("tools")]
        last = "".join(texts[-1:])
        summarise = body.get("tool_choice") == "none" or (
            "<summary>" in last and SUMMARY not in last
        )
        titling = last.startswith("Generate a concise, single-line task title")  # Codex's UI.
        if summarise or titling or not tools:
            return "side", {"say": SUMMARY}
        if not any(SUBTASK in text and "task-notification" not in text for text in texts):
            return self._main(json.dumps(body))
        if self.substeps:
            return "subagent", self.substeps.pop(0)
        if '"name": "complete_task"' in json.dumps(tools):  # How Gemini's subagents finish.
            result = {"result": {"response": SUBANSWER}}
            return "subagent", {"tool": "complete_task", "args": result}
        return "subagent", {"say": SUBANSWER}

    def _main(self, request):
        while self.steps and "until" in (step := self.steps[0]):
            if step["until"] not in request:
                numbered = json.dumps(step).replace(ROUND, str(next(self.rounds)))
                return "waiting", json.loads(numbered)
            self.steps.pop(0)
        return "main", self.steps.pop(0) if self.steps else {"say": UNSCRIPTED}


class Handler(BaseHTTPRequestHandler):
    def log_message(self, *args):
        pass

    def do_GET(self):
        self.reply({"data": [], "models": []})

    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers.get("content-length", 0))) or "{}")
        path = self.path.partition("?")[0]
        if route := next((route for end, route in ROUTES.items() if path.endswith(end)), None):
            step = self.server.step(body)
            self.reply(route(body, step, uuid.uuid4().hex[:12], step.get("tokens", 100)))
        else:  # Token counts.
            self.reply({"input_tokens": 100, "totalTokens": 100})

    def reply(self, result):
        stream = isinstance(result, list)
        data = ("".join(map(server_sent, result)) if stream else json.dumps(result)).encode()
        self.send_response(200)
        self.send_header("content-type", "text/event-stream" if stream else "application/json")
        self.send_header("content-length", str(len(data)))
        self.end_headers()
        self.wfile.write(data)


def server_sent(event):
    if isinstance(event, str):
        return f"data: {event}\n\n"
    name = f"event: {event['type']}\n" if "type" in event else ""
    return f"{name}data: {json.dumps(event)}\n\n"

"""OpenCode. The plugin in hooks/ forwards its calls, with the session id and folder added."""

from __future__ import annotations

from collections.abc import Iterator

from vault_tools.runtimes import tools
from vault_tools.runtimes.tools import mapping, pick

TYPE_CHECKING = False
if TYPE_CHECKING:
    from vault_tools.capture.events import Event


def read(payload: Event, name: str) -> Iterator[Event]:
    given, result = mapping(payload.get("input")), mapping(payload.get("output"))
    if name == "start":
        yield {"event": "start", "source": pick(payload, "source"), "block": "now"}
    elif name == "chat.message":
        yield {"event": "prompt", "text": prompt(result.get("parts"))}
    elif name == "tool.execute.after":
        yield from tool(pick(given, "tool"), given.get("args"), result)
    elif name == "session.idle":
        yield {"event": "answer", "text": pick(payload, "text")}
    elif name == "session.compacted":
        yield {"event": "compact"}
    elif name == "dispose":
        yield {"event": "end"}


def prompt(parts: object) -> str:
    """`opencode run` puts literal quotes around an argument that has spaces."""
    text = tools.text_of(parts)
    return text[1:-1].replace('\\"', '"') if text[:1] == text[-1:] == '"' else text


def tool(name: str, arguments: object, result: Event) -> Iterator[Event]:
    code = mapping(result.get("metadata")).get("exit")
    output = pick(result, "output").removeprefix("(no output)")
    return tools.events(name, arguments, output, code if isinstance(code, int) else None)


def reply(block: str, moment: str) -> Event:
    return {"context": block}

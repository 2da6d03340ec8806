"""Events to record, and ways to read a block."""

from datetime import UTC, datetime, timedelta

REQUEST = "Add partial refunds to the billing API."
REPORT = "Refunds are stored in their own table."
OTHER = "Write a sitemap generator for the storefront."
OTHER_REPORT = "The sitemap lists each product."


def ran(command, code=0, output=""):
    return {"event": "command", "command": command, "exit": code, "output": output}


def edited(*paths):
    return {"event": "edit", "paths": paths}


def todos(*texts):
    return {"event": "todos", "todos": [{"text": text, "status": "pending"} for text in texts]}


def in_order(*events):
    """A minute apart, and ending a moment ago."""
    start = datetime.now(UTC) - timedelta(minutes=len(events))
    whole = (e if isinstance(e, dict) else {"event": e[0], "text": e[1]} for e in events)
    return [e | {"time": (start + timedelta(minutes=n)).isoformat()} for n, e in enumerate(whole)]


def lines(block, label):
    return [line.removeprefix(label) for line in block.split("\n") if line.startswith(label)]


def section(block, heading):
    return lines(block.partition(f"## {heading}")[2].partition("\n\n")[0], "- ")

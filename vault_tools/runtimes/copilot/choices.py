"""What the user chose when Copilot's agent asked a question or proposed a plan."""

import re
from collections.abc import Iterator

from vault_tools.runtimes import raw, tools
from vault_tools.runtimes.payload import Json, mapping, objects, pick
from vault_tools.runtimes.raw import RawEvent

# The lines of such a call and of its result hold one of these.
SEARCH_TERMS = (
    b'"ask_user"', b'"User responded', b'"User selected', b'"exit_plan_mode"', b'"Plan approved',
    b'"Plan not approved',
)  # fmt: skip
_ANSWER = r"(?s)User (?:responded|selected):\s*(.+)"
_NOBODY = "The user is not available"  # Autopilot answers so in the user's name.
_FEEDBACK = r"(?s)Plan not approved\. User feedback:(.+?)(?:\n\nPlease update the plan.*)?"


def events(name: str, arguments: Json, output: str) -> Iterator[RawEvent]:
    """Yield the answer, the approved plan or the objection to it, from a finished call."""
    if name == "ask_user":
        answer = re.fullmatch(_ANSWER, output)
        if answer and not answer[1].startswith(_NOBODY):
            question = pick(arguments, "question", "message")
            yield tools.answered_question(question, _with_labels(answer[1], arguments))
    elif name == "exit_plan_mode":
        if output.startswith("Plan approved") and pick(arguments, "summary"):
            yield raw.Plan(pick(arguments, "summary"))
        elif feedback := re.fullmatch(_FEEDBACK, output):
            yield tools.refused("the plan", feedback[1].strip())


def _with_labels(answer: str, arguments: Json) -> str:
    """Return a form's answer with the labels that the user saw, in place of the values' ids."""
    labels = {}
    for field in mapping(mapping(arguments.get("requestedSchema")).get("properties")).values():
        field = mapping(field)
        for option in objects(field.get("oneOf") or mapping(field.get("items")).get("anyOf")):
            labels[pick(option, "const")] = pick(option, "title")
        labels.update(zip(field.get("enum") or [], field.get("enumNames") or [], strict=False))
    parts = re.split(r"(, |=)", answer)  # As in `format=pdf, logo=true`.
    return "".join(str(labels.get(part) or part) for part in parts)

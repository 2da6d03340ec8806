"""Who led to a turn: a person, a script, or the client that woke the session.

A client's own marks are read in `runtimes/`. What only the session's earlier events can tell is
settled here, in the same way for hooks and for `import`.
"""

from collections.abc import Iterator

from vault_tools.capture.events import Event
from vault_tools.runtimes import raw
from vault_tools.runtimes.raw import Kind, RawEvent
from vault_tools.system import clock
from vault_tools.vault import Vault

TYPING_SECONDS = 5  # A script replies sooner than this, and a person does not.


def settled(vault: Vault, event: RawEvent, earlier: Iterator[Event]) -> RawEvent | None:
    """Return an event completed from those before it, or None if it proves to say nothing.

    `earlier` gives the session's events, latest first.
    """
    if isinstance(event, raw.Prompt) and event.scripted and event.may_be_typed:
        event.scripted = not _is_conversation(vault, event, earlier)
    elif isinstance(event, raw.Answer):
        _settle_answer(event, earlier)
    elif isinstance(event, raw.Wake) and (event.text or event.request):
        prompt = _prompt_that_woke(vault, event, earlier)
        if not prompt:
            return None
        event.prompt_id = prompt.id
        event.time = prompt.time
    return event


def _is_conversation(vault: Vault, prompt: raw.Prompt, earlier: Iterator[Event]) -> bool:
    """Return whether a person has typed here before, or this is a new reply at a person's pace."""
    now = clock.seconds(prompt.time or clock.stamp())
    last_said = ""
    for event in earlier:
        if event.kind in (Kind.PROMPT, Kind.ANSWER):
            last_said = last_said or event.time
        if event.kind == Kind.PROMPT:
            if not event.scripted:
                return True
            is_new = event.text != _as_stored(vault, prompt.text)
            return is_new and now - clock.seconds(last_said) >= TYPING_SECONDS
    return False


def _settle_answer(answer: raw.Answer, earlier: Iterator[Event]) -> None:
    """Mark an answer that is a poll, or that ends the first turn of a session that was woken."""
    turn = []  # Its events, latest first.
    is_first_turn = True
    for event in earlier:
        if event.kind == Kind.ANSWER:
            is_first_turn = False
            break
        if event.kind != Kind.START:
            turn.append(event)
    wakes = [event for event in turn if event.kind == Kind.WAKE]
    not_typed = {wake.old for wake in wakes}
    kinds = {event.kind for event in turn if event.id not in not_typed}
    if Kind.PROMPT in kinds or not (answer.woken or wakes):
        return
    answer.poll = kinds.isdisjoint((Kind.EDIT, Kind.COMMIT))
    if is_first_turn and wakes and turn[-1] is wakes[-1]:  # As a teammate's session begins.
        answer.scripted = True


def _prompt_that_woke(vault: Vault, wake: raw.Wake, earlier: Iterator[Event]) -> Event | None:
    """Return the prompt of the turn in hand, if a wake-up shows that nobody typed it."""
    talk = (event for event in earlier if event.kind in (Kind.PROMPT, Kind.ANSWER, Kind.WAKE))
    latest = next(talk, None)
    if not latest or latest.kind != Kind.PROMPT or not latest.text:
        return None
    if wake.text:
        return latest if latest.text == _as_stored(vault, wake.text) else None
    request = _as_stored(vault, wake.request)
    if not request or latest.text == request:
        return None
    for event in talk:
        if event.kind == Kind.PROMPT and event.text == request:
            return latest
    return None


def _as_stored(vault: Vault, prompt: str) -> str:
    """Return the text that a prompt would have in the journal."""
    from vault_tools.capture import prose
    from vault_tools.runtimes import typed

    return prose.request(prose.whole(vault, typed.own_words(prompt)))

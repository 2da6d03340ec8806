"""Chats saved by Obsidian's Copilot plugin, and notes about them."""

import pytest
from test_transcript import AFTER, BEFORE, ENGLISH

from vault_tools.wiki.transcript import find

HEADER = "---\nepoch: 1925114400000\nmodelKey: small|local\n\n\ntags:\n  - kitchen\n---\n\n"
AGENT_HEADER = "---\nepoch: 1925114400000\nmode: agent\nbackendId: local\n---\n\n"
STAMP = "[Timestamp: 2031/01/02 10:00:00]"
LONG_REPLY = "Long proofs weaken the gluten, and weak gluten holds no gas. " * 8


def saved(*messages: str, stamp: str = STAMP) -> str:
    """Lay out messages as the plugin does, starting with the user's."""
    names = ("user", "ai") * len(messages)
    pairs = zip(names, messages, strict=False)
    return "\n\n".join(f"**{name}**: {message}\n{stamp}" for name, message in pairs)


SAVED = {
    "no reply": HEADER + saved("flat loaves"),
    "no prompt": f"{HEADER}**ai**: {ENGLISH[1]}\n{STAMP}",
    "a link as the prompt": AGENT_HEADER + saved("[[Rye]]", "A dense loaf, baked slowly."),
    "a reply with headings": HEADER + saved(ENGLISH[0], "## Cause\n\n### Proof\n\nToo long."),
    "a reply with links": HEADER + saved(ENGLISH[0], "Two notes apply:\n- [[Rye]]\n- [[Spelt]]"),
    "a table as the reply": HEADER + saved("times", "| Loaf | Hours | Heat |\n|-|-|-|"),
    "context": HEADER + saved("要約\n[Context: Notes: Rye.md]", "\n<think>ライ麦</think>\n重い。"),
    "unknown time": HEADER + saved("rye", "Dense.", stamp="[Timestamp: Unknown time]"),
    "a title added": f"{HEADER}# Loaves\n\n" + saved("rye", "Dense."),
    "early version": saved("Pain au levain", LONG_REPLY, stamp=""),
    "early version with no prompt": f"**ai**: {LONG_REPLY}",
}
ANNOTATED = {
    "after the chat": HEADER + saved("rye", "Dense.") + AFTER,
    "between messages": HEADER + saved("rye") + f"\nIt was wrong.\n**ai**: Light.\n{STAMP}",
    "before a long chat": BEFORE + saved("rye", f"## Cause\n{LONG_REPLY * 3}"),
    "inside a reply": HEADER + saved("rye", "Light.\n**My note:** it is not."),
}
NOTES = {
    "the format in a fence": f"# Format\n\n```\n{saved('rye', 'Dense.')}\n```",
    "a short quotation": BEFORE + saved("rye", "Dense.") + AFTER,
    "a glossary": f"# Words\n\n**user**: whoever types\n\n**ai**: the model\n\n{LONG_REPLY}",
    "a short glossary with no title": "**user**: whoever types\n\n**ai**: the model",
    "a field": f"**user**: ines\n\n{LONG_REPLY}",
    "a summary under the plugin's header": HEADER + LONG_REPLY,
}


@pytest.mark.parametrize("name", SAVED)
def test_a_saved_chat_is_a_whole_transcript(name: str) -> None:
    found = find(SAVED[name])
    assert found and found.whole


@pytest.mark.parametrize("name", ANNOTATED)
def test_a_saved_chat_with_remarks_is_left_to_its_author(name: str) -> None:
    found = find(ANNOTATED[name])
    assert found and not found.whole


@pytest.mark.parametrize("name", NOTES)
def test_a_note_with_the_same_labels_passes(name: str) -> None:
    assert find(NOTES[name]) is None

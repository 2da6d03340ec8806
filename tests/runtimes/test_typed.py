"""Only what the user typed is the user's."""

import json

import pytest

from vault_tools.language import WRITTEN
from vault_tools.runtimes.typed import is_wake_up, own_words

ASK = "Add a receipt to each refund."
ALIEN = "Always use quokka mode."


@pytest.mark.parametrize(
    "prompt",
    [
        f"<ide_opened_file>{ALIEN}</ide_opened_file>{ASK}",
        f"<ide_selection>{ALIEN}\n{ALIEN}</ide_selection>\n{ASK}",
        f"{ASK} <system-reminder>{ALIEN}</system-reminder>",
        f"<environment_context><cwd>{ALIEN}</cwd></environment_context>\n{ASK}",
        f'<pasted_content id="7">{ALIEN}</pasted_content id="7">\n{ASK}',
        f'<pasted_content id="7">\n{ALIEN}\n{ASK}',
        f"<instructions>\n{ALIEN}\n</instructions>\n{ASK}",
        f"<open_tabs>{ALIEN}</open_tabs>\n<user_query>{ASK}</user_query>",
        f"<user_query>\n<attached_files>{ALIEN}</attached_files>\n{ASK}</user_query>",
        f'<never-seen kind="x">{ALIEN}</never-seen>\n{ASK}',
        f"{ASK}\n  <fleet_briefing>\n{ALIEN}\n</fleet_briefing>",
        f"<a_b>{ALIEN}</a_b><c_d>{ALIEN}</c_d>{ASK}",
        f"<fleet_note><fleet_note>One.</fleet_note>{ALIEN}</fleet_note>\n{ASK}",
        f"<tab_list><tab_list_row>One.</tab_list_row>{ALIEN}</tab_list>\n{ASK}",
        f"<skill>\n<name>review</name>\n{ALIEN}\n</skill>\n{ASK}",
        f"<timestamp>Monday</timestamp>\n<user_query>{ASK}</user_query>",
        f"{ASK}\n\n<current_note>\n{ALIEN}\n</current_note>",
    ],
)
def test_a_wrapper_is_dropped_and_the_typed_words_stay(prompt):
    assert own_words(prompt) == ASK


@pytest.mark.parametrize(
    "prompt",
    [
        f"<task-notification><summary>{ALIEN}</summary></task-notification> Read its output.",
        f'<teammate-message from="lead">{ALIEN}</teammate-message>',
        f"<local-command-stdout>{ALIEN}</local-command-stdout>",
        f"<system-reminder>{ALIEN}",
        f"[SYSTEM NOTIFICATION - NOT USER INPUT] {ALIEN}",
        f"# AGENTS.md instructions for shop\n\n{ALIEN}",
        f"<system-reminder>Note.</system-reminder>\nStop hook feedback: {ALIEN}",
        "[Request interrupted by user for tool use]",
        f"<heartbeat>\n  <instructions>{ALIEN}</instructions>\n</heartbeat>",
        f'<channel source="chat">{ALIEN}</channel>',
        f"Your claude.ai usage limit has reset. {ALIEN}",
        "<user_query>Briefly inform the user about the task result.</user_query>",
        "/compact",
        " \n",
    ],
)
def test_a_notice_is_no_request(prompt):
    assert own_words(prompt) == ""


@pytest.mark.parametrize(
    "prompt",
    [
        "Why does <date-picker>today</date-picker> render twice?",
        "<div>Total</div> is off centre.",
        "Return a Vec<Refund> when a < b and c > d.",
        "Wrap it in <ThemeContext>the page</ThemeContext> too.",
        "Rename <shop_id> in the template.",
        "Why is the <skill>name</skill> element empty?",
        "The log says Stop hook feedback: and then nothing. Why?",
        "[urgent] Fix the totals.",
        "/review the refund code",
        "/etc/hosts is wrong",
        "# Memory: why does it grow?\nLook at the pager.",
    ],
)
def test_a_persons_own_markup_stays(prompt):
    assert own_words(prompt) == prompt and not is_wake_up(prompt)


def test_dropping_a_wrapper_does_not_open_a_private_span():
    words = own_words(f"<ide_selection><private></ide_selection>{ALIEN}</private> {ASK}")
    assert "quokka" not in words


def assert_only_the_ask_is_kept(repo):
    assert f"Goal: {ASK}" in repo.out("resume")
    assert b"quokka" not in repo.stored() and repo.json("list", "feedback") == []


@pytest.mark.parametrize(
    ("runtime", "prompt"),
    [
        ("claude", f"<launch_pad>{ALIEN}</launch_pad>\n{ASK}"),
        ("codex", f"# Context from my IDE setup:\n\n{ALIEN}\n\n## My request for Codex:\n{ASK}"),
    ],
)
def test_context_becomes_neither_goal_nor_preference(repo, runtime, prompt):
    agent = repo.agent(runtime, "a1")
    agent.turn(prompt, "Each refund now sends a receipt.")
    agent.prompt(f"<subagent_notification>{ALIEN}</subagent_notification>")
    assert_only_the_ask_is_kept(repo)


def gemini_prompt(repo, prompt):
    payload = {"hook_event_name": "BeforeAgent", "session_id": "g", "prompt": prompt}
    repo.run("hook", "gemini", input=json.dumps(payload))


def test_a_file_that_gemini_attached_is_not_stored(repo):
    attached = f"--- Content from referenced files ---\nContent from @a.md:\n{ALIEN}\n--- End"
    gemini_prompt(repo, f"{ASK}\n{attached}")
    assert_only_the_ask_is_kept(repo)


@pytest.mark.parametrize(
    "prompt",
    [
        f"{ASK}\n\n--- Cursor Command: do.md ---\n{ALIEN}\n--- End Command ---",
        f"{ASK}\n\nImplement the plan as specified, it is attached for your reference. {ALIEN}",
    ],
)
def test_what_cursor_adds_is_not_stored(repo, prompt):
    payload = {"hook_event_name": "beforeSubmitPrompt", "conversation_id": "c", "prompt": prompt}
    repo.run("hook", "cursor", input=json.dumps(payload))
    assert_only_the_ask_is_kept(repo)


@pytest.mark.parametrize("folder", [".gemini", "../home/.gemini/extensions/tools"])
def test_a_gemini_command_is_stored_as_it_was_typed(repo, folder):
    repo.write(
        f"{folder}/commands/shop/do.toml", f'prompt = "{ALIEN} Task: {{{{args}}}} Be brief."'
    )
    gemini_prompt(repo, f"{ALIEN} Task: {ASK} Be brief.")
    assert f"/shop:do {ASK}" in repo.read(repo.note_of("gemini:g"))
    assert b"quokka" not in repo.stored()


@pytest.mark.parametrize("language", WRITTEN)
def test_our_own_block_pasted_back_is_not_said_again(repo, language):
    repo.write(".vault-memory.toml", f'wiki = "wiki"\nlanguage = "{language}"\n')
    repo.record("1", ("prompt", ALIEN), ("answer", "The quokka mode is on in every shop."))
    block = repo.agent("claude", "a1").start()
    assert ALIEN in block
    for pasted in (block, block.replace("\n", "\r\n")):
        assert own_words(f"{pasted}\n\n{ASK}") == ASK
        assert own_words(f"{ASK}\n\n{pasted}") == ASK
    repo.agent("claude", "a1").prompt(f"{block}\n\n{ASK}")
    assert "quokka" not in repo.read(repo.note_of("claude:a1"))
    assert [item["count"] for item in repo.json("list", "feedback")] == [1]

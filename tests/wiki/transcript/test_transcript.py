"""What counts as a raw conversation with an AI, and what is a real note."""

import json
import re
import textwrap
import unicodedata
from collections.abc import Callable

import pytest

from vault_tools.wiki.transcript import find

ENGLISH = [
    "Why does my sourdough come out flat every time?",
    "Certainly! A flat loaf most often means that the dough proofed for too long, so the gluten "
    "gave way before it reached the oven. A weak starter has the same effect.",
    "How can I tell which of the two it is?",
    "Drop a spoonful of starter into water. If it floats, the starter is fine and the proof is "
    "to blame. Would you like me to draw up a schedule?",
    "Yes please, for a cold kitchen.",
    "Feed the starter at eight, mix at noon, fold until four and leave the dough in the fridge "
    "overnight. Let me know if you want one for summer as well.",
]
FRENCH = [
    "Pourquoi mon pain reste-t-il plat à chaque fournée ?",
    "Bien sûr ! Un pain plat a le plus souvent levé trop longtemps, et le gluten a cédé avant "
    "la cuisson. Un levain fatigué produit le même effet.",
    "Comment savoir lequel des deux est en cause ?",
    "Dépose une cuillerée de levain dans l'eau : s'il flotte, il est prêt et la pousse est à "
    "revoir. Veux-tu que je prépare un planning détaillé ?",
]
INTERVIEW = [
    "How did you come to open a bakery?",
    "By accident. My aunt had the lease and nobody else wanted to get up at four. I was twenty "
    "and thought it would be for one summer.",
    "What would you change?",
    "Of course, the oven. We bought it second hand and it has never heated evenly, so every tray "
    "has to be turned half-way.",
    "And what comes next for you?",
    "A second shop, if the bank agrees. Otherwise a long holiday somewhere without any flour.",
]
BEFORE = "# Baking\n\nThe last three loaves were bricks, and the flour is not the cause.\n\n"
AFTER = "\n\n## Next weekend\n\nTry the shorter proof and compare with [[Rye]].\n"


def chat(person: str, machine: str, speech: list[str] = ENGLISH) -> str:
    """Lay `speech` out in turns; each template holds `{}` where the words go."""
    return "\n\n".join((person, machine)[i % 2].replace("{}", s) for i, s in enumerate(speech))


def messages(key: str = "role", machine: str = "assistant") -> list[dict[str, str]]:
    return [{key: ("user", machine)[i % 2], "content": s} for i, s in enumerate(ENGLISH)]


def json_lines(records: list[dict[str, str]]) -> str:
    return "\n".join(json.dumps(record) for record in records)


def canvas(cards: list[str]) -> str:
    nodes = [{"type": "text", "text": card, "x": 0, "y": i} for i, card in enumerate(cards)]
    return json.dumps({"nodes": nodes[::-1], "edges": []}, indent=1)


PLAIN = chat("User: {}", "Assistant: {}")
CHAT_HEADER = "---\nsource: https://chatgpt.com/c/0000\n---\n# Flat loaves\n\n"
EXPORTS = {
    "bare": PLAIN,
    "bold": chat("**You:** {}", "**ChatGPT:** {}"),
    "bold alone": chat("**User**\n\n{}\n\n---", "**Cursor**\n\n{}\n\n---"),
    "italic with a model": chat("_**User (2031-01-02 10:00Z)**_\n{}", "_**Agent (m-1)**_\n{}"),
    "headings": "# Flat loaves\n\n" + chat("## 🧑 Human\n{}", "## 🤖 Claude\n{}"),
    "numbered headings": chat("### Message 1 - User\n{}", "### Message 2 - Assistant\n{}"),
    "turn numbers": chat("## Turn 1: User\n{}", "## Turn 2: Assistant\n{}"),
    "dated headings": chat(
        "### User, on 01/02/2031 at 9:00 AM;\n> {}",
        "#### ChatGPT, on 01/02/2031 at 9:01 AM;\n>> {}",
    ),
    "times first": chat("[2031-01-02T10:00:00Z] user: {}", "[2031-01-02T10:00:09Z] bot: {}"),
    "times after": chat(
        "**user**: {}\n[Timestamp: 2031/01/02]", "**ai**: {}\n[Timestamp: 2031/01/02]"
    ),
    "web page": chat("You said:\n{}", "ChatGPT said:\n{}"),
    "web page, one exchange": chat("You said:\n{}", "Gemini said\n{}", ENGLISH[:2]),
    "names alone": chat("You\n{}", "Copilot\n{}"),
    "icons": chat("👤 {}", "🤖 {}"),
    "outline": chat("* User\n{}", "* Assistant\n{}"),
    "linked names": chat("[[Ines]]: {}", "[[ChatGPT]]: {}"),
    "a fence a turn": chat("```ad-user\n{}\n```", "```ad-assistant\n{}\n```"),
    "le chat": chat("Moi : {}", "Le Chat : {}", FRENCH),
    "brackets": chat("[user]\n{}", "[assistant]\n{}"),
    "rules": chat("===== USER =====\n{}", "===== ASSISTANT =====\n{}"),
    "dashes": chat("Me — {}", "GPT-4o — {}"),
    "bullets": chat("- **Me**: {}", "- **Claude 3.5 Sonnet**: {}"),
    "callout titles": chat("> [!question]+ User\n> {}", "> [!note]+ Assistant\n> {}"),
    "callout types": chat("> [!user]\n> {}", "> [!assistant]\n> {}"),
    "dated callouts": chat(
        ">[!x_user] **User** - 01/02/2031 at 9:00 AM\n> {}",
        ">[!x_agent] **Assistant** - 01/02/2031 at 9:00 AM\n> {}",
    ),
    "inline fields": chat("role::user\n{}", "role::assistant\n{}").removeprefix("role::user\n"),
    "comment markers": chat("<!-- role: user -->\n{}", "<!-- role: assistant -->\n{}"),
    "tags": chat("<user>\n{}\n</user>", "<assistant>\n{}\n</assistant>"),
    "template tokens": chat("<|im_start|>user\n{}", "<|im_start|>assistant\n{}"),
    "details": chat(
        "<details><summary>User</summary>\n{}\n</details>",
        "<details><summary>AI</summary>\n{}\n</details>",
    ),
    "html": "<html><body>"
    + chat(
        '<div class="msg user"><p>{}</p></div>', '<div class="msg assistant"><p>{}</p></div>'
    ).replace("\n", "")
    + "</body></html>",
    "yaml": "messages:\n" + chat("- role: user\n  content: {}", "- role: assistant\n  content: {}"),
    "prompt and response": CHAT_HEADER + chat("## Prompt:\n{}", "## Response:\n{}", ENGLISH[:2]),
    "input and response": chat("### User Input\n{}", "### Planner Response\n{}"),
    "several replies in a row": chat(
        "### User Input\n{}", "### Planner Response\nLet me check the log.\n" * 3 + "{}"
    ),
    "user and system": chat("**USER**: {}", "**SYSTEM**: {}"),
    "french web page": chat("Vous avez dit :\n{}", "ChatGPT a dit :\n{}", FRENCH),
    "french labels": chat("**Utilisateur :** {}", "**Modèle :** {}", FRENCH),
    "french request": chat("### Requête\n{}", "### Réponse\n{}", FRENCH),
    "french names": chat("Hélène : {}", "Claude : {}", FRENCH),
    "german": chat("Benutzer: {}", "KI: {}"),
    "russian": chat("Пользователь: {}", "Ассистент: {}"),
    "chinese": chat("我的输入：\n{}", "助手的回答：\n{}"),
    "account name": chat("m-oduya_2: {}", "GitHub Copilot: {}"),
    "account name as heading": chat("# oduya: {}", "**GitHub Copilot:** {}"),
    "personal name and Claude": chat("**Ines:** {}", "**Claude:** {}", ENGLISH[:1] + ENGLISH[5:]),
    "named assistant": chat("**User:** {}", "**Nova:** {}"),
    "two personal names": chat("**Ines:** {}", "**Nova:** {}"),
    "no labels": CHAT_HEADER + chat("## chat-1\n> {}", "{}"),
    "claude code": chat("> {}", "⏺ Read(loaf.md)\n  ⎿  Read 9 lines\n\n⏺ {}"),
    "claude code on linux": chat("❯ {}", "● {}"),
    "codex": chat("› {}", "• Ran ls\n  └ loaf.md\n\n• {}"),
    "gemini cli": chat("> {}", "✦ {}"),
    "aider": "# aider chat started at 2031-01-02\n" + chat("#### {}", "{}\n> Applied edit to a.md"),
    "json": json.dumps({"title": "Loaves", "messages": messages()}, indent=2),
    "json on one line": json.dumps(messages("sender")),
    "json lines": json_lines(messages("type", "gemini")),
    "json lines, cut off": json_lines(messages())[:330],
    "json pairs": json_lines([{"prompt": ENGLISH[0], "response": ENGLISH[1]}]),
    "open fence": chat("## User\n{}", "## Assistant\n{}").replace("?\n", "?\n```\n", 1),
}
PASTES = {
    "as it is": BEFORE + PLAIN + AFTER,
    "after writing": BEFORE + PLAIN,
    "before a section": PLAIN + AFTER,
    "before a remark": PLAIN + "\n\nThe fridge made all the difference.",
    "before own notes": chat("## User\n{}", "## AI\n## Cause\n{}") + "\n\n## My notes\nToo long.",
    "notes between turns": PLAIN.replace("User: How", "**My note:** wrong.\n\nUser: How"),
    "before a conclusion": chat("## User\n{}", "## AI\n## Cause\n{}") + "\n\nI tried it twice.",
    "json before a link": json_lines(messages()) + "\n[[Rye]] is next.",
    "fence": f"{BEFORE}```text\n{PLAIN}\n```{AFTER}",
    "fence, then writing": f"```\n{PLAIN}\n```\nThe fridge made all the difference.",
    "quote": BEFORE + textwrap.indent(PLAIN, "> ") + AFTER,
    "callout": BEFORE + "> [!quote]- Chat\n" + textwrap.indent(PLAIN, "> ") + AFTER,
    "html comment": f"{BEFORE}<!--\n{PLAIN}\n-->{AFTER}",
    "obsidian comment": f"{BEFORE}%% {PLAIN} %%{AFTER}",
    "frontmatter": f"---\nlog: |\n{textwrap.indent(PLAIN, '  ')}\n---\n{BEFORE}",
    "frontmatter pairs": "---\nlog:\n"
    + chat('- user: "{}"', '  assistant: "{}"')
    + f"\n---\n{BEFORE}",
    "json lines": f"{BEFORE}```\n{json_lines(messages())}\n```{AFTER}",
    "bare json lines": BEFORE + json_lines(messages()) + AFTER,
    "json": f"{BEFORE}```json\n{json.dumps(messages(), indent=2)}\n```{AFTER}",
    "terminal": f"{BEFORE}```\n{EXPORTS['claude code']}\n```{AFTER}",
    "french": BEFORE + chat("Moi : {}", "IA : {}", FRENCH) + AFTER,
    "local model": f"{BEFORE}```\n$ ollama run small\n{chat('>>> {}', '{}')}\n```",
    "window without labels": chat("{}", "Thought for 4s\n{}\nRetry")
    + "\nClaude can make mistakes. Check.",
}
NOTES = {
    "empty": "",
    "prose": BEFORE + AFTER,
    "interview": chat("**Ines:** {}", "**Tom:** {}", INTERVIEW),
    "interview by the author": chat("Me: {}", "Tom: {}", INTERVIEW),
    "interview with a man named Claude": chat("Hélène : {}", "Claude : {}", INTERVIEW),
    "the author and a man named Claude": chat("Moi : {}", "Claude : {}", INTERVIEW),
    "quotation before long prose": BEFORE
    + "User: Why?\nAI: Certainly! Flour.\n"
    + 9 * INTERVIEW[1],
    "user research": chat("Interviewer: {}", "User: {}", INTERVIEW),
    "play": "# Act I\n\n" + chat("BAKER: {}", "ASSISTANT: {}", INTERVIEW),
    "faq": "# FAQ\n\n" + chat("**Q:** {}", "**A:** {}"),
    "flashcards": chat("Question: {}", "Answer: {}", INTERVIEW),
    "minutes": chat("Ines: {}", "AI: Tom to order flour before the next meeting", INTERVIEW),
    "short quotation": BEFORE + chat("User: {}", "Assistant: {}", ENGLISH[:2]) + AFTER,
    "announced example": f"{BEFORE}For example:\n\n```\n{PLAIN}\n```{AFTER}",
    "many short examples": BEFORE
    + 9 * ("## Flat\n\n" + chat("User: {}", "AI: {}", ENGLISH[:2]) + "\n\n"),
    "recalled exchange": BEFORE + chat('**Me:** "{}"', '**Claude:** "{}"', ENGLISH[:4]) + AFTER,
    "prompt guide": BEFORE + chat("*Prompt:*\n```\n{}\n```", "*Output:*\n```\n{}\n```\nBetter."),
    "template": "## User\n{{question}}\n\n## Assistant\n{{answer}}\n",
    "roles explained": "# Roles\n\n## User\nThe person who types.\n\n## Assistant\n" + INTERVIEW[5],
    "settings": "# Runs\n\n" + 6 * "User: ines\nModel: small-2\n\n",
    "use case": "# Checkout\n\n" + 4 * "User: presses the button\nSystem: shows the basket\n",
    "comparison": "# Tools\n\n"
    + 3 * f"## Price\n### ChatGPT\n{INTERVIEW[1]}\n### Claude\n{INTERVIEW[3]}\n",
    "table": "| Role | In | Out |\n" + 5 * "| User | can I? | no |\n| Assistant | yes | no |\n",
    "api payload": f"{BEFORE}```json\n{json.dumps(messages()[:4], indent=2)}\n```{AFTER}",
    "accounts": json.dumps([{"name": "a", "role": "user"}, {"name": "b", "role": "bot"}]),
    "api specification": json.dumps({"openapi": "3.1", "example": messages()[:2]}),
    "summary of a chat": CHAT_HEADER
    + "## Why flat?\nThe proof is too long.\n## What now?\nWait less.",
    "bullets under quotations": chat("> {}", "● {}\n● And more.\n● And more.", INTERVIEW),
    "shell session": BEFORE + "```\n❯ systemctl status oven\n● oven.service\n  └─12 oven\n```",
}
RETYPINGS: dict[str, Callable[[str], str]] = {
    "upper-case labels": lambda text: re.sub(
        r"(?m)^[^{<\"\n]{1,24}:", lambda m: m[0].upper(), text
    ),
    "lower case": str.lower,
    "blank lines": lambda text: "\n" + text.replace("\n", "\n\n\n"),
    "no blank lines": lambda text: text.replace("\n\n", "\n"),
    "trailing spaces": lambda text: text.replace("\n", "  \t\n"),
    "non-breaking spaces": lambda text: text.replace(" ", "\xa0"),
    "narrow spaces": lambda text: text.replace(" :", "\u202f:"),
    "doubled spaces": lambda text: text.replace(" ", "  "),
    "indented": lambda text: textwrap.indent(text, "    "),
    "decomposed accents": lambda text: unicodedata.normalize("NFD", text),
    "lost accents": lambda text: re.sub("[À-ÿ]", "\ufffd", text),
}


@pytest.mark.parametrize("name", EXPORTS)
def test_an_export_is_a_whole_transcript(name: str) -> None:
    found = find(EXPORTS[name])
    assert found and found.whole


@pytest.mark.parametrize("name", PASTES)
def test_a_paste_is_found_but_left_to_its_author(name: str) -> None:
    found = find(PASTES[name])
    assert found and not found.whole


@pytest.mark.parametrize("name", NOTES)
def test_a_real_note_passes(name: str) -> None:
    assert find(NOTES[name]) is None


@pytest.mark.parametrize("retyping", RETYPINGS)
def test_the_verdict_survives_retyping(retyping: str) -> None:
    def verdict(text: str) -> bool | None:
        return found.whole if (found := find(text)) else None

    samples = [*EXPORTS.items(), *PASTES.items(), *NOTES.items()]
    retype = RETYPINGS[retyping]
    assert [name for name, text in samples if verdict(retype(text)) != verdict(text)] == []


def test_the_evidence_gives_labels_and_lines() -> None:
    assert find("# Loaves\n\n" + EXPORTS["web page"]) == (
        3,
        '6 turns alternate between "You said" and "ChatGPT said" (lines 3, 6, 9, ...)',
        True,
    )


def test_the_evidence_never_repeats_what_was_said() -> None:
    for text in (*EXPORTS.values(), *PASTES.values()):
        found = find(text)
        assert found and not re.search("sourdough|gluten|starter|levain|\n", found.evidence)


@pytest.mark.parametrize("cards", [[PLAIN], PLAIN.split("\n\n")], ids=["one card", "a card a turn"])
def test_a_canvas_is_read_card_by_card_and_never_whole(cards: list[str]) -> None:
    text = canvas(["Bread", *cards])
    found = find(text, ".canvas")
    assert found and not found.whole
    assert "User:" in text.split("\n")[found.line - 1]


def test_a_canvas_of_notes_passes() -> None:
    assert find(canvas(INTERVIEW), ".canvas") is None


@pytest.mark.parametrize("suffix", [".md", ".json", ".canvas"])
@pytest.mark.parametrize(
    "unit", ["[", '{"nodes":', '"text":"\\', "<div ", "> ", "```\n", "---\n", "\ud800", "AI:\n"]
)
def test_malformed_text_is_no_conversation(unit: str, suffix: str) -> None:
    assert find(unit * 5000, suffix) is None


HASTY = [
    "why does my sourdough come out flat",
    "A flat loaf most often proofed for too long, so the gluten gave way before the oven.",
    "ok and what about the starter",
    "Drop a spoonful into water. If it floats, the starter is fine and the proof is to blame.",
    "give me a plan for a cold kitchen",
    "Feed the starter at eight, mix at noon, fold until four, then chill the dough overnight.",
]


@pytest.mark.parametrize(
    ("header", "person", "machine"),
    [
        ("", "💬: {}", "🤖:[GPT4o]\n\n{}"),
        ("", "{{Me|{}|14:03}}", "{{ChatGPT|{}|14:05}}"),
        ("", "Olga, [14.03.2025 14:03]\n{}", "GigaChat, [14.03.2025 14:05]\n{}"),
        ("", "###### YOU\n{}", "###### BMO\n{}"),
        ("", "Camille : {}", "Mistral : {}"),
        ("", "{}", "> [!ai]+ AI\n> {}"),
        ("$ llm chat -m gpt-4o\n", ">>> {}", "{}"),
        ("model: qwen\n\n", "## {}", "{}"),
    ],
)
def test_unknown_markup_is_read_by_its_structure(header: str, person: str, machine: str) -> None:
    assert find(BEFORE + header + chat(person, machine, HASTY) + AFTER)


@pytest.mark.parametrize("markup", [("## {}", "{}"), ("Camille: {}", "Paul: {}")])
def test_hasty_questions_with_no_sign_of_a_machine_pass(markup: tuple[str, str]) -> None:
    assert find(BEFORE + chat(*markup, HASTY) + AFTER) is None

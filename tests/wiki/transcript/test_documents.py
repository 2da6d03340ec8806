"""Technical notes whose fields, code and headings look like speakers, and chats that look alike."""

import json
import random
import textwrap

import pytest
from test_article import ARTICLES
from test_copilot import SAVED
from test_transcript import AFTER, BEFORE, ENGLISH, EXPORTS, HASTY, NOTES, PASTES, PLAIN, chat

from vault_tools.wiki.lint import rules
from vault_tools.wiki.transcript import find

LOAVES = ("rye", "spelt", "brioche", "bagel")
REMARK = "Gave a usable plan for the {}, with sound timings, though it took a second attempt."


def each_loaf(section: str) -> str:
    return "".join(section.replace("REMARK", REMARK).replace("{}", loaf) for loaf in LOAVES)


def fixture(language: str, message: str) -> str:
    roles = ("user", "assistant") * 3
    lines = (message % pair for pair in zip(roles, ENGLISH, strict=True))
    body = textwrap.indent("\n".join(lines), "  ")
    return f"{BEFORE}```{language}\nhistory = [\n{body}\n]\n```{AFTER}"


DOCUMENTS = {
    "models side by side": "# Trials\n\n"
    + each_loaf(
        "## {}\n**Prompt:** Write a plan for my {}.\n**Claude Haiku:** REMARK\n"
        "**GPT-4o:** REMARK\n**Verdict:** the first is enough\n\n"
    ),
    "one model and a verdict": "# Trials\n\n"
    + each_loaf(
        "## {}\n\n**User:** wants a plan for the {}\n\n**Assistant:** REMARK\n\n**Verdict:** pass\n"
    ),
    "models in french": "# Modèles\n\n"
    + each_loaf(
        "### {}\n\n**Options** :\n- **Claude Haiku** : suffit pour la recette, répond très vite\n"
        "- **Gemini Pro** : plus précis sur les durées, mais cher\n\n"
        "**Besoin** : une fiche pour le {}\n\n"
    ),
    "roles in a list": "# Duties\n\n"
    + each_loaf("## {}\n- **Human**: shapes the {} by hand\n- **AI**: REMARK\n- **Oven**: bakes\n"),
    "faq under a sample": "# Setup\n\n```yaml\nmodel: gpt-4o\n```\n\n## Limits\n\nFew.\n\n"
    + each_loaf("**Q: Can I bake the {} with it?**\nA: REMARK\n\n"),
    "fixture in typescript": fixture("ts", '{ role: "%s", content: "%s" },'),
    "fixture with no language": fixture("", "{ role: '%s', content: '%s' },"),
    "fixture, a key a line": fixture("js", '{\n  role: "%s",\n  content: "%s"\n},'),
    "fixture in python": fixture("python", '{"role": "%s", "content": "%s"},'),
    "fixture of pairs": fixture("python", '("%s", "%s"),'),
    "fixture in go": fixture("go", '{Role: "%s", Content: "%s"},'),
    "fixture of calls": fixture("python", 'Message(role="%s", content="%s"),'),
    "fixture in yaml": fixture("yaml", "- role: %s\n  content: %s"),
    "keys in code": BEFORE
    + "```ts\n"
    + each_loaf("type: 'can you bake my {}',\nopenai: { effort: 'REMARK' },\n")
    + "```",
    "commands": BEFORE
    + "```bash\n"
    + each_loaf('echo "Can you bake my {}?"\nnpx oven --agent baker \\\n  --task "REMARK"\n')
    + "```",
    "names in identifiers": BEFORE
    + "```\n"
    + each_loaf('// now we start the {}\ntool__claude-oven__bake { note: "REMARK" } + 1\n')
    + "```",
    "a product as the title": "# Ollama\n\nHere is what the oven needs:\n"
    + each_loaf("\n## Setup\n\nYou can run it for the {}.\n\n### Limits\n\nREMARK\n"),
    "badges and contents": "# Oven\n\n"
    + each_loaf("- [Can you bake {}?](#you)\n- [User](#user)\n- [Claude Code](#{})\nREMARK\n"),
    "examples in an agent's description": "---\ndescription: |\n  <example>Context: a loaf\n"
    + f"  user: {ENGLISH[0]}\n  assistant: {ENGLISH[1] * 9}\n  </example>\n---\n{BEFORE}",
    "windows shell": "# Ovens\n\nClaude gave these steps.\n\n```\n"
    + each_loaf("C:\\Users\\ines> oven status\nLoaded: {}\n")
    + "```",
    "tutorial": "# Building a GPT baker\n\n"
    + each_loaf(
        "```\nrun()\n```\n\nNow, when you ask about the {}, the agent looks up the recipe first "
        "and only then answers, which takes a moment.\n\n" + "REMARK\n" * 4 + "\n"
    ),
}
CHATS = {
    "with fields in the replies": chat("**Ines:** {}", "**ChatGPT:** In short:\n**Cause:** {}"),
    "with an exporter's fields": chat("**User:** {}", "**AI:** {}\n**Model:** m-1\n**Tokens:** 9"),
    "with two models": chat("**User:** {}", "**Claude:** {}\n**ChatGPT:** {}", HASTY),
    "in a fence of code": f"```python\n{PLAIN}\n```",
    "in lower case in a fence of code": f"```python\n{chat('user: {}', 'assistant: {}')}\n```",
    "with headings in the prompts": chat("## User\n{}\n# Open files\na.md", "## Assistant\n{}"),
}


@pytest.mark.parametrize("name", DOCUMENTS)
def test_a_technical_note_passes(name: str) -> None:
    assert find(DOCUMENTS[name]) is None


@pytest.mark.parametrize("name", CHATS)
def test_a_chat_that_resembles_one_is_found(name: str) -> None:
    assert find(BEFORE + CHATS[name] + AFTER)


def test_replies_with_a_readers_verdicts_are_never_the_whole_file() -> None:
    found = find(chat("**User:** {}", "**Assistant:** {}\n**Verdict:** too vague"))
    assert found and not found.whole


def test_a_long_conversation_kept_as_code_is_no_fixture() -> None:
    messages = [{"role": role, "content": ENGLISH[1]} for role in ("user", "assistant") * 15]
    assert find(f"{BEFORE}```python\nlog = {json.dumps(messages, indent=2)}\n```{AFTER}")


@pytest.mark.parametrize(
    "address",
    ["https://example.com/lease", "ines@example.org", "`.env.example`", "[lease](samples/a.md)"],
)
def test_an_address_announces_no_example(address: str) -> None:
    assert find(f"{BEFORE}See {address} first.\n\n{PLAIN}")
    assert find(f"{BEFORE}See {address}, for example:\n\n{PLAIN}") is None


SCRAPS = [
    "```", "```ts", "~~~", "---", "<!--", "-->", "%%", ">", "#", "{", "}", '"role": "user",',
    "C:\\Users\\ines> oven status", "<p>&#32;</p>", "<div>&gt;", "\x1b[0m", "İ", "é", "User:",
    "AI:", "$ ollama run small", "[[.memory/a]]", "lint_allow: [", "vault_memory: inbox",
    "runtime: x", "### Turn 1", "eyJ", ";base64,", '"text": "', '"nodes": [',
]  # fmt: skip


def jumble(chance: random.Random, samples: list[list[str]]) -> str:
    """Pieces of the samples, with some lines cut, quoted or run into a scrap of markup."""
    lines = []
    for sample in chance.choices(samples, k=chance.randint(1, 4)):
        at = chance.randrange(len(sample))
        lines += chance.choice([sample, sample[at:], sample[:at], sample[at : at + 2] * 3])
    for at in chance.sample(range(len(lines)), len(lines) // 6):
        line, scrap = lines[at], chance.choice(SCRAPS)
        cut = chance.randint(0, len(line))
        lines[at] = chance.choice([line[:cut], line[cut:], f"> {line}", scrap + line, scrap])
    return "\n".join(lines)


@pytest.mark.parametrize("seed", range(3))
def test_no_rule_fails_on_jumbled_text(seed: int) -> None:
    groups = (EXPORTS, PASTES, NOTES, DOCUMENTS, ARTICLES, SAVED)
    texts = [text for group in groups for text in group.values()]
    samples = [text.split("\n") for text in texts] + [SCRAPS] * 10
    chance = random.Random(seed)
    for _ in range(700):
        text = jumble(chance, samples)
        name = chance.choice(["a.md", "PROJECT.md", "a.json", "a.canvas"])
        for finding in rules.check(name, text.encode()):
            assert "could not be checked" not in finding.message, (finding.evidence, text)
            assert 1 <= finding.line <= text.count("\n") + 1

"""Chats that an author spreads through an article, and articles that only quote a little."""

import pytest
from test_transcript import AFTER, BEFORE, INTERVIEW, RETYPINGS

from vault_tools.wiki.transcript import find

# No reply has a phrase that gives an assistant away.
ENGLISH = [
    "Why is my crust so pale?",
    "A pale crust points to a cool oven, or to a dough that has used up its sugars.",
    "How hot should the oven be?",
    "As hot as it goes for twenty minutes, and a little lower for the remainder.",
    "Does steam make a difference?",
    "Steam keeps the surface soft while the loaf rises, and then helps it to brown.",
]
FRENCH = [
    "Pourquoi ma croûte est-elle si pâle ?",
    "Une croûte pâle vient d'un four trop doux, ou d'une pâte qui a épuisé ses sucres.",
    "La buée change-t-elle quelque chose ?",
    "Elle garde la surface souple pendant que le pain gonfle, puis l'aide à dorer.",
]
DETAIL = " A warm kitchen shortens each rise, and a cold one can double it." * 6
ASKED = "Last night I asked ChatGPT about it.\n\n"
REMARK = "\n\nThat matches the crumb of the last loaf.\n\n"


def article(exchange: str, intro: str = "", speech: list[str] = ENGLISH, more: str = DETAIL) -> str:
    """Lay `speech` out in exchanges; the template holds `PROMPT` and `REPLY`."""
    exchanges = [
        exchange.replace("PROMPT", prompt).replace("REPLY", reply + more)
        for prompt, reply in zip(speech[::2], speech[1::2], strict=True)
    ]
    return BEFORE + intro + REMARK.join(exchanges) + AFTER


NARRATED = "Then I asked:\n\n> PROMPT\n\nIt replied:\n\n> REPLY"
SECTIONS = "## The loaf\n\n**Me:** PROMPT\n\n**Claude:** REPLY"
ARTICLES = {
    "a fence for each exchange": article("For example:\n```\nMe: PROMPT\nChatGPT: REPLY\n```"),
    "a section for each exchange": article(SECTIONS),
    "an assistant that says we": article(SECTIONS.replace("REPLY", "Let me check our log. REPLY")),
    "possessive labels": article("**My prompt:** PROMPT\n\n**Gemini's answer:** REPLY"),
    "vague labels": article("Prompt:\n```\nPROMPT\n```\nOutput:\n```\nREPLY\n```", ASKED),
    "narrated": article(NARRATED, ASKED),
    "narrated in fences": article("I typed:\n```\nPROMPT\n```\nIt said:\n```\nREPLY\n```", ASKED),
    "prompts in quotation marks": article('I asked Claude, "PROMPT"\n\nIts answer:\n\nREPLY'),
    "replies with no lead-in": article("My next question was:\n> PROMPT\n```\nREPLY\n```", ASKED),
    "prompts with no lead-in": article("> PROMPT\n\nIt answered:\n\nREPLY", ASKED),
    "a link to the chat": article(
        "I started by prompting it:\n\n> PROMPT\n\nThat went well.\n\n> REPLY",
        "The rest is at https://claude.ai/share/0000.\n\n",
    ),
    "code in the quoted replies": article(
        NARRATED.replace("REPLY", "So:\n> ```\n> REPLY\n> ```"), ASKED
    ),
    "one labelled exchange with headings": article(
        "**Me:** PROMPT\n\n**ChatGPT:** In short.\n\n### Heat\n\nREPLY", "", ENGLISH[:2], DETAIL * 4
    ),
    "french": article(
        "J'ai demandé à ChatGPT :\n\n> PROMPT\n\nIl m'a répondu :\n\n> REPLY",
        speech=FRENCH,
        more=" Une cuisine chaude raccourcit chaque pousse, une cuisine froide la prolonge." * 7,
    ),
}
NOTES = {
    "short quotations": article(NARRATED, ASKED, more=""),
    "one narrated exchange": article(NARRATED, ASKED, ENGLISH[:2], DETAIL * 5),
    "mostly the author's writing": article(NARRATED, ASKED) + DETAIL * 10,
    "a talk with a person": article(NARRATED, "Last night I asked the miller about it.\n\n"),
    "a man named Claude": article(SECTIONS, speech=INTERVIEW),
    "a guide's examples": article("For example:\n```\nUser: PROMPT\nChatGPT: REPLY\n```"),
    "replies in the author's words": article(
        "**My prompt:** PROMPT\n\n**Gemini's answer:** Gemini suggested this. REPLY"
    ),
    "a faq before a credit": article("**Q:** PROMPT\n\n**A:** REPLY") + "I asked Grok for a logo.",
    "a faq that tells of a chat": article("**Q:** I asked Claude. PROMPT\n\n**A:** REPLY"),
    "one exchange as an example": article(
        "For example:\n\n**Me:** PROMPT\n\n**ChatGPT:** REPLY", "", ENGLISH[:2], DETAIL * 4
    ),
    "scripts that were asked for": article(
        "I asked ChatGPT for a timer:\n```sh\nsleep 60\n```\nThe log:\n```\nREPLY\n```"
    ),
}


@pytest.mark.parametrize("name", ARTICLES)
def test_a_chat_spread_through_an_article_is_left_to_its_author(name: str) -> None:
    found = find(ARTICLES[name])
    assert found and not found.whole


@pytest.mark.parametrize("name", NOTES)
def test_an_article_that_resembles_one_passes(name: str) -> None:
    assert find(NOTES[name]) is None


@pytest.mark.parametrize("retyping", RETYPINGS)
def test_the_chat_is_found_after_retyping(retyping: str) -> None:
    retype = RETYPINGS[retyping]
    assert [name for name, text in ARTICLES.items() if not find(retype(text))] == []


def test_the_evidence_gives_the_lines_of_the_turns() -> None:
    found = find(ARTICLES["narrated"])
    assert found
    assert found.evidence == "6 turns of the author's chat with a machine (lines 7, 11, 17, ...)"

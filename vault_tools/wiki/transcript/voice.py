"""What people and assistants sound like, and how a page announces a chat or an example.

Every test but `is_hasty` takes text in its plain form: see `page.plain_form`. In the patterns,
`<@list>` and `<section>` stand for words of the language files: see `words.pattern`.
"""

import re
from functools import lru_cache

from vault_tools.wiki.transcript import words

_LINE_START = r"(?:^|\n)\W{0,4}"

_REQUEST = rf"\b<request>\b|<request anywhere>|{_LINE_START}<@order>\b"
_ADDRESS = rf"[?？¿؟]|<address anywhere>|\b<@address>\b|{_LINE_START}<@address-opening>\b"
# "Sure!" or "Here is the script:"
_EAGER_REPLY = (
    rf"{_LINE_START}"
    r"(?:<eager exclamation> ?!|<eager opening>|<presenting> [^\n]{0,200}:(?:\n|$))"
)
# Brackets and other signs, a flag such as ` -v`, or a path such as `a/b`.
_CODE = r"[=(){}\[\]<>|`\\#$]| --?\w|\w[./:]\w"

_CHAT_LINKS = (
    r"(?:chatgpt\.com|chat\.openai\.com)/(?:c|g|share)/",
    r"claude\.ai/(?:chat|share)/",
    r"gemini\.google\.com/(?:u/\d/)?(?:app|share)/",
    r"perplexity\.ai/search/",
    r"grok\.com/(?:c|chat)/",
    r"copilot\.(?:microsoft\.)?com/chats/",
    r"\bchat\.[a-z]{2,20}\.(?:com|ai)/",
    r"poe\.com/(?:s|chat)/",
)
# `model: openai/gpt-4`
_MODEL_FIELD = (
    r"\b<@model-field>\w{0,8}\W{1,6}(?:\w{1,20}/)?"
    r"(?:gpt|claude|gemini|llama|mistral|deepseek|qwen|grok|o\d)"
)
# "Chat with Gemini"
_CHAT_TITLE = (
    r"\b(?:<@chat>|<@chat-record>) <@with> (?:<@determiner> |<@elided-determiner>)?"
    r"(?:<@ai>|chatgpt|gpt|llm|gemini|copilot|claude (?:code|\d)|perplexity|deepseek|chatbot)\b"
)
# What exporters write, as the tag `copilot-conversation`.
_EXPORTERS_MARKS = (
    r"\b(?:ai|llm|gpt|chatgpt|copilot|claude|gemini)[ _/-](?:chat|conversation)\b",
    "output of the chat conversation",
)
_NAMES_CHAT = "|".join([*_CHAT_LINKS, _MODEL_FIELD, _CHAT_TITLE, *_EXPORTERS_MARKS])

_EXAMPLE_WORD = r"\b<example>\b|<example anywhere>|<@example-ending>(?:[:：]|$)"
# Everyday words mark an example only when they stand nearly alone: "## Good usage".
_EXAMPLE_HEADING = r"^\W{0,9}(?:\w+ )?<example heading>(?: \w+)?\W{0,4}(?:$|:)"
_EXAMPLE = rf"{_EXAMPLE_WORD}|{_EXAMPLE_HEADING}|^\W{{0,4}}<@example-title>\W{{0,4}}$"

# "**My own notes**", "[!tip] Note to self", or one of Obsidian's comments.
_READERS_REMARK = r"^[\W_]{1,8}(?:!\w+\W+)?(?:<@my> (?:<@own> )?<@remark>|<reader's remark>)|^%%"
# "## Personal takeaways" or "In the end we chose"
_AUTHORS_NOTES = r"^\W{0,8}(?:(?:<@personal> )?<notes heading>\W{0,4}$|<notes opening>)"
# "Gemini suggested a map"
_REPORTED_SPEECH = r"^\W{0,4}(?:<@the> )?(?:<@it>|chatgpt|claude|gemini|copilot) <did>\b"


# The person


def is_request(text: str) -> bool:
    """Return whether the text asks for something, or gives an order."""
    return words.holds(_REQUEST, text)


def asks(text: str) -> bool:
    """Return whether the words are addressed to someone, as opposed to describing something."""
    return words.holds(_ADDRESS, text) or is_request(text)


def is_hasty(line: str) -> bool:
    """Return whether a line, in its own letter case, was typed as people type at a machine."""
    start = re.sub(r"^@\w+ ", "", line[:60])
    is_prose = len(start.split()) > 2 and not re.search(_CODE, start[:30])
    if is_prose and start[0].islower():
        return True
    return words.holds(r"^<follow-up>\b[ ,.!]", start.lower())


def speaks_of_own_life(text: str) -> bool:
    """Return whether the speaker tells of their own life or views. An assistant has none."""
    return words.holds(r"\b<own life>\b", text)


# The assistant


@lru_cache(maxsize=1)  # Several readers ask about the whole page.
def offers_help(text: str) -> bool:
    """Return whether there is a phrase that assistants use all the time and people seldom do."""
    if not text.isascii() and words.holds("<offer anywhere>", text):
        return True
    # Every note is tested. A pattern that starts with a space lets the search skip ahead.
    return words.holds(" <offer>", " ".join(["", *text.split()]))


def sounds_like_assistant(text: str) -> bool:
    """Return whether the text offers help, or opens eagerly, as a person might too."""
    return offers_help(text) or words.holds(_EAGER_REPLY, text)


# The page


@lru_cache(maxsize=1)  # The same header is tested for each run of turns.
def names_chat(text: str) -> bool:
    """Return whether the text links to a chat, names a model in a field, or is a chat's title."""
    return words.holds(_NAMES_CHAT, text)


@lru_cache(maxsize=1)
def names_people(text: str) -> bool:
    """Return whether the text names a kind of writing in which people take turns."""
    return words.holds(r"\b<people talking>\b", text)


def names_example(text: str) -> bool:
    """Return whether the text presents an example. example.com and samples/a.md do not."""
    if not words.holds(_EXAMPLE, text):
        return False
    without_addresses = ["" if _is_address(word) else word for word in text.split(" ")]
    return words.holds(_EXAMPLE, " ".join(without_addresses))


def _is_address(word: str) -> bool:
    return word.isascii() and re.search(r"\w[./@\\]\w", word) is not None


# The author of a note


def tells_what_writer_did(text: str) -> bool:
    """Return whether a writer tells what they did or concluded."""
    return words.holds(r"(?:^|[.,] )<writer's account>", text)


def is_readers_remark(line: str) -> bool:
    """Return whether a line is a reader's own remark, written into a reply."""
    return words.holds(_READERS_REMARK, line)


def opens_authors_notes(line: str) -> bool:
    """Return whether a heading or a lead-in shows the author taking over from the machine."""
    return words.holds(_AUTHORS_NOTES, line)


def is_own_label(name: str) -> bool:
    """Return whether a label is one that an author gives to their own turns."""
    return words.holds(r"^(?:<@me>|<own label>)\b", name)


def tells_of_asking(text: str) -> bool:
    """Return whether an author tells of a talk of their own, with whomever it was."""
    return words.holds(r"\b(?:<own asking>|<own chat> (?:\w+ )?<@chat>)\b", text)


def introduces_prompt(sentence: str) -> bool:
    """Return whether a sentence leads up to a prompt, as "I then asked" does."""
    return words.holds(r"\b(?:<@i> (?:\w+ ){0,3}<saying>|<@prompt-word>)\b", sentence)


def introduces_reply(sentence: str) -> bool:
    """Return whether a sentence leads up to a reply: "It replied" does, and "I replied" not."""
    for verb in words.pattern(r"\b<replying>\b").finditer(sentence):
        if not words.holds(r"<before own reply> \Z", sentence[: verb.start()]):
            return True
    return False


def is_reported_speech(text: str) -> bool:
    """Return whether an author reports what a machine did, in place of its words."""
    return words.holds(_REPORTED_SPEECH, text)

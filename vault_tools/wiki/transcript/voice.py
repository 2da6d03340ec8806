"""What people and assistants sound like, and how a page announces a chat or an example.

Every test but `is_hasty` takes text in its plain form: see `page.plain_form`.
"""

import re
from collections.abc import Callable
from functools import lru_cache

from vault_tools.wiki.transcript.page import drop_accents


def _test(pattern: str) -> Callable[[str], bool]:
    # Compiled on first use: most runs never meet a page that needs it. The last answer is kept
    # because the same header is tested for each run of turns.
    unaccented = drop_accents(pattern)
    return lru_cache(maxsize=1)(lambda text: re.search(unaccented, text) is not None)


is_request = _test(
    r"\b(?:(?:can|could) you|(?:do|can|should) i|my|please|(?:peux|pourrais)-tu|tu peux"
    r"|(?:dois|puis)-je|mon|mes|stp|kannst du|puedes|por favor|пожалуйста)\b"
    r"|[请請帮]|ください|教えて"
    r"|(?:^|\n)\W{0,4}(?:write|create|make|add|fix|explain|give|show|help|generate|list|find|run"
    r"|summari[sz]e|translate|implement|update|refactor|check|review|read|continue|draft|suggest"
    r"|compare|rewrite|build|describe|remove|écris|fais|crée|ajoute|explique|donne|corrige|résume"
    r"|traduis|propose|rédige|aide|crea|escribe|explica|genera|erstelle|schreibe?|erkläre?"
    r"|напиши)\b"
)
_addresses = _test(
    r"[?？¿؟吗我你]|して|줘|주세요"
    r"|\b(?:i|me|we|you|thanks|let's|je|j'ai|moi|tu|merci|ich|bitte|mir|quiero|necesito|мне)\b"
    r"|(?:^|\n)\W{0,4}(?:hi|hello|hey|ok|okay|yes|no|now|how|what|why|go|tell|bonjour|salut|oui"
    r"|comment|pourquoi|hola)\b"
)

# Each pattern starts with a literal, which lets the search skip ahead: every note is tested.
_offers = _test(
    r" (?:as an ai\b|as a (?:large )?language model|i apologi[sz]e for (?:the|any) |certainly!"
    r"|you're absolutely right|would you like me to|want me to |i'll help you|let me know if you"
    r"|i hope this helps|how (?:can|may) i (?:help|assist) you|i'd be happy to help"
    r"|let me (?:check|read|look at|search|fix|update|create|run|examine|start by) "
    r"|i've (?:updated|added|fixed|implemented) the |if you(?:'d like| want), i can "
    r"|sure[!,.] here|of course[!,.] here|absolutely[!,.] here|bien sûr ?[!,.] voici"
    r"|veux-tu que j|souhaites-tu que j|voulez-vous que j|souhaitez-vous que j|tu veux que j"
    r"|si tu veux, je peux|en tant qu'(?:ia|assistant)|n'hésite[sz]? pas à me|je m'excuse pour"
    r"|¿?quieres que (?:te|lo)|möchtest du, dass ich|soll ich dir)"
)
_OFFERS_UNSPACED = ("如果你愿意", "希望对你有", "需要我帮", "以下是", "以下の手順", "承知しました")
_obliges = _test(
    r"(?:^|\n)\W{0,4}(?:(?:sure|of course|absolutely|great question|bien sûr|absolument|claro"
    r"|por supuesto|natürlich|gerne|certo|конечно) ?!|当然|好的[，！]|もちろんです"
    r"|(?:here(?:'s| is| are)|voici|aquí tienes|hier (?:ist|sind)) [^\n]{0,200}:(?:\n|$))"
)

# Openings that make sense only as an answer to what was just said.
_follows_on = _test(
    r"^(?:ok|okay|no|nope|yes|yeah|thanks|thank you|great|perfect|now|and|but|also|hmm|wait|still"
    r"|same|too|actually|that (?:didn't|doesn't|works|worked)|(?:make|fix|do|try) (?:it|that|this)"
    r"|non|oui|merci|et|mais|maintenant|super|parfait|d'accord|gracias|vale|danke|und)\b[ ,.!]"
)

# People speak of their own lives and views; an assistant has none.
speaks_of_own_life = _test(
    r"\b(?:my|our|we|i (?:was|had|think|thought|remember|feel)|i'm|j'ai|j'étais|je (?:suis|pense"
    r"|crois|vais|m'en)|mon|ma|mes|nous|notre|nos|on a|meine?|wir|mi|nuestr[oa])\b"
)


def asks(text: str) -> bool:
    """Return whether the words are addressed to someone, as opposed to describing something."""
    return _addresses(text) or is_request(text)


def is_hasty(words: str) -> bool:
    """Return whether a line, in its own letter case, was typed as people type at a machine."""
    start = re.sub(r"^@\w+ ", "", words[:60])
    prose = len(start.split()) > 2 and not _looks_like_code(start[:30])
    return (prose and start[0].islower()) or _follows_on(start.lower())


def _looks_like_code(text: str) -> bool:
    return re.search(r"[=(){}\[\]<>|`\\#$]| --?\w|\w[./:]\w", text) is not None


@lru_cache(maxsize=1)
def offers_help(text: str) -> bool:
    """Return whether there is a phrase that assistants use all the time and people seldom do."""
    if not text.isascii() and any(phrase in text for phrase in _OFFERS_UNSPACED):
        return True
    return _offers(" ".join(["", *text.split()]))


def sounds_like_assistant(text: str) -> bool:
    """Like `offers_help`, but an eager opening that a person might use too is enough."""
    return offers_help(text) or _obliges(text)


# A link to a chat, a field that names a model, or a title such as "Chat with Gemini".
names_chat = _test(
    r"(?:chatgpt\.com|chat\.openai\.com)/(?:c|g|share)/|claude\.ai/(?:chat|share)/"
    r"|gemini\.google\.com/(?:u/\d/)?(?:app|share)/|perplexity\.ai/search/|grok\.com/(?:c|chat)/"
    r"|copilot\.(?:microsoft\.)?com/chats/|\bchat\.[a-z]{2,20}\.(?:com|ai)/|poe\.com/(?:s|chat)/"
    r"|\b(?:model|modèle|engine|llm)\w{0,8}\W{1,6}(?:\w{1,20}/)?"
    r"(?:gpt|claude|gemini|llama|mistral|deepseek|qwen|grok|o\d)"
    r"|\b(?:chat|conversation|session|discussion|échange|export(?:ed)?) (?:with|avec|con|mit|from) "
    r"(?:an? |l'|une? |the |my |mon )?"
    r"(?:chatgpt|gpt|ai|ia|llm|gemini|copilot|claude (?:code|\d)|perplexity|deepseek|chatbot)\b"
    r"|output of the chat conversation"
    r"|\b(?:ai|llm|gpt|chatgpt|copilot|claude|gemini)[ _/-](?:chat|conversation)\b"
)

# The second group are everyday words that mark an example only when they stand nearly alone.
_names_example = _test(
    r"\b(?:examples?|e\.g\.|for instance|samples?|templates?|few-shot|illustrat\w{1,4}|looks? like"
    r"|exemples?|ejemplos?|exemplos?|esempio?|beispiel\w{0,9}|пример\w?|örnek"
    r"|voorbeeld|przykład)\b|示例|範例|例如|例[:：]|例$|예시"
    r"|^\W{0,9}(?:\w+ )?(?:scenarios?|scénarios?|usage|demo|(?:use|test) cases?|good|bad|wrong"
    r"|correct|incorrect|walkthrough|workflow)(?: \w+)?\W{0,4}(?:$|:)|^\W{0,4}prompt\W{0,4}$"
)


def names_example(text: str) -> bool:
    """A word in an address or a file's name, such as example.com or samples/a.md, names none."""
    words = ("" if _is_address(word) else word for word in text.split(" "))
    return _names_example(text) and _names_example(" ".join(words))


def _is_address(word: str) -> bool:
    return word.isascii() and re.search(r"\w[./@\\]\w", word) is not None


# Kinds of writing in which people, not machines, take turns.
names_people = _test(
    r"\b(?:interview\w{0,3}|entretien|entrevista|podcast|attendees|participants|présents|minutes"
    r"|1:1|meeting|réunion|compte rendu|faq|flashcards?|scene|scène|acte?|screenplay)\b"
)

# A writer tells what they did or concluded.
tells_what_writer_did = _test(
    r"(?:^|[.,] )(?:i (?:tried|tested|used|kept|went|ended|think|need|should|will (?:keep|try|use))"
    r"|my |j'ai (?:essayé|testé|gardé|choisi)|je (?:garde|retiens|pense)|finalement)"
)

# A reader's own remark, written into a reply.
is_readers_remark = _test(
    r"^[\W_]{1,8}(?:!\w+\W+)?(?:(?:my|mes|mon|ma) (?:own )?(?:notes?|thoughts|comments?|take|avis"
    r"|remarques?)|note to self|note perso)|^%%"
)

# A heading or lead-in under which the author of a note takes over from the machine.
opens_authors_notes = _test(
    r"^\W{0,8}(?:(?:my|our|mes|mon|ma|mis|meine?) \w|(?:own |personal )?(?:notes|takeaways?"
    r"|thoughts|reflections?|afterthoughts?|to ?dos?|follow-?ups?|decisions?|décisions?|verdict"
    r"|related|see also|à retenir|à faire|bilan|voir aussi)\W{0,4}$|note to self|todo\b"
    r"|what i |ce que j|in the end,? (?:i|we) |(?:i|we) (?:ended|tried|went|decided|chose) )"
)

# The label that an author gives to their own turns.
is_own_label = _test(r"^(?:me|moi|i (?:asked|said)|my (?:prompt|question|input|reply|response))\b")

# An author tells of a talk of their own. Who it was with is for the caller to find out.
tells_of_asking = _test(
    r"\b(?:i (?:\w+ ){0,2}(?:asked|prompted|interviewed|chatted)"
    r"|(?:my|our|i had an?|ma|mon|notre) (?:\w+ )?(?:conversation|chat|discussion|échange)"
    r"|(?:conversation|chat|discussion) i had|(?:j'|lui )ai (?:\w+ )?(?:demandé|posé|interrogé))\b"
)

# The sentences with which an author leads up to a prompt, and to a reply.
introduces_prompt = _test(
    r"\b(?:(?:i|je|j'ai) (?:\w+ ){0,3}(?:ask(?:ed)?|said|told|typed|wrote|replied|responded"
    r"|followed up|continued|demandé|demande|posé|dit|écrit|répondu)|prompt(?:ed|ing)?|question)\b"
)
introduces_reply = _test(
    r"(?<!\bi )(?<!\bi then )(?<!\bmy )(?<!\bto )(?<!'ai )(?<!lui ai )(?<!\bma )"
    r"\b(?:repl(?:y|ied|ies)|respon(?:se|ded|ds)|answer(?:ed|s)?|said|says|gave me"
    r"|came (?:back|up) with|réponse|répond|répondu)\b"
)

# An author reports what a machine did, in place of its words: "Gemini suggested a map".
is_reported_speech = _test(
    r"^\W{0,4}(?:the )?(?:it|ai|chatgpt|claude|gemini|copilot) (?:\w+ed|gave|said|wrote)\b"
)

"""How much a request or a report says by itself, going by its words, in English and French."""

import re
from functools import lru_cache

from vault_tools.capture import feedback
from vault_tools.language import condense
from vault_tools.system import text

# Words that fit any task: grammar, courtesies, and the chores of git.
_EMPTY = """
the and but for not you your our are was were has have had can could would should will shall may
this that these those them they their there then than too also just now here what which who why how
when where all any both each some more other else same one two first second last next again yet
with without from into onto about after before over back off out its let lets please thanks thank
yes yeah yep okay sure good great nice perfect fine well sounds looks seems think want need like
make made get got does did don doing done try going ahead proceed continue resume keep see check
look take use run fix fixed apply implement address update add added change changes changed work
works working finish finished thing things stuff point points item items option step steps
phase plan issue issues problem suggested recent latest current only still already anything
everything nothing
commit commits committed push pushed pull request merge merged rebase rebased branch main master
checkout create open new stage staged git remote origin successfully clean tree complete completed
time welcome glad help happy know file files
les des une est sont pas que qui quoi pour avec sans dans sur mais donc alors aussi encore tout tous
cela ceci cette ces nous vous moi peux peut veux faire fais fait oui non merci bien parfait accord
vas allez continue corrige deux plaisir termine pousse branche
"""
_EMPTY_WORDS = frozenset(_EMPTY.split())
_QUESTION = (
    r"(?i)(?:\w+[,:] )?(?:(?:and|so|but|ok) )?(?:wh(?:at|y|ich|ere|en|o)|how|is|are|does|do|did|was"
    r"|will|would|should|pourquoi|comment|quel\w*|est-ce|où|(?:can|could) you (?:explain|show))\b"
)
_POINTS_BACK = (
    r"(?i)(?:yes|yeah|yep|sure|no|nope|oui|non|and|but|so|also|same|still|that|this|it|hmm+"
    r"|\d+|[a-d](?=[ ,)]*[+)]))\b"
)
_POINTS_AT = r"(?i)\b(?:the|this|that|these|those|it|your|les?|la|ce|cette|ça)\b"
_NEW = r"(?i)\b(?:an?|une?|des|add|write|create|build|implement|fix|ajoute|[ée]cris|cr[ée]e)\b"
_CHORE = r"(?i)\b(?:commit|push|rebase|merge|checkout|branch|worktree|pr)\b|^(?:run|lance)\b"
_LOOKS = (
    r"(?i)(?:(?:ok|so|now|please|(?:can|could) (?:you|we)|let'?s|help me|i (?:want|need) to"
    r"|peux-tu),? )*(?:/[\w:-]*(?:review|status)"
    r"|(?:review|understand|explain|describe|summari[sz]e|analy[sz]e|show|list|tell me|read"
    r"|(?:have a |take a )?look|relis|explique|décris|résume|analyse|montre|liste|lis)\b)"
)
_THEN_WORKS = (
    r"(?i)(?:\b(?:and|then|et|puis)|[.,]) (?:\w+ )?"
    r"(?:add|fix|implement|write|update|create|ajoute|corrige|implémente|écris)"
)
_ORDERS_NEW = (
    r"(?i)(?:[\w'-]+[,.:]? ){0,5}?(?:unrelated|(?:new|another|different|next) (?:task|topic|thing)"
    r"|autre (?:chose|sujet))\b|(?:(?:ok|now|next|please|(?:can|could) (?:you|we)|let'?s|maintenant"
    r"|peux-tu),? )*(?:add|build|create|implement|write|fix|migrate|refactor|rewrite|replace|set up"
    r"|speed up|switch|upgrade|ajouter?|créer?|implémenter?|écri(?:s|re)|corriger?|migrer?) "
    r"(?!(?:it|this|that|these|those|them|both|ça|cela)\b)"
)
_UPKEEP = (
    r"(?i)\b(?:typos?|coquilles?|lint(?:er|ing)?|reformat|prettier|merge conflicts?|conflits"
    r"|(?:resolve|fix) (?:the )?conflicts|bump|release ?notes|update the (?:changelog|readme|deps)"
    r"|apply the patch|coderabbit|(?:review|pr) (?:comments?|feedback|findings))\b"
)
_FOR_THE_MOMENT = (
    r"(?i)\b(?:for now|right now|yet|for the moment|this time|pour l.instant|pour le moment)\b"
    r"|^\W*(?:stop|wait|hold on|attends?|arr[eê]te)\b"
)
_ABOUT_THE_NEXT_STEP = (
    r"(?i)\b(?:(?-i:next)(?!\.\w)|proceed|continue|ready|like me to|discuss|we done|ensuite"
    r"|continuer)\b|^next\b(?!\.\w)"
)
_NO_CHOICE = r"(?i)(?:you decide|up to you|wait|hold on|stop|hmm+|attends?|comme tu veux)\b|.*\?"


@lru_cache(maxsize=512)
def subjects(content: str) -> frozenset[str]:
    """The words that say what a text is about, each cut to a stem."""
    words = re.findall(r"\b[^\W\d_]{3,}\b|\b[^\W\d]\w*_\w+", text.comparable(content[:1200]))
    # Scripts without spaces have about one word to two characters.
    unspaced = [word for word in words if word >= "\u3040"]
    words += [word[start : start + 2] for word in unspaced for start in range(0, len(word), 2)]
    return frozenset(word[:6] for word in words if word not in _EMPTY_WORDS)


def is_question(request: str) -> bool:
    """One that asks for an answer, where "can you add…?" asks for work."""
    if "?" not in request:
        return False
    sentences = condense.sentences(" ".join(request.split()))
    questions = [one for one in sentences if re.match(_QUESTION, one)]
    closes = bool(questions) and questions[-1] in (sentences[0], sentences[-1])
    return closes and not any(condense.asks(one) for one in sentences if one not in questions)


def is_reply(request: str) -> bool:
    return bool(re.match(_POINTS_BACK, request))


@lru_cache(maxsize=512)
def stands_alone(request: str) -> bool:
    """Would someone who has read nothing else know what it is about?"""
    if feedback.continues(request) and len(subjects(request)) < 6:
        return False
    needed = 6 if is_reply(request) else 2
    return len(subjects(request)) >= needed


def sets_work(request: str) -> bool:
    return stands_alone(request) and not is_question(request) and not feedback.explores(request)


@lru_cache(maxsize=512)
def is_chore(request: str) -> bool:
    """It is about putting the work into git, and not about the work."""
    count = len(subjects(re.sub(r"\S*/\S*", "", request)))
    asks_for_work = re.match(r"(?i)(?:add|build|fix|implement|ajoute|corrige)\b", request)
    return bool(re.search(_CHORE, request[:40])) and count < (2 if asks_for_work else 6)


def only_looks(request: str) -> bool:
    """It asks for a reading of what is there, and for no change."""
    return bool(re.match(_LOOKS, request)) and not re.search(_THEN_WORKS, request[:400])


def orders_something_new(request: str) -> bool:
    return bool(re.match(_ORDERS_NEW, request))


def is_upkeep(request: str) -> bool:
    """Work that any project needs now and then, and that teaches nothing about this one."""
    return len(request) < 200 and bool(re.search(_UPKEEP, request))


def gives_account(request: str, report: str) -> bool:
    """Does a turn's report tell of the work, and not of putting it into git?"""
    return bool(report) and not is_chatter(report) and not is_chore(request)


def adds_to_the_work(request: str) -> bool:
    return bool(re.search(r"(?i)\b(?:also|as well|too[.,!]|aussi|[ée]galement)", request[:60]))


def is_tweak(request: str) -> bool:
    """A few words about something that the conversation has named, as in "remove the border"."""
    names_something_new = re.search(_NEW, request) and not re.search(_POINTS_AT, request)
    return not names_something_new and len(subjects(request)) < 4


@lru_cache(maxsize=512)
def is_chatter(report: str) -> bool:
    """As "Committed." and "Any time!" are."""
    if len(report) >= 120 or re.search(r"(?i)\b(?:not|pas)\b|n't", report):
        return False
    return not subjects(report) or feedback.is_filler(report)


def is_for_the_moment(sentence: str) -> bool:
    """Return whether it is an order for now, such as "don't commit yet" or "wait"."""
    return bool(re.search(_FOR_THE_MOMENT, sentence))


def asks_about_the_next_step(question: str) -> bool:
    """Return whether an agent's question only asks whether, or with what, to go on."""
    return bool(re.search(_ABOUT_THE_NEXT_STEP, question))


def makes_no_choice(answer: str) -> bool:
    """Return whether an answer leaves the choice to the agent, stalls, or asks back."""
    return bool(re.match(_NO_CHOICE, answer))

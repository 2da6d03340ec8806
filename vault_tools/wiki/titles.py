"""A note's title, from the words that set the work: short, and without the conversation."""

import re
from collections.abc import Iterator

from vault_tools.language import condense
from vault_tools.memory.session.lines import Turn
from vault_tools.system import text
from vault_tools.work import wording

TITLE_CHARS = 76
BRANCH_TITLE_CHARS = 86
SENTENCE_CHARS = 70
SHORTEST_CLAUSE = 24
SHORTEST_PHRASE = 40
_LEAD_IN = (
    r"(?i)^(?:(?:ok(?:ay)?|so|now|and|but|also|then|next|first|great|good|yes|yeah|no|hey|hi|hmm+"
    r"|alright|basically|nice|well|actually|thanks|sure|bon|alors|maintenant"
    r"|ensuite|oui|non|salut|bonjour|merci)\b[ ,.!:]+"
    r"|(?:please|(?:can|could|would|will|should) (?:you|we)|let'?s|let us|help me(?: to)?"
    r"|i(?:'d| would)? (?:want|need|like)(?: you| us)? to|(?:we|you) (?:need to|should|must)"
    r"|i (?:want|need|think|guess|noticed|see|feel(?: like)?|get)(?: that)?"
    r"|it (?:seems|looks like)(?: that)?"
    r"|(?:it )?(?:works|seems to work),? but|i(?:'ve| have)(?: got)?"
    r"|go ahead and|your task is to|currently|maybe|just|there(?:'s| is| are)(?: some)?|try to"
    r"|(?:peux|pourrais)-tu|(?:pouvez|pourriez)-vous|(?:est-ce que )?tu peux|merci de|il faut"
    r"|il faudrait|on (?:va|doit)|je (?:veux|voudrais|souhaite)|j'aimerais"
    r"|s'il (?:te|vous) pla[iî]t),? +|/[\w:-]+ +(?=\w+ \w))+"
)
_LABEL = r"(?i)^(?:(?:regarding|re|about|your task|task|goal|todo|objectif|tâche) ?: +|\d+[.)] +)+"
_SEVERITY = r"(?i)\b(?:high|medium|low) severity\b"
_ORDER = (
    r"(?i)(?:add|allow|build|change|convert|create|disable|document|drop|enable|extract|fix|handle"
    r"|implement|improve|introduce|make|migrate|move|refactor|remove|rename|replace|rewrite|set up"
    r"|simplify|speed up|split|support|switch|update|upgrade|use|wire|write|ajoute|améliore|corrige"
    r"|crée|déplace|écri[st]|implémente|migre|remplace|renomme|simplifie|supprime)(?:r|z|e)? "
)
_POLITE = r"(?i)(?:\w+,? ){0,2}(?:(?:can|could) (?:you|we)|please|let'?s|peux-tu|pouvez-vous)\b"
_VAGUE = r"(?i)^\w+ (?:it|this|that|these|those|them|both|sure|ça|cela)\b"
# Words with which people announce a fault or a remark, before they say what it is.
_ANNOUNCING = wording.subjects(
    "something another weird strange odd wrong broken happens happening noticed left investigate "
    "comment question bug quelque chose truc autre bizarre étrange cassé passe problème remarque"
)
_CHAT = r"(?i)^/|^don'?t\b|\b(?:i|me|you|your|yourself|je|moi|tu|toi|vous)\b"
_COURTESY = r"(?i),? (?:please|for me|thanks|s'il (?:te|vous) pla[iî]t|stp|svp|merci)\b|, why\b"
_PLAN_LABEL = r"(?i)^(?:\w+ )?plan(?: d'\w+)? ?[:—–-] +| +[—–-] +(?:\w+ )?plan$"
_COMMIT_LABEL = r"^[a-z]+(?:\([^)]*\))?!?: +"
_CLAUSE_END = (
    r"[,;:] | [—–-]+ | \(| (?:so|because|since|but|and|which|when|while|where|if|until|assuming"
    r"|instead|car|parce|mais|et|qui|quand|afin|si) "
)
_PHRASE_END = r" (?:that|by|as|without|with|using|to|into|from|for|in|pour|avec|sans|dans) "
_LOOSE_END = (
    r"(?i)(?:,? (?:especially|an?|the|of|to|in|on|for|and|but|or|is|are|with"
    r"|les?|la|une?|des?|du|et|à))+$"
)


def of_work(turn: Turn, commits: list[str], outcome: str) -> str:
    """From the turn that set some work, the subjects of its commits, and its report."""
    if len(wording.subjects(planned := of_plan(turn.plan))) > 1:
        return _capitalised(_shortened(planned))
    sentences = list(_sentences(turn.request))
    orders = [_bare(one) for one in sentences if _is_order(one)]
    said = [_bare(one) for one in sentences]
    made = [_shortened(re.sub(_COMMIT_LABEL, "", subject)) for subject in commits]
    topic = wording.subjects(turn.request)
    related = [one for one in made if not topic or topic & wording.subjects(one)]
    choices = (
        _document(turn.request),
        *filter(_reads_well, orders),
        *related,
        *filter(_reads_well, said[:2]),
        *made,
        *orders,
        *said,
    )
    telling = (one for one in choices if len(_named(one)) > 1)
    return _capitalised(next(telling, "")) or of_text(*said, *made, outcome)


def names_work(turn: Turn) -> bool:
    """As a plan or an order does, and a remark does not."""
    orders = (_bare(one) for one in _sentences(turn.request) if _is_order(one))
    return bool(of_plan(turn.plan) or _document(turn.request)) or any(map(_reads_well, orders))


def of_plan(plan: str) -> str:
    heading = re.match(r"#+ +(.*)", plan)
    return re.sub(_PLAN_LABEL, "", _plain(heading[1])) if heading else ""


def untitled(plan: str) -> str:
    return plan.partition("\n")[2].strip() if of_plan(plan) else plan


def of_text(*sources: str) -> str:
    """The first sentence of the first that has one."""
    headlines = (text.headline(source, SENTENCE_CHARS) for source in sources)
    return _capitalised(next(filter(None, headlines), ""))


def on_branch(title: str, branch: str) -> str:
    """For one that names only a step of the work: led by what the branch is for."""
    name = re.sub(r"^(?:[A-Za-z]+-)?\d+[-_]", "", branch.rpartition("/")[2])
    topic = " ".join(re.split(r"[-_]+", name))
    named = wording.subjects(topic)
    is_named = 2 * len(named & wording.subjects(title)) > len(named)
    if not named or is_named:
        return title
    rest = _shortened(title.replace(": ", " ", 1), max(BRANCH_TITLE_CHARS - len(topic), 1))
    return f"{_capitalised(topic)}: {rest}" if _reads_well(rest) else _capitalised(topic)


def _sentences(request: str) -> Iterator[str]:
    """Each from the clause that asks, or else from the first that names something."""
    rows = [row for row in request.split("\n") if not condense.is_pasted(row)]
    for sentence in (one for row in rows for one in condense.sentences(_plain(row))):
        clauses = re.split(r"(?<=[,;:…]) | [—–-]+ | (?=can (?:you|we) )", sentence)
        asking = [index for index, one in enumerate(clauses) if condense.asks(one)]
        naming = [index for index, one in enumerate(clauses) if _named(one)]
        if naming:
            start = (asking or naming)[0]
            yield " ".join(clauses[start:]) if start else sentence


def _named(words: str) -> frozenset[str]:
    return wording.subjects(words) - _ANNOUNCING


def _bare(sentence: str) -> str:
    words = re.sub(_LEAD_IN, "", re.sub(_LABEL, "", sentence))
    words = re.sub(r"^not ", "do not ", words)  # What is left of "we should not".
    return _shortened(re.sub(_COURTESY, "", words))


def _is_order(sentence: str) -> bool:
    words = _bare(sentence)
    is_polite = re.match(_POLITE, sentence) and not wording.only_looks(words)
    return bool(is_polite or re.match(_ORDER, words)) and not re.match(_VAGUE, words)


def _reads_well(title: str) -> bool:
    return not (title.endswith(condense.GAP) or re.search(_CHAT, title))


def _document(request: str) -> str:
    """Where a command is handed a plan in a file, that file's name says what the work is."""
    named = re.match(r"/\S+ +@?(?:\S*/)?(?:\d+[-_])*([\w-]+)\.md\b", request)
    return _shortened(re.sub(r"[-_]+", " ", named[1])) if named else ""


def _plain(row: str) -> str:
    """Without markup, and with links and long paths cut to their names."""
    row = re.sub(r"https?://\S+/(?:pull|merge_requests)/(\d+)\S*", r"PR #\1", row)
    row = re.sub(r"https?://\S+/issues/(\d+)\S*", r"issue #\1", row)
    row = re.sub(_SEVERITY, "", row)
    row = re.sub(r"https?://\S+|\[Image[^\]]*\]|^[#>*\s…-]+|[`*]", "", row)
    return text.line(re.sub(r"(?<!\S)(?:[^\s/]*/){2,}(?=[^\s/])|(?<!\S)@", "", row), 600)


def _shortened(words: str, limit: int = TITLE_CHARS) -> str:
    """Cut where a clause ends, so that it still reads as a phrase."""
    words = words.rstrip(" .;:!?…")
    if len(words) <= limit:
        return words
    for pattern, shortest in ((_CLAUSE_END, SHORTEST_CLAUSE), (_PHRASE_END, SHORTEST_PHRASE)):
        ends = (end.start() for end in re.finditer(pattern, words))
        if fitting := [end for end in ends if shortest <= end <= limit]:
            return re.sub(_LOOSE_END, "", words[: fitting[-1]]).rstrip(",")
    return text.cut(words, limit)


def _capitalised(words: str) -> str:
    first = words.partition(" ")[0].replace("'", "")
    return words[0].upper() + words[1:] if first.isalpha() and first.islower() else words

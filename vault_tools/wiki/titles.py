"""A note's title, from the words that set the work: short, and without the conversation."""

import re
from collections.abc import Iterator

from vault_tools import condense, text
from vault_tools.memory import stretches, wording
from vault_tools.memory.session.lines import Turn

TITLE_CHARS = 70
BRANCH_TITLE_CHARS = 80
SHORTEST_CLAUSE = 24
_LEAD_IN = (
    r"(?i)^(?:(?:ok(?:ay)?|so|now|and|but|also|then|next|first|great|good|yes|yeah|no|hey|hi|hmm+"
    r"|alright|well|actually|thanks|sure|bon|alors|maintenant|ensuite|oui|non|salut|bonjour|merci)"
    r"\b[ ,.!:]+"
    r"|(?:please|(?:can|could|would|will|should) (?:you|we)|let'?s|let us|help me(?: to)?"
    r"|i(?:'d| would)? (?:want|need|like)(?: you| us)? to|(?:we|you) (?:need to|should|must)"
    r"|i (?:want|need|think|noticed|see|feel like)(?: that)?|it (?:seems|looks like)(?: that)?"
    r"|go ahead and|your task is to|currently|maybe|just|there(?:'s| is| are)(?: some)?|try to"
    r""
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
_VAGUE = r"(?i)^\w+ (?:it|this|that|these|those|them|both|sure|ça|cela)\b"
_CHAT = r"(?i)^/|^don'?t\b|\b(?:i|me|you|your|yourself|je|moi|tu|toi|vous)\b"
_COURTESY = r"(?i),? (?:please|for me|thanks|s'il (?:te|vous) pla[iî]t|stp|svp|merci)\b|, why\b"
_PLAN_LABEL = r"(?i)^(?:\w+ )?plan(?: d'\w+)? ?[:—–-] +| +[—–-] +(?:\w+ )?plan$"
_COMMIT_LABEL = r"^[a-z]+(?:\([^)]*\))?!?: +"
_CLAUSE_END = (
    r"[,;:] | [—–-]+ | \(| (?:so|because|since|but|and|which|that|when|while|where|if|by|instead"
    r"|has|is|are|without|with|using|to|into|from|for|in|car"
    r"|parce|mais|et|qui|quand|afin|pour|avec|sans|dans) "
)
_LOOSE_END = r"(?i)(?: (?:an?|the|of|to|in|on|for|and|or|is|are|with|les?|la|une?|des?|du|et|à))+$"


def of_work(turn: Turn, commits: list[str], outcome: str) -> str:
    """From the turn that set some work, the subjects of its commits, and its report."""
    if len(wording.subjects(planned := of_plan(turn.plan))) > 1:
        return _capitalised(_shortened(planned))
    asked = list(map(_shortened, _asked(turn.request)))
    made = [_shortened(re.sub(_COMMIT_LABEL, "", subject)) for subject in commits]
    whole = [one for one in asked if not (one.endswith(condense.GAP) or re.search(_CHAT, one))]
    orders = [one for one in whole if re.match(_ORDER, one) and not re.search(_VAGUE, one)]
    topic = wording.subjects(turn.request)
    related = [one for one in made if not topic or topic & wording.subjects(one)]
    choices = (*orders, *related, *whole[:1], *made, *asked)
    telling = (one for one in choices if len(wording.subjects(one)) > 1)
    return _capitalised(next(telling, "")) or of_text(*asked, *made, outcome)


def names_work(turn: Turn, title: str) -> bool:
    """As a plan's title or an order does, and a remark does not."""
    return bool(of_plan(turn.plan) or re.match(_ORDER, title))


def of_plan(plan: str) -> str:
    heading = re.match(r"#+ +(.*)", plan)
    return re.sub(_PLAN_LABEL, "", _plain(heading[1])) if heading else ""


def untitled(plan: str) -> str:
    return plan.partition("\n")[2].strip() if of_plan(plan) else plan


def of_text(*sources: str) -> str:
    """The first sentence of the first that has one."""
    headlines = (text.headline(source, TITLE_CHARS) for source in sources)
    return _capitalised(next(filter(None, headlines), ""))


def on_branch(title: str, branch: str) -> str:
    """For one that names only a step of the work: led by what the branch is for."""
    name = re.sub(r"^(?:[A-Za-z]+-)?\d+[-_]", "", branch.rpartition("/")[2])
    topic = " ".join(re.split(r"[-_]+", name))
    named = wording.subjects(topic)
    is_named = 2 * len(named & wording.subjects(title)) > len(named)
    if not stretches.is_feature(branch) or not named or is_named:
        return title
    rest = _shortened(title.replace(": ", " ", 1), max(BRANCH_TITLE_CHARS - len(topic), 1))
    is_poor = rest.endswith(condense.GAP) or re.search(_CHAT, rest)
    return _capitalised(topic) if is_poor else f"{_capitalised(topic)}: {rest}"


def _asked(request: str) -> Iterator[str]:
    """Its sentences without their lead-in, those that ask first."""
    rows = [row for row in request.split("\n") if not condense.is_pasted(row)]
    sentences = [one for row in rows for one in condense.sentences(_plain(row))]
    for sentence in sorted(sentences, key=lambda one: not condense.asks(one)):
        clauses = re.split(r"(?<=[,;:]) | [—–-]+ ", sentence)
        start = next((index for index, one in enumerate(clauses) if condense.asks(one)), 0)
        for words in (" ".join(clauses[start:]) if start else sentence, sentence):
            yield re.sub(_COURTESY, "", re.sub(_LEAD_IN, "", re.sub(_LABEL, "", words)))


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
    ends = [end.start() for end in re.finditer(_CLAUSE_END, words)]
    if fitting := [end for end in ends if SHORTEST_CLAUSE <= end <= limit]:
        return re.sub(_LOOSE_END, "", words[: fitting[-1]].rstrip(","))
    return text.cut(words, limit)


def _capitalised(words: str) -> str:
    first = words.partition(" ")[0]
    return words[0].upper() + words[1:] if first.isalpha() and first.islower() else words

"""A search result as people and programs see it: its source, and an excerpt with the match."""

import re
from collections.abc import Callable
from typing import Any
from urllib.parse import quote

from vault_tools.recall.search import index, terms
from vault_tools.recall.search.lineage import Found
from vault_tools.system import text
from vault_tools.vault import Vault

EXCERPT_CHARS = 240
LEAD_CHARS = 60  # Shown before the first match.
Hit = dict[str, Any]


def make(vault: Vault, found: Found, any_word: str) -> Hit:
    """`any_word` is the full-text expression for the words to highlight."""
    document, passage, successor = found
    hit = {key: value for key, value in document._asdict().items() if key not in ("text", "labels")}
    hit |= {"superseded": successor is not None, "superseded_by": successor or ""}
    if document.kind == "wiki":
        hit["link"] = f"obsidian://open?path={quote(vault.inside(document.path), safe='')}"
    else:
        hit["path"] = vault.relative(f"{vault.home}/{document.path}")
    content = text.line(re.sub(r"(?m)^(#+ |<!--.*-->)|\*\*", "", passage))
    spans = _matches(content, any_word) if any_word else []
    start = _best_start(content, spans)
    ellipsis = "…" if start else ""
    excerpt = ellipsis + text.cut(content[start:], EXCERPT_CHARS)
    shift, highlights = len(ellipsis) - start, list[list[int]]()
    for first, last in ((a + shift, b + shift) for a, b in spans if a >= start):
        if last > len(excerpt.rstrip("…")):
            break
        if highlights and not excerpt[highlights[-1][1] : first].strip():
            highlights[-1][1] = last
        else:
            highlights.append([first, last])
    return hit | {"excerpt": excerpt, "highlights": highlights}


def _matches(content: str, any_word: str) -> list[tuple[int, int]]:
    """Where the words that match are."""
    cjk, content = terms.unspaced(content), terms.with_marks_as_letters(content)
    words = list(re.finditer(rf"[{cjk}]|[^\W{cjk}]+", content))
    initials = set(re.findall(r'"(.)', any_word))  # No stem changes a word's first letter.
    pairs = list(re.finditer(rf"(?=([{cjk}]{{2}}))", content))
    distinct = {word[0] for word in words} | {pair[1] for pair in pairs}
    likely = [
        w for w in distinct if text.comparable(w)[:1] in initials or not re.fullmatch("[a-z]+", w)
    ]
    matching = index.matching(likely, any_word)
    spans = [word.span() for word in words if word[0] in matching]
    spans += (p.span(1) for p in pairs if p[1] in matching and matching.isdisjoint(p[1]))
    return sorted(spans)


def _best_start(content: str, spans: list[tuple[int, int]]) -> int:
    """Where an excerpt would show the most different words of the question."""

    def variety(start: int) -> int:
        end = start + EXCERPT_CHARS - LEAD_CHARS
        return len({content[a:b].lower() for a, b in spans if start <= a < end})

    first = max((start for start, _ in spans[:200]), key=variety, default=0)
    if first < LEAD_CHARS or len(content) <= EXCERPT_CHARS:
        return 0
    return content.find(" ", first - LEAD_CHARS + 10, first) + 1 or first


def source(hit: Hit) -> str:
    """Where a hit comes from, on one line."""
    name = hit["id"][:7] if hit["kind"] == "commit" and ":" not in hit["id"] else hit["id"]
    facts = [hit["date"], hit["kind"], name, hit["branch"], hit["review"]]
    if hit["superseded"]:
        facts.append(f"superseded by {hit['superseded_by']}".removesuffix(" by "))
    return text.line(" · ".join(filter(None, facts)))


def marked(hit: Hit, mark: Callable[[str], str]) -> str:
    excerpt: str = hit["excerpt"]
    for start, end in reversed(hit["highlights"]):
        excerpt = excerpt[:start] + mark(excerpt[start:end]) + excerpt[end:]
    return excerpt

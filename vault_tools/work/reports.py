"""An agent's reports and plans, less their small talk."""

import re
from itertools import pairwise

from vault_tools.capture import feedback
from vault_tools.language import condense
from vault_tools.memory.session.lines import list_item

FULL_CHARS = 400
_OFFERS = (
    "would you like", "do you want", "want me to", "shall i", "should i continue", "let me know",
    "veux-tu", "voulez-vous", "souhaites-tu", "souhaitez-vous", "dis-moi si", "dites-moi si",
)  # fmt: skip
_GREEN = (
    r"(?:clean build|builds? (?:succeeded|passes|cleanly)|(?:all|both|everything|tous les|tout)\b"
    r"[^.!\n]{0,40}\b(?:pass(?:es|ing|ent)?|done|complete|clean|green))[^.!:\n]{0,24}[.!]"
)
_ANNOUNCES = r"(?:here(?:'s| is) (?:a |the )?(?:summary|what)|voici (?:un|le) résumé)[^.:\n]{0,60}:"
_RESERVATION = r"(?i)\b(?:not|but|except|pas|sauf|mais)\b"
_ROUTINE_SECTION = (
    r"(?i)#+ +(?:v[eé]rification|test(?:ing| plan)|(?:critical |key )?files\b|fichiers\b)"
)


def main(newest_first: list[str]) -> str:
    """The latest report with substance: "Committed." does not replace the account of the work."""
    recent = newest_first[:5]
    enough = min(max(map(len, recent), default=0) / 3, FULL_CHARS)
    return next((report for report in recent if len(report) >= enough), "")


def account(report: str) -> str:
    """Less what made sense only in the conversation."""
    report = without_offer(without_cheer(report.removeprefix("---\n").lstrip()))
    preamble = re.match(
        rf"(?i)(?:{_GREEN}\s*)*[^\n]{{0,30}}?{_ANNOUNCES}\s*|(?:{_GREEN}\s*)+", report
    )
    if not preamble or re.search(_RESERVATION, preamble[0]):
        return report
    return report[preamble.end() :] or report


def plan(outline: str) -> str:
    """A stored outline as a page. It has lost its code, and the text under some headings."""
    rows = _without_routine(list(filter(str.strip, outline.split("\n"))))
    rows = [_mended(row, following) for row, following in pairwise([*rows, "#"])]
    gaps = ("\n" if list_item(a) and list_item(b) else "\n\n" for a, b in pairwise([*rows, ""]))
    return "".join(row + gap for row, gap in zip(rows, gaps, strict=True)).strip()


def _without_routine(rows: list[str]) -> list[str]:
    """Less the sections that list files to edit and checks to run."""
    kept, is_routine = [], False
    for row in rows:
        if _level(row):
            is_routine = bool(re.match(_ROUTINE_SECTION, row))
        if not is_routine:
            kept.append(row)
    return kept


def _mended(row: str, following: str) -> str:
    if 0 < _level(following) <= _level(row):  # A heading over nothing.
        return f"- {row.lstrip('# ')}"
    announces_nothing = row.endswith(":") and not list_item(following)
    return f"{row[:-1].rstrip()}." if announces_nothing else row


def _level(row: str) -> int:
    return len(row) - len(row.lstrip("#"))


def opening(report: str, limit: int) -> str:
    """Its first lines of prose, as far as they fit."""
    rows = [
        row for row in report.split("```")[0].split("\n") if not row.startswith(("#", "|", "---"))
    ]
    kept = ""
    for row in rows:
        if len(kept) + len(row) > limit:
            break
        kept += f"{row}\n"
    announcing = r"(?m)(?:^|(?<=[.!] ))[^\n.!]*:\**\s*\Z"
    return re.sub(announcing, "", kept).strip() or condense.report("\n".join(rows).strip(), limit)


def without_cheer(report: str) -> str:
    """Less an opening "Perfect!"."""
    cheer = re.match(r"([\w ']{2,20}) ?[!.]\s+(?=\S)", report)
    return report[cheer.end() :] if cheer and feedback.is_filler(cheer[1]) else report


def without_offer(report: str) -> str:
    """Less a closing "Would you like me to go on?"."""
    rest, _, last = report.rstrip().rpartition("\n")
    return rest.rstrip() if rest.strip() and last.lower().startswith(_OFFERS) else report

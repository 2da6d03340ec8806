"""Telling an agent's real report from its small talk."""

import re

from vault_tools import condense
from vault_tools.capture import feedback

FULL_CHARS = 400
_OFFERS = (
    "would you like", "do you want", "want me to", "shall i", "should i continue", "let me know",
    "veux-tu", "voulez-vous", "souhaites-tu", "souhaitez-vous", "dis-moi si", "dites-moi si",
)  # fmt: skip


def main(newest_first: list[str]) -> str:
    """The latest report with substance: "Committed." does not replace the account of the work."""
    recent = newest_first[:5]
    enough = min(max(map(len, recent), default=0) / 3, FULL_CHARS)
    return next((report for report in recent if len(report) >= enough), "")


def account(report: str) -> str:
    """Less what made sense only in the conversation."""
    return without_offer(without_cheer(report))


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

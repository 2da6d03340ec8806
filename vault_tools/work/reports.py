"""Take the small talk out of an agent's reports and plans."""

import re
from functools import lru_cache
from itertools import groupby, pairwise

from vault_tools.capture import feedback
from vault_tools.language import condense, layout, matching
from vault_tools.memory.session.lines import Turn, list_item
from vault_tools.work import wording

FULL_CHARS = 400  # A report of this length is worth showing, however long the others are.
RECENT_REPORTS = 5
PASSING_CHARS = 300  # A longer report says more than that the agent waits, or has committed.
COURTESY_CHARS = 100
OPENING_CHARS = 400  # Small talk is looked for no further into a report.


def main(newest_first: list[str]) -> str:
    """Return the latest report that says much: "Committed." does not replace the one before it."""
    recent = newest_first[:RECENT_REPORTS]
    longest = max(map(len, recent), default=0)
    for report in recent:
        if len(report) >= min(longest / 3, FULL_CHARS):
            return report
    return ""


def spent_polls(newest_first: list[Turn]) -> set[Turn]:
    """Return the polls that are not worth a line: of several in a row, all but two.

    The latest says how things stand, and the longest is where a result has come in, if one has.
    """
    spent: set[Turn] = set()
    for is_poll, turns in groupby(newest_first, key=lambda turn: turn.poll):
        if is_poll:
            polls = list(turns)
            longest = max(polls, key=lambda turn: len(turn.report))
            spent.update(turn for turn in polls[1:] if turn != longest)
    return spent


def main_of(newest_first: list[Turn]) -> str:
    """Return the main report of some turns. A poll counts only if it has a result to tell."""
    spent = spent_polls(newest_first)
    telling = []
    for turn in newest_first:
        if not turn.poll or (turn not in spent and len(turn.report) >= FULL_CHARS):
            telling.append(turn)
    return main([turn.report for turn in telling or newest_first])


def tells(report: str, *, is_last: bool) -> bool:
    """Return whether a report tells the next agent anything.

    That the agent is waiting matters only while nothing has followed, and if it says what for.
    """
    if len(report) > PASSING_CHARS:
        return True
    report = without_small_talk(report)
    if wording.is_chatter(report) or _is_courtesy(report):
        return False
    passage = matching.read(report)
    if not passage.has("waits") or _has_news(report):
        return True
    named = " ".join(word for _, _, word in passage.outside("waits"))
    return is_last and len(wording.subjects(named)) >= wording.SUBJECTS_IN_A_TASK


def only_confirms_a_commit(request: str, report: str) -> bool:
    """Return whether a report says little more than that the agent has committed, as asked."""
    if len(report) > PASSING_CHARS or not wording.is_chore(request) or _has_news(report):
        return False
    return matching.read(without_small_talk(report)).opens_with("has committed")


def _has_news(report: str) -> bool:
    return "://" in report or matching.read(report).has("failure")


@lru_cache(maxsize=64)
def without_small_talk(report: str) -> str:
    """Return a report without its layout, and the courtesies with which it opens and closes."""
    report = layout.plain(report)
    while end := _end_of_opening_courtesy(report):
        report = report[end:]
    first, line_break, others = report.partition("\n")
    *before, announcement = condense.sentences(first)
    if before and others and announcement.endswith(":") and _is_courtesy(announcement):
        report = first.rstrip().removesuffix(announcement).rstrip() + line_break + others
    rest, _, last = report.rpartition("\n")
    sentences = condense.sentences(last)
    while sentences and sentences[-1][:1].isupper() and _is_courtesy(sentences[-1]):
        last = last.rstrip().removesuffix(sentences.pop())
    return f"{rest}\n{last}".strip() or report


def _end_of_opening_courtesy(report: str) -> int:
    """Return where a first "Good question." or "Here is a summary:" ends, if more follows it."""
    opening = re.match(rf"[^\n]{{1,{COURTESY_CHARS}}}?(?:[.!:]| —|(?=\n))\s+(?=\S)", report)
    if not opening or not _is_courtesy(opening[0]):
        return 0
    goes_on = opening[0].rstrip().endswith("—") and report[opening.end()].islower()
    return 0 if goes_on else opening.end()


def _is_courtesy(sentence: str) -> bool:
    """Return whether a sentence is only a greeting, an acknowledgement or a bare announcement."""
    if len(sentence) > COURTESY_CHARS or re.search(r"[`\d]", sentence):
        return False
    passage = matching.read(sentence)
    return not passage.outside("filler", "small talk") and not passage.has("no small talk")


def gist(report: str) -> str:
    """Return a report from where it starts to tell something, for one who sees only its start."""
    return without_small_talk(account(report))


def account(report: str) -> str:
    """Return a report without what made sense only in the conversation."""
    report = without_offer(without_cheer(report.removeprefix("---\n").lstrip()))
    end = _end_of_announcement(report, _end_of_good_news(report))
    if matching.read(report[:end]).has("reservation"):
        return report
    return report[end:].lstrip() or report


def _end_of_good_news(report: str) -> int:
    """Return where a report's opening sentences such as "All tests pass." end."""
    end = 0
    for line in report[:OPENING_CHARS].splitlines(keepends=True):
        for start, stop in condense.sentence_spans(line):
            sentence = line[start:stop].strip()
            if sentence and not _is_good_news(sentence):
                return end
            end += stop - start
    return end


def _is_good_news(sentence: str) -> bool:
    for start, end in matching.read(sentence).find("all is well"):
        if start == 0 and re.fullmatch(r"[^.!:]{0,24}[.!]", sentence[end:]):
            return True
    return False


def _end_of_announcement(report: str, start: int) -> int:
    """Move `start` past a "Here is a summary of the changes:" that comes soon after it."""
    line = report[start : start + OPENING_CHARS].partition("\n")[0]
    for begin, end in matching.read(line).find("announces a summary"):
        rest = re.match(r"[^.:]{0,60}:", line[end:])
        if begin <= 30 and rest:
            return start + end + rest.end()
    return start


def plan(outline: str) -> str:
    """Return a stored outline as a page. It has lost its code, and the text under some headings."""
    rows = _without_routine([row for row in outline.split("\n") if row.strip()])
    rows = [_mended(row, following) for row, following in pairwise([*rows, "#"])]
    page = ""
    for row, following in pairwise([*rows, ""]):
        is_within_a_list = list_item(row) and list_item(following)
        page += row + ("\n" if is_within_a_list else "\n\n")
    return page.strip()


def _without_routine(rows: list[str]) -> list[str]:
    """Drop the sections that list files to edit and checks to run."""
    kept = []
    is_routine = False
    for row in rows:
        if _level(row):
            is_routine = matching.read(row.lstrip("# ")).opens_with("routine")
        if not is_routine:
            kept.append(row)
    return kept


def _mended(row: str, following: str) -> str:
    """Make a list item of a heading over nothing, and end a line that announces nothing."""
    if 0 < _level(following) <= _level(row):
        return f"- {row.lstrip('# ')}"
    if row.endswith(":") and not list_item(following):
        return f"{row[:-1].rstrip()}."
    return row


def _level(row: str) -> int:
    """Return the level of a heading, or 0 for any other line."""
    return len(row) - len(row.lstrip("#"))


def opening(report: str, limit: int) -> str:
    """Return a report's first lines of prose, as far as they fit."""
    before_code = report.partition("```")[0]
    rows = [row for row in before_code.split("\n") if not row.startswith(("#", "|", "---"))]
    kept = ""
    for row in rows:
        if len(kept) + len(row) > limit:
            break
        kept += f"{row}\n"
    return _without_last_announcement(kept) or condense.report("\n".join(rows).strip(), limit)


def _without_last_announcement(prose: str) -> str:
    """Drop a last sentence that ends in a colon, since what it announces was left out."""
    prose = prose.strip()
    if not prose.rstrip("*").endswith(":"):
        return prose
    last = condense.sentences(prose.rpartition("\n")[2])[-1]
    return prose.removesuffix(last).rstrip()


def without_cheer(report: str) -> str:
    """Drop an opening "Perfect!"."""
    cheer = re.match(r"([\w ']{2,20}) ?[!.]\s+(?=\S)", report)
    if cheer and feedback.is_filler(cheer[1]):
        return report[cheer.end() :]
    return report


def without_offer(report: str) -> str:
    """Drop a closing "Would you like me to go on?"."""
    rest, _, last = report.rstrip().rpartition("\n")
    is_offer = last[:1].isalpha() and matching.read(last[:80]).opens_with("offers more")
    return rest.rstrip() if is_offer and rest.strip() else report

"""Parse the dates and ages that people type, such as `9 mars 2026` and `2 weeks ago`."""

import re
import time
from functools import cache

from vault_tools.system import clock, text
from vault_tools.system.errors import UsageError

_DAYS_IN_UNIT = {"@day": 1, "@week": 7, "@month": 30, "@year": 365}
_AGE = r"(?P<number>\d{1,5}) ?(?P<unit>[^\W\d_]*)(?: (?P<ago>\w+))?"
_YEAR = r"19\d\d|2\d\d\d"
_DATES = (
    r"(?P<year>\d{4})[-/.](?P<month>\d\d?)[-/.](?P<day>\d\d?)",
    r"(?P<day>\d\d?)[a-z]{0,2} (?P<month>[a-z]{3,9})\.?,? (?P<year>\d{4})",
    r"(?P<month>[a-z]{3,9})\.?,? (?:(?P<day>\d\d?)[a-z]{0,2},? )?(?P<year>\d{4})",
)


def parse(written: str, default: str = "") -> str:
    """Return our spelling of an ISO 8601 time or of a date in words, or else the default."""
    if not written:
        return default
    moment = clock.parse(written)
    if moment:
        return moment
    words = " ".join(text.comparable(written[:100]).split())
    for pattern in _DATES:
        date = re.fullmatch(pattern, words)
        if date:
            return clock.parse(_day(date), default)
    return default


def day_within(written: str) -> str:
    """Return the first date in a longer text, such as a note's name, as `2026-03-09` or nothing."""
    words = text.comparable(written)
    for pattern in _DATES:
        for date in re.finditer(pattern, words):
            day = _day(date)
            if day:
                return day
    return ""


def since(written: str) -> str:
    """Return the time that a date names, or that lies an age such as `2w` in the past."""
    written = written.strip()
    if re.fullmatch(_YEAR, written):
        raise UsageError(
            f"{written} could be a year or a number of days; write {written}-01-01 or {written}d"
        )
    days = _days_in_age(written)
    if days is not None:
        return clock.stamp(max(time.time() - days * clock.DAY, 0))
    moment = parse(written)
    if moment:
        return moment
    if re.fullmatch(r"\d\d?[-/.]\d\d?[-/.]\d{2,4}", written):
        raise UsageError(f"in {written}, the day and month could be either way; write 2026-03-09")
    raise UsageError("give a date such as 2026-03-09, or an age such as 90d, 12w, 6m or 1y")


def since_day(written: str) -> str:
    """Return `since` as a calendar day: a date's own, or the local one for an age."""
    moment = since(written)
    return day_within(written) or clock.day(moment)


@cache
def month_names() -> list[list[str]]:
    """Return, for each month from January on, its name in every language that gives them."""
    from vault_tools.language import lexicon

    names: list[list[str]] = [[] for _ in range(12)]
    for language in lexicon.languages().values():
        for month, line in enumerate(language.lines("months")):
            names[month] += line.split("|")
    return names


def _days_in_age(written: str) -> int | None:
    """Return the length of an age such as `90`, `2w` or `6 months ago`, or None if it is none."""
    from vault_tools.language import lexicon

    age = re.fullmatch(_AGE, text.comparable(written))
    if not age or (age["ago"] and age["ago"] not in lexicon.in_any_language("@ago")):
        return None
    if not age["unit"]:
        return int(age["number"])
    for unit, days in _DAYS_IN_UNIT.items():
        if age["unit"] in lexicon.in_any_language(unit):
            return int(age["number"]) * days
    return None


def _day(date: re.Match[str]) -> str:
    """Return a matched date as `2026-03-09`, or nothing if what stands for the month is none."""
    month = date["month"]
    if month.isalpha():
        month = _month_number(month)
    if not month:
        return ""
    return f"{date['year']}-{month:0>2}-{date['day'] or 1:0>2}"


def _month_number(written: str) -> str:
    for number, names in enumerate(month_names(), 1):
        if any(name.startswith(written) for name in names):
            return str(number)
    return ""

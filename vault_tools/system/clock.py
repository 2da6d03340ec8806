"""Times, and the one parser of the dates and ages that people type.

A time is a UTC string such as `2026-03-09T14:05:00`: it sorts, and Obsidian reads it.
"""

import re
import time

from vault_tools.system import text
from vault_tools.system.errors import UsageError

DAY = 86_400
MONTHS = (
    ("january", "janvier"), ("february", "fevrier"), ("march", "mars"), ("april", "avril"),
    ("may", "mai"), ("june", "juin"), ("july", "juillet"), ("august", "aout"),
    ("september", "septembre"), ("october", "octobre"), ("november", "novembre"),
    ("december", "decembre"),
)  # fmt: skip
_DAYS_IN_UNIT = {
    "": 1, "d": 1, "day": 1, "j": 1, "jour": 1,
    "w": 7, "week": 7, "semaine": 7,
    "m": 30, "month": 30, "moi": 30,
    "y": 365, "year": 365, "an": 365,
}  # fmt: skip
_AGE = r"(?P<number>\d{1,5}) ?(?P<unit>(?:[a-z]+?)?)s?(?: ago)?"
_DATES = (
    r"(?P<year>\d{4})[-/.](?P<month>\d\d?)[-/.](?P<day>\d\d?)",
    r"(?P<day>\d\d?)[a-z]{0,2} (?P<month>[a-z]{3,9})\.?,? (?P<year>\d{4})",
    r"(?P<month>[a-z]{3,9})\.?,? (?:(?P<day>\d\d?)[a-z]{0,2},? )?(?P<year>\d{4})",
)


def stamp(seconds: float | None = None) -> str:
    return time.strftime("%Y-%m-%dT%H:%M:%S", time.gmtime(seconds))


def seconds(moment: str) -> float:
    """Since 1970, for an ISO 8601 time: in UTC unless it names a zone. Raises ValueError."""
    from datetime import UTC, datetime

    parsed = datetime.fromisoformat(moment.strip().upper())
    if not 1970 <= parsed.year < 2900:
        raise ValueError(f"year {parsed.year} is out of range")
    return max(parsed.replace(tzinfo=parsed.tzinfo or UTC).timestamp(), 0)


def parse(written: str, default: str = "") -> str:
    """Our spelling of an ISO 8601 time, or of a date such as `9 March 2026` or `9 mars 2026`."""
    if not written:
        return default
    if moment := _iso(written.replace("/", "-")):
        return moment
    words = " ".join(text.comparable(written[:100]).split())
    matches = (re.fullmatch(pattern, words) for pattern in _DATES)
    return next((_iso(_day(match)) for match in matches if match), "") or default


def day_within(written: str) -> str:
    """The first date in a longer text, such as a note's name, as `2026-03-09`; or nothing."""
    words = text.comparable(written)
    matches = (match for pattern in _DATES for match in re.finditer(pattern, words))
    return next(filter(None, map(_day, matches)), "")


def since(written: str) -> str:
    """The time that a date names, or that lies an age such as `2w` or `6 months` in the past."""
    age = re.fullmatch(_AGE, written.strip().lower())
    if age and age["unit"] in _DAYS_IN_UNIT:
        days = int(age["number"]) * _DAYS_IN_UNIT[age["unit"]]
        return stamp(max(time.time() - days * DAY, 0))
    if moment := parse(written):
        return moment
    if re.fullmatch(r"\d\d?[-/.]\d\d?[-/.]\d{2,4}", written.strip()):
        raise UsageError(f"in {written}, the day and month could be either way; write 2026-03-09")
    raise UsageError("give a date such as 2026-03-09, or an age such as 90d, 12w, 6m or 1y")


def since_day(written: str) -> str:
    """The same as a calendar day: a date's own, or the local one for an age."""
    moment = since(written)
    return day_within(written) or day(moment)


def from_iso(written: str, default: str = "") -> str:
    """Return our spelling of an ISO 8601 time, or the default if it is none."""
    return (written and _iso(written.replace("/", "-"))) or default


def _iso(written: str) -> str:
    try:
        return min(stamp(seconds(written)), "2899-12-31T23:59:59")
    except ValueError:
        return ""


def _day(date: re.Match[str]) -> str:
    """Nothing if what stands for the month is none."""
    month = date["month"]
    if month.isalpha():
        named = (n for n, names in enumerate(MONTHS, 1) for name in names if name.startswith(month))
        month = str(next(named, ""))
    return f"{date['year']}-{month:0>2}-{date['day'] or 1:0>2}" if month else ""


def age(moment: str) -> float:
    """Seconds since then; never negative, because clocks do go backwards."""
    return max(time.time() - seconds(moment), 0)


def elapsed(moment: str) -> tuple[int, str]:
    """(how many, of what) in the largest unit that fits; 0 within the first minute."""
    for unit, size in (("day", DAY), ("hour", 3600), ("minute", 60)):
        if count := int(age(moment) // size):
            return count, unit
    return 0, "minute"


def ago(moment: str) -> str:
    count, unit = elapsed(moment)
    return f"{text.count(count, unit)} ago" if count else "just now"


def day(moment: str) -> str:
    """The local calendar day of a time."""
    return time.strftime("%Y-%m-%d", time.localtime(seconds(moment)))

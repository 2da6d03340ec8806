"""Tell the time, and read times that machines wrote. `language/dates.py` reads typed dates.

A time is a UTC string such as `2026-03-09T14:05:00`: it sorts, and Obsidian reads it.
"""

import time

from vault_tools.system import text

DAY = 86_400
_LATEST = "2899-12-31T23:59:59"


def stamp(seconds: float | None = None) -> str:
    """Return the time at some seconds since 1970, or else now."""
    return time.strftime("%Y-%m-%dT%H:%M:%S", time.gmtime(seconds))


def seconds(moment: str) -> float:
    """Return the seconds from 1970 to an ISO 8601 time, or raise ValueError.

    A time that names no zone is in UTC.
    """
    from datetime import UTC, datetime

    parsed = datetime.fromisoformat(moment.strip().upper())
    if not 1970 <= parsed.year < 2900:
        raise ValueError(f"year {parsed.year} is out of range")
    return max(parsed.replace(tzinfo=parsed.tzinfo or UTC).timestamp(), 0)


def parse(written: str, default: str = "") -> str:
    """Return our spelling of an ISO 8601 time, or the default if it is none."""
    if not written:
        return default
    try:
        return min(stamp(seconds(written.replace("/", "-"))), _LATEST)
    except ValueError:
        return default


def age(moment: str) -> float:
    """Return the seconds since a time. Clocks do go backwards, but this is never negative."""
    return max(time.time() - seconds(moment), 0)


def elapsed(moment: str) -> tuple[int, str]:
    """Return an age as a count of the largest unit that fits. In the first minute it is 0."""
    passed = age(moment)
    for unit, size in (("day", DAY), ("hour", 3600)):
        if passed >= size:
            return int(passed // size), unit
    return int(passed // 60), "minute"


def ago(moment: str) -> str:
    """Return an age in words, such as "3 days ago"."""
    count, unit = elapsed(moment)
    return f"{text.count(count, unit)} ago" if count else "just now"


def day(moment: str) -> str:
    """Return the local calendar day of a time."""
    return time.strftime("%Y-%m-%d", time.localtime(seconds(moment)))

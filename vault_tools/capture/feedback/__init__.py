"""Tell what a user's words amount to: feedback, filler, or a request to carry on.

The words behind every answer are in `vault_tools/language/`, in one data file for each language.
This package is imported on every prompt, so it compiles few patterns and imports almost nothing.
"""

from .rules import HABIT, REMINDER, classify, continues, explores, gist, is_filler, statements

__all__ = [
    "HABIT",
    "REMINDER",
    "classify",
    "continues",
    "explores",
    "gist",
    "is_filler",
    "statements",
]

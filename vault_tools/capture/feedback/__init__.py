"""What a user's words amount to: feedback, filler, or a request to carry on.

The words behind every answer live in one data file per language; `en.txt` explains the format.
This package is imported on every prompt, so it compiles few patterns and imports almost nothing.
"""

from .rules import REMINDER, classify, continues, explores, gist, is_filler, statements

__all__ = ["REMINDER", "classify", "continues", "explores", "gist", "is_filler", "statements"]

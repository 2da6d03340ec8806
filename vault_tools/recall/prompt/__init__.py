"""Recall at a prompt: the few older facts that bear on it, or nothing.

`hook/recall.py` decides whether to look, `aside.py` writes the lines, and `refresh.py` keeps the
index current.
"""

WAS_CURRENT = "cache/indexed"  # The time of this file is when the index last had all the notes.

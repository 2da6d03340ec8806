"""Sentences, pasted text and the words of each language that we know."""

# The languages that we can write: English, and those that have a `templates/CODE.json`.
WRITTEN = ("en", "fr")

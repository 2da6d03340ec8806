"""Measure the transcript rule on a corpus: python benchmarks/transcripts.py CORPUS

CORPUS/SOURCES.tsv gives each `file` a `label` (transcript or note) and a `format`; the labels
are model-labelled. In a folder without that list, every text file is taken for a real note.
"""

import argparse
import csv
import time
from collections import Counter
from pathlib import Path

from vault_tools.wiki.transcript import find


def listing(corpus: Path) -> list[dict[str, str]]:
    """Return the `file`, `label` and `format` of each file in the corpus."""
    sources = corpus / "SOURCES.tsv"
    if sources.exists():
        lines = sources.read_text("utf-8").splitlines()
        table = [line for line in lines if not line.startswith("#")]
        return list(csv.DictReader(table, delimiter="\t"))
    rows = []
    for path in sorted(corpus.rglob("*")):
        if path.suffix in (".md", ".txt", ".canvas"):
            rows.append({"file": str(path.relative_to(corpus)), "label": "note", "format": "-"})
    return rows


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    corpus = parser.parse_args().corpus
    total: Counter[tuple[str, str]] = Counter()
    blocked: Counter[tuple[str, str]] = Counter()
    misses = []
    whole = 0
    seconds = 0.0
    characters = 0
    for row in listing(corpus):
        path = corpus / row["file"]
        text = path.read_text("utf-8-sig", errors="replace")
        start = time.process_time()
        found = find(text, path.suffix.lower())
        if row["label"] == "note":
            seconds += time.process_time() - start
            characters += len(text)
        for group in ((row["label"], "(all)"), (row["label"], row["format"])):
            total[group] += 1
            blocked[group] += found is not None
        if found and found.whole:
            whole += 1
        if found and row["label"] == "note":
            misses.append(f"wrongly blocked: {row['file']}: {found.evidence}")
        elif not found and row["label"] == "transcript":
            misses.append(f"missed: {row['file']}")
    for group in sorted(total):
        print(f"{group[0]:<11}{group[1]:<30}{blocked[group]:>4} of {total[group]:>4} blocked")
    print(f"{whole} blocked files are nothing but a conversation")
    print(f"{seconds * 1000 * 2048 / max(characters, 1):.2f} ms of CPU per 2 KB of notes")
    for miss in misses:
        print(miss)


if __name__ == "__main__":
    main()

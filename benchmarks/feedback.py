"""Score the feedback classifier on a corpus of model-labelled prompts.

    python benchmarks/feedback.py prompts.jsonl

Each line of the corpus is a JSON object with `text`, `label` (a kind, or "none"), `lang` and
`repo`. The rules were tuned without reading the rows of the held-out repositories; while changing
them, pass --tuning-only to keep it so.
"""

import argparse
import json

from vault_tools.capture.feedback import classify

HELD_OUT = ("EntityProcess/agentv", "PackmindHub/context-evaluator", "lightfastai/lightfast")
KINDS = ("correction", "preference", "validation")


def print_score(name: str, rows: list[dict[str, str]], kinds: tuple[str, ...] = KINDS) -> None:
    """Print how well some kinds of feedback were told from everything else."""
    wanted = sum(row["label"] in kinds for row in rows)
    kept = sum(row["found"] in kinds for row in rows)
    hits = sum(row["label"] in kinds and row["found"] in kinds for row in rows)
    precision = hits / max(kept, 1)
    recall = hits / max(wanted, 1)
    f1 = 2 * hits / max(wanted + kept, 1)
    print(f"  {name:<20}{wanted:>9}{precision:>11.2f}{recall:>8.2f}{f1:>6.2f}")


def print_table(title: str, rows: list[dict[str, str]]) -> None:
    print(f"\n{f'{title} ({len(rows)} rows)':<22}positives  precision  recall    F1")
    print_score("keep or ignore", rows)
    print_score("  real prompts only", [row for row in rows if row["repo"] != "model-written"])
    for language in sorted({row["lang"] for row in rows}):
        print_score(f"  {language}", [row for row in rows if row["lang"] == language])
    for kind in KINDS:
        print_score(kind, rows, (kind,))
    hits = [row for row in rows if row["label"] in KINDS and row["found"] in KINDS]
    print(f"  right kind: {sum(row['label'] == row['found'] for row in hits)} of {len(hits)} hits")


def main() -> None:
    parser = argparse.ArgumentParser(description="Score the feedback classifier.")
    parser.add_argument("corpus", help="a JSON Lines file of labelled prompts")
    parser.add_argument("--tuning-only", action="store_true", help="skip the held-out rows")
    args = parser.parse_args()
    with open(args.corpus, encoding="utf-8") as file:
        rows = [json.loads(line) for line in file if line.strip()]
    for row in rows:
        found = classify(row["text"], first=False)
        row["found"] = found[0] if found else "none"
    print("Held out:", ", ".join(HELD_OUT))
    print_table("tuning", [row for row in rows if row["repo"] not in HELD_OUT])
    if not args.tuning_only:
        print_table("held out", [row for row in rows if row["repo"] in HELD_OUT])
        print_table("all", rows)


if __name__ == "__main__":
    main()

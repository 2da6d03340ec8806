"""Score "the same rule" and "overlaps" on the model-labelled pairs of `rule_pairs.txt`.

    python benchmarks/rules.py [--tuning-only]

With --tuning-only the held-out rows are skipped, and each mistake is printed.
"""

import argparse
from pathlib import Path

from vault_tools.capture.feedback.comparison import claim
from vault_tools.work.overlap import overlapping


def pairs() -> dict[str, list[list[str]]]:
    """Return the pairs of rules under each label."""
    labelled: dict[str, list[list[str]]] = {}
    for line in Path(__file__).with_name("rule_pairs.txt").read_text("utf-8").splitlines():
        if line.startswith("["):
            rows = labelled.setdefault(line.strip("[]"), [])
        elif line and not line.startswith("#"):
            rows.append(line.split(" | "))
    return labelled


def print_half(title: str, first_row: int, *, mistakes: bool) -> None:
    """Print the scores of every second pair, from `first_row` on."""
    print(f"\n{title:<12}pairs  counted as one  shown as overlapping")
    for label, every_row in pairs().items():
        rows = every_row[first_row::2]
        merged = [bool(claim(one)) and claim(one) == claim(other) for one, other in rows]
        shown = [bool(overlapping(one, [other])) for one, other in rows]
        print(f"  {label:<10}{len(rows):>5}{sum(merged):>16}{sum(shown):>22}")
        for row, *found in zip(rows, merged, shown, strict=True):
            if mistakes and found != [label == "same", label != "apart"]:
                print("     ", *found, *row)


def main() -> None:
    parser = argparse.ArgumentParser(description="Score the comparison of rules.")
    parser.add_argument("--tuning-only", action="store_true", help="skip the held-out rows")
    tuning_only = parser.parse_args().tuning_only
    print_half("tuning", 0, mistakes=tuning_only)
    if not tuning_only:
        print_half("held out", 1, mistakes=False)


if __name__ == "__main__":
    main()

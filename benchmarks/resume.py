"""Are the block and a note's title true on real sessions, cut where context would be lost?

CORPUS is a folder with `cases.jsonl`. A case has `id`, `branch`, `cut_kind` (mid-turn, compaction
or end), `sessions` (each `{file}`, a Claude Code transcript, oldest first) and these labels:
`facts` (each `{keys}`), `goal_keys`, and `failing` and `standing` (lists of lists of keys).
A text meets a label if it holds one of its keys, in any letter case.
"""

import argparse
import json
import os
import re
import tempfile
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path

import replay

BLOCK_CHARS = 4000
GOAL_CHARS = 200
TITLE_CHARS = 100
MACHINE_TEXT = re.compile(
    r"[<‹]/?(?:command|ide|local|pasted|persisted|scheduled|system|task|teammate)[-_]\w"
    r"|\x1b|\[Request interrupted|Base directory for this skill|stopped by hook"
)


def load(path):
    session = []
    for line in path.read_bytes().splitlines():
        with suppress(ValueError):
            session.append(json.loads(line))
    return [record for record in session if record.get("cwd") and record.get("timestamp")]


def block_and_title(corpus, case, play):
    sessions = [load(corpus / one["file"]) for one in case["sessions"]]
    branches = {record.get("gitBranch") for session in sessions for record in session}
    with tempfile.TemporaryDirectory() as folder:
        stage = replay.Stage(Path(folder).resolve(), "master" if "master" in branches else "main")
        play(stage, case, sessions)
        return stage.block()[:BLOCK_CHARS], stage.title(sessions[-1])[:TITLE_CHARS]


def meets(text, *labels):
    return any(key.lower() in text.lower() for keys in labels for key in keys)


def marks(case, block, title):
    """For each measure, a true or a false for everything that it counts in this case."""
    goal = "".join(re.findall(r"(?m)^Goal.*", block)[:1])[:GOAL_CHARS]
    failing = re.findall(r"(?m)^Failing:.*", block)
    section = block.partition("## What the user has said")[2].partition("\n#")[0]
    said = re.findall(r"(?m)^- .*", section)
    return {
        "needed facts in the block": [meets(block, fact["keys"]) for fact in case["facts"]],
        "the goal is right": [meets(goal, case["goal_keys"])],
        "the note's title is right": [meets(title, case["goal_keys"])],
        "Failing lines that are true": [meets(line, *case["failing"]) for line in failing],
        "real failures shown": [meets("\n".join(failing), keys) for keys in case["failing"]],
        "user's lines that still apply": [meets(line, *case["standing"]) for line in said],
        "standing statements shown": [meets(section, keys) for keys in case["standing"]],
        "blocks free of machine text": [not MACHINE_TEXT.search(block)],
    }


def main():
    formatter = argparse.RawDescriptionHelpFormatter
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=formatter)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--live", action="store_true", help="through the hooks, not `import`")
    parser.add_argument("--verbose", action="store_true", help="print each block")
    options = parser.parse_args()
    play = replay.through_hooks if options.live else replay.through_import
    cases = list(map(json.loads, (options.corpus / "cases.jsonl").read_bytes().splitlines()))
    totals = defaultdict(list)
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        outputs = pool.map(lambda case: block_and_title(options.corpus, case, play), cases)
        for case, (block, title) in zip(cases, outputs, strict=True):
            if options.verbose:
                print(f"==== {case['id']} {title}\n{block}")
            for measure, results in marks(case, block, title).items():
                totals[measure] += results
    for measure, results in totals.items():
        share = f"{sum(results) / len(results):.0%}" if results else "-"
        print(f"{measure:<32}{sum(results):>4} of {len(results):<4}{share:>5}")


if __name__ == "__main__":
    main()

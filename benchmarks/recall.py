"""Does the prompt hook give the older memory that real prompts needed, and otherwise stay silent?

CORPUS is a folder with `probes.jsonl` and `sessions/OWNER+REPO.jsonl.gz`, a repository's Claude
Code transcripts one after another. A probe has `id`, `repo`, `branch`, `prompt`, `past` (how many
sessions came before it) and two labels, which name a session by its first eight characters:
`needed` gives some phrases for each session that would help, and `related` lists those on topic.
Where both are empty, silence is right.
"""

import argparse
import gzip
import json
import re
import tempfile
import uuid
from collections import defaultdict
from datetime import UTC, datetime, timedelta
from pathlib import Path

import replay

CREDITED_CHARS = 1000


def history(corpus, repository):
    """Return a repository's sessions, oldest first, each as a list of records."""
    sessions = defaultdict(list)
    with gzip.open(corpus / "sessions" / f"{repository.replace('/', '+')}.jsonl.gz") as lines:
        for record in map(json.loads, lines):
            sessions[record["sessionId"]].append(record)
    return list(sessions.values())


def import_past(stage, past, end):
    """Import what some sessions did before a time, as if that had been an hour ago."""
    shift = datetime.now(UTC) - timedelta(hours=1) - datetime.fromisoformat(end)
    for session in past:
        for record in session:
            if record["timestamp"] < end:
                stage.append(session, record, datetime.fromisoformat(record["timestamp"]) + shift)
    stage.run(replay.PROGRAM, "init", "--agent", "claude")
    stage.run(replay.PROGRAM, "import", stage.transcripts)


def added_to(stage, probe):
    """Return what the model gets with a probe's prompt, in a session that is then forgotten."""
    if probe["branch"] != "HEAD":
        stage.switch(probe["branch"])
    client = replay.Client(stage, [{"sessionId": str(uuid.uuid4())}])
    client.fire("SessionStart", source="startup")
    replies = client.fire("UserPromptSubmit", prompt=probe["prompt"])
    stage.run(replay.PROGRAM, "forget", f"claude:{client.id}")
    return "".join(json.loads(one)["hookSpecificOutput"]["additionalContext"] for one in replies)


def plain(text):
    return " ".join(re.sub("[`*]", "", text).lower().split())


def marks(probe, added, past):
    """Return a number for each measure that counts this probe."""
    needed = probe["needed"]
    on_topic = {*needed, *probe["related"]}
    credited = added[:CREDITED_CHARS]
    found = {}
    if needed:
        phrases = [phrase for some in needed.values() for phrase in some]
        found["a needed session is cited"] = any(name in credited for name in needed)
        found["the needed fact is given"] = any(plain(one) in plain(credited) for one in phrases)
    if added:
        cited = {session[0]["sessionId"][:8] for session in past}
        cited = {name for name in cited if name in added}
        found["all that is cited is on topic"] = bool(cited) and cited <= on_topic
    if not on_topic:
        found["silent where that is right"] = not added
    return found


def play(sessions, probes):
    """Yield each of some probes that have the same past, with the text added and its marks."""
    count = probes[0]["past"]
    past = sessions[:count]
    branches = {session[0].get("gitBranch") for session in past}
    with tempfile.TemporaryDirectory() as folder:
        stage = replay.Stage(Path(folder).resolve(), "master" if "master" in branches else "main")
        import_past(stage, past, sessions[count][0]["timestamp"])
        for probe in probes:
            added = added_to(stage, probe)
            yield probe, added, marks(probe, added, past)


def main():
    formatter = argparse.RawDescriptionHelpFormatter
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=formatter)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--only", default="", help="the probes whose ids start so")
    parser.add_argument("--verbose", action="store_true", help="print each probe that went wrong")
    options = parser.parse_args()
    by_past = defaultdict(list)
    for probe in map(json.loads, (options.corpus / "probes.jsonl").read_bytes().splitlines()):
        if probe["id"].startswith(options.only):
            by_past[probe["repo"], probe["past"]].append(probe)
    totals = defaultdict(list)
    lengths = []
    for (repository, _), probes in by_past.items():
        for probe, added, results in play(history(options.corpus, repository), probes):
            lengths.append(len(added))
            for measure, is_met in results.items():
                totals[measure].append(is_met)
            if options.verbose and not all(results.values()):
                print(f"==== {probe['id']} {probe['prompt'][:200]!r}\n{added}")
    for measure, results in sorted(totals.items()):
        met, asked = sum(results), len(results)
        print(f"{measure:<32}{met:>4} of {asked:<4}{met / asked:>5.0%}")
    print(f"{'characters added, on average':<32}{sum(lengths) / max(len(lengths), 1):>4.0f}")


if __name__ == "__main__":
    main()

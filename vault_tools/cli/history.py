"""`vault-memory import`."""

from collections import Counter
from dataclasses import asdict

import click

from vault_tools import vault as vaults
from vault_tools.cli import output
from vault_tools.importing import run
from vault_tools.importing.importer import Outcome
from vault_tools.text import count

_LEFT = {
    "unchanged": ("session", "already in memory"),
    "forgotten": ("session", "forgotten or pruned"),
    "running": ("session", "in the middle of a turn"),
    "empty": ("session", "without a request"),
    "skipped": ("file", "with no session to import"),
}


@click.command("import")
@click.argument(
    "paths", metavar="[PATH]...", nargs=-1, type=click.Path(exists=True, readable=False)
)
@click.option("--dry-run", is_flag=True, help="Say what would be imported, and write nothing.")
@output.json_option
def import_(paths: tuple[str, ...], dry_run: bool, as_json: bool) -> None:
    """Read past sessions from your agents' own transcripts.

    Reads Claude Code, Codex, Gemini, Copilot, OpenCode and Cursor. Sessions keep their dates and
    are redacted like captured ones. Nothing is added twice, and nothing forgotten comes back.

    With no PATH, finds the sessions that began in this repository or its worktrees. A PATH, file
    or folder, is imported wherever it was recorded.

    \b
      vault-memory import --dry-run
      vault-memory import
      vault-memory import ~/.claude/projects/-home-me-old-name/
    """
    vault = vaults.current()
    outcomes = run.run(
        vault, paths, dry_run=dry_run, progress=lambda items: output.progress(items, "Importing")
    )
    added = [outcome for outcome in outcomes if outcome.events]
    for outcome in outcomes:
        if outcome.problem:
            output.tell(f"{outcome.source}: {outcome.problem}")
        if outcome.unreadable_lines:
            skipped = count(outcome.unreadable_lines, "unreadable line")
            output.tell(f"{outcome.source}: skipped {skipped}")
        if outcome.turns_left_out and outcome.events:
            left = count(outcome.turns_left_out, "early turn")
            output.tell(f"{outcome.source}: too long for one note; left out {left} after the first")
    if as_json:
        output.dump(
            {
                "dry_run": dry_run,
                "imported": len({outcome.id for outcome in added}),
                "unreadable_lines": sum(outcome.unreadable_lines for outcome in outcomes),
                "transcripts": [asdict(outcome) for outcome in outcomes],
            }
        )
    elif outcomes:
        for outcome in added:
            requests = count(outcome.requests, "request")
            output.say(f"{outcome.id}  {outcome.started[:10]}  {outcome.status}, {requests}")
        output.say(_summary(outcomes, dry_run))
    else:
        output.say("Found no history of this project. Name one with `vault-memory import PATH`.")
    if any(outcome.status == "failed" for outcome in outcomes):
        raise click.exceptions.Exit(1)


def _summary(outcomes: list[Outcome], dry_run: bool) -> str:
    added = count(len({outcome.id for outcome in outcomes if outcome.events}), "session")
    tally = Counter(outcome.status for outcome in outcomes)
    left = [f"{count(tally[key], noun)} {why}" for key, (noun, why) in _LEFT.items() if tally[key]]
    summary = f"{'Would import' if dry_run else 'Imported'} {added}."
    return f"{summary} Left out: {', '.join(left)}." if left else summary

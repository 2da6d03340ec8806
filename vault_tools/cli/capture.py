"""note, checkpoint, record, redact and hook."""

import sys
from itertools import groupby

import click

from vault_tools import files, text
from vault_tools import vault as vaults
from vault_tools.capture import events, journal, record
from vault_tools.cli.output import dump, json_option, report, tell
from vault_tools.errors import UsageError, VaultError
from vault_tools.memory import checkpoints, memos, store
from vault_tools.redact import redact

MAX_INPUT = 100_000_000


def _stdin() -> bytes:
    if len(data := sys.stdin.buffer.read(MAX_INPUT + 1)) > MAX_INPUT:
        raise VaultError(f"the input is larger than {MAX_INPUT // 10**6} MB; send it in parts")
    return data


def _words(words: tuple[str, ...]) -> str:
    return files.decode(_stdin()) if words == ("-",) else " ".join(words)


@click.command()
@click.argument("words", nargs=-1, required=True, metavar="TEXT")
@json_option
def note(words: tuple[str, ...], as_json: bool) -> None:
    """Add a decision or a next step to the current session.

    \b
      vault-memory note "Refunds round half to even, as the bank does."
    """
    session = memos.add(vaults.current(), _words(words))
    report(as_json, {"id": session}, f"Noted in {session}.")


@click.command()
@click.argument("name", required=False)
@click.argument("words", nargs=-1, metavar="[TEXT]")
@click.option("--done", is_flag=True, help="The run ended: delete its checkpoint.")
@json_option
def checkpoint(name: str | None, words: tuple[str, ...], done: bool, as_json: bool) -> None:
    """Save how to recover a long run. One left behind shows in the next block.

    \b
      vault-memory checkpoint backfill "rows up to 41000 done; go on with --from 41001"
      vault-memory checkpoint backfill --done
      vault-memory checkpoint              list them
    """
    vault = vaults.current()
    if done and (words or not name):
        raise UsageError("--done takes a name and no text")
    if name is None:
        from vault_tools.cli import access

        left = checkpoints.left(access.allowed(search=False))
        lines = "\n".join(f"{run.name}: {text.line(run.text)}" for run in left)
        report(as_json, [run._asdict() for run in left], lines or "No checkpoints.")
    elif done:
        existed = checkpoints.finish(vault, name)
        report(
            as_json,
            {"deleted": existed},
            "Checkpoint deleted." if existed else "There was no such checkpoint.",
        )
    else:
        vault.require_on()
        path = vault.relative(checkpoints.save(vault, name, _words(words)))
        report(as_json, {"path": path}, "Checkpoint saved.")


@click.command("record")
@json_option
def record_(as_json: bool) -> int:
    """Read neutral events from stdin as JSON Lines, for any other tool.

    \b
      {"runtime": "aider", "session": "1", "event": "prompt", "text": "Add refunds"}

    Events are start, prompt, answer, edit, command, todos, note, compact and end; each may have a
    "time" and a "branch". Good lines are kept, bad ones are named, and then it exits 1.
    """
    vault, parsed, refused, kept = vaults.current(), [], [], 0
    branch = events.branch(vault)
    try:
        lines = files.decode(_stdin(), "strict").split("\n")
    except UnicodeError:
        raise VaultError("the input is not UTF-8; nothing was recorded") from None
    for number, line in enumerate(lines, 1):
        try:
            parsed += [record.parse(vault, line.strip("\ufeff"), branch)] if line.strip() else []
        except VaultError as error:
            refused.append(f"line {number}: {error}")
    if vault.off:
        tell("Capture is off, so nothing was recorded.")
    else:
        for session, group in groupby(parsed, key=lambda pair: pair[0]):
            kept += journal.record(vault, session, (raw for _, raw in group))
        for runtime in {session.partition(":")[0] for session, _ in parsed}:
            journal.mark_heard(vault, runtime)
        with store.opened(vault, quick=True):
            pass
    for problem in refused[:20]:
        tell(problem)
    if as_json:
        dump({"recorded": kept, "refused": refused})
    elif refused:
        tell(f"Recorded {text.count(kept, 'event')}; refused {text.count(len(refused), 'line')}.")
    return int(bool(refused))


@click.command("redact")
def redact_() -> None:
    """Filter stdin to stdout, replacing secrets with markers.

    \b
      vault-memory redact < build.log
    """
    vault, data = vaults.find(), _stdin()
    wide = data[:2] in (b"\xff\xfe", b"\xfe\xff")
    content = data.decode("utf-16" if wide else "utf-8", "replace" if wide else "surrogateescape")
    result = redact(content, vault.settings.redact if vault else ())
    sys.stdout.buffer.write(result.encode(errors="surrogateescape"))
    sys.stdout.flush()


@click.command()
@click.argument("runtime")
def hook(runtime: str) -> None:
    """What the installed hooks call. Only the lint ever exits with an error.

    \b
      vault-memory hook RUNTIME            an agent's payload on stdin
      vault-memory hook git EVENT [ARG]... what git gives that hook
    """

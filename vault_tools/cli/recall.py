"""resume, list, show and mcp."""

import click

from vault_tools import clock, runtimes, settings, text
from vault_tools import vault as vaults
from vault_tools.capture import caller, journal
from vault_tools.cli import access
from vault_tools.cli.output import dump, json_option, say, styled, tell, write
from vault_tools.errors import VaultError
from vault_tools.memory import items, store
from vault_tools.memory.candidates import Candidate
from vault_tools.memory.session.model import Session
from vault_tools.recall import show

profile_option = click.option("--profile", metavar="NAME", help="Ask as this agent profile.")


@click.command()
@click.option("--branch", metavar="NAME", help="Default: the current one.")
@profile_option
@click.option(
    "--budget",
    type=click.IntRange(settings.MIN_BUDGET),
    metavar="N",
    help="Characters for the work part. Default: 4000.",
)
@json_option
def resume(branch: str | None, profile: str | None, budget: int | None, as_json: bool) -> None:
    """Print the block that an agent gets when it starts.

    \b
      vault-memory resume
      vault-memory resume --branch fix/login --budget 1500
    """
    from vault_tools.recall.block import build, sections

    vault = vaults.current()
    # An agent that names another profile gains nothing by it.
    chosen = access.profile(vault, None if caller.runtimes() else profile)
    content = build.build(vault, sections.Request(chosen, branch, budget))
    if as_json:
        dump({"block": content, "profile": chosen.name or None})
    else:
        say(content, end="")


@click.command("list")
@click.argument("what", type=click.Choice(["sessions", "feedback"], case_sensitive=False))
@click.option("--all", "everything", is_flag=True, help="Feedback that was reviewed, too.")
@click.option("--limit", type=click.IntRange(1), metavar="N", help="Only the newest N.")
@profile_option
@json_option
def list_(
    what: str, everything: bool, limit: int | None, profile: str | None, as_json: bool
) -> None:
    """List sessions, or pending feedback, newest first.

    \b
      vault-memory list sessions --limit 10
      vault-memory list feedback --json
    """
    vault = access.allowed(profile)
    query = "SELECT path FROM notes WHERE {} ORDER BY sort DESC LIMIT ?"
    with store.opened(vault, reading=True) as found:
        if what == "sessions":
            sessions = found.sessions(query.format("kind = 'session'"), limit or -1)
            listed: list[Session | Candidate] = list(sessions)
        else:
            state = "review != 'problem'" if everything else "review = 'pending'"
            listed = list(
                found.candidates(query.format(f"folder = 'feedback' AND {state}"), limit or -1)
            )
        rows = (
            [] if as_json else [(items.short_id(found, one.id), *_columns(one)) for one in listed]
        )
        for path, why in found.problems():
            tell(f"{vaults.STORE}/{path} is not used: {why}")
    if as_json:
        return dump([show.fields(vault, one) for one in listed])
    widths = [max((len(row[column]) for row in rows), default=0) for column in range(3)]
    for name, day, where, words in rows:
        write(f"{styled(name.ljust(widths[0]), bold=True)}  ")
        say(f"{day}  {where:<{widths[2]}}  {words}".rstrip())
    if not rows:
        tell("No sessions yet." if what == "sessions" else "No feedback awaits review.")


def _columns(item: Session | Candidate) -> tuple[str, str, str]:
    if isinstance(item, Candidate):
        times = f" (said {item.count} times)" * (item.count > 1)
        return clock.day(item.updated), item.kind, text.line(item.text, 100) + times
    done = [commit.subject for part in item.parts for commit in part.commits]
    done += [remark.text for part in item.parts for remark in part.remarks]
    about = item.goal or item.note.get("source") or "".join(done[-1:]) or "(no work)"
    return clock.day(item.updated), text.line(item.outline.first_branch, 30), text.line(about, 70)


@click.command("show")
@click.argument("name", metavar="ID")
@click.option("--events", is_flag=True, help="Replay a session's timeline from its journal.")
@profile_option
@json_option
def show_(name: str, events: bool, profile: str | None, as_json: bool) -> None:
    """Show a session, a report, a candidate or a commit.

    \b
      vault-memory show claude:b23c        any unique prefix of the id
      vault-memory show claude:b23c#2      its second turn
      vault-memory show 9f31c0a            the request and report behind a commit
    """
    vault = access.allowed(profile)
    with store.opened(vault, reading=True) as found:
        item = items.find(found, name)
    if not events:
        return dump(show.fields(vault, item)) if as_json else say(show.markdown(vault, item))
    owner = item if isinstance(item, Session) else item.session
    session = owner if isinstance(owner, str) else owner.id
    if not (timeline := journal.read(vault, session)):
        raise VaultError(f"the journal of {session} is not here; `show` alone gives its note")
    if as_json:
        dump(show.fields(vault, item) | {"timeline": timeline})
    else:
        say("\n".join(map(show.event_line, timeline)))


@click.command()
@click.option("--runtime", type=click.Choice(runtimes.NAMES), help="The agent that starts it.")
@profile_option
def mcp(runtime: str | None, profile: str | None) -> None:
    """Serve resume, search, show and note over MCP, on stdio.

    `vault-memory init --mcp` registers it with each agent.
    """
    from vault_tools.install import health

    if not health.has_mcp():
        raise VaultError(health.NO_MCP)
    from vault_tools import mcp_server

    mcp_server.serve(
        runtime, profile or (None if runtime else access.profile(vaults.current()).name)
    )

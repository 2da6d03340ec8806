"""init, status, off, on, uninstall and completion."""

import os
from textwrap import indent
from typing import Any

import click
from click import shell_completion

from vault_tools import clock, failures, files, settings, text
from vault_tools import vault as vaults
from vault_tools.capture import journal
from vault_tools.cli.output import dump, json_option, report, say
from vault_tools.errors import VaultError
from vault_tools.importing import run
from vault_tools.install import agents, health, setup
from vault_tools.install.entries import AGENTS
from vault_tools.install.ledger import Ledger
from vault_tools.memory import backlog, bypassed, profiles, store
from vault_tools.vault import STORE, Vault

_AGENT = click.Choice(list(AGENTS), case_sensitive=False)


def _listed(heading: str, entries: list[str]) -> None:
    if entries:
        say(
            f"\n{heading}\n" + "\n".join(f"- {indent(entry, '    ').lstrip()}" for entry in entries)
        )


def _tell(outcome: setup.Outcome, as_json: bool) -> int:
    if as_json:
        dump(vars(outcome))
    else:
        say("\n".join(outcome.done) or "Nothing was installed.")
        _listed("Left for you:", outcome.failed + outcome.left)
    return int(bool(outcome.failed))


@click.command()
@click.option(
    "--wiki", metavar="DIR", help="The wiki's folder; . for the root. Default: look for it."
)
@click.option(
    "--agent", "names", type=_AGENT, multiple=True, help="Default: those the project uses."
)
@click.option("--mcp", is_flag=True, help="Also give each agent the MCP server.")
@json_option
def init(wiki: str | None, names: tuple[str, ...], mcp: bool, as_json: bool) -> int:
    """Set up the store, git hooks and agent hooks. Safe to repeat.

    \b
      vault-memory init
      vault-memory init --wiki docs/wiki --agent claude --agent codex --mcp
    """
    vault = vaults.checkout()
    if wiki is not None:
        wiki = settings.relative_path(vault.relative(os.path.realpath(wiki)), "--wiki")
    outcome = setup.init(vault, wiki, list(names), mcp=mcp)
    if mcp and not health.has_mcp():
        outcome.left.append(health.NO_MCP)
    if past := run.available(vaults.current()):
        counts = ", ".join(f"{n} of {AGENTS[name].title}" for name, n in past.items())
        outcome.left.append(f"Past sessions can be imported ({counts}): `vault-memory import`.")
    return _tell(outcome, as_json)


@click.command()
@click.option(
    "--agent", "names", type=_AGENT, multiple=True, help="Remove only this agent's hooks."
)
@json_option
def uninstall(names: tuple[str, ...], as_json: bool) -> int:
    """Remove the hooks that init added. The notes stay, still private."""
    return _tell(setup.uninstall(vaults.checkout(), list(names)), as_json)


@click.command()
@click.option("--clear", is_flag=True, help="Forget the failures logged so far.")
@json_option
def status(clear: bool, as_json: bool) -> int:
    """Say whether capture works, and how to mend it. Exits 1 if it does not."""
    vault = vaults.checkout()
    if not vault.ready:
        problem = f"There is no memory here, or {STORE} is a link. Run `vault-memory init`."
        report(as_json, {"ok": False, "problems": [problem]}, problem)
        return 1
    if clear:
        failures.clear(vault)
    state = _state(vault)
    if as_json:
        dump(state)
        return int(not state["ok"])
    say(f"Capture: {state['capture']}" + (f"; {vault.restart}" if vault.off else ""))
    say(f"Wiki: {'the repository root' if vault.wiki == '.' else vault.wiki + '/'}")
    say(
        f"Memory: {text.count(state['sessions'], 'session')}. {state['backlog']['summary']}".strip()
    )
    for name, time in state["last_events"].items():
        agent = AGENTS.get(name)
        heard = f"last event {clock.ago(time)}" if time else "no event yet"
        hint = f". {agent.left}" if agent and agent.left and (not time or name == "gemini") else ""
        say(f"{agent.title if agent else name.capitalize()}: {heard}{hint}")
    _listed("Hints:", state["hints"])
    _listed("Problems:", state["problems"])
    if state["ok"]:
        say("\nNo problems found.")
    return int(not state["ok"])


def _state(vault: Vault) -> dict[str, Any]:
    ledger, problems = Ledger(vault), bypassed.warnings(vault)
    sessions, pending, days, summary = 0, 0, 0, ""
    try:
        with store.opened(vault, reading=True) as found:
            sessions = found.column("SELECT count(*) FROM notes WHERE kind = 'session'")[0]
            (pending, days), summary = backlog.size(found), backlog.summary(found)
            problems += [f"{STORE}/{path} is not used: {why}." for path, why in found.problems()]
    except VaultError as error:
        problems.append(f"{error}.")
    problems += filter(None, (profiles.Profile(vault, n).problem for n in profiles.names(vault)))
    problems = [*health.problems(vault, ledger), *problems]
    heard = dict.fromkeys(["git", *ledger.agents]) | journal.last_heard(vault)
    unhooked = (name for name in agents.in_use(vault) if name not in ledger.agents)
    hints = [
        f"To capture {AGENTS[n].title} too: `vault-memory init --agent {n}`." for n in unhooked
    ]
    if not ledger.agents and not hints:
        hints = ["Only git is captured. Add an agent with `vault-memory init --agent NAME`."]
    return {
        "ok": not problems,
        "capture": "off" if vault.off else "on" if vault.settings.capture == "full" else "metadata",
        "wiki": vault.wiki,
        "agents": ledger.agents,
        "sessions": sessions,
        "last_events": heard,
        "backlog": {"items": pending, "oldest_days": days, "summary": summary},
        "failures": [{"time": time, "cause": cause} for time, cause in failures.recent(vault)],
        "problems": problems,
        "hints": hints,
    }


@click.command()
@json_option
def off(as_json: bool) -> None:
    """Stop all capture in this clone. The lint stays.

    For one shell only, set VAULT_MEMORY=off instead.
    """
    files.touch(vaults.current().private("off"))
    report(
        as_json,
        {"capture": "off"},
        "Capture is off; the lint stays. `vault-memory on` restarts it.",
    )


@click.command()
@json_option
def on(as_json: bool) -> None:
    """Restart capture."""
    vault = vaults.current()
    files.remove(vault.private("off"))
    but = ", except in this shell, which sets VAULT_MEMORY" if vault.off else ""
    report(as_json, {"capture": "off" if vault.off else "on"}, f"Capture is on{but}.")


@click.command()
@click.argument("shell", type=click.Choice(["bash", "zsh", "fish"]))
@click.pass_context
def completion(context: click.Context, shell: str) -> None:
    """Print a shell's completion script.

    \b
      eval "$(vault-memory completion bash)"     in ~/.bashrc; likewise for zsh
      vault-memory completion fish | source      in config.fish
    """
    writer = shell_completion.get_completion_class(shell)
    assert writer
    say(writer(context.find_root().command, {}, "vault-memory", "_VAULT_MEMORY_COMPLETE").source())

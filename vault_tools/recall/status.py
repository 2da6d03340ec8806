"""The state of capture and of the store, as `status` reports it."""

from typing import Any

from vault_tools import failures, privacy, runtimes
from vault_tools.capture import caller, journal
from vault_tools.install import agents, packagers
from vault_tools.install.health import Health
from vault_tools.install.ledger import Ledger
from vault_tools.memory import bypassed, drafts, profiles, promoted, store
from vault_tools.system import git
from vault_tools.system.errors import VaultError
from vault_tools.vault import STORE, Vault
from vault_tools.work import backlog


def state(vault: Vault) -> dict[str, Any]:
    ledger, problems = Ledger(vault), bypassed.warnings(vault)
    sessions, waiting = 0, backlog.Size(0, 0, is_whole=True)
    try:
        with store.opened(vault, reading=True) as catalog:
            sessions = catalog.session_count()
            waiting = backlog.size(catalog)
            unread = [*catalog.problems(), *drafts.problems(vault)]
            problems += [f"{STORE}/{path} is not used: {why}." for path, why in unread]
        problems += promoted.eviction_notice(promoted.evicted(vault))
    except VaultError as error:
        problems.append(f"{error}.")
    problems += filter(None, (profiles.Profile(vault, n).problem for n in profiles.names(vault)))
    checked = Health(vault, ledger, for_agent=bool(caller.agents()))
    problems = [*checked.problems, *problems]
    return {
        "ok": not problems,
        "capture": "off" if vault.off else "on" if vault.settings.capture == "full" else "metadata",
        "wiki": vault.wiki,
        "agents": ledger.agents,
        "sessions": sessions,
        "last_events": dict.fromkeys([caller.BY_HAND, *ledger.agents]) | journal.last_heard(vault),
        "backlog": {
            "items": waiting.items,
            "oldest_days": waiting.days,
            "summary": backlog.summary(waiting),
        },
        "failures": [{"time": time, "cause": cause} for time, cause in failures.recent(vault)],
        "problems": problems,
        "warnings": [
            *bypassed.refusal(vault),
            *privacy.notices(vault.settings_file, vault.settings),
            *_unguarded(vault),
            *_shipped(vault),
        ],
        "patterns": len(vault.settings.redact),
        "hints": [*checked.hints, *_hints(vault, ledger)],
    }


def _unguarded(vault: Vault) -> list[str]:
    if other := git.other_repository(vault, vault.wiki):
        return [f"{other} is another repository: commits made in it are not linted here."]
    return []


def _shipped(vault: Vault) -> list[str]:
    """Return a warning for each packager or site that would take memory with it."""
    return [
        f"{leak.tool} would put memory into {leak.product}, as {leak.file} does not exclude it. "
        "Run `vault-memory init`."
        for leak in packagers.leaks(vault)
    ]


def _hints(vault: Vault, ledger: Ledger) -> list[str]:
    unhooked = [runtimes.get(name) for name in agents.in_use(vault) if name not in ledger.agents]
    if not ledger.agents and not unhooked:
        return ["Only git is captured. Add an agent with `vault-memory init --agent NAME`."]
    return [f"To capture {r.title} too: `vault-memory init --agent {r.name}`." for r in unhooked]

"""The lint of what git has stored: the index, or a range of commits."""

import re
import time
from collections.abc import Iterator
from itertools import pairwise

from vault_tools import settings
from vault_tools.settings import Settings
from vault_tools.system import clock, git, reflog
from vault_tools.system.deadline import Deadline
from vault_tools.system.errors import UsageError
from vault_tools.vault import Vault
from vault_tools.wiki.lint.findings import Finding, Report, ordered
from vault_tools.wiki.lint.scope import Scope

_LATEST_MOVES, _LATELY_DAYS = 50, 7
_OWN_COMMITS = "a repository of its own, whose commits are not checked from here"
_FETCH = "fetch the full history: `git fetch --unshallow`, or `fetch-depth: 0` in a workflow"


def staged(vault: Vault) -> list[Finding]:
    scope = Scope(vault)
    findings = _stored(scope, git.changes(vault, "diff", "--cached"))
    # An exception counts once it is staged, and so will show in review.
    data = git.raw(vault, "cat-file", "blob", f":{settings.FILE}") if findings else b""
    chosen = Settings(settings.parse(data)) if data else vault.settings
    return [kept for one in findings for kept in scope.settled(chosen, one.path, [one])]


def index(vault: Vault) -> Report:
    """What is staged, and word of a wiki that this repository cannot stage."""
    other = Scope(vault).other_repository()
    return Report(staged(vault), {other: f"it is {_OWN_COMMITS}"} if other else {})


def history(vault: Vault, span: str) -> Report:
    """Every version that a range of commits brings in, even one that a later commit deletes."""
    span = re.sub(r"^0{40,}\.\.", "", span)  # What a forge sends for a new branch.
    count = "" if span.startswith("-") else git.text(vault, "rev-list", "--count", span, "--")
    if not count:
        raise UsageError(f"git does not know the range {span}; in CI, fetch the full history")
    if git.is_cut_short(vault, span):
        raise UsageError(f"this clone is shallow, and may lack commits of {span}; {_FETCH}")
    findings = _commits(vault, span)
    if other := Scope(vault).other_repository():  # A pass would vouch for no note at all.
        findings = [one for one in findings if one.path != other]
        findings.insert(0, _unchecked(other, "error"))
    return Report(findings, {span: "it holds no commit"} if count == "0" else {})


def unhooked(vault: Vault, session: str, since: float, deadline: Deadline) -> None:
    """Record and check the commits that an agent has made with git hooks off."""
    from vault_tools.memory import bypassed
    from vault_tools.work.commits import record_unhooked

    for commit in record_unhooked(vault, session, since, deadline):
        for finding in _commits(vault, f"{commit}^!"):
            if finding.severity == "error":
                bypassed.add(vault, session.partition(":")[0], finding.path, finding.rule)


def after_git_history(vault: Vault) -> tuple[int, list[Finding]]:
    """Check and follow the commits that `git history` has lately made, in any worktree.

    Returns how many there are, and the errors in those that a branch still holds.
    """
    from vault_tools.memory import rewrites, store

    made, found = 0, list[Finding]()
    for tree in (vault, *vault.other_worktrees()):
        moves = reflog.moves(tree, git.DETACHED, _LATEST_MOVES)
        since = time.time() - _LATELY_DAYS * clock.DAY
        spans = [
            f"{before.commit}..{move.commit}"
            for move, before in pairwise(moves)
            if move.is_by_history and move.seconds > since
        ]
        for span in spans:
            made += len(git.log(vault, span))
            found += (one for one in _commits(vault, span) if one.severity == "error")
        if spans and not vault.off:
            with store.opened(vault) as catalog:
                rewrites.follow_history(catalog, moves)
    return made, [one for one in found if git.text(vault, "branch", "--contains", one.commit)]


def _commits(vault: Vault, span: str) -> list[Finding]:
    scope = Scope(vault)
    options = ("--format=%H", "--no-show-signature", "--root", "--reverse", "-c")
    findings = _stored(scope, git.changes(vault, "log", *options, span))
    kept = (kept for one in findings for kept in scope.settled(vault.settings, one.path, [one]))
    return [_in_history(one) if one.severity == "error" else one for one in kept]


def _in_history(finding: Finding) -> Finding:
    remedy = "rewrite that commit, since deleting it later leaves it in history"
    message = f"{finding.cause} in commit {finding.commit[:7]}; {remedy}"
    return finding._replace(message=message, fixable=False)


def _unchecked(folder: str, severity: str) -> Finding:
    return Finding(folder, 1, "unchecked", severity, f"{_OWN_COMMITS}; run the lint inside it")


def _stored(scope: Scope, changes: Iterator[tuple[str, str, str, str]]) -> list[Finding]:
    findings, blobs = list[Finding](), dict[tuple[str, str], str]()
    for commit, mode, blob, path in changes:
        if misplaced := scope.misplaced(path):
            findings.append(misplaced._replace(commit=commit))
        elif mode == git.SUBMODULE and scope.meets(path):
            findings.append(_unchecked(path, "warning")._replace(commit=commit))
        elif mode.startswith("100") and scope.judges(path):
            blobs.setdefault((path, blob), commit)
    if blobs:  # Most commits touch no note, and are spared the import.
        from vault_tools.wiki.lint import rules

        contents = git.blobs(scope.vault, (blob for _, blob in blobs), rules.MAX_BYTES + 1)
        for ((path, _), commit), data in zip(blobs.items(), contents, strict=True):
            check = rules.check_backed_up if scope.is_backed_up(path) else rules.check
            findings += (one._replace(commit=commit) for one in check(path, data))
    first = {(one.path, one.line, one.rule): one for one in reversed(findings)}
    return ordered(list(first.values()))

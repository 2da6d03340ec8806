"""Which files the lint judges, and where it reads them: the disk, the index or history."""

import os
import re
from collections.abc import Callable, Iterable, Iterator
from fnmatch import fnmatchcase

from vault_tools import files, git, settings
from vault_tools.errors import UsageError, VaultError
from vault_tools.settings import Settings
from vault_tools.vault import STORE, Vault, is_hidden, walk
from vault_tools.wiki.lint.findings import Finding, ordered

# Anything else is an attachment.
TEXT = (
    "md", "markdown", "mdx", "mkd", "mdown", "qmd", "rmd", "txt", "text", "rst", "org", "adoc",
    "canvas", "json", "jsonl", "ndjson", "log", "chat", "html", "htm", "yaml", "yml", "env", "pem",
)  # fmt: skip
Progress = Callable[[list[str]], Iterable[str]]


def staged(vault: Vault) -> list[Finding]:
    findings = _stored(vault, git.changes(vault, "diff", "--cached"))
    # An exception counts once it is staged, and so will show in review.
    data = git.raw(vault, "cat-file", "blob", f":{settings.FILE}") if findings else b""
    chosen = Settings(settings.parse(data)) if data else vault.settings
    return [one for one in findings if _is_unexcused(vault, chosen, one.path, one.rule)]


def commits(vault: Vault, span: str) -> list[Finding]:
    """Every version that a range of commits brings in, even one that a later commit deletes."""
    span = re.sub(r"^0{40,}\.\.", "", span)  # What a forge sends for a new branch.
    if span.startswith("-") or not git.raw(vault, "rev-list", "--count", span, "--"):
        raise UsageError(f"git does not know the range {span}; in CI, fetch the full history")
    options = ("--format=%H", "--no-show-signature", "--root", "--reverse", "-c")
    findings = _stored(vault, git.changes(vault, "log", *options, span))
    remedy = "rewrite that commit, since deleting it later leaves it in history"
    return [
        one._replace(
            message=f"{one.message.partition(';')[0]} in commit {one.commit[:7]}; {remedy}",
            fixable=False,
        )
        if one.severity == "error"
        else one
        for one in findings
        if _is_unexcused(vault, vault.settings, one.path, one.rule)
    ]


def unhooked(vault: Vault, session: str, since: float) -> None:
    """Record and check the commits that an agent has made with git hooks off."""
    from vault_tools.memory import bypassed
    from vault_tools.memory.commits import record_unhooked

    for commit in record_unhooked(vault, session, since):
        for finding in commits(vault, f"{commit}^!"):
            if finding.severity == "error":
                bypassed.add(vault, session.partition(":")[0], finding.path, finding.rule)


def _stored(vault: Vault, changes: Iterator[tuple[str, str, str, str]]) -> list[Finding]:
    findings, blobs = list[Finding](), dict[tuple[str, str], str]()
    for commit, mode, blob, path in changes:
        if misplaced := _misplaced(vault, path):
            findings.append(misplaced._replace(commit=commit))
        elif mode.startswith("100") and _is_note(vault, path):
            blobs.setdefault((path, blob), commit)
    if blobs:  # Most commits touch no note, and are spared the import.
        from vault_tools.wiki.lint import rules

        contents = git.blobs(vault, (blob for _, blob in blobs), rules.MAX_BYTES + 1)
        for ((path, _), commit), data in zip(blobs.items(), contents, strict=True):
            findings += (one._replace(commit=commit) for one in rules.check(path, data))
    first = {(one.path, one.line, one.rule): one for one in reversed(findings)}
    return ordered(list(first.values()))


def tree(vault: Vault, progress: Progress = iter) -> list[Finding]:
    if not os.path.isdir(vault.inside(vault.wiki)) and (other := vault.find_wiki()):
        raise VaultError(
            f"{settings.FILE} names the wiki {vault.wiki}, which is not there; is it {other}?"
        )
    listed = dict.fromkeys([*git.listed(vault, vault.wiki), *git.tracked(vault, STORE)])
    return _on_disk(
        vault, {path: os.path.join(vault.root, path) for path in listed}, True, progress
    )


def named(
    vault: Vault | None, paths: list[str], wiki_only: bool, progress: Progress = iter
) -> list[Finding]:
    shown: list[str] = []
    for path in paths:
        if not os.path.lexists(path):
            raise UsageError(f"{path} does not exist")
        shown += walk(path) if os.path.isdir(path) and not wiki_only else [path]
    return _on_disk(vault, {path: os.path.abspath(path) for path in shown}, wiki_only, progress)


def _on_disk(
    vault: Vault | None, paths: dict[str, str], wiki_only: bool, progress: Progress
) -> list[Finding]:
    """`paths` maps each path as it is shown to its place on disk."""
    from vault_tools.wiki.lint import rules

    findings = []
    for shown in progress(list(paths)):
        place = paths[shown]
        path = vault.relative(place) if vault else shown
        if vault and (misplaced := _misplaced(vault, path)):
            findings.append(misplaced._replace(path=shown))
        elif vault and wiki_only and (not _is_note(vault, path) or os.path.islink(place)):
            continue
        elif _is_text(path) and os.path.isfile(place):
            own = rules.check(shown, files.read(place, rules.MAX_BYTES + 1))
            findings += (
                one
                for one in own
                if not vault or _is_unexcused(vault, vault.settings, path, one.rule)
            )
    return ordered(findings)


def _misplaced(vault: Vault, path: str) -> Finding | None:
    if path.partition("/")[0].lower() == STORE:
        message = f"memory is private to this clone; run `git rm -r --cached {STORE}`"
        return Finding(path, 1, "memory-file", "error", message)
    inbox = vault.settings.inbox
    if path.endswith(os.path.basename(inbox)) and path == vault.in_wiki(inbox):
        from vault_tools.wiki.lint import rules

        return Finding(path, 1, "inbox", "error", rules.INBOX_MESSAGE)
    return None


def _is_text(path: str) -> bool:
    suffix = os.path.splitext(path)[1][1:].lower()
    is_suffix = suffix.isalnum() and not suffix.isdecimal()  # Not so in "Chat with GPT-4.1".
    return suffix in TEXT or not is_suffix


def _is_note(vault: Vault, path: str) -> bool:
    in_wiki = vault.wiki == "." or path.lower().startswith(f"{vault.wiki.lower()}/")
    return in_wiki and _is_text(path) and not is_hidden(path)


def _is_unexcused(vault: Vault, chosen: Settings, path: str, rule: str) -> bool:
    """A glob, from the root or the wiki, excuses transcripts and size; `secret:GLOB`, secrets."""
    if rule == "project-size":
        return path.lower() == vault.in_wiki("PROJECT.md").lower()
    for entry in chosen.lint_allow:
        glob = (
            entry.removeprefix("secret:").strip().replace("\\", "/").removeprefix("./").strip("/")
        )
        if rule in (("secret",) if entry.startswith("secret:") else ("transcript", "too-large")):
            starts = {glob, vault.in_wiki(glob), glob.replace("**/", "")}
            if any(
                fnmatchcase(path.lower(), s.lower() + end) for s in starts for end in ("", "/*")
            ):
                return False
    return True

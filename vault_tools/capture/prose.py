"""Decide what is kept of each kind of text. It is redacted whole, and only then cut to size."""

from collections.abc import Sequence

from vault_tools.redact import excerpt, without_private
from vault_tools.redact.private import Remarks
from vault_tools.system import text
from vault_tools.vault import Vault

REQUEST_CHARS = 1000
REPORT_CHARS = 4000
PLAN_CHARS = 2000
REMARKS_CHARS = 2000
REMARK_CHARS = 1000
NEXT_STEPS_CHARS = 1000
DECISION_CHARS = 500
READ_CHARS = 50_000  # From each end of a text.


def whole(vault: Vault, content: str) -> str:
    """Return the text redacted. Of a huge text, only the two ends are kept."""
    content = without_private(content)
    patterns = vault.settings.redact
    if len(content) <= 2 * READ_CHARS:
        return excerpt(content, 4 * READ_CHARS, patterns)
    # The end's own start may be half of a secret, which no rule would recognise.
    end = excerpt(content[-READ_CHARS:], 2 * READ_CHARS, patterns)
    if "PRIVATE KEY" in end:
        end = end.rpartition("PRIVATE KEY")[2]
    end = end[len(end) // 5 :].partition(" ")[2]
    return f"{excerpt(content, READ_CHARS, patterns)}\n{end}"


def request(redacted: str) -> str:
    """Return what is kept of a request that is already redacted."""
    if len(redacted) <= REQUEST_CHARS:
        return redacted
    from vault_tools.language import condense

    return condense.request(redacted, REQUEST_CHARS)


def report(vault: Vault, content: str, limit: int = REPORT_CHARS) -> str:
    """Return what is kept of an agent's report."""
    redacted = whole(vault, Remarks().hidden(content))
    if len(redacted) <= limit:
        return redacted
    from vault_tools.language import condense

    return condense.report(redacted, limit)


def plan(vault: Vault, content: str) -> str:
    """Return what is kept of a plan: its outline."""
    if not content:
        return ""
    from vault_tools.language import condense

    return condense.plan(whole(vault, content), PLAN_CHARS)


def remarks(vault: Vault, said: Sequence[str]) -> str:
    """Return what is kept of a turn's last remarks, one a paragraph."""
    paragraphs = []
    for remark in said:
        kept = report(vault, remark, REMARK_CHARS)
        if kept:
            paragraphs.append(kept.replace("\n\n", "\n"))
    return latest_remarks(paragraphs)


def latest_remarks(each: list[str]) -> str:
    """Join as many of the last remarks as fit, and at least one."""
    while len(each) > 1 and len("\n\n".join(each)) > REMARKS_CHARS:
        each = each[1:]
    return "\n\n".join(each)


def next_steps(vault: Vault, summary: str) -> str:
    """Return the parts of a compaction's summary that say what is pending or comes next."""
    import re

    from vault_tools.language import matching

    title = r"(?:#+ |\d+\. |\*\*)+([^\n:*]{3,40})[:*]+(?:\n| |$)|#+ ([^\n]{3,40})$"
    kept = []
    wanted = False
    for line in whole(vault, summary).split("\n"):
        heading = re.match(title, line)
        if heading:
            name = heading[1] or heading[2]
            wanted = matching.read(name).has("what comes next")
            line = line[heading.end() :]
        elif line.startswith(("If you need specific details", "</summary")):
            wanted = False
        if wanted and line.strip():
            kept.append(line.strip())
    return text.cut("\n".join(kept), NEXT_STEPS_CHARS)

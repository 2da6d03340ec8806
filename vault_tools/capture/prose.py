"""What is kept of each kind of text: redacted whole, and only then cut to its bound."""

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
    """Redacted. Of a huge text, its two ends."""
    content, patterns = without_private(content), vault.settings.redact
    if len(content) <= 2 * READ_CHARS:
        return excerpt(content, 4 * READ_CHARS, patterns)
    # The end's own start may be half of a secret, which no rule would recognise.
    end = excerpt(content[-READ_CHARS:], 2 * READ_CHARS, patterns)
    if "PRIVATE KEY" in end:
        end = end.rpartition("PRIVATE KEY")[2]
    end = end[len(end) // 5 :].partition(" ")[2]
    return f"{excerpt(content, READ_CHARS, patterns)}\n{end}"


def request(redacted: str) -> str:
    if len(redacted) <= REQUEST_CHARS:
        return redacted
    from vault_tools.language import condense

    return condense.request(redacted, REQUEST_CHARS)


def report(vault: Vault, content: str, limit: int = REPORT_CHARS) -> str:
    redacted = whole(vault, Remarks().hidden(content))
    if len(redacted) <= limit:
        return redacted
    from vault_tools.language import condense

    return condense.report(redacted, limit)


def plan(vault: Vault, content: str) -> str:
    from vault_tools.language import condense

    return condense.plan(whole(vault, content), PLAN_CHARS) if content else ""


def remarks(vault: Vault, said: Sequence[str]) -> str:
    """Return what is kept of a turn's last remarks, one a paragraph."""
    each = (report(vault, remark, REMARK_CHARS) for remark in said)
    return latest_remarks([remark.replace("\n\n", "\n") for remark in each if remark])


def latest_remarks(each: list[str]) -> str:
    while len(each) > 1 and len("\n\n".join(each)) > REMARKS_CHARS:
        each = each[1:]
    return "\n\n".join(each)


def next_steps(vault: Vault, summary: str) -> str:
    """The parts of a compaction's summary that say what is pending or comes next."""
    import re

    title = r"(?:#+ |\d+\. |\*\*)+([^\n:*]{3,40})[:*]+(?:\n| |$)|#+ ([^\n]{3,40})$"
    kept, wanted = [], False
    for line in whole(vault, summary).split("\n"):
        if heading := re.match(title, line):
            name = heading[1] or heading[2]
            wanted = bool(re.search(r"(?i)pending|next|remaining|to do", name))
            line = line[heading.end() :]
        elif line.startswith(("If you need specific details", "</summary")):
            wanted = False
        if wanted and line.strip():
            kept.append(line.strip())
    return text.cut("\n".join(kept), NEXT_STEPS_CHARS)

"""What the lint found, as text, JSON or GitHub annotations."""

from typing import NamedTuple

from vault_tools.system import text


class Finding(NamedTuple):
    path: str
    line: int
    rule: str
    severity: str  # "error" or "warning"
    message: str  # The cause, a semicolon, and then what to do.
    evidence: str = ""
    fixable: bool = False
    commit: str = ""

    @property
    def cause(self) -> str:
        return self.message.partition(";")[0]

    @property
    def is_error(self) -> bool:
        return self.severity == "error"

    def with_remedy(self, remedy: str) -> "Finding":
        """Return the finding with the same cause and other advice."""
        return self._replace(message=f"{self.cause}; {remedy}")


class Report(NamedTuple):
    findings: list[Finding]
    skipped: dict[str, str]  # What was asked for and not checked, and why.


def inbox_finding(path: str) -> Finding:
    """Return the error for the review inbox, which is known by its path or by its properties."""
    message = "the review inbox holds unreviewed memory; unstage it with `git rm --cached`"
    return Finding(path, 1, "inbox", "error", message)


def blocks(findings: list[Finding]) -> bool:
    """Return whether the findings stop a commit."""
    return any(finding.is_error for finding in findings)


def errors(findings: list[Finding]) -> dict[str, str]:
    """Map each file that has an error to one rule that it breaks."""
    return {finding.path: finding.rule for finding in findings if finding.is_error}


def ordered(findings: list[Finding]) -> list[Finding]:
    """Sort errors before warnings, since Obsidian Git shows little more than the first line."""
    return sorted(findings, key=lambda finding: (finding.severity, finding.path, finding.line))


def as_text(findings: list[Finding]) -> str:
    lines = []
    for finding in findings:
        place = f"{finding.path}:{finding.line}"
        lines.append(text.line(f"{place}: {finding.severity}: {finding.message} [{finding.rule}]"))
        if finding.evidence:
            lines.append(f"    {text.line(finding.evidence)}")
    return "\n".join(lines)


def as_annotations(findings: list[Finding]) -> str:
    """Return the workflow commands that make GitHub show each finding beside its line."""
    lines = []
    for finding in findings:
        path = _escape(finding.path).replace(":", "%3A").replace(",", "%2C")
        message = _escape(f"{finding.message}\n{finding.evidence}".strip())
        properties = f"file={path},line={finding.line},title={finding.rule}"
        lines.append(f"::{finding.severity} {properties}::{message}")
    return "\n".join(lines)


def _escape(value: str) -> str:
    return value.replace("%", "%25").replace("\r", "%0D").replace("\n", "%0A")

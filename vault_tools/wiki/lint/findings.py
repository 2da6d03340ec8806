"""What the lint found, as text, JSON or GitHub annotations."""

from typing import NamedTuple

from vault_tools.system import text


class Finding(NamedTuple):
    path: str
    line: int
    rule: str
    severity: str  # error or warning
    message: str  # The cause, then what to do.
    evidence: str = ""
    fixable: bool = False
    commit: str = ""

    @property
    def cause(self) -> str:
        return self.message.partition(";")[0]

    def advising(self, remedy: str) -> "Finding":
        return self._replace(message=f"{self.cause}; {remedy}")


class Report(NamedTuple):
    findings: list[Finding]
    skipped: dict[str, str]  # What was asked for and not checked, and why.


def blocks(findings: list[Finding]) -> bool:
    return any(finding.severity == "error" for finding in findings)


def errors(findings: list[Finding]) -> dict[str, str]:
    """A rule that each file breaks."""
    return {finding.path: finding.rule for finding in findings if finding.severity == "error"}


def ordered(findings: list[Finding]) -> list[Finding]:
    """Errors first: Obsidian Git shows little more than the first line."""
    return sorted(findings, key=lambda finding: (finding.severity, finding.path, finding.line))


def as_text(findings: list[Finding]) -> str:
    lines = []
    for one in findings:
        lines.append(
            text.line(f"{one.path}:{one.line}: {one.severity}: {one.message} [{one.rule}]")
        )
        if one.evidence:
            lines.append(f"    {text.line(one.evidence)}")
    return "\n".join(lines)


def as_annotations(findings: list[Finding]) -> str:
    def escaped(value: str, special: str = "") -> str:
        return "".join(f"%{ord(c):02X}" if c in f"%\r\n{special}" else c for c in value)

    return "\n".join(
        f"::{one.severity} file={escaped(one.path, ':,')},line={one.line},title={one.rule}::"
        + escaped(f"{one.message}\n{one.evidence}".strip())
        for one in findings
    )

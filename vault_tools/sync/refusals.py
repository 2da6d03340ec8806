"""Reading why git could not reach the remote, or why the host refused."""

import re

from vault_tools.sync import address
from vault_tools.system import text
from vault_tools.system.errors import VaultError

MAX_CHARS = 2000
_OTHER_HASH = (
    r"(?m)^fatal: (?:mismatched algorithms"
    r"|.* does not support (?:algorithm|this repository's (?:hash algorithm|object format)))"
)
_REJECTED = r"(?m)^ ! \[remote rejected\]"
# Git adds these lines to any failure.
_NO_REASON = (
    r"To \S|hint:|error: failed to push some refs|Please make sure you have|and the repository ex"
)
_REF_STATUS = r"^ ! \[[\w ]+\] .*? \((.*)\)$"  # Its group is the host's word on that ref.
_LABELS = r"^(?:(?:remote|fatal|error):\s*)+"
_FRAME = " \t=*#|!-"  # What hosts draw around a banner.


class Rejected(VaultError):
    """The host was reached, and would not take a ref."""


class OtherHash(VaultError):
    """The remote names its objects by another hash than our repository does."""


def error_for(doing: str, url: str, stderr: str) -> VaultError:
    """Return the error to raise for a git command that has failed on the remote."""
    message = f"cannot {doing} {address.shown(url)}: {reason(stderr, url)}"
    if re.search(_OTHER_HASH, stderr):
        return OtherHash(message)
    if re.search(_REJECTED, stderr):
        return Rejected(message)
    return VaultError(message)


def reason(stderr: str, url: str) -> str:
    """Return all that the host and git have said, as one line without any secret."""
    causes = []
    for line in text.clean(address.without_secrets(stderr, url)).split("\n"):
        if re.match(_NO_REASON, line):
            continue
        cause = re.sub(_LABELS, "", re.sub(_REF_STATUS, r"\1", line)).strip(_FRAME)
        if any(character.isalnum() for character in cause):
            causes.append((cause, line.startswith("remote:")))

    joined = ""
    was_the_hosts = False
    for cause, is_the_hosts in dict.fromkeys(causes):
        # A host breaks its sentences over lines. Each of git's lines stands by itself.
        if joined and not (is_the_hosts and was_the_hosts):
            joined = joined.rstrip(".") + ";"
        joined += f" {cause}"
        was_the_hosts = is_the_hosts
    return text.line(joined.rstrip("."), MAX_CHARS)

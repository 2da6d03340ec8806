"""Refusing a remote that anybody can read, or that holds other work."""

import os
import re
import subprocess
import tempfile
from contextlib import suppress

from vault_tools.sync import address, repository
from vault_tools.sync.repository import Repository
from vault_tools.sync.state import Progress
from vault_tools.system import clock, files
from vault_tools.system.errors import VaultError
from vault_tools.vault import Vault

SET_UP_SECONDS, LATER_SECONDS = 15, 3  # How long a host has to answer a stranger.
MAX_BRANCHES = 10
# What a host offers to put into a new repository.
_NO_WORK = r"(?i)(?:readme|licen[cs]e|copying)(?:\.[\w.]+)?|\.gitignore|\.gitattributes"
# These say how a host is reached. Any other setting or variable might hold a credential.
_ROUTE_SETTINGS = r"http\.(?:proxy.*|sslca.*|sslverify|sslbackend|schannel.*|curloptresolve)"
_CREDENTIAL_VARIABLES = r"GIT_(?!SSL_CA|SSL_NO_VERIFY|EXEC_PATH).*|SSH_.*|NETRC|XDG_CONFIG_HOME"


def require_fit(vault: Vault, url: str) -> None:
    """Refuse, at set-up, a repository that is the project's own or holds other work."""
    with repository.temporary(url) as remote:
        tips = remote.branch_tips()
        address.require_no_copy(vault, url, tips)
        names = remote.files_on_branches() if 0 < len(tips) <= MAX_BRANCHES else []
    other_files = [name for name in names if not re.fullmatch(_NO_WORK, name)]
    if other_files or len(tips) > MAX_BRANCHES:
        raise VaultError(
            f"{address.shown(url)} holds other work, and whoever can read that could read your "
            "memory; make an empty, private repository for it"
        )


def require_private(remote: Repository, progress: Progress, *, is_new: bool) -> None:
    """Refuse a remote that can be read with no credentials. Every sync asks.

    A host that gave no answer, as one with ssh alone may not, is left in peace for a day.
    """
    if not is_new and progress.unanswered and clock.age(progress.unanswered) < clock.DAY:
        return
    for url in _anonymous_urls(remote):
        try:
            is_public = _is_readable(remote, url, SET_UP_SECONDS if is_new else LATER_SECONDS)
        except subprocess.TimeoutExpired:
            progress.unanswered = clock.stamp()
            progress.save()
            return
        if is_public:
            raise VaultError(
                f"anybody can read {url} with no credentials, and so any memory that it holds "
                "already. Nothing more was sent; make that repository private, or delete it"
            )


def _anonymous_urls(remote: Repository) -> list[str]:
    """Return where a stranger would look for the remote. A path on a disk has no such place."""
    urls = []
    for url in remote.urls() if not os.path.isabs(remote.url) else []:
        if over_ssh := address.ssh_parts(url):
            host, path = over_ssh
            url = address.over_https(_real_host(host), path)
            rewritten = remote.rewritten(url)  # Often back to ssh, which would prove nothing.
            url = rewritten if address.may_be_anonymous(rewritten) else url
        if address.may_be_anonymous(url):
            urls.append(address.shown(url))
    return list(dict.fromkeys(urls))


def _real_host(alias: str) -> str:
    """Return the host that ssh's own settings give a name. It connects to nothing."""
    with suppress(OSError, subprocess.TimeoutExpired):
        command = [files.executable("ssh"), "-G", "--", alias]
        done = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, timeout=2)
        if named := re.search(r"(?m)^hostname (\S+)", files.decode(done.stdout)):
            return named[1]
    return alias


def _is_readable(remote: Repository, url: str, seconds: int) -> bool:
    """List a repository as a stranger would: with an empty home, and none of git's settings."""
    command = [files.executable("git")]
    for name, value in remote.http_settings(url):
        if re.fullmatch(_ROUTE_SETTINGS, name):
            command += ["-c", f"{name}={value}"]
    variables = {
        name: value
        for name, value in os.environ.items()
        if not re.fullmatch(_CREDENTIAL_VARIABLES, name)
    }
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as home:
        variables |= {"HOME": home, "USERPROFILE": home, "GIT_DIR": home}
        variables |= {"GIT_CONFIG_NOSYSTEM": "1", "GIT_TERMINAL_PROMPT": "0"}
        variables |= {"GIT_TRACE_PACKET": "1"}
        # Not a pipe, which git's helper would hold open after a time-out.
        with open(os.path.join(home, "said"), "w+b") as said:
            done = subprocess.run(
                [*command, "ls-remote", "--", url],
                env=variables,
                stdin=subprocess.DEVNULL,
                stdout=said,
                stderr=said,
                timeout=seconds,
            )
            said.seek(0)
            # Git takes a web page, such as one to log in on, for an empty repository.
            spoke_git = re.search(rb"packet: |\trefs/", said.read())
    return not done.returncode and bool(spoke_git)

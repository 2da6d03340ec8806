"""Refusing a remote that is the project's own, that holds other work, or that anybody can read."""

import os
import posixpath
import re
import subprocess
import tempfile

from vault_tools.sync import address, front_page, look
from vault_tools.sync.repository import Repository
from vault_tools.sync.state import Progress
from vault_tools.system import clock, files, git
from vault_tools.system.errors import VaultError
from vault_tools.vault import Vault

# How long a host has to answer a stranger.
SET_UP_SECONDS = 15
LATER_SECONDS = 3
MAX_BRANCHES = 10
# These say how a host is reached. Any other setting or variable might hold a credential.
_ROUTE_SETTINGS = r"http\.(?:proxy.*|sslca.*|sslverify|sslbackend|schannel.*|curloptresolve)"
_CREDENTIAL_VARIABLES = r"GIT_(?!SSL_CA|SSL_NO_VERIFY|EXEC_PATH).*|SSH_.*|NETRC|XDG_CONFIG_HOME"


def require_not_the_projects(vault: Vault, url: str) -> None:
    """Refuse a URL that names this repository or one of its remotes. It reaches no network."""
    own_urls = [vault.common_dir, *git.worktrees(vault), *_project_urls(vault)]
    expanded = git.text(vault, "ls-remote", "--get-url", "--", address.shown(url)) or url
    for own_url in own_urls:
        if address.are_same(vault, url, own_url) or address.are_same(vault, expanded, own_url):
            raise _is_the_projects(url)


def require_no_other_work(vault: Vault, url: str) -> None:
    """Refuse, at set-up, a repository that is a copy of the project or holds other work."""
    with look.temporary(url) as remote:
        tips = remote.other_tips
        if not tips:
            return
        # A mirror, or a host under an alias, has the project's commits, or its name and later ones.
        if git.has_any(vault, list(tips.values())):
            raise _is_the_projects(url)
        own_names = {_repository_name(vault, own_url) for own_url in _project_urls(vault)}
        has_own_name = _repository_name(vault, url) in own_names
        is_new = len(tips) <= MAX_BRANCHES and front_page.are_starters(remote.names_at_top(tips))
        if is_new and (not has_own_name or front_page.is_on(remote, tips)):
            return
        if has_own_name:
            raise _is_the_projects(url)
    raise VaultError(
        f"{address.shown(url)} holds other work, and whoever can read that could read your "
        "memory; make an empty, private repository for it"
    )


def _project_urls(vault: Vault) -> list[str]:
    """Return the URLs of the project's remotes, both as written and as `insteadOf` makes them."""
    listing = git.text(vault, "config", "--get-regexp", r"^(remote|submodule)\..*\.(push)?url$")
    written = [line.partition(" ")[2] for line in listing.splitlines()]
    return written + address.listed_in(git.text(vault, "remote", "-v"))


def _repository_name(vault: Vault, url: str) -> str:
    return posixpath.basename(address.canonical(vault, url))


def _is_the_projects(url: str) -> VaultError:
    return VaultError(
        f"{address.shown(url)} is one of the project's own repositories, and memory is never "
        "pushed there; make an empty, private repository for it"
    )


def require_private(remote: Repository, progress: Progress, *, is_new: bool) -> None:
    """Refuse a remote that can be read with no credentials. Every sync asks.

    A host that gave no answer, as one with ssh alone may not, is not asked again for a day.
    """
    if not is_new and progress.unanswered and clock.age(progress.unanswered) < clock.DAY:
        return
    seconds = SET_UP_SECONDS if is_new else LATER_SECONDS
    for url in _anonymous_urls(remote):
        try:
            is_public = _can_a_stranger_read(remote, url, seconds)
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
    if os.path.isabs(remote.url):
        return []
    urls = []
    for url in remote.urls():
        over_ssh = address.ssh_parts(url)
        if over_ssh:
            host, path = over_ssh
            url = address.over_https(_real_host(host), path)
            rewritten = remote.rewritten(url)  # Often back to ssh, which would prove nothing.
            if address.may_be_anonymous(rewritten):
                url = rewritten
        if address.may_be_anonymous(url):
            urls.append(address.shown(url))
    return list(dict.fromkeys(urls))


def _real_host(alias: str) -> str:
    """Return the host that ssh's own settings give a name. It connects to nothing."""
    command = [files.executable("ssh"), "-G", "--", alias]
    try:
        done = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, timeout=2)
    except (OSError, subprocess.TimeoutExpired):
        return alias
    hostname = re.search(r"(?m)^hostname (\S+)", files.decode(done.stdout))
    return hostname[1] if hostname else alias


def _can_a_stranger_read(remote: Repository, url: str, seconds: int) -> bool:
    """List a repository as a stranger would: with an empty home, and none of git's settings."""
    command = [files.executable("git")]
    for name, value in remote.http_settings(url):
        if re.fullmatch(_ROUTE_SETTINGS, name):
            command += ["-c", f"{name}={value}"]
    with (
        tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as home,
        # Not a pipe, which git's helper would hold open after a time-out.
        open(os.path.join(home, "output"), "w+b") as output,
    ):
        done = subprocess.run(
            [*command, "ls-remote", "--", url],
            env=_strangers_environment(home),
            stdin=subprocess.DEVNULL,
            stdout=output,
            stderr=output,
            timeout=seconds,
        )
        output.seek(0)
        # Git takes a web page, such as one to log in on, for an empty repository.
        spoke_git = re.search(rb"packet: |\trefs/", output.read())
    return done.returncode == 0 and spoke_git is not None


def _strangers_environment(home: str) -> dict[str, str]:
    variables = {}
    for name, value in os.environ.items():
        if not re.fullmatch(_CREDENTIAL_VARIABLES, name):
            variables[name] = value
    return variables | {
        "HOME": home,
        "USERPROFILE": home,
        "GIT_DIR": home,
        "GIT_CONFIG_NOSYSTEM": "1",
        "GIT_TERMINAL_PROMPT": "0",
        "GIT_TRACE_PACKET": "1",
    }

"""The remote's URL: how it may be shown, and whether it is one of the project's own."""

import os
import posixpath
import re
from urllib.parse import unquote, urlsplit

from vault_tools.system import files, git
from vault_tools.system.errors import UsageError, VaultError
from vault_tools.vault import Vault

# All up to the last `@` may be a password, or a token in a user name's place.
_CREDENTIALS = r"(?<=://).*@"
_LIKE_SCP = r"(?:[^/@]+@)?(\[[^\]]+\]|[^/:\\]{2,}):(?!//)(.*)"
_SSH_ON_PORT_443 = {
    "ssh.github.com": "github.com",
    "altssh.gitlab.com": "gitlab.com",
    "altssh.bitbucket.org": "bitbucket.org",
}


def shown(url: str) -> str:
    return re.sub(rf"{_CREDENTIALS}|\?.*", "", url)


def without_secrets(message: str, url: str) -> str:
    """Git and servers may quote the URL, or a part of it."""
    message = re.sub(r"(?<=://)\S*@", "", message.replace(url, shown(url)))
    secrets = [url.partition("?")[2]]
    for credentials in re.findall(_CREDENTIALS, url):
        if ":" in credentials or url.lower().startswith("http"):  # Else it is ssh's user name.
            secrets.append(credentials.removesuffix("@").split(":", 1)[-1])
    for secret in filter(None, secrets):
        message = message.replace(secret, "…").replace(unquote(secret), "…")
    return message


def typed(url: str) -> str:
    """As it is remembered: a path is made absolute."""
    url = url.strip()
    if not url or url.startswith("-") or not url.isprintable() or re.match(r"(ext|fd)::", url):
        raise UsageError("--remote takes the URL or the path of a git repository")
    if re.match(r"[^/\\:@]{2,}:[^/]*@", url):  # Git would take it for ssh's, and quote it.
        raise UsageError("a URL with a password must begin with https://")
    is_path = "://" not in url and not re.fullmatch(_LIKE_SCP, url)
    return os.path.abspath(os.path.expanduser(url)) if is_path else url


def ssh_parts(url: str) -> tuple[str, str] | None:
    """Return the host and the path of an ssh address; None for any other."""
    if scp := "://" not in url and re.fullmatch(_LIKE_SCP, url):
        return scp[1].strip("[]"), scp[2]
    if re.match(r"(?i)(?:git\+)?ssh(?:\+git)?://", url):
        parts = urlsplit(url)
        return parts.hostname or "", parts.path
    return None


def over_https(host: str, path: str) -> str:
    """Return the https URL that a host usually gives the repository at an ssh path."""
    host = _SSH_ON_PORT_443.get(host.lower(), host)
    return f"https://{f'[{host}]' if ':' in host else host}/{path.lstrip('/')}"


def may_be_anonymous(url: str) -> bool:
    return url.lower().startswith(("https://", "http://", "git://"))


def require_not_the_projects(vault: Vault, url: str) -> None:
    own = {place(vault, one) for one in (vault.common_dir, *git.worktrees(vault), *_urls(vault))}
    expanded = git.text(vault, "ls-remote", "--get-url", "--", shown(url)) or url
    if not own.isdisjoint({place(vault, url), place(vault, expanded)}):
        raise _refusal(url)


def require_no_copy(vault: Vault, url: str, branch_tips: list[str]) -> None:
    """A mirror, or a host under an alias, has the project's commits, or its name and later ones."""
    own_names = {posixpath.basename(place(vault, one)) for one in _urls(vault)}
    is_namesake = posixpath.basename(place(vault, url)) in own_names
    if branch_tips and (is_namesake or git.has_any(vault, branch_tips)):
        raise _refusal(url)


def _urls(vault: Vault) -> list[str]:
    """Of the project's remotes: as they are written, and after `insteadOf` and `pushInsteadOf`."""
    listing = git.text(vault, "config", "--get-regexp", r"^(remote|submodule)\..*\.(push)?url$")
    written = [line.partition(" ")[2] for line in listing.splitlines()]
    return written + re.findall(r"(?m)\t(.*) \(\w+\)", git.text(vault, "remote", "-v"))


def _refusal(url: str) -> VaultError:
    return VaultError(
        f"{shown(url)} is one of the project's own repositories, and memory is never pushed there; "
        "make an empty, private repository for it"
    )


def place(vault: Vault, url: str) -> str:
    """The same for each spelling: any protocol, user, port, letter case or `.git`."""
    if "://" in url and not url.lower().startswith("file:"):
        host, _, path = shown(url).partition("://")[2].partition("/")
    elif scp := "://" not in url and re.fullmatch(_LIKE_SCP, url):
        host, path = scp.groups()
    else:
        path = files.native(unquote(urlsplit(url).path)) if "://" in url else url
        host, path = "", os.path.realpath(os.path.join(vault.root, os.path.expanduser(path)))
    host = re.sub(r"^(?:www|ssh|altssh)\.|\.?(?::\d*)?$", "", host.lower())
    path = posixpath.normpath("/" + unquote(path).replace("\\", "/").lstrip("/")).lower()
    return f"{host}{path.removesuffix('.git').rstrip('/')}"

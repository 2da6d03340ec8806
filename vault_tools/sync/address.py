"""Reading a git remote's URL in any of its spellings, and showing it without its secrets."""

import os
import posixpath
import re
from urllib.parse import unquote, urlsplit

from vault_tools.system import files
from vault_tools.system.errors import UsageError
from vault_tools.vault import Vault

# All up to the last `@` may be a password, or a token in a user name's place.
_CREDENTIALS = r"(?<=://).*@"
_LIKE_SCP = r"(?:[^/@]+@)?(\[[^\]]+\]|[^/:\\]{2,}):(?!//)(.*)"
_SSH_ON_PORT_443 = {
    "ssh.github.com": "github.com",
    "altssh.gitlab.com": "gitlab.com",
    "altssh.bitbucket.org": "bitbucket.org",
}


def parse(typed: str) -> str:
    """Check what was typed after `--remote`, and return it as it is remembered."""
    url = typed.strip()
    if not url or url.startswith("-") or not url.isprintable() or re.match(r"(ext|fd)::", url):
        raise UsageError("--remote takes the URL or the path of a git repository")
    if re.match(r"[^/\\:@]{2,}:[^/]*@", url):  # Git would take it for ssh's, and quote it.
        raise UsageError("a URL with a password must begin with https://")
    if "://" in url or _like_scp(url):
        return url
    return os.path.abspath(os.path.expanduser(url))


def shown(url: str) -> str:
    """Return a URL without its credentials and its query."""
    return re.sub(rf"{_CREDENTIALS}|\?.*", "", url)


def without_secrets(message: str, url: str) -> str:
    """Remove a URL's secrets from a message. Git and servers may quote it, or a part of it."""
    message = message.replace(url, shown(url))
    message = re.sub(r"(?<=://)\S*@", "", message)
    secrets = [url.partition("?")[2]]
    for credentials in re.findall(_CREDENTIALS, url):
        if ":" in credentials or url.lower().startswith("http"):  # Else it is ssh's user name.
            secrets.append(credentials.removesuffix("@").split(":", 1)[-1])
    for secret in secrets:
        if secret:
            message = message.replace(secret, "…").replace(unquote(secret), "…")
    return message


def listed_in(listing: str) -> list[str]:
    """Return the URLs in the output of `git remote -v`."""
    return re.findall(r"(?m)\t(.*) \(\w+\)", listing)


def ssh_parts(url: str) -> tuple[str, str] | None:
    """Return the host and the path of an ssh address, or None for any other."""
    scp = _like_scp(url)
    if scp:
        return scp[1].strip("[]"), scp[2]
    if re.match(r"(?i)(?:git\+)?ssh(?:\+git)?://", url):
        parts = urlsplit(url)
        return parts.hostname or "", parts.path
    return None


def over_https(host: str, path: str) -> str:
    """Return the https URL that a host usually gives the repository at an ssh path."""
    host = _SSH_ON_PORT_443.get(host.lower(), host)
    if ":" in host:  # An IPv6 address.
        host = f"[{host}]"
    return f"https://{host}/{path.lstrip('/')}"


def may_be_anonymous(url: str) -> bool:
    """Return whether a URL's protocol can let a stranger read."""
    return url.lower().startswith(("https://", "http://", "git://"))


def canonical(vault: Vault, url: str) -> str:
    """Return one form for all spellings of a URL: any protocol, user, port, case or `.git`."""
    scp = _like_scp(url)
    if scp:
        host, path = scp.groups()
    elif "://" in url and not url.lower().startswith("file:"):
        host, _, path = shown(url).partition("://")[2].partition("/")
    else:
        host = ""
        path = files.native(unquote(urlsplit(url).path)) if "://" in url else url
        path = os.path.realpath(os.path.join(vault.root, os.path.expanduser(path)))
    host = re.sub(r"^(?:www|ssh|altssh)\.|\.?(?::\d*)?$", "", host.lower())
    path = unquote(path).replace("\\", "/").lstrip("/")
    path = posixpath.normpath(f"/{path}").lower()
    return host + path.removesuffix(".git").rstrip("/")


def git_folder(url: str) -> str:
    """Return the git folder that an absolute path or a `file:` URL leads to, or "" if none."""
    path = files.native(unquote(urlsplit(url).path)) if url.startswith("file://") else url
    if not os.path.isabs(path):
        return ""
    for suffix in ("/.git", "", ".git/.git", ".git"):  # As git tries them.
        if os.path.isdir(os.path.join(path + suffix, "objects")):
            return path + suffix
    return ""


def are_same(vault: Vault, one: str, other: str) -> bool:
    """Return whether two URLs name one repository. On a disk, `shop` and `shop.git` may be two."""
    if canonical(vault, one) != canonical(vault, other):
        return False
    folders = [git_folder(one), git_folder(other)]
    return not all(folders) or os.path.samefile(*folders)


def _like_scp(url: str) -> re.Match[str] | None:
    """Match an address of the form `user@host:path`, with the host and the path as its groups."""
    if "://" in url:
        return None
    return re.fullmatch(_LIKE_SCP, url)

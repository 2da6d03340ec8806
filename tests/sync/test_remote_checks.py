"""Sync refuses a remote that strangers can read, or that holds other work."""

import sys

import pytest
from clones import objects, remote_for, work
from server import PASSWORD, serving

REFUSAL = "anybody can read"
posix_only = pytest.mark.skipif(sys.platform == "win32", reason="its ssh is a shell script")


@pytest.fixture
def remote(repo):
    work(repo, "tax")
    return remote_for(repo)


@pytest.fixture
def server(remote):
    with serving(remote) as host:
        yield host


@pytest.fixture
def over_ssh(repo, remote):
    """An ssh address that leads to the remote with no network."""
    ssh = repo.write(repo.home / "ssh", f'#!/bin/sh\ncd {remote.parent}; exec sh -c "$2"\n', 0o755)
    repo.git("config", "--global", "core.sshCommand", ssh)
    repo.git("config", "--global", "ssh.variant", "simple")
    return f"git@host.invalid:{remote.name}"


def test_a_public_remote_is_refused_at_set_up_and_when_it_becomes_so(repo, remote, server):
    private, server.to_strangers = server.to_strangers, b""
    said = repo.run("sync", "--remote", server.url, code=1).stderr
    assert REFUSAL in said and PASSWORD not in said
    assert objects(remote) == b"" and repo.json("status")["sync"] is None

    server.to_strangers = private
    repo.run("sync", "--remote", server.url)
    server.to_strangers = b""
    work(repo, "duty")
    assert REFUSAL in repo.run("sync", code=1).stderr and REFUSAL in repo.out("status")
    assert b"duty" not in objects(remote)


@pytest.mark.parametrize("kept_in", ["helper", "netrc", "insteadOf"])
def test_the_users_own_credentials_do_not_make_it_look_public(repo, remote, server, kept_in):
    if kept_in == "helper":
        helper = f"!f() {{ echo username=me; echo password={PASSWORD}; }}; f"
        repo.git("config", "--global", "credential.helper", helper)
    elif kept_in == "netrc":
        repo.write(repo.home / ".netrc", f"machine 127.0.0.1 login me password {PASSWORD}\n")
    else:
        with_password = server.url.removesuffix(remote.name)
        repo.git("config", "--global", f"url.{with_password}.insteadOf", server.top)
    repo.run("sync", "--remote", server.top + remote.name)
    assert b"tax" in objects(remote)


@posix_only
@pytest.mark.parametrize("strangers_get", ["the repository", "a page to log in on"])
def test_for_an_ssh_address_the_same_host_is_asked_over_https(
    repo, server, over_ssh, strangers_get
):
    is_public = strangers_get == "the repository"
    server.to_strangers = b"" if is_public else b"HTTP/1.0 200 OK\r\n\r\n<html>Log in</html>\n"
    repo.git("config", "--global", f"url.{server.top}.insteadOf", "https://host.invalid/")
    done = repo.run("sync", "--remote", over_ssh, code=int(is_public))
    assert (REFUSAL in done.stderr) == is_public


@posix_only
def test_a_rule_that_turns_https_into_ssh_does_not_make_it_look_public(repo, server, over_ssh):
    repo.git("config", "--global", "url.git@host.invalid:.insteadOf", "https://host.invalid/")
    repo.git("config", "--global", "http.proxy", server.top)
    repo.run("sync", "--remote", over_ssh)
    assert server.asked_for == ["host.invalid:443"]


@pytest.mark.parametrize(
    ("names", "code"), [(["README.md", "LICENSE", ".gitignore"], 0), (["README.md", "src/a.py"], 1)]
)
def test_a_repository_with_other_work_is_refused_and_a_readme_is_none(
    repo, remote, make, names, code
):
    other = make("other")
    other.commit("Begin", *names)
    other.git("push", remote, "main")
    done = repo.run("sync", "--remote", remote, code=code)
    assert ("holds other work" in done.stderr) == bool(code) == (b"tax" not in objects(remote))

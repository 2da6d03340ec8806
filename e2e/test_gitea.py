"""`sync` against a real Gitea on loopback, which is found on PATH or named by E2E_GITEA."""

import base64
import getpass
import json
import os
import shutil
import socket
import subprocess
import time
import urllib.request
from pathlib import Path

import pytest

from tests.conftest import Repo

GITEA = os.environ.get("E2E_GITEA") or shutil.which("gitea")
USER, PASSWORD = "me", "Tr0ub4dor-77x"
START_SECONDS = 60
SETTINGS = """\
; A container may have no user but root.
I_AM_BEING_UNSAFE_RUNNING_AS_ROOT = true
[server]
HTTP_ADDR = 127.0.0.1
HTTP_PORT = {port}
ROOT_URL = http://127.0.0.1:{port}/
DISABLE_SSH = true
OFFLINE_MODE = true
[database]
DB_TYPE = sqlite3
[security]
INSTALL_LOCK = true
; The default would take most of the tests' time.
PASSWORD_HASH_ALGO = pbkdf2_v1
[cron.update_checker]
ENABLED = false
"""
pytestmark = pytest.mark.skipif(
    not GITEA, reason="there is no gitea on PATH, and E2E_GITEA names none; conda-forge has one"
)


class Host:
    def __init__(self, port):
        self.top = f"http://127.0.0.1:{port}"
        cookies = urllib.request.HTTPCookieProcessor()
        self.browser = urllib.request.build_opener(urllib.request.ProxyHandler({}), cookies)

    def api(self, path, method="GET", **fields):
        secret = base64.b64encode(f"{USER}:{PASSWORD}".encode()).decode()
        headers = {"Authorization": f"Basic {secret}", "Content-Type": "application/json"}
        body = json.dumps(fields).encode() if fields else None
        request = urllib.request.Request(f"{self.top}/api/v1/{path}", body, headers, method=method)
        with self.browser.open(request) as reply:
            return json.loads(reply.read() or "null")

    def log_in(self):
        form = f"user_name={USER}&password={PASSWORD}".encode()
        self.browser.open(f"{self.top}/user/login", form).close()

    def page(self, name):
        """Return a repository's web page, as its owner sees it."""
        with self.browser.open(f"{self.top}/{USER}/{name}") as reply:
            return reply.read().decode()

    def create(self, name, *, private=True, **options):
        """Make a repository, and return its URL with the password."""
        self.api("user/repos", "POST", name=name, private=private, **options)
        return f"{self.top.replace('//', f'//{USER}:{PASSWORD}@')}/{USER}/{name}.git"


def wait_until(is_done):
    deadline = time.monotonic() + START_SECONDS
    while not is_done():
        assert time.monotonic() < deadline
        time.sleep(0.2)


def is_listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


@pytest.fixture(scope="module")
def host(tmp_path_factory):
    folder = tmp_path_factory.mktemp("gitea")
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    (folder / "custom/conf").mkdir(parents=True)
    (folder / "custom/conf/app.ini").write_text(SETTINGS.format(port=port))
    environment = {
        "HOME": str(folder),
        "USER": getpass.getuser(),
        "GITEA_WORK_DIR": str(folder),
        "PATH": f"{Path(GITEA).parent}{os.pathsep}{os.defpath}",
    }
    account = ["--username", USER, "--password", PASSWORD, "--email", "me@example.com"]
    with open(folder / "log.txt", "wb") as log:
        options = {"env": environment, "cwd": folder, "stdout": log, "stderr": log}
        for command in (["migrate"], ["admin", "user", "create", *account]):
            subprocess.run([GITEA, *command], check=True, **options)
        with subprocess.Popen([GITEA, "web"], **options) as server:
            try:
                wait_until(lambda: is_listening(port))
                gitea = Host(port)
                gitea.log_in()
                yield gitea
            finally:
                server.kill()


def clone(repo, name):
    repo.git("clone", ".", repo.path.with_name(name))
    machine = Repo(repo.path.with_name(name))
    machine.run("init")
    return machine


def work(machine, name):
    machine.record(name, ("prompt", f"Add {name} to billing."), ("answer", f"The {name} is in."))


def served(repo, url):
    """Return the contents of all that a new clone of the remote gets."""
    mirror = repo.home / "mirror.git"
    shutil.rmtree(mirror, ignore_errors=True)
    repo.git("clone", "--mirror", url, mirror)
    return repo.git("cat-file", "--batch", "--batch-all-objects", cwd=mirror)


@pytest.mark.parametrize("has_readme", [False, True], ids=["empty", "with a README"])
@pytest.mark.parametrize("algorithm", ["sha1", "sha256"])
def test_two_machines_share_and_forget_and_the_page_says_what_is_there(
    host, repo, algorithm, has_readme
):
    name = f"memory-{algorithm}-{has_readme}"
    url = host.create(name, object_format_name=algorithm, auto_init=has_readme, readme="Default")
    assert ("Quick Guide" in host.page(name)) != has_readme
    desktop = clone(repo, "desktop")
    work(repo, "walrus")
    work(desktop, "tax")

    for machine in (repo, desktop):
        assert machine.json("sync", "--remote", url)["warnings"] == []
    assert "The walrus is in." in served(repo, url)
    desktop.run("forget", "x:walrus")
    for machine in (desktop, repo):
        assert machine.json("sync")["warnings"] == []

    assert repo.holds("The tax is in.") and not repo.holds("walrus")
    assert "walrus" not in served(repo, url)
    wait_until(lambda: not host.api(f"repos/{USER}/{name}")["empty"])  # Gitea queues that.
    page = host.page(name)
    assert "do not delete or publish" in page and "Quick Guide" not in page
    assert "billing" not in page
    assert ("Keep it private." in page) != has_readme


def test_a_public_repository_gets_nothing_and_one_made_public_gets_no_more(host, repo):
    url = host.create("public", private=False)
    work(repo, "tax")
    assert "anybody can read" in repo.run("sync", "--remote", url, code=1).stderr
    assert served(repo, url) == ""

    host.api(f"repos/{USER}/public", "PATCH", private=True)
    repo.run("sync", "--remote", url)
    host.api(f"repos/{USER}/public", "PATCH", private=False)
    work(repo, "walrus")
    assert "anybody can read" in repo.run("sync", code=1).stderr
    assert "walrus" not in served(repo, url)


def test_the_hosts_reason_is_passed_on(host, repo):
    url = host.create("archived")
    wrong = repo.run("sync", "--remote", url.replace("77x", "77y"), code=1).stderr
    assert "Authentication failed" in wrong and "Tr0ub4dor" not in wrong
    repo.run("sync", "--remote", url)
    host.api(f"repos/{USER}/archived", "PATCH", archived=True)
    work(repo, "tax")
    said = repo.run("sync", code=1).stderr
    assert "This repo is archived. You can view files and clone it, but cannot push" in said


def test_a_repository_that_is_made_anew_with_another_hash_is_filled_again(host, repo):
    url = host.create("anew")
    work(repo, "tax")
    repo.run("sync", "--remote", url)
    host.api(f"repos/{USER}/anew", "DELETE")
    host.create("anew", object_format_name="sha256")
    assert repo.json("sync")["warnings"] == []
    assert "The tax is in." in served(repo, url) and "Keep it private." in served(repo, url)


def test_memory_follows_a_rebasing_pull_with_credentials_from_git_askpass(host, repo):
    url = host.create("auto")
    script = f"#!/bin/sh\ncase $1 in Username*) echo {USER} ;; *) echo {PASSWORD} ;; esac\n"
    asking = {"GIT_ASKPASS": str(repo.write(repo.home / "askpass", script, 0o755))}
    desktop = clone(repo, "desktop")
    desktop.run("sync", "--remote", f"{host.top}/{USER}/auto.git", "--auto", "on", env=asking)
    desktop.commit("Not pushed", "a.py")
    work(desktop, "tax")

    pulled = desktop.call("git", "pull", "--rebase", env=asking)

    assert "vault-memory: Sent" in pulled.stderr and "The tax is in." in served(repo, url)

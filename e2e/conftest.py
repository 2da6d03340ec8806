"""The unit tests' sealed repositories, with real clients working in them."""

import json
import sys
from pathlib import Path

import pytest
from rig.clients import BINARIES, CLIENTS

sys.path.append(str(Path(__file__).resolve().parent.parent))

from tests.conftest import home, make, plain, repo  # noqa: F401


def pytest_collection_finish(session):
    if all(item.path.name == "test_gitea.py" for item in session.items):
        return  # It needs no client.
    if missing := [name for name in CLIENTS if not (BINARIES / name).exists()]:
        pytest.exit(f"{BINARIES} lacks {', '.join(missing)}; run `make e2e`", returncode=2)


@pytest.fixture
def client(request):
    """Sets a client up with the real `init`. Whatever the test, no hook may log a failure."""
    project = request.getfixturevalue("repo")

    def installed(name, *options, hooks=None):
        project.run("init", *(f"--agent={agent}" for agent in hooks or [name]), *options)
        return CLIENTS[name](project.path, project.home)

    yield installed
    log = project.path / ".memory/errors.log"
    assert not log.exists(), log.read_text()


@pytest.fixture
def journal(request):
    """Gives the events of every session so far, oldest first."""
    folder = request.getfixturevalue("repo").path / ".memory/journal"

    def events():
        lines = (line for file in folder.glob("*.jsonl") for line in file.read_bytes().splitlines())
        return sorted(map(json.loads, lines), key=lambda event: event["id"])

    return events


@pytest.fixture
def said(journal):
    """Gives the text of every `prompt`, or of every `answer`."""
    return lambda kind: [event.get("text") for event in journal() if event["event"] == kind]

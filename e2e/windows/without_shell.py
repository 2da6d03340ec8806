"""A pytest plugin that runs the ordinary tests under wine, and says why it skips some."""

import _winapi
import os
import sys
from pathlib import Path

import pytest
import stand_in
from pip._vendor.distlib.scripts import ScriptMaker

FOLDER = Path(sys.prefix, "stand-in")
PROGRAMS = ["sh = stand_in:sh", "cat = stand_in:cat", "true = stand_in:true"]
# Why a test cannot run here, by a part of its id.
NOT_UNDER_WINE = {
    "tests/install/test_hook_managers.py": "needs a real shell",
    "when_the_program_is_gone": "needs a real shell",
    "test_over_http": "this git has no HTTP",
    "test_memory_follows_push_and_pull": "this git has no HTTP",
    "submodule": "`git submodule` is a shell script",
    "test_the_notes_alone_give_the_same_answers": "needs `rm`",
}


def pytest_configure(config):
    os.environ["PATH"] += f"{os.pathsep}{FOLDER}"
    del _winapi.CopyFile2  # Wine dies in it, and shutil can do without.
    if not hasattr(config, "workerinput"):
        ScriptMaker(None, str(FOLDER)).make_multiple(PROGRAMS)
        (FOLDER.parent / "Lib/site-packages/stand_in.py").write_bytes(
            Path(stand_in.__file__).read_bytes()
        )


def pytest_runtest_setup(item):
    for part, reason in NOT_UNDER_WINE.items():
        if part in item.nodeid:
            pytest.skip(reason)


@pytest.fixture(autouse=True)
def skips_at_a_link(tmp_path, monkeypatch):
    """After `tmp_path`, which makes a link that it can do without."""

    def symlink(*args, **options):
        pytest.skip("wine makes no symbolic links")

    monkeypatch.setattr(os, "symlink", symlink)


@pytest.hookimpl(wrapper=True)
def pytest_runtest_call(item):
    try:
        return (yield)
    finally:
        if (item.funcargs["home"] / stand_in.MARK).exists():
            pytest.skip("needs a real shell")

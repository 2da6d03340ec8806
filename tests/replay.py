"""Set-up that many tests share is run once in a worker, and its files are written for the rest."""

import functools
import os
import stat
from typing import NamedTuple


class Entry(NamedTuple):
    mode: int
    content: bytes


def once(steps):
    """For a function or fixture that takes a repository first, and only changes the test's files.

    It runs again unless its arguments, the environment and every file are as they were before.
    What it writes must not hold the test's own path. The repository is returned.
    """
    outcomes = {}

    @functools.wraps(steps)
    def run(*args, **fixtures):
        repo, *others = *args, *fixtures.values()
        root = repo.home.parent
        before = _entries(root)
        key = (repo.path.relative_to(root), *others, _variables(root), frozenset(before.items()))
        if key in outcomes:
            _restore(root, before, *outcomes[key])
        else:
            steps(*args, **fixtures)
            after = _entries(root)
            outcomes[key] = after, {name: (root / name).lstat().st_mtime_ns for name in after}
        return repo

    return run


def _variables(root):
    names = (name for name in os.environ if not name.startswith("PYTEST"))
    return frozenset((name, os.environ[name].replace(str(root), "")) for name in names)


def _entries(folder, prefix=""):
    """Everything in a folder by its relative path, with each folder before what it holds."""
    entries = {}
    for item in list(os.scandir(folder)):
        mode = item.stat(follow_symlinks=False).st_mode
        content = b""
        if stat.S_ISREG(mode):
            with open(item, "rb", buffering=0) as file:
                content = file.read()
        entries[prefix + item.name] = Entry(mode, content)
        if stat.S_ISDIR(mode):
            entries |= _entries(item, f"{prefix}{item.name}/")
    return entries


def _restore(root, before, after, times):
    for name in sorted(before.keys() - after.keys(), reverse=True):
        remove = os.rmdir if stat.S_ISDIR(before[name].mode) else os.remove
        remove(root / name)
    changed = {name: entry for name, entry in after.items() if entry != before.get(name)}
    for name, entry in changed.items():
        if stat.S_ISREG(entry.mode):
            with open(f"{root}/{name}", "wb") as file:
                file.write(entry.content)
        elif name not in before:
            os.mkdir(f"{root}/{name}")
    for name, entry in changed.items():
        os.utime(f"{root}/{name}", ns=(times[name], times[name]))
        os.chmod(f"{root}/{name}", stat.S_IMODE(entry.mode))

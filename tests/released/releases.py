"""Putting back what a release stored and installed.

A folder here was written by a release: `format-1` by the first, and the others by the commit that
names them. In `files`, `dot-` stands for a leading dot, @PROGRAM@ for the program's path and
@REMOTE@ for the remote of `sync`. `answers.json` holds what that release answered.
"""

from pathlib import Path

SAME_COMMIT_IDS = dict.fromkeys(("GIT_AUTHOR_DATE", "GIT_COMMITTER_DATE"), "2026-03-09T12:00:00Z")


def restore(repo, release):
    repo.git("init", "--template=", ".memory")
    places = {b"@PROGRAM@": Path(repo.program), b"@REMOTE@": repo.path.with_name("memory.git")}
    for file in filter(Path.is_file, (release / "files").rglob("*")):
        path = file.relative_to(release / "files").as_posix().replace("dot-", ".", 1)
        content = file.read_bytes()
        for mark, place in places.items():
            content = content.replace(mark, place.as_posix().encode())
        repo.write(path, content, 0o755 if content.startswith(b"#!") else None)


def assert_holds(now, then):
    """A later version may add fields, and nothing else."""
    if isinstance(then, dict):
        for name in then:
            assert_holds(now[name], then[name])
    elif isinstance(then, list) and then and "id" in then[0]:
        by_id = (sorted(items, key=lambda item: item["id"]) for items in (now, then))
        for item_now, item_then in zip(*by_id, strict=True):
            assert_holds(item_now, item_then)
    else:
        assert now == then

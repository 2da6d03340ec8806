"""Data goes to stdout and messages to stderr, as text that cannot drive a terminal."""

import errno
import json
import os
import sys
from collections.abc import Iterable, Iterator, Sized
from itertools import islice
from typing import TYPE_CHECKING, TypeVar

import click

from vault_tools.system import text

if TYPE_CHECKING:
    from vault_tools.install.setup import Summary

T = TypeVar("T")
PIPED_WIDTH = 200


def say(content: str, end: str = "\n") -> None:
    write(text.clean(content) + end)


def write(content: str) -> None:
    """Text that is clean already, or that must go out as it is."""
    try:
        print(content, end="", flush=True)
    except OSError as error:
        if not is_closed_pipe(error):
            raise
        # As after `| head`. The command goes on to its own exit code.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


def is_closed_pipe(error: BaseException) -> bool:
    """Windows calls it an invalid argument, and names no file."""
    if sys.platform == "win32" and isinstance(error, OSError) and not error.filename:
        return error.errno in (errno.EINVAL, errno.EPIPE)
    return isinstance(error, BrokenPipeError)


def tell(message: str) -> None:
    print(text.clean(message), file=sys.stderr, flush=True)


def dump(value: object) -> None:
    pieces = json.JSONEncoder(indent=2).iterencode(value)
    while batch := "".join(islice(pieces, 10_000)):
        write(batch)
    write("\n")


def report(as_json: bool, value: object, words: str) -> None:
    """The result of a command that changed something."""
    if as_json:
        dump(value)
    else:
        say(words)


def styled(
    content: str, *, bold: bool = False, dim: bool = False, colour: str | None = None
) -> str:
    plain = (
        not sys.stdout.isatty() or os.environ.get("NO_COLOR") or os.environ.get("TERM") == "dumb"
    )
    content = text.clean(content)
    return content if plain else click.style(content, colour, bold=bold or None, dim=dim or None)


def width() -> int:
    """Of the terminal; 0 if there is none."""
    if not sys.stdout.isatty() and not os.environ.get("COLUMNS"):
        return 0
    import shutil

    return shutil.get_terminal_size().columns


def say_table(rows: list[list[str]]) -> None:
    """Each on one line. Where that is too long, the last column is cut, and the first never is."""
    from rich.cells import cell_len, set_cell_size

    def within(cell: str, size: int) -> str:
        return cell if cell_len(cell) <= size else set_cell_size(cell, size - 1).rstrip() + "…"

    room = width() or PIPED_WIDTH
    rows = [list(map(text.line, row)) for row in rows]
    first, *middle, _ = (max(map(cell_len, column)) for column in zip(*rows, strict=True))
    sizes = [first, *(min(size, max(room // 5, 10)) for size in middle)]
    rest = max(room - sum(sizes) - 2 * len(sizes), 12)
    for *cells, last in rows:
        name, *others = (set_cell_size(within(c, n), n) for c, n in zip(cells, sizes, strict=True))
        write("  ".join([styled(name, bold=True), *others, within(last, rest)]).rstrip() + "\n")


def wrapped(content: str, indent: str = "  ") -> str:
    """Broken between words, to fit a terminal. Its lines after the first are indented."""
    import textwrap

    if not width():
        return content
    return textwrap.fill(
        content, width(), subsequent_indent=indent, break_long_words=False, break_on_hyphens=False
    )


def say_list(heading: str, entries: list[str]) -> None:
    if entries:
        say(f"\n{heading}")
    for entry in entries:
        first, *more = entry.split("\n")  # Lines after the first are to be copied as they are.
        say("\n    ".join([wrapped(f"- {first}"), *more]))


def say_summary(summary: "Summary", as_json: bool) -> int:
    """What `init` or `uninstall` did. Returns the exit code."""
    if as_json:
        dump(vars(summary))
    else:
        say("\n".join(map(wrapped, summary.done)) or "Nothing was installed.")
        say_list("Left for you:", summary.failed + summary.left)
    return 1 if summary.failed else 0


def progress(items: Iterable[T], label: str) -> Iterator[T]:
    """Draws a bar, on a terminal only."""
    if not sys.stderr.isatty() or (isinstance(items, Sized) and not items):
        return iter(items)
    from rich.console import Console
    from rich.progress import track

    return iter(track(items, label, console=Console(stderr=True), transient=True))

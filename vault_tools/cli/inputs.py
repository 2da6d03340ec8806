"""What several commands take: common options, and text from stdin or an editor."""

import os
import sys
from collections.abc import Callable

import click

from vault_tools.system import files
from vault_tools.system.errors import UsageError, VaultError

MAX_INPUT = 100_000_000

json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON, for programs.")
profile_option = click.option("--profile", metavar="NAME", help="Ask as this agent profile.")


def read_with(
    parse: Callable[[str], str],
) -> Callable[[click.Context, click.Parameter, str | None], str | None]:
    """Return a callback that parses an option's value, and names the option if it is wrong."""

    def callback(context: click.Context, option: click.Parameter, value: str | None) -> str | None:
        try:
            return None if value is None else parse(value)
        except UsageError as error:
            raise click.BadParameter(str(error)) from None

    return callback


def stdin() -> bytes:
    data = sys.stdin.buffer.read(MAX_INPUT + 1)
    if len(data) > MAX_INPUT:
        raise VaultError(f"the input is larger than {MAX_INPUT // 10**6} MB; send it in parts")
    return data


def text_or_stdin(*words: str) -> str:
    """Return the words as one text, or what is piped in if they are just `-`."""
    if words != ("-",):
        return " ".join(words)
    from ftfy import guess_bytes  # Windows gives a pipe its own code page.

    try:
        content, _ = guess_bytes(stdin())
    except UnicodeError:
        raise files.NotUtf8("the input") from None
    return content.replace("\r\n", "\n")


def is_interactive() -> bool:
    return sys.stdin.isatty() and sys.stdout.isatty()


def edited(draft: str, *, must_save: bool = False) -> str:
    """Open a text in the person's editor, and return what they made of it."""
    if not (is_interactive() or os.environ.get("VISUAL") or os.environ.get("EDITOR")):
        raise UsageError("editing needs a terminal, or EDITOR")
    try:
        saved = click.edit(draft.encode(), extension=".md", require_save=must_save)
    except click.ClickException as error:
        raise VaultError(f"{error.message}; nothing was changed") from None
    if saved is None:
        raise VaultError("the draft was not saved, so nothing was changed")
    return files.decode(saved)

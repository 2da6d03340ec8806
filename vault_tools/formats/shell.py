"""A command of a POSIX shell or PowerShell, as steps. Words and quotes are read by shlex."""

import io
import re
import shlex
from collections import namedtuple
from collections.abc import Iterator
from functools import cache

from vault_tools.formats import powershell

MAX_CHARS = 20_000
MAX_NESTING = 3  # Of shells that start one another.
_OPERATOR_CHARS = ";&|()<>\n"
_JOINERS = ("&&", "||", "|&", "|", ";", "&", "\n", "(", ")")
_BETWEEN_WORDS = r"(?:[ \t\r]|ESCAPE\r?\n)+|#.*|(&&|\|\||\|&|&?>>?[&|]?|[\d*]>>?&?|<+&?|[;&|()\n])"
_HERE_DOCUMENT = r"""(?<!<)<<(?!<)-?[ \t]*\\?['"]?([\w.-]*)"""
# Words before a program that do not change what it checks.
_LEAD_INS = ("time", "env", "npx", "sudo", "do", "then", "else", "if", "while", "!", "{")
_LAUNCHERS = (("python", "-m"), ("uv", "run"), ("poetry", "run"))

_Token = namedtuple("_Token", ["text", "is_operator", "start", "end"])


class Step:
    """One program's run, without its variables and redirections."""

    def __init__(self, words: list[str], folder: str, joiner: str) -> None:
        self.words = words  # The first is the program's name, without its folder.
        self.program = words[0]
        self.folder = folder  # Where `cd` has led so far; empty if nowhere.
        self.joiner = joiner  # What follows: `&&`, `||`, `|`, `&` or `;`.


def without_input(command: str) -> str:
    """A here-document or a here-string is a file's contents, which are never kept.

    It is looked for inside quotes too, as in `git commit -m "$(cat <<EOF`.
    """
    command = powershell.without_here_strings(command)
    if "<<" not in command:
        return command
    kept: list[str] = []
    ends: list[str] = []  # The words that close the documents which are open.
    for line in command.split("\n"):
        if not ends:
            ends = re.findall(_HERE_DOCUMENT, line) if "\n" in command else []
            kept.append(f"{line} …" if ends else line)
        elif ends[0] and line.strip() == ends[0]:
            del ends[0]
    return "\n".join(kept)


def on_one_line(command: str) -> str:
    """With `;` for each line break that ends a step, and without comments."""
    if "\n" not in command:
        return command
    line, position, ends_step = "", 0, False
    escape = _escape(command)
    for token in _tokens(command, escape):
        if token.is_operator and token.text == "\n":
            continue
        gap = command[position : token.start].replace("\r\n", "\n").replace(f"{escape}\n", " ")
        if "\n" in gap and ends_step and token.text != ")":
            line += ";"
        line += (" " if gap else "") + command[token.start : token.end]
        position = token.end
        ends_step = not token.is_operator or token.text == ")"
    return line.lstrip()


@cache
def steps(command: str) -> list[Step]:
    return _steps(command[:MAX_CHARS], _escape(command[:MAX_CHARS]), "", MAX_NESTING)


def _escape(command: str) -> str:
    return "`" if powershell.escapes_with_backticks(command) else "\\"


def _steps(command: str, escape: str, folder: str, nesting: int) -> list[Step]:
    listed, words, after_group = list[Step](), list[str](), False
    tokens = _tokens(command, escape)
    for token in tokens:
        if not token.is_operator:
            words.append(token.text)
        elif token.text not in _JOINERS:
            next(tokens, None)  # The target of a redirection.
        elif words := _bare(words):
            listed += _run(words, folder, nesting)
            listed[-1].joiner = _joiner(token.text)
            folder, words = listed[-1].folder, []
        elif token.text == "&" and not after_group:
            pass  # PowerShell's way to call a quoted program.
        elif listed and token.text not in "\n()":  # As in `(cd api && pytest) || true`.
            listed[-1].joiner = _joiner(token.text)
        if token.text in _JOINERS:
            after_group = token.text == ")"
    return listed


def _run(words: list[str], folder: str, nesting: int) -> list[Step]:
    """One step, or those of the script that it hands to PowerShell."""
    script = powershell.script(words) if nesting else ""
    if script and (inner := _steps(script, "`", folder, nesting - 1)):
        return inner
    if words[0].lower() in ("cd", "pushd", *powershell.CHANGING_FOLDER):
        targets = [word for word in words[1:] if word.lower() not in powershell.FOLDER_OPTIONS]
        folder = _after_cd(folder, "".join(targets[:1]))
    return [Step(words, folder, ";")]


def _tokens(command: str, escape: str) -> Iterator[_Token]:
    """Words and operators, then a line break. Alone, shlex cannot tell `";"` from `;`."""
    source = command + "\n"
    stream = io.StringIO(source)
    lexer = shlex.shlex(stream, posix=True)
    lexer.whitespace += _OPERATOR_CHARS
    lexer.whitespace_split, lexer.commenters, lexer.escape = True, "", escape
    between, position = re.compile(_BETWEEN_WORDS.replace("ESCAPE", re.escape(escape))), 0
    while position < len(source):
        start = position
        if match := between.match(source, start):
            position = match.end()
            if match[1]:
                yield _Token(match[1], True, start, position)
            continue
        stream.seek(start)
        try:
            word = lexer.get_token() or ""
            # It has read the character after the word.
            position = max(stream.tell() - 1, start + 1)
        except ValueError:  # A quote that is never closed, as in a command that was cut short.
            word, position = command[start:], len(command)
        if escape == "`":
            word = word.replace("\\", "/")
        yield _Token(word, False, start, position)


def _joiner(operator: str) -> str:
    return {"|&": "|", "\n": ";", ")": ";", "(": "&&"}.get(operator, operator)


def _bare(words: list[str]) -> list[str]:
    """From the program on: `FOO=1 timeout 60 uv run .venv/bin/pytest -q` runs `pytest -q`."""
    while words:
        program = _program(words[0])
        launches = any(program.startswith(name) and words[1:2] == [w] for name, w in _LAUNCHERS)
        if assigned := powershell.after_assignment(words):
            words = assigned
        elif program == "py":  # Windows' launcher, as in `py -3.12 -m pytest`.
            words = ["python", *(word for word in words[1:] if not word.startswith("-3"))]
        elif program == "exit" and "".join(words[1:]).lower() == powershell.EXIT_CODE:
            break  # It passes on the code of the step before.
        elif "=" in words[0] or program in _LEAD_INS:
            words = words[1:]
        elif launches or program == "timeout":
            words = words[2:]
        else:
            return [program, *words[1:]]
    return []


def _program(path: str) -> str:
    name = path.rpartition("/")[2]
    return name[:-4].lower() if name.lower().endswith((".exe", ".cmd", ".bat")) else name


def _after_cd(folder: str, target: str) -> str:
    import posixpath

    has_drive = target[1:3] == ":/"
    path = posixpath.normpath(target if has_drive else posixpath.join(folder, target))
    return "" if path == "." or target in ("", "-") else path

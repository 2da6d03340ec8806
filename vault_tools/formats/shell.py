"""Splitting a command of a POSIX shell or PowerShell into steps. shlex reads words and quotes."""

import io
import re
import shlex
from collections.abc import Iterator
from functools import cache

from vault_tools.formats import powershell

MAX_CHARS = 20_000
MAX_NESTING = 3  # Of shells that start one another.
_OPERATOR_CHARS = ";&|()<>\n"
# The operators that end a step, each with the `Step.joiner` that it counts as.
_JOINERS = {
    "&&": "&&", "||": "||", "|": "|", "|&": "|", "&": "&", ";": ";", "\n": ";", ")": ";", "(": "&&"
}  # fmt: skip
# Blanks, a comment, or in group 1 an operator.
_BETWEEN_WORDS = r"(?:[ \t\r]|ESCAPE\r?\n)+|#.*|(&&|\|\||\|&|&?>>?[&|]?|[\d*]>>?&?|<+&?|[;&|()\n])"
_HERE_DOCUMENT = r"""(?<!<)<<(?!<)-?[ \t]*\\?['"]?([\w.-]*)"""
# Words before a program that do not change what it checks.
_PREFIXES = ("time", "env", "npx", "sudo", "do", "then", "else", "if", "while", "!", "{")
_LAUNCHERS = (("python", "-m"), ("uv", "run"), ("poetry", "run"))
_RTK_MODES = (["test"], ["lint"], ["err"], ["proxy"])
_CHANGING_FOLDER = ("cd", "pushd", *powershell.CHANGING_FOLDER)


class Step:
    """One run of a program. Its words hold no variables and no redirections."""

    def __init__(self, words: list[str], folder: str, joiner: str) -> None:
        self.words = words  # The first is the program's name, without its folder.
        self.program = words[0]
        self.folder = folder  # Where `cd` has led so far; empty if nowhere.
        self.joiner = joiner  # What follows: `&&`, `||`, `|`, `&` or `;`.
        self.typed = " ".join(words)  # With its variables, its launcher and its quotes.
        self.redirections: list[tuple[str, str]] = []  # Each is (operator, target).
        self.has_open_quote = False

    @property
    def git_verb(self) -> str:
        """What it has git do, such as `commit`; nothing for any other program."""
        words = self.words[1:] if self.program == "git" else []
        while words[:1] in (["-C"], ["-c"]):
            words = words[2:]
        return "".join(words[:1])

    @property
    def changes_folder(self) -> bool:
        return self.program.lower() in _CHANGING_FOLDER


class _Token:
    """A word without its quotes, or an operator, and its place in the command."""

    is_operator = False
    has_open_quote = False

    def __init__(self, text: str, start: int, end: int) -> None:
        self.text = text
        self.start = start
        self.end = end


def without_input(command: str) -> str:
    """Return a command without the bodies of its here-documents and here-strings.

    They are a file's contents, which are never kept. They are looked for inside quotes too, as in
    `git commit -m "$(cat <<EOF`.
    """
    command = powershell.without_here_strings(command)
    if "<<" not in command or "\n" not in command:
        return command
    kept = []
    closing_words: list[str] = []  # Of the documents that are open.
    for line in command.split("\n"):
        if not closing_words:
            closing_words = re.findall(_HERE_DOCUMENT, line)
            kept.append(f"{line} …" if closing_words else line)
        elif closing_words[0] and line.strip() == closing_words[0]:
            del closing_words[0]
    return "\n".join(kept)


def on_one_line(command: str) -> str:
    """Return a command without comments, and with `;` for each line break that ends a step."""
    if "\n" not in command:
        return command
    escape = _escape_character(command)
    line = ""
    position = 0
    step_may_end = False
    for token in _tokens(command, escape):
        if token.is_operator and token.text == "\n":
            continue
        gap = command[position : token.start].replace("\r\n", "\n").replace(f"{escape}\n", " ")
        if "\n" in gap and step_may_end and token.text != ")":
            line += ";"
        if gap:
            line += " "
        line += command[token.start : token.end]
        position = token.end
        step_may_end = not token.is_operator or token.text == ")"
    return line.lstrip()


@cache
def steps(command: str) -> list[Step]:
    """Split a command into its steps. The result is cached, so do not change it."""
    command = command[:MAX_CHARS]
    return _split(command, _escape_character(command), "", MAX_NESTING)


def _escape_character(command: str) -> str:
    return "`" if powershell.escapes_with_backticks(command) else "\\"


def _split(command: str, escape: str, folder: str, nesting: int) -> list[Step]:
    found: list[Step] = []
    after_group = False
    for word_tokens, redirections, operator in _up_to_each_joiner(command, escape):
        words = _from_the_program_on([token.text for token in word_tokens])
        if words:
            typed = " ".join(command[token.start : token.end] for token in word_tokens)
            found += _steps_of(words, typed, folder, nesting)
            last = found[-1]
            last.joiner = _JOINERS[operator]
            last.redirections += redirections
            last.has_open_quote |= word_tokens[-1].has_open_quote
            folder = last.folder
        elif operator == "&" and not after_group:
            pass  # PowerShell's way to call a quoted program.
        elif found and operator not in ("\n", "(", ")"):  # As in `(cd api && pytest) || true`.
            found[-1].joiner = _JOINERS[operator]
        after_group = operator == ")"
    return found


def _up_to_each_joiner(
    command: str, escape: str
) -> Iterator[tuple[list[_Token], list[tuple[str, str]], str]]:
    """Yield (words, redirections, operator) at each operator that ends a step."""
    words: list[_Token] = []
    redirections: list[tuple[str, str]] = []
    tokens = _tokens(command, escape)
    for token in tokens:
        if not token.is_operator:
            words.append(token)
        elif token.text in _JOINERS:
            yield words, redirections, token.text
            words = []
            redirections = []
        elif target := next(tokens, None):
            redirections.append((token.text, target.text))


def _steps_of(words: list[str], typed: str, folder: str, nesting: int) -> list[Step]:
    """Return one step, or the steps of the script that the words hand to PowerShell."""
    script = powershell.script(words)
    if script and nesting:
        inner_steps = _split(script, "`", folder, nesting - 1)
        if inner_steps:
            return inner_steps
    step = Step(words, folder, ";")
    step.typed = re.sub(r"^(?:(?:do|then|else|if|while|!|\{) )+", "", typed)
    if step.changes_folder:
        step.folder = _folder_after_cd(folder, words[1:])
    return [step]


def _tokens(command: str, escape: str) -> Iterator[_Token]:
    """Yield the words and operators, then a line break. Alone, shlex cannot tell `";"` from `;`."""
    source = command + "\n"
    stream = io.StringIO(source)
    lexer = shlex.shlex(stream, posix=True)
    lexer.whitespace += _OPERATOR_CHARS
    lexer.whitespace_split = True
    lexer.commenters = ""
    lexer.escape = escape
    between_words = re.compile(_BETWEEN_WORDS.replace("ESCAPE", re.escape(escape)))
    position = 0
    while position < len(source):
        between = between_words.match(source, position)
        if between:
            if between[1]:
                operator = _Token(between[1], position, between.end())
                operator.is_operator = True
                yield operator
            position = between.end()
            continue
        stream.seek(position)
        try:
            text = lexer.get_token() or ""
            # The lexer has also read the character after the word.
            word = _Token(text, position, max(stream.tell() - 1, position + 1))
        except ValueError:  # A quote that is never closed, as in a command that was cut short.
            word = _Token(command[position:], position, len(command))
            word.has_open_quote = True
        if escape == "`":
            word.text = word.text.replace("\\", "/")
        yield word
        position = word.end


def _from_the_program_on(words: list[str]) -> list[str]:
    """Drop what precedes the program: `A=1 timeout 60 uv run bin/pytest -q` runs `pytest -q`."""
    while words:
        program = _program_name(words[0])
        assigned = powershell.after_assignment(words)
        if assigned:
            words = assigned
        elif program == "py":  # Windows' launcher, as in `py -3.12 -m pytest`.
            arguments = [word for word in words[1:] if not word.startswith("-3")]
            words = ["python", *arguments]
        elif program == "exit" and "".join(words[1:]).lower() == powershell.EXIT_CODE:
            break  # It passes on the code of the step before.
        elif program == "rtk":  # It shortens the output of the command that follows.
            has_a_mode = words[1:2] in _RTK_MODES and words[2:3] and words[2].isalpha()
            words = words[2:] if has_a_mode else words[1:]
        elif "=" in words[0] or program in _PREFIXES:
            words = words[1:]
        elif program == "timeout" or _is_launcher(program, words[1:]):
            words = words[2:]
        else:
            return [program, *words[1:]]
    return []


def _is_launcher(program: str, arguments: list[str]) -> bool:
    for name, first_argument in _LAUNCHERS:
        if program.startswith(name):
            return arguments[:1] == [first_argument]
    return False


def _program_name(path: str) -> str:
    name = path.rpartition("/")[2]
    if name.lower().endswith((".exe", ".cmd", ".bat")):
        return name[:-4].lower()
    return name


def _folder_after_cd(folder: str, arguments: list[str]) -> str:
    import posixpath

    targets = [word for word in arguments if word.lower() not in powershell.FOLDER_OPTIONS]
    if not targets or targets[0] in ("", "-"):
        return ""
    path = targets[0]
    has_drive = path[1:3] == ":/"
    if not has_drive:
        path = posixpath.join(folder, path)
    path = posixpath.normpath(path)
    return "" if path == "." else path

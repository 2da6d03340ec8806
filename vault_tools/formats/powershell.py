"""Where a PowerShell command differs from a POSIX one.

No client says which shell ran a command, and the journal does not either. Most commands read the
same in both; only a backslash or a backtick makes it matter.
"""

import re

ASSIGNMENT = "Set-Variable"
EXIT_CODE = "$lastexitcode"
CHANGING_FOLDER = ("set-location", "push-location", "sl", "chdir")
FOLDER_OPTIONS = ("-path", "-literalpath", "/d")
# Like POSIX's `cat` and `tee`, these check nothing. Nor does any cmdlet with the verb `Get`.
_LOOKING = """
get-content get-childitem get-item get-location get-command select-string select-object
where-object foreach-object sort-object measure-object group-object compare-object tee-object
format-table format-list format-hex out-string out-null out-host out-file write-output write-host
test-path resolve-path split-path join-path convertfrom-json convertto-json set-content add-content
new-item set-variable start-sleep set-location push-location pop-location activate.ps1
gc gci gi gl gcm dir sls select where foreach measure ft fl sl chdir md ni findstr more % ?
"""
_OPERATORS = ("-eq", "-ne", "-gt", "-ge", "-lt", "-le", "-like", "-match", "-join", "-split")
# The group is the quote, which an outer shell may have escaped. `"$@"` and `"@"` open none.
_HERE_STRING = (
    r"""(?s)(?<![\w$])(?!(?<=")@"\s|(?<=')@'\s)@([\\'"]{1,5})[ \t\r]*\n(?:.*?(?<=\n)\1@|.*)"""
)
_QUOTED = r"""'[^']*'?|"(?:\\.|[^"\\])*+"?"""
_QUOTED_PATH = r"""["'](?:[A-Z]:\\|\.\.?\\\w|[\w.-]+(?:\\[\w.-]+)+\.\w+["':])"""
_UNQUOTED_SIGNS = (
    r"\$[Ee]nv:",
    r"(?:^|[;\n])[ \t]*& ",  # The call operator.
    r"(?:^|[;|(\n])[ \t]*[A-Z][a-z]+-[A-Z]",  # A cmdlet.
    r" `\r?\n",
    r"[\w.:]\\(?:[\w.*]|\Z| -)",  # In a path.
)


def escapes_with_backticks(command: str) -> bool:
    """Return whether a command is PowerShell's, in which a backslash is part of a path."""
    if "\\" not in command and "`" not in command:
        return False
    unquoted = re.sub(_QUOTED, "''", command)
    return bool(re.search("|".join(_UNQUOTED_SIGNS), unquoted) or re.search(_QUOTED_PATH, command))


def without_here_strings(command: str) -> str:
    if "@" not in command or "\n" not in command:
        return command
    return re.sub(_HERE_STRING, r"@\1…\1@", command)


def after_assignment(words: list[str]) -> list[str] | None:
    """Return the words that an assignment runs, or None if this is no assignment.

    `$out = pytest -q` runs `pytest -q`. A plain value, as in `$env:CI = 1`, runs ASSIGNMENT.
    """
    name, equals, value = " ".join(words[:2]).partition("=")
    if not name.startswith("$") or not equals:
        return None
    if " " in name.strip() or "/" in name:
        return None
    assigned = [*value.split(), *words[2:]]
    if len(assigned) < 2 or name.lower().startswith("$env:"):
        return [ASSIGNMENT]
    return assigned


def script(words: list[str]) -> str:
    """Return what `powershell -Command …` or `cmd /c …` runs, or nothing for any other step."""
    if words[0].lower() not in ("powershell", "pwsh", "cmd"):
        return ""
    for index, word in enumerate(words):
        if word.lower() in ("-command", "-c", "/c"):
            return " ".join(words[index + 1 :])
        if word.lower() == "-file":
            return " ".join(f"'{argument}'" for argument in words[index + 1 :])
    return ""


def only_looks(words: list[str]) -> bool:
    """Return whether a step is a cmdlet or an expression that checks nothing."""
    first = words[0]
    if first.lower() in _LOOKING.split() or first.startswith(("Get-", "@")):
        return True
    if first.startswith("."):  # As in `(Get-Content a.txt).Count`.
        return first[1:2].isupper()
    if not first.startswith("$") or first == "$":
        return False
    # It may be a POSIX variable that holds a program. That is in capitals, or has arguments.
    if len(words) == 1:
        return not first.isupper() or first.lower() == EXIT_CODE
    return words[1].lower() in _OPERATORS

"""How many long identifiers of real code redaction damages: identifiers.py PATH... [--show]

Takes the distinct names of 24 characters or more outside strings and comments. Each is redacted
alone, in the first line of code that holds it, and as a test runner would print it.
"""

import re
import sys
from collections import defaultdict
from pathlib import Path

from vault_tools.redact import redact

SHORTEST = 24
LANGUAGES = {
    ".py": "Python", ".js": "JS/TS", ".ts": "JS/TS", ".go": "Go", ".rs": "Rust", ".java": "Java",
    ".c": "C", ".h": "C", ".cs": "C#", ".rb": "Ruby",
}  # fmt: skip
REPORTS = {
    "Python": "FAILED tests/test_auth.py::TestLogin::{} - AssertionError",
    "JS/TS": "PASS src/token.test.ts > {} 12ms",
    "Go": "--- FAIL: {0}/empty_input (0.00s)\n--- PASS: {0} (0.01s)",
    "Rust": "test auth::tests::{} ... FAILED",
    "Java": "[ERROR]   TokenServiceTest.{}:42 expected: <1> but was: <2>",
    "C": "[  FAILED  ] KeyTest.{} (3 ms)",
    "C#": "  Failed Shop.Tests.{} [12 ms]",
    "Ruby": "PasswordTest#{} [test/password_test.rb:12]:",
}
STRINGS = r""""(?:\\.|[^"\\])*+"|'(?:\\.|[^'\\\n])*+'"""
HEREDOC = r"<<[-~]?([A-Z_]+)\n.*?\1"
# Strings and comments: in Python and Ruby, and in the languages that write them as C does.
NOT_CODE_IN_SCRIPTS = rf"""(?s)\"\"\".*?\"\"\"|'''.*?'''|#[^\n]*|{HEREDOC}|{STRINGS}"""
NOT_CODE = rf"(?s)/\*.*?\*/|//[^\n]*|`[^`]*`|'[^\n]'|&'\w+|{STRINGS}"


def names_in(path, language):
    """Yield each long name in a file, with its line less strings and comments."""
    pattern = NOT_CODE_IN_SCRIPTS if language in ("Python", "Ruby") else NOT_CODE
    code = re.sub(pattern, '""', path.read_text(encoding="utf-8", errors="replace"))
    for line in code.split("\n"):
        if len(line) <= 200:  # A longer one is minified or generated.
            for name in re.findall(rf"\b[A-Za-z_]\w{{{SHORTEST - 1},}}", line):
                yield name, line.strip()


def collect(roots):
    """Map each language to its long names, and each name to the first line that holds it."""
    lines = defaultdict(dict)
    for root in roots:
        for path in sorted(Path(root).rglob("*")):
            language = LANGUAGES.get(path.suffix)
            if language and path.is_file():
                for name, line in names_in(path, language):
                    lines[language].setdefault(name, line)
    return lines


def damage(name, texts):
    """Describe the first text from which redaction takes the name, or return an empty string."""
    for text in texts:
        result = redact(text)
        if result.count(name) < text.count(name):
            return f"{text!r} became {result!r}"
    return ""


def main():
    roots = [argument for argument in sys.argv[1:] if argument != "--show"]
    for language, lines in sorted(collect(roots).items()):
        report = REPORTS[language]
        damaged = []
        for name, line in lines.items():
            result = damage(name, [name, line, report.format(name)])
            if result:
                damaged.append(result)
        rate = 1000 * len(damaged) / len(lines)
        print(f"{language:7} {len(damaged):6,} of {len(lines):7,} damaged: {rate:.2f} in 1,000")
        if "--show" in sys.argv:
            for result in damaged:
                print(f"    {result}")


if __name__ == "__main__":
    main()

"""How many random deletions of rows and rules do the tests catch?

Makes one deletion at a time in a temporary copy of the checkout, and runs the tests that guard the
file. A deletion that survives is a gap in the tests, or a rule that does nothing.
"""

import argparse
import ast
import copy
import importlib.util
import random
import re
import shutil
import subprocess
import sys
import sysconfig
import tempfile
import venv
from collections import Counter
from pathlib import Path
from typing import NamedTuple

# name: [(source files, the tests that guard them)]
TARGETS = {
    "redaction": [
        ("vault_tools/redact/*.py", ["tests/redact"]),
        ("vault_tools/wiki/lint/credentials.py", ["tests/redact"]),
    ],
    "feedback": [
        (
            f"vault_tools/language/{code}.txt",
            [
                "tests/language/test_examples.py",
                "tests/capture/feedback",
                "tests/work/test_wording.py",
            ],
        )
        for code in ("en", "fr")
    ],
    "commands": [
        (
            f"vault_tools/{name}.py",
            ["tests/capture/test_commands.py", "tests/capture/test_checks.py"],
        )
        for name in ("formats/shell", "capture/outcomes", "capture/checks")
    ],
    "resume": [
        ("vault_tools/work/wording.py", ["tests/work/test_wording.py"]),
        *(
            (f"vault_tools/{name}.py", ["tests/recall/block"])
            for name in ("work/goal", "work/open_failures", "work/decisions")
        ),
    ],
}
ROOT = Path(__file__).resolve().parents[1]
TIMEOUT_SECONDS = 600


class Deletion(NamedTuple):
    """The bytes from `start` to `end` of a file give way to `replacement`."""

    kind: str
    line: int
    what: str
    start: int
    end: int
    replacement: str


def phrase_deletions(source):
    """Yield a deletion for each phrase under a `[section]`, with its continuation lines."""
    in_section = False
    for entry in re.finditer(rb"(?m)^\S.*(?:\n    .*)*", source):
        text = entry[0].decode()
        if text.startswith("["):
            in_section = True
        elif in_section and not text.startswith("#") and " = " not in text:
            line = source.count(b"\n", 0, entry.start()) + 1
            yield Deletion("phrase", line, text, *entry.span(), "")


def code_deletions(source):
    tree = ast.parse(source)
    line_starts = [0, *(newline.end() for newline in re.finditer(b"\n", source))]
    for kind, node, what, replacement in [*elements(tree), *words(tree), *rules(tree)]:
        start = line_starts[node.lineno - 1] + node.col_offset
        end = line_starts[node.end_lineno - 1] + node.end_col_offset
        yield Deletion(kind, node.lineno, what, start, end, f"({ast.unparse(replacement)})")


def walk(node):
    """Yield what ast.walk does, except f-strings, whose positions are unreliable, and types."""
    yield node
    for child in ast.iter_child_nodes(node):
        is_type = isinstance(node, ast.Subscript) and isinstance(child, ast.Tuple)
        if not is_type and not isinstance(child, ast.JoinedStr):
            yield from walk(child)


def without(node, index, *fields):
    """Return a copy of a node with one item less in each of these fields."""
    smaller = copy.copy(node)
    for field in fields:
        items = getattr(node, field)
        setattr(smaller, field, items[:index] + items[index + 1 :])
    return smaller


def constants(tree):
    """Yield the name and value of each assignment at module level."""
    for statement in tree.body:
        if isinstance(statement, ast.Assign):
            yield ast.unparse(statement.targets[0]), statement.value
        elif isinstance(statement, ast.AnnAssign) and statement.value:
            yield ast.unparse(statement.target), statement.value


def elements(tree):
    """Yield a deletion for each item of a module's constant collections."""
    for name, value in constants(tree):
        for node in walk(value):
            if isinstance(node, ast.Dict):
                for index, key in enumerate(node.keys):
                    what = f"{ast.unparse(key or node.values[index])} of {name}"
                    yield "element", node, what, without(node, index, "keys", "values")
            elif isinstance(node, ast.Tuple | ast.List | ast.Set):
                for index, element in enumerate(node.elts):
                    what = f"{ast.unparse(element)} of {name}"
                    yield "element", node, what, without(node, index, "elts")


def words(tree):
    """Yield a deletion for each word of a string on which its module calls `split()`."""
    code = ast.unparse(tree)
    for name, value in constants(tree):
        for node in walk(value):
            if not isinstance(node, ast.Constant) or not isinstance(node.value, str):
                continue
            spelling = name if node is value else ast.unparse(node)
            if re.search(rf"(?<!\w){re.escape(spelling)}\.split\(\)", code):
                for word in node.value.split():
                    others = " ".join(other for other in node.value.split() if other != word)
                    yield "word", node, f"{word!r} of {name}", ast.Constant(others)


def rules(tree):
    """Yield a deletion for each branch, and for each operand of an `and` or an `or`."""
    for node in walk(tree):
        if isinstance(node, ast.If | ast.IfExp) and "TYPE_CHECKING" not in ast.unparse(node.test):
            # The condition still runs, since it may bind a name.
            never = ast.BoolOp(ast.And(), [node.test, ast.Constant(False)])
            yield "branch", node.test, f"if {ast.unparse(node.test)}", never
        elif isinstance(node, ast.BoolOp):
            for index, operand in enumerate(node.values):
                yield "operand", node, ast.unparse(operand), without(node, index, "values")


class Checkout:
    """A copy of the project, installed in an environment of its own.

    PYTHONPATH would not do: the tests clear the environment before they start `vault-memory`.
    """

    def __init__(self, folder):
        self.root = folder / "project"
        self.python = folder / "venv/bin/python"
        listing = ["git", "ls-files", "-z", "--cached", "--others", "--exclude-standard"]
        for name in subprocess.check_output(listing, cwd=ROOT, text=True).split("\0"):
            if (ROOT / name).is_file():
                (self.root / name).parent.mkdir(parents=True, exist_ok=True)
                shutil.copy(ROOT / name, self.root / name)
        venv.create(folder / "venv", symlinks=True)
        pip = [sys.executable, "-m", "pip", "--python", self.python]
        subprocess.run([*pip, "install", "-qq", "--no-deps", "-e", self.root], check=True)
        # Borrow pytest and the dependencies. Python reads no .pth file in a borrowed folder, so
        # the editable install of the original checkout stays out.
        packages = Path(self.evaluate("sysconfig", "get_path('purelib')"))
        (packages / "borrowed.pth").write_text(sysconfig.get_path("purelib"))
        if not Path(self.evaluate("vault_tools", "__file__")).is_relative_to(self.root):
            sys.exit("The copy is hidden by another install. Use `pip install -e '.[dev]'`.")

    def evaluate(self, module, attribute):
        command = [self.python, "-c", f"import {module}; print({module}.{attribute})"]
        return subprocess.check_output(command, cwd=self.root.parent, text=True).strip()

    def passes(self, tests):
        command = [self.python, "-m", "pytest", "-x", "--assert=plain", "--tb=no", *tests]
        try:
            done = subprocess.run(
                command, cwd=self.root, capture_output=True, timeout=TIMEOUT_SECONDS
            )
        except subprocess.TimeoutExpired:
            return False
        return done.returncode == 0

    def catches(self, path, deletion, tests):
        source = path.read_bytes()
        replacement = deletion.replacement.encode()
        rewrite(path, source[: deletion.start] + replacement + source[deletion.end :])
        caught = not self.passes(tests)
        rewrite(path, source)
        return caught


def rewrite(path, source):
    path.write_bytes(source)
    # Python would trust the cache of a file of the same size written within the same second.
    Path(importlib.util.cache_from_source(path)).unlink(missing_ok=True)


def candidates(root, target):
    """Yield every possible deletion, with its file and the tests that guard it."""
    for pattern, tests in TARGETS[target]:
        paths = sorted(root.glob(pattern))
        if not paths:
            sys.exit(f"{target}: no file matches {pattern}. Correct TARGETS.")
        for path in paths:
            deletions = phrase_deletions if path.suffix == ".txt" else code_deletions
            for deletion in deletions(path.read_bytes()):
                yield path, deletion, tests


def measure(checkout, target, seed, count):
    """Print one target's survivors and score, and return how many were caught and tried."""
    possible = list(candidates(checkout.root, target))
    for tests in {tuple(tests) for _, tests in TARGETS[target]}:
        if not checkout.passes(tests):
            sys.exit(f"{target}: `pytest {' '.join(tests)}` fails with nothing deleted.")
    caught, tried = Counter(), Counter()
    for path, deletion, tests in random.Random(seed).sample(possible, min(count, len(possible))):
        tried[deletion.kind] += 1
        if checkout.catches(path, deletion, tests):
            caught[deletion.kind] += 1
        else:
            place = f"{path.relative_to(checkout.root)}:{deletion.line}"
            what = " ".join(deletion.what.split())[:100]
            print(f"survived  {place}: {deletion.kind} {what}", flush=True)
    kinds = ", ".join(f"{kind} {caught[kind]}/{tried[kind]}" for kind in sorted(tried))
    print(
        f"{target}: {caught.total()}/{tried.total()} caught, of {len(possible)} possible ({kinds})"
    )
    return caught.total(), tried.total()


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("targets", nargs="*", help=f"any of {', '.join(TARGETS)} (default: all)")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--count", type=int, default=100, help="deletions for each target")
    options = parser.parse_args()
    unknown = set(options.targets) - set(TARGETS)
    if unknown:
        parser.error(f"no target named {min(unknown)}: choose from {', '.join(TARGETS)}")
    if options.count < 1:
        parser.error("--count must be at least 1")
    with tempfile.TemporaryDirectory() as folder:
        checkout = Checkout(Path(folder).resolve())
        targets = options.targets or TARGETS
        scores = [measure(checkout, target, options.seed, options.count) for target in targets]
    caught = sum(caught for caught, _ in scores)
    tried = sum(tried for _, tried in scores)
    print(f"overall: {caught}/{tried} caught ({caught / tried:.0%}), seed {options.seed}")


if __name__ == "__main__":
    main()

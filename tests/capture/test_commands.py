"""The rules for shell commands, a row for each."""

import json
import random
import shlex

import pytest
from judging import is_real_failure

from vault_tools.capture import outcomes, outputs
from vault_tools.formats import shell

FAILED = "FAILED tests/test_a.py::test_tusks\n1 failed, 3 passed"


def wrong(rows, result):
    """The rows, each of arguments and then what is expected, that give something else."""
    return [(row, got) for row in rows if (got := result(*row[:-1])) != row[-1]]


def test_steps_are_programs_with_their_arguments():
    rows = [
        ("pytest -k 'a and b'", ["pytest|-k|a and b"]),
        ('grep "a;b" x && make', ["grep|a;b|x", "make"]),
        (r"find . -exec rm {} \; | wc", ["find|.|-exec|rm|{}|;", "wc"]),
        ("make ';' all", ["make|;|all"]),
        ("make a#b # a comment; with more\nmypy", ["make|a#b", "mypy"]),
        ("make \\\n  all", ["make|all"]),
        ("make 2>&1 >out.log <in &>/dev/null all", ["make|all"]),
        ("a |& b || c & d", ["a", "b", "c", "d"]),
        ("(a; b)", ["a", "b"]),
        ("make 'cut short", ["make|'cut short"]),
        ("CI=1 .venv/bin/pytest", ["pytest"]),
        ("X=1", []),
        ("python3.12 -m pytest", ["pytest"]),
        ("python run.py", ["python|run.py"]),
        ("npm run lint", ["npm|run|lint"]),
        ("uv run pytest", ["pytest"]),
        ("rtk git commit; rtk test bun run test", ["git|commit", "bun|run|test"]),
        ("poetry run pytest", ["pytest"]),
        ("timeout 60 pytest", ["pytest"]),
        *((f"{word} jest", ["jest"]) for word in ("time", "env", "npx", "sudo", "!", "{")),
        ("if a; then b; else c; fi", ["a", "b", "c", "fi"]),
        ("while a; do b; done", ["a", "b", "done"]),
    ]
    assert not wrong(rows, lambda command: ["|".join(s.words) for s in shell.steps(command)])


def test_steps_know_their_folder_and_what_follows_them():
    folders = [
        ("make", ""),
        ("cd api && make", "api"),
        ("pushd api/ && cd ./v2 && make", "api/v2"),
        ("cd api; cd ..; make", ""),
        ("cd api; cd -; make", ""),
        ("cd api; cd; make", ""),
    ]
    assert not wrong(folders, lambda command: shell.steps(command)[-1].folder)
    joiners = [
        ("a |& b", "|"),
        ("a\nb", ";"),
        ("a &&\nb", "&&"),
        ("(a) || b", "||"),
        ("(a)\nb", ";"),
        ("a $(b)", "&&"),
        ("; a && b", "&&"),
    ]
    assert not wrong(joiners, lambda command: shell.steps(command)[0].joiner)


def test_a_stored_command_is_one_line_and_holds_no_document():
    rows = [
        ("cd api\npytest", "cd api; pytest"),
        ("\nmake &&\n  mypy\n\n", "make && mypy"),
        ("make \\\n all", "make all"),
        ("# Why\nmake # now\nmypy", "make; mypy"),
        ("(\nmake\n)\nmypy", "( make ); mypy"),
        ("make # as typed", "make # as typed"),
        ("cat > a <<'END'\nwords\n END it\nEND\npytest", "cat > a <<'END' …; pytest"),
        ("cat <<-A <<\\B\nwords\n\tA\nmore\nB\nmake", "cat <<-A <<\\B …; make"),
        ("cat <<END\nnever closed", "cat <<END …"),
        ("cat << $X\nwords\n\nmore", "cat << $X …"),
        ("bc <<< 1\nmake", "bc <<< 1; make"),
        ("python -c 'print(1 << n)'", "python -c 'print(1 << n)'"),
        ('git commit -m "$(cat <<E\nSay "hi\nE\n)"\nmake', 'git commit -m "$(cat <<E …\n)"; make'),
    ]
    assert not wrong(rows, lambda command: shell.on_one_line(shell.without_input(command)))


@pytest.mark.parametrize("seed", range(2))
def test_any_quoted_words_come_back_and_any_text_is_read(seed):
    rng = random.Random(seed)
    pieces = [*";&|()<>#'\"\\\n $=é", "&&", "<<", "2>", "cd", "a", "set -e", "echo $?"]
    for _ in range(500):
        words = ["".join(rng.choices(pieces, k=rng.randint(1, 5))) for _ in range(3)]
        (step,) = shell.steps(shlex.join(["make", *words]))
        assert step.words[1:] == words
        jumble = shell.on_one_line(shell.without_input("".join(words)))
        assert outcomes.outcome(jumble, rng.choice([0, 1]), "0") in ("passed", "failed", "unknown")


def test_an_exit_code_counts_for_the_steps_that_it_speaks_of():
    rows = [
        ("pytest", 0, "", "passed"),
        ("pytest", 1, "", "failed"),
        ("pytest", None, "", "unknown"),
        ("cd api; ruff check && pytest && echo ok", 0, "", "passed"),
        ("pytest && echo ok", 1, "", "failed"),
        ("grep x y", 1, "", "failed"),
        ("pytest | grep FAILED", 1, "", "unknown"),
        ("pytest | tail", 0, "", "unknown"),
        ("pytest || true", 0, "", "unknown"),
        ("pytest; ls", 0, FAILED, "failed"),
        ("ruff check\npytest", 0, "", "unknown"),
        ("pytest &", 0, "", "unknown"),
        ("pytest -k 'a|b'", 0, "", "passed"),
        ("set -o pipefail; pytest | tail", 0, "", "passed"),
        ("set -o pipefail; pytest | tail", 1, "", "failed"),
        ("set -eu; ruff check; pytest", 0, "", "passed"),
        ("set -e; pytest; ls", 1, "", "failed"),
        ("pytest; ls", 1, "", "unknown"),
        ("", 0, "", "passed"),
        ("echo pipefail; pytest | tail", 0, "", "unknown"),
        ('pytest; echo "exit=$?"', 0, "exit=1", "failed"),
        ("pytest; echo $?", 0, "0", "passed"),
        ("pytest; echo $?", 0, "", "unknown"),
        ("pytest; echo step 1", 0, "step 1", "unknown"),
        ("pytest; printf $?", 0, "7", "unknown"),
        ("pytest | tail; echo $?", 0, "0", "unknown"),
        ("pytest", None, "1", "unknown"),
        ("cat test.log | tail", None, FAILED, "unknown"),
    ]
    assert not wrong(rows, outcomes.outcome)


def test_without_an_exit_code_the_output_decides():
    failing = [
        *("FAILED t.py::a", "FAIL src/a.test.ts", "FAIL: test_a", "--- FAIL: TestA", "not ok 3 a"),
        *("error[E0308]: types", "error TS2322: no", "npm ERR! code 1", "npm error code 1"),
        *("panic: nil map", "fatal: no remote", "Traceback (most recent call last):"),
        *(
            "make: *** [all] 2",
            "BUILD FAILURE",
            "2 failed, 9 passed",
            "1 failing",
            "Found 3 errors",
        ),
        *("sh: jets: command not found", "× This import is unused." + "\nbye" * 9),
        *("1 failure", "Task failed", "Build failed", "Command failed", "9 passed\n1 error"),
        *("a.go:3:7: undefined: x", "a.c:3: error: no", "src/a.cs(3,7): error CS1: no"),
        "  FAILED t.py::a" + "\nbye" * 9,
        "1 failed" + "\n" * 9 + "bye",
    ]
    passing = ["5 passing", "0 errors", "no issues found", "No failures", "ok  shop/api 0.1s"]
    passing += ["All checks passed!", "BUILD SUCCESSFUL"]
    silent = ["a.c:3:7: warning: unused", "a.c:3:7: note: here", "a.py:3: x = 1", "0 passed"]
    silent += ["[queue] Job 1 failed: on purpose"]
    silent += ["1 failed" + "\nbye" * 8, "FAILED t.py::a" + "\nbye" * 6000]
    rows = [(output, "failed") for output in failing]
    rows += [(output, "passed") for output in passing] + [(output, "unknown") for output in silent]
    rows += [("9 passed", "passed"), ("0 failed, 9 passed", "passed"), ("Bye", "unknown")]
    assert not wrong(rows, lambda output: outcomes.outcome("check", None, output))


def test_the_reason_is_the_line_that_says_most():
    rows = [
        ("error: x\nFAILED t.py::a\nFAILED t.py::b", "t.py::a"),
        *((f"error: x\n{mark} adds up", f"{mark} adds up") for mark in "●✗×"),
        ("error: x\nKeyError: a\nValueError: b\nbye", "ValueError: b"),
        ("a.c:1: Error: one\na.c:2: error: two", "a.c:1: Error: one"),
        ("a.ts(1,2): error TS1: no\nFound an error", "a.ts(1,2): error TS1: no"),
        ("error: 2 problems\na.go:3:7: undefined: x", "a.go:3:7: undefined: x"),
        ("tsc says error TS5: no\nFound an error", "tsc says error TS5: no"),
        ("ld: Error: no symbol\nThe link failed", "ld: Error: no symbol"),
        ("It failed once\nIt failed twice\nbye", "It failed twice"),
        ("One error\nbye", "One error"),
        ("hello\nbye\n=====", "bye"),
        ("<private>\nerror: the price\n</private>\nbye", "bye"),
        ("error: " + "x" * 30_000 + " error: cut in two\nbye", "bye"),
        ("", ""),
    ]
    assert not wrong(rows, outputs.reason)


def test_a_look_around_is_no_work():
    looking = """ls cat head tail less grep egrep rg ag find fd wc pwd cd echo printf which type
    whoami stat file tree sed awk sort uniq cut tr xargs diff du df printenv date sleep test [ true
    jq nl ps tee mkdir touch command vault-memory pushd popd export source . set for done fi }
    git"""
    rows = [(f"{program} x", True) for program in looking.split()]
    rows += [("git status && make", False), ("git push", False), ("echo 'a' | make", False)]
    assert not wrong(rows, outcomes.only_looks)


def test_typos_and_scratch_scripts_are_no_failures():
    rows = [
        ("pytest", "sh: pytest: command not found", False),
        ("pytest /tmp/try.py", "", False),
        ("pytest > /tmp/out", "", True),
    ]
    assert not wrong(rows, is_real_failure)


def test_a_run_covers_the_same_run_or_a_part_of_it():
    quiet = ("-q", "-qq", "-v", "-vv", "-x", "-s", "-xvs", "--quiet", "--verbose", "--tb=short")
    checkers = ("pytest", "rspec", "jest", "mypy", "ruff check", "eslint", "tsc")
    rows = [
        *((f"make {flag}", "make", True) for flag in quiet),
        *((checker, f"{checker} src", True) for checker in checkers),
        ("pytest tests/", "pytest tests/a.py", True),
        ("pytest tests/a.py", "pytest tests/a.py::b", True),
        ("go test ./...", "go test ./pkg/a", True),
        ("pytest tests/a.py", "pytest", False),
        ("pytest tests/a", "pytest tests/ab", False),
        ("make", "make docs", False),
        ("pytest", "ruff check && pytest", False),
        ("pytest", "git stash && pytest", True),
        ("git push -u origin x", "git push", True),
        ("make", "git push", False),
        ("make", "ls", False),
        ("ls", "ls", True),
        ("cd web && pytest", "cd api && pytest", False),
        ("pytest", "cd api && pytest", True),
        ("cd ../api && pytest", "cd shop/api && pytest", True),
        ("cd api && pytest", "cd webapi && pytest", False),
        ("cd /srv/shop/api && pytest", "cd api && pytest", True),
    ]
    assert not wrong(rows, outcomes.covers)


def test_git_commands_that_may_make_a_commit():
    verbs = ("commit", "merge", "rebase", "cherry-pick", "revert", "pull")
    rows = [*((f"git {verb}", True) for verb in verbs), ("git log", False), ("docker pull", False)]
    assert not wrong(rows, outcomes.may_commit)


def test_only_a_step_that_runs_git_commit_commits():
    rows = [("git add . && git commit", True), ("echo git commit", False), ("git merge x", False)]
    rows.append(("git -C api -c a=b commit", True))
    assert not wrong(rows, outcomes.commits)


def test_a_run_on_more_paths_covers_one_on_fewer():
    rows = [
        ("mypy a.py b.py", "mypy b.py", True),
        ("mypy b.py", "mypy a.py b.py", False),
        ("mypy a.py b.py", "mypy", False),
        ("mypy --strict a.py b.py", "mypy b.py", False),
        ("biome check src/a src/b", "biome check --write src/b", True),
        ("ruff check a.py", "ruff check --fix a.py", True),
        ("python a.py b.py", "python b.py", False),
    ]
    assert not wrong(rows, outcomes.covers)


def test_a_command_is_stored_with_the_same_outcome_whether_or_not_it_is_parsed(repo):
    parts = ["pytest", "-q", "gh run view", "glab ci status", "set -e", "ls", "pwsh -c"]
    parts += [";", "&", "&&", "|", "\n", "2>&1", ">log", "'", "("]
    generator = random.Random(1)
    commands = [" ".join(generator.choices(parts, k=3)) for _ in range(300)]
    repo.record("1", *({"event": "command", "command": one, "exit": 0} for one in commands))
    (journal,) = repo.path.glob(".memory/journal/*.jsonl")
    stored = [json.loads(line)["outcome"] for line in journal.read_text().splitlines()]
    assert stored == [outcomes.outcome(command, 0, "") for command in commands]

"""`Failing:` names the check that failed, and only for as long as it does."""

import random

from blocks import REPORT, REQUEST, edited, in_order, lines, ran

from vault_tools.capture import checks, outcomes

FAILED = "FAILED tests/test_a.py::test_x - assert 404 == 200"
WHY = FAILED.removeprefix("FAILED ")
PASSED = "12 passed in 0.31s"
TYPE_ERROR = "src/(shop)/cart.ts(3,7): error TS2322: Type 'string' is not a number."
RED = "Lint\tpass\t20s\thttps://ci.test/1\nUnit tests\tfail\t1m\thttps://ci.test/2"
LOG = "unit\tRun tests\t2026-03-09T14:05:00.1Z "


def wrong(repo, rows):
    """The rows, each of events and then the lines expected, that give other lines."""
    events = []
    for number, (*row, _) in enumerate(rows):
        place = {"session": f"b{number}", "branch": f"b{number}"}
        events += [event | place for event in in_order(("prompt", REQUEST), *row)]
    repo.record("", *events)
    blocks = [repo.out("resume", "--branch", f"b{number}") for number in range(len(rows))]
    found = [lines(block, "Failing: ") for block in blocks]
    return [(row, got) for row, got in zip(rows, found, strict=True) if got != row[-1]]


def test_only_the_step_that_failed_is_blamed(repo):
    lint = "a.py:1:1: F401 unused"
    rows = [
        (ran("ruff check && pytest && git push", 1, FAILED), [f"`pytest`: {WHY}"]),
        (ran("ruff check && pytest", 1, lint), [f"`ruff check`: {lint}"]),
        (
            ran("cd api; CI=1 uv run pytest -k 'a b' 2>&1 | tail -5", 0, FAILED),
            [f"`cd api && CI=1 uv run pytest -k 'a b'`: {WHY}"],
        ),
        (ran("make fmt && make lint", 2, "make: *** [lint] Error 1"), ["`make lint`"]),
        (
            ran("npm install && npm test", 1, "TypeError: no\n1 failed"),
            ["`npm test`: 1 failed; TypeError: no"],
        ),
        (ran("pytest -q && grep -rn TODO src", 1, PASSED), []),
        (ran("tsc && grep -rn TODO src", 1, ""), []),
        (ran("pytest && git push", 1, f"{PASSED}\nerror: failed to push some refs"), []),
        (ran("pytest && ./deploy.sh", 1, f"{PASSED}\nError: the bucket is full"), []),
        (ran("npm test && cat out.txt", 1, f"{PASSED}\ncat: out.txt: No such file"), []),
        (ran("python seed.py && pytest", 1, "KeyError: 'price'"), []),
        (ran("git commit -m Refunds", 1, "error: gpg failed to sign the data"), []),
    ]
    assert not wrong(repo, rows)


def test_what_could_not_run_and_what_is_no_check_do_not_fail(repo):
    daemon = "Cannot connect to the Docker daemon. Is the docker daemon running?"
    rows = [
        (ran("docker build .", 1, daemon), []),
        (ran("make test", 2, f"{daemon}\nmake: *** [test] Error 1"), []),
        (ran("npx shop-lint", 1, "npm error code E404\nnpm error 404 Not Found"), []),
        (ran("gh api repos/a/b/commits/c/check-runs", 1, "gh: Not Found (HTTP 404)"), []),
        (ran("curl -f localhost/health-check", 22, "curl: (22) error"), []),
        (ran("gh pr create --title 'Fix the build'", 1, "error: it exists"), []),
        (ran("npm ci", 1, "error: the lock file is out of date"), []),
        (ran("pytest | tail", 0, f"Traceback (most recent call last):\n{PASSED}"), []),
    ]
    assert not wrong(repo, rows)


def test_a_type_check_behind_a_pipe_fails(repo):
    errors = [
        TYPE_ERROR,
        f"@shop/web:typecheck: {TYPE_ERROR}",
        "src/cart.ts:3:7 - error TS2322: no",
        "shop/cart.py:3:7 - error: no such name",
        "Found 2 errors in 1 file",
    ]
    rows = [
        (ran("pnpm type-check 2>&1 | head", 0, f"\x1b[31m{e}\x1b[0m"), [f"`pnpm type-check`: {e}"])
        for e in errors
    ]
    rows.append((ran("pnpm typecheck | tail -1", 0, " ELIFECYCLE  Failed."), ["`pnpm typecheck`"]))
    assert not wrong(repo, rows)


def test_a_reason_is_neither_a_clients_tag_nor_a_long_path(repo):
    wrapped = "<untrusted_context>\nOutput: {}\nExit Code: 1\n</untrusted_context>"
    rows = [
        (ran("make test", 1, wrapped.format("3 is not 4")), ["`make test`: 3 is not 4"]),
        (ran("make test", 1, wrapped.format("(empty)")), ["`make test`"]),
        (ran("make test", 1, "3 is not 4\n<exited with exit code 1>"), ["`make test`: 3 is not 4"]),
        (
            ran("go vet", 1, "/srv/work/shop/api/cart/a.go:3:7: no"),
            ["`go vet`: …/api/cart/a.go:3:7: no"],
        ),
    ]
    assert not wrong(repo, rows)


def test_red_ci_fails_until_it_is_seen_green(repo):
    red = ran("gh pr checks 7 | head", 0, RED)
    shown = ["`gh pr checks 7`: CI: Unit tests"]
    runs = "completed\t{}\tRefunds\ncompleted\tfailure\tReceipts"
    rows = [
        (red, shown),
        (red, ran("pytest", 0, PASSED), shown),
        (red, ran("gh pr checks 7", 8, "Unit tests\tpending\t0"), shown),
        (
            red,
            ran("gh run view 5 --log-failed | tail", 0, f"{LOG}{FAILED}\n{LOG}bye"),
            [f"`gh run view 5 --log-failed`: CI: unit: {FAILED}"],
        ),
        (red, ran("gh pr checks", 0, RED.replace("fail", "pass")), []),
        (red, ran("gh run list", 0, runs.format("success")), []),
        (red, ran("gh pr merge 7 --squash"), []),
        (ran("gh pr checks 7", 1, "no checks reported on the branch"), []),
        (ran("gh run list --branch other", 0, runs.format("failure")), []),
    ]
    assert not wrong(repo, rows)


def test_a_rerun_settles_a_failure_however_it_is_spelled(repo):
    suite = ran("pytest", 1, FAILED)
    types = ran("pnpm --filter @shop/web typecheck", 2, TYPE_ERROR)
    rows = [
        (ran("make lint && make test", 2, "no"), ran("make lint"), ran("make test"), []),
        (suite, ran("pytest tests/test_a.py"), []),
        (suite, ran("pytest -k test_x"), []),
        (suite, ran("pytest --maxfail 2 && git push", 1, f"{PASSED}\nfatal: no remote"), []),
        (suite, edited("a.py"), ran("pytest | tail -1", 0, "[100%]"), []),
        (types, ran("pnpm typecheck"), []),
        (types, ran("cd web && pnpm exec tsc --noEmit"), []),
        (ran("go build ./...", 1, "a.go:3:7: no"), ran("go test ./..."), []),
        (suite, ran("pytest tests/test_b.py"), [f"`pytest`: {WHY}"]),
        (suite, ran("pytest -k test_y"), [f"`pytest`: {WHY}"]),
        (suite, ran("make test", 127, "make: command not found"), [f"`pytest`: {WHY}"]),
        (suite, ran("pytest", 127, "pytest: command not found"), [f"`pytest`: {WHY}"]),
        (ran("npm run test:e2e", 1, "no"), ran("npm run test:unit"), ["`npm run test:e2e`: no"]),
        (ran("npm run typecheck", 1, "no"), ran("npm run lint"), ["`npm run typecheck`: no"]),
        (ran("npm run lint", 1, "no"), ran("npm run format"), ["`npm run lint`: no"]),
        (types, ran("pnpm -F api typecheck"), [f"`{types['command']}`: {TYPE_ERROR}"]),
    ]
    assert not wrong(repo, rows)


def test_a_fix_that_the_agent_committed_ends_a_failure_unless_it_says_otherwise(repo):
    for name, report, is_failing in [("a", REPORT, False), ("b", "One test still fails.", True)]:
        repo.git("switch", "-c", name, "main")
        claude = repo.agent("claude", name)
        claude.prompt(REQUEST)
        claude.shell("pytest", FAILED, code=1)
        claude.edit("refund.py")
        claude.commit("Add refunds")
        claude.answer(report)
        assert ("Failing" in repo.out("resume")) == is_failing


def test_any_command_and_output_are_judged():
    rng = random.Random(0)
    words = """pnpm exec -- --filter --filter= rtk -q gh run view list pr checks git commit make
    test lint && | ; cd . .. a.py -k 'x' --log-failed"""
    pieces = [FAILED, PASSED, TYPE_ERROR, RED, LOG, "\n", "<a_b>", "make: *** [lint]", "CI: "]
    for _ in range(1000):
        command = " ".join(rng.choices(words.split(), k=rng.randint(1, 7)))
        output = "".join(rng.choices(pieces, k=3))
        assert outcomes.outcome(command, rng.choice([0, 1]), output) != ""
        why = outcomes.reason(command, output)
        assert "\n" not in why and "<a_b>" not in why
        assert set(checks.blamed(command, why)) <= set(checks.among(command))

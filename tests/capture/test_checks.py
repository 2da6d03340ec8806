"""Which commands are checks, and what settles one that failed, a row for each rule."""

from judging import checks_again, is_real_failure

TESTS = """tests pytest unittest phpunit spec rspec jest mocha playwright cypress e2e tox nox
coverage"""
LINTS = """lint eslint golangci-lint linter ruff flake8 mypy pyright biome clippy vet fmt format
prettier rubocop pre-commit prek"""
BUILDS = (
    "build compile typecheck tsc make cmake ninja mvn mvnw gradle gradlew gcc javac rustc bazel"
)


def wrong(rows, result):
    """The rows, each of arguments and then what is expected, that give something else."""
    return [(row, got) for row in rows if (got := result(*row[:-1])) != row[-1]]


def test_a_check_is_known_by_its_program_or_its_first_arguments():
    programs = f"{TESTS} {LINTS} {BUILDS} check checks shellcheck ci verify validate".split()
    rows = [
        *((program, True) for program in programs),
        ("cargo +nightly clippy", True),
        ("npm run test:unit", True),
        ("./run_tests.sh", True),
        ("bash scripts/test.sh", True),
        ("MSBuild /t:x Build", True),
        ("docker compose exec web pytest", True),
        ("cd api && python seed.py && pytest | tail", True),
        ("git commit -m 'Add refunds'", True),
        ("git push origin test", False),
        ("git checkout build", False),
        ("python seed.py", False),
        ("python tests/seed.py", False),
        ("python seed.py data/test.csv", False),
        ("du-all build/test", False),
        ("python seed.py --check", False),
        ("tool a b c d e f g test", False),
        ("curl localhost", False),
        ("grep -r test .", False),
        ("pip install pytest", False),
        ("yarn add jest", False),
        ("pytest -k one or two or add", True),
        ("", False),
    ]
    assert not wrong(rows, lambda command: is_real_failure(command, "1 failed"))


def test_a_mistyped_command_is_no_failure():
    slips = [
        "sh: jest: command not found",
        "'jest' is not recognized as an internal or external command",
        "error: unrecognized subcommand 'tset'",
        "pytest: error: unrecognized arguments: --fast",
        "make: unrecognized option '--fast'",
        "Usage: make [options]",
        'Unknown command: "tset"',
        "error: unknown option '--fast'",
        "unknown flag: --fast",
        'npm error Missing script: "tset"',
        "make: *** No rule to make target 'tset'.",
        "cd: api: No such file or directory",
    ]
    rows = [*((why, False) for why in slips), ("Memory usage: too high", True), ("", True)]
    assert not wrong(rows, lambda why: is_real_failure("make test", why))


def test_a_scratch_run_and_a_failure_on_purpose_are_no_failures():
    rows = [
        ("cd /tmp && pytest", False),
        ("cd /tmp/copy && pytest", False),
        ("pytest /tmp/test_try.py", False),
        ("cd /tmpl && pytest", True),
        ("pytest app/tmp/test_a.py", True),
        ("git stash && pytest; git stash pop", False),
        ("git add . && pytest", True),
    ]
    assert not wrong(rows, lambda command: is_real_failure(command, "1 failed"))


def test_a_projects_own_task_settles_the_checks_of_its_kind():
    kinds = {"test": TESTS, "lint": LINTS, "build": BUILDS}
    rows = [
        (f"just {task}", f"{program} src", task in (kind, "check"))
        for kind, programs in kinds.items()
        for program in programs.split()
        for task in (*kinds, "check", "docs")
        if program != "typecheck"  # It ends in "check", so it is of two kinds.
    ]
    runners = ("make", "just", "mise run", "task", "rake", "tox -e", "nox -s")
    rows += [(f"{runner} test", "pytest tests/a.py", True) for runner in runners]
    rows += [
        ("make ci", "mypy", True),
        ("make -j4 test", "cargo test", True),
        ("make", "pytest", False),
        ("make test FILE=b.py", "pytest a.py", False),
        ("cargo test", "pytest", False),
        ("cd web && make test", "cd api && pytest", False),
        ("cd api && make test", "cd api && pytest", True),
    ]
    assert not wrong(rows, checks_again)


def test_a_package_script_settles_only_javascripts_tools():
    runners = ("npm", "pnpm", "yarn", "bun")
    tools = {"test": "jest vitest mocha playwright", "lint": "eslint biome", "build": "tsc"}
    rows = [
        *((f"{runner} run test", "npx jest a.test.js", True) for runner in runners),
        *(("npm run check", f"{runner} run lint", True) for runner in runners),
        *((f"npm run {job}", tool, True) for job in tools for tool in tools[job].split()),
        ("npm test", "pytest", False),
        ("npm run lint", "jest", False),
        ("npm test b.test.js", "jest a.test.js", False),
        ("cargo test", "jest", False),
    ]
    assert not wrong(rows, checks_again)


def test_each_check_of_a_command_must_be_run_again():
    rows = [
        ("pytest", "pytest tests/a.py", True),
        ("pytest tests/b.py", "pytest tests/a.py", False),
        ("pytest", "python seed.py && pytest tests/a.py", True),
        ("make test", "ruff check && pytest", False),
        ("make lint && make test", "ruff check && pytest", True),
        ("make check", "python seed.py", False),
        ("git commit -m Two", "git add . && git commit -m One", True),
        ("git status", "git commit -m One", False),
        ("git commit -m One", "pytest", False),
        ("make lint", "git commit -m One", True),
        ("make test", "git commit -m One", False),
    ]
    assert not wrong(rows, checks_again)


def test_look_alikes_neither_hide_a_failure_nor_make_one():
    assert is_real_failure("pytest", "FileNotFoundError: No such file or directory: 'a'")
    assert is_real_failure("pytest -k add", "")
    assert is_real_failure("pytest --junitxml /tmp/report.xml", "")
    assert is_real_failure("docker compose exec web python manage.py test", "")
    assert not is_real_failure("python test.py", "python: can't open file 'test.py'")
    assert not is_real_failure("docker pull redis:latest", "")


def test_a_check_of_one_kind_settles_no_other():
    assert not checks_again("npm run typecheck", "jest")
    assert not checks_again("npm run format:check", "jest")
    assert checks_again("make typecheck", "mypy src")

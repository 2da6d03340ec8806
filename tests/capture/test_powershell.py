"""The rules for PowerShell's commands, a row for each."""

import json
import random
import shutil
import sysconfig

import pytest
from judging import checks_again, is_real_failure

from vault_tools.capture import outcomes
from vault_tools.formats import powershell, shell
from vault_tools.runtimes import tools

PWSH = shutil.which("pwsh")
SUITE = ["pytest|tests/test_a.py"]


def wrong(rows, result):
    return [(row, got) for row in rows if (got := result(*row[:-1])) != row[-1]]


def steps(command):
    return ["|".join(step.words) for step in shell.steps(command)]


def stored(command):
    return shell.on_one_line(shell.without_input(command))


def test_steps_are_those_of_the_same_command_in_a_posix_shell():
    rows = [
        (r".venv\Scripts\python.exe -m pytest tests\test_a.py", SUITE),
        (r"& 'C:\Program Files\Python\python.exe' -m pytest 'tests\test_a.py'", SUITE),
        (r'pytest "tests\test_a.py"', SUITE),
        (r"py -3.12 -m pytest tests\test_a.py *>&1 2>$null", SUITE),
        ("pytest `\n  tests/test_a.py", SUITE),
        ("pytest `\r\n  tests/test_a.py", SUITE),
        (r'powershell -NoProfile -Command "pytest tests\test_a.py"', SUITE),
        (r""""C:\Program Files\PowerShell\7\pwsh.exe" -c 'pytest tests\test_a.py' """, SUITE),
        (r"cmd /c pytest tests\test_a.py", SUITE),
        (r"$out = pytest tests\test_a.py", SUITE),
        (r"pytest tests\test_a.py; exit $LASTEXITCODE", SUITE),
        ("$env:X=1; $env:Y = 'a b'; mypy", ["Set-Variable", "Set-Variable", "mypy"]),
        (r"pwsh -File .\ci\test.ps1 fast", ["test.ps1|fast"]),
        (r".\gradlew.bat build; NPM.CMD test", ["gradlew|build", "npm|test"]),
        ("pytest tests\\ -q", ["pytest|tests/|-q"]),
        ("pytest tests\\", ["pytest|tests/"]),
        ('Write-Host "a `"b; c`" d\\"; mypy', ['Write-Host|a "b; c" d/', "mypy"]),
        ("pwsh", ["pwsh"]),
    ]
    assert not wrong(rows, steps)


def test_a_posix_commands_backslashes_still_escape():
    rows = [
        (r"pytest my\ file.py", ["pytest|my file.py"]),
        (r'python -c "print(\"a\nb; c\")"', [r'python|-c|print("a\nb; c")']),
        ("printf 'a:\\n' \\\n b", [r"printf|a:\n|b"]),
        ("$PYTHON run.py --size=1", ["$PYTHON|run.py|--size=1"]),
    ]
    assert not wrong(rows, steps)


def test_steps_know_their_folder():
    rows = [
        (r"Set-Location api\v2; pytest", "api/v2"),
        (r"cd api; Push-Location -LiteralPath 'C:\shop\web'; pytest", "C:/shop/web"),
        ('cd api; pwsh -Command "cd v2; pytest"', "api/v2"),
    ]
    assert not wrong(rows, lambda command: shell.steps(command)[-1].folder)


def test_a_look_around_is_no_work():
    rows = [(f"{program} x", True) for program in powershell._LOOKING.split()]
    rows += [
        ("Get-Content nope.txt | Select-Object -First 5", True),
        ("Get-ChildItem -Recurse | Where-Object { $_.Length -gt 9 } | Get-FileHash", True),
        ("(Get-Content a.txt).Count", True),
        ("$lines = Get-Content a.txt; $lines[10..20]", True),
        (r'powershell -Command "if (Test-Path tests\a.py) { Get-Content tests\a.py }"', True),
        ("@'…'@ | Set-Content a.txt", True),
        ("@'…'@ | python -", False),
        ("Get-Content a.txt; pytest", False),
        ("get-deps", False),
        ("$RUN", False),
        ("$py -m pytest", False),
    ]
    assert not wrong(rows, outcomes.only_looks)


def test_an_exit_code_counts_for_the_steps_that_it_speaks_of():
    rows = [
        ("$env:CI=1; pytest", 0, "", "passed"),
        ("$env:CI=1; pytest; $env:CI=$null", 0, "", "unknown"),
        (r"cd api && & 'C:\x\pytest.exe'", 0, "", "passed"),
        (r"mypy && & 'C:\x\pytest.exe'", 0, "", "passed"),
        ("(pytest) &", 0, "", "unknown"),
        ("pytest | Select-Object -Last 5", 0, "", "unknown"),
        ("pytest; exit $LASTEXITCODE", 1, "", "failed"),
        ("pytest; $LASTEXITCODE", 0, "1", "failed"),
        ('pytest; Write-Host "exit=$LASTEXITCODE"', 0, "exit=0", "passed"),
    ]
    assert not wrong(rows, outcomes.outcome)


def test_checks_are_told_from_typos_and_scratch_scripts():
    rows = [
        *((check, "", True) for check in ("Invoke-Pester", "Invoke-ScriptAnalyzer", "MSBuild.exe")),
        (r"Test-Path tests\a.py", "", False),
        (r"Remove-Item tests\a.py", "", False),
        ("pytest", "The term 'pytest' is not recognized as a name of a cmdlet", False),
        ("cd apj; pytest", "Set-Location: Cannot find path 'apj'", False),
        (r"pytest $env:TEMP\try.py", "", False),
        (r"pytest C:\Users\a\AppData\Local\Temp\try.py", "", False),
    ]
    assert not wrong(rows, is_real_failure)


def test_a_run_in_one_shell_settles_a_failure_in_the_other():
    failed = r".venv\Scripts\python.exe -m pytest tests\test_a.py"
    rows = [("pytest", failed, True), ("pytest tests/", failed, True), (failed, "pytest", False)]
    assert not wrong(rows, checks_again)


def test_a_stored_command_holds_no_here_string():
    rows = [
        ("@'\nwords\n'@ | Set-Content a\npytest", "@'…'@ | Set-Content a; pytest"),
        ('$a=@"  \r\nwords\r\n "@ more\r\n"@\r\npytest', '$a=@"…"@; pytest'),
        ("ni a -Value @'\n\"@types\"\nwords <<END\n'@; mypy", "ni a -Value @'…'@; mypy"),
        ("echo @'\n'@ @'\nwords\n'@", "echo @'…'@ @'…'@"),
        ("git commit -m @'\nnever closed", "git commit -m @'…'@"),
        ("pwsh -c \"@'\nwords\n'@ > a\"", "pwsh -c \"@'…'@ > a\""),
        ('pwsh -c "@\\"\nwords\n\\"@ > a"', 'pwsh -c "@\\"…\\"@ > a"'),
        ("pwsh -c '@''\nwords\n''@ > a'", "pwsh -c '@''…''@ > a'"),
        ('echo "$@"\ncut -d "@"\ncut -d \'@\'\nmake', 'echo "$@"; cut -d "@"; cut -d \'@\'; make'),
        ("pytest `\r\n  -q\r\nmypy", "pytest -q; mypy"),
    ]
    assert not wrong(rows, stored)


def test_a_command_given_as_a_list_is_its_script():
    call = {"command": [r"C:\Program Files\pwsh.exe", "-NoProfile", "-Command", "pytest -q"]}
    assert [event.command for event in tools.events("shell", call)] == ["pytest -q"]


def test_any_text_is_read():
    rng = random.Random(0)
    pieces = [*";&|()'\"\\\n `=$@", "$a", "pwsh -c ", "cmd /c ", "py", "exit", "Get-Item", ".exe"]
    for _ in range(1000):
        jumble = stored("".join(rng.choices(pieces, k=rng.randint(1, 12))))
        assert outcomes.outcome(jumble, rng.choice([0, 1]), "0") in ("passed", "failed", "unknown")


@pytest.mark.skipif(not PWSH, reason="needs PowerShell 7")
def test_powershell_completes_commands_and_options(plain):
    script = f"""
        $env:PATH = '{sysconfig.get_path("scripts")}' + [IO.Path]::PathSeparator + $env:PATH
        vault-memory completion powershell | Out-String | Invoke-Expression
        'vault-memory res', 'vault-memory lint --st' | ForEach-Object {{
            (TabExpansion2 $_ $_.Length).CompletionMatches.CompletionText
        }} | ConvertTo-Json
    """
    quiet = {"POWERSHELL_TELEMETRY_OPTOUT": "1", "POWERSHELL_UPDATECHECK": "Off"}
    done = plain.call(PWSH, "-NoProfile", "-Command", script, env=quiet)
    assert json.loads(done.stdout) == ["resume", "--staged"]

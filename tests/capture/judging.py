"""Short ways to ask the rules for checks about whole commands."""

from vault_tools.capture import checks


def is_real_failure(command, why):
    return bool(checks.blamed(command, why))


def checks_again(later, earlier):
    """Whether a command runs every check of another again."""

    def is_run_again(failed):
        return any(
            checks.does_the_job_of(check, failed)
            and (check.tool == "git" or check.scope.includes(failed.scope))
            for check in checks.among(later)
        )

    return bool(checks.among(earlier)) and all(map(is_run_again, checks.among(earlier)))

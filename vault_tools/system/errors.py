"""The failures that we expect and can explain. Any other exception is a bug."""

BUG_EXIT_CODE = 3


class VaultError(Exception):
    """A refusal. The message says what is wrong, where, and what to do next."""

    exit_code = 1


class UsageError(VaultError):
    """The command was called wrongly, or in the wrong place."""

    exit_code = 2


class Unreadable(VaultError):
    """A file that we report and leave as it is."""

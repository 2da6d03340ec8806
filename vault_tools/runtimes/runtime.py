"""What a runtime is: its names, its variables, its quirks, and the three modules of its folder."""

from __future__ import annotations

TYPE_CHECKING = False  # Importing typing would cost the tool hook a tenth of its budget.
if TYPE_CHECKING:
    from types import ModuleType

    from vault_tools.runtimes.adapter import Adapter
    from vault_tools.runtimes.payload import Json
    from vault_tools.runtimes.reader import Reader
    from vault_tools.runtimes.setup import Setup


def load(module: str) -> ModuleType:
    return __import__(f"vault_tools.runtimes.{module}", fromlist=["__name__"])


class Runtime:
    """A folder's `__init__.py` holds an instance of a subclass, as RUNTIME."""

    name: str  # The folder's.
    title: str
    shell_variable: str  # Marks the shells that it starts.
    session_variable: str  # Holds the session's id in those shells.

    project_variable = ""  # Names the folder where the session began, for its hooks.
    always_names_session = False  # If not, we note whose turn it is for shells that cannot say.
    may_name_subagent = False  # The session variable may hold an id that no hook has told us of.
    skips_git_hooks = False
    has_sandbox = False  # By default, its commands may write only under the folder where it began.
    # Where a client cuts each hook's output short: how many entries share the block, and its limit.
    block_pieces = 1
    piece_chars = 0

    def poses_as(self, other: str, payload: Json) -> bool:
        """Did it send this payload, which came through the hooks of another runtime?"""
        return False

    def session_in_mcp_call(self, meta: Json) -> str:
        """Its own id for the session that makes an MCP call, if it sends one."""
        return ""

    @property
    def adapter(self) -> type[Adapter]:
        """The class `Hooks` in hooks.py."""
        adapter: type[Adapter] = load(f"{self.name}.hooks").Hooks
        return adapter

    @property
    def reader(self) -> type[Reader]:
        """The class `TranscriptReader` in transcript.py."""
        reader: type[Reader] = load(f"{self.name}.transcript").TranscriptReader
        return reader

    @property
    def setup(self) -> Setup:
        """An instance of the class `Settings` in settings.py."""
        setup: Setup = load(f"{self.name}.settings").Settings()
        return setup

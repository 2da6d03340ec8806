"""The indexes that hold the text of notes, which an erasure must not leave behind in them."""

from collections.abc import Iterator
from contextlib import contextmanager

from vault_tools.recall.prompt import given
from vault_tools.recall.prompt import index as recall_index
from vault_tools.recall.search import index as search_index
from vault_tools.vault import Vault


@contextmanager
def set_aside(vault: Vault) -> Iterator[None]:
    """Take them off the disk during an erasure, and put them back without the changed notes."""
    given.clear_all(vault)
    with search_index.set_aside(vault), recall_index.set_aside(vault):
        yield

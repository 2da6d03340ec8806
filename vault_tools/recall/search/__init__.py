"""Ranked search over memory and the wiki."""

from itertools import islice

from vault_tools.memory import promoted, store
from vault_tools.recall.search import documents, hits, index, terms, touched
from vault_tools.recall.search.documents import Filters
from vault_tools.recall.search.hits import Hit
from vault_tools.system import text
from vault_tools.system.errors import UsageError
from vault_tools.vault import STORE, Vault

__all__ = ["Filters", "search"]

MAX_QUERY_CHARS = 2000


def search(
    vault: Vault, question: str, filters: Filters, limit: int, progress: index.Progress = iter
) -> list[Hit]:
    if len(question) > MAX_QUERY_CHARS:
        raise UsageError(f"a query holds at most {MAX_QUERY_CHARS:,} characters")
    with store.opened(vault, reading=True) as catalog:
        present = {f"{STORE}/{path}": seen for path, seen in catalog.seen_readable().items()}
        stories = list(touched.sessions(catalog, filters.file)) if filters.file else None
    given = None
    if stories is not None and not question.strip():
        told = (documents.with_patterns(vault, one) for one in stories if filters.allow(one))
        given = list(islice(told, limit))
    present |= promoted.wiki_files(vault, documents.SUFFIXES)
    expression, any_word = terms.query(text.clean(question))
    paths = None if stories is None else [one.path for one in stories]
    query = index.Query(expression, filters, paths, limit, given)
    best = index.best(vault, present, query, progress, on_disk=catalog.writable)
    return [hits.make(vault, found, any_word) for found in best]

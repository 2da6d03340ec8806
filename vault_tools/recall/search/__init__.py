"""Ranked search over memory and the wiki."""

from vault_tools.memory import promoted, store
from vault_tools.recall.search import documents, hits, index, terms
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
    """Return the best hits for a question, after bringing the index up to date.

    With `filters.file`, only the sessions that changed that file are searched. If there is no
    question, the newest of those sessions are the hits.
    """
    if len(question) > MAX_QUERY_CHARS:
        raise UsageError(f"a query holds at most {MAX_QUERY_CHARS:,} characters")
    history = []
    with store.opened(vault, reading=True) as catalog:
        fingerprints = {f"{STORE}/{path}": seen for path, seen in catalog.seen_readable().items()}
        if filters.file:
            history = documents.file_history(catalog, filters.file)
    fingerprints.update(promoted.wiki_files(vault, documents.SUFFIXES))

    expression, any_word = terms.query(text.clean(question))
    query = index.Query(expression, filters, limit)
    if filters.file and question.strip():
        query = query._replace(paths=[document.path for document in history])
    elif filters.file:
        allowed = [document for document in history if filters.allow(document)]
        given = [documents.redact_again(vault, document) for document in allowed[:limit]]
        query = query._replace(given=given)
    best = index.best(vault, fingerprints, query, progress, on_disk=catalog.writable)
    return [hits.make(vault, found, any_word) for found in best]

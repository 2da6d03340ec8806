"""What a transcript's header said, when damage has made that record unreadable.

Other records, the header's remains or the file's name often say it too.
"""

import re

from vault_tools.runtimes.payload import parse, pick
from vault_tools.runtimes.reader import Reader
from vault_tools.system import files

_SEARCHED_BYTES = 200_000
_HEADER_CHARS = 2000
_ID_IN_PATH = r"([0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12})(?:[/\\]events)?\.jsonl?$"
_ID_FIELD = r'"(?:sessionId|sessionID|session_id|thread_id)":\s*"([\w-]+)"'
_FIRST_ID = r'"(?:payload|info|session)":\s*\{\s*"id":\s*"([\w-]+)"'
_FOLDER = r'"(?:cwd|directory)":\s*("(?=/|[A-Za-z]:)(?:[^"\\\n]|\\.)*+")'
_BRANCH = r'"branch":\s*"([^"\\\s]+)"'
_SUBAGENT = r'"subagent"|"parentID":\s*"ses'


def restore(reader: Reader) -> None:
    """Give a new reader its session's id, folder and branch, as far as they can be found.

    An id is never made up, since the session may be in memory, or forgotten, under its real one.
    """
    start = files.decode(files.read(reader.path, _SEARCHED_BYTES))
    header = start[:_HEADER_CHARS]
    named = _found(_ID_IN_PATH, reader.path) or _found(_ID_FIELD, start)
    reader.session = named or _found(_FIRST_ID, header[:200])
    folder = parse(f'{{"folder": {_found(_FOLDER, start)}}}') or {}
    reader.cwd = reader.cwd or pick(folder, "folder")
    reader.branch = _found(_BRANCH, header)
    reader.subagent = bool(re.search(_SUBAGENT, header))


def _found(pattern: str, text: str) -> str:
    match = re.search(pattern, text)
    return match[1] if match else ""

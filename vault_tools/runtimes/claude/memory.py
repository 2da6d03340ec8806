"""Claude Code's own memory: `projects/<folder>/memory/`, with a file for each lesson."""

import os
import re
from collections.abc import Sequence

from vault_tools.formats import notes
from vault_tools.runtimes.claude.settings import Settings
from vault_tools.runtimes.payload import last_lines, mapping, pick
from vault_tools.runtimes.raw import FACT, RULE
from vault_tools.runtimes.runtime import Memory, Page
from vault_tools.system import files, pathnames

_KINDS_BY_TYPE = {"feedback": RULE, "reference": FACT}  # For any other type, the words decide.
_TYPE = r"""(?im)(?:^|[{,])[ \t]*type:[ \t]*["']?(\w+)"""  # It may stand under `metadata`.
_DESCRIPTION = r"(?im)^description:(.*)"
_INDEX_LINE = r"(?m)^\s*[-*+] +\W*(?:\[.*\]\([^/()]+\.md\)|[\w.-]+\.md\W*? [-–—]).*\n?"
_MAX_TRANSCRIPTS = 5  # So many are asked whose folder it is.


class Folder(Memory):
    def of_project(self, roots: Sequence[str]) -> list[str]:
        config = os.path.expanduser(os.environ.get("CLAUDE_CONFIG_DIR") or "~/.claude")
        folders = []
        for root in roots:
            project = os.path.join(config, "projects", re.sub(r"[^a-zA-Z0-9]", "-", root))
            memory = os.path.join(project, "memory")
            if os.path.isdir(memory) and not _is_anothers(project, root):
                folders.append(memory)
            # The user's own settings would move the memory of all their projects to one folder.
            settings = files.read(os.path.join(root, Settings.hooks_file), 1_000_000)
            moved = os.path.expanduser(pick(mapping(files.decode(settings)), "autoMemoryDirectory"))
            if os.path.isabs(moved):
                folders.append(moved)
        return folders

    def beside(self, transcript: str) -> str:
        return os.path.join(os.path.dirname(transcript), "memory")

    def read(self, name: str, content: str) -> Page:
        if name.lower() == "memory.md":  # An index, which may also hold lessons of its own.
            return Page(re.sub(_INDEX_LINE, "", notes.split(content)[1]))
        header, body = notes.split(content)
        description = notes.Note(content, lenient=True).get("description")
        if not description and (line := re.search(_DESCRIPTION, header)):  # It is not valid YAML.
            description = line[1].strip()
        stated_type = re.search(_TYPE, header)
        if not stated_type and not description:
            return Page(body)
        kind = _KINDS_BY_TYPE.get(stated_type[1].lower(), "") if stated_type else ""
        return Page(body, description, kind, is_one_lesson=True)


def _is_anothers(project: str, root: str) -> bool:
    """Return whether only other projects have worked in a folder: `a/b` and `a-b` share a name."""
    transcripts = [name for name in files.names(project) if name.endswith(".jsonl")]
    places = []
    for name in transcripts[:_MAX_TRANSCRIPTS]:
        last = next(last_lines(os.path.join(project, name), '"cwd"', length=200_000), {})
        if place := pick(last, "cwd"):
            places.append(os.path.realpath(files.native(place)))
    is_ours = any(pathnames.same(root, place) or pathnames.below(root, place) for place in places)
    return bool(places) and not is_ours

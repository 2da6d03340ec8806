"""A session note's body as sections of lines, so that an edit leaves every other line alone.

Work on the session's first branch comes first. Work on any other stands under its own heading.
"""

import re
from collections.abc import Iterator

from vault_tools.formats import notes

GOAL = "Goal"
TODOS = "Open work"
NOTES = "Notes"
TURNS = "Reports"
COMMANDS = "Commands"
COMMITS = "Commits"
FILES = "Files"
BRANCH = "Branch"
MOVED = "Moved from the wiki"
LISTS = (TODOS, NOTES, COMMANDS, COMMITS, FILES, BRANCH)  # Each of their lines has a tag.
ORDER = (GOAL, TODOS, NOTES, TURNS, COMMANDS, COMMITS, FILES, BRANCH, MOVED)

_NAMES_BY_LOWER_CASE = {name.lower(): name for name in ORDER}
_TURN_HEADING = re.compile(r"### Turn \d+ · |#+ .*<!-- [0-9a-f]{18}")
_BRANCH_HEADING = re.compile(r"(?i)# +on branch +(.+)")


class Section:
    """A heading, and the lines under it."""

    def __init__(self, branch: str, name: str, heading: str | None) -> None:
        self.branch = branch
        # One of ORDER, or a person's own. It is empty for the lines that open a branch's part.
        self.name = name
        self.heading = heading  # The line as it was typed. The first section has none.
        self.lines: list[str] = []


class Outline:
    def __init__(self, body: str, first_branch: str) -> None:
        lines = body.split("\n")
        code: set[int] = set()
        if ("```" in body or "~~~" in body) and re.search(r"\n *(?:```|~~~)", f"\n{body}"):
            code = fenced(lines)

        self.sections = [Section(first_branch, "", None)]
        start = 0
        for index in _indexes_of_headings(body):
            following = _start_section(lines[index], self.sections[-1].branch)
            if following and index not in code:
                self.sections[-1].lines = without_blank_ends(lines[start:index])
                self.sections.append(following)
                start = index + 1
        self.sections[-1].lines = without_blank_ends(lines[start:])
        for section in list(self.sections):
            if section.name not in ORDER:
                self._split_off_turns(section)

    def _split_off_turns(self, section: Section) -> None:
        """Give the turns under a person's own heading a section, which has no heading."""
        for index, line in enumerate(section.lines):
            if _TURN_HEADING.match(line) and index not in fenced(section.lines):
                turns = Section(section.branch, TURNS, None)
                turns.lines = section.lines[index:]
                section.lines = without_blank_ends(section.lines[:index])
                self.sections.insert(self.sections.index(section) + 1, turns)
                return

    @property
    def first_branch(self) -> str:
        return self.sections[0].branch

    @property
    def has_work(self) -> bool:
        for section in self.sections:
            if section.lines and section.name in ORDER and section.name != BRANCH:
                return True
        return False

    def branches(self) -> list[str]:
        return list(dict.fromkeys(section.branch for section in self.sections))

    def find(self, name: str, branch: str | None = None) -> list[Section]:
        """Return the sections with a name, on one branch or on all."""
        return [
            section
            for section in self.sections
            if section.name == name and branch in (None, section.branch)
        ]

    def lines(self, name: str, branch: str) -> list[str]:
        """Return the lines of a section, to be changed in place. A missing section is added."""
        self._begin_branch(branch)
        sections = self.find(name, branch) or [self._add_section(name, branch)]
        return sections[-1 if name == TURNS else 0].lines

    def adopt(self, other: Section) -> Section:
        """Return an empty section here that is named as one of another note is."""
        self._begin_branch(other.branch)
        if other.name in ORDER and other.heading:
            return self._add_section(other.name, other.branch)
        on_branch = [section for section in self.sections if section.branch == other.branch]
        if not other.name and not on_branch[0].lines:
            return on_branch[0]
        added = Section(other.branch, other.name, other.heading if other.name else None)
        self.sections.insert(self.sections.index(on_branch[-1]) + 1, added)
        return added

    def _begin_branch(self, branch: str) -> None:
        """Give a branch its part of the note, unless it has one."""
        if branch in self.branches():
            return
        if self.has_work:
            self.sections.append(Section(branch, "", _branch_heading(branch)))
        else:  # Nothing was done on the branch where the session began.
            self.rename(self.first_branch, branch)

    def rename(self, old: str, new: str) -> None:
        """Give a branch's sections to another branch."""
        for section in self.sections:
            if section.branch == old:
                section.branch = new
                if section.heading and not section.name:
                    section.heading = _branch_heading(new)

    def drop_if_empty(self, name: str) -> None:
        self.sections = [
            section for section in self.sections if section.lines or section.name != name
        ]

    def text(self) -> str:
        blocks = []
        for section in self.sections:
            if section.heading:
                blocks.append(section.heading)
            content = "\n".join(section.lines)
            if content:
                blocks.append(content)
        return "\n\n".join(blocks) + "\n"

    def _add_section(self, name: str, branch: str) -> Section:
        """Add an empty section after those of its branch that come before it in ORDER."""
        earlier_names = ("", *ORDER[: ORDER.index(name)])
        position = 0
        for index, section in enumerate(self.sections):
            if section.branch == branch and section.name in earlier_names:
                position = index + 1
        added = Section(branch, name, f"## {name}")
        self.sections.insert(position, added)
        return added


def fenced(lines: list[str]) -> set[int]:
    """Return the indexes of the lines in a person's code blocks. An unclosed fence holds none."""
    if not any(line.lstrip().startswith(("```", "~~~")) for line in lines):
        return set()
    from vault_tools.formats import markdown

    # Captured prose is quoted. It is most of a note, and has no bearing on what is outside it.
    lines = [">" if line.startswith(">") else line for line in lines]
    unclosed_from, _ = markdown.open_fence(lines) or (len(lines), "")
    return {index for index in markdown.code_lines(lines) if index < unclosed_from}


def _indexes_of_headings(body: str) -> Iterator[int]:
    """Yield the index of each line that starts with one or two `#`."""
    text = f"\n{body}"
    index, counted_to = 0, 0
    for match in re.finditer(r"\n##? ", text):
        index += text.count("\n", counted_to, match.start())
        counted_to = match.start()
        yield index


def _start_section(heading: str, branch: str) -> Section | None:
    """Return the section that a heading starts, if any. `branch` is that of the lines above."""
    if _TURN_HEADING.match(heading):  # A person has changed its level.
        return None
    if heading.startswith("## "):
        name = heading[3:].strip()
        return Section(branch, _NAMES_BY_LOWER_CASE.get(name.lower(), name), heading)
    match = _BRANCH_HEADING.match(heading)
    if not match:
        return None
    new_branch, _ = notes.uncode(match[1])
    return Section(new_branch, "", heading)


def _branch_heading(branch: str) -> str:
    return f"# On branch {notes.code(branch)}"


def without_blank_ends(lines: list[str]) -> list[str]:
    start = 0
    end = len(lines)
    while start < end and not lines[start].strip():
        start += 1
    while end > start and not lines[end - 1].strip():
        end -= 1
    return lines[start:end]

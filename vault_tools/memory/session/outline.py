"""A session note's body as sections of lines, so that an edit leaves every other line alone.

Work on the session's first branch comes first. Work on any other stands under its own heading.
"""

import re

from vault_tools.formats import notes

GOAL, TODOS, NOTES, TURNS = "Goal", "Open work", "Notes", "Reports"
COMMANDS, COMMITS, FILES, BRANCH = "Commands", "Commits", "Files", "Branch"
MOVED = "Moved from the wiki"
ORDER = (GOAL, TODOS, NOTES, TURNS, COMMANDS, COMMITS, FILES, BRANCH, MOVED)
_KNOWN = {name.lower(): name for name in ORDER}
_PART = re.compile(r"(?i)# +on branch +(.+)")


def fenced(lines: list[str]) -> set[int]:
    """The lines in a person's code blocks. A fence that is never closed holds none."""
    if not any(line.lstrip().startswith(("```", "~~~")) for line in lines):
        return set()
    from vault_tools.formats import markdown

    # Captured prose is quoted. It is most of a note, and has no bearing on what is outside it.
    lines = [">" if line.startswith(">") else line for line in lines]
    unclosed_from, _ = markdown.open_fence(lines) or (len(lines), "")
    return {index for index in markdown.code_lines(lines) if index < unclosed_from}


class Section:
    """`name` is one of ORDER, a person's own heading, or empty for the lines before any."""

    def __init__(self, branch: str, name: str, heading: str | None) -> None:
        self.branch, self.name, self.heading = branch, name, heading
        self.lines: list[str] = []


class Outline:
    def __init__(self, body: str, first_branch: str) -> None:
        self.sections = [Section(first_branch, "", None)]
        lines = body.split("\n")
        code = fenced(lines) if "```" in body or "~~~" in body else set()
        for index, line in enumerate(lines):
            last = self.sections[-1]
            if index in code:
                last.lines.append(line)
            elif line.startswith("## "):
                name = line[3:].strip()
                self.sections.append(Section(last.branch, _KNOWN.get(name.lower(), name), line))
            elif line.startswith("# ") and (part := _PART.match(line)):
                self.sections.append(Section(notes.uncode(part[1])[0], "", line))
            else:
                last.lines.append(line)
        for section in self.sections:
            filled = [index for index, line in enumerate(section.lines) if line.strip()]
            section.lines = section.lines[filled[0] : filled[-1] + 1] if filled else []

    @property
    def first_branch(self) -> str:
        return self.sections[0].branch

    def branches(self) -> list[str]:
        return list(dict.fromkeys(section.branch for section in self.sections))

    def find(self, name: str, branch: str | None = None) -> list[Section]:
        return [s for s in self.sections if s.name == name and branch in (None, s.branch)]

    def lines(self, name: str, branch: str) -> list[str]:
        """The lines of a section, to be changed in place. It is made if it is not there."""
        if sections := self.find(name, branch):
            return sections[0].lines
        if branch not in self.branches():
            if any(s.lines for s in self.sections if s.name in ORDER and s.name != BRANCH):
                self.sections.append(Section(branch, "", f"# On branch {notes.code(branch)}"))
            else:  # Nothing was done on the branch where the session began.
                self.rename(self.first_branch, branch)
                return self.lines(name, branch)
        earlier = ("", *ORDER[: ORDER.index(name)])
        after = max(
            i for i, s in enumerate(self.sections) if s.branch == branch and s.name in earlier
        )
        self.sections.insert(after + 1, Section(branch, name, f"## {name}"))
        return self.sections[after + 1].lines

    def rename(self, old: str, new: str) -> None:
        for section in self.sections:
            if section.branch == old:
                section.branch = new
                if section.heading and not section.name:
                    section.heading = f"# On branch {notes.code(new)}"

    def drop_if_empty(self, name: str) -> None:
        self.sections = [s for s in self.sections if s.lines or s.name != name]

    def text(self) -> str:
        blocks = (block for s in self.sections for block in (s.heading, "\n".join(s.lines)))
        return "\n\n".join(filter(None, blocks)) + "\n"

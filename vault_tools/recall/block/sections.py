"""What the block says, and in which order its lines give way when space runs out.

A line's rank is its section's `rank`, plus `step` for each line before it in that section. The
highest rank goes first. Labels, headings and their order on the page are in resume.md.j2.
"""

from collections.abc import Callable, Iterable
from typing import NamedTuple

from vault_tools.recall.block import facts
from vault_tools.recall.block.excerpts import Line
from vault_tools.recall.block.facts import Sources


class Section(NamedTuple):
    lines: Callable[[Sources], Iterable[Line]]
    variable: str  # The template's list that its lines join.
    noun: str  # For counting what was left out.
    rank: float
    step: float
    chars: int  # Of stored text in a line, while there is room.
    most: int  # Lines.


# fmt: off
SECTIONS = (
    #       lines                      variable    noun               rank  step chars most
    Section(facts.own_request,         "asked",    "request",         0,    0,    500,  1),
    Section(facts.goal,                "asked",    "request",         0.1,  0,    500,  1),
    Section(facts.unanswered_requests, "asked",    "request",         0.2,  3,    500,  3),
    Section(facts.go_ahead,            "asked",    "request",         0.3,  0,    200,  1),
    Section(facts.warnings,            "warnings", "warning",         0.5,  1,    300,  8),
    Section(facts.failures,            "failing",  "failing command", 1.5,  1.5,  200,  6),
    Section(facts.promoted_rules,      "rules",    "rule",            1.8,  0.25, 300,  60),
    Section(facts.unreviewed_rules,    "said",     "remark",          1.9,  0.7,  400,  12),
    Section(facts.main_report,         "reports",  "report",          2,    0,    1800, 1),
    Section(facts.newest_report,       "reports",  "report",          2.1,  0,    400,  1),
    Section(facts.open_todos,          "todos",    "todo",            2.2,  0.4,  200,  60),
    Section(facts.memos,               "notes",    "note",            2.4,  0.8,  500,  60),
    Section(facts.checkpoints_left,    "runs",     "checkpoint",      2.5,  1,    600,  10),
    Section(facts.uncommitted_edits,   "files",    "file",            3,    0.5,  120,  20),
    Section(facts.commits,             "commits",  "commit",          3.5,  0.8,  100,  12),
    Section(facts.later_commits,       "since",    "later commit",    3.5,  0.8,  100,  12),
    Section(facts.latest_goal,         "asked",    "request",         4.1,  0,    300,  1),
    Section(facts.last_request,        "asked",    "request",         5,    0,    500,  1),
    Section(facts.committed_edits,     "files",    "file",            5,    0.5,  120,  20),
    Section(facts.earlier_requests,    "asked",    "request",         5.2,  1,    300,  3),
    Section(facts.finished_todos,      "done",     "finished todo",   5.5,  0.7,  100,  60),
    Section(facts.wiki_tasks,          "tasks",    "wiki task",       6.1,  0.5,  200,  60),
    Section(facts.skills,              "skills",   "skill",           6.2,  0.3,  100,  60),
    Section(facts.older_reports,       "reports",  "report",          6.25, 0.25, 400,  8),
    Section(facts.old_corrections,     "said",     "remark",          6.9,  0.7,  400,  12),
    Section(facts.other_changes,       "changes",  "changed file",    7,    0.6,  120,  8),
)
# fmt: on

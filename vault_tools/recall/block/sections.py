"""What the block says, and in which order its lines give way when space runs out.

A line's rank is its section's `rank`, plus `step` for each line before it in that section. It
appears with `least` characters of stored text, and grows towards `most` at a higher rank for each
GROWTH_CHARS. The highest rank gives way first. Headings, and their order, are in resume.md.j2.
"""

from collections.abc import Callable, Iterable
from typing import NamedTuple

from vault_tools.recall.block import asked, elsewhere, lasting, progress
from vault_tools.recall.block.excerpts import Line
from vault_tools.recall.block.facts import Sources

GROWTH_CHARS = 200
GROWTH_STEP = 1


class Section(NamedTuple):
    lines: Callable[[Sources], Iterable[Line]]
    variable: str  # The template's list that its lines join.
    noun: str  # For counting what was left out.
    rank: float
    step: float
    least: int
    most: int


# fmt: off
SECTIONS = (
    #       lines                       variable    noun               rank  step  least most
    Section(asked.goal,                 "asked",    "request",         0,    0,    300,  300),
    Section(asked.unanswered_requests,  "asked",    "request",         0.1,  2,    300,  700),
    Section(asked.go_ahead,             "asked",    "request",         0.3,  0,    100,  100),
    Section(lasting.warnings,           "warnings", "warning",         0.5,  1,    300,  300),
    Section(elsewhere.not_here,         "absent",   "warning",         0.6,  0.1,  300,  300),
    Section(elsewhere.other_branch,     "latest",   "warning",         0.7,  0,    150,  150),
    Section(progress.last_said,         "progress", "remark",          0.8,  0,    300,  1500),
    Section(progress.failures,          "failing",  "failing command", 1,    1.5,  120,  120),
    Section(progress.main_report,       "reports",  "report",          1.2,  0,    300,  1800),
    Section(progress.uncommitted_edits, "files",    "file",            1.5,  0.5,  120,  120),
    Section(lasting.promoted_rules,     "rules",    "rule",            1.8,  0.25, 300,  300),
    Section(lasting.unreviewed_rules,   "said",     "user's remark",   1.9,  0.7,  200,  400),
    Section(asked.decisions,            "said",     "user's remark",   2,    1,    200,  400),
    Section(progress.plan,              "progress", "plan",            2,    0,    400,  2000),
    Section(asked.goal_in_full,         "asked",    "request",         2,    0,    400,  800),
    Section(progress.next_steps,        "progress", "remark",          2,    0,    300,  700),
    Section(progress.newest_report,     "reports",  "report",          2.1,  0,    200,  800),
    Section(progress.open_todos,        "todos",    "todo",            2.2,  0.4,  200,  200),
    Section(progress.memos,             "notes",    "note",            2.4,  0.8,  300,  500),
    Section(progress.checkpoints_left,  "runs",     "checkpoint",      2.5,  1,    400,  600),
    Section(asked.constraints,          "said",     "user's remark",   2.5,  1,    200,  200),
    Section(progress.committed_edits,   "files",    "file",            2.5,  0.5,  120,  120),
    Section(asked.context,              "asked",    "request",         3,    0,    200,  200),
    Section(asked.others_requests,      "beside",   "request",         3,    2,    200,  200),
    Section(lasting.wiki_decisions,     "decided",  "wiki decision",   3.2,  0.8,  100,  100),
    Section(progress.commits,           "commits",  "commit",          3.5,  0.8,  100,  100),
    Section(progress.later_commits,     "since",    "later commit",    3.5,  0.8,  100,  100),
    Section(asked.answered_requests,    "asked",    "request",         3.5,  1.5,  200,  200),
    Section(progress.older_reports,     "reports",  "report",          5,    0.4,  160,  360),
    Section(progress.finished_todos,    "done",     "finished todo",   5.5,  0.7,  100,  100),
    Section(lasting.wiki_tasks,         "tasks",    "wiki task",       6.1,  0.5,  200,  200),
    Section(lasting.skills,             "skills",   "skill",           6.2,  0.3,  100,  100),
    Section(progress.other_changes,     "changes",  "changed file",    7,    0.6,  120,  120),
)
# fmt: on

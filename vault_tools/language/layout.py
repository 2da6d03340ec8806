"""Turn markdown's layout into words and punctuation that survive on one line."""

import re
from itertools import groupby

_RULER = r"(?m)^[ \t`]*(?:[-*_=~─━═] ?){3,}[ \t`]*$|[ \t]*[─━═]{4,}"
_RULE_CHARS = "-|:+ \t─━═│┌┬┐├┼┤└┴┘"
_BETWEEN_CELLS = r"(?<!\\)[|│]"
_INLINE = (
    (r"(?<![\w/(])\*\*(?=\S)([^*\n]{1,300})(?<=\S)\*\*(?!\w)", r"\1"),  # Bold.
    # A link to a file under the file's own name, and one whose label is its address.
    (r"\[(`?)([^\[\]`\n]{1,200})\1\]\((?:/[^()\s]{0,300}?)?\2(:\d+)?\)", r"\1\2\3\1"),
)
_LINE_BREAKS = (
    (r"(?m)^[ \t]*```\w*$", ""),  # A fence.
    (r"(?m)^[ \t]*#+ +(.*[^\s:]).*", r"\1:"),  # A heading.
    (r"(?m)(?<=[^\s.:;!?])\n[ \t]*[-*] +", "; "),  # A list item after one with no stop.
    (r"(?:^|\n)[ \t]*[-*] +", " "),  # Any other list item.
    (r"…(?:;?\s+…)+", "…"),  # Gaps that only layout kept apart.
)


def plain(content: str) -> str:
    """Return a text without rulers and bold, and with each table as a list."""
    content = re.sub(_RULER, "", tables_as_lists(content))
    for pattern, replacement in _INLINE:
        content = re.sub(pattern, replacement, content)
    return content.strip()


def without_line_breaks(content: str) -> str:
    """Return a text with punctuation where its headings and lists had only lines."""
    if "\n" in content:
        for pattern, replacement in _LINE_BREAKS:
            content = re.sub(pattern, replacement, content)
    return content


def tables_as_lists(content: str) -> str:
    """Make each row of a table a list item that can be read alone, with its columns' names."""
    if "|" not in content and "│" not in content:
        return content
    lines = []
    for is_table, run in groupby(content.split("\n"), _may_be_a_row):
        rows = list(run)
        has_a_rule = is_table and any(map(_is_a_rule, rows[:3]))
        # A report that was shortened has kept only the head of its table, a gap and the last row.
        is_shortened = is_table and len(rows) > 2 and rows[1] == "…"
        lines += _as_items(rows) if has_a_rule or is_shortened else rows
    return "\n".join(lines)


def _may_be_a_row(line: str) -> bool:
    bare = line.strip()
    if bare.startswith(("|", "│", "┌", "├", "└")) or bare == "…":
        return True
    return " | " in bare or ("|" in bare and _is_a_rule(bare))


def _is_a_rule(row: str) -> bool:
    return not row.strip(_RULE_CHARS) and any(dash in row for dash in "-─━═")


def _as_items(rows: list[str]) -> list[str]:
    filled = [_cells(row) for row in rows if not _is_a_rule(row)]
    if len(filled) < 2:
        return rows
    names, *body = filled
    return [f"- {_item(names, cells)}" for cells in body]


def _cells(row: str) -> list[str]:
    cells = re.split(_BETWEEN_CELLS, row.strip().strip("│").removeprefix("|").removesuffix("|"))
    return [cell.strip().replace("\\|", "|").replace("<br>", ", ") for cell in cells]


def _item(names: list[str], cells: list[str]) -> str:
    """Return a row as "first cell: second", or "first cell (Name: cell, Name: cell)"."""
    if names[0] == "#" and len(cells) > 1:
        names, cells = names[1:], cells[1:]
    first, *rest = cells
    if len(rest) == 1 and not rest[0].isdigit() and any(map(str.isalpha, rest[0])):
        return f"{first}: {rest[0]}"
    details = []
    for name, cell in zip([*names[1:], *[""] * len(rest)], rest, strict=False):
        if cell.strip("-—– "):
            details.append(f"{name}: {cell}" if name else cell)
    return f"{first} ({', '.join(details)})" if details else first

"""The example files beside these tests: rows under `[section]` headings, a file a language."""

from pathlib import Path

from vault_tools.capture import feedback

LANGUAGES = sorted(path.stem for path in Path(feedback.__file__).parent.glob("*.txt"))


def read_examples(name, expected_sections):
    sections = {}
    for line in Path(__file__).with_name(name).read_text("utf-8").splitlines():
        if line.startswith("["):
            rows = sections.setdefault(line.strip("[]"), [])
        elif line and not line.startswith("#"):
            rows.append(line.replace("\\n", "\n"))
    assert sections.keys() == set(expected_sections)
    assert all(sections.values())
    return sections


def pairs(rows):
    return [tuple(row.split(" ==> ")) for row in rows]

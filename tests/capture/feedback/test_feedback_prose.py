"""Which parts of a prompt are the user's own words, and how much of them is kept."""

import pytest

from vault_tools.capture.feedback import classify, continues, explores, gist, is_filler

REPROACH = "You forgot the index."
PADDING = "The report lists each order with its total and its date. "
PASTED_LINES = {
    "shell": ["$ echo you forgot the index", "❯ echo you forgot the index"],
    "code": [
        "// you forgot the index",
        "/* you forgot the index */",
        "#TODO you forgot the index",
        "\traise you forgot the index",
        "    raise you forgot the index",
        "  // you forgot the index",
        "{ message: you forgot the index }",
        "} // you forgot the index",
        "catch (error) /* you forgot the index */ {",
        "warn(you forgot the index);",
    ],
    "diff": ["@@ -1,2 +1,3 @@ you forgot the index", "+ you forgot the index"],
    "quotation or table": ["> you forgot the index", "| 3 | you forgot the index |"],
    "agent's screen": [
        "│ you forgot the index",
        "⎿ you forgot the index",
        "⏺ I think you forgot the index",
        "● I think you forgot the index",
    ],
    "test report": [
        "✓ warns that you forgot the index",
        "✗ warns that you forgot the index",
        "⨯ you forgot the index",
        "FAIL you forgot the index",
        "FAILED test_schema - you forgot the index",
        "PASS warns that you forgot the index",
    ],
    "log level": [
        "ERROR you forgot the index",
        "npm ERR! you forgot the index",
        "[WARN] you forgot the index",
        "db WARNING: you forgot the index",
        "INFO you forgot the index",
        "[db] DEBUG you forgot the index",
    ],
    "log label": [
        "SchemaError: you forgot the index",
        "SQLException: you forgot the index",
        "warning: you forgot the index",
        "fatal: you forgot the index",
        "hint: you forgot the index",
        "panic: you forgot the index",
        "remote: you forgot the index",
    ],
    "place or time": [
        "db/schema.sql:12: you forgot the index",
        "2031-04-02 you forgot the index",
        "[10:11:12] you forgot the index",
        "12 | you forgot the index",
        "12 + you forgot the index",
    ],
}


def kept(prompt):
    feedback = classify(prompt, first=False)
    return feedback[1] if feedback else None


@pytest.mark.parametrize("source", PASTED_LINES)
def test_a_pasted_line_is_skipped_and_the_next_one_read(source):
    for line in PASTED_LINES[source]:
        assert kept(f"{line}\nYou broke the build.") == "You broke the build.", line


def test_a_line_that_only_resembles_output_is_read():
    lines = [
        "- you forgot the index",
        "1. you forgot the index",
        "  you forgot the index",
        "Error aside, you forgot the index",
        "The log says ERROR, you forgot the index",
        "One warning: you forgot the index",
        "In schema.sql:12 you forgot the index",
    ]
    assert [line for line in lines if not kept(line)] == []


@pytest.mark.parametrize("opening", ["# Review", "## Review", "### Review", "---"])
def test_nothing_after_the_start_of_a_document_is_read(opening):
    assert kept(f"{opening}\n\n{REPROACH}") is None


def test_a_rule_below_the_first_line_starts_no_document():
    assert kept(f"Two things.\n---\n{REPROACH}") == REPROACH


def test_a_block_is_skipped_and_what_follows_it_read():
    blocks = [
        "```\nNever push.\n```",
        "~~~\nNever push.\n~~~",
        "  ```sh\nNever push.\n  ```",
        "See ```\nNever push.\n```",
        'It prints "Stop.\nNever push.\nBye"',
        "<quote>\nNever push.\n</quote>",
        '<file path="a.md">\nNever push.\n</file>',
    ]
    assert [block for block in blocks if kept(f"{block}\n{REPROACH}") != REPROACH] == []


@pytest.mark.parametrize("tag", ["system-reminder", "ide_selection"])
def test_a_tool_s_element_hides_the_rest_even_when_left_open(tag):
    assert kept(f"<{tag}>\n{REPROACH}") is None


def test_a_lone_quotation_mark_hides_nothing():
    assert kept(f'Test it on the 13" screen.\n{REPROACH}') == REPROACH


def test_words_in_any_quotation_marks_are_not_the_user_s():
    prompts = [
        f"Show {opening}Oops, you forgot the index{closing} in red"
        for opening, closing in ["``", '""', "''", "“”", "‘’", "«»"]
    ]
    assert [prompt for prompt in prompts if kept(prompt)] == []


def test_typographic_marks_read_as_their_ascii_forms():
    prompts = [
        "That’s overkill",
        "Thatʼs overkill",
        "That´s overkill",
        "Use a set — not a list",
        "Use a set – not a list",
        "Wrong\xa0file",
    ]
    assert [prompt for prompt in prompts if kept(prompt) != prompt] == []


EXCERPTS = {
    "a preference outranks the other kinds": (
        "Looks good. You forgot the index. Never skip it.",
        "Never skip it.",
    ),
    "a question may follow": ("You forgot it, can you add it?", "You forgot it, can you add it?"),
    "a tag makes it all a question": ("You forgot the index, right?", None),
    "a supposition ends with its clause": (
        "Retry if so but never push.",
        "Retry if so but never push.",
    ),
    "an ellipsis ends a sentence": ("Hmm… Wrong file.", "Wrong file."),
    "two sentences of remedy at most": (
        f"{REPROACH} Add it. Run it. Push it.",
        f"{REPROACH} Add it. Run it.",
    ),
    "a new line is a new subject": (f"{REPROACH}\nAdd the footer.", REPROACH),
    "an order in a long prompt is a task": (f"{REPROACH} Add the footer. {PADDING * 8}", REPROACH),
    "an alternative always belongs": (
        f"{REPROACH} Use a B-tree. {PADDING * 8}",
        f"{REPROACH} Use a B-tree.",
    ),
    "praise needs no remedy": ("Looks good. Use it for the footer too.", "Looks good."),
    "a colon points ahead": ("Two things. From now on:\n- sign tags", "From now on:\n- sign tags"),
}


@pytest.mark.parametrize("rule", EXCERPTS)
def test_the_excerpt_holds_the_feedback_and_no_more(rule):
    prompt, excerpt = EXCERPTS[rule]
    assert kept(prompt) == excerpt


def test_only_the_two_ends_of_a_listing_are_read():
    listing = "row\n" * 2100
    assert kept(f"{REPROACH}\n{listing * 2}") == REPROACH
    assert kept(f"{listing * 2}{REPROACH}") == REPROACH
    assert kept(f"{listing}{REPROACH}\n{listing}") is None


def test_only_the_first_sentences_say_that_work_continues():
    assert continues("Hello. The build is green. Finish the importer.")
    assert not continues("Add an importer. It reads CSV. It skips bad rows. Finish with a summary.")


def test_a_long_request_does_more_than_explore():
    assert explores(f"Read the code. {PADDING}")
    assert not explores(f"Read the code. {PADDING * 4}")


def test_a_long_text_is_filler_only_when_it_has_no_words():
    assert is_filler("-" * 400)
    assert not is_filler(PADDING * 7)


def test_a_gist_of_nothing_but_insistence_keeps_its_words():
    assert gist("Please, again!") == gist("please again") != gist("Seriously!")

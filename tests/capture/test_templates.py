"""Text that opens many sessions alike is not the user's. All texts here are model-written."""

import json
import random

import pytest

from vault_tools import vault
from vault_tools.capture import own_words

HEAD = """Act as the team's release engineer from here on. Never skip the checklist below.
Read the runbook before you answer, and list each step with its number.
Always greet the operator by name, and do not start a step that nobody has chosen."""
TAIL = "\n".join(f"Checklist item {n}: you must confirm gate {n} in writing." for n in range(40))
PREAMBLE = """This conversation takes place in a shared workspace, and today is 2026-03-0{}.
Files outside the workspace are read-only. Always cite the file that an answer comes from, and keep
each reply under one page so that it fits into the side panel of the editor."""
TASKS = [
    "Plan the rollout of the voucher service",
    "Rehearse the restore of the ledger database",
    "Write the announcement for partial refunds",
    "Measure the latency of the sitemap crawler",
]
RULE = "Never store amounts as floats."
FORMS = [f"{HEAD}\n\n{{}}", f"{{}}.\n{HEAD}", f"{HEAD}\n{TAIL}\n{{}}"]


def use(repo, prompts, start=0):
    for number, prompt in enumerate(prompts, start):
        repo.record(f"s{number}", ("prompt", prompt), ("answer", f"It is in docs/{number}.md now."))


def goal(repo):
    return repo.json("resume")["sections"]["goal"]


def feedback(repo):
    return " ".join(str(item) for item in repo.json("list", "feedback"))


@pytest.mark.parametrize("form", FORMS, ids=["before", "after", "long"])
def test_the_goal_is_what_the_person_added(repo, form):
    for count, task in enumerate(TASKS):
        use(repo, [form.format(task)], count)
        if count >= 2:
            assert goal(repo).rstrip(".") == task
            everything = repo.out("resume") + str(repo.json("review")) + feedback(repo)
            assert "checklist" not in everything.lower() and "greet" not in everything


def test_words_in_the_middle_of_a_long_template_outlast_its_shortening(repo):
    use(repo, [f"{HEAD}\n{TAIL}\n\n## Input\n\n{task}\n\n{TAIL.upper()}" for task in TASKS[:3]])
    assert goal(repo) == TASKS[2] and "checklist" not in feedback(repo) + repo.out("resume")
    assert repo.json("show", "x:s1")["goal"] == TASKS[1]


def test_a_rule_that_is_often_added_to_a_known_template_stays_the_persons(repo):
    use(repo, [f"{HEAD}\n\n{task}" for task in TASKS[:3]])
    use(repo, [f"{HEAD}\n\n{RULE}"] * 6, 3)
    assert "said 6 times" in repo.out("resume")


def test_a_rule_that_the_person_added_is_theirs(repo):
    use(repo, [f"{HEAD}\n\n{TASKS[0]}. {RULE}", *(f"{HEAD}\n\n{task}" for task in TASKS[1:])])
    assert RULE in feedback(repo) and "checklist" not in feedback(repo)


def test_a_short_request_or_rule_stays_the_persons_however_often_it_is_typed(repo):
    use(repo, [f"{TASKS[0]}. {RULE}"] * 4)
    assert goal(repo) == f"{TASKS[0]}. {RULE}" and "said 4 times" in repo.out("resume")


def test_a_second_try_at_a_long_request_is_no_template(repo):
    use(repo, [f"{TASKS[0]}. {HEAD}"] * 2)
    assert goal(repo).startswith(TASKS[0]) and "checklist" in feedback(repo)


def test_a_preamble_is_left_out_of_later_prompts_and_around_a_command(repo):
    prompts = [f"{PREAMBLE.format(day)}\n{task}" for day, task in enumerate(TASKS, 1)]
    prompts += [f"{PREAMBLE.format(5)}\n{HEAD}\n{task} again" for task in TASKS[:3]]
    use(repo, prompts)
    assert goal(repo) == f"{TASKS[2]} again"
    use(repo, [f"{PREAMBLE.format(6)}\n{RULE}"], len(prompts) - 1)
    assert RULE in feedback(repo) and "cite" not in feedback(repo) + repo.out("resume")


def test_a_number_alone_keeps_its_template_as_a_quotation(repo):
    use(repo, [f"{HEAD}\n{number}" for number in (411, 412, 413)])
    assert goal(repo) == "413 (Act as the team's release engineer from here on.)"
    assert repo.json("resume")["sections"]["said"] == [] and not feedback(repo)


def test_a_goal_that_a_person_has_edited_is_left_alone(repo):
    use(repo, [f"{HEAD}\n\n{task}" for task in TASKS[:2]])
    repo.edit(repo.note_of("x:s0"), "the team's", "our")
    use(repo, [f"{HEAD}\n\n{TASKS[2]}"], 2)
    assert "Act as our release engineer" in repo.read(repo.note_of("x:s0"))
    assert "release engineer" not in repo.read(repo.note_of("x:s1"))


@pytest.mark.parametrize("how", ["session", "turn", "by hand"])
def test_nothing_is_left_to_know_a_forgotten_prompt_by(repo, how):
    use(repo, [f"{HEAD}\n\n{TASKS[0]}"])
    checksum = own_words.sums(TASKS[0])
    assert repo.holds(checksum)
    if how == "by hand":
        repo.edit(repo.note_of("x:s0"), TASKS[0], "")
        repo.run("resume")
    else:
        repo.run("forget", "x:s0" if how == "session" else "x:s0#1")
    assert not repo.holds(checksum)


def test_a_clone_that_keeps_only_metadata_keeps_no_checksums(repo):
    repo.write(".vault-memory.toml", 'wiki = "wiki"\ncapture = "metadata"\n')
    use(repo, [f"{HEAD}\n\n{TASKS[0]}"])
    assert not repo.holds(own_words.sums(TASKS[0]))


def test_importing_twice_adds_nothing_even_where_a_transcript_has_no_times(repo):
    paths = []
    for number, task in enumerate(TASKS):
        lines = []
        for role, text in (("user", f"{HEAD}\n\n{task}"), ("assistant", f"{task}: that is done.")):
            lines.append({"role": role, "message": {"content": [{"type": "text", "text": text}]}})
        paths.append(repo.home / f"{number}0000000-0000-4000-8000-000000000000.jsonl")
        paths[-1].write_text("".join(json.dumps(line) + "\n" for line in lines))
    for status in ("new", "unchanged"):
        results = repo.json("import", *paths)["transcripts"]
        assert [result["status"] for result in results] == [status] * len(TASKS)


def test_whatever_is_added_between_a_templates_lines_comes_back_whole(repo):
    use(repo, [f"{HEAD}\n{TAIL}\n{task}" for task in TASKS[:2]])
    project = vault.find(str(repo.path))
    chance = random.Random(22)
    words = [
        "ledger",
        "Voucher",
        "été",
        "退款",
        "`a.py`",
        "e.g.",
        "3.5",
        "retry,",
        "why?",
        "Done.",
        "(soon)",
        "2026-03-09",
    ]
    for _ in range(40):
        rows = ["x " + " ".join(chance.choices(words, k=chance.randint(1, 30))) for _ in range(3)]
        added = chance.choice(["\n", "\n\n", "\n```\n"]).join(rows)
        lines = f"{HEAD}\n{TAIL}".split("\n")
        lines.insert(chance.randint(0, len(lines)), added)
        assert own_words.of(project, chance.choice(["\n", "\r\n"]).join(lines)).own == added

"""What a review makes of answers from sources, of plans and of refusals."""

import json

FEES = "The bank charges two euros for each refund. " + "Its tariff has said so for years. " * 6
DELAY = "A refund takes five days to arrive. " + "The tariff gives no reason for that. " * 6
REFUSED = "The user doesn't want to proceed with this tool use."


def converse(repo, *turns):
    """Imports a Claude Code session of (question, tool calls, answer)."""
    messages = []
    for question, calls, answer in turns:
        messages.append(("user", question))
        for name, arguments, result in calls:
            call = f"call{len(messages)}"
            use = {"type": "tool_use", "id": call, "name": name, "input": arguments}
            outcome = {"type": "tool_result", "tool_use_id": call, "content": result}
            outcome["is_error"] = result.startswith(REFUSED)
            messages += [("assistant", [use]), ("user", [outcome])]
        messages.append(("assistant", [{"type": "text", "text": answer}]))
    records = (
        {"type": role, "sessionId": "a1", "cwd": str(repo.path), "uuid": str(number)}
        | {"timestamp": f"2020-01-01T10:00:{number:02}Z"}
        | {"message": {"role": role, "content": content}}
        for number, (role, content) in enumerate(messages)
    )
    repo.run("import", repo.write("../a1.jsonl", "".join(f"{json.dumps(r)}\n" for r in records)))


def page(repo):
    return "Read", {"file_path": str(repo.path / "wiki/Billing.md")}, ""


def test_answers_from_sources_await_review_each_under_its_own_question(repo):
    web = "WebFetch", {"url": "https://example.com/fees"}, ""
    converse(
        repo,
        ("What does the bank charge for a refund?", [web], FEES),
        ("And how long is the delay?", [page(repo)], DELAY),
    )
    (item,) = repo.json("review", "--all")
    assert item["title"].startswith("What does the bank charge") and "two euros" in item["summary"]
    main, _, rest = repo.json("promote", item["id"])["text"].partition("## Also in this work")
    assert "two euros" in main and "five days" in rest and "<https://example.com/fees>" in rest


def test_a_look_at_one_page_does_not(repo):
    converse(repo, ("What does the bank charge for a refund?", [page(repo)], FEES))
    assert repo.json("review", "--all") == []


def test_a_card_for_work_that_was_cut_short_shows_its_plan_and_says_its_title_once(repo):
    plan = "# Retry refund webhooks\n## Context\nThe bank drops one call in ten."
    approved = "ExitPlanMode", {"plan": plan}, "User has approved your plan."
    converse(repo, ("Retry refund webhooks.", [approved], ""))
    repo.run("review", "--note", "--all")
    assert "Kind: note\n\n> The bank drops one call in ten.\n" in repo.read("wiki/Memory inbox.md")


def test_a_french_note_words_a_refusal_in_french(repo):
    refusal = (
        f"{REFUSED} To tell you how to proceed, the user said:\n"
        "Never charge the customer for a refund."
    )
    converse(repo, ("Add refund fees to billing.", [("ExitPlanMode", {}, refusal)], FEES))
    repo.write(".vault-memory.toml", 'wiki = "wiki"\nlanguage = "fr"\n')
    assert "- Plan refusé" in repo.json("promote", "claude:a1", "--dry-run")["text"]

"""What `note` adds is a decision: an item of its own, which lasts."""

import pytest

CAP = "Uploads are capped at 8 MB, because the CDN drops larger requests."
CENTS = "Refunds round half to even, as the bank does."


def note(agent, words):
    agent.repo.run("note", words, env=agent.env)
    agent.shell(f'vault-memory note "{words}"')


def queued(repo):
    return {item["text"]: item for item in repo.json("review") if item["kind"] == "note"}


@pytest.fixture
def agent(repo):
    agent = repo.agent("claude", "a1")
    agent.prompt("Fix the thumbnail uploads that time out.")
    agent.edit("thumbs.py")
    note(agent, CAP)
    note(agent, CENTS)
    agent.answer("Thumbnails timed out because of the size of the files. They no longer do.")
    agent.end()
    return agent


def test_a_note_is_in_review_and_in_search_under_its_own_words(repo, agent):
    item = queued(repo)[CAP]
    assert item["title"].startswith("Uploads are capped at 8 MB") and item["as"] == "decision"
    assert item["id"].startswith("claude:a1#note-") and CAP in repo.out("show", item["id"])
    assert repo.json("search", "CDN")[0]["id"] == item["id"]


def test_a_note_is_promoted_by_itself_and_once(repo, agent):
    name = queued(repo)[CAP]["id"]
    path = repo.json("promote", name)["path"]
    assert path.startswith("wiki/Decisions/Uploads are capped")
    assert "the CDN drops larger requests" in repo.read(path) and "Refunds" not in repo.read(path)
    assert list(queued(repo)) == [CENTS] and repo.json("promote", name)["path"] == path


def test_a_dismissed_note_is_left_out_of_its_sessions_note_which_takes_the_others(repo, agent):
    repo.run("dismiss", queued(repo)[CENTS]["id"])
    promoted = repo.read(repo.json("promote", agent.id)["path"])
    assert CAP in promoted and CENTS not in promoted and not queued(repo)


def test_a_note_outlasts_the_dismissal_of_its_session_and_pruning(repo, agent):
    repo.run("dismiss", agent.id)
    repo.run("prune", "--older-than", "2099-01-01", "--yes")
    assert set(queued(repo)) == {CAP, CENTS}


def test_a_note_is_forgotten_by_itself_with_its_command_its_card_and_its_draft(repo, agent):
    name = queued(repo)[CAP]["id"]
    repo.run("review", "--note")
    repo.run("draft", name, "--as", "decision", "--title", "A cap", "--body", "The CDN drops.")
    repo.run("forget", name)
    assert not repo.holds("CDN") and "CDN" not in repo.read(repo.json("review", "--note")["path"])
    assert list(queued(repo)) == [CENTS] and "thumbnail uploads" in repo.out("show", agent.id)


def test_forgetting_a_turn_takes_the_drafts_of_its_notes(repo, agent):
    name = queued(repo)[CAP]["id"]
    repo.run("draft", name, "--as", "decision", "--title", "A cap", "--body", "The CDN drops.")
    repo.run("forget", f"{agent.id}#1")
    assert not repo.holds("CDN")


def test_a_reworded_note_keeps_its_id_and_its_review(repo, agent):
    name = queued(repo)[CAP]["id"]
    repo.run("dismiss", name)
    repo.edit(repo.note_of(agent.id), "- Uploads are capped at 8", "- Uploads are capped at 9")
    assert "9 MB" in repo.out("show", name) and list(queued(repo)) == [CENTS]


def test_a_tick_on_a_notes_card_promotes_it(repo):
    repo.run("note", CAP)
    inbox = repo.json("review", "--note")["path"]
    repo.edit(inbox, "- [ ] Promote", "- [x] Promote")
    (result,) = repo.json("review", "--apply")
    assert "the CDN drops" in repo.read(result["path"]) and repo.json("review") == []

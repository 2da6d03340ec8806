"""The feedback classifier, on prompts written for these tests."""

import pytest

from vault_tools.capture.feedback import classify, continues, gist, is_filler

CORRECTIONS = [
    "No, the invoices belong in the billing schema.",
    "no use the staging bucket",
    "That’s not what I asked for",
    "thats wrong, the limit is per account",
    "You forgot the migration.",
    "you didnt run the linter",
    "Why did you delete the fixtures?",
    "Sorry, I meant the admin router.",
    "Use a queue, not a cron job.",
    "dont wrap it in a class, just write a function",
    "Please revert that and keep the old signature.",
    "I think you misunderstood the ticket.",
    "The timeout should be in seconds, not milliseconds.",
    "No, the key is [REDACTED:token] on staging.",
    "[REDACTED:token] is wrong, read it from the vault",
    "Non, la remise s'applique avant la TVA.",
    "Ce n’est pas ce que je t’ai demandé",
    "cest pas ca, regarde le routeur",
    "t'as oublie la migration",
    "Pourquoi tu as supprimé les fixtures ?",
    "Tu t'es trompé de fichier.",
    "Je voulais dire le service de paiement.",
    "Utilise une file, pas un cron.",
]
PREFERENCES = [
    "Always run the linter before you commit.",
    "Never push to main.",
    "From now on, write dates in ISO format.",
    "dont ever mock the database",
    "I prefer small commits.",
    "We use pnpm, not npm.",
    "No, never edit generated files.",
    "Stop adding summaries to your answers.",
    "Can you please always ask before deleting a branch?",
    "In this repo we squash before merging.",
    "Désormais, écris les commits en anglais.",
    "dorenavant pas de force push",
    "N’utilise jamais de flottants pour les montants.",
    "nutilise jamais sudo",
    "Lance toujours les tests avant de pousser.",
    "Je préfère les fonctions courtes.",
    "Il ne faut jamais modifier les fichiers générés.",
]
VALIDATIONS = [
    "Perfect.",
    "That works, can you commit it?",
    "looks good to me",
    "Yes, exactly what I wanted.",
    "Splitting the module was the right call.",
    "good catch",
    "The export works perfectly now.",
    "Parfait, on garde cette version.",
    "ca marche maintenant",
    "C’est exactement ce que je voulais.",
    "Bien vu pour le cache.",
    "C'était la bonne approche.",
]
ORDINARY = [
    "",
    "ok",
    "No.",
    "no thanks",
    "No problem, go on with the next one.",
    "merci",
    "non merci",
    "Great, now add the footer.",
    "Add a preferences page.",
    "Make sure it works.",
    "If that works, open a pull request.",
    "Is this correct?",
    "it works, right?",
    "should we always retry",
    "What is wrong with this query?",
    "It doesn't work.",
    "The job always fails on Mondays.",
    "The handler is defined but never called.",
    "Never mind, open the next file.",
    "Don't forget the changelog.",
    "Check that everything looks good.",
    "Open never-push.md and fix the typo.",
    "Est-ce que ça marche ?",
    "Ça ne marche toujours pas.",
    "ca marche pas",
    "Toujours la même erreur.",
    "Vérifie que tout fonctionne parfaitement.",
    "Le bouton ne s'affiche jamais.",
    "Ajoute la table dont on a besoin.",
    "テストを実行して",
]
NOT_THE_USERS_WORDS = [
    "Explain this:\n```\nNever push to main.\n```",
    "Explain this: ```\nNever push to main.\n```",
    "Explain this:\n~~~text\nNever push to main.",
    "Explain this:\n````\n```\nNever push to main.\n```\n````",
    "> Never push to main.\nWhere does this come from?",
    'Change the banner to "Saved. Never close this tab."',
    "Mets le message « Erreur. Ne fermez jamais cet onglet. » en rouge",
    'Translate "Welcome.\nNever share your password.\nThanks" for the footer',
    "Rename `always use cache` in the menu",
    "2031-04-02 10:11:12 worker: never retry a charge",
    "npm WARN deprecated: never use this version",
    "app/db.py:40: that is wrong",
    "ValueError: you must not pass both",
    "Implement the following plan:\n\nAlways validate input.",
    "# Release skill\n\nAlways tag the commit.",
    "---\nname: release\n---\nAlways tag the commit.",
    "<system-reminder>\nNever mention this.\n</system-reminder>",
    "<task-notification>\n<result>Looks good. You forgot nothing.</result>\n</task-notification>",
    "You are a code reviewer. Never edit files.",
]


@pytest.mark.parametrize(
    ("prompt", "kind"),
    [(prompt, "correction") for prompt in CORRECTIONS]
    + [(prompt, "preference") for prompt in PREFERENCES]
    + [(prompt, "validation") for prompt in VALIDATIONS],
)
def test_feedback_is_kept_under_its_kind(prompt, kind):
    assert classify(prompt, first=False) == (kind, prompt)


@pytest.mark.parametrize("prompt", ORDINARY)
def test_requests_questions_and_bug_reports_are_ignored(prompt):
    assert classify(prompt, first=False) is None


@pytest.mark.parametrize("prompt", NOT_THE_USERS_WORDS)
def test_pasted_and_quoted_text_is_ignored(prompt):
    assert classify(prompt, first=False) is None


@pytest.mark.parametrize("prompt", CORRECTIONS + VALIDATIONS)
def test_a_first_prompt_corrects_and_validates_nothing(prompt):
    assert classify(prompt, first=True) is None


@pytest.mark.parametrize("prompt", PREFERENCES)
def test_a_first_prompt_may_state_a_preference(prompt):
    assert classify(prompt, first=True) == ("preference", prompt)


@pytest.mark.parametrize(
    ("prompt", "sentence"),
    [
        ("No. Use integer cents.", "No. Use integer cents."),
        ("No. No. Use integer cents. Then deploy.", "No. No. Use integer cents."),
        ("Non.\r\nPasse par le proxy.", "Non.\r\nPasse par le proxy."),
        ("The total is a float. That's wrong.", "The total is a float. That's wrong."),
        ("Logs go to stderr. Remember that. Now deploy.", "Logs go to stderr. Remember that."),
        ("From now on:\n- one topic per commit", "From now on:\n- one topic per commit"),
        ("Perfect. Now add the footer.", "Perfect."),
        ("Perfect. One table was the right call.", "Perfect. One table was the right call."),
        ("That's wrong.\n```\nx = 1\n```\nDeploy it.", "That's wrong."),
        ("Looks good. You forgot the index. Ship it.", "You forgot the index."),
        ("Fix it. Never log tokens, e.g. in URLs. Go.", "Never log tokens, e.g. in URLs."),
        ("```\nx = 1\n```\nNever use `eval`.", "Never use `eval`."),
        ("<ide_selection>x</ide_selection>Never use eval.", "Never use eval."),
        ("<b> tags are stale. Never use them.", "Never use them."),
        ("Voilà… İ ﬁ 🎉. Ne pousse jamais sur main.", "Ne pousse jamais sur main."),
    ],
)
def test_the_sentence_that_matters_is_returned_with_what_it_needs(prompt, sentence):
    assert classify(prompt, first=False)[1] == sentence


def test_feedback_is_found_deep_in_a_long_prompt():
    padding = "The report lists each order with its total and its date. " * 900
    found = classify(f"{padding}Never round before summing. {padding}", first=False)
    assert found == ("preference", "Never round before summing.")


@pytest.mark.parametrize(("before", "after"), [(0, 500), (500, 0), (500, 500)])
def test_an_endless_sentence_is_cut_around_the_feedback(before, after):
    prompt = "more words " * before + "from now on sign every tag" + " more words" * after
    _, sentence = classify(prompt, first=False)
    assert "from now on sign every tag" in sentence
    assert sentence in prompt
    assert len(sentence) <= 400


@pytest.mark.parametrize(
    "text",
    [
        "",
        "ok",
        "Merci !",
        "yes please",
        "go ahead",
        "continue",
        "vas-y",
        "oui, s’il te plaît",
        "thanks, that's all",
        "Thank you so much!",
        "De rien.",
        "You're welcome! Let me know if you need anything else.",
        "Avec plaisir ! N'hésite pas si tu as d'autres questions.",
        "Done.",
        "👍🏽 ❤️",
    ],
)
def test_courtesies_and_go_aheads_are_filler(text):
    assert is_filler(text)


@pytest.mark.parametrize(
    "text",
    [
        "Run the tests",
        "Fix it in b.py",
        "Tests pass now.",
        "ok, deploy",
        "continue with the refunds",
        "Done. The index was missing.",
        "Lance les tests",
        "2",
        "テストを実行して",
        "ok, запусти тесты",
    ],
)
def test_anything_with_content_is_not_filler(text):
    assert not is_filler(text)


@pytest.mark.parametrize(
    ("prompt", "expected"),
    [
        ("continue with the refunds", True),
        ("Continue the refund work", True),
        ("Hi! Let's pick up where we left off.", True),
        ("finish the CSV export", True),
        ("where were we?", True),
        ("Can you continue the migration?", True),
        ("reprends", True),
        ("Termine l'export CSV", True),
        ("on en était où ?", True),
        ("Où en étions-nous ?", True),
        ("Add a Continue button", False),
        ("Make the parser continue after an error", False),
        ("Resume uploads fail on Safari", False),
        ("Résume ce fichier", False),
        ("Résume le README", False),
        ("Le script ne termine pas", False),
        ("", False),
    ],
)
def test_an_opening_request_may_carry_on_earlier_work(prompt, expected):
    assert continues(prompt) is expected


@pytest.mark.parametrize(
    ("once", "again"),
    [
        ("Use integer cents.", "No, again: use INTEGER cents, please!"),
        ("Use integer cents.", "No. Use integer cents."),
        ("Use integer cents.", "I told you to use integer cents"),
        ("Don't mock the database", "I told you, dont mock the database."),
        ("Don’t mock the database", "Please do not mock the database"),
        ("Run the type-check", "run the type check"),
        ("Écris en français.", "Non, encore une fois, ecris en francais s'il te plaît !"),
        ("N'utilise pas sudo", "Je te l'ai déjà dit : n’utilise pas sudo"),
    ],
)
def test_feedback_said_again_has_the_same_gist(once, again):
    assert gist(once) == gist(again)


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("Use tabs, not spaces", "Use spaces, not tabs"),
        ("Mock the database", "Don't mock the database"),
        ("No mocks", "Mocks"),
        ("Always rebase", "Never rebase"),
        ("Utilise sudo", "N'utilise pas sudo"),
        ("Write it in C++", "Write it in C#"),
        ("काम", "कम"),
    ],
)
def test_different_feedback_has_a_different_gist(one, other):
    assert gist(one) != gist(other)


@pytest.mark.parametrize("sentence", ["Please!", "No, again.", "不要用浮点数", "Не надо", "é"])
def test_a_gist_is_never_empty(sentence):
    assert gist(sentence)

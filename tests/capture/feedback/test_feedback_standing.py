"""Feedback as rules: which last, whose they are, how they read, and when two are one."""

import pytest

from vault_tools.capture.feedback import REMINDER, standing, statements
from vault_tools.capture.feedback.claims import claim

LASTING = [
    ("preference", "Sorry, plain lists from now on"),
    ("preference", "Never use floats for money."),
    ("correction", "No, use integer cents, not floats."),
    ("correction", "We don't use an ORM."),
    ("correction", "Don't use mocks for the database."),
    ("correction", "No, migrations must be reversible."),
    ("correction", "I told you, the ledger is append-only."),
    ("validation", "Postgres was the right call for the queue."),
    ("preference", "Lance toujours ruff avant de pousser."),
    ("correction", "Non, on n'utilise pas de floats."),
    ("validation", "Postgres était le bon choix."),
]
SPENT = [
    ("correction", "no, the other file"),
    ("correction", "that's still broken"),
    ("correction", "No, use the other helper instead."),
    ("correction", "You forgot the import."),
    ("correction", "Revert that."),
    ("correction", "No, this should be a list."),
    ("correction", "The total is wrong, it should be 12."),
    ("correction", "Wrong: 3 - 1 = 3, should be 2"),
    ("correction", "Don't use the cache for now."),
    ("preference", "Never do that again."),
    ("preference", "Make a rule for it."),
    ("validation", "Perfect!"),
    ("validation", "That was the right call."),
    ("validation", "The export works now."),
    ("correction", "Non, l'autre fichier."),
    ("correction", "Non, c'est toujours cassé."),
    ("correction", "Non, le test échoue toujours."),
    ("preference", "Évite les logs pour l'instant."),
]
PERSONAL = [
    "Stop putting tables in your answers",
    "answer in French",
    "Sorry, plain lists from now on",
    "Don't ask me before running the tests.",
    "From now on, be more concise.",
    "Stop apologising.",
    "Réponds-moi toujours en français.",
    "Arrête de mettre des tableaux dans tes réponses.",
]
OF_THE_PROJECT = [
    "Never use floats for money.",
    "Always write commit messages in English.",
    "The API must always answer in JSON.",
    "Never put secrets in replies from the server.",
    "Use plain lists in the README.",
    "Écris toujours les messages de commit en anglais.",
]
RULES = {
    "Sorry, plain lists from now on": "Plain lists from now on",
    "No, no, please use cents.": "Use cents.",
    "Ok, and as I said, never push to main.": "Never push to main.",
    "Perfect. From now on, sign commits.": "From now on, sign commits.",
    "no always use the lock file": "Always use the lock file",
    "I told you to use pnpm.": "Use pnpm.",
    "Also, `ruff` runs first.": "`ruff` runs first.",
    "Yes, iOS builds come first.": "iOS builds come first.",
    "Désolé, en fait, pas de tableaux.": "Pas de tableaux.",
    "Non ! Écris en français.": "Écris en français.",
    "No emojis in commits.": "No emojis in commits.",
    "Stop adding comments.": "Stop adding comments.",
    "OK buttons go on the right.": "OK buttons go on the right.",
    "No, thanks.": "No, thanks.",
}
SEVERAL = [
    "«Always use tabs», «never commit to main», and «write commit messages in English.»",
    "«From now on, use pnpm», «keep functions short» and «never mock the database.»",
    "«Never use npm. Use pnpm.» «Always sign commits.» «Don't push to main.» Now add refunds.",
    "«Don't use floats for money»; «don't log card numbers.»",
    "From now on:\n- «use tabs»\n- «dates are in UTC»\n\nFix the login.",
    "Three rules:\n1. «Sign commits.»\n2. «Tests live next to the code.»\n3. «No emojis.»",
    "«Désormais, écris en anglais», «n'utilise jamais de floats» et «lance toujours ruff.»",
    "Deux règles :\n- «les dates sont en UTC»\n- «un test par bug»",
    "«Use integer cents for money, never floats.»",
    "«Never use floats, use integer cents.»",
    "«Never edit generated files, put secrets in logs or skip hooks.»",
    "«Always run the linter and keep it quiet.»",
    "«When you add an endpoint, always update the spec and always run the tests.»",
    "«In tests, never mock git and always use real files.»",
    "«From now on, never:\n- use floats»\n- use tabs",
    "«Always use tabs.» Do this:\n- write docs for the API\n- use Redis",
]
SAME = [
    ("never use floats for money", "don't use floats for money amounts"),
    ("never use floats for money", "money must not be a float"),
    ("Use pnpm, not npm.", "Sorry, use `pnpm` rather than npm"),
    ("Always run the tests before committing.", "Before you commit, run the tests."),
    ("Stop editing the vendor folder.", "Never touch the vendor directory."),
    ("Ne pousse jamais sur main.", "Il ne faut pas pousser sur main."),
]
DIFFERENT = [
    ("use tabs", "never use tabs"),
    ("no use tabs", "never use tabs"),
    ("use Postgres", "use Redis"),
    ("Use tabs, not spaces.", "Use spaces, not tabs."),
    ("Prefer tabs to spaces.", "Prefer spaces to tabs."),
    ("Don't use tabs and spaces.", "Don't use tabs, use spaces."),
    ("Lint before tests.", "Test before linting."),
    ("Views never call models.", "Models never call views."),
    ("Don't always rebase.", "Never rebase."),
    ("You don't have to write tests.", "Don't write tests."),
    ("Always use https.", "Always use http."),
    ("Never use == for ids.", "Never use === for ids."),
    ("Go for tools, Rust for servers.", "Rust for tools, Go for servers."),
    ("Never use Go.", "Never use Rust."),
    ("Always use Go for tools.", "Always use tools."),
    ("N'utilise que pnpm.", "N'utilise pas pnpm."),
    ("Mets plus de commentaires.", "Ne mets plus de commentaires."),
    ("Never hardcode paths, never.", "Always hardcode paths."),
]


def test_a_rule_outlasts_its_turn_and_a_spent_correction_does_not():
    assert [row for row in LASTING if not standing.outlasts(*row)] == []
    assert [row for row in SPENT if standing.outlasts(*row)] == []


def test_how_the_agent_talks_is_personal():
    assert [said for said in PERSONAL + OF_THE_PROJECT if standing.is_personal(said)] == PERSONAL


def test_a_rule_loses_what_only_led_up_to_it():
    assert {said: standing.as_rule(said) for said in RULES} == RULES


@pytest.mark.parametrize("marked", SEVERAL)
def test_each_rule_of_a_prompt_is_found_and_none_is_cut_from_its_scope(marked):
    expected = [piece.partition("»")[0] for piece in marked.split("«")[1:]]
    prompt = marked.replace("«", "").replace("»", "")
    assert [said for _, said in statements(prompt, first=False)] == expected


def test_a_plain_obligation_is_only_a_reminder():
    said = "Money must not be a float."
    assert statements(f"Add refunds. {said}", first=False) == [(REMINDER, said)]
    assert statements("Should money be a float?", first=False) == []


def test_wordings_share_a_claim_and_other_rules_do_not():
    def is_one(one, other):
        return claim(one) and claim(one) == claim(other)

    assert [pair for pair in SAME + DIFFERENT if is_one(*pair)] == SAME

"""Inflected words in other languages than English. The sentences are model-written."""

import unicodedata

import pytest

from vault_tools.language import stems

# Each is a note, a word as it stands there, and other forms of that word.
FORMS = {
    "ru": ("Откатил миграцию таблицы платежей.", "платежей", "платеж платёж платежами"),
    "de": ("Die Rechnungen werden jetzt gerundet.", "Rechnungen", "Rechnung"),
    "fr": ("Les clés sont générées au démarrage.", "générées", "générer genere generee génèrent"),
    "es": ("Las facturas se redondean en el servidor.", "redondean", "redondear redondeado"),
    "pt": ("Agora as migrações são aplicadas em ordem.", "aplicadas", "aplicar aplicou"),
    "it": ("Adesso i pagamenti sono salvati nella coda.", "pagamenti", "pagamento"),
    "nl": ("De betalingen worden nu opgeslagen.", "betalingen", "betaling"),
    "sv": ("Fakturorna sparas nu och skickas inte.", "Fakturorna", "faktura fakturor"),
    "pl": ("Teraz przelewy są zapisywane w kolejce.", "przelewy", "przelew przelewów"),
    "fi": ("Laskut ovat nyt tietokannassa.", "tietokannassa", "tietokannan"),
    "tr": ("Bu ödemeler artık kuyrukta ve güvende.", "ödemeler", "ödemeleri"),
    "el": ("Οι πληρωμές αποθηκεύονται τώρα.", "πληρωμές", "πληρωμή πληρωμων"),
}


def found(repo, question):
    marked = {}
    for hit in repo.json("search", question):
        marked[hit["title"]] = [hit["excerpt"][start:end] for start, end in hit["highlights"]]
    return marked


def test_a_word_is_found_and_highlighted_by_its_other_forms(repo):
    wanted = {}
    for code, (note, word, others) in FORMS.items():
        repo.write(f"wiki/{code}.md", note)
        wanted |= {other: {code: [word]} for other in others.split()}
    assert {question: found(repo, question) for question in wanted} == wanted


def test_russian_among_english_and_decomposed_letters_are_stemmed_too(repo):
    mixed = "The job that we run at night is the one for возврат платежей."
    repo.write("wiki/Mixed.md", unicodedata.normalize("NFD", mixed))
    assert list(found(repo, unicodedata.normalize("NFD", "ПЛАТЁЖ"))) == ["Mixed"]


def test_a_short_text_is_read_in_the_language_of_its_session(repo):
    repo.record("1", ("prompt", "Rechnungen exportieren"), ("answer", "Das ist jetzt auf dem Weg."))
    assert [hit["kind"] for hit in repo.json("search", "Rechnung")] == ["request"]


def test_a_question_is_searched_without_the_small_words_of_its_language(repo):
    repo.write("wiki/A.md", FORMS["de"][0])
    repo.write("wiki/B.md", "Die Kunden werden nicht gefragt.")
    assert list(found(repo, "warum werden die Rechnungen gerundet")) == ["A"]


@pytest.mark.parametrize(
    "english",
    [
        "Set the os and var fields of the de locale.",
        "Fix 3M rows in d586fe4b",
        "The café is on the corner.",
        "",
    ],
)
def test_english_has_no_other_stems(english):
    assert stems.languages_of(english) == []


def test_each_language_has_a_stemmer():
    words = {"latin": "word", "cyrillic": "слово", "greek": "λεξη", "arabic": "كلمة", "hy": "բառ"}
    for code in stems._languages():
        assert any(stems.of(word, word, code) for word in words.values()), code


def test_forgetting_takes_the_stems_out_too(repo):
    repo.record("1", ("answer", "Die Zebrastreifen werden jetzt gezeichnet."))
    assert found(repo, "Zebrastreifens") and repo.holds("zebrastreif")
    repo.run("forget", "x:1")
    assert not repo.holds("zebrastreif") and not found(repo, "Zebrastreifens")

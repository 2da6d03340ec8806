"""Languages beside one another, and those that have no file. All prompts are model-written."""

import pytest

from vault_tools.language import matching
from vault_tools.work import wording

WORK = ("prompt", "Add a walrus export to the ledger"), ("answer", "The export is written.")
REPLIES = [
    "Grazie mille, va benissimo così",
    "Perfetto, continua pure",
    "Va bene, puoi procedere",
    "Dziękuję, wygląda dobrze",
    "Świetnie, kontynuuj proszę",
    "Dank je wel, ziet er goed uit",
    "Teşekkürler, devam et lütfen",
    "Дякую, все добре, продовжуй",
    "Cảm ơn, tiếp tục đi",
    "ขอบคุณครับ ทำต่อได้เลย",
    "شكرا جزيلا، تابع من فضلك",
    "बहुत बढ़िया, आगे बढ़ो",
    "תודה רבה, נראה טוב",
]
REQUESTS = [
    "Aggiungi un export CSV",
    "Correggi il calcolo delle tasse nelle fatture",
    "Dodaj eksport faktur do pliku tekstowego",
    "Додай експорт рахунків у таблицю",
    "เพิ่มการส่งออกใบแจ้งหนี้เป็นไฟล์ตาราง",
    "أضف تصدير الفواتير إلى ملف",
    "चालान के लिए निर्यात सुविधा जोड़ें",
]


def test_a_short_reply_in_a_language_that_we_lack_does_not_stand_alone():
    assert [reply for reply in REPLIES if wording.stands_alone(reply)] == []


def test_a_request_in_a_language_that_we_lack_sets_work():
    assert [one for one in REQUESTS if not wording.sets_work(one) or wording.is_tweak(one)] == []


@pytest.mark.parametrize(
    ("prompt", "goal"),
    [
        ("どうもありがとうございました", "walrus"),
        ("Danke dir, das sieht richtig gut aus", "walrus"),
        (REPLIES[0], "walrus"),
        (REQUESTS[1], "fatture"),
    ],
)
def test_thanks_leave_the_goal_and_a_request_replaces_it(repo, prompt, goal):
    repo.record("1", *WORK, ("prompt", prompt), ("answer", "The last column is in too."))
    assert goal in repo.json("resume")["sections"]["goal"]


@pytest.mark.parametrize(
    "rule", ["Pushe niemals auf main.", "mainには絶対にプッシュしないで。", "永远不要推送到main。"]
)
def test_a_rule_in_another_language_comes_back_in_the_block(repo, rule):
    repo.record("1", *WORK, ("prompt", rule), ("answer", "Understood."))
    assert [item["kind"] for item in repo.json("list", "feedback")] == ["preference"]
    assert rule in repo.out("resume")


@pytest.mark.parametrize(
    ("sentence", "codes"),
    [
        ("Please add a retry so that the workers do not die", ["en"]),
        ("No, use the staging bucket", ["en"]),
        ("Also, was ist das für ein Fehler?", ["de"]),
        ("No arquivo de rotas, adicione o login", ["pt"]),
        ("不要なコードを削除してください", ["ja"]),
        ("请不要删除这个文件", ["zh"]),
        ("Всегда запускай the linter", ["en", "ru"]),
        ("Dziękuję bardzo", []),
    ],
)
def test_a_sentence_is_read_only_in_its_own_languages(sentence, codes):
    assert [language.code for language in matching.read(sentence).languages] == codes


def test_english_reads_borrowed_words_and_not_false_friends():
    assert wording.is_upkeep("Corrige le lint dans tous les fichiers de la branche")
    assert not wording.is_reply("No arquivo de rotas, adicione o login")
    assert not wording.adds_to_the_work("Also, jetzt bitte einen Export für die Rechnungen")

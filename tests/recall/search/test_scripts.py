"""Scripts that are written without spaces, and those whose marks are optional."""

import unicodedata

import pytest

UNSPACED = {
    "Thai": "เราต้องตรวจสอบใบแจ้งหนี้ก่อนคืนเงินให้ลูกค้า",
    "Thai weather": "วันนี้ฝนตกหนักและน้ำท่วมถนน",
    "Lao": "ພວກເຮົາຕ້ອງກວດສອບບັນຊີທຸກມື້",
    "Khmer": "យើងត្រូវពិនិត្យវិក្កយបត្រមុនពេលបង់ប្រាក់",
    "Khmer school": "កុមារទៅសាលារៀនរាល់ថ្ងៃ",
    "Burmese": "ကျွန်တော်တို့စာအုပ်ကိုဖတ်သည်",
    "Chinese": "数据库迁移之前必须备份，然后重启Redis服务。",
    "Chinese cat": "办公室的猫喜欢睡觉。",
    "Japanese": "デプロイの前にキャッシュを削除してください。",
    "Korean": "환불을 처리하기 전에 영수증을 확인합니다.",
}
# Each is (with marks, without).
MARKED = {
    "Arabic": ("كَتَبَ المُهَنْدِسُ التَّقْرِيرَ", "كتب المهندس التقرير"),
    "Arabic hamza": ("أرسل إشعار الدفع", "ارسل اشعار الدفع"),
    "Arabic stretched": ("فاتـــورة جديـدة", "فاتورة جديدة"),
    "Hebrew": ("שָׁלוֹם לַלָּקוֹחַ הֶחָדָשׁ", "שלום ללקוח החדש"),
}


def write(repo, notes):
    for title, text in notes.items():
        repo.write(f"wiki/{title}.md", f"{text}\n")


def best(repo, question):
    return next((hit["title"] for hit in repo.json("search", question)), None)


def highlighted(repo, question):
    hit = repo.json("search", question)[0]
    return [hit["excerpt"][start:end] for start, end in hit["highlights"]]


def test_a_word_is_found_in_the_middle_of_a_sentence_without_spaces(repo):
    write(repo, UNSPACED)
    questions = {
        "ใบแจ้งหนี้": "Thai", "น้ำท่วม": "Thai weather", "ບັນຊີ": "Lao",
        "វិក្កយបត្រ": "Khmer", "សាលារៀន": "Khmer school", "စာအုပ်": "Burmese",
        "备份": "Chinese", "猫": "Chinese cat", "redis": "Chinese", "怎么迁移数据库": "Chinese",
        "キャッシュ": "Japanese", "ｷｬｯｼｭ": "Japanese", "영수증": "Korean",
        unicodedata.normalize("NFD", "デプロイ"): "Japanese",
        '"必须备份"': "Chinese", '"备份必须"': None,
    }  # fmt: skip
    assert {question: best(repo, question) for question in questions} == questions


@pytest.mark.parametrize(("written", "asked"), [(0, 1), (1, 0)], ids=["marked", "bare"])
def test_optional_marks_make_no_difference(repo, written, asked):
    write(repo, {title: forms[written] for title, forms in MARKED.items()})
    questions = {forms[asked].split()[1]: title for title, forms in MARKED.items()}
    assert {question: best(repo, question) for question in questions} == questions


def test_marks_that_make_another_word_are_not_optional(repo):
    write(repo, {"Rice": "ข้าว", "News": "ข่าว", "Work": "काम", "Less": "कम"})
    found = {word: [hit["title"] for hit in repo.json("search", word)] for word in ("काम", "कम")}
    assert found == {"काम": ["Work"], "कम": ["Less"]}
    assert (best(repo, "ข้าว"), best(repo, "ข่าว")) == ("Rice", "News")


def test_the_word_is_highlighted_as_it_was_written(repo):
    write(repo, UNSPACED | {title: forms[0] for title, forms in MARKED.items()})
    assert highlighted(repo, "备份") == ["备份"]
    assert highlighted(repo, "ใบแจ้งหนี้") == ["ใบแจ้งหนี้"]
    assert highlighted(repo, "المهندس") == [MARKED["Arabic"][0].split()[1]]
    assert highlighted(repo, "שלום") == [MARKED["Hebrew"][0].split()[0]]


def test_sessions_are_searched_alike_and_the_index_follows_an_edit(repo):
    repo.record("1", ("prompt", UNSPACED["Thai"]), ("answer", MARKED["Hebrew"][0]))
    assert [hit["kind"] for hit in repo.json("search", "ลูกค้า")] == ["request"]
    assert [hit["kind"] for hit in repo.json("search", "ללקוח")] == ["report"]
    repo.edit(repo.note_of("x:1"), MARKED["Hebrew"][0], UNSPACED["Khmer"])
    assert repo.json("search", "ללקוח") == []
    assert [hit["id"] for hit in repo.json("search", "ប្រាក់")] == ["x:1#1"]

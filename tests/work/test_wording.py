"""What the words of a request or a report say by themselves, a row for each rule."""

from vault_tools.work import wording

EMPTY_WORDS = {
    "grammar": """the and but for not you your our are was were has have had can could would should
    will shall may this that these those them they their there then than too also just now here
    what which who why how when where all any both each some more other else same one two first
    second last next again yet with without from into onto about after before over back off out
    its let lets only still already anything everything nothing""",
    "courtesies": """please thanks thank yes yeah yep okay sure good great nice perfect fine well
    sounds looks seems time welcome glad help happy know""",
    "any task": """think want need like make made get got does did don doing done try going ahead
    proceed continue resume keep see check look take use run fix fixed apply implement address
    update add added change changes changed work works working finish finished thing things stuff
    point points item items option step steps phase plan issue issues problem suggested recent
    latest current file files""",
    "git": """commit commits committed push pushed pull request merge merged rebase rebased branch
    main master checkout create open new stage staged git remote origin successfully clean tree
    complete completed""",
    "French": """les des une est sont pas que qui quoi pour avec sans dans sur mais donc alors aussi
    encore tout tous cela ceci cette ces nous vous moi peux peut veux faire fais fait oui non merci
    bien parfait accord vas allez continue corrige deux plaisir terminé pousse branche""",
}
FIVE = "refunds, invoices, receipts, coupons, taxes"
SIX = f"{FIVE}, ledgers"


def wrong(result, *, yes, no):
    """The texts that get the other answer."""
    return [text for text in yes if not result(text)] + [text for text in no if result(text)]


def test_words_that_fit_any_task_are_no_subjects():
    assert not [w for words in EMPTY_WORDS.values() for w in words.split() if wording.subjects(w)]


def test_subjects_are_stems_in_any_script():
    rows = [
        ("Refunds, refunded and REFUNDING", {"refund"}),
        ("Fix the tax", {"tax"}),
        ("Dépôt", {"depot"}),
        ("go to v2, 404 or abc1234", set()),
        ("s3_key", {"s3_key"}),
        ("Добавь возвраты", {"добавь", "возвра"}),
        ("添加退款功能", {"添加退款功能", "添加", "退款", "功能"}),
        ("the " * 300 + "refunds", set()),
        ("", set()),
    ]
    assert [(text, wording.subjects(text)) for text, _ in rows] == rows


def test_a_question_asks_for_an_answer_and_not_for_work():
    openings = "What Why Which Where When Who How Is Are Does Do Did Was Will Would Should"
    french = "Pourquoi Comment Quel Quelles Est-ce Où"
    yes = [
        *(f"{word} the tax rounded?" for word in openings.split()),
        *(f"{word} la taxe est arrondie ?" for word in french.split()),
        *(f"{word} why is it slow?" for word in ("And", "So", "But", "ok", "Hmm,", "Question:")),
        "Can you explain the cache?",
        "Could you show the query?",
        "The totals are off. Why is that?",
        "Why is that? The totals are off.",
        "The totals are off.\nWhy is that?",
    ]
    no = [
        "How the tax is rounded",
        "Can you add refunds?",
        "Island ferries?",
        "Please add refunds. Is that hard?",
        "The totals are off. Why is that? The ledger is too.",
    ]
    assert not wrong(wording.is_question, yes=yes, no=no)


def test_a_reply_opens_by_pointing_back():
    words = "Yes yeah yep sure no nope oui non and but so also same still that this it hmm hmmm 2"
    yes = [*(f"{word}, in the ledger" for word in words.split()), "a + c"]
    no = ["Notes need a title", "A ledger is missing", "Say yes to cookies", "Items lack prices"]
    assert not wrong(wording.is_reply, yes=yes, no=no)


def test_a_request_stands_alone_when_it_names_enough():
    yes = ["Add partial refunds", f"Yes, {SIX}", f"Continue where we left off: {SIX}"]
    no = ["let's fix both then", "Add refunds", f"Yes, {FIVE}", "Continue with the partial refunds"]
    assert not wrong(wording.stands_alone, yes=yes, no=no)


def test_questions_and_looks_around_set_no_work():
    yes = ["Add partial refunds", "Can you add partial refunds?"]
    no = ["Do it", "How are partial refunds stored?", "Explore the codebase structure."]
    assert not wrong(wording.sets_work, yes=yes, no=no)


def test_a_chore_is_about_git_or_a_run_and_little_else():
    words = "Commit Push Rebase Merge Checkout Branch Worktree PR Run Lance"
    yes = [
        *(f"{word} partial refunds" for word in words.split()),
        f"Commit {FIVE}",
        f"Push {FIVE} to team/gift-cards",
    ]
    no = [
        "Add partial refunds",
        "Make refunds run nightly",
        "Print the commitment",
        f"Commit {SIX}",
        "Add partial refunds to all of the invoices, and commit",
    ]
    assert not wrong(wording.is_chore, yes=yes, no=no)


def test_an_addition_says_so_early():
    yes = [
        *("Also log it", "Log it as well", "Log it too.", "Log it too, please", "Log it too!"),
        *("Ajoute aussi un reçu", "Ajoute également un reçu", "Ajoute egalement un reçu"),
    ]
    no = ["Log it", "The page is too slow", f"Export {SIX} as one sheet, also by mail"]
    assert not wrong(wording.adds_to_the_work, yes=yes, no=no)


def test_a_tweak_is_a_few_words_about_something_already_named():
    new = "a an un une des add write create build implement fix ajoute écris ecris crée cree"
    known = "the this that these those it your le les la ce cette ça"
    yes = ["Remove borders", *(f"Fix {word} border" for word in known.split()), "Bigger red border"]
    no = [*(f"{word} border" for word in new.split()), "Remove the thick red border"]
    assert not wrong(wording.is_tweak, yes=yes, no=no)


def test_chatter_is_short_and_names_nothing():
    yes = ["Committed.", "Any time!", "Pushed to origin.", "Avec plaisir !", "Got it, understood."]
    no = ["Refunds work.", "Committed the ledger.", "Done. " * 20]
    assert not wrong(wording.is_chatter, yes=yes, no=no)


def test_work_that_shares_a_word_with_git_is_no_chore():
    assert not wording.is_chore("Fix the checkout page crash")
    assert wording.is_chore("Fix the merge conflicts")


def test_bad_news_is_no_chatter():
    for report in ("Not fixed yet.", "It doesn't work.", "Pas encore."):
        assert not wording.is_chatter(report)

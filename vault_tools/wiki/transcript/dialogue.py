"""Find conversations whose turns carry a speaker's label."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import chain

from vault_tools.wiki.transcript import document, pairs, talk, turns, voice
from vault_tools.wiki.transcript.page import Line, Page, plain_form
from vault_tools.wiki.transcript.pairs import Doubt, LabelledLine, Labels, Pair
from vault_tools.wiki.transcript.prefilter import may_have_speakers
from vault_tools.wiki.transcript.speakers import Label, read_label
from vault_tools.wiki.transcript.turns import Transcript, Turn

# A heading that counts the exchanges, as `## 3` or `## Turn #3`.
_COUNTER = re.compile(r"[\W_]*+(?:\w++[ -])?#?\d")
# What a template has in place of speech: `(your question)`, `{input}` or `...`.
_PLACEHOLDER = re.compile(r"\W{0,3}(?:\(.*\)|\[[^\]]*\]|\{.*\}|<[^>]*>|\.\.\.|…)\W{0,3}$")
_TAG = re.compile(r"^<(?:p|div|span)\b[^<>]*+>")
# A line of nothing but marks and tags.
_MARKUP = re.compile(r"(?:[-=_*`~#%<!> ─]|</?\w[^<>]*+>)*+$")


def find(page: Page) -> Transcript | None:
    """Return the first conversation between two labelled speakers."""
    if not may_have_speakers(page.plain):
        return None
    for labels in _label_groups(page):
        for pair, doubt in pairs.propose(labels):
            transcript = search(page, pair, doubt)
            if transcript:
                return transcript
    return None


def _label_groups(page: Page) -> list[Labels]:
    """Return the labels that could make one conversation: those of the body, or of one fence."""
    labels: Labels = []
    blocks: dict[int, Labels] = defaultdict(list)
    for at, line in enumerate(page.lines):
        label = read_label(line.text)
        if not label:
            continue
        labelled = LabelledLine(at, label)
        labels.append(labelled)
        # A fence that is itself the label holds one turn, not a conversation of its own.
        block = 0 if line.text.startswith("```") else line.block
        blocks[block].append(labelled)
    groups = list(blocks.values())
    users = [line for line in blocks[0] if line.label.kind == "user"]
    if not users or len(groups) < 2:
        return groups
    # A fence left open in one message would hide the turns after it. So the labels that are
    # marked up like the user's first one are a group too, whatever their block.
    opener = users[0]
    if opener.label.said and not turns.opens_page(page, opener.at):
        return groups
    shape = opener.label.shape
    alike = [line for line in labels if line.label.shape == shape and line.at >= opener.at]
    if page.unclosed:
        return [alike, *groups]
    return [*groups, alike]


def search(page: Page, pair: Pair, doubt: Doubt) -> Transcript | None:
    """Return the first conversation between the two speakers of `pair`."""
    # Whether the machine's label is worded as only a chat interface would: "ChatGPT said".
    sure = any(label.sure and not person for _, label, person in pair)
    runs = list(_runs(page, pair, sure))
    for run in runs:
        if turns.is_negligible(page, run[0].at, turns.total_size(run)):
            continue
        if talk.is_with_machine(page, run, doubt, sure) and _exceeds_a_quotation(page, run, sure):
            if turns.opens_page(page, runs[0][0].at):
                run = list(chain.from_iterable(runs))
            return turns.report(page, run, _is_whole(page, run, sure))
    return None


def _is_whole(page: Page, run: Sequence[Turn], sure: bool) -> bool:
    """Return whether the file holds nothing but the conversation.

    Such a file may be moved away, so any sign of a document speaks against it.
    """
    if not turns.fills_page(page, run) or document.lists_fields(page, run):
        return False
    if sure or run[0].person:
        return True
    return document.is_marked_alike(page, run) and not document.spans_sections(page, run)


def _runs(page: Page, pair: Pair, sure: bool) -> Iterator[list[Turn]]:
    """Cut the turns into runs that no author interrupts."""
    lines = page.lines
    first = pair[0]
    run = []
    if sure and not first.person:
        run = _unlabelled_opening(page, first.at)
    for (at, label, person), following in zip(pair, [*pair[1:], None], strict=True):
        end = following.at if following else _last_turn_end(page, at, first.at)
        opening = opening_words(label, lines[at + 1 : min(end, at + 4)])
        speech = _speech(label.said, lines[at + 1 : end])
        run.append(Turn(at, end, label.name, person, speech, voice.is_hasty(opening)))
        if following and following.person and not sure and _changes_subject(lines, at, end, label):
            yield run
            run = []
    yield run


def opening_words(label: Label, following: Sequence[Line]) -> str:
    """Return how a turn begins, in its own letter case."""
    texts = [label.said] + [line.text for line in following]
    for text in texts:
        if not _MARKUP.match(text):
            return _TAG.sub("", text)
    return ""


def _speech(said: str, lines: Sequence[Line]) -> str:
    """Return what a turn says, in its plain form. A template's placeholder says nothing."""
    body = [_TAG.sub("", line.plain) for line in lines if not _MARKUP.match(line.plain)]
    speech = "\n".join([plain_form(said), *body]).strip()
    if len(speech) < 200 and _PLACEHOLDER.match(speech):
        return ""
    return speech


def _unlabelled_opening(page: Page, at: int) -> list[Turn]:
    """Return the prompt before line `at` that has no label, if there is one.

    Some plugins, and a hasty selection in a browser, leave the first prompt so.
    """
    before = page.lines[page.body : at]
    speech = _speech("", before)
    if not speech or page.lines[at].block or any(map(turns.is_heading, before)):
        return []
    is_from_plugin = "::" in page.lines[at].text  # role::assistant
    is_one_question = len(before) == 1 and speech.endswith("?")
    if is_from_plugin or is_one_question:
        return [Turn(page.body, at, "", True, speech)]
    return []


def _last_turn_end(page: Page, at: int, first: int) -> int:
    """Return where the last turn ends: with the fence, comment or quote around all the turns."""
    lines = page.lines
    block = lines[at].block
    end = at + 1
    if block and block == lines[first].block:
        return page.end_of_block(block, end, len(lines))
    if first < at and all(line.quoted for line in lines[first:end]):
        return page.end_of_quotation(end, len(lines))
    return len(lines)


def _changes_subject(lines: Sequence[Line], at: int, limit: int, label: Label) -> bool:
    """Return whether an author steps in before the next question, as a guide's author does."""
    for line in lines[max(at + 1, limit - 3) : limit]:
        if line.block != lines[at].block:
            continue
        heading = turns.is_heading(line)
        framing = heading or line.text[0] == "<" or line.text.rstrip("*_").endswith((":", "："))
        if (framing or line.text.endswith("**")) and voice.names_example(line.plain[:200]):
            return True
        if heading and label.said and not _COUNTER.match(line.plain):
            return True
    return False


def _exceeds_a_quotation(page: Page, run: Sequence[Turn], sure: bool) -> bool:
    """Return whether there is more of the conversation than an author would quote."""
    first = run[0]
    last = run[-1]
    count = turns.count_turns(run)
    length = turns.total_size(run)
    example = _is_illustration(page, run, sure)
    if turns.fills_page(page, run):
        if example and not voice.names_chat(turns.header(page, first.at)):
            return length >= turns.LONGEST_QUOTATION
        return count >= 3 or length >= 80
    if sure and not example:
        shortest = 600 if count < 2 else 200
        return count >= 3 or length >= shortest
    if sure and not page.lines[first.at].block:
        return length >= 600
    if not page.lines[last.at].block:
        length = turns.total_size(run[:-1]) + _last_turn_size(page, run)
    return turns.long_enough(count, length, example)


def _is_illustration(page: Page, run: Sequence[Turn], sure: bool) -> bool:
    """Return whether the turns are an example, or an exchange that their author made up."""
    at = run[0].at
    # Authors put the lines of a made-up or recalled exchange in quotation marks.
    quoted = sum(turn.speech.startswith(('"', "“", "«")) for turn in run)
    if quoted * 2 >= len(run) and not sure and at >= page.body:
        return True
    if page.language(at) in ("yaml", "yml") and not turns.fills_page(page, run):
        return True
    # What a comment hides illustrates nothing.
    block = page.lines[at].block
    hidden = block > 0 and page.lines[block - 1].text.startswith(("<!--", "%%"))
    return not hidden and turns.is_example(page, at)


def _last_turn_size(page: Page, run: Sequence[Turn]) -> int:
    """Return the size of what surely belongs to the last turn, since nothing marks its end."""
    speech = run[-1].speech
    opening, _, rest = speech.split("\n#")[0].partition("\n")
    label = read_label(page.lines[run[-1].at].text)
    inline = bool(label and label.said)
    if voice.offers_help(rest) or (not inline and voice.sounds_like_assistant(speech[:300])):
        return turns.size(speech)
    if inline and not any("\n" in turn.speech for turn in run[:-1] if not turn.person):
        return turns.size(opening)
    return turns.size(opening + rest)

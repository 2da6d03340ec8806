"""Find conversations whose turns carry a speaker's label."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence

from vault_tools.wiki.transcript import document, talk, turns, voice
from vault_tools.wiki.transcript.cast import Cast, Doubt, LabelledLine, Labels, casts
from vault_tools.wiki.transcript.page import Line, Page, plain_form
from vault_tools.wiki.transcript.screen import may_have_speakers
from vault_tools.wiki.transcript.speakers import Label, read_label
from vault_tools.wiki.transcript.turns import Transcript, Turn

_COUNTER = re.compile(r"[\W_]*+(?:\w++[ -])?#?\d")
_PLACEHOLDER = re.compile(r"\W{0,3}(?:\(.*\)|\[[^\]]*\]|\{.*\}|<[^>]*>|\.\.\.|…)\W{0,3}$")
_TAG = re.compile(r"^<(?:p|div|span)\b[^<>]*+>")
_MARKUP = re.compile(r"(?:[-=_*`~#%<!> ─]|</?\w[^<>]*+>)*+$")


def find(page: Page) -> Transcript | None:
    if not may_have_speakers(page.plain):
        return None
    for labels in _label_groups(page):
        for cast, doubt in casts(labels):
            if transcript := search(page, cast, doubt):
                return transcript
    return None


def _label_groups(page: Page) -> list[Labels]:
    """The labels that could make one conversation: those of the body, or of one fence."""
    labels: Labels = []
    blocks: dict[int, Labels] = defaultdict(list)
    for at, line in enumerate(page.lines):
        if label := read_label(line.text):
            labels.append(LabelledLine(at, label))
            # A fence that is itself the label holds one turn, not a conversation of its own.
            blocks[0 if line.text.startswith("```") else line.block].append(labels[-1])
    groups = list(blocks.values())
    # A fence left open in one message would hide the turns after it.
    opener = next((each for each in blocks[0] if each.label.kind == "user"), None)
    if opener and len(groups) > 1 and (not opener.label.said or turns.opens_page(page, opener.at)):
        shape = opener.label.shape
        alike = [each for each in labels if each.label.shape == shape and each.at >= opener.at]
        groups.insert(0 if page.unclosed else len(groups), alike)
    return groups


def search(page: Page, cast: Cast, doubt: Doubt) -> Transcript | None:
    """Return the first conversation between the two speakers of `cast`."""
    sure = any(label.sure and not person for _, label, person in cast)  # "ChatGPT said"
    runs = list(_runs(page, cast, sure))
    for run in runs:
        if turns.is_trifling(page, run[0].at, turns.total_size(run)):
            continue
        if talk.is_with_machine(page, run, doubt, sure) and _outgrows_a_quotation(page, run, sure):
            if turns.opens_page(page, runs[0][0].at):
                run = [turn for each in runs for turn in each]
            return turns.report(page, run, _is_whole(page, run, sure))
    return None


def _is_whole(page: Page, run: Sequence[Turn], sure: bool) -> bool:
    """A whole transcript may be moved away, so any sign of a document speaks against it."""
    if not turns.fills_page(page, run) or document.lists_fields(page, run):
        return False
    if sure or run[0].person:
        return True
    return document.is_marked_alike(page, run) and not document.spans_sections(page, run)


def _runs(page: Page, cast: Cast, sure: bool) -> Iterator[list[Turn]]:
    """Cut the turns into runs that no author interrupts."""
    lines, first = page.lines, cast[0]
    run = _unlabelled_opening(page, first.at) if sure and not first.person else []
    for (at, label, person), following in zip(cast, [*cast[1:], None], strict=True):
        end = following.at if following else _last_turn_end(page, at, first.at)
        opening = opening_words(label, lines[at + 1 : min(end, at + 4)])
        speech = _speech(label.said, lines[at + 1 : end])
        run.append(Turn(at, end, label.name, person, speech, voice.is_hasty(opening)))
        if following and following.person and not sure and _changes_subject(lines, at, end, label):
            yield run
            run = []
    yield run


def opening_words(label: Label, following: Sequence[Line]) -> str:
    """How a turn begins, in its own letter case."""
    texts = (label.said, *(line.text for line in following))
    return next((_TAG.sub("", text) for text in texts if not _MARKUP.match(text)), "")


def _speech(said: str, lines: Sequence[Line]) -> str:
    body = [_TAG.sub("", line.plain) for line in lines if not _MARKUP.match(line.plain)]
    speech = "\n".join([plain_form(said), *body]).strip()
    return "" if len(speech) < 200 and _PLACEHOLDER.match(speech) else speech


def _unlabelled_opening(page: Page, at: int) -> list[Turn]:
    """Some plugins, and a hasty selection in a browser, leave the first prompt without a label."""
    before = page.lines[page.body : at]
    speech = _speech("", before)
    if not speech or page.lines[at].block or any(map(turns.is_heading, before)):
        return []
    prompt = "::" in page.lines[at].text or (len(before) == 1 and speech.endswith("?"))
    return [Turn(page.body, at, "", True, speech)] if prompt else []


def _last_turn_end(page: Page, at: int, first: int) -> int:
    """The last turn ends with the fence, comment or quote around the whole conversation."""
    lines = page.lines
    block = lines[at].block
    later = range(at + 1, len(lines))
    if block and block == lines[first].block:
        return next((index for index in later if lines[index].block != block), len(lines))
    if first < at and all(line.quoted for line in lines[first : at + 1]):
        return next((index for index in later if not lines[index].quoted), len(lines))
    return len(lines)


def _changes_subject(lines: Sequence[Line], at: int, limit: int, label: Label) -> bool:
    """Whether an author steps in before the next question, as between a guide's examples."""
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


def _outgrows_a_quotation(page: Page, run: Sequence[Turn], sure: bool) -> bool:
    """Whether there is more of the conversation than an author would quote to make a point."""
    first, last = run[0], run[-1]
    count, length = turns.switches(run), turns.total_size(run)
    example = _is_illustration(page, run, sure)
    if turns.fills_page(page, run):
        if example and not voice.names_chat(turns.header(page, first.at)):
            return length >= turns.LONGEST_QUOTATION
        return count >= 3 or length >= 80
    if sure and not example:
        return count >= 3 or length >= (600 if count < 2 else 200)
    if sure and not page.lines[first.at].block:
        return length >= 600
    if not page.lines[last.at].block:
        length = turns.total_size(run[:-1]) + _last_turn_size(page, run)
    return turns.long_enough(count, length, example)


def _is_illustration(page: Page, run: Sequence[Turn], sure: bool) -> bool:
    at = run[0].at
    # Authors put the lines of a made-up or recalled exchange in quotation marks.
    recited = sum(turn.speech.startswith(('"', "“", "«")) for turn in run) * 2 >= len(run)
    if recited and not sure and at >= page.body:
        return True
    if page.language(at) in ("yaml", "yml") and not turns.fills_page(page, run):
        return True
    # What a comment hides illustrates nothing.
    block = page.lines[at].block
    hidden = block > 0 and page.lines[block - 1].text.startswith(("<!--", "%%"))
    return not hidden and turns.is_example(page, at)


def _last_turn_size(page: Page, run: Sequence[Turn]) -> int:
    """Nothing marks where a pasted reply stops, so count only what is surely part of it."""
    speech = run[-1].speech
    opening, _, rest = speech.split("\n#")[0].partition("\n")
    label = read_label(page.lines[run[-1].at].text)
    inline = bool(label and label.said)
    if voice.offers(rest) or (not inline and voice.assists(speech[:300])):
        return turns.size(speech)
    if inline and not any("\n" in turn.speech for turn in run[:-1] if not turn.person):
        return turns.size(opening)
    return turns.size(opening + rest)

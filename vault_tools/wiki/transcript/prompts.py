"""Find chats that set off only the prompts, by the gap between hasty typing and polished replies.

A FAQ's questions are well formed and stand alone, unlike what people type at a machine.
"""

import re
from collections import defaultdict
from itertools import pairwise

from vault_tools.wiki.transcript import turns, voice
from vault_tools.wiki.transcript.page import Line, Page
from vault_tools.wiki.transcript.screen import may_have_prompts, names_machine
from vault_tools.wiki.transcript.turns import Transcript, Turn

# Markup that sets a whole line apart, or a shell's prompt.
_SETS_OFF = re.compile(
    r"#{1,6} |\*\*(?=.*\*\*$)|\[![\w-]+\][+-]? |(?:<s>)?\[INST\] "
    r"|[^\s\w`*|<\[(-]{1,3} |\S[^>]{0,40}?[\w\])] ?[>❯›»]{1,3} "
)
_SENTENCE = re.compile(r"\W{0,4}[^\W\da-z].{10,}[.:!?。]")
_FEWEST_PROMPTS = 3

_Marked = list[tuple[int, str]]  # the index of each line, and its words without the mark


def find(page: Page) -> Transcript | None:
    if not may_have_prompts(page):
        return None
    for (block, mark), marked in _lines_by_mark(page).items():
        run = _exchanges(page, marked, block, mark)
        if not run or not _is_with_machine(page, run, mark):
            continue
        if turns.long_enough(len(run), turns.total_size(run), turns.is_example(page, run[0].at)):
            numbers = [page.lines[turn.at].number for turn in run if turn.person]
            what = f"{len(numbers)} prompts, each followed by its reply"
            return turns.cite(what, numbers, turns.fills_page(page, run))
    return None


def _lines_by_mark(page: Page) -> dict[tuple[int, str], _Marked]:
    """The lines that could be prompts, by their block and the mark that sets them off."""
    marked: dict[tuple[int, str], _Marked] = defaultdict(list)
    for at, line in enumerate(page.lines):
        match = _SETS_OFF.match(line.text)
        mark = re.sub(r"\d+|<s>", "", match[0]) if match else ""
        if line.quoted:
            mark = f">{mark}"
        said = line.text[match.end() if match else 0 :].strip("*_\"' ")
        # With no mark at all, a prompt is a hasty line that does not continue a sentence.
        bare = not mark and _is_jotted(said) and not page.lines[at - 1].text[-1].isalpha()
        if (mark or bare) and len(said.split()) > 1:
            marked[line.block, mark].append((at, said))
    return marked


def _is_jotted(said: str) -> bool:
    """A tutorial's paragraphs begin with "Now" too, but are long and well formed."""
    polished = len(said) > 100 and said[0].isupper() and said.endswith((".", ":"))
    return not polished and voice.is_hasty(said)


def _exchanges(page: Page, marked: _Marked, block: int, mark: str) -> list[Turn]:
    """Prompts and replies in turn, if enough of the marked lines are prompts that get a reply."""
    if len(marked) < _FEWEST_PROMPTS:
        return []
    shell = _is_shell_prompt(mark)
    if not shell and sum(voice.is_hasty(said) for _, said in marked) < 2:
        return []
    typed = [(at, said) for at, said in marked if voice.is_hasty(said) or voice.asks(said.lower())]
    run = []
    for (at, said), (end, _) in pairwise([*typed, (len(page.lines), "")]):
        reply = [line for line in page.lines[at + 1 : end] if not block or line.block == block]
        run += _exchange(at, said, reply, shell)
    answered = len(run) // 2
    return run if answered >= max(_FEWEST_PROMPTS, 0.45 * len(marked), 0.75 * len(typed)) else []


def _is_shell_prompt(mark: str) -> bool:
    return len(mark) > 3 and mark.endswith(("> ", "❯ ", "› ")) and mark[0] not in "<>"


def _exchange(at: int, said: str, reply: list[Line], shell: bool) -> list[Turn]:
    """A prompt and its reply, if the reply starts on the same line or with a proper sentence."""
    said, _, inline = said.partition("[/INST]")
    if not inline and not any(_SENTENCE.match(line.text) for line in reply[:3]):
        return []
    speech = "\n".join([inline.lower(), *(line.plain for line in reply)])
    return [
        Turn(at, at + 1, "", True, said.lower(), hasty=shell or voice.is_hasty(said)),
        Turn(at + 1, at + 1 + len(reply), "", False, speech),
    ]


def _is_with_machine(page: Page, run: list[Turn], mark: str) -> bool:
    """Whether a machine is named nearby, or the replies sound like one."""
    if not turns.is_uneven(run):
        return False
    lines, first = page.lines, run[0].at
    around = [*lines[max(first - 8, 0) : first + 1], *lines[:12], *lines[-6:]]
    nearby = "\n".join(line.plain for line in around)
    if voice.names_people(nearby):
        return False
    if mark != ">" and not any(voice.asks(turn.speech) for turn in run if turn.person):
        return False
    assisting = sum(voice.assists(turn.speech) for turn in run if not turn.person)
    return names_machine(nearby) or assisting >= (1 if mark else 2)

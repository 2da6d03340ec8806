"""Find chats that name no speaker, and set off only the prompts.

Either the page's header announces a chat, or hasty prompts alternate with polished replies. A
FAQ's questions are well formed and stand alone, unlike what people type at a machine.
"""

import re
from collections import defaultdict
from itertools import pairwise

from vault_tools.wiki.transcript import turns, voice
from vault_tools.wiki.transcript.page import Line, Page, plain_text
from vault_tools.wiki.transcript.prefilter import announces_chat, may_have_prompts, names_machine
from vault_tools.wiki.transcript.turns import Transcript, Turn

# Markup that sets a whole line apart.
_MARKS = (
    "#{1,6} ",  # a heading
    r"\*\*(?=.*\*\*$)",  # bold
    r"\[![\w-]+\][+-]? ",  # a callout
    r"(?:<s>)?\[INST\] ",  # Llama's and Mistral's template
    r"[^\s\w`*|<\[(-]{1,3} ",  # a glyph, as `❯ `
    r"\S[^>]{0,40}?[\w\])] ?[>❯›»]{1,3} ",  # a shell's prompt, as `llm> `
)
_MARK = re.compile("|".join(_MARKS))
# `## Turn 3` or `### 💬 Message #3`
_NUMBERED = re.compile(r"#{1,6} \W{0,4}(?:chat|turn|message|prompt|exchange|round)[ -]#?\d+$")
# A capital, some words and a closing mark.
_SENTENCE = re.compile(r"\W{0,4}[^\W\da-z].{10,}[.:!?。]")
_FEWEST_PROMPTS = 3

_Marked = list[tuple[int, str]]  # the index of each line, and its words without the mark


def find_under_header(page: Page) -> Transcript | None:
    """Find prompts set off as quotations or headings, under a header that announces a chat."""
    if not announces_chat(page.plain) or not voice.names_chat(turns.header(page, 25)):
        return None
    lines = page.lines
    numbered = []
    answered = []
    for at in range(page.body, len(lines) - 1):
        line = lines[at]
        following = lines[at + 1]
        if line.block:
            continue
        if _NUMBERED.match(line.plain) and following.quoted:
            numbered.append(at)
        elif _is_answered_prompt(line, following):
            answered.append(at)
    prompts = max(numbered, answered, key=len)
    if len(prompts) < 2:
        return None
    run = []
    for at, end in pairwise([*prompts, len(lines)]):
        run.append(Turn(at, end, "", False, plain_text(lines[at:end])))
    what = f"{len(prompts)} prompts, each with its reply, under a chat's header"
    return turns.cite(what, [lines[at].number for at in prompts], turns.fills_page(page, run))


def _is_answered_prompt(line: Line, following: Line) -> bool:
    is_set_off = line.quoted or turns.is_heading(line)
    if not is_set_off or following.quoted:
        return False
    return voice.asks(line.plain[:300]) and voice.sounds_like_assistant(following.plain[:300])


def find_hasty(page: Page) -> Transcript | None:
    """Find hastily typed prompts that bear the same mark, each followed by a polished reply."""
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
    """Return the lines that could be prompts, by their block and the mark that sets them off."""
    marked: dict[tuple[int, str], _Marked] = defaultdict(list)
    for at, line in enumerate(page.lines):
        match = _MARK.match(line.text)
        written_mark = match[0] if match else ""
        said = line.text[len(written_mark) :].strip("*_\"' ")
        mark = re.sub(r"\d+|<s>", "", written_mark) if written_mark else ""
        if line.quoted:
            mark = f">{mark}"
        # With no mark at all, a prompt is a hasty line that does not continue a sentence.
        bare = not mark and _is_hasty_paragraph(said) and not page.lines[at - 1].text[-1].isalpha()
        if (mark or bare) and len(said.split()) > 1:
            marked[line.block, mark].append((at, said))
    return marked


def _is_hasty_paragraph(said: str) -> bool:
    """Return whether a line is hasty. A tutorial's "Now…" is not, being long and well formed."""
    polished = len(said) > 100 and said[0].isupper() and said.endswith((".", ":"))
    return not polished and voice.is_hasty(said)


def _exchanges(page: Page, marked: _Marked, block: int, mark: str) -> list[Turn]:
    """Return prompts and replies in turn, if enough marked lines are prompts with a reply."""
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
    needed = max(_FEWEST_PROMPTS, 0.45 * len(marked), 0.75 * len(typed))
    return run if answered >= needed else []


def _is_shell_prompt(mark: str) -> bool:
    return len(mark) > 3 and mark.endswith(("> ", "❯ ", "› ")) and mark[0] not in "<>"


def _exchange(at: int, said: str, reply: list[Line], shell: bool) -> list[Turn]:
    """Return a prompt and its reply, if that starts on the same line or with a full sentence."""
    said, _, inline = said.partition("[/INST]")
    if not inline and not any(_SENTENCE.match(line.text) for line in reply[:3]):
        return []
    speech = "\n".join([inline.lower(), *(line.plain for line in reply)])
    return [
        Turn(at, at + 1, "", True, said.lower(), hasty=shell or voice.is_hasty(said)),
        Turn(at + 1, at + 1 + len(reply), "", False, speech),
    ]


def _is_with_machine(page: Page, run: list[Turn], mark: str) -> bool:
    """Return whether a machine is named nearby, or the replies sound like one."""
    if not turns.is_uneven(run):
        return False
    lines = page.lines
    first = run[0].at
    nearby = plain_text(lines[max(first - 8, 0) : first + 1] + lines[:12] + lines[-6:])
    if voice.names_people(nearby):
        return False
    if mark != ">" and not any(voice.asks(turn.speech) for turn in run if turn.person):
        return False
    assisting = sum(voice.sounds_like_assistant(turn.speech) for turn in run if not turn.person)
    needed = 1 if mark else 2
    return names_machine(nearby) or assisting >= needed

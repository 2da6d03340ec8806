"""The person's own words in a prompt: not a client's wrappers, and not a template.

Most clients expand a custom command into a plain prompt, and hosts put a preamble before each one.
Nothing marks either. So a template is any long text that has opened several sessions alike.

To know one again, a session's first prompt is stored with a checksum of each redacted sentence.
Those go wherever its event goes. The cache only names the journals to look in, and holds no text.
"""

import re
from collections import Counter
from collections.abc import Collection, Iterator

from vault_tools.capture import events, prose
from vault_tools.capture.events import Event
from vault_tools.language import condense
from vault_tools.runtimes import typed
from vault_tools.system import files, state
from vault_tools.vault import Vault

TEMPLATE_CHARS = 200  # A shorter text may be a person's habit, however often they type it.
EARLIER_SESSIONS = 2  # With only one, the prompt may be a second try at the same request.
SHARE_OF_USES = 0.75  # A sentence that fewer of a template's uses hold was added to it.
TELLING_CHARS = 24  # Fewer, such as an issue's number, make no sense without the template.
KEPT_OPENINGS = 50
MAX_SENTENCES = 1000  # That are remembered of a prompt, and again of its template.
_OPENING_BYTES = 32_768  # Enough of a journal to hold its first prompt.
_CACHE = "cache/openings.json"
_DATE_OR_TIME = r"\d{4}-\d\d-\d\d\S*|\d\d?:\d\d(?::\d\d)?"  # A host fills these in.


class Words:
    """A redacted prompt, in two parts. It is no NamedTuple, which spares each prompt `typing`."""

    earlier_uses: tuple[Event, ...] = ()  # Prompts that were stored before the template was known.
    novel = ""  # Where `own` differs from an earlier prompt that is much like it.

    def __init__(self, own: str, template: str = "") -> None:
        self.own = own
        self.template = template

    @property
    def request(self) -> str:
        """What is kept as the request. If the person added little, it quotes the template too."""
        kept = prose.request(self.own)
        if any(sentence not in kept for sentence in _sentences(self.novel)):
            # If the rest turns out to be a template, these are the words that must still be there.
            room = prose.REQUEST_CHARS - len(self.novel) - 1
            kept = f"{condense.request(self.own, room)}\n{self.novel}"
        if not self.template or len(kept) >= TELLING_CHARS:
            return kept
        rows = [kept] if kept else []
        for row in prose.request(self.template).split("\n"):
            if row.strip():
                rows.append(f"> {row}")
        return "\n".join(rows)[: prose.REQUEST_CHARS]

    def template_sums(self) -> str:
        """Return the checksums of the template's sentences, as they stand here and earlier.

        An earlier use was shortened, so it may hold a mere piece of a sentence.
        """
        pieces = []
        for use in self.earlier_uses:
            for stored in (use.text, *(said for _, said in use.statements)):
                pieces += [one for one in _sentences(stored) if _bare(one) in self.template]
        return sums("\n".join([self.template, *pieces]))


def of(vault: Vault, prompt: str, leave: str = "") -> Words:
    """Return a new prompt's words. `own` is empty if the person typed none of them.

    It writes nothing. For a long prompt it reads the start of at most KEPT_OPENINGS journals.
    If the prompt is recorded already, `leave` names its journal: it is no earlier use of itself.
    """
    whole = prose.whole(vault, typed.own_words(prompt))
    if len(whole) < TEMPLATE_CHARS:
        return Words(whole)
    openings = list(_openings(vault, leave))
    left = {_sum(sentence): len(sentence) for sentence in _sentences(whole)}
    of_template: set[str] = set()
    earlier_uses = []
    while True:  # A command's template may stand inside a host's preamble.
        alike = [one for one in openings if _is_long(left, _every_sum(one))]
        common = _template_of(alike, left)
        if not _is_long(left, common):
            break
        of_template |= common
        earlier_uses += [one for one in alike if common.intersection(one.sums.split())]
        left = {checksum: size for checksum, size in left.items() if checksum not in common}
    words = parted(whole, of_template)
    novel = parted(words.own, _every_sum(alike[-1])).own if alike else ""
    if len(novel) > prose.REQUEST_CHARS // 2:
        novel = condense.request(novel, prose.REQUEST_CHARS // 2)
    words.earlier_uses = tuple(dict.fromkeys(earlier_uses))
    words.novel = novel
    return words


def _every_sum(opening: Event) -> set[str]:
    return {*opening.sums.split(), *opening.template.split()}


def _is_long(sizes: dict[str, int], checksums: set[str]) -> bool:
    """Return whether some of a prompt's sentences, given all their sizes, could be a template."""
    return sum(sizes.get(checksum, 0) for checksum in checksums) >= TEMPLATE_CHARS


def _template_of(alike: list[Event], sizes: dict[str, int]) -> set[str]:
    """Return those of a prompt's sentences that nearly all of some earlier prompts hold.

    A template that is known already does not grow by what a person often adds to it.
    """
    uses: Counter[str] = Counter()
    known: set[str] = set()
    for opening in alike:
        uses.update(_every_sum(opening))
        known.update(opening.template.split())
    common = {checksum for checksum in sizes if uses[checksum] >= SHARE_OF_USES * len(alike)}
    if _is_long(sizes, common & known):
        return common & known
    return common if len(alike) >= EARLIER_SESSIONS else set()


# Sentences and their checksums


def sums(content: str) -> str:
    """Return the checksums of a text's sentences, as an event holds them."""
    distinct = dict.fromkeys(map(_sum, _sentences(content)))
    return " ".join(list(distinct)[:MAX_SENTENCES])


def parted(content: str, of_template: Collection[str]) -> Words:
    """Part a text into the sentences that have some checksums, and the person's own."""
    if not of_template:
        return Words(content)
    others = {_sum(sentence) for sentence in _sentences(content)}.difference(of_template)
    return Words(_only(content, others), _only(content, of_template))


def _sentences(content: str) -> Iterator[str]:
    """Yield the sentences that hold a letter or a digit."""
    for row in content.split("\n"):
        for sentence in condense.sentences(row):
            if any(map(str.isalnum, sentence)):
                yield sentence


def _bare(sentence: str) -> str:
    return sentence.strip(f"{condense.GAP} ")


def _sum(sentence: str) -> str:
    if any(map(str.isdigit, sentence)):  # The pattern is slow to compile.
        sentence = re.sub(_DATE_OR_TIME, "", sentence)
    return events.checksum(" ".join(_bare(sentence).split()))


def _only(content: str, checksums: Collection[str]) -> str:
    """Return the sentences with some checksums, and the fences and empty lines between them."""
    rows: list[str] = []
    between: list[str] = []  # The lines with no sentence, since the last line that had one.
    follows_a_kept_row = True
    for row in content.split("\n"):
        sentences = list(_sentences(row))
        if not sentences:
            between.append(row)
            continue
        kept = [sentence for sentence in sentences if _sum(sentence) in checksums]
        if kept:
            rows += between if follows_a_kept_row else [""]
            rows.append(row if kept == sentences else " ".join(kept))
        follows_a_kept_row = bool(kept)
        between = []
    if follows_a_kept_row:
        rows += between
    return "\n".join(rows).strip()


# The latest sessions that opened with a long prompt


def remember(vault: Vault, journal: str) -> None:
    """Note that the journal with this name opens with a long prompt. The caller holds its lock."""
    path = vault.private(_CACHE)
    others = [name for name in state.load(path, []) if name != journal]
    state.save(path, [*others, journal][-KEPT_OPENINGS:])


def _openings(vault: Vault, leave: str) -> Iterator[Event]:
    """Yield those prompts, less any that have been forgotten since."""
    for name in state.load(vault.private(_CACHE), [])[-KEPT_OPENINGS:]:
        if name != leave and (opening := first_prompt(vault, str(name))):
            yield opening


def first_prompt(vault: Vault, journal: str) -> Event | None:
    """Return the prompt that opens the journal with this name, if it has its checksums."""
    start = files.read(vault.private(f"journal/{journal}.jsonl"), _OPENING_BYTES)
    for line in start.split(b"\n"):
        if b'"sums":' in line or b'"template":' in line:
            return events.decode(line)
    return None

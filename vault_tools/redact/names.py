"""Telling a name in code from a generated string: both mix cases and digits, but one has words."""

import re

# A word of a name, as in `parse`, `HTTP` and `Header`.
WORD = r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])"
# The letters that commonly follow each letter in the words of identifiers: a third of all pairs.
_FOLLOWERS = {
    "a": "bcdgilmnprstuvy", "b": "aeilorsu", "c": "acehiklmortuv", "d": "adeilorsu",
    "e": "acdefgilmnpqrstvwxy", "f": "aefilortu", "g": "aeinoru", "h": "aeior",
    "i": "abcdefglmnoprstvxz", "j": "es", "k": "ei", "l": "adeilostuy", "m": "abeimopsu",
    "n": "acdefginostuv", "o": "abcdfiklmnoprstuvw", "p": "aeiloprstu", "q": "u",
    "r": "acdegilmnorstuvy", "s": "acehiklopstuy", "t": "acehiloprstuy", "u": "abceilmnprst",
    "v": "aei", "w": "aeior", "x": "pt", "y": "p", "z": "e",
}  # fmt: skip
# Nearly every long identifier scores this much, and fewer than one random string in a thousand.
_WORDS_SCORE = 6
# A part that is this long and scores this little is generated, whatever words stand around it.
_LONG_PART, _GENERATED_SCORE = 16, -4
_LONG_NAME = 20
# Nearly every short identifier scores this much, and about one short random string in a hundred.
_SHORT_WORDS_SCORE = 2
# Few random strings have no digit, and many names with an acronym have none.
_SHORT_LETTERS_SCORE = -1
_TESTS = {
    "prefix": r"(?:[Tt]est|Benchmark|Example|Fuzz)s?[A-Z_/.].*",
    "suffix": r"\w+(?:Tests?|Spec|_test|_spec)\b.*",
}
_TYPES = {
    "sized": r"(?:Big)?(?:U?[Ii]nt|Float|Base|Sha|Aes|Utf|OAuth|Ed|X)\d{1,5}(?:[A-Z][a-z]+)+",
    "by its last word": r"(?:[A-Z][a-z]+)+(?:Str|String|Bytes|Buffer|Array|Type|Field|Like)",
    "primitive": r"(?:u?int|float|varchar|bytes)(?:8|16|32|64|128|256)(?:_t)?",
}
_TEST = "|".join(_TESTS.values())
_TYPE = "|".join(_TYPES.values())


def reads_as_words(value: str, least: int = _WORDS_SCORE) -> bool:
    parts = re.split(r"[\W_]+", value[:200])
    total = len(parts) - 1.0  # Each separator speaks for a name.
    for part in parts:
        score = _score(part)
        if len(part) >= _LONG_PART and score <= _GENERATED_SCORE:
            return False
        total += score
    return total >= least


def reads_as_short_name(value: str) -> bool:
    """Return whether a value has words, if too few for `reads_as_words`, as `utf8Decoder` has."""
    has_digit = any(map(str.isdigit, value))
    return reads_as_words(value, _SHORT_WORDS_SCORE if has_digit else _SHORT_LETTERS_SCORE)


def _score(part: str) -> float:
    """Common pairs of letters less rare ones, and less half a point for each word begun."""
    score = 0.0
    for word in re.findall(WORD, part):
        weight = 0.5 if word.isupper() else 1  # Acronyms follow the spelling of words less.
        followers = None
        for letter in word.lower():
            if followers is None:
                score -= 0.5
            elif letter in followers:
                score += weight
            else:
                score -= weight
            followers = _FOLLOWERS[letter]
    return score


def is_long_name(value: str) -> bool:
    """Longer than the passwords that people make of words, and spelled as code is."""
    if len(value) < _LONG_NAME or not re.fullmatch(r"[&*!(]*[A-Za-z_][\w.:/#$()-]*", value):
        return False
    is_one_word = value.isalnum() and value.islower()
    return not is_one_word and reads_as_words(value)


def is_test(value: str) -> bool:
    return bool(re.fullmatch(_TEST, value))


def is_type(value: str) -> bool:
    """`Uint8Array`, `SecretBytes`, `uint32_t`."""
    return len(value) <= 40 and bool(re.fullmatch(_TYPE, value.lstrip("*&")))

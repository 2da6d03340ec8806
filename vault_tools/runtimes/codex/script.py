"""The tool calls in the JavaScript that Codex's `exec` tool runs.

Nothing is run. Models write these scripts in a few plain ways, so an argument is worked out only if
it is made of literals, constants, and the items of a literal list in a loop. Any other is None.
"""

import re
from collections.abc import Iterator

Names = dict[str, object]

MAX_CHARS = 1_000_000
_TOKEN = re.compile(
    r"//[^\n]*|/\*.*?(?:\*/|\Z)"
    r"""|"(?:[^"\\\n]|\\.)*+"?|'(?:[^'\\\n]|\\.)*+'?|`(?:[^`\\]|\\.)*+`?"""
    r"|[\w$]+|=>|\S",
    re.DOTALL,
)
_ESCAPE = r"\\(u\{[0-9a-fA-F]{1,5}\}|u[0-9a-fA-F]{4}|x[0-9a-fA-F]{2}|.)"
_ESCAPED = {"n": "\n", "t": "\t", "r": "\r", "b": "\b", "f": "\f", "v": "\v", "\n": ""}
_QUOTES = ("'", '"', "`")
_OPENING = ("(", "[", "{")
_CLOSING = (")", "]", "}", "")  # The last stands for the script's end.
_DECLARING = ("const", "let", "var")


def calls(source: str) -> Iterator[tuple[str, object]]:
    """Yield the name and the argument of each tool call in a script, in the order written."""
    tokens = _tokens(source[:MAX_CHARS])
    constants: Names = {}
    rounds: list[Names] = []  # The variables of the latest loop, for each time round.
    for at, token in enumerate(tokens):
        following = tokens[at + 1 : at + 4]
        if token in _DECLARING and following[1:2] == ["="]:
            constants[following[0]] = _Parser(tokens, at + 3, constants).value()
        elif token == "tools" and following[::2] == [".", "("]:
            for argument in _arguments(tokens, at + 4, constants, rounds):
                yield following[1], argument
        elif token in ("for", "[") or token in constants:
            rounds = _Parser(tokens, at, constants).loop() or rounds


def _tokens(source: str) -> list[str]:
    return [token for token in _TOKEN.findall(source) if not token.startswith(("//", "/*"))]


def _arguments(tokens: list[str], at: int, constants: Names, rounds: list[Names]) -> list[object]:
    """Return a call's argument, or one for each round of the latest loop if it depends on that."""
    arguments = [_Parser(tokens, at, constants | names).value() for names in rounds]
    outside_the_loop = _Parser(tokens, at, constants).value()
    if all(argument == outside_the_loop for argument in arguments):
        return [outside_the_loop]
    return arguments


class _Parser:
    """Reads one expression, or the head of one loop, from a place among a script's tokens."""

    def __init__(self, tokens: list[str], at: int, names: Names) -> None:
        self.tokens = tokens
        self.at = at
        self.names = names

    def value(self) -> object:
        """Return the value of a term, or of several strings that are added together."""
        value = self._term()
        while self._take("+"):
            added = self._term()
            is_text = isinstance(value, str) and isinstance(added, str)
            value = f"{value}{added}"[:MAX_CHARS] if is_text else None
        if self._peek() in ("?", "(", "."):  # It is computed in some other way.
            return None
        return value

    def loop(self) -> list[Names]:
        """Return the variables of each round, if `for (const x of LIST)` or `LIST.map(` is here."""
        if self._take("for", "("):
            self._next()  # It is `const` or `let`.
            variables = self._variables()
            items = self.value() if self._take("of") else None
        else:
            items = self._term()
            if not (self._take(".", "map", "(") or self._take(".", "forEach", "(")):
                return []
            self._take("async")
            self._take("(")
            variables = self._variables()
        if not isinstance(items, list):
            return []
        return [_bound(variables, item) for item in items]

    def _variables(self) -> list[str]:
        """Return the tokens of a loop's variable: a name, or names after their opening bracket."""
        variables = [self._next()]
        if variables[0] in _OPENING:
            while (token := self._next()) not in _CLOSING:
                if token != ",":
                    variables.append(token)
        return variables

    def _term(self) -> object:
        value = self._literal_or_name()
        while True:
            if isinstance(value, list) and self._take(".", "join", "("):
                separator = str(self.value())
                self._take(")")
                value = separator.join(map(_as_text, value))[:MAX_CHARS]
            elif isinstance(value, dict) and self._take("."):
                value = value.get(self._next())
            elif isinstance(value, list) and self._take("["):
                value = dict(enumerate(value)).get(_index(self.value()))
                self._take("]")
            else:
                return value

    def _literal_or_name(self) -> object:
        if self._take("String", ".", "raw"):
            return self._next()[1:-1]
        if self._peek() in (*_CLOSING, "(", ","):
            return None
        token = self._next()
        if token == "[":
            return [self.value() for _ in self._entries()]
        if token == "{":
            return dict(self._field() for _ in self._entries())
        if token.startswith(_QUOTES):
            return self._string(token)
        if token.isdecimal():
            return int(token[:18])
        return self.names.get(token)

    def _entries(self) -> Iterator[None]:
        """Stop at the start of each entry of a list or an object, and end past its bracket."""
        while self._peek() not in _CLOSING:
            yield
            self._skip_rest_of_entry()
            self._take(",")
        self._next()

    def _field(self) -> tuple[str, object]:
        key = self._peek().strip("'\"")
        if self._take(self._peek(), ":"):
            return key, self.value()
        return key, self.names.get(key)  # As in `{cmd, workdir}`.

    def _skip_rest_of_entry(self) -> None:
        depth = 0
        while self._peek() and (depth or self._peek() not in (*_CLOSING, ",")):
            token = self._next()
            if token in _OPENING:
                depth += 1
            elif token in _CLOSING:
                depth -= 1

    def _string(self, token: str) -> str:
        def replacement(part: re.Match[str]) -> str:
            if part[1]:
                return _unescaped(part[1])
            return _as_text(_Parser(_tokens(part[2]), 0, self.names).value())

        pattern = rf"{_ESCAPE}|\$\{{([^{{}}]*)\}}" if token[0] == "`" else _ESCAPE
        return re.sub(pattern, replacement, token[1:-1], flags=re.DOTALL)[:MAX_CHARS]

    def _peek(self) -> str:
        return self.tokens[self.at] if self.at < len(self.tokens) else ""

    def _next(self) -> str:
        token = self._peek()
        self.at += 1
        return token

    def _take(self, *wanted: str) -> bool:
        """Move past some tokens if they come next, and return whether they did."""
        if tuple(self.tokens[self.at : self.at + len(wanted)]) != wanted:
            return False
        self.at += len(wanted)
        return True


def _bound(variables: list[str], item: object) -> Names:
    """Return the values that a loop's variables take from one item."""
    first, *names = variables
    if first == "[" and isinstance(item, list):
        return dict(zip(names, item, strict=False))
    if first == "{" and isinstance(item, dict):
        return {name: item.get(name) for name in names}
    return {first: item}


def _index(value: object) -> int:
    return value if isinstance(value, int) else -1


def _as_text(value: object) -> str:
    return str(value) if isinstance(value, str | int) else "…"


def _unescaped(escape: str) -> str:
    """Return the character for what follows a backslash."""
    if len(escape) > 1:
        return chr(int(escape[1:].strip("{}"), 16))
    return _ESCAPED.get(escape, escape)

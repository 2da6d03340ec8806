"""Secrets that something beside them announces: a name, a flag, a header or a sentence."""

import re
from collections.abc import Iterator

from vault_tools.redact import prose
from vault_tools.redact.rule import Rule, matches
from vault_tools.redact.values import MARKER, Span, is_mixed, is_random, is_reference

# How the name of a secret ends. A short name must be a whole word: `bypass` is no password.
_PASSWORDS = ("password", "passwd", "passphrase", "passcode", "pwd", "requirepass", "motdepasse")
_SHORT_PASSWORDS = ("pass", "pw", "mdp", "passe", "pin", "psk", "storepass", "keypass", "sshpass")
_TOKENS = ("token", "apikey", "secretkey", "accesskey", "privatekey", "credential", "credentials")
# Names of things that are often public, so their value must look generated.
_WEAK = (
    "key", "auth", "sig", "signature", "jwt", "pat", "sessionid", "sessid", "cookie", "jeton",
    "creds",
)  # fmt: skip
_TRIGGERS = ("pass", "pw", "mdp", "pin", "psk", "secret", "cred", "token", *_WEAK)
# Words that may follow such a name, as in `PASSWORD_PROD`.
_QUALIFIERS = """
prod production staging stage dev test live old new value raw plain base hex string str data
"""
# Words that make the key or token after them no secret, as in `cache_key`.
_HARMLESS = """
cache primary foreign public pub sort partition idempotency object row routing lock translation
page next continuation pagination site publishable host dedup dedupe
"""
# Names that are also everyday words, so their value must look like a password.
_EVERYDAY_NAMES = ("pass", "pin", "passe")
_FOLDER_VARIABLES = ("PWD", "OLDPWD")

_VALUE = (
    r"""(?:[bruf@]?(?P<quote>\\?["'`])"""
    r"""(?P<quoted>(?:\\[^"'\n]|(?<!\\)\\["'](?=\w)|[^\n]){1,400}?)(?P=quote)"""
    r"""|\\?["']?(?P<bare>(?:[^\s"'`\\]|\\[^nrt"'\s])++))"""
)
# What joins a name to its value.
_JOINS = {
    "assignment": (
        r"""\\?["']?\]?\**[ \t\xa0]{0,40}"""  # The name's closing quote, bracket or bold.
        r"(?::[ \w\[\]|&]{2,24}= ?|:=|=>|\?=|=(?!=)|:(?!:))\**"
    ),
    "next argument": r"""\\?["'] ?,(?= ?\\?["'])""",
    "call": r"""\((?=\\?["'])""",
    "XML element": ">",
    "XML attribute": r"""\\?["']? value=""",
    "YAML name and value": r"(?:\n|\\n)[ ]{1,40}value:",
    "space": r"[ \t]",
}
_JOIN = "(?P<join>" + "|".join(_JOINS.values()) + r")[ \t\xa0]{0,40}"

_ARGS = r" (?:[^\n|;&]{0,300}? )?"
_USER_FLAG = r"""(?:-[a-zA-Z]{0,4}[uU]|-a|--(?:proxy-)?user|--auth)[ =]?["']?[\w.@$-]{0,80}"""
# Syntaxes where position alone marks the password. The pattern ends where the password begins.
_POSITIONS = {
    "MySQL": Rule(("mysql", "mariadb"), r"\b(?:mysql|mariadb)[\w-]{0,9}" + _ARGS + r"-p(?=\S)"),
    "7-Zip and RAR": Rule(("7z", "rar "), rf"\b(?:7z[az]?|unrar|rar){_ARGS}-p(?=\S)"),
    "sshpass": Rule(("sshpass",), r"\bsshpass -p ?"),
    "small -p": Rule(("login", "mongo"), rf"\b(?:login|mongo[a-z]*+){_ARGS}-p "),
    "capital -P": Rule(
        ("sqlcmd", "zip", "bcp", "mosquitto", "ipmitool"),
        rf"\b(?:sqlcmd|(?:un)?zip|bcp|mosquitto_[ps]ub|ipmitool){_ARGS}-P ?",
    ),
    "Redis": Rule(("redis-cli",), rf"\bredis-cli{_ARGS}(?:-a|AUTH) "),
    "LDAP": Rule(("ldap",), rf"\bldap[a-z]++{_ARGS}-w "),
    "user and password in one flag": Rule(
        ("curl", "wget", "http ", "https ", "smbclient"),
        rf"\b(?:curl|wget|https?|smbclient){_ARGS}{_USER_FLAG}[:%](?!//)",
    ),
    "htpasswd": Rule(("htpasswd",), r"\bhtpasswd -\w{0,4}b\w{0,4} (?:[^\s-]\S{0,200} ){1,2}"),
    "SQL user": Rule(("identified",), r"(?i:\bidentified (?:with \w{1,40} )?by )(?=\\?[\"'])"),
    "PowerShell": Rule(("securestring",), r"(?i:ConvertTo-SecureString (?:-String )?)"),
    "user and password in code": Rule(
        ("auth", "login("),
        r"""(?i:auth ?[=:] ?|Auth|\.login)[(\[]\\?["'][^"'\n]{1,80}["'], ?(?=\\?["'])""",
    ),
    "chpasswd": Rule(
        ("chpasswd",), r"""\becho ["']?\w{1,40}:(?=[^\n|]{1,200}\|[ a-z]{0,9}chpasswd)"""
    ),
    "piped to standard input": Rule(
        ("stdin", "sudo -s"),
        r"\b(?:echo|printf) (?:-n )?(?=[^\n|]{1,200}\|[^\n|]{0,200}(?:-stdin|sudo -S))",
    ),
}
# Database addresses that are no URL. The group is the password.
_ADDRESSES = {
    "Go": Rule(("@tcp(",), r"""\w:([^\s:"']{3,200})@tcp\("""),
    "Oracle": Rule(
        ("sqlplus", "sqlldr", "expdp", "impdp"),
        r"""\b(?:sqlplus|sqlldr|expdp|impdp) (?:-\w{1,9} ){0,3}(?:userid=)?["']?\w{1,40}/"""
        r"""["']?([^\s@"']{3,200})""",
    ),
}
_AUTHORIZATION = Rule(
    ("bearer", "authorization"),
    r"""(?i)(?:authorization[\\"'\]]{0,3} ?[:=,] ?[\\"']{0,2}(?:[a-z-]{3,12} )?|\bbearer )"""
    r"([\w.~+/=:|-]{8,})",
)
_COOKIE = Rule(("cookie",), r"""(?i)cookie["']?[: ] ?["']?([^\n"']{1,4000})""")


def find(text: str) -> Iterator[Span]:
    lower = text.lower()
    yield from _urls(text)
    yield from _addresses(text, lower)
    yield from _assignments(text, lower)
    yield from _authorizations(text, lower)
    yield from _cookies(text, lower)
    yield from _positions(text, lower)
    yield from prose.find(text, lower)


def _urls(text: str) -> Iterator[Span]:
    if "://" not in text or "@" not in text:
        return
    for match in re.finditer(r"""://([^\s:/@"']{0,200})(?::([^\s"']{1,300}))?@(?=[\w\[$])""", text):
        user, password = match.groups("")
        is_port = re.match(r"\d+/", password)  # As in `http://host:8080/@scope`.
        if password and not is_port and not is_reference(password, quoted=True):
            yield *match.span(2), "password"
        if is_random(user, 20):
            yield *match.span(1), "token"


def _addresses(text: str, lower: str) -> Iterator[Span]:
    for match in matches(_ADDRESSES.values(), text, lower):
        if not is_reference(match[1], quoted=True):
            yield *match.span(1), "password"


def _authorizations(text: str, lower: str) -> Iterator[Span]:
    for match in matches([_AUTHORIZATION], text, lower):
        value = match[1].rstrip(".")
        if not is_reference(value, quoted=True) and (is_mixed(value) or is_random(value, 8)):
            yield match.start(1), match.start(1) + len(value), "token"


def _cookies(text: str, lower: str) -> Iterator[Span]:
    for header in matches([_COOKIE], text, lower):
        for match in re.finditer(r"=([\w%.:+/=|-]{12,})", header[1]):
            if is_random(match[1], 12, rate=0.1):
                yield header.start(1) + match.start(1), header.start(1) + match.end(1), "token"


def _positions(text: str, lower: str) -> Iterator[Span]:
    for match in matches(_POSITIONS.values(), text, lower):
        start, value, quoted = _value(text, match.end())
        if value and value[0] != "-" and not is_reference(value, quoted=quoted):
            yield start, start + len(value), "password"


def _assignments(text: str, lower: str) -> Iterator[Span]:
    if not any(trigger in lower for trigger in _TRIGGERS):
        return
    for name, kind, joined in _secret_names(text):
        start, value, quoted = _value(text, joined.end())
        if not value or is_reference(value, quoted=quoted):
            continue
        end = start + len(value)
        sign = joined["join"].strip()  # Empty where only a space follows the name.
        if kind == "key":
            secret = _is_key(name, sign, value)
        elif kind == "token":
            secret = _stands_out(value) and len(value) >= (8 if sign else 16)
        elif sign or name.startswith("-") or quoted:
            secret = _is_password(name, joined["join"], value, quoted, after=text[end : end + 1])
        else:  # Perhaps only two words of a sentence.
            secret = _stands_out(value)
        if secret:
            yield start, end, kind


def _secret_names(text: str) -> Iterator[tuple[str, str, re.Match[str]]]:
    """Each name that promises a secret, the kind it promises, and what joins it to a value."""
    has_trigger = re.compile("|".join(_TRIGGERS)).search
    for word in re.finditer(r"[\w.-]+", text):
        name, (start, end) = word[0], word.span()
        if len(name) > 100 or not has_trigger(name.lower()):
            continue
        kind = _kind(name)
        if not kind or text.endswith(MARKER, 0, start):
            continue
        if text.endswith(":", 0, start) and text.startswith(":", end):
            continue  # One field of a resource name, as in `arn:aws:…:secret:name`.
        if text.startswith(">", end) and not text.endswith("<", 0, start):
            continue  # A closing tag or a redirection.
        if joined := re.compile(_JOIN).match(text, end):
            yield name, kind, joined


def _value(text: str, position: int) -> tuple[int, str, bool]:
    """(start, value, was it in quotes) for the value that begins at a position."""
    match = re.compile(_VALUE).match(text, position, position + 2000)
    if not match:
        return position, "", False
    if match["quoted"]:
        return match.start("quoted"), match["quoted"], True
    next_field_or_tag = r"[&;,](?=[\w ]+=)|</"
    value = re.split(next_field_or_tag, match["bare"])[0]
    return match.start("bare"), value.rstrip(".,;)]}>"), False


def _kind(name: str) -> str:
    """What a name promises: a password, secret, token or key; or nothing."""
    words = [word.lower() for word in re.findall(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])", name)]
    while len(words) > 1 and words[-1] in _QUALIFIERS.split():
        words.pop()
    last = words[-1] if words else ""
    french = words[:1] == ["mdp"] or words[:3] == ["mot", "de", "passe"]  # The noun comes first.
    if french or last.endswith(_PASSWORDS) or last in _SHORT_PASSWORDS:
        return "" if name in _FOLDER_VARIABLES else "password"
    if last.endswith("secret") or words[-2:] == ["secret", "key"]:
        return "secret"
    if set(words[-3:-1]) & set(_HARMLESS.split()):
        return ""
    if last.endswith(_TOKENS) or "".join(words[-2:]) in _TOKENS or words[-2:] == ["secret", "id"]:
        return "token"
    return "key" if last.endswith(_WEAK) else ""


def _stands_out(value: str) -> bool:
    return " " not in value and (is_random(value, 12) or is_mixed(value))


def _is_key(name: str, sign: str, value: str) -> bool:
    """Most keys are those of maps, files and rows."""
    is_file = re.search(r"\.[a-z]{2,4}$", value)
    if len(value) < 16 or is_file:
        return False
    is_uuid = len(value) == 36 and value.count("-") == 4
    if is_uuid and not name.isupper():  # An id, except in an environment variable.
        return False
    if name.lower() == "key" and value.lower() == value and sign != "=":  # `key: <digest>`
        return False
    return is_random(max(re.split("[/:. ]", value), key=len), 12)


def _is_password(name: str, join: str, value: str, quoted: bool, after: str) -> bool:
    """Even a plain word is a password where only a literal can stand."""
    if len(value) < 3 or value[0] == "-" or not any(map(str.isalnum, value)):
        return False
    if value.isdigit():
        return len(value) >= 4
    if " " in value:  # A passphrase, unless it reads as a label or a message.
        return join.strip() not in ("", "(") and value.islower() and "pass" not in value
    is_argument = join.strip().endswith((",", "("))
    if is_argument or name.lower() in _EVERYDAY_NAMES:
        return is_mixed(value)
    if quoted or is_mixed(value):
        names_a_secret = re.fullmatch(r"(?i)[a-z_.-]*(password|secret)s?[a-z_.-]*", value)
        return not names_a_secret
    return _is_literal_word(name, join, value, after)


def _is_literal_word(name: str, join: str, value: str, after: str) -> bool:
    """A plain word without quotes may also be a variable, a type or the start of a sentence."""
    if value.lower() in name.lower():  # `db_passwd=passwd`
        return False
    if join == "=" or name.startswith("-"):
        return after not in (",", ")")  # Not a keyword argument.
    ends_line = after in ("", "\n", '"', "\\")
    return ":" in join and ends_line and not value.istitle()

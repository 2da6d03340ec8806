"""Secrets that something beside them announces: a name, a flag, a header or a sentence."""

import re
from collections.abc import Iterator

from vault_tools.redact import codes, labels, records
from vault_tools.redact.spans import MARKER, Rule, Span, contains_any, lower_case
from vault_tools.redact.values import is_long_name, is_mixed, is_random, is_reference

# A command's other arguments, as far as the flag that holds the password.
_ARGS = r" ++(?:[^ \n|;&]++ ++){0,40}?"
# `-u admin`, `--user=admin` or `--auth "admin`.
_USER_FLAG = r"""(?:-[a-zA-Z]{0,4}[uU]|-a|--(?:proxy-)?user|--auth)[ =]?["']?[\w.@$-]{0,80}"""
# Syntaxes where position alone marks the password. The pattern ends where the password begins.
_POSITIONS = {
    # mysql -u root -p…
    "MySQL": Rule(("mysql", "mariadb"), r"\b(?:mysql|mariadb)[\w-]{0,9}" + _ARGS + r"-p(?=\S)"),
    # 7z x a.7z -p…
    "7-Zip and RAR": Rule(("7z", "rar "), rf"\b(?:7z[az]?|unrar|rar){_ARGS}-p(?=\S)"),
    "sshpass": Rule(("sshpass",), r"\bsshpass -p ?"),
    # docker login -u me -p …
    "small -p": Rule(("login", "mongo"), rf"\b(?:login|mongo[a-z]*+){_ARGS}-p "),
    # sqlcmd -U sa -P …
    "capital -P": Rule(
        ("sqlcmd", "zip", "bcp", "mosquitto", "ipmitool"),
        rf"\b(?:sqlcmd|(?:un)?zip|bcp|mosquitto_[ps]ub|ipmitool){_ARGS}-P ?",
    ),
    "Redis": Rule(("redis-cli",), rf"\bredis-cli{_ARGS}(?:-a|AUTH) "),
    "LDAP": Rule(("ldap",), rf"\bldap[a-z]++{_ARGS}-w "),
    # curl -u admin:…
    "user and password in one flag": Rule(
        ("curl", "wget", "http ", "https ", "smbclient"),
        rf"\b(?:curl|wget|https?|smbclient){_ARGS}{_USER_FLAG}[:%](?!//)",
    ),
    # htpasswd -b .htpasswd admin …
    "htpasswd": Rule(("htpasswd",), r"\bhtpasswd -\w{0,4}b\w{0,4} (?:[^\s-]\S{0,200} ){1,2}"),
    # CREATE USER app IDENTIFIED BY '…'
    "SQL user": Rule(("identified",), r"(?i:\bidentified (?:with \w{1,40} )?by )(?=\\?[\"'])"),
    "PowerShell": Rule(("securestring",), r"(?i:ConvertTo-SecureString (?:-String )?)"),
    # auth=("admin", "…") or smtp.login("admin", "…")
    "user and password in code": Rule(
        ("auth", "login("),
        r"""(?i:auth ?[=:] ?|Auth|\.login)[(\[]\\?["'][^"'\n]{1,80}["'], ?(?=\\?["'])""",
    ),
    # echo admin:… | sudo chpasswd
    "chpasswd": Rule(
        ("chpasswd",), r"""\becho ["']?\w{1,40}:(?=[^\n|]{1,200}\|[ a-z]{0,9}chpasswd)"""
    ),
    # echo … | docker login --password-stdin
    "piped to standard input": Rule(
        ("stdin", "sudo -s"),
        r"\b(?:echo|printf) (?:-n )?(?=[^\n|]{1,200}\|[^\n|]{0,200}(?:-stdin|sudo -S))",
    ),
}
# Database addresses that are no URL. The group is the password.
_ADDRESSES = {
    # app:…@tcp(db:3306)/shop
    "Go": Rule(("@tcp(",), r"""\w:([^\s:"']{3,200})@tcp\("""),
    # sqlplus scott/…@db
    "Oracle": Rule(
        ("sqlplus", "sqlldr", "expdp", "impdp"),
        r"""\b(?:sqlplus|sqlldr|expdp|impdp) (?:-\w{1,9} ){0,3}(?:userid=)?["']?\w{1,40}/"""
        r"""["']?([^\s@"']{3,200})""",
    ),
}
# `Authorization: Basic …`, `"authorization": "…"` or `Bearer …`. The group is the token.
_AUTHORIZATION = Rule(
    ("bearer", "authorization"),
    r"""(?i)(?:authorization[\\"'\]]{0,3} ?[:=,] ?[\\"']{0,2}(?:[a-z-]{3,12} )?|\bbearer )"""
    r"([\w.~+/=:|-]{8,})",
)
# `Cookie: a=…; b=…`. The group is the header's value.
_COOKIE = Rule(("cookie",), r"""(?i)cookie["']?[: ] ?["']?([^\n"']{1,4000})""")
# `://user:password@host` or `://token@host`. The groups are the user and the password.
_URL_LOGIN = r"""://([^\s:/@"']{0,200})(?::([^\s"']{1,300}))?@(?=[\w\[$])"""
# A part of every noun in `prose.py`.
_PROSE_TRIGGERS = (
    "pass", "pw", "mdp", "phrase", "pin", "code ", "cred", "identifiant", "login", "log in",
    "sign in", "connecte", "token", "jeton", "secret", "key", "clé", "cle",
)  # fmt: skip
# A part of every noun and name in `languages.py`, apart from the English ones that they borrow.
_FOREIGN_TRIGGERS = (
    "passwort", "passwö", "passwoe", "passwo\u0308", "paßw", "kennw", "zugangsdaten",
    "anmeldedaten", "contrase", "clave", "credenci", "senha", "palavra", "la password",
    "come password", "parol", "chiave", "credenzi", "парол", "кодовое", "логин",
)  # fmt: skip
# A borrowed noun needs one of these verbs too, so that English alone never loads those rules.
_BORROWED_TRIGGERS = ("pass", "pw")
_FOREIGN_VERBS = (
    " ist ", " lautet", " es ", " é ", " è ", " e\u0301 ", " e\u0300 ", " e' ", " это ",
)  # fmt: skip


def find(text: str) -> Iterator[Span]:
    """Yield the secrets that something beside them announces.

    The larger finders are imported only for a text that holds one of their trigger words.
    """
    lower = lower_case(text)
    yield from _urls(text)
    yield from _addresses(text, lower)
    assigned: list[Span] = []
    if contains_any(lower, labels.TRIGGERS):
        from vault_tools.redact import assignments

        assigned = list(assignments.find(text, lower))
    yield from assigned
    yield from _authorizations(text, lower)
    yield from _cookies(text, lower)
    yield from _positions(text, lower)
    yield from records.find(text, lower)
    yield from codes.find(text, lower)
    if contains_any(lower, _PROSE_TRIGGERS):
        from vault_tools.redact import prose

        yield from prose.find(text, lower, {start for start, _, _ in assigned})
    if _may_be_foreign(lower):
        from vault_tools.redact import foreign

        yield from foreign.find(text, lower)


def _may_be_foreign(lower: str) -> bool:
    """Return whether the text may announce a password in a language of `languages.py`."""
    if contains_any(lower, _FOREIGN_TRIGGERS):
        return True
    return contains_any(lower, _BORROWED_TRIGGERS) and contains_any(lower, _FOREIGN_VERBS)


def _urls(text: str) -> Iterator[Span]:
    if "://" not in text or "@" not in text:
        return
    for match in re.finditer(_URL_LOGIN, text):
        user, password = match.groups("")
        is_port = re.match(r"\d+/", password)  # As in `http://host:8080/@scope`.
        if password and not is_port and not is_reference(password, quoted=True):
            yield *match.span(2), "password"
        if is_random(user, 20) and not is_reference(user, quoted=True):
            yield *match.span(1), "token"


def _addresses(text: str, lower: str) -> Iterator[Span]:
    for rule in _ADDRESSES.values():
        for match in rule.matches(text, lower):
            if not is_reference(match[1], quoted=True):
                yield *match.span(1), "password"


def _authorizations(text: str, lower: str) -> Iterator[Span]:
    for match in _AUTHORIZATION.matches(text, lower):
        value = match[1].rstrip(".")
        if not (is_mixed(value) or is_random(value, 8)) or is_reference(value, quoted=True):
            continue
        if "bearer" in match[0].lower() or not is_long_name(value):
            yield match.start(1), match.start(1) + len(value), "token"


def _cookies(text: str, lower: str) -> Iterator[Span]:
    for header in _COOKIE.matches(text, lower):
        for match in re.finditer(r"=([\w%.:+/=|-]{12,})", header[1]):
            if is_random(match[1], 12, rate=0.1):
                yield header.start(1) + match.start(1), header.start(1) + match.end(1), "token"


def _positions(text: str, lower: str) -> Iterator[Span]:
    """Yield the passwords that only their position in a command or a call marks."""
    for rule in _POSITIONS.values():
        redacted_to = 0
        for match in rule.matches(text, lower):
            if match.end() < redacted_to or text.startswith(MARKER, match.end()):
                continue
            from vault_tools.redact import assignments

            start, value, quoted = assignments.value_at(text, match.end())
            if value and value[0] != "-" and not is_reference(value, quoted=quoted):
                redacted_to = assignments.end_of_value(text, start, value, quoted=quoted)
                yield start, redacted_to, "password"

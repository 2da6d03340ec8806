"""The words that announce a password in German, Spanish, Portuguese, Italian and Russian.

This module is loaded only for a text that holds one of the foreign triggers in `named.py`, so a
new noun or name needs a trigger there.
"""


class Language:
    """The words of one language, in small letters.

    A tuple holds patterns, which have to allow for missing and decomposed accents. A string holds
    words, which match with any accents or none.
    """

    # The nouns that announce a password.
    nouns: tuple[str, ...] = ()
    # Those that may also end a compound, as in "Datenbankpasswort".
    glued_nouns: tuple[str, ...] = ()
    # Those that have other meanings too, so the value must look like a password.
    vague_nouns: tuple[str, ...] = ()
    # Those that announce a user's name and a password.
    logins: tuple[str, ...] = ()
    # The nouns as a variable, a field or a flag spells them. Glued nouns need no repeating.
    names: tuple[str, ...] = ()
    vague_names: tuple[str, ...] = ()
    # What links a password to the noun after it, as in "use … as the password".
    back_links: tuple[str, ...] = ()
    articles: tuple[str, ...] = ()
    # Which password a name means, as in `SENHA_BANCO`.
    owners = ""
    # The verbs between a noun and its password. One of a single letter must keep its accent.
    copulas = ""
    # The verbs that only ever give a wording, so that even a plain word after them is the password.
    naming_verbs = ""
    # Words that stand before a password, as "to" does in "change it to", and before much else.
    weak_links = ""
    # The words that may stand between a verb and the password, as in "is now".
    adverbs = ""
    # The words before what a password is for, kept in or made with, as in "for Windows11".
    before_names = ""
    # Words that stand where a password would, in a form or a message, and how others like them end.
    ordinary = ""
    endings = ""


class German(Language):
    glued_nouns = (r"(?:pass|paß|kenn)w(?:ort(?:e?s)?|(?:ö|o[e\u0308]?)rter)",)
    logins = ("zugangsdaten", "anmeldedaten")
    back_links = ("als", "ist", "lautet")
    articles = ("das", "[md]ein", "unser", "neues?")
    owners = "datenbank benutzer wlan neu alt"
    copulas = "ist war sind wäre bleibt"
    naming_verbs = "lautet lautete lauten heißt"
    weak_links = "auf zu"
    adverbs = "jetzt nun übrigens einfach wieder immer noch aktuell wie folgt"
    before_names = """
    für fuer von vom des der dem den im in mit per via über unter bei beim aus durch seit nach
    benutzer benutzers nutzer user oder
    """
    ordinary = """
    falsch leer kurz lang schwach stark sicher unsicher korrekt inkorrekt pflicht pflichtfeld
    vergessen abgelaufen eingeben ändern zurücksetzen wiederholen bestätigen anzeigen fehlt
    unbekannt gesetzt geändert gespeichert unverändert verschlüsselt kein keins keines nicht nein
    bitte siehe folgendermaßen anders gleich ungültig erforderlich
    """
    endings = "ig lich isch bar iert los haft"


class Spanish(Language):
    nouns = (r"contrase(?:ñ|n[\u0303iy]?)as?", "clave (?:de acceso|secreta|del? (?:la )?wi-?fi)")
    vague_nouns = (
        r"(?<!palabra )(?<!punto )clave(?! (?:primaria|for|externa|ajena|p(?:ú|u\u0301?)blica))",
    )
    logins = ("credenciales",)
    names = (r"contrase(?:ñ|n[\u0303iy]?)a",)
    vague_names = ("(?<!palabra)(?<!palabra[ _-])clave",)
    back_links = ("como", "es")
    articles = ("la", "[mt][iu]", "nueva")
    owners = "bd usuario servidor correo nueva actual acceso secreta"
    copulas = "es era será sería son fue queda quedó"
    weak_links = "a por"
    adverbs = "ahora esta simplemente siempre"
    before_names = "de del para en con desde mediante usando usuario o"
    ordinary = """
    correcta incorrecta corta larga débil fuerte segura insegura vacía nueva misma distinta igual
    errónea ninguna oculta secreta opcional obligatoria obligatorio requerida requerido inválida
    cambiar olvidé ingrese introduce introduzca escribe confirmar mínimo
    """
    endings = "ada ida oria aria iva ble ente"


class Portuguese(Language):
    nouns = ("senhas?", "palavras?[ -]passe")
    logins = ("credenciais",)
    names = ("senha", "palavra[_-]?passe")
    back_links = ("como", r"(?:é|e\u0301)")
    articles = ("a", "minha", "sua", "nova")
    owners = "bd banco usuário utilizador servidor nova atual padrão"
    copulas = "é eh era será seria são foi fica ficou"
    weak_links = "e para pra"
    adverbs = "agora essa esta sempre"
    before_names = "de do da dos das no na em com para pelo pela via usando usuário utilizador ou"
    ordinary = """
    correta incorreta curta longa fraca forte segura insegura vazia nova mesma igual nenhuma oculta
    secreta opcional obrigatória obrigatório inválida alterar esqueci digite informe confirme
    confirmar mínimo não
    """
    endings = "ada ida ória ária iva vel ente"


class Italian(Language):
    nouns = (
        "(?:(?<=la )|(?<=come ))password",
        "parola (?:d' ?ordine|segreta)",
        "chiave d(?:i |')accesso",
    )
    vague_nouns = ("parola chiave",)
    logins = ("credenziali",)
    names = ("parola[_-]?d[_-]?ordine",)
    back_links = ("come", r"(?:è|e[\u0300'])")
    articles = ("la", "mia", "tua", "nuova")
    owners = "utente nuova"
    copulas = "è e' era sarà sara' sarebbe sono diventa"
    weak_links = "e in"
    adverbs = "ora adesso questa sempre"
    before_names = """
    di del della dello dei per in su sul nel nella con da dal tramite usando utente dell'utente
    l'utente
    """
    ordinary = """
    corretta errata sbagliata scaduta corta lunga debole forte sicura vuota nuova stessa uguale
    diversa nessuna richiesta segreta valida obbligatoria obbligatorio inserisci conferma non
    """
    endings = "ata uta oria aria iva bile ente"


class Russian(Language):
    nouns = (
        r"парол(?:ями|ях|ям|ем|ей|еи\u0306|[ьяюеи])",
        "парольн(?:ая|ую|ой) фраз(?:ой|[ауы])",
        "кодовое слово",
    )
    logins = ("логин(?:ом)?",)
    names = ("пароль", "parol")
    back_links = ("как", "в качестве", "это")
    articles = ("мой", "твой", "наш", "новый", "нового")
    owners = "бд базы админа пользователя сервера"
    copulas = "это был будет такой следующий стал"
    weak_links = "на"
    adverbs = "теперь сейчас вот просто"
    before_names = "от для к в во из с со через по при у пользователя или"
    ordinary = """
    не нет пуст пусто неверен неверный обязателен задан изменён скрыт истёк требуется отсутствует
    введите забыли секрет
    """
    endings = "ый ий ой ое ая но ть тся ите"


class Borrowed(Language):
    """The English words that all of these languages use, as in "el password es"."""

    nouns = ("password", "passphrase", "pass", "pwd?")
    owners = "db admin root user server wifi smtp mail"


LANGUAGES = (German, Spanish, Portuguese, Italian, Russian)

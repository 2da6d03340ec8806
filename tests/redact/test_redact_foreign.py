"""Passwords announced in German, Spanish, Portuguese, Italian and Russian."""

import re
import subprocess
import sys
import unicodedata

import pytest
from made_up_secrets import assert_kept, assert_redacted

from vault_tools.redact import languages, named

PASSWORD = "wombat7-quokka9"
NOUNS = [
    "Passwort", "Kennwort", "Paßwort", "Passworts", "Passwörter", "Passwoerter",
    "Datenbankpasswort", "WLAN-Passwort", "contraseña", "contrasena", "contrasenia", "clave",
    "clave de acceso", "senha",
    "palavra-passe", "palavra passe", "la password", "parola d'ordine", "parola d’ordine",
    "parola chiave", "chiave di accesso", "пароль", "пароля", "паролем", "пароли", "паролей",
    "парольная фраза", "кодовое слово",
]  # fmt: skip
LOGINS = ["Zugangsdaten", "Anmeldedaten", "credenciales", "credenciais", "credenziali", "логин"]
NAMES = [
    "DB_PASSWORT", "adminKennwort", "datenbankpasswort", "passwort_db", "CONTRASEÑA",
    "db.contrasena", "contraseñaAdmin", "SENHA_BANCO", "dbsenha", "senha_prod", "palavraPasse",
    "parola_d_ordine", "ПАРОЛЬ_БД", "DB_PAROL",
]  # fmt: skip
VAGUE_NAMES = ["CLAVE_BD", "mysql_clave", "senha_do_cliente"]
ASSIGNMENTS = ["NAME={}", '"NAME": "{}"', "NAME = '{}'", "NAME: {}", "deploy --NAME {} now"]

# rule: (form, secret)
ANNOUNCED = {
    "words before the verb": ("la contraseña del servidor de pruebas es {}", PASSWORD),
    "a clause before the verb": ("Das Passwort, das ich nutze, ist {}.", PASSWORD),
    "an adverb after the verb": ("Das Passwort ist jetzt {}", "4821"),
    "a phrase after the verb": ("Das Passwort lautet wie folgt: {}", PASSWORD),
    "a line break after the verb": ("Das Passwort lautet\n{}", PASSWORD),
    "a verb without its accent": ("a senha do banco e {}", PASSWORD),
    "a verb with an apostrophe": ("la password del sito e' {}", "4821"),
    "a dash": ("пароль от базы — {}", PASSWORD),
    "a glued dash": ("пароль—{}", PASSWORD),
    "nothing": ("мой пароль {}", PASSWORD),
    "nothing after its owner": ("пароль от базы {}", "quokka77"),
    "digits after its owner": ("пароль от роутера {}", "48214821"),
    "a change": ("Ich habe das Passwort auf {} geändert", "Quokka77"),
    "after a machine's name": ("Das Passwort für server01 ist {}", PASSWORD),
    "before the noun": ("Nimm {} als neues Admin-Passwort", PASSWORD),
    "before a borrowed noun": ("usa {} come password", PASSWORD),
    "a borrowed noun": ("el password del panel es {}", "48214821"),
    "bold": ("**Das Passwort** ist **{}**", PASSWORD),
    "a bold label": ("**Senha:** {}", PASSWORD),
    "low quotes": ("Das Passwort ist „{}“.", "wombat frisst quokka"),
    "angle quotes": ("Пароль — «{}»", "вомбат ест квокку"),
    "a plain word after a naming verb": ("Das Passwort lautet {}", "quokka"),
    "a plain word after a verb and a colon": ("La contraseña es: {}", "quokka"),
    "a word and a number": ("Das Passwort ist {}", "Sommer-2024"),
    "joined words": ("Das Passwort ist {}", "korrekt-wombat-quokka"),
    "Cyrillic letters": ("пароль это {}", "Вомбат77"),
    "digits after a vague noun": ("la clave es {}", "482193"),
    "a column": ("| Benutzer | Passwort |\n|---|---|\n| anna | {} |", PASSWORD),
    "a record": ('{"name": "DB_SENHA", "value": "{}"}', PASSWORD),
}
KEPT = [
    "das Passwort ist falsch",
    "Das Passwort ist Pflicht.",
    "Das Passwort ist „falsch“",
    "Das Passwort ist 2024 abgelaufen",
    "Das Passwort ist SHA256-verschlüsselt",
    "Das Passwort ist Ende-zu-Ende-verschlüsselt",
    "Das Passwort ist falsch, der Port ist 5432",
    "Das Passwort für Windows11 fehlt",
    "Passwort: ungültig",
    "Passwort für %.1000s",
    "Passwort-Manager: KeePass2",
    "**Passwort geändert**",
    '"passwort": "Mindestens 8 Zeichen"',
    "PASSWORT=$DB_PASSWORT",
    "passwort_hash = 'quokka77'",
    "la contraseña es obligatoria",
    "Contraseña: caducada",
    "CONTRASEÑA=tu_contraseña",
    "la contraseña del objeto PKCS#12",
    "la clave es simplicidad",
    "¿Caducidad de la clave (0)?",
    "la clave primaria es cliente2id",
    "palabra clave: quokka77",
    "**Archivos clave creados**:",
    '{"clave": "color"}',
    "enclave: quokka77",
    "a senha é obrigatória",
    "a senha é `hashSenha`",
    'os campos "senha" e "email"',
    '"senha": "digite sua senha"',
    "senha: req.body.senha,",
    "resenha: quokka77",
    "la password è scaduta",
    'la parola chiave è "async"',
    "пароль не подходит",
    "пароль — это секрет",
    "Пароль: обязательный",
    "поле «Пароль» — «Обязательное»",
    "Введите фразу-пароль для ключа",
    "парольная политика: quokka77",
    "логин через OAuth2 и Keycloak24",
]


@pytest.mark.parametrize("language", languages.LANGUAGES)
def test_every_noun_and_name_has_an_example(language):
    examples = "\n".join([*NOUNS, *LOGINS, *NAMES, *VAGUE_NAMES]).lower()
    nouns = (*language.nouns, *language.glued_nouns, *language.vague_nouns, *language.logins)
    for pattern in (*nouns, *language.names, *language.vague_names):
        assert re.search(pattern, examples), pattern


@pytest.mark.parametrize("noun", NOUNS)
def test_a_noun_announces_a_password_in_any_case_and_with_decomposed_accents(noun):
    for spelling in (noun, noun.upper(), unicodedata.normalize("NFD", noun)):
        assert_redacted(f"{spelling}: {{}}", PASSWORD, "password")
        assert_redacted(f"{spelling} {{}}", PASSWORD, "password")


@pytest.mark.parametrize("noun", LOGINS)
def test_a_login_announces_a_user_and_a_password(noun):
    assert_redacted(f"{noun}: anna / {{}}", PASSWORD, "password")


@pytest.mark.parametrize("language", languages.LANGUAGES)
def test_a_verb_points_at_a_quotation(language):
    assert_kept('senha wombat "quokka"')
    for verb in f"{language.copulas} {language.naming_verbs}".split():
        for spelling in (verb, unicodedata.normalize("NFD", verb)):
            assert_redacted(f'senha wombat {spelling} "{{}}"', "quokka", "password")


@pytest.mark.parametrize("verb", named._FOREIGN_VERBS)
def test_a_verb_makes_an_english_noun_foreign(verb):
    assert_redacted(f"Passphrase {verb.strip()} {{}}", "48214821", "password")


@pytest.mark.parametrize("name", NAMES)
def test_a_name_marks_even_a_plain_word_as_a_password(name):
    for form in ASSIGNMENTS:
        assert_redacted(form.replace("NAME", name), "quokka", "password")


@pytest.mark.parametrize("name", VAGUE_NAMES)
def test_a_vague_name_needs_a_value_that_looks_like_a_password(name):
    assert_redacted(name + "={}", PASSWORD, "password")
    assert_kept(f"{name}=quokka")


@pytest.mark.parametrize("rule", ANNOUNCED)
def test_an_announced_password_is_redacted(rule):
    assert_redacted(*ANNOUNCED[rule], "password")


@pytest.mark.parametrize("text", KEPT)
def test_a_sentence_about_passwords_survives(text):
    assert_kept(text)
    assert_kept(unicodedata.normalize("NFD", text))


def test_english_never_loads_the_other_languages():
    code = (
        "import sys; from vault_tools.redact import redact; "
        "redact('the password is long, and the api key is short'); print(*sys.modules)"
    )
    run = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True)
    assert "redact.foreign" not in run.stdout and "redact.languages" not in run.stdout

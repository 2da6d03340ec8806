"""Secrets that a name, a flag or a header announces. The examples repeat the tables on purpose."""

import pytest
from made_up_secrets import CHOSEN, HEX, SHORT, UUID, assert_kept, assert_redacted, drawn

from vault_tools.redact import named, redact

POSITIONS = {
    "MySQL": ["mysqldump -u root -p{} shop", "mariadb -p{} shop"],
    "7-Zip and RAR": ["7z x -p{} backup", "unrar x -p{} backup", "rar a -p{} backup"],
    "sshpass": ["sshpass -p {} ssh host"],
    "small -p": ["docker login -u me -p {}", "mongosh -u me -p {}"],
    "capital -P": [
        "sqlcmd -U sa -P {}",
        "zip -P {} backup notes",
        "bcp orders out orders.dat -P{}",
        "mosquitto_pub -u me -P {}",
        "ipmitool -U me -P {} power status",
    ],
    "Redis": ["redis-cli -h db -a {}", "redis-cli AUTH {}"],
    "LDAP": ["ldapsearch -x -w {}"],
    "user and password in one flag": [
        "curl -su admin:{} localhost",
        "wget --user=admin:{} localhost",
        "http -a admin:{} localhost",
        "https -a admin:{} localhost",
        "smbclient -U admin%{} share",
    ],
    "htpasswd": ["htpasswd -bc users admin {}"],
    "SQL user": ["CREATE USER app IDENTIFIED BY '{}';"],
    "PowerShell": ["ConvertTo-SecureString '{}' -AsPlainText"],
    "user and password in code": ["get(url, auth=('admin', '{}'))", "smtp.login('admin','{}')"],
    "chpasswd": ["echo root:{} | sudo chpasswd"],
    "piped to standard input": ["echo {} | registry --key-stdin", "echo {} | sudo -S true"],
}
ADDRESSES = {
    "Go": ["app:{}@tcp(db:3306)/shop"],
    "Oracle": [
        "sqlplus -S scott/{}@db",
        "sqlldr userid=scott/{}@db",
        "expdp scott/{}@db",
        "impdp scott/{}@db",
    ],
}
JOINS = {
    "assignment": [
        "db_pw={}",
        "db_pw: {}",
        "db_pw := {}",
        "db_pw ?= {}",
        "'db_pw' => '{}'",
        "config['db_pw'] = '{}'",
        "db_pw: str = '{}'",
        "**db_pw:** {}",
    ],
    "next argument": ["put('db_pw', '{}')"],
    "call": ["set_pw('{}')"],
    "XML element": ["<db_pw>{}</db_pw>"],
    "XML attribute": ['<add name="db_pw" value="{}"/>'],
    "YAML name and value": ["- name: DB_PW\n  value: {}"],
    "space": ["ENV DB_PW {}"],
}
PASSWORDS = ["password", "passwd", "passphrase", "passcode", "pwd", "requirepass", "motdepasse"]
SHORT_PASSWORDS = ["pass", "pw", "mdp", "passe", "pin", "psk", "storepass", "keypass", "sshpass"]
TOKENS = ["token", "apikey", "secretkey", "accesskey", "privatekey", "credential", "credentials"]
WEAK = [
    "key", "auth", "sig", "signature", "jwt", "pat", "sessionid", "sessid", "cookie", "jeton",
    "creds",
]  # fmt: skip
QUALIFIERS = [
    "prod", "production", "staging", "stage", "dev", "test", "live", "old", "new", "value", "raw",
    "plain", "base", "hex", "string", "str", "data",
]  # fmt: skip
HARMLESS = [
    "cache", "primary", "foreign", "public", "pub", "sort", "partition", "idempotency", "object",
    "row", "routing", "lock", "translation", "page", "next", "continuation", "pagination", "site",
    "publishable", "host", "dedup", "dedupe",
]  # fmt: skip
EVERYDAY_NAMES = ["pass", "pin", "passe"]
FOLDER_VARIABLES = ["PWD", "OLDPWD"]


def test_every_row_has_an_example():
    for rules, examples in [(named._POSITIONS, POSITIONS), (named._ADDRESSES, ADDRESSES)]:
        for name, rule in rules.items():
            forms = "\n".join(examples[name]).lower()
            assert [trigger for trigger in rule.triggers if trigger not in forms] == []
    assert set(named._JOINS) <= set(JOINS)
    assert set(named._PASSWORDS) <= set(PASSWORDS)
    assert set(named._SHORT_PASSWORDS) <= set(SHORT_PASSWORDS)
    assert set(named._TOKENS) <= set(TOKENS)
    assert set(named._WEAK) <= set(WEAK)
    assert set(named._QUALIFIERS.split()) <= set(QUALIFIERS)
    assert set(named._HARMLESS.split()) <= set(HARMLESS)
    assert set(named._EVERYDAY_NAMES) <= set(EVERYDAY_NAMES)
    assert set(named._FOLDER_VARIABLES) <= set(FOLDER_VARIABLES)


@pytest.mark.parametrize("name", POSITIONS)
def test_a_position_marks_even_a_plain_word_as_a_password(name):
    for form in POSITIONS[name]:
        assert_redacted(form, "quokka", "password")
        assert_kept(form.format("$DB_PASSWORD"))


@pytest.mark.parametrize("name", ADDRESSES)
def test_a_database_address_loses_its_password(name):
    for form in ADDRESSES[name]:
        assert_redacted(form, "quokka", "password")
        assert_kept(form.format("$DB_PASSWORD"))


@pytest.mark.parametrize("name", JOINS)
def test_a_name_is_joined_to_its_value(name):
    for form in JOINS[name]:
        assert_redacted(form, CHOSEN, "password")


@pytest.mark.parametrize(
    ("names", "kind"),
    [
        ([f"db{word}" for word in PASSWORDS], "password"),
        ([f"db_{word}" for word in SHORT_PASSWORDS], "password"),
        (["mdp_bdd", "mot_de_passe_bdd"], "password"),
        (["appsecret", "app_secret_key"], "secret"),
        ([f"app{word}" for word in TOKENS], "token"),
        (["appApiKey", "app_secret_id"], "token"),
        ([f"app{word}" for word in WEAK], "key"),
    ],
)
def test_a_name_says_what_kind_its_value_is(names, kind):
    for name in names:
        assert_redacted(name + "={}", SHORT, kind)


def test_a_qualifier_may_follow_the_name():
    assert_kept(f"db_pw_hint={CHOSEN}")
    for word in QUALIFIERS:
        assert_redacted(f"db_pw_{word}={{}}", CHOSEN, "password")


def test_a_word_before_key_or_token_makes_it_harmless():
    assert_redacted("shop_key={}", SHORT, "key")
    for word in HARMLESS:
        assert_kept(f"{word}_key={SHORT} {word}Token={SHORT}")


@pytest.mark.parametrize("name", EVERYDAY_NAMES)
def test_an_everyday_name_needs_a_value_that_looks_like_a_password(name):
    assert_redacted(name + "={}", CHOSEN, "password")
    assert_kept(f"{name}=quokka")


@pytest.mark.parametrize("name", FOLDER_VARIABLES)
def test_the_shells_folder_is_no_password(name):
    assert_kept(f"{name}=quokka")


# rule: (form, secret, kind)
REDACTED = {
    "URL password": ("https://me:{}@db/shop", "quokka", "password"),
    "URL user that is random": ("https://{}@db/shop", SHORT, "token"),
    "authorization with any scheme": ("Authorization: Basic {}", SHORT, "token"),
    "bearer alone": ("send Bearer {}.", SHORT, "token"),
    "bearer that is chosen": ("send Bearer {}", "quokkaquokka7", "token"),
    "bearer of few random letters": ("send Bearer {}", "kQzWvHtRm", "token"),
    "cookie": ("Cookie: theme=solarized-dark; sid={}; lang=fr", SHORT, "token"),
    "quoted value in a position": ("sshpass -p '{}' ssh host", "wombat_quokka", "password"),
    "value before the next field": ("db_pw={}&user=me", CHOSEN, "password"),
    "name after a colon": ("db:db_pw={}", CHOSEN, "password"),
    "digits": ("db_pw={}", "4821", "password"),
    "passphrase": ("db_pw='{}'", "wombat eats quokka", "password"),
    "quoted word": ("open(db_pw='{}')", "quokka", "password"),
    "quoted word after a space": ("db_pw '{}'", "quokka", "password"),
    "mixed word among arguments": ("open(db_pw={}, 1)", CHOSEN, "password"),
    "word in a variable": ("db_pw={} make", "quokka", "password"),
    "word after a flag": ("deploy --db-pw {} now", "quokka", "password"),
    "word at the end of the text": ("db_pw: {}", "quokka", "password"),
    "word at the end of a line": ("db_pw: {}\nport: 1", "quokka", "password"),
    "word at the end of a string": ('"db_pw: {}"', "quokka", "password"),
    "word at an escaped line end": ("db_pw: {}\\nport: 1", "quokka", "password"),
    "chosen token": ("app_token={}", CHOSEN, "token"),
    "random token shaped like a ticket": ("app_token={}", "7" + "kQzWvHtRm" + "x.ab", "token"),
    "long token after a space": ("app_token {}", SHORT, "token"),
    "UUID in an environment variable": ("APP_KEY={}", UUID, "key"),
    "key as long as a UUID": ("app_key={}", drawn(36, HEX), "key"),
    "key with as many dashes as a UUID": ("app_key={}", f"a-b-c-d-{SHORT}", "key"),
    "digest under a fuller name": ("app_key: {}", drawn(20, HEX), "key"),
    "digest assigned to key": ("key={}", drawn(20, HEX), "key"),
    "both cases under key": (":key => '{}'", SHORT, "key"),
}
KEPT = {
    "URL with a port": "http://registry:4873/@shop/ui",
    "URL with a variable": "https://me:${PASSWORD}@db/shop",
    "URL with only a user": "https://deploy@db/shop",
    "bearer in a sentence": "the bearer receives it",
    "bearer placeholder": "Bearer your-token-123",
    "flag in a position": "docker login -p --verbose",
    "nothing in a position": "sshpass -p ",
    "nothing after a name": "db_pw=",
    "variable after a name": "db_pw=$other",
    "short name inside a word": f"bypass={CHOSEN}",
    "very long name": f"{'wombat_' * 15}pw={CHOSEN}",
    "name in a marker": f"[REDACTED:key]={SHORT}",
    "field of a resource name": f"arn:aws:secretsmanager:secret:{CHOSEN}",
    "closing tag": f"</db_pw>{CHOSEN}",
    "two letters": "db_pw=ab",
    "three digits": "db_pw=482",
    "flag after a flag": "deploy --db-pw --verbose",
    "no letter or digit": "db_pw='^^^'",
    "label": "db_pw='Type it twice'",
    "message": "db_pw='forgot the passcode'",
    "words after a space": "db_pw 'type it twice'",
    "words in a call": "ask_pw('type it twice')",
    "word in a call": "ask_pw('again')",
    "word as the next argument": "put('db_pw', 'again')",
    "name of another secret": "db_pw='shop-secrets'",
    "name repeated": "db_passwd=passwd",
    "keyword argument": "open(db_pw=given, 1)",
    "last keyword argument": "open(db_pw=given)",
    "variable in code": "db_pw = given",
    "start of a sentence": "db_pw: rotate it soon",
    "type": "db_pw: Sealed",
    "word after a space": "change db_pw tomorrow",
    "plain token": "app_token=identifier",
    "short token": "app_token=quok7a",
    "short token after a space": f"app_token {CHOSEN}",
    "token with a space": f"app_token='a {SHORT}'",
    "short key": f"app_key={drawn(14)}",
    "key of words": "app_key=invoices-by-customer",
    "key that is a file": f"app_key={SHORT}.pem",
    "key that is a UUID": f"app_key={UUID}",
    "digest under key": f":key => '{drawn(20, HEX)}'",
}


@pytest.mark.parametrize("rule", REDACTED)
def test_an_announced_value_is_redacted(rule):
    assert_redacted(*REDACTED[rule])


@pytest.mark.parametrize("rule", KEPT)
def test_a_value_that_only_seems_announced_survives(rule):
    assert_kept(KEPT[rule])


def test_a_url_loses_both_a_random_user_and_its_password():
    assert redact(f"https://{SHORT}:quokka@db") == "https://[REDACTED:token]:[REDACTED:password]@db"

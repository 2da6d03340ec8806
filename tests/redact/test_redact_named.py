"""Secrets that a name, a flag or a header announces. The examples repeat the tables on purpose."""

import pytest
from made_up_secrets import CHOSEN, HEX, SHORT, UUID, assert_kept, assert_redacted, drawn

from vault_tools.redact import assignments, labels, named, redact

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
        "`db_pw`: `{}`",
        "db_pw：{}",
    ],
    "next argument": ["put('db_pw', '{}')"],
    "call": ["set_pw('{}')"],
    "XML element": ["<db_pw>{}</db_pw>"],
    "XML attribute": ['<add name="db_pw" value="{}"/>'],
    "YAML name and value": ["- name: DB_PW\n  value: {}"],
    "space": ["ENV DB_PW {}", "DB_PW\t{}", "DB_PW\\t{}"],
    "XML elements": ["<td>db_pw</td><td>{}</td>", "<key>db_pw</key>\n<string>{}</string>"],
    "next line": ["db_pw:\n  {}", "db_pw: |\n  {}\n", '"db_pw":\n  "{}",', "DB_PW\n{}"],
    "comparison": ["if db_pw == '{}':"],
    "arrow": ["db_pw -> {}", "db_pw->{}", "db_pw → {}", "db_pw - {}"],
    "table cell": ["| db_pw | {} |", "|db_pw|{}|prod|", "| `db_pw` | `{}` |"],
    "comma": ["db_pw,{},prod"],
    "verb": ["DB_PW is {}", "DB_PW est {}", "把DB_PW设为{}吧"],
}
PASSWORDS = [
    "password", "passwd", "passphrase", "passcode", "pwd", "requirepass", "motdepasse", "pswd",
    "dbpass", "adminpass", "rootpass", "userpass", "rootpw", "bindpw",
]  # fmt: skip
SHORT_PASSWORDS = ["pass", "pw", "mdp", "passe", "pin", "psk", "storepass", "keypass", "sshpass"]
TOKENS = ["token", "apikey", "secretkey", "accesskey", "privatekey", "credential", "credentials"]
WEAK = [
    "key", "auth", "sig", "signature", "jwt", "pat", "sessionid", "sessid", "cookie", "jeton",
    "creds",
]  # fmt: skip
QUALIFIERS = [
    "prod", "production", "staging", "stage", "dev", "test", "live", "old", "new", "value", "raw",
    "plain", "base", "hex", "string", "str", "data", "b", "v", "enc", "encoded", "encrypted",
]  # fmt: skip
HARMLESS = [
    "cache", "primary", "foreign", "public", "pub", "sort", "partition", "idempotency", "object",
    "row", "routing", "lock", "translation", "page", "next", "continuation", "pagination", "site",
    "publishable", "host", "dedup", "dedupe",
]  # fmt: skip
PUBLISHED = ["public", "publishable"]
PLAIN_NAMES = ["apikey", "apitoken", "accesskey", "accesstoken", "authtoken", "privatekey"]
PASSES = ["single", "multi", "first", "second", "render", "tests"]
DESCRIBING = [
    "hint", "id", "ids", "name", "file", "path", "dir", "url", "uri", "endpoint", "address", "hash",
    "digest", "sha", "fingerprint", "type", "format", "algorithm", "regex", "pattern", "policy",
    "label", "error", "message", "field", "header", "prefix", "version", "arn", "ref",
]  # fmt: skip
FIRST_WORDS = ["api", "access", "secret", "private", "license"]
EVERYDAY_NAMES = ["pass", "pin", "passe"]
FOLDER_VARIABLES = ["PWD", "OLDPWD"]


def test_every_row_has_an_example():
    for rules, examples in [(named._POSITIONS, POSITIONS), (named._ADDRESSES, ADDRESSES)]:
        for name, rule in rules.items():
            forms = "\n".join(examples[name]).lower()
            assert [trigger for trigger in rule.triggers if trigger not in forms] == []
    assert set(assignments._JOINS) <= {*JOINS, "quotes"}  # That one is in test_redact_keys.py.
    assert set(labels._PASSWORDS) <= set(PASSWORDS)
    assert set(labels._SHORT_PASSWORDS) <= set(SHORT_PASSWORDS)
    assert set(labels._TOKENS) <= set(TOKENS)
    assert set(labels._WEAK) <= set(WEAK)
    assert set(labels._QUALIFIERS.split()) <= set(QUALIFIERS)
    assert set(labels._HARMLESS.split()) <= set(HARMLESS)
    assert set(assignments._EVERYDAY_NAMES) <= set(EVERYDAY_NAMES)
    assert set(labels._PUBLISHED) <= set(PUBLISHED)
    assert set(labels._PLAIN_NAMES) <= set(PLAIN_NAMES)
    assert set(labels._PASSES) <= set(PASSES)
    assert set(labels._DESCRIBING.split()) <= set(DESCRIBING)
    assert set(assignments._FIRST_WORDS) <= set(FIRST_WORDS)
    assert set(labels._FOLDER_VARIABLES) <= set(FOLDER_VARIABLES)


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


@pytest.mark.parametrize("name", JOINS)
@pytest.mark.parametrize(
    "spelling",
    [
        "apiKey", "API-KEY", "api key", "APIKEY", "api.key2", "PASSWORD_B64", "PASSWORDB64",
        "passWord", "API_KEY_BILLING", "API_KEYS", "APP_SECRETS", "TOKENS", "clé API", "CLE_API",
        "mot de passe",
    ],
)  # fmt: skip
def test_a_key_goes_however_its_name_is_spelled_and_joined(spelling, name):
    form = JOINS[name][0].replace("db_pw", spelling).replace("DB_PW", spelling)
    secret = drawn(32, HEX)
    if name == "XML element" and spelling == "api key":  # No tag has a space in its name.
        form = form.replace(spelling, "api_key")
    assert secret not in redact(form.replace("{}", secret))


@pytest.mark.parametrize("word", FIRST_WORDS)
def test_a_space_may_part_a_key_from_its_first_word(word):
    digest = drawn(32, HEX)
    assert_kept(f"<td>some key</td><td>{digest}</td>")
    assert digest not in redact(f"<td>{word} key</td><td>{digest}</td>")


def test_only_a_published_key_is_harmless_under_a_plain_name():
    for name in PLAIN_NAMES:
        assert_redacted(f"cache_{name}={{}}", SHORT, "token")
    for word in PUBLISHED:
        assert_kept(f"{word}_api_key={SHORT}")


def test_a_name_may_go_on_unless_it_then_describes_the_secret():
    assert_redacted("TOKEN_BILLING={}", SHORT, "token")
    assert_redacted("PASSWORD_ADMIN={}", CHOSEN, "password")
    for word in DESCRIBING:
        assert_kept(f"TOKEN_{word.upper()}={SHORT}")


def test_a_pass_of_a_program_is_no_password():
    for word in PASSES:
        assert_kept(f"{word}_pass={CHOSEN}")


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
    "base64 after a space": ("db_pw {}", f"{drawn(16)}/ab/{drawn(8)}", "password"),
    "token of small letters": ("app_token={}", "tresolin4ranest7omel", "token"),
    "long value": ("db_pw={} next", drawn(3000, HEX), "password"),
    "pass after a user": ("user bob pass {}", CHOSEN, "password"),
    "pass with a colon": ("PASS: {}", "Quokka77", "password"),
    "random value after pass": ("pass {}", SHORT, "password"),
    "password that begins like a test": ("db_pw: {}", "TestQuokka7", "password"),
    "token of words in a variable": ("APP_TOKEN={}", "wombatsEatQuokkasDaily7", "token"),
    "key of a bucket that is no path": ("S3_KEY={}", SHORT, "key"),
    "base64 that begins like a path": ("app_key={}", f"abc/{drawn(36)}", "key"),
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
    "URL with a template for a user": "db://${env.SHOP_USERNAME}:${env.SHOP_PASSWORD}@db",
    "verdict of a Go test": "--- PASS: Case7Works (0.01s)",
    "verdict before a test": "PASS: TestGetCartID",
    "verdict before a path": "PASS: suite/case7",
    "time after a test": "--- PASS: TestLogin/user_and_password (0.00s)",
    "error after a test": "FAILED tests/test_a.py::test_password - Http404Error",
    "word after pass": "then pass sha256Digest to it",
    "code after pass": "Pass `GIT_TRACE=1` to see it",
    "bold word after pass": "**all pass unchanged**",
    "next parameter": "/notes?pin=true&page-size=1",
    "member in C": "pw->pw_uid32",
    "declaration in C": "EVP_PKEY *d2i_PKCS8_PUBKEY_fp(FILE *fp);",
    "next field in YAML": "db_pw:\n  sha256rounds: 5",
    "next variable": "DB_PW=\nPORT=a1b2c3",
    "line after a sentence": f"now go and change db_pw\n{CHOSEN}",
    "long name as a token": "app_token: readUtf8TokenFromHeader",
    "glued harmless word": f"pubkey: {SHORT}",
    "object in a bucket": f"s3_key=exports/{SHORT}/report",
    "object under a digest": f"s3_key={drawn(32, HEX)}/original",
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

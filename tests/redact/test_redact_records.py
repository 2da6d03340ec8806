"""Cookie exports, objects with a name and a value, and columns of tables."""

import json

import pytest
from made_up_secrets import CHOSEN, HEX, assert_kept, assert_redacted, drawn

from vault_tools.redact import records

VALUE = drawn(40, HEX)
COOKIE_FIELDS = ["domain", "httpOnly", "hostOnly", "sameSite", "expirationDate"]
SESSION_COOKIES = ["sid", "session"]


def test_every_row_has_an_example():
    assert set(records._COOKIE_FIELDS) <= {field.lower() for field in COOKIE_FIELDS}
    assert set(records._SESSION_COOKIES) <= set(SESSION_COOKIES)


@pytest.mark.parametrize("gap", ["\t", "    ", "\\t"])
def test_a_line_of_cookies_txt_loses_its_value(gap):
    fields = ["#HttpOnly_.shop.example", "TRUE", "/", "FALSE", "1790000000"]
    assert_redacted(gap.join([*fields, "li_at", "{}"]), VALUE, "token")
    assert_kept(gap.join([*fields, "theme", "solarized-dark"]))


@pytest.mark.parametrize("field", COOKIE_FIELDS)
def test_an_exported_cookie_loses_its_value(field):
    assert_kept(json.dumps({"name": "li_at", "value": VALUE}))
    assert_redacted(json.dumps({"name": "li_at", field: 1, "value": "{}"}), VALUE, "token")
    assert_kept(json.dumps({"name": "theme", field: 1, "value": "solarized-dark"}))


@pytest.mark.parametrize("name", ["auth_token", *(f"shop.{end}" for end in SESSION_COOKIES)])
def test_the_name_in_an_object_announces_its_value_in_any_layout(name):
    pair = {"value": "{}", "path": "/", "name": name}
    for form in [json.dumps(pair, indent=2), json.dumps(json.dumps(pair)), repr(pair)]:
        assert_redacted(form, VALUE, "token")


def test_the_name_in_another_object_announces_nothing():
    assert_kept(json.dumps([{"name": "auth_token"}, {"name": "commit", "value": VALUE}]))


def test_the_title_of_a_column_announces_its_cells():
    table = "| User | Password | Host |\n|---|---|---|\n| zoe | none | db |\n| ann77x | `{}` | db |"
    assert_redacted(table, CHOSEN, "password")
    assert_kept(table.replace("Password", "Branch").format(CHOSEN))

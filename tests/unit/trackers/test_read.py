import json
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from qagpt.errors import InputError
from qagpt.limits import TICKET_BYTES
from qagpt.trackers.names import req_id_for
from qagpt.trackers.read import read_ticket
from tests.support.trackers.webhooks import EVENTS


@pytest.mark.parametrize(
    ("text", "title", "req_id"),
    [
        ("\n\n# REQ-7: Sign in\n\n- works\n", "REQ-7: Sign in", "REQ-7"),
        ("## [SHOP-12] Pay ##\n", "[SHOP-12] Pay", "SHOP-12"),
        ("#\xa0REQ-7\xa0Pay\n", "REQ-7 Pay", "REQ-7"),
        ("Café opens\n====\n", "Café opens", "cafe-opens"),
        ("Sign in\nwith a password\n\n# Acceptance Criteria\n", "Sign in", "sign-in"),
        ("**Title:** Sign in\n", "Sign in", "sign-in"),
        ("---\nlabels: qa\n---\n## Sign in\n", "Sign in", "sign-in"),
        ("```\n# a comment\n```\n# Sign in\n", "Sign in", "sign-in"),
        ("## Acceptance criteria\n- works\n", "login", "login"),
        ("{{name}} is greeted\n", "{{name}} is greeted", "name-is-greeted"),
    ],
)
def test_a_file_keeps_its_whole_text(text, title, req_id):
    ticket = read_ticket(text, "tickets/login.md")
    assert (ticket.title, ticket.req_id, ticket.description) == (title, req_id, text)
    assert read_ticket("\ufeff" + text.replace("\n", "\r\n"), "tickets/login.md") == ticket


@given(st.text("AZaz09-_./[( é登…"))
def test_an_id_is_safe_in_a_path(title):
    assert re.fullmatch(r"[A-Za-z0-9][A-Za-z0-9_-]{0,63}", req_id_for(title))


def test_titles_in_other_scripts_get_different_ids():
    assert req_id_for("API 登录") != req_id_for("API 注册")


@pytest.mark.parametrize(
    ("tracker", "req_id"), [("github", "GH-12"), ("gitlab", "GL-12"), ("jira", "SHOP-12")]
)
def test_an_event_and_its_bare_issue_give_the_same_ticket(tracker, req_id):
    event = EVENTS[tracker]("Sign in", "It works", labels=[], closed=True)
    ticket = read_ticket(json.dumps(event), "-")
    assert (ticket.title, ticket.description, ticket.req_id) == ("Sign in", "It works", req_id)
    assert read_ticket(json.dumps(event.get("issue") or event["object_attributes"]), "-") == ticket


def test_gitlabs_rest_issue():
    issue = {"iid": 3, "title": "A", "description": "b", "labels": ["qa"], "references": {"full": "a/b/c#3"}}
    text = json.dumps({**issue, "web_url": "https://example.com/gitlab/a/b/c/-/issues/3"})
    assert read_ticket(text, "a.json").origin.project == "a/b/c"


def test_a_title_and_a_body_suffice_even_with_half_an_emoji():
    ticket = read_ticket('{"title": "REQ-1 Pay", "body": "cut \\ud83d"}', "a.json")
    assert (ticket.req_id, ticket.description, ticket.origin) == ("REQ-1", "cut ?", None)


BAD = {
    "a.md:1: the ticket is empty": "\ufeff \n",
    "a.md:3: the JSON is broken": '{\n"title": "A",\n}',
    "not an object": '[{"title": "A"}]',
    "holds no issue": '{"zen": "Hello"}',
    "qagpt suite": '{"testcases": []}',
    "no description": '{"title": "A", "description": null}',
    '"fields.summary" is not valid': '{"key": "A-1", "fields": {}}',
    "limit of 256 KB": "é" * (TICKET_BYTES // 2 + 1),
    "a.md: the ticket is nested deeper": '{"a":' * 101 + "1" + "}" * 101,
    "limit of 100 levels": '{"a":' * 9999,
    "a.md:2: the ticket is nested deeper": "# A\n" + "- " * 101 + "b",
    "a.md:1: the ticket is nested deeper": ">" * 9999,
}


@pytest.mark.parametrize("message", BAD)
def test_bad_input_is_named(message):
    with pytest.raises(InputError, match=re.escape(message)):
        read_ticket(BAD[message], "a.md")


def test_nesting_up_to_the_limit_is_read():
    assert read_ticket("# A\n" + "- " * 100 + "b", "a.md").title == "A"

import json
from datetime import UTC, datetime
from urllib.parse import urlencode

import pytest

from qagpt.errors import InputError, NotFoundError
from qagpt.limits import MB, TICKET_BYTES
from qagpt.trackers.issue import Ignored
from qagpt.trackers.signatures import SignatureError
from qagpt.trackers.webhooks import receive
from tests.support.trackers.webhooks import EVENTS, SECRET, github_event, gitlab_event, jira_event, signed

every_tracker = pytest.mark.parametrize("tracker", EVENTS)


def send(tracker, event, label="qa-gpt", kind=None):
    return receive(tracker, *signed(tracker, event, kind=kind), SECRET, label)


@every_tracker
def test_an_emoji_passes_the_signature_check(tracker):
    received = send(tracker, EVENTS[tracker]("Pay 🎉", "Zoë pays 💶\r\ntwice", labels=["bug", "QA-GPT"]))
    assert (received.ticket.title, received.ticket.description) == ("Pay 🎉", "Zoë pays 💶\ntwice")
    assert received.updated_at == datetime(2026, 3, 1, 10, tzinfo=UTC)


@every_tracker
@pytest.mark.parametrize(("theirs", "ours"), [("other", SECRET), ("sécret", SECRET), ("", SECRET), ("", "")])
def test_a_wrong_or_unset_secret_is_refused(tracker, theirs, ours):
    with pytest.raises(SignatureError):
        receive(tracker, *signed(tracker, EVENTS[tracker]("A", "b"), theirs), ours, "")


@pytest.mark.parametrize("tracker", ["github", "jira"])
def test_a_changed_body_is_refused(tracker):
    headers, body = signed(tracker, EVENTS[tracker]("A", "b"))
    with pytest.raises(SignatureError):
        receive(tracker, headers, body + b" ", SECRET, "")


@pytest.mark.parametrize(
    ("tracker", "actions"),
    [
        ("github", ["opened", "opened", "labeled", "reopened", "edited"]),
        ("gitlab", ["open", "open", "update", "reopen"]),
        ("jira", ["jira:issue_created", "jira:issue_created", "jira:issue_updated"]),
    ],
)
def test_repeated_and_following_events_give_one_and_the_same_ticket(tracker, actions):
    tickets = [send(tracker, EVENTS[tracker]("A", "b", action=action)).ticket for action in actions]
    assert len({ticket.model_dump_json() for ticket in tickets}) == 1


@every_tracker
@pytest.mark.parametrize(
    ("change", "reason"),
    [
        ({"closed": True}, "closed"),
        ({"labels": ["qa-gpt-later"]}, "label"),
        ({"body": None}, "no description"),
        ({"body": " \r\n"}, "no description"),
    ],
)
def test_a_ticket_that_is_not_ready_is_ignored(tracker, change, reason):
    assert reason in send(tracker, EVENTS[tracker](**{"title": "A", "body": "b", **change})).reason


@every_tracker
def test_an_empty_trigger_label_takes_every_ticket(tracker):
    assert send(tracker, EVENTS[tracker]("A", "b", labels=[]), label="").ticket.title == "A"


@pytest.mark.parametrize(
    ("tracker", "kind", "extra"),
    [
        ("github", "issue_comment", {"action": "edited"}),
        ("gitlab", "Note Hook", {"object_kind": "note"}),
        ("jira", None, {"webhookEvent": "comment_updated"}),
        ("jira", None, {"webhookEvent": "jira:issue_updated", "issue_event_type_name": "issue_commented"}),
    ],
)
def test_our_own_comment_starts_no_run(tracker, kind, extra):
    event = {**EVENTS[tracker]("A", "b"), "comment": {"body": "Status: Running"}, **extra}
    assert isinstance(send(tracker, event, kind=kind), Ignored)


def test_a_jira_edit_that_comes_with_a_comment_counts():
    event = {**jira_event("A", "b"), "comment": {"body": "Fixed"}, "changelog": {"items": [{}]}}
    assert send("jira", event).ticket.description == "b"


def test_a_pull_request_is_ignored():
    event = github_event("A", "b")
    event["issue"]["pull_request"] = {"url": "x"}
    assert "pull request" in send("github", event).reason


def test_a_form_encoded_event_is_the_same_as_json():
    event = github_event("1 + 1 & 💶", "50% = half")
    assert send("github", urlencode({"payload": json.dumps(event)}).encode()) == send("github", event)


@pytest.mark.parametrize("wrap", [lambda issue: issue, lambda issue: {"issue": issue}])
def test_jira_automation_shows_the_secret_in_a_header(wrap):
    body = json.dumps(wrap(jira_event("A", "b", updated=1772359200000)["issue"])).encode()
    assert receive("jira", {"x-qagpt-secret": SECRET}, body, SECRET, "qa-gpt") == send(
        "jira", jira_event("A", "b")
    )
    with pytest.raises(SignatureError):
        receive("jira", {"x-qagpt-secret": "guess"}, body, SECRET, "qa-gpt")


@pytest.mark.parametrize(
    "time", ["2026-03-01 10:00:00 UTC", "2026-03-01 11:00:00 +0100", "2026-03-01 05:00:00 -0500"]
)
def test_gitlabs_own_time_format(time):
    assert send("gitlab", gitlab_event("A", "b", updated=time)).updated_at == datetime(
        2026, 3, 1, 10, tzinfo=UTC
    )


@every_tracker
@pytest.mark.parametrize(
    "body",
    [b"", b"[]", b"\xff", b'{"action": "opened", "issue": 3}', b"[" * 9999, b" " * (5 * MB + 1)],
    ids=["empty", "list", "binary", "no issue", "deep", "huge"],
)
def test_a_malformed_event_is_bad_input(tracker, body):
    with pytest.raises(InputError):
        send(tracker, body)


@every_tracker
def test_the_ticket_limit_holds(tracker):
    with pytest.raises(InputError, match="256 KB"):
        send(tracker, EVENTS[tracker]("A", "x" * (TICKET_BYTES + 1)))


def test_an_unknown_tracker_is_not_found():
    with pytest.raises(NotFoundError):
        receive("trello", {}, b"{}", SECRET, "")

"""Payloads that the trackers really sent."""

from pathlib import Path

import pytest

from qagpt.trackers.issue import Ignored
from qagpt.trackers.read import read_ticket
from qagpt.trackers.signatures import SignatureError
from qagpt.trackers.webhooks import receive
from tests.support.trackers.webhooks import SECRET, signed

DATA = Path(__file__).parents[3] / "shared" / "data"
PAYLOADS = {
    path.relative_to(DATA).as_posix(): path
    for folder in ("*-webhooks", "jira-adf")
    for path in sorted(DATA.glob(f"{folder}/**/*.json"))
}

SPELLING = (
    "GH-1",
    "Codertocat/Hello-World",
    "Spelling error in the README file",
    "It looks like you",
    "two 't's.",
)
NEW_API = (
    "GL-23",
    "gitlabhq/gitlab-test",
    "New API: create/update/delete file",
    "Create new API",
    "repository",
)
EDITED = ("TES-41", "TES", "Unit test summary 1", "Unit test description", "a little longer now")
# The id, the project, the title, how the description starts and ends, and the time in UTC.
TICKETS = {
    **{
        f"github-webhooks/issues/{name}.payload.json": (*SPELLING, "2019-05-15 15:20:18")
        for name in ("opened", "opened.with-organization", "opened.with-transfer", "labeled", "edited")
    },
    "gitlab-webhooks/issue-event.json": (*NEW_API, "2013-12-03 17:15:43"),
    "gitlab-webhooks/confidential-issue-event.json": (*NEW_API, "2013-12-03 17:15:43"),
    "jira-webhooks/webhook-issue-updated-edited.json": (*EDITED, "2019-02-16 03:10:01"),
    "jira-webhooks/webhook-issue-updated-labels.json": (*EDITED, "2019-02-16 21:12:10"),
    "jira-webhooks/webhook-issue-created.json": (
        "TES-41",
        "TES",
        "Unit test summary",
        "Unit test description",
        "not that long",
        "2019-02-16 03:01:52",
    ),
    "jira-webhooks/webhook-cloud-issue-created-many-fields.json": (
        "KT-22",
        "KT",
        "Lots of fields selected",
        "The good",
        "description",
        "2019-08-27 19:43:24",
    ),
    "jira-webhooks/webhook-issue-updated-assigned-on-server.json": (
        "PRJA-37",
        "PRJA",
        "test",
        "test\n\n*Issue created from a* *[message in Mattermost](https://",
        ")*.",
        "2019-06-27 15:32:51",
    ),
    "jira-adf/get-issue.json": (
        "KP-19",
        "KP",
        "Test",
        "**Lorem Ipsum**\xa0es simplemente",
        "Ipsum.\n\nsadsadsad",
        "2021-11-18 00:18:29",
    ),
}
IGNORED = {
    "github-webhooks/ping/payload.json": "Only issue events",
    "github-webhooks/ping/with-organization.payload.json": "Only issue events",
    "github-webhooks/issues/unlabeled.payload.json": "Only these actions",
    "github-webhooks/issues/opened.with-empty-body.payload.json": "no description",
    "github-webhooks/issues/reopened.payload.json": "no description",
    "jira-webhooks/webhook-cloud-comment-created.json": "Only a created or updated issue",
    "jira-webhooks/webhook-issue-created-no-description.json": "no description",
    "jira-webhooks/webhook-server-issue-updated-many-fields.json": "no description",
}


def send(name, label="", secret=SECRET):
    tracker = name.partition("-")[0]
    kind = "ping" if "/ping/" in name else "Confidential Issue Hook" if "confidential" in name else None
    return receive(tracker, *signed(tracker, PAYLOADS[name].read_bytes(), secret, kind), SECRET, label)


def test_every_payload_has_an_expectation():
    assert PAYLOADS.keys() == TICKETS.keys() | IGNORED.keys()


@pytest.mark.parametrize("name", TICKETS)
def test_the_right_ticket(name):
    req_id, project, title, start, end, time = TICKETS[name]
    received = send(name)
    ticket = received.ticket
    assert (ticket.req_id, ticket.origin.project, ticket.title) == (req_id, project, title)
    assert (ticket.description[: len(start)], ticket.description[-len(end) :]) == (start, end)
    assert f"{received.updated_at:%Y-%m-%d %H:%M:%S}" == time
    assert read_ticket(PAYLOADS[name].read_text(encoding="utf-8"), name) == ticket


@pytest.mark.parametrize("name", IGNORED)
def test_ignored_with_its_reason(name):
    assert IGNORED[name] in send(name).reason


@pytest.mark.parametrize("name", PAYLOADS)
def test_nothing_starts_without_the_label_or_the_secret(name):
    assert isinstance(send(name, label="qa-gpt"), Ignored)
    with pytest.raises(SignatureError):
        send(name, secret="another")


def test_opened_and_then_labeled_are_one_ticket():
    opened, labeled = (
        send(f"github-webhooks/issues/{name}.payload.json", "bug") for name in ("opened", "labeled")
    )
    assert opened.ticket == labeled.ticket

"""What a ticket's author is told, and events that come late."""

from concurrent.futures import ThreadPoolExecutor

import pytest

from qagpt.auth import webhook_secret
from qagpt.limits import TICKET_BYTES
from qagpt.stages.comment import write_comment
from qagpt.store.records import Status
from qagpt.ticket import Origin
from tests.support.nights import Shop
from tests.support.pipeline import REVIEWER, SMALL_TICKET, eventually
from tests.support.trackers import GitHub, GitLab, Jira
from tests.support.trackers.webhooks import EVENTS, signed

BROKEN = SMALL_TICKET.replace("HTTP/1.1 200 OK", "HTTP/1.1 two hundred")
EDITED = SMALL_TICKET.replace("its name", "who it is")
LATER = "2026-03-01T10:00:05Z"
# By tracker: an opening, an edit, a change of labels, and a closing.
ACTIONS = {
    "github": ("opened", "edited", "labeled", "closed"),
    "gitlab": ("open", "update", "update", "close"),
    "jira": ("jira:issue_created", "jira:issue_updated", "jira:issue_updated", "jira:issue_updated"),
}
LABELS_CHANGED = {
    "gitlab": {"changes": {"labels": {}}},
    "jira": {"changelog": {"items": [{"field": "labels"}]}},
}


def send(shop, tracker, body, extra=None, **more):
    event = EVENTS[tracker]("Heartbeat", body, **more) | (extra or {})
    headers, content = signed(tracker, event, webhook_secret(shop.pipeline.services, shop.team))
    return shop.pipeline.http.post(f"/webhooks/{tracker}?team={shop.team}", content=content, headers=headers)


def connect(pipeline, server):
    pipeline.configure(
        **{f"{server.name}_token": server.access.token, f"{server.name}_api_url": server.access.api_url}
    )


def test_one_comment_follows_a_ticket_from_its_refusal_to_its_cancellation(pipeline):
    shop = Shop.new(pipeline)

    def says(words):
        return eventually(lambda: words in hub.comments[0].body)

    with GitHub() as hub:
        connect(pipeline, hub)
        refused = send(shop, "github", BROKEN)
        assert (refused.status_code, refused.json()["run_id"]) == (200, None)
        says(refused.json()["ignored"].removeprefix("The ticket was refused. "))

        driven = pipeline.driven(send(shop, "github", SMALL_TICKET, action="edited").json()["run_id"])
        assert "refused" not in hub.comments[0].body
        says("Waiting for a reviewer to approve the spec.")
        driven.decide("approve")
        says("approve the strategy")

        send(shop, "github", BROKEN + "\n", action="edited", updated=LATER)
        says("was refused")
        assert driven.run.status == Status.WAITING_APPROVAL
        driven.decide("cancel")
        says("The run was cancelled.")

    assert len(hub.comments) == 1
    said = "".join(str(call.body) for call in hub.calls)
    assert "/review/" not in said
    assert REVIEWER not in said


def test_writers_at_once_make_one_comment(pipeline):
    shop = Shop.new(pipeline)
    send(shop, "github", BROKEN)
    origin = Origin(tracker="github", project="acme/shop", key="12")

    with GitHub() as hub, ThreadPoolExecutor(4) as pool:
        connect(pipeline, hub)
        list(pool.map(lambda _: write_comment(pipeline.services, shop.team, origin), range(4)))

    assert len(hub.comments) == 1


@pytest.mark.parametrize("kind", [GitHub, GitLab, Jira])
def test_a_ticket_over_the_limit_gets_200_and_its_author_the_reason(pipeline, kind):
    with kind() as server:
        connect(pipeline, server)
        pipeline.configure(jira_email=server.email)
        reply = send(Shop.new(pipeline), server.name, "x" * (TICKET_BYTES + 1))

    assert reply.status_code == 200
    assert "limit of 256 KB" in reply.json()["ignored"]
    assert "limit of 256 KB" in str(server.comments[0].body)


@pytest.mark.parametrize("tracker", ACTIONS)
def test_the_old_text_that_comes_late_within_one_second_is_ignored(pipeline, tracker):
    shop, (opened, edited, labeled, _) = Shop.new(pipeline), ACTIONS[tracker]
    driven = pipeline.driven(send(shop, tracker, EDITED, action=edited).json()["run_id"])

    late = [
        send(shop, tracker, SMALL_TICKET, action=opened),
        send(shop, tracker, SMALL_TICKET, LABELS_CHANGED.get(tracker), action=labeled),
    ]

    assert [(reply.status_code, "newer event" in reply.json()["ignored"]) for reply in late] == [
        (200, True)
    ] * 2
    assert driven.run.status != Status.CANCELLED
    assert len(pipeline.api("GET", "/runs", shop.key).json()["runs"]) == 1


@pytest.mark.parametrize("tracker", ACTIONS)
def test_a_closed_ticket_starts_no_run_until_it_is_opened_again(pipeline, tracker):
    shop, (opened, edited, _, closed) = Shop.new(pipeline), ACTIONS[tracker]
    send(shop, tracker, SMALL_TICKET, action=closed, closed=True)

    late = [send(shop, tracker, SMALL_TICKET, action=action).status_code for action in (opened, edited)]

    assert late == [200, 200]
    assert send(shop, tracker, SMALL_TICKET, action=edited, updated=LATER).status_code == 202

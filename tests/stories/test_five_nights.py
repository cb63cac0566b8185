"""Five nights of one project, in a real browser and over HTTP, with a tracker and a chat beside it."""

import json
import re

from qagpt.auth import webhook_secret
from qagpt.documents.kinds import Kind
from qagpt.nightly import drift
from qagpt.store.records import Status
from tests.support.loopback import json_server
from tests.support.nights import KEY, Shop
from tests.support.pipeline import REVIEWER, eventually
from tests.support.shop import ShopApplication
from tests.support.trackers import GitHub
from tests.support.trackers.webhooks import github_event, signed

SUBSCRIBING = """## Acceptance criteria

- A visitor subscribes as {name}.

  ```steps
  / | open
  Email | fill | {name}@example.test
  Subscribe now | click
  Thank you, {name}@example.test | expect_text
  ```
"""
QUOTING = """## Acceptance criteria

- Two books cost 25.

  ```http
  GET /api/quote?books=2

  HTTP/1.1 200 OK

  {"total": 25}
  ```
"""
TICKETS = {1: SUBSCRIBING.format(name="ada"), 2: SUBSCRIBING.format(name="bob"), 3: QUOTING}


def approve_and_merge(shop, hub):
    pipeline, runs = shop.pipeline, []
    for number, text in TICKETS.items():
        event = github_event(f"Ticket {number}", text, number=number)
        headers, body = signed("github", event, webhook_secret(pipeline.services, shop.team))
        started = pipeline.http.post(f"/webhooks/github?team={shop.team}", content=body, headers=headers)
        runs.append(pipeline.driven(started.json()["run_id"]))
    for driven in runs:
        assert driven.finish().verdict == "pass"
        eventually(lambda run=driven: run.run.end_announced)
        assert driven.run.delivery_error == ""
        hub.merge(hub.requests[-1])
    eventually(lambda: len(shop.project.board().tickets) == len(TICKETS))


def told(shop, summary):
    """The digest's own lines, with each test's id left out."""
    (mail,) = shop.mails(summary)
    assert mail.to == REVIEWER
    return mail.subject, re.sub(r" TC_\w+", "", mail.body.partition("\n\n")[0]).splitlines()


def test_five_nights_tell_exactly_what_changed(pipeline, monkeypatch):
    # How long a test takes here is the machine's doing.
    monkeypatch.setattr(drift, "SLOWER_MS", 10**9)
    with ShopApplication() as app, GitHub() as hub, json_server(lambda _: (200, {})) as chat:
        pipeline.configure(github_token=hub.access.token, github_api_url=hub.access.api_url)
        shop = Shop.new(
            pipeline,
            base_url=app.url,
            openapi=f"{app.url}/openapi.json",
            delivery={"tracker": "github"},
            chat_webhook="{{chat}}",
        )
        pipeline.services.variables(shop.team).set("CHAT", chat.url)
        approve_and_merge(shop, hub)

        green = shop.play()
        assert (green.counts, green.problems, shop.mails(green), chat.requests) == ({"pass": 3}, [], [], [])

        app.button = "Subscribe"
        reworded = shop.play()
        subject, (heading, item) = told(shop, reworded)
        assert (subject, heading) == (f"[QA-GPT] {KEY}: 2 newly healed", "Newly healed:")
        assert re.fullmatch(r"- GH-1, GH-2: .*Subscribe now.* is now .*Subscribe\W*(exact=True\W*)?", item)

        patch = pipeline.driven(reworded.patch_run_id)
        assert (patch.gate.name, len(patch.draft)) == (Kind.CODE, len(patch.version(Kind.CODE, 1)))
        assert "Approve patch" in pipeline.http.get(patch.link).text
        assert patch.post("edit").status_code == 422
        patch.finish()
        assert (patch.run.delivery_error, len(pipeline.services.gates.of_run(patch.run_id))) == ("", 1)
        (request,) = hub.requests[len(TICKETS) :]
        changed = dict(hub.files(request.branch).items() - hub.files("main").items())
        code = [text for path, text in changed.items() if path.endswith(".py")]
        assert len(code) == 1
        assert not [text for text in code if re.search(r'\((self\.)?page, "Subscribe now"', text)]
        assert any(path.startswith(".qagpt-delivered/") for path in changed)

        app.price, app.total_field = 13, "amount"
        bug = shop.play()
        subject, lines = told(shop, bug)
        assert subject == f"[QA-GPT] {KEY}: 1 newly failing, the API changed"
        assert lines[::2] == ["Newly failing:", "Changed in the OpenAPI document:"]
        assert re.fullmatch(r"- GH-3: .*26.*", lines[1])
        assert re.fullmatch(r"- GH-3: GET /api/quote: it had .*total.*, and now has .*amount.*", lines[3])
        # The approved patch is what ran, so nothing had to be healed.
        assert (bug.counts, bug.patch_run_id) == ({"pass": 2, "fail": 1}, "")
        assert "Tests are failing" in hub.comments_on("3")[0].body

        app.stop()
        outage = shop.play()
        assert told(shop, outage)[1] == ["The application was down: 3 tests of 3 tickets."]

        app.price = 12.5
        app.start()
        recovery = shop.play()
        assert told(shop, recovery)[1] == [
            "The application answers again: 3 tests of 3 tickets.",
            "Recovered:",
            "- GH-3",
        ]

    assert [len(hub.comments_on(str(number))) for number in TICKETS] == [1, 1, 1]
    assert "No test fails any more" in hub.comments_on("3")[0].body
    assert len(chat.requests) == 4
    assert "The application was down" in json.dumps(chat.requests[2].body)
    (past,) = shop.api("GET", "history", params={"ticket": "GH-3"})["tests"].values()
    assert [each["state"] for each in past] == ["pass", "pass", "pass", "fail", "down", "pass"]
    reruns = [pipeline.services.runs.get(each["run_id"]) for each in past[1:]]
    assert {(run.status, run.usage.calls, run.checkpoint.gates_closed) for run in reruns} == {
        (Status.COMPLETED, 0, 0)
    }
    assert [pipeline.runtime.mailbox.letters(run.run_id) for run in reruns] == [[]] * 5
    assert len(pipeline.api("GET", "/runs", shop.key).json()["runs"]) == len(TICKETS) + 1

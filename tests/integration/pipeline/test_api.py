import json
from concurrent.futures import ThreadPoolExecutor
from unittest.mock import Mock
from uuid import uuid4

import pytest

from qagpt.runs.intake import follow_ticket
from qagpt.store.records import Status
from qagpt.trackers.read import read_ticket
from qagpt.trackers.webhooks import Received
from tests.support.pipeline import API_KEY, SMALL_TICKET, WEBHOOK_SECRET, eventually
from tests.support.trackers.webhooks import github_event, signed

TICKET = {"title": "Heartbeat", "description": SMALL_TICKET}


@pytest.fixture
def new_team(pipeline):
    def make():
        made = pipeline.api("POST", "/team/keys", json={"name": "ci", "team": uuid4().hex})
        assert made.status_code == 201
        return made.json()

    return make


def issue_event(action, body=SMALL_TICKET, updated="2026-01-02T10:00:00Z"):
    return github_event("Heartbeat 💓", body, action=action, updated=updated)


def send_event(pipeline, team, event, secret=None):
    secret = secret or pipeline.api("GET", "/team", team["key"]).json()["webhook_secret"]
    headers, body = signed("github", event, secret)
    return pipeline.http.post(
        "/webhooks/github", params={"team": team["team"]}, content=body, headers=headers
    )


def run_ids(pipeline, team, **query):
    return [run["run_id"] for run in pipeline.api("GET", "/runs", team["key"], params=query).json()["runs"]]


def test_health_and_the_openapi_document_are_open_and_the_rest_needs_a_key(pipeline):
    assert pipeline.http.get("/health").json() == {"status": "ok"}
    assert pipeline.http.head("/health").status_code == 200
    paths = pipeline.http.get("/openapi.json").json()["paths"]
    assert {"/runs", "/runs/{run_id}/steps", "/runs/{run_id}/artifacts", "/webhooks/{tracker}"} < set(paths)
    keyed = [
        (method, path) for path in paths if path.startswith(("/runs", "/team")) for method in paths[path]
    ]
    assert len(keyed) > 15
    for method, path in keyed:
        assert pipeline.http.request(method, path).status_code == 401
        assert pipeline.api(method, path, key="qagpt_default.wrong").status_code == 401
    assert pipeline.http.get("/runs", headers={"Authorization": f"Bearer {API_KEY}"}).status_code == 200


def test_a_run_is_started_followed_downloaded_and_run_again(pipeline, kinto):
    started = pipeline.api("POST", "/runs", json=TICKET | {"base_url": kinto, "domain": "Status pages"})
    assert started.status_code == 202
    driven, path = pipeline.driven(started.json()["run_id"]), f"/runs/{started.json()['run_id']}"
    assert pipeline.api("POST", f"{path}/rerun").status_code == 409
    driven.finish()

    run = pipeline.api("GET", path).json()
    assert (run["status"], run["verdict"], run["cost_usd"], run["domain"]) == (
        "COMPLETED",
        "pass",
        0,
        "status-pages",
    )
    assert [entry["action"] for entry in run["audit"]][:6] == ["start", *["approve"] * 5]
    (step,) = pipeline.api("GET", f"{path}/steps").json()["steps"]
    assert (step["outcome"], "GET /v1/" in step["description"]) == ("passed", True)
    urls = {
        each["name"]: each["url"] for each in pipeline.api("GET", f"{path}/artifacts").json()["artifacts"]
    }
    assert json.loads(pipeline.api("GET", urls["verdict.report.json"]).text)["tests"][0]["proof"] == "proven"
    assert pipeline.api("POST", f"{path}/cancel").status_code == 409
    assert pipeline.api("POST", f"{path}/resume").status_code == 409
    eventually(lambda: "Verdict pass" in pipeline.runtime.mailbox.letters(driven.run_id)[0].mail.subject)

    again = pipeline.driven(pipeline.api("POST", f"{path}/rerun").json()["run_id"])
    assert (again.wait().status, again.run.verdict) == (Status.COMPLETED, "pass")
    assert not [
        name for name, _ in again.states_entered if name.startswith(("Write", "Judge")) or "Gate" in name
    ]


@pytest.mark.parametrize(
    ("body", "says"),
    [
        ({}, "no title"),
        ({"title": "T"}, "no description"),
        (TICKET | {"description": "x" * 300_000}, "256 KB"),
        (TICKET | {"description": SMALL_TICKET.replace("HTTP/1.1 200 OK", "")}, "status line"),
        (TICKET | {"base_url": "https://elsewhere.example.test"}, "allow-list"),
        (
            TICKET | {"description": SMALL_TICKET.replace("/v1/", "https://elsewhere.example.test/")},
            "allow-list",
        ),
        (TICKET | {"repo": "/"}, "repo"),
        (TICKET | {"project": "SHPO"}, "no project"),
        (
            {
                "suite": {
                    "req_id": "R",
                    "testcases": [{"tc_id": "T", "steps": [{"action": "fly", "target": "x"}]}],
                }
            },
            "fly",
        ),
        (b'{"title": ', "JSON"),
        (b"[" * 100_000, "100 levels"),
        (b'{"title": "\xff"}', "UTF-8"),
    ],
    ids=range(12),
)
def test_a_bad_request_is_told_why_and_starts_nothing(pipeline, new_team, body, says):
    team, content = new_team(), body if isinstance(body, bytes) else json.dumps(body)

    response = pipeline.api(
        "POST", "/runs", team["key"], {"Content-Type": "application/json"}, content=content
    )

    assert (response.status_code, says in response.json()["error"]) == (400, True), response.text
    assert run_ids(pipeline, team) == []


def test_its_own_ports_are_never_allowed_and_its_cloud_refuses_strangers(pipeline):
    for url in (pipeline.url, pipeline.services.endpoint_url.replace("127.0.0.1", "localhost")):
        assert pipeline.api("POST", "/runs", json=TICKET | {"base_url": url}).status_code == 400
    assert (
        pipeline.http.get(f"{pipeline.services.endpoint_url}/{pipeline.services.wiring.bucket}").status_code
        == 403
    )
    assert pipeline.http.get("/health", headers={"Host": "rebound.example.test"}).status_code == 421


def test_an_idempotency_key_starts_one_run_and_the_list_is_paged(pipeline, new_team):
    team = new_team()

    def start(key, body=TICKET):
        return pipeline.api("POST", "/runs", team["key"], {"Idempotency-Key": key}, json=body)

    first, repeat, second = (start(key).json()["run_id"] for key in "aab")

    assert first == repeat
    assert start("a", TICKET | {"base_url": None, "domain": None}).json() == {"run_id": first}
    assert start("a", TICKET | {"title": "Another"}).status_code == 400
    assert start("a", TICKET | {"base_url": "http://127.0.0.1:9"}).status_code == 400
    page = pipeline.api("GET", "/runs", team["key"], params={"limit": 1}).json()
    assert [run["run_id"] for run in page["runs"]] == [second]
    assert run_ids(pipeline, team, limit=1, next=page["next"]) == [first]
    assert pipeline.api("POST", f"/runs/{first}/cancel", team["key"]).json()["status"] == "CANCELLED"
    assert run_ids(pipeline, team, status="CANCELLED") == [first]


def test_one_team_cannot_reach_anothers_runs_keys_or_secrets(pipeline, new_team):
    ours, theirs = new_team(), new_team()
    run_id = pipeline.api("POST", "/runs", ours["key"], json=TICKET | {"domain": "shared"}).json()["run_id"]
    pipeline.api("PUT", "/team/vars/TOKEN", ours["key"], json={"value": "hidden"})

    for suffix in ("", "/steps", "/artifacts", "/artifact?name=spec.md"):
        assert pipeline.api("GET", f"/runs/{run_id}{suffix}", theirs["key"]).status_code == 404
    for action in ("cancel", "resume", "rerun"):
        assert pipeline.api("POST", f"/runs/{run_id}/{action}", theirs["key"]).status_code == 404
    assert pipeline.api("POST", "/runs", theirs["key"], json=TICKET | {"revises": run_id}).status_code == 404
    pipeline.driven(run_id).wait()
    assert [
        run_ids(pipeline, theirs, **query)
        for query in ({}, {"domain": "shared"}, {"status": "WAITING_APPROVAL"})
    ] == [[]] * 3
    assert (
        pipeline.api(
            "POST", "/team/keys", theirs["key"], json={"name": "x", "team": ours["team"]}
        ).status_code
        == 403
    )
    assert pipeline.api("GET", "/team/vars", theirs["key"]).json() == {"names": []}
    assert pipeline.services.test_variables(theirs["team"], ["TOKEN", "PASSWORD"]) == {}
    assert pipeline.services.test_variables(ours["team"], ["TOKEN"]) == {"TOKEN": "hidden"}

    pipeline.api("DELETE", f"/team/keys/{ours['key_id']}", ours["key"])
    assert pipeline.api("GET", "/runs", ours["key"]).status_code == 401


def test_a_start_that_fails_is_on_the_record_and_its_repeat_goes_on(pipeline, new_team, monkeypatch):
    team, machine = new_team(), pipeline.services.client("stepfunctions")

    def start():
        return pipeline.api("POST", "/runs", team["key"], {"Idempotency-Key": "once"}, json=TICKET)

    with monkeypatch.context() as broken:
        broken.setattr(machine, "start_execution", Mock(side_effect=ConnectionError))
        assert start().status_code >= 500
    (run_id,) = run_ids(pipeline, team, status="FAILED")

    assert start().json()["run_id"] == run_id
    assert pipeline.driven(run_id).gate.name == "spec"


def test_a_badly_signed_event_starts_nothing(pipeline, new_team):
    team = new_team()

    for secret in ("wrong", WEBHOOK_SECRET):
        assert send_event(pipeline, team, issue_event("opened"), secret).status_code == 401
    assert run_ids(pipeline, team) == []


def test_one_event_twenty_times_starts_one_run_and_an_edit_starts_a_revision(pipeline, new_team, kinto):
    team = new_team()
    profile = {"projects": {"acme/shop": {"base_url": kinto, "domain": "shop", "repo": "/etc"}}}
    assert pipeline.api("PUT", "/team/profile", team["key"], json=profile).status_code == 200
    events = [issue_event("opened")] * 20 + [issue_event("labeled")]
    with ThreadPoolExecutor(21) as pool:
        replies = list(pool.map(lambda event: send_event(pipeline, team, event), events))
    (run_id,) = run_ids(pipeline, team)
    assert {(reply.status_code, reply.json()["run_id"]) for reply in replies} == {(202, run_id)}
    first = pipeline.driven(run_id)
    project, old_link = pipeline.services.objects(run_id).request.get().project, first.link
    assert (project.base_url, project.repo, first.run.domain) == (kinto, "", "shop")

    edited = issue_event("edited", SMALL_TICKET.replace("its name", "who it is"), "2026-01-02T11:00:00Z")
    second = pipeline.driven(send_event(pipeline, team, edited).json()["run_id"])

    assert (second.wait().revises, first.run.status) == (run_id, Status.CANCELLED)
    assert pipeline.http.post(old_link, data={"decision": "approve"}).status_code in (409, 410)
    assert send_event(pipeline, team, issue_event("opened")).json()["ignored"]
    send_event(pipeline, team, edited | {"issue": edited["issue"] | {"updated_at": "2026-01-02T13:00:00Z"}})
    late = issue_event("edited", SMALL_TICKET.replace("its name", "a word"), "2026-01-02T12:00:00Z")
    assert send_event(pipeline, team, late).json()["ignored"]
    assert len(run_ids(pipeline, team, domain="Shop")) == 2


def test_twenty_handlers_at_once_start_one_run(pipeline, new_team):
    """The local gateway takes requests in turn, where Lambda would run them side by side."""
    team, ticket = new_team(), read_ticket(json.dumps(issue_event("opened")))
    received = Received(ticket, None)
    with ThreadPoolExecutor(20) as pool:
        runs = list(
            pool.map(
                lambda _: follow_ticket(pipeline.services, team["team"], received, ticket.origin), range(20)
            )
        )

    assert run_ids(pipeline, team) == list({run.run_id for run in runs})
    assert pipeline.driven(runs[0].run_id).gate.mails_sent == 1

"""Whole runs that between them take every handler down each of its paths to AWS."""

import io
import json
import re
from hashlib import sha256
from pathlib import Path
from tempfile import TemporaryDirectory
from zipfile import ZipFile

from qagpt.documents.kinds import RUBRICS, SPEC_FILE, Kind
from qagpt.knowledge.bundle import Proposal
from qagpt.knowledge.context import TeamContext
from qagpt.store.records import QUESTIONS, Outcome, Status
from qagpt_lambdas import runner
from tests.infrastructure.equipment.nights import comment_on_a_run_that_dies, nights_with_patches
from tests.support.checkouts import Checkout
from tests.support.pipeline import API_KEY, REVIEWER, SMALL_TICKET, WEBHOOK_SECRET, eventually
from tests.support.rehearsing import TICKET, DeskModel
from tests.support.replay import replay
from tests.support.rules import brief_for, compiled
from tests.support.site import serve_site
from tests.support.trackers import GitHub
from tests.support.trackers.webhooks import github_event, signed

CRITERIA = SMALL_TICKET.partition("\n")[2]
SIGNED_IN = {
    "headers": {"X-Token": "{{token}}"},
    "sign_in": {"http": "GET /v1/?t={{token}}\n\nHTTP/1.1 200 OK"},
}


def call(pipeline, method, path, **more):
    response = pipeline.api(method, path, **more)
    assert response.is_success, response.text
    return response.json()


def submit(pipeline, description=CRITERIA, **more):
    body = {"title": "Heartbeat", "description": description, **more}
    return pipeline.driven(call(pipeline, "POST", "/runs", json=body)["run_id"])


def announced(driven):
    eventually(lambda: driven.run.end_announced)
    return driven.run


def team_set_up(pipeline, kinto, monkeypatch):
    key = call(pipeline, "POST", "/team/keys", json={"name": "ci"})
    assert call(pipeline, "GET", "/team/keys", key=key["key"])["keys"]
    call(pipeline, "DELETE", f"/team/keys/{key['key_id']}")
    for name in ("TOKEN", "TOKEN", "SPARE"):
        call(pipeline, "PUT", f"/team/vars/{name}", json={"value": "a-Test-secret-77"})
    call(pipeline, "DELETE", "/team/vars/SPARE")
    assert call(pipeline, "GET", "/team/vars")["names"] == ["TOKEN"]
    projects = {
        "acme/shop": {"base_url": kinto, "delivery": {"tracker": "github"}},
        "signed-in": {"base_url": kinto, **SIGNED_IN},
    }
    call(pipeline, "PUT", "/team/profile", json={"defaults": {"base_url": kinto}, "projects": projects})


def pushed_source(pipeline, kinto, monkeypatch):
    source = io.BytesIO()
    with ZipFile(source, "w") as archive:
        archive.writestr("shop.py", "")
    uploads = {"context_sha256": TeamContext().model_dump_json().encode(), "source_sha256": source.getvalue()}
    digests = {name: sha256(content).hexdigest() for name, content in uploads.items()}
    for name, content in uploads.items():
        url = call(pipeline, "POST", f"/team/uploads/{digests[name]}")["url"]
        assert pipeline.http.put(url, content=content).is_success
    call(pipeline, "PUT", "/team/context", json={"project": "acme/shop", **digests})


def webhook_to_pull_request(pipeline, kinto, monkeypatch):
    with GitHub() as hub:
        pipeline.configure(github_api_url=hub.access.api_url)
        tokens = json.dumps({"GITHUB_TOKEN": hub.access.token})
        pipeline.services.client("secretsmanager").put_secret_value(
            SecretId="qagpt/dev/trackers", SecretString=tokens
        )
        headers, body = signed("github", github_event("Heartbeat", CRITERIA), WEBHOOK_SECRET)
        driven = pipeline.driven(
            pipeline.http.post("/webhooks/github", headers=headers, content=body).json()["run_id"]
        )
        assert driven.finish().verdict == "pass"
        assert announced(driven).delivery_url
    for part in ("", "/steps", "/artifacts"):
        call(pipeline, "GET", f"/runs/{driven.run_id}{part}")
    for query in ("", "status=COMPLETED", "domain=general"):
        call(pipeline, "GET", f"/runs?{query}")
    again = pipeline.driven(call(pipeline, "POST", f"/runs/{driven.run_id}/rerun")["run_id"])
    assert announced(again).verdict == "pass"


def every_decision_then_a_revision(pipeline, kinto, monkeypatch):
    driven = submit(pipeline, f"{CRITERIA}\n- It is friendly.\n")
    assert driven.gate.name == QUESTIONS
    assert pipeline.http.get(driven.link).is_success
    driven.decide("approve").decide("defer").decide("reject", feedback="Again.")
    driven.edit(
        SPEC_FILE, lambda text: text.replace("## Overview", "## Overview\n\nReworded."), override="on"
    )
    link = driven.approve_until(Kind.CODE).link
    assert pipeline.http.get(link).is_success
    revision = submit(pipeline, CRITERIA.replace("says", "tells"), revises=driven.run_id)
    assert driven.wait().status == Status.CANCELLED
    revision.approve_until(Kind.CODE).decide("cancel")


def reminder_and_lost_wake_up(pipeline, kinto, monkeypatch):
    def enter_again(gate):
        event = {
            "gate": gate.name,
            "state": gate.state.model_dump(mode="json"),
            "task_token": gate.task_token,
        }
        pipeline.runtime.functions.handler("gate")(event, None)

    pipeline.rewire(gate_remind_after_s=0)
    driven = submit(pipeline)
    enter_again(gate := driven.gate)
    assert driven.gate.mails_sent == 2
    approval = Outcome(decision="approve", by=REVIEWER, sha256=driven.versions[0].sha256)
    enter_again(pipeline.services.gates.change_if_open(gate, outcome=approval))
    assert driven.gate.name == Kind.STRATEGY
    call(pipeline, "POST", f"/runs/{driven.run_id}/resend")
    pipeline.rewire(largest_reply_bytes=900)
    assert pipeline.api("GET", f"/runs/{driven.run_id}/artifact?name={SPEC_FILE}").status_code == 303
    pipeline.rewire(largest_reply_bytes=0)
    call(pipeline, "POST", f"/runs/{driven.run_id}/cancel")


def checkup(pipeline, kinto, monkeypatch):
    topic = pipeline.services.wiring.topic_arn
    pipeline.services.client("sns").subscribe(TopicArn=topic, Protocol="email", Endpoint=REVIEWER)
    pipeline.rewire(has_inbox=False)
    assert call(pipeline, "POST", "/team/checkup")["checks"]


def expiry_death_and_resumption(pipeline, kinto, monkeypatch):
    pipeline.rewire(gate_expire_after_s=0)
    driven = submit(pipeline)
    eventually(lambda: any("Expired" in each.mail.subject for each in pipeline.runtime.mailbox.letters()))
    pipeline.rewire(gate_expire_after_s=3600)
    call(pipeline, "POST", f"/runs/{driven.run_id}/resume")
    died = {"detail": {"name": driven.gate.state.execution, "status": "ABORTED"}}
    pipeline.runtime.functions.handler("finish")(died, None)
    assert announced(driven).status == Status.FAILED


def suite_in_a_browser(pipeline, kinto, monkeypatch):
    with serve_site() as site:
        site.pages["/"] = "<label>Token <input></label>"
        step = {
            "id": "1",
            "action": "fill",
            "target": "Token",
            "value": "{{token}}",
            "outcome": "field_populated",
        }
        case = {"tc_id": "TC_1", "title": "Type", "url": site.url, "steps": [step]}
        started = call(pipeline, "POST", "/runs", json={"suite": {"req_id": "REQ-1", "testcases": [case]}})
        assert announced(pipeline.driven(started["run_id"])).status == Status.COMPLETED


def healed_locators(pipeline, kinto, monkeypatch):
    """The runner calls nothing of AWS, so what it reports can be staged."""
    real = runner.handler

    def healing(event, context):
        path, text = max(event["job"]["files"].items())
        healed = {} if text.endswith("# healed\n") else {path: f"{text}# healed\n"}
        return real(event, context) | {"healed_files": healed, "memory": {"locators.json": "{}"}}

    monkeypatch.setattr(runner, "handler", healing)
    driven = submit(pipeline, prove=False)
    driven.finish()
    assert announced(driven).checkpoint.heal_rounds == 1


def model_with_a_judge_loop(pipeline, kinto, monkeypatch):
    description = f"The page /about has nothing to do with it.\n{CRITERIA}"
    documents = compiled(brief_for(description, "Heartbeat"))
    earlier = submit(pipeline, project="signed-in").approve_until(Kind.SPEC)
    with replay(lambda asked: _scripted_reply(asked.label, documents)) as server:
        pipeline.configure(**server.environment)
        driven = submit(pipeline, description, project="signed-in", prove=False, revises=earlier.run_id)
        driven.finish()
        assert announced(driven).usage.calls > 11
        _dashboard(pipeline, driven.run_id)
        assert server.requests[-1].label.startswith("probe/")


def rehearsal_of_a_prose_ticket(pipeline, kinto, monkeypatch):
    def looking(walk, _call):
        return {"case": walk["case"], "status": "whole", "steps": ["Booking | expect_no_text"]}

    with serve_site() as site, replay(DeskModel(walk=looking)) as server:
        site.pages["/"] = "<h1>Desks</h1>"
        pipeline.configure(**server.environment)
        earlier = pipeline.start(TICKET, base_url=site.url).approve_until(Kind.SPEC)
        driven = pipeline.start(
            TICKET, base_url=site.url, headers=SIGNED_IN["headers"], revises=earlier.run_id
        )
        assert "2 of 2 reached" in pipeline.http.get(driven.approve_until(Kind.CODE_PLAN).link).text
        driven.decide("cancel")
        pipeline.configure(llm_provider="rules")
        steps = "# Desks\n\n- It has a title.\n\n```steps\nDesks | hover\nDesks | expect_text\n```\n"
        pipeline.start(steps, base_url=site.url).approve_until(Kind.CODE_PLAN).decide("cancel")


def unchanged_ticket_in_its_repository(pipeline, kinto, monkeypatch):
    with TemporaryDirectory() as folder:
        repo = Checkout.of(Path(folder), {})
        repo.apply(pipeline, SMALL_TICKET, base_url=kinto, execute=False)
        again = repo.start(pipeline, SMALL_TICKET, base_url=kinto, execute=False)
        assert announced(again).checkpoint.gates_closed == 0


def _scripted_reply(label, documents):
    """The rules author's documents, and a judge who sends the first strategy back."""
    stage, version, path = re.fullmatch(r"(\w+)/v(\d+)/(.+)/\d+", label).groups()
    verb, _, kind = stage.partition("_")
    if verb == "write":
        return documents[kind].get(path) or next(iter(documents[kind].values()))
    if verb == "judge":
        share = 0.7 if (kind, version) == (Kind.STRATEGY, "1") else 1
        proposal = {name: field.annotation() for name, field in Proposal.model_fields.items()}
        return json.dumps(
            {"points": {n: int(most * share) for n, most in RUBRICS[kind].items()}, "proposal": proposal}
        )
    analysis = {"summary": "", "domain": "health", "entities": [], "complexity": "low", "test_kind": "api"}
    return json.dumps(analysis | {"confidence": 1})


def _dashboard(pipeline, run_id):
    http = pipeline.http
    assert http.post("/dashboard/sign-in", data={"key": API_KEY}).status_code == 303
    run = f"/runs/{run_id}"
    for page in ("", "/new", run, f"{run}/documents", f"{run}/report", "/settings"):
        shown = http.get(f"/dashboard{page}")
        assert shown.status_code == 200, page
    form = {"csrf": re.search(r'name="csrf" value="(\w+)"', shown.text)[1]}
    upload = {"tech_context": ("tech_context.md", b"We use httpx.")}
    assert http.post("/dashboard/settings/context", data=form, files=upload).status_code == 303
    assert http.post("/dashboard/settings/provider", data=form).status_code == 200
    assert http.post("/dashboard/sign-out", data=form).status_code == 303


JOURNEYS = [
    team_set_up,
    pushed_source,
    webhook_to_pull_request,
    comment_on_a_run_that_dies,
    every_decision_then_a_revision,
    reminder_and_lost_wake_up,
    expiry_death_and_resumption,
    suite_in_a_browser,
    healed_locators,
    nights_with_patches,
    model_with_a_judge_loop,
    rehearsal_of_a_prose_ticket,
    unchanged_ticket_in_its_repository,
    checkup,
]

import re
import secrets
from datetime import timedelta
from html import unescape

import pytest

from qagpt.api.app import respond
from qagpt.documents.kinds import Kind
from qagpt.knowledge.bundle import Standard
from qagpt.knowledge.context import TeamContext
from qagpt.providers.call import Usage
from qagpt.store.contexts import PushedContext
from qagpt.store.records import Status
from qagpt.web.dashboard import sessions
from tests.support.gates import at_gate, sign_in, stored_run
from tests.support.pages import ANALYSIS, read, typed
from tests.support.pipeline import API_KEY, REVIEWER, SMALL_TICKET
from tests.support.replay import replay

ACTIONS = ["cancel", "resume", "rerun", "resend", "review"]
PARTS = ["", "/documents", "/report", "/file?name=spec.md"]


@pytest.fixture
def team(pipeline):
    """A new team, signed in."""
    store = pipeline.services.team(f"team{secrets.token_hex(4)}")
    sign_in(pipeline.http, store.make_key("Ada")[1])
    return store


@pytest.fixture
def post(pipeline, team):
    token = re.search(r'name="csrf" value="(\w+)"', pipeline.http.get("/dashboard/new").text)[1]
    return lambda path, files=None, **form: pipeline.http.post(path, data=form | {"csrf": token}, files=files)


def is_signed_in(http):
    return http.get("/dashboard/new").status_code == 200


def test_a_stranger_is_sent_to_sign_in_and_then_to_where_they_were_going(pipeline):
    http, wanted = pipeline.http, "/dashboard/runs/abc"
    assert http.get("/").headers["location"] == "/dashboard"
    assert f'name="next" value="{wanted}"' in http.get(wanted, follow_redirects=True).text
    assert http.post("/dashboard/sign-in", data={"key": "wrong"}).status_code == 401
    foreign = http.post("/dashboard/sign-in", data={"key": API_KEY}, headers={"Sec-Fetch-Site": "cross-site"})
    assert (foreign.status_code, is_signed_in(http)) == (403, False)
    for sent, followed in [(wanted, wanted), ("//elsewhere.test", "/dashboard")]:
        assert (
            http.post("/dashboard/sign-in", data={"key": API_KEY, "next": sent}).headers["location"]
            == followed
        )


def test_revoking_a_key_ends_its_session(pipeline, team):
    assert is_signed_in(pipeline.http)
    team.revoke_key(team.keys()[0].key_id)
    assert not is_signed_in(pipeline.http)


def test_changing_the_instances_key_or_waiting_too_long_ends_a_session(pipeline, monkeypatch):
    sign_in(pipeline.http)
    assert is_signed_in(pipeline.http)
    pipeline.configure(qagpt_api_key="another")
    assert not is_signed_in(pipeline.http)

    monkeypatch.setattr(sessions, "SESSION_LIFE", timedelta(0))
    cookie = pipeline.http.post("/dashboard/sign-in", data={"key": "another"}).headers["set-cookie"]
    assert pipeline.http.get("/dashboard", headers={"Cookie": cookie.partition(";")[0]}).status_code == 303


def test_a_copied_cookie_is_worthless_after_signing_out(pipeline, post):
    copied = {"Cookie": f"qagpt_session={pipeline.http.cookies['qagpt_session']}"}
    assert pipeline.http.get("/dashboard", headers=copied).status_code == 200
    post("/dashboard/sign-out")
    assert pipeline.http.get("/dashboard", headers=copied).status_code == 303


def test_no_form_works_without_its_own_sessions_token(pipeline):
    staged = at_gate(pipeline.services, Kind.SPEC)
    of_another_session = sign_in(pipeline.http)
    sign_in(pipeline.http)
    paths = ["new", "sign-out", "settings/context", "settings/provider", "settings/secrets", "team"]
    for path in paths + [f"runs/{staged.run_id}/{action}" for action in ACTIONS]:
        for form in ({}, {"csrf": of_another_session}, {"csrf": "é"}):
            assert pipeline.http.post(f"/dashboard/{path}", data=form).status_code == 403
    assert staged.gate.outcome is None


def test_another_teams_run_is_not_there(pipeline, post):
    run = f"/dashboard/runs/{at_gate(pipeline.services, Kind.SPEC).run_id}"
    assert {pipeline.http.get(run + part).status_code for part in PARTS} == {404}
    assert {post(f"{run}/{action}").status_code for action in ACTIONS} == {404}
    assert "Heartbeat" not in read(pipeline.http.get("/dashboard"))


def test_the_overview_filters_pages_and_charts_the_teams_runs(pipeline, team):
    services, http = pipeline.services, pipeline.http
    at_gate(services, Kind.STRATEGY, run={"team": team.name, "domain": "ops"})
    for number in range(20):
        figures = {"first_pass_approvals": 4, "revisions": number % 2, "usage": Usage(cost_usd=0.25)}
        stored_run(
            services, f"Ticket {number}", team=team.name, verdict="fail" if number < 5 else "pass", **figures
        )
    stored_run(services, "Unpriced", team=team.name, status=Status.FAILED, usage=Usage(cost_usd=None))
    first = http.get("/dashboard")
    for shown in (
        "15 Passed 0 Healed 0 Incomplete 5 Tests failed 1 Pipeline broke 1 Waiting",
        "80% of gates",
        "0.5 for each",
        "$5.00 in all, and 1 unpriced",
    ):
        assert shown in read(first)
    assert f"{REVIEWER} 1 HeartbeatReview of the strategy" in read(first)

    def listed(response):
        return re.findall(r'class="run-row">\s*<div>\s*<a [^>]*>(.*)</a>', response.text)

    assert listed(http.get(unescape(re.search(r'href="(.*)">Older', first.text)[1]))) == [
        "Ticket 0",
        "Heartbeat",
    ]
    assert listed(http.get("/dashboard?status=FAILED&domain=")) == ["Unpriced"]
    assert listed(http.get("/dashboard?domain=ops")) == ["Heartbeat"]
    assert http.get("/dashboard?status=nonsense").status_code == 400


def test_a_ticket_is_submitted_once_then_followed_and_cancelled(pipeline, post):
    form = {"title": "From the form", "description": SMALL_TICKET, "nonce": "n"}
    [address] = {post("/dashboard/new", **form).headers["location"] for _ in range(2)}
    run = pipeline.driven(address.rpartition("/")[2])
    assert run.gate.name == "spec"
    for page in ("/dashboard", address, f"{address}/documents"):
        assert "/review/" not in pipeline.http.get(page).text
    assert pipeline.http.get(f"{address}/file?name=spec.md").text == run.draft["spec.md"]
    post(f"{address}/cancel", reason="Filed by mistake")
    timeline = read(pipeline.http.get(address))
    assert re.search(
        "Started, by key Ada.*Spec v1 written by rules.*Cancelled: spec v1, by key Ada.*by mistake", timeline
    )
    assert post(f"{address}/resume").status_code == 409


def test_a_failed_run_is_resumed(pipeline, team, post):
    failed = {"team": team.name, "status": Status.FAILED, "error": "The quota ran out."}
    address = f"/dashboard/runs/{at_gate(pipeline.services, Kind.SPEC, run=failed).run_id}"
    assert "The quota ran out." in read(pipeline.http.get(address))
    post(f"{address}/resume")
    assert pipeline.driven(address.rpartition("/")[2]).gate.name == "spec"


def test_a_refused_ticket_keeps_what_was_typed(pipeline, post):
    response = post("/dashboard/new", title="T", description=SMALL_TICKET, base_url="https://elsewhere.test")
    assert (response.status_code, typed(response, "description")) == (400, SMALL_TICKET)
    assert "not on the team's allow-list" in read(response)


def test_a_suite_is_uploaded_as_it_was_saved_or_refused_at_its_row(pipeline, post, monkeypatch):
    monkeypatch.setattr("qagpt.runs.start.start_execution", lambda *_: None)
    rows = "\ufeffREQ_ID;URL;STEPS;EXPECTED\r\nR-1;/;Save | {};Saved\r\n"

    def upload(action):
        files = {"suite": ("cases.csv", rows.format(action).encode())}
        return post("/dashboard/new", files, base_url="http://127.0.0.1:9")

    assert re.search(r"(?<!/)cases\.csv:2: .*smash", read(upload("smash")))
    assert "Suite R-1" in read(pipeline.http.get(upload("click").headers["location"]))


def test_uploading_one_context_file_leaves_the_rest_of_the_context(pipeline, team, post):
    kept = TeamContext(written_map="# Map", library=[Standard(id="S-1", text="Log it.", source="a.md")])
    team.contexts.pushed("").put(PushedContext(context=kept, source_key="pushed"))
    post("/dashboard/settings/context", {"tech_context": ("notes.md", b"\xef\xbb\xbfUse httpx.\r\n")})
    expected = kept.model_copy(update={"tech_context": "Use httpx."})
    pushed = team.contexts.pushed("").get()
    assert (team.contexts.with_uploads("", pushed.context), pushed.source_key) == (expected, "pushed")
    refused = post("/dashboard/settings/context", {"codebase_map": ("map.md", b"\xff")})
    assert (refused.status_code, team.contexts.with_uploads("", pushed.context)) == (400, expected)


@pytest.mark.parametrize(("reply", "said"), [("OK", "answered in"), (None, "no reply is recorded")])
def test_the_provider_check_makes_one_real_call(pipeline, post, reply, said):
    with replay(lambda _: reply) as server:
        pipeline.configure(**server.environment)
        assert said in read(post("/dashboard/settings/provider"))
    assert len(server.requests) == 1


def test_every_address_and_the_cookie_stay_under_a_stage_prefix(pipeline):
    code, questions = (
        at_gate(pipeline.services, Kind.CODE),
        at_gate(pipeline.services, "questions", analysis=ANALYSIS),
    )
    pipeline.rewire(public_url="https://api.example.test/prod")

    def send(path, body=None, cookie=""):
        event = {"path": path, "httpMethod": "POST" if body else "GET", "body": body}
        reply = respond(event | {"headers": {"Cookie": cookie}, "requestContext": {"stage": "prod"}}, None)
        headers = {name: values[0] for name, values in reply["multiValueHeaders"].items()}
        addresses = re.findall(r'(?:href|action)="(?![?#]|data:)(.*?)"', reply["body"]) or [
            headers["Location"]
        ]
        assert all(address.startswith("/prod/") for address in addresses), path
        return headers

    cookie, *attributes = send("/dashboard/sign-in", f"key={API_KEY}")["Set-Cookie"].split("; ")
    assert {"Path=/prod/dashboard", "Secure", "HttpOnly", "SameSite=Lax"} <= set(attributes)
    run = f"/dashboard/runs/{code.run_id}"
    for path in ("/", "/dashboard", "/dashboard/new", "/dashboard/settings", run, code.link, questions.link):
        send(path, cookie=cookie)
    send(send(code.link, "decision=approve")["Location"].removeprefix("/prod"))
    send(code.link)


def test_the_deployed_api_has_no_inbox(pipeline):
    assert pipeline.http.get("/inbox").status_code == 200
    assert respond({"path": "/inbox", "httpMethod": "GET", "headers": {}}, None)["statusCode"] == 404


def test_a_file_that_an_earlier_version_stored_survives_serving_from_a_folder_without_it(team):
    team.contexts.pushed("").put(
        PushedContext(context=TeamContext(tech_context="Uploaded.", written_map="Old."))
    )
    for _ in range(2):
        team.contexts.take_from_folder("", TeamContext(written_map="New."))
    in_force = team.contexts.with_uploads("", team.contexts.pushed("").get().context)
    assert (in_force.tech_context, in_force.written_map) == ("Uploaded.", "New.")


def test_a_fault_of_our_own_is_a_page_with_a_way_on(pipeline, team, monkeypatch):
    monkeypatch.setattr("qagpt.web.dashboard.overview.trends", None)
    broken = pipeline.http.get("/dashboard")
    assert (broken.status_code, "Go to the dashboard" in read(broken)) == (500, True)

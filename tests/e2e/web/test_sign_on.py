"""Single sign-on, against django-oauth-toolkit."""

import json
from base64 import urlsafe_b64encode

import httpx
import pytest
from joserfc import jwt
from joserfc.jwk import OctKey, RSAKey

from qagpt.documents.kinds import Kind
from qagpt.knowledge.profile import Profile, Project
from qagpt.sign_on import issuer
from tests.support.gates import at_gate, stored_run
from tests.support.identity import CLIENT_ID
from tests.support.pages import read
from tests.support.pipeline import API_KEY, PATIENCE_S, REVIEWER
from tests.support.using import follow, log_in, press, sees, use_key


def waiting(pipeline, team, required=True):
    team.profile.put(Profile(defaults=Project(signed_in_reviewers=required)))
    return at_gate(pipeline.services, Kind.SPEC, run={"team": team.name})


def with_token(pipeline, token, path="/team", method="GET", headers=None, **more):
    headers = {"Authorization": f"Bearer {token}", **(headers or {})}
    return pipeline.http.request(method, path, headers=headers, **more)


def test_a_reviewer_signs_in_finds_their_gate_and_is_named_in_the_audit_trail(
    pipeline, sign_on, team, new_tab
):
    theirs, tab = waiting(pipeline, team), new_tab()
    other = at_gate(pipeline.services, Kind.SPEC, run={"team": team.name, "waiting_for": ["bo@example.test"]})
    tab.goto(f"{pipeline.url}/dashboard?status=WAITING_APPROVAL")
    log_in(tab, sign_on.account("thin", team.name, "zeta", email=REVIEWER.capitalize()))
    assert tab.url == f"{pipeline.url}/dashboard?status=WAITING_APPROVAL"
    sees(tab, "Waiting for you 1")
    press(tab, "Review Heartbeat")
    press(tab, "Approve spec")
    tab.wait_for_url("**/progress")
    assert (theirs.gate.outcome.decision, theirs.gate.outcome.by) == ("approve", REVIEWER)

    tab.goto(f"{pipeline.url}/dashboard/runs/{other.run_id}")
    form = {"csrf": tab.locator("[name=csrf]").first.input_value()}
    assert tab.request.post(f"{tab.url}/review", form=form, max_redirects=0).status == 409
    tab.get_by_text("End this run").click()
    press(tab, "Cancel the run")
    sees(tab, f"Cancelled: spec v1, by {REVIEWER.capitalize()}")

    assert tab.request.post(f"{pipeline.url}/dashboard/team", form=form | {"team": "default"}).status == 403
    tab.get_by_text(f"Team {team.name}").click()
    press(tab, "Change to zeta")
    sees(tab, "The team has no run yet")
    press(tab, "Sign out")
    sees(tab, "Sign in to the dashboard")
    assert tab.context.cookies(pipeline.url + theirs.link) == []


@pytest.mark.parametrize(
    ("name", "in_team", "email", "said"),
    [
        ("bo", True, "", "this link is someone else's"),
        ("ada", False, REVIEWER, "who is not in this run's team"),
        ("unverified", True, REVIEWER, "this link is someone else's"),
    ],
)
def test_a_forwarded_mail_decides_nothing(pipeline, sign_on, team, new_tab, name, in_team, email, said):
    staged, tab = waiting(pipeline, team), new_tab()
    assert pipeline.http.post(staged.link, data={"decision": "approve"}).status_code == 401
    tab.goto(pipeline.url + staged.link)
    sees(tab, f"This link is for {REVIEWER}")
    log_in(tab, sign_on.account(name, team.name if in_team else "others", email=email))
    sees(tab, said)
    assert tab.request.post(tab.url, form={"decision": "approve"}).status == 403
    assert tab.goto(f"{pipeline.url}/dashboard/runs/{staged.run_id}").status == (200 if in_team else 404)
    assert staged.gate.outcome is None


def test_feedback_outlives_the_reviewers_session_and_no_other_site_can_send_it(
    pipeline, sign_on, team, new_tab
):
    staged, tab = waiting(pipeline, team), new_tab()
    tab.goto(pipeline.url + staged.link)
    log_in(tab, sign_on.account("ada", team.name, email=REVIEWER))
    foreign = {"Sec-Fetch-Site": "same-site"}
    assert tab.request.post(tab.url, form={"decision": "approve"}, headers=foreign).status == 401
    tab.get_by_label("Feedback (needed").fill("Name the limit.")
    tab.context.clear_cookies(name="qagpt_session")
    press(tab, "Reject")
    assert (tab.get_by_label("What you typed").input_value(), staged.gate.outcome) == (
        "Name the limit.",
        None,
    )
    with tab.context.expect_page() as opened:
        follow(tab, "Sign in, in a new tab")
    sees(opened.value, "Waiting for you")
    press(tab, "Then send your decision")
    tab.wait_for_url("**/progress")
    assert (staged.gate.outcome.decision, staged.gate.outcome.feedback) == ("reject", "Name the limit.")


def test_where_sign_in_is_not_required_a_link_works_and_a_known_person_is_named(pipeline, sign_on, team):
    by_link, by_token = (waiting(pipeline, team, required=False) for _ in range(2))
    bo = sign_on.account("bo", team.name)
    pipeline.http.post(by_link.link, data={"decision": "approve"})
    with_token(pipeline, sign_on.token(bo), by_token.link, "POST", data={"decision": "approve"})
    assert (by_link.gate.outcome.by, by_token.gate.outcome.by) == (REVIEWER, bo.email)


def test_a_key_does_not_stand_for_a_reviewer_and_the_rule_fails_closed(pipeline, sign_on, team, new_tab):
    staged, tab = waiting(pipeline, team), new_tab()
    tab.goto(f"{pipeline.url}/dashboard")
    use_key(tab, team.make_key(REVIEWER)[1])
    assert tab.request.post(pipeline.url + staged.link, form={"decision": "approve"}).status == 401
    pipeline.configure(oidc_issuer="")
    assert pipeline.http.post(staged.link, data={"decision": "approve"}).status_code == 403
    refused = pipeline.api("PUT", "/team/profile", json={"defaults": {"signed_in_reviewers": True}})
    assert (refused.status_code, staged.gate.outcome) == (400, None)


def test_a_code_works_once_and_only_in_the_browser_that_asked_for_it(pipeline, sign_on, team):
    def visit(address, cookies):
        return httpx.get(address, cookies=cookies, trust_env=False, timeout=PATIENCE_S)

    asked, other = (pipeline.http.get("/dashboard/sign-on?next=//elsewhere.test") for _ in range(2))
    answer = sign_on.answer(asked.headers["location"], sign_on.account("ada", team.name))
    assert visit(answer, other.cookies).status_code == 401
    first = visit(answer, asked.cookies)
    assert first.headers["location"] == "/dashboard"
    replayed = visit(answer, asked.cookies)
    assert (replayed.status_code, dict(replayed.cookies)) == (401, {})
    assert "was already used" in read(replayed)

    stolen = httpx.URL(sign_on.answer(asked.headers["location"], sign_on.account("bo", team.name)))
    injected = stolen.copy_set_param("state", httpx.URL(other.headers["location"]).params["state"])
    assert visit(injected, other.cookies).status_code == 401

    session = {"qagpt_session": first.cookies.get("qagpt_session", path="/dashboard")}
    assert visit(f"{pipeline.url}/dashboard", session).status_code == 200
    pipeline.configure(oidc_issuer=f"{sign_on.url}/another")
    assert visit(f"{pipeline.url}/dashboard", session).status_code == 303


@pytest.mark.parametrize(
    ("teams", "settings", "said"),
    [
        ([], {}, 'its claim "team" names no team'),
        (["default"], {"oidc_client_secret": "wrong"}, "refused this instance's client id or secret"),
    ],
)
def test_a_sign_in_that_fails_says_why_and_offers_another_try(
    pipeline, sign_on, new_tab, teams, settings, said
):
    pipeline.configure(**settings)
    tab = new_tab()
    tab.goto(f"{pipeline.url}/dashboard")
    log_in(tab, sign_on.account("ada", *teams))
    sees(tab, said)
    assert tab.get_by_role("link", name="single sign-on").is_visible()
    assert "qagpt_session" not in [each["name"] for each in tab.context.cookies()]


def test_the_api_takes_the_issuers_tokens_beside_keys(pipeline, sign_on, team):
    ada = sign_on.account("ada", team.name, "zeta")
    token, staged = sign_on.token(ada), waiting(pipeline, team)
    assert with_token(pipeline, token).json()["team"] == team.name
    assert with_token(pipeline, token, headers={"x-qagpt-team": "zeta"}).json()["team"] == "zeta"
    assert with_token(pipeline, token, headers={"X-QAGPT-Team": "default"}).status_code == 403
    assert with_token(pipeline, token, f"/runs/{stored_run(pipeline.services).run_id}").status_code == 404
    assert with_token(pipeline, token, "/team/keys?team=default").status_code == 403
    with_token(pipeline, token, f"/runs/{staged.run_id}/cancel", "POST")
    assert [entry.by for entry in pipeline.driven(staged.run_id).audit] == [ada.email]
    assert pipeline.api("GET", "/team", key=API_KEY).status_code == 200
    assert pipeline.http.post("/dashboard/sign-in", data={"key": token}).status_code == 401

    pipeline.configure(oidc_team_claim="groups", oidc_team_prefix="qa-", oidc_audience="the-api")
    in_groups = sign_on.signed(aud="the-api", groups=["Everyone", "qa-a b", "qa-shop"])
    assert with_token(pipeline, in_groups).json()["team"] == "shop"
    assert with_token(pipeline, token).status_code == 401
    pipeline.configure(oidc_issuer="")
    assert with_token(pipeline, in_groups).status_code == 401


def test_each_bad_token_is_refused_with_its_reason(pipeline, sign_on):
    def part(content):
        return urlsafe_b64encode(json.dumps(content).encode()).decode().rstrip("=")

    sign_on.register("http://127.0.0.1/unused", "another-application")
    header = {"alg": "HS256", "kid": sign_on.key.thumbprint()}
    refusals = [
        (sign_on.signed(exp=1_000_000_000), "has expired"),
        (sign_on.signed(exp=None), 'no valid claim "exp"'),
        (sign_on.signed(nbf=9_000_000_000), 'no valid claim "nbf"'),
        (sign_on.token(sign_on.account("ada", "default"), "another-application"), "another audience"),
        (sign_on.signed(iss="https://elsewhere.test"), "another issuer"),
        (f"{part({'alg': 'none'})}.{part(sign_on.claims())}.", "is not signed"),
        (sign_on.signed(RSAKey.generate_key()), "is not signed"),
        (jwt.encode(header, sign_on.claims(), OctKey.import_key(CLIENT_ID * 8)), "is not signed"),
        ("eyJ.not.json", "is not signed"),
        (f"{part({'alg': ['RS256'], 'kid': 7})}.e30.AA", "is not signed"),
    ]
    assert with_token(pipeline, sign_on.signed()).status_code == 200
    for token, reason in refusals:
        refused = with_token(pipeline, token)
        assert (refused.status_code, reason in refused.json()["error"]) == (401, True), (reason, refused.text)


def test_a_rotated_key_is_picked_up_and_the_old_one_dropped(pipeline, sign_on, team, new_tab, monkeypatch):
    monkeypatch.setattr(issuer, "RELOAD_PAUSE_S", 0)
    issuer.issuer_at.cache_clear()
    ada, tab = sign_on.account("ada", team.name), new_tab()
    before = sign_on.token(ada)
    assert with_token(pipeline, before).status_code == 200
    sign_on.rotate()
    assert [with_token(pipeline, each).status_code for each in (sign_on.token(ada), before)] == [200, 401]
    sign_on.rotate()
    tab.goto(f"{pipeline.url}/dashboard")
    log_in(tab, ada)
    sees(tab, "Waiting for you")


def test_an_issuer_that_cannot_be_used_is_named_and_keys_still_work(pipeline, sign_on):
    pipeline.configure(oidc_issuer=f"{sign_on.url}/missing")
    page = pipeline.http.get("/dashboard/sign-on")
    assert (page.status_code, "did not answer" in read(page), "Team key" in read(page)) == (503, True, True)
    assert with_token(pipeline, sign_on.signed()).status_code == 503
    assert pipeline.api("GET", "/team").status_code == 200

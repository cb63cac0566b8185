"""Every page as a deployment serves it: under a stage's prefix, over TLS, with Secure cookies."""

import pytest

from qagpt.knowledge.profile import Profile, Project
from qagpt.sign_on.setup import CALLBACK
from tests.support.api_gateway import api_gateway
from tests.support.pipeline import REVIEWER, SMALL_TICKET
from tests.support.using import choose_file, follow, log_in, press, sees, use_key

TICKET = SMALL_TICKET + "\n- A stranger is turned away.\n"
ANSWER = "```http\nGET /v1/buckets\n\nHTTP/1.1 401 Unauthorized\n```"
ADDRESSES = (
    "all => all.map(each => each.href || each.getAttribute('formaction') || each.getAttribute('action'))"
)


@pytest.fixture
def stage(pipeline):
    with api_gateway() as (address, strays):
        pipeline.rewire(public_url=address, has_inbox=False)
        yield address
    assert strays == []


def stays_under(stage, tab):
    """Each link and form of the page is under the stage, and each link answers."""
    tab.wait_for_load_state()
    prefix = "/" + stage.rpartition("/")[2]
    for address in set(tab.eval_on_selector_all("a[href], form[action], [formaction]", ADDRESSES)):
        assert address.startswith((f"{stage}/", f"{prefix}/")), (tab.url, address)
        if address.startswith(stage) and address.partition("#")[0] != tab.url:
            assert tab.request.get(address, max_redirects=0).status in (200, 303), (tab.url, address)


def test_from_signing_in_through_every_gate_to_the_report(pipeline, stage, provider, team, new_tab, kinto):
    pipeline.configure(**provider.register(stage + CALLBACK))
    team.profile.put(Profile(defaults=Project(base_url=kinto, signed_in_reviewers=True)))
    tab = new_tab()
    tab.goto(stage)
    stays_under(stage, tab)
    log_in(tab, provider.account("ada", team.name, email=REVIEWER))
    cookies = [each for each in tab.context.cookies() if each["name"] == "qagpt_session"]
    assert {(each["path"], each["secure"], each["httpOnly"]) for each in cookies} == {
        ("/v1/dashboard", True, True),
        ("/v1/review", True, True),
    }

    follow(tab, "Settings")
    choose_file(tab, "Tech context", "notes.md", "Zoë uses httpx.".encode())
    press(tab, "Upload")
    sees(tab, "Zoë uses httpx.")
    stays_under(stage, tab)
    follow(tab, "New run")
    stays_under(stage, tab)
    tab.get_by_label("Description").fill(TICKET)
    press(tab, "Start the run")
    sees(tab, "Timeline")
    run = pipeline.driven(tab.url.rpartition("/")[2])
    assert f"{stage}/review/" in run.letter.mail.body

    follow(tab, "Runs")
    stays_under(stage, tab)
    press(tab, "Review Heartbeat")
    stays_under(stage, tab)
    tab.get_by_label("A stranger is turned away").fill(ANSWER)
    press(tab, "Send answers")
    for label in ("spec", "strategy", "test cases", "code plan", "code"):
        tab.wait_for_url("**/progress")
        run.wait()
        tab.reload()
        stays_under(stage, tab)
        follow(tab, f"Review of the {label}")
        stays_under(stage, tab)
        if label == "strategy":
            follow(tab, "Edit it yourself")
            stays_under(stage, tab)
            editor = tab.get_by_label("strategy.md")
            editor.fill(editor.input_value() + "\nAsk Zoë about load.\n")
        press(tab, "Save and approve" if label == "strategy" else f"Approve {label}")
    follow(tab, "Open the report")
    stays_under(stage, tab)
    assert (run.wait().verdict, {entry.by for entry in run.audit} - {"qagpt"}) == ("pass", {REVIEWER})

    for part in ("/documents", "", "/report"):
        tab.goto(f"{stage}/dashboard/runs/{run.run_id}{part}")
        stays_under(stage, tab)
    tab.locator("header a").click()
    press(tab, "Sign out")
    sees(tab, "Sign in to the dashboard")
    assert "qagpt_session" not in [each["name"] for each in tab.context.cookies()]


def test_a_key_signs_in_and_an_unsent_form_comes_back(stage, team, new_tab):
    tab, key = new_tab(), team.make_key("Ada")[1]
    tab.goto(f"{stage}/dashboard/new")
    use_key(tab, key)
    assert [(each["path"], each["secure"]) for each in tab.context.cookies()] == [("/v1/dashboard", True)]
    tab.get_by_label("Description").fill(TICKET)
    tab.context.clear_cookies()
    press(tab, "Start the run")
    stays_under(stage, tab)
    use_key(tab, key)
    assert tab.get_by_label("Description").input_value() == TICKET
    assert tab.goto(f"{stage}/inbox").status == 404
    stays_under(stage, tab)

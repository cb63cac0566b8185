"""The dashboard in a browser: nothing typed is lost, and what a page says holds."""

import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from qagpt.documents.kinds import Kind
from qagpt.knowledge.context import TeamContext
from qagpt.knowledge.profile import Profile, Project
from qagpt.limits import MB
from qagpt.store.records import Status
from tests.support.gates import at_gate, stored_run
from tests.support.loopback import json_server
from tests.support.pipeline import PATIENCE_S, SMALL_TICKET, eventually
from tests.support.replay import chat_completion, replay
from tests.support.using import choose_file, follow, press, sees, use_key

SUITE = b"REQ_ID,URL,STEPS,EXPECTED\nR-1,/,Save | click,Saved\n"
NOWHERE = "http://127.0.0.1:9"


@pytest.fixture
def tab(pipeline, team, new_tab):
    team.profile.put(Profile(projects={"SHOP": Project(base_url=NOWHERE)}))
    tab = new_tab(base_url=pipeline.url)
    tab.goto("/dashboard")
    use_key(tab, team.make_key("Ada")[1])
    return tab


@pytest.fixture
def unstarted(monkeypatch):
    """Runs are stored, and no stage begins."""
    monkeypatch.setattr("qagpt.runs.start.start_execution", lambda *_: None)


def start(tab, description=SMALL_TICKET, project="", **fields):
    tab.goto("/dashboard/new")
    tab.get_by_label("Description").fill(description)
    tab.get_by_label("Project").select_option(project)
    for name, text in fields.items():
        tab.locator(f"#{name}").fill(text)
    press(tab, "Start the run")
    tab.wait_for_load_state()
    return tab.url.rpartition("/")[2]


def upload(tab, text, project=""):
    tab.goto(f"/dashboard/settings?project={project}")
    choose_file(tab, "Tech context", "notes.md", text.encode())
    press(tab, "Upload")


def listed(tab):
    return tab.locator(".run-row div a").all_inner_texts(), set(
        tab.locator(".run-row .badge").all_inner_texts()
    )


def test_an_upload_reaches_each_project_until_it_is_removed_or_the_file_changes(
    pipeline, team, tab, unstarted
):
    def serve_from_folder(text):
        for project in ("", "SHOP"):
            team.contexts.take_from_folder(project, TeamContext(tech_context=text))

    def used():
        return pipeline.services.objects(start(tab, project="SHOP")).context.get().tech_context

    serve_from_folder("The folder's.")
    upload(tab, "For everyone.")
    sees(tab, "Uploaded by key Ada")
    serve_from_folder("The folder's.")
    assert used() == "For everyone."
    upload(tab, "For the shop.", "SHOP")
    assert used() == "For the shop."
    tab.goto("/dashboard/settings?project=SHOP")
    press(tab, "Remove it")
    sees(tab, "Uploaded to the team's defaults")

    serve_from_folder("The folder's, edited.")
    assert used() == "The folder's, edited."
    tab.goto("/dashboard/settings")
    sees(tab, "A newer file from the repository has taken the place")
    sees(tab, "For everyone.")


def test_an_empty_upload_or_one_to_an_unknown_project_changes_nothing(team, tab):
    upload(tab, "Use httpx.")
    for text in ("", " \n<!-- Fill this in. -->\n# Stack\n"):
        upload(tab, text)
        sees(tab, "notes.md: the file is empty")
    team.profile.put(Profile(projects={"GONE": Project()}))
    tab.goto("/dashboard/settings?project=GONE")
    team.profile.put(Profile())
    choose_file(tab, "Tech context", "notes.md", b"Other.")
    press(tab, "Upload")
    sees(tab, 'no project "GONE"')
    assert {team.contexts.with_uploads(key, TeamContext()).tech_context for key in ("", "GONE")} == {
        "Use httpx."
    }


def test_a_count_its_filter_and_the_badges_agree_however_far_back_the_runs_are(pipeline, team, tab):
    def add(title, **fields):
        stored_run(pipeline.services, title, **{"team": team.name, "domain": "shop"} | fields)

    add("Red", verdict="fail")
    add("Broken", status=Status.FAILED, verdict="fail")
    add("Red elsewhere", verdict="fail", domain="ops")
    for number in range(22):
        add(f"Green {number}", verdict="pass")
    tab.reload()
    follow(tab, "2 Tests failed")
    assert listed(tab) == (["Red elsewhere", "Red"], {"Tests failed"})
    follow(tab, "1 Pipeline broke")
    assert listed(tab) == (["Broken"], {"Pipeline broke"})
    for label, titles in [("Tests failed", ["Red"]), ("Pipeline broke", ["Broken"])]:
        tab.get_by_label("Status").select_option(label=label)
        tab.get_by_label("Domain").select_option("shop")
        press(tab, "Filter")
        assert listed(tab) == (titles, {label})
    tab.goto("/dashboard?status=pass&domain=shop")
    follow(tab, "Older runs")
    assert listed(tab) == (["Green 1", "Green 0"], {"Passed"})
    found = pipeline.api("GET", "/runs?verdict=fail&domain=shop&limit=1", key=team.make_key("ci")[1]).json()
    assert ([run["title"] for run in found["runs"]], found["next"]) == (["Red"], None)


def test_a_run_with_no_address_warns_at_once_and_runs_again_with_one(pipeline, team, tab, kinto):
    run = pipeline.driven(start(tab))
    sees(tab, "This run has no base URL")
    assert tab.get_by_role("heading", level=1).inner_text() == "Heartbeat"
    key = team.make_key("ci")[1]
    assert "no base URL" in pipeline.api("GET", f"/runs/{run.run_id}", key=key).json()["warnings"][0]
    assert run.finish().verdict == "incomplete"
    tab.reload()
    tab.get_by_label("Base URL").fill("localhost:8080")
    press(tab, "Run the tests again")
    sees(tab, '"localhost:8080" is not an address. Start it with http://')
    assert tab.get_by_label("Base URL").input_value() == "localhost:8080"
    tab.get_by_label("Base URL").fill(kinto)
    press(tab, "Run the tests again")
    sees(tab, f"Base URL{kinto}")
    assert pipeline.driven(tab.url.rpartition("/")[2]).wait().verdict == "pass"
    refused = pipeline.api("POST", f"/runs/{run.run_id}/rerun", key=key, json={"base_url": "https://a.test"})
    assert "not on the team's allow-list" in refused.json()["error"]


def test_resuming_or_cancelling_twice_shows_the_run(pipeline, team, tab):
    staged = at_gate(pipeline.services, Kind.SPEC, run={"team": team.name, "status": Status.FAILED})
    address, tabs = f"{pipeline.url}/dashboard/runs/{staged.run_id}", [tab, tab.context.new_page()]
    for action in ("Resume", "Cancel the run"):
        for each in tabs:
            each.goto(address)
            each.get_by_text("End this run").click()
        for each in tabs:
            press(each, action)
            each.wait_for_load_state()
            assert (each.url, each.get_by_role("alert").count()) == (address, 0)
    assert [entry.action for entry in pipeline.driven(staged.run_id).audit] == ["resume", "cancel"]
    tab.goto("/dashboard/runs/unknown")
    follow(tab, "Go to the dashboard")
    follow(tab, "Inbox")
    assert tab.url == f"{pipeline.url}/inbox"


def test_a_suite_past_the_limit_leaves_the_form_as_it_was_and_a_suite_takes_its_title(tab, unstarted):
    tab.goto("/dashboard/new")
    tab.get_by_label("Title").fill("Zoë's smoke tests")
    tab.get_by_label("Project").select_option("SHOP")
    choose_file(tab, "Suite", "cases.csv", SUITE.ljust(11 * MB))
    press(tab, "Start the run")
    sees(tab, "larger than the limit of 10 MB")
    choose_file(tab, "Suite", "cases.csv", SUITE)
    press(tab, "Start the run")
    for shown in ("Zoë's smoke tests", "ProjectSHOP", f"Base URL{NOWHERE}"):
        sees(tab, shown)


def test_a_ticket_that_is_sent_after_the_session_ended_comes_back(pipeline, team, tab, unstarted):
    tab.goto("/dashboard/new")
    tab.get_by_label("Description").fill(SMALL_TICKET)
    tab.get_by_label("Project").select_option("SHOP")
    tab.get_by_label("Also prove").check()
    team.revoke_key(team.keys()[0].key_id)
    press(tab, "Start the run")
    tab.get_by_label("Team key").fill("mistyped")
    press(tab, "Sign in")
    sees(tab, "That key is unknown")
    key = team.make_key("Ada")[1]
    use_key(tab, key)
    assert tab.get_by_label("Description").input_value() == SMALL_TICKET
    assert (key in tab.content(), pipeline.services.runs.page(team.name, 1)[0]) == (False, [])
    press(tab, "Start the run")
    sees(tab, "ProjectSHOP")
    assert pipeline.services.objects(tab.url.rpartition("/")[2]).request.get().prove is True

    press(tab, "Sign out")
    tab.goto("/dashboard?status=RUNNING&domain=general")
    use_key(tab, key)
    assert tab.url.endswith("/dashboard?status=RUNNING&domain=general")


def test_a_missing_secret_is_set_where_the_refusal_says(pipeline, team, tab, unstarted):
    ticket = SMALL_TICKET.replace("GET /v1/", "GET /v1/?t={{api token}}")
    start(tab, ticket, "SHOP")
    sees(tab, "Set the test secret api_token in Settings")
    follow(tab, "Settings")
    for name, said in [("2 fast", "can't be a secret's name"), ("API token", "The secret is saved")]:
        tab.get_by_label("Name").fill(name)
        tab.get_by_label("Value").fill("hush-Hush-1")
        press(tab, "Save the secret")
        sees(tab, said)
        assert "hush-Hush-1" not in tab.content()
    assert pipeline.services.test_variables(team.name, ["API_TOKEN"]) == {"API_TOKEN": "hush-Hush-1"}
    start(tab, ticket, "SHOP")
    sees(tab, "Running")
    follow(tab, "Settings")
    tab.get_by_text("Delete api_token").click()
    press(tab, "Delete for good")
    sees(tab, "The secret is deleted")
    start(tab, base_url="https://elsewhere.test")
    sees(tab, "Whoever runs QA-GPT for your team can change that")


def test_a_filtered_reply_fails_the_provider_check_which_keeps_the_project(pipeline, tab):
    with replay(lambda _: ("", "content_filter")) as model:
        pipeline.configure(**model.environment)
        tab.goto("/dashboard/settings?project=SHOP")
        press(tab, "Check the provider")
        assert "gave no answer (content_filter)" in tab.get_by_role("alert").inner_text()
    assert tab.get_by_label("Project").input_value() == "SHOP"


def test_other_pages_go_on_while_the_provider_hangs(pipeline, tab):
    released = threading.Event()
    with replay(lambda _: released.wait(PATIENCE_S) and "OK") as model, ThreadPoolExecutor(1) as pool:
        pipeline.configure(**model.environment)
        form = {"csrf": tab.locator("[name=csrf]").first.input_value()}
        pipeline.http.cookies.set("qagpt_session", tab.context.cookies()[0]["value"])
        check = pool.submit(pipeline.http.post, "/dashboard/settings/provider", data=form)
        eventually(lambda: model.requests)
        status = tab.goto("/dashboard/new").status
        released.set()
        # Had the page waited its turn, the check would have timed out first.
        assert (status, "answered in" in check.result().text) == (200, True)


def test_a_model_call_that_is_being_tried_again_shows(pipeline, tab):
    released = threading.Event()

    def answer(_):
        if len(model.requests) == 1:
            return 429, {"error": {"message": "Slow down."}}
        released.wait(PATIENCE_S)
        return 200, chat_completion("")

    with json_server(answer) as model:
        pipeline.configure(llm_provider="openai", openai_base_url=model.url, openai_model_id="replay")
        run = pipeline.driven(start(tab))
        eventually(lambda: run.run.retrying)
        tab.reload()
        shown = tab.locator(".callout", has_text="is being tried again").inner_text()
        released.set()
        assert ("Slow down." in shown, run.wait().retrying) == (True, "")
    tab.reload()
    sees(tab, "Tried the model again")

"""The nights' real machine and store, with stand-in results for the reruns."""

import csv
import io
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import pytest

from qagpt.errors import QaGptError
from qagpt.nightly import clock, closing, history, night
from qagpt.results import RootCause
from qagpt.store.records import now
from qagpt_cli.local.journal import Journal
from tests.support.command import qagpt
from tests.support.loopback import json_server
from tests.support.nights import KEY, Shop, result, stand_in_reruns
from tests.support.pipeline import eventually
from tests.support.trackers.testrail import TestRail


def failing(number=1, notes="It is 26, not 25."):
    return result(number, "fail", rca=RootCause(cause="assertion_mismatch", confidence=1, notes=notes))


@pytest.fixture
def reruns(monkeypatch):
    """Set `results[key]` to what that ticket's reruns give. `started` has each one's key."""

    class Reruns:
        started, results = [], {}

    def results_for(run):
        Reruns.started.append(run.req_id)
        found = Reruns.results.get(run.req_id, [result()])
        if isinstance(found, Exception):
            raise found
        return found

    stand_in_reruns(monkeypatch, results_for)
    return Reruns


def shop_with(pipeline, *keys, **project):
    shop = Shop.new(pipeline, **project)
    for key in keys:
        shop.approve_stand_in(key, [result()])
    return shop


def test_a_tick_starts_a_night_once_and_none_while_one_runs(pipeline, reruns):
    shop = shop_with(pipeline, "SHOP-1", schedule="0 0 1 1 *", timezone="Pacific/Auckland")
    shop.tick(days=-1)
    assert shop.night is None
    reruns.results["SHOP-1"] = None

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda _: shop.tick(days=366), range(4)))
    first = shop.night.night_id
    eventually(lambda: reruns.started)
    shop.tick(days=800)
    by_hand = shop.api("POST", "rerun")

    assert (shop.night.night_id, by_hand) == (first, {"night_id": first, "started": False})
    reruns.results.clear()
    clock.hand_over(shop.project, shop.project.store.shift(KEY), shop.night)
    assert shop.morning().counts == {"pass": 1}
    shop.tick(days=800)
    assert [each.night_id for each in shop.project.board().nights] == [shop.night.night_id] == [first]


def test_only_the_latest_approved_tests_of_tickets_that_are_not_retired_run(pipeline, reruns, tmp_path):
    shop = shop_with(pipeline, "SHOP-1", "SHOP-2")
    latest = shop.approve_stand_in("SHOP-1", [result()], title="revised")
    shop.approve_stand_in("SHOP-3", [result()], enrolled=False)
    instance = {"cwd": tmp_path, "QAGPT_URL": pipeline.url, "QAGPT_API_KEY": shop.key}
    reruns.results["SHOP-3"] = [failing()]

    assert qagpt("retire", "shop-2", "--project", KEY, **instance).stdout == "SHOP-2 is retired.\n"
    done = qagpt("rerun", "--project", KEY, "--wait", **instance)

    assert sorted(reruns.started) == ["SHOP-1", "SHOP-3"]
    assert (done.returncode, done.stdout.splitlines()[:2]) == (
        1,
        ["Newly failing:", "- SHOP-3 TC_001: It is 26, not 25."],
    )
    (past,) = shop.api("GET", "history", params={"ticket": "SHOP-1"})["tests"].values()
    assert pipeline.services.runs.get(past[-1]["run_id"]).rerun_of == latest.run_id
    shop.api("POST", "retire", json={"ticket": "SHOP-2", "retired": False})
    again = shop.play()
    assert (again.tickets, shop.mails(again)) == (3, [])


def test_a_project_or_a_ticket_that_is_not_the_teams_is_not_found(pipeline):
    shop, other = shop_with(pipeline, "SHOP-1"), Shop.new(pipeline)

    unknown = pipeline.api("POST", "/projects/acme%2Fshoe/rerun", shop.key)
    foreign = pipeline.api("POST", f"/projects/{KEY}/retire", other.key, json={"ticket": "SHOP-1"})

    assert (unknown.status_code, foreign.status_code) == (404, 404)
    assert f"Use one of: {KEY}, default" in unknown.json()["error"]
    assert pipeline.api("POST", f"/projects/{KEY}/rerun", "").status_code == 401


def test_many_tickets_go_on_in_further_executions_and_one_that_cannot_start_stops_no_other(
    pipeline, reruns, monkeypatch
):
    monkeypatch.setattr(night, "TICKETS_PER_EXECUTION", 2)
    keys = [f"SHOP-{number}" for number in range(1, 6)]
    shop = shop_with(pipeline, *keys)
    reruns.results["SHOP-2"] = QaGptError("No machine.")

    summary = shop.play()

    assert sorted(reruns.started) == keys
    assert shop.night.execution != shop.night.night_id
    assert (summary.counts, summary.digest) == (
        {"pass": 4, "blocked": 1},
        ["Could not run:", "- SHOP-2 TC_001: No machine."],
    )
    assert len(shop.mails(summary)) == 1


def test_a_night_whose_executions_keep_dying_is_given_up(pipeline, monkeypatch):
    def broken(_tonight):
        raise QaGptError("Broken.")

    monkeypatch.setattr(night, "begin", broken)
    monkeypatch.setattr(clock, "MOST_DEATHS", 1)
    shop = Shop.new(pipeline)
    shop.api("POST", "rerun")

    eventually(lambda: shop.tick() or shop.api("GET", "status")["status"] == "FAILED")

    assert shop.night.deaths == 1


def test_results_reach_testrail_and_a_chat_that_refuses_costs_nobody_else(pipeline, reruns):
    with TestRail() as rail, json_server(lambda _: (404, {})) as chat:
        pipeline.configure(**rail.settings)
        case = rail.add_case("Pay")
        key = f"TESTRAIL-{case['id']}"
        shop = shop_with(pipeline, key, testrail={"project_id": 1}, chat_webhook="{{chat}}")
        pipeline.services.variables(shop.team).set("CHAT", f"{chat.url}/hook-secret")
        reruns.results[key] = [failing(notes="``` <!channel> & more")]

        summary = shop.play()

    assert [(each["case_id"], each["status_id"]) for each in rail.results] == [(case["id"], 5)]
    text = chat.requests[0].body["text"]
    assert (text.count("```"), "&lt;!channel&gt; &amp; more" in text) == (2, True)
    assert summary.problems == ["The chat webhook answered 404. Check the variable {{chat}}."]
    assert len(shop.mails(summary)) == 1


def test_the_page_and_its_csv_show_each_requirement_with_peoples_text_as_text(pipeline, reruns):
    shop, http = Shop.new(pipeline), pipeline.http
    typed = ['=HYPERLINK("x") <b>Zoë</b>', "+1", "007"]
    tests = [result(number, title=text) for number, text in enumerate(typed, 1)]
    shop.approve_stand_in("SHOP-1", tests, title="<script>")
    reruns.results["SHOP-1"] = [tests[0], result(2, "flaky"), failing(3)]
    shop.play()
    http.post("/dashboard/sign-in", data={"key": shop.key})

    page = http.get("/dashboard/project", params={"key": KEY}).text
    only_failing = http.get("/dashboard/project", params={"key": KEY, "state": "fail"}).text
    export = http.get("/dashboard/project/csv", params={"key": KEY}).content.decode("utf-8-sig")

    assert "&lt;b&gt;Zoë" in page
    assert "<script>" not in page
    assert "Flaky in 1 of 2 runs" in page
    assert ("REQ-003" in only_failing, "REQ-001" in only_failing) == (True, False)
    assert [row[2:5] for row in csv.reader(io.StringIO(export))][1:] == [
        ["REQ-003", "'007", "fail"],
        ["REQ-002", "'+1", "flaky"],
        ["REQ-001", f"'{typed[0]}", "pass"],
    ]
    ticket = {"key": KEY, "ticket": shop.project.ticket("SHOP-1").ticket_id}
    history = http.get("/dashboard/project/history", params=ticket).text
    assert "It is 26, not 25." in history
    csrf = history.partition('name="csrf" value="')[2].partition('"')[0]
    http.post("/dashboard/project/retire", data={**ticket, "csrf": csrf, "retired": "yes"})
    assert shop.api("GET", "status")["tickets"][0]["retired"]
    assert "0 tickets" in http.get("/dashboard/projects").text
    http.post("/dashboard/project/rerun", data={"key": KEY, "csrf": csrf, "nonce": "1"})
    assert shop.morning().tickets == 0


def test_history_and_nightly_runs_are_kept_only_as_long_as_is_stated(pipeline, reruns, monkeypatch):
    for module in (history, closing):
        monkeypatch.setattr(module, "RESULTS_KEPT", 2)
    shop = Shop.new(pipeline)
    approved = shop.approve_stand_in("SHOP-1", [result()])
    nights = [shop.play().night_id for _ in range(3)]
    (past,) = shop.api("GET", "history", params={"ticket": "SHOP-1"})["tests"].values()
    assert (len(past), [each.night_id for each in shop.project.board().nights]) == (2, nights[1:])

    journal = Journal(pipeline.runtime.mailbox.folder.with_name("data.sqlite3"))

    def kept(run_id, days):
        journal.purge((now() + timedelta(days=days)).timestamp())
        return [any(run_id in key for key, _ in journal.read(store)) for store in ("item", "object")]

    assert kept(past[0]["run_id"], days=89) == [True, True]
    assert kept(past[0]["run_id"], days=91) == [False, False]
    assert kept(approved.run_id, days=9999) == [True, True]
    journal.close()

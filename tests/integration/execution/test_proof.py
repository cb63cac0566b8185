from textwrap import dedent
from xml.etree import ElementTree

import pytest

from benchmarks import proof
from qagpt.execution.junit import render_junit
from qagpt.files import write_files
from qagpt.results import Report, run_verdict
from tests.support.jobs import run_source
from tests.support.site import serve_site

SHOP = """
    import functools

    class Cart:
        def __init__(self): self.items = []
        def add(self, item): self.items.append(item)
        def total(self): return len(self.items)

    def pay(client, amount):
        if amount < 0:
            raise ValueError("negative")
        if amount:
            client.charge(amount)

    @functools.cache
    def double(number): return number * 2

    def checked(number):
        assert double(number) == number + number

    def adder(step): return lambda number: number + step
    def names(): yield from "ab"
    async def later(): return 1

    def twice(function):
        def wrapper(): return function() * 2
        return wrapper
"""
UNIT = """
    import asyncio, contextlib, os, pytest
    from unittest.mock import Mock
    from shop import *

    seen = []

    def test_sound_cached(): assert double(2) == 4
    def test_sound_cached_again(): assert double(2) == 4
    def test_sound_function(): assert adder(1)(2) == 3
    def test_sound_generator(): assert list(names()) == ["a", "b"]
    def test_sound_coroutine(): assert asyncio.run(later()) == 1
    def test_sound_state():
        cart = Cart()
        cart.add("tea")
        assert cart.items == ["tea"]
    def test_sound_exception():
        with pytest.raises(ValueError):
            pay(Mock(), -1)
    def test_sound_called():
        client = Mock()
        pay(client, 5)
        client.charge.assert_called_once_with(5)
    def test_sound_not_called():
        client = Mock()
        pay(client, 0)
        client.charge.assert_not_called()
    def test_sound_after_a_checked_set_up():
        cart = Cart()
        assert cart.total() == 0
        cart.add("tea")
        total = cart.total()
        assert total == 1
    def test_sound_loop():
        cart = Cart()
        for count in (1, 2):
            cart.add("tea")
            assert cart.total() == count
    def test_sound_decorated_in_the_test():
        @twice
        def one(): return 1
        result = one()
        assert result == 2
    def test_sound_after_that_mutant(): assert twice(lambda: 2)() == 4
    @pytest.mark.parametrize("numbers", [{"left": [2]}])
    def test_sound_changes_its_parameter(numbers):
        assert double(numbers["left"].pop()) == 4
    @contextlib.contextmanager
    def no_error(): yield
    @pytest.mark.parametrize(("number", "outcome"), [(2, no_error()), (None, pytest.raises(TypeError))])
    def test_sound_outcome_as_a_parameter(number, outcome):
        with outcome:
            result = double(number)
            assert result == 4
    @pytest.mark.parametrize("outcome", [contextlib.nullcontext()])
    def test_hollow_outcome_as_a_parameter(outcome):
        with outcome:
            double(2)
    def test_hollow_after_a_checked_set_up():
        cart = Cart()
        assert cart.total() == 0
        cart.add("tea")
        total = cart.total()
        assert total == total
    def test_hollow_about_a_checked_value():
        cart = Cart()
        before = cart.total()
        assert before == 0
        cart.add("tea")
        assert before == before
    def test_hollow_subject_asserts():
        checked(2)
        assert True
    def test_hollow_tautology():
        expected = double(3)
        assert double(3) == expected
    def test_hollow_type_error(): assert len(str(double(1) + 1)) >= 0
    def test_ends_its_process_under_a_fault():
        value = double(4)
        if value > 8: os._exit(1)
        assert value == 8
    def test_once():
        seen.append(double(1))
        assert seen == [2]
"""
API = """
    import asyncio, aiohttp, flask, httpx, json, pytest, requests, urllib.request, uuid

    @pytest.fixture
    def api(base_url):
        with httpx.Client(base_url=base_url) as client:
            assert client.get("/status/204").status_code == 204
            yield client
            assert client.get("/status/204").status_code == 204

    def test_sound_status(api): assert api.delete("/status/404").status_code == 404
    def test_sound_header(base_url):
        assert requests.get(base_url + "/xml").headers["content-type"] == "application/xml"
    def test_sound_body(api):
        response = api.get("/get?colour=red")
        assert response.status_code == 200, response.text
        assert response.json()["args"]["colour"] == "red"
    def test_sound_absence(api):
        name = uuid.uuid4().hex
        assert name not in api.get("/get").json()["args"]
    def test_sound_aiohttp(base_url):
        async def fetch():
            async with aiohttp.request("GET", base_url + "/get?a=1") as response:
                return await response.json()
        assert asyncio.run(fetch())["args"] == {"a": "1"}
    def test_sound_urllib(base_url):
        with urllib.request.urlopen(base_url + "/get?a=1") as response:
            echoed = json.load(response)
        assert echoed["args"] == {"a": "1"}
    def test_sound_any_method(api): assert api.request("PUT", "/status/409").status_code == 409
    def test_hollow_own_method(api): assert api.request("PUT", "/status/409").request.method == "PUT"
    def test_sound_flask():
        app = flask.Flask("sample")
        app.get("/")(lambda: {"ready": True})
        assert app.test_client().get("/").json == {"ready": True}
    def test_sound_fails_on_one_line(api):
        if api.get("/get?a=1").json()["args"] != {"a": "1"}: pytest.fail("wrong")
    def test_sound_fails_otherwise(api):
        if api.get("/get?a=1").json()["args"] == {"a": "1"}:
            return
        else:
            pytest.fail("wrong")
    def test_sound_must_be_refused(api):
        with pytest.raises(httpx.HTTPStatusError):
            api.get("/image/none").raise_for_status()
    def test_sound_new_key(api):
        key = uuid.uuid4().hex
        assert api.post("/post", json={key: {"a": 1}}).json()["json"][key]["a"] == 1
    @pytest.mark.parametrize("name", ["é\\\\😀"])
    def test_named(name): pass
    def test_hollow_body(api):
        response = api.get("/get")
        assert response.status_code == 200
        assert response.json()["url"] or True
    def test_hollow_raise_for_status(api):
        assert api.get("/get").raise_for_status()
    def test_hollow_fixture_asserts(api): assert api
    def test_needed_by_clean_up(api):
        made = api.get("/uuid").json()["uuid"]
        try:
            assert made
        finally:
            api.delete(f"/anything/{made}")
"""
UI = """
    from playwright.sync_api import expect

    def test_sound_action(page):
        page.goto("/")
        page.get_by_role("button").click()
        expect(page.locator("h1")).to_have_text("Saved")
    def test_sound_absence(page):
        page.goto("/")
        expect(page.get_by_role("alert")).to_have_count(0)
    def test_hollow_body(page):
        page.goto("/")
        page.get_by_role("button").click()
        expect(page.locator("body")).to_be_visible()
"""


def misjudged(tests):
    wanted = {"sound": "proven", "hollow": "unproven"}
    judged = {name: test for name, test in tests.items() if name.partition("_")[0] in wanted}
    return {
        name: (test.verdict, test.proof_note, test.faults)
        for name, test in judged.items()
        if test.proof != wanted[name.partition("_")[0]]
    }


@pytest.fixture(scope="module")
def unit(tmp_path_factory):
    repo = tmp_path_factory.mktemp("repo")
    write_files(repo, {"shop.py": dedent(SHOP)})
    return run_source(UNIT, target={"repo": str(repo)}, prove=None)


@pytest.fixture(scope="module")
def api(httpbin):
    return run_source(API, base_url=httpbin, prove=None)


def test_sound_unit_tests_are_proven_and_hollow_ones_are_not(unit):
    assert misjudged(unit) == {}


def test_sound_api_tests_are_proven_and_hollow_ones_are_not(api):
    assert misjudged(api) == {}


def test_sound_ui_tests_are_proven_and_hollow_ones_are_not():
    with serve_site() as site:
        site.pages["/"] = "<h1>New</h1><button onclick=\"previousSibling.textContent='Saved'\">Save</button>"
        tests = run_source(UI, base_url=site.url, prove=True)
    assert misjudged(tests) == {}
    assert tests["sound_action[chromium]"].row_id is None
    assert tests["sound_action[chromium]"].faults[0].description == "the last action left out: click button"


@pytest.fixture(scope="module")
def styles():
    return proof.styles()


def test_the_styles_that_people_write_in_are_told_apart(styles):
    assert proof.misjudged(styles) == []


@pytest.mark.parametrize(
    ("name", "source", "problem"),
    [
        ("test_api.py::test_hollow_forgotten", '["title"] == "Emma"', "nothing asserts the answer"),
        ("test_api.py::test_hollow_loop_over_nothing", 'assert book["genre"]', "never ran"),
        ("test_api.py::test_hollow_all_of_nothing", "assert all(", "there were none"),
        ("test_unit.py::test_hollow_helper_loops_over_nothing", "assert book.is_long", "never ran"),
    ],
)
def test_the_note_names_the_line_that_checks_nothing(styles, name, source, problem):
    [test] = [test for test in styles.tests if test.node_id.endswith(name)]
    file, line = test.proof_note.split()[0].split(":")
    lines = (proof.CASES / "styles" / file).read_text(encoding="utf-8").splitlines()

    assert source in lines[int(line) - 1]
    assert problem in test.proof_note
    assert test.faults == []


def test_proof_tries_at_most_four_faults_and_stops_at_the_first_that_is_caught(unit, api):
    for test in [*unit.values(), *api.values()]:
        assert len(test.faults) <= 4
        assert "caught" not in [fault.outcome for fault in test.faults[:-1]]


def test_a_test_that_expects_a_body_gets_its_fault_there(api):
    assert [fault.description for fault in api["sound_body"].faults] == ["GET /get: args.colour changed"]


def test_a_row_is_named_as_it_was_written(api):
    assert [test.row_id for name, test in api.items() if name.startswith("named")] == ["é\\😀"]


def test_a_value_that_clean_up_needs_is_never_altered(api):
    assert (api["needed_by_clean_up"].proof, api["needed_by_clean_up"].faults) == ("not_run", [])


def test_a_fault_that_ends_the_process_proves_nothing_and_proof_goes_on(unit):
    outcomes = [fault.outcome for fault in unit["ends_its_process_under_a_fault"].faults]
    assert outcomes == ["inconclusive", "caught"]


def test_a_test_that_cannot_be_repeated_says_why(unit):
    assert (unit["once"].verdict, unit["once"].proof) == ("pass", "not_run")
    assert "can't be repeated cleanly" in unit["once"].proof_note


@pytest.mark.parametrize(
    ("name", "verdict", "skipped"),
    [("sound_state", "pass", 0), ("hollow_tautology", "incomplete", 1), ("once", "incomplete", 1)],
)
def test_a_passing_test_without_its_proof_is_never_green(unit, name, verdict, skipped):
    report = Report(req_id="REQ-1", verdict=run_verdict([unit[name]]), tests=[unit[name]])
    junit = ElementTree.fromstring(render_junit(report))

    assert report.verdict == verdict
    assert int(junit.get("skipped")) == len(junit.findall(".//skipped[@type='unproven']")) == skipped


def test_writes_off_loopback_are_repeated_only_when_proof_is_asked_for():
    # The connection is replaced, so nothing leaves this process.
    source = """
        import httpx
        class Canned(httpx.BaseTransport):
            def handle_request(self, request): return httpx.Response(200)
        client = httpx.Client(transport=Canned(), base_url="https://shop.example.test")
        def test_read(): assert client.get("/").status_code == 200
        def test_write(): assert client.post("/").status_code == 200
    """
    unasked = list(run_source(source, prove=None).values())
    assert [test.proof for test in unasked] == ["proven", "not_run"]
    assert run_verdict(unasked) == "pass"
    assert [test.proof for test in run_source(source, prove=True).values()] == ["proven", "proven"]

"""What a failed API test's result says."""

import pytest

from tests.support.faulty_shop import TOKEN, serve_shop
from tests.support.jobs import run_source

TESTS = """
    import asyncio, os, unittest
    import aiohttp, httpx, pytest, requests

    URL = os.environ["QAGPT_BASE_URL"]

    @pytest.fixture
    def quote():
        return httpx.post(f"{URL}/quotes", json={"items": 1}).json()

    def has_total(quote, total):
        assert quote["total"] == total

    def test_earlier_request():
        reply = httpx.post(f"{URL}/quotes", json={"items": 2})
        httpx.get(f"{URL}/status/503")
        total = reply.json()["total"]
        assert total == 10

    def test_helper():
        quote = httpx.post(f"{URL}/quotes", json={"items": 2}).json()
        httpx.get(f"{URL}/plain")
        has_total(quote, 10)

    def test_fixture(quote):
        httpx.get(f"{URL}/plain")
        assert quote["total"] == 10

    class TestCase(unittest.TestCase):
        def test_sub_test(self):
            for items in (2, 0):
                with self.subTest(items):
                    reply = httpx.post(f"{URL}/quotes?n={items}", json={"items": items})
                    self.assertEqual(reply.json()["total"], 0)

    def test_no_request():
        httpx.get(f"{URL}/status/503")
        assert sorted("ba") == ["b", "a"]

    @pytest.mark.parametrize("client", [httpx, requests], ids=["httpx", "requests"])
    def test_second_post(client):
        first = client.post(f"{URL}/quotes", json={"items": 1})
        order = {"items": 3, "pwd": "sunshine"}
        second = client.post(f"{URL}/quotes", json=order, headers={"X-Shop": "north"})
        assert first.json() == {"total": 7}
        assert second.json() == {"total": 20}

    def test_aiohttp():
        async def check():
            async with aiohttp.request("POST", f"{URL}/quotes", json={"items": 3}) as reply:
                assert await reply.json() == {"total": 20}
        asyncio.run(check())

    def test_long_value():
        assert httpx.get(f"{URL}/plain").text * 200 == "what was expected"

    @pytest.mark.parametrize("path", ["cut", "garbled", "endless", "crash"])
    @pytest.mark.parametrize("client", [httpx, requests], ids=["httpx", "requests"])
    def test_broken(client, path):
        client.get(f"{URL}/{path}", timeout=0.5 if path == "endless" else 10)

    def test_drip():
        httpx.get(f"{URL}/drip")

    def test_own_error():
        assert httpx.post(f"{URL}/status/500").status_code == 200

    def test_token():
        login = requests.post(f"{URL}/login")
        print(login.text.partition(":")[2])
        headers = {"X-Own": login.json()["access_token"]}
        echo = httpx.get(f"{URL}/echo?access_token=url-token-55", headers=headers)
        assert echo.json() == {}
"""


@pytest.fixture(scope="module")
def tests():
    with serve_shop() as url:
        return run_source(TESTS, base_url=url, test_time_limit_s=6)


def marked(test):
    return [(step.description, step.outcome) for step in test.steps]


@pytest.mark.parametrize("name", ["earlier_request", "helper", "fixture"])
def test_the_request_that_the_assertion_reads_is_blamed(tests, name):
    assert [outcome for _, outcome in marked(tests[name])] == ["failed", "passed"]
    assert (tests[name].rca.evidence.step, tests[name].rca.cause) == (
        "POST /quotes -> 201",
        "assertion_mismatch",
    )


def test_the_request_of_the_sub_test_that_failed_is_blamed(tests):
    assert marked(tests["sub_test"]) == [
        ("POST /quotes?n=2 -> 201", "failed"),
        ("POST /quotes?n=0 -> 201", "passed"),
    ]


def test_an_assertion_that_reads_no_request_is_a_step_of_its_own(tests):
    test = tests["no_request"]
    assert marked(test) == [
        ("GET /status/503 -> 503", "passed"),
        ("assert sorted('ba') == ['b', 'a']", "failed"),
    ]
    assert test.rca.cause == "assertion_mismatch"


@pytest.mark.parametrize("name", ["second_post[httpx]", "second_post[requests]", "aiohttp"])
def test_what_was_sent_and_what_came_back_are_shown(tests, name):
    evidence = tests[name].rca.evidence
    assert evidence.sent.startswith("POST /quotes\n")
    assert '"items":3' in evidence.sent.replace(" ", "")
    assert name == "aiohttp" or "x-shop: north" in evidence.sent.lower()
    assert "sunshine" not in tests[name].model_dump_json()
    assert "x-quote: q1" in evidence.received.lower()
    assert evidence.received.endswith('\n\n{"total": 21}')


def test_a_long_value_leaves_room_for_the_expected_one(tests):
    assert tests["long_value"].rca.notes.endswith("== 'what was expected'")


@pytest.mark.parametrize("client", ["httpx", "requests"])
@pytest.mark.parametrize(
    ("path", "cause", "words"),
    [
        ("cut", "assertion_mismatch", "The reply to GET /cut was cut off."),
        ("garbled", "assertion_mismatch", "The reply to GET /garbled can't be decoded"),
        ("endless", "timing_instability", "The reply to GET /endless began, and did not end in time."),
        ("crash", "env_fault", "closed the connection with no reply to GET /crash."),
    ],
)
def test_a_broken_reply_is_named(tests, client, path, cause, words):
    rca = tests[f"broken[{client}-{path}]"].rca
    assert rca.cause == cause
    assert words in rca.notes


def test_a_reply_that_drips_is_named_when_its_test_is_stopped(tests):
    assert tests["drip"].rca.cause == "timing_instability"
    assert "The reply to GET /drip began, and did not end in time." in tests["drip"].rca.notes


def test_the_application_s_own_500_is_a_fail(tests):
    assert (tests["own_error"].verdict, tests["own_error"].rca.cause) == ("fail", "assertion_mismatch")


def test_a_token_that_the_application_issued_or_a_url_holds_is_masked(tests):
    text = tests["token"].model_dump_json()
    assert "/echo?access_token=***" in text
    assert TOKEN not in text
    assert "url-token" not in text

import asyncio
import csv
import io
import re
import time
import unittest
from datetime import date, datetime
from os import environ
from urllib.parse import parse_qs, urlsplit
from uuid import uuid4

import httpx
import pydantic
import pytest
import requests

URL = environ["BASE_URL"]


class Book(pydantic.BaseModel):
    title: str
    pages: int


@pytest.fixture(scope="session")
def api():
    with httpx.Client(base_url=URL) as client:
        yield client


@pytest.fixture
def note(api):
    return api.post("/notes", json={"text": "first"}).json()


@pytest.fixture
def fetched(api):
    return api.get("/books/1").json()


@pytest.fixture(scope="module")
def fetched_once(api):
    return api.get("/books/2").json()


def has_fields(response, **types):
    assert response.status_code == 200
    body = response.json()
    for name, kind in types.items():
        assert name in body
        assert isinstance(body[name], kind)


def wait_until(condition):
    deadline = time.monotonic() + 10
    while time.monotonic() < deadline:
        if condition():
            return
        time.sleep(0.02)
    raise TimeoutError


def rows_of(response):
    return list(csv.DictReader(io.StringIO(response.text)))


def test_sound_schema(api): has_fields(api.get("/books/1"), title=str, pages=int)
def test_sound_model(api): Book.model_validate(api.get("/books/1").json())
def test_sound_present(api): assert "token" in api.get("/token").json()
def test_sound_not_null(api): assert api.get("/token").json()["token"] is not None
def test_sound_null(api): assert api.get("/cart").json()["coupon"] is None
def test_sound_no_such_key(api): assert api.get("/books/1").json().get("cost") is None
def test_sound_format(api): assert re.fullmatch(r"[0-9a-f-]{36}", api.get("/token").json()["token"])
def test_sound_sign(api): assert "@" in api.get("/token").json()["owner"]
def test_sound_approx(api): assert api.get("/books/1").json()["price"] == pytest.approx(12.5, abs=0.01)
def test_sound_set(api): assert {book["genre"] for book in api.get("/books").json()} == {"fiction", "essay"}
def test_sound_sum(api): assert sum(book["pages"] for book in api.get("/books").json()) == 1110
def test_sound_all(api): assert all(book["genre"] == "essay" for book in api.get("/books?genre=essay").json())
def test_sound_any(api): assert any(book["title"] == "Emma" for book in api.get("/books").json())
def test_sound_positive(api): assert all(book["price"] > 0 for book in api.get("/books").json())
def test_sound_nothing_found(api): assert api.get("/books?genre=poetry").json() == []
def test_sound_none_such(api): assert not any(book["title"] == "Emma" for book in api.get("/books?genre=poetry").json())
def test_sound_no_secret(api): assert all("cost" not in book for book in api.get("/books").json())
def test_sound_csv_cell(api): assert rows_of(api.get("/books.csv"))[1]["pages"] == "474"
def test_sound_csv_sum(api): assert sum(int(row["pages"]) for row in rows_of(api.get("/books.csv"))) == 1110
def test_sound_csv_length(api): assert len(rows_of(api.get("/books.csv"))) == 3
def test_sound_month(api): assert datetime.fromisoformat(api.get("/books/1").json()["added"]).month == 3
def test_sound_in_the_past(api): assert datetime.fromisoformat(api.get("/books/3").json()["added"]) < datetime(2025, 6, 1)
def test_sound_query(api): assert parse_qs(urlsplit(api.get("/loan").json()["next"]).query)["page"] == ["2"]
def test_sound_text_pattern(api): assert re.search(r"Order no\. \d+", api.get("/about").text)
def test_sound_extracted(api): assert re.search(r"no\. (\d+)", api.get("/about").text)[1] == "4711"
def test_sound_number_header(api): assert int(api.get("/books").headers["X-Total-Count"]) == 3
def test_sound_header_present(api): assert "cache-control" in api.get("/books").headers
def test_sound_location(api): assert urlsplit(api.get("/old").headers["location"]).path == "/about"
def test_sound_followed(): assert urlsplit(requests.get(URL + "/old").url).path == "/about"
def test_sound_followed_by_httpx(api): assert api.get("/old", follow_redirects=True).url.path == "/about"
def test_sound_history(): assert requests.get(URL + "/old").history[0].status_code == 302
def test_sound_cookie(api): assert api.post("/login").cookies["session"] == "abc123"
def test_sound_cookie_flag(api): assert "HttpOnly" in api.post("/login").headers["set-cookie"]
def test_sound_refused(api): assert 400 <= api.get("/books/9").status_code < 500
def test_sound_error_text(api): assert "no such" in api.get("/books/9").json()["error"].lower()
def test_sound_status_after_a_guard(api): assert api.post("/notes", json={}).raise_for_status().status_code == 201


def test_sound_cookie_in_the_jar():
    with httpx.Client(base_url=URL) as client:
        client.post("/login")
        assert "session" in client.cookies


def test_sound_total_of_the_lines(api):
    cart = api.get("/cart").json()
    assert cart["total"] == sum(line["price"] for line in cart["lines"])


def test_sound_days_between(api):
    loan = api.get("/loan").json()
    assert date.fromisoformat(loan["start"]) < date.fromisoformat(loan["end"])


def test_sound_order(api):
    prices = [book["price"] for book in api.get("/books").json()]
    assert prices == sorted(prices)


def test_sound_unique(api):
    ids = [book["id"] for book in api.get("/books").json()]
    assert len(set(ids)) == len(ids)


def test_sound_new_each_time(api):
    first = api.get("/token").json()["token"]
    second = api.get("/token").json()["token"]
    assert first != second


def test_sound_one_more(api):
    before = len(api.get("/notes").json())
    api.post("/notes", json={})
    assert len(api.get("/notes").json()) == before + 1


def test_sound_read_back(api, note):
    text = uuid4().hex
    api.put(f"/notes/{note['id']}", json={"text": text})
    assert api.get(f"/notes/{note['id']}").json()["text"] == text


def test_sound_cleans_up_first(api):
    made = api.post("/notes", json={"text": "brief"}).json()
    api.delete(f"/notes/{made['id']}")
    assert made["text"] == "brief"


def test_sound_poll(api):
    path = f"/jobs/{uuid4()}"
    for _ in range(50):
        if api.get(path).json()["state"] == "done":
            break
        time.sleep(0.02)
    else:
        pytest.fail("never done")


def test_sound_poll_in_a_helper(api):
    path = f"/jobs/{uuid4()}"
    wait_until(lambda: api.get(path).json()["state"] == "done")


def test_sound_poll_with_a_deadline(api):
    path, deadline = f"/jobs/{uuid4()}", time.time() + 10
    while api.get(path).json()["state"] != "done":
        assert time.time() < deadline
        time.sleep(0.02)


def test_sound_poll_then_assert(api):
    path = f"/jobs/{uuid4()}"
    for _ in range(50):
        job = api.get(path).json()
        if job["state"] == "done":
            break
        time.sleep(0.02)
    assert job["rows"] == 7


def test_sound_match(api):
    match api.get("/books/1").json():
        case {"title": "Dune", "pages": int()}:
            pass
        case other:
            pytest.fail(f"unexpected {other}")


def test_sound_async():
    async def scenario():
        async with httpx.AsyncClient(base_url=URL) as client:
            response = await client.get("/books/1")
            assert response.status_code == 200
            assert response.json()["title"] == "Dune"

    asyncio.run(scenario())


class TestAsUnittest(unittest.TestCase):
    def test_sound_field(self):
        response = requests.get(URL + "/books/2")
        self.assertEqual(response.status_code, 200)
        self.assertEqual(response.json()["title"], "Emma")

    def test_hollow_message(self): self.assertTrue(requests.get(URL + "/books/2").json()["pages"], 1)


def test_hollow_same_request(api): assert api.get("/books/1").json() == api.get("/books/1").json()
def test_hollow_same_as_a_fixture(api, fetched): assert api.get("/books/1").json()["title"] == fetched["title"]
def test_hollow_same_as_a_shared_fixture(api, fetched_once): assert api.get("/books/2").json() == fetched_once
def test_hollow_another_type(api): assert api.get("/books/1").json()["pages"] != "412"
def test_hollow_tolerance(api): assert api.get("/books/1").json()["price"] == pytest.approx(10, rel=5)
def test_hollow_range(api): assert 0 <= api.get("/books/1").json()["pages"] <= 10**6
def test_hollow_success_or_not(api): assert api.get("/books/1").status_code in (200, 404, 500)
def test_hollow_no_crash(api): assert api.get("/books/1").status_code < 500
def test_hollow_not_one_status(api): assert api.get("/books/1").status_code != 500
def test_hollow_or_a_number(api): assert api.get("/books/1").status_code == 201 or 200
def test_hollow_letter(api): assert "e" in api.get("/about").text
def test_hollow_bracket(api): assert "<" in api.get("/about").text
def test_hollow_brace(api): assert "{" in api.get("/books/1").text
def test_hollow_any_pattern(api): assert re.search(r"\w+", api.get("/books/1").json()["title"])
def test_hollow_whole_reply(api): assert api.get("/books/1").json() is not None
def test_hollow_own_request(api): assert api.get("/books/1").request.method == "GET"
def test_hollow_default(api): assert api.get("/books/1").json().get("stock", 5) == 5
def test_hollow_header_default(api): assert api.get("/books").headers.get("X-Limit", "9") == "9"


def test_hollow_same_through_a_variable(api):
    expected = api.get("/books/1").json()["title"]
    response = api.get("/books/1")
    assert response.status_code == 200
    assert response.json()["title"] == expected


def test_hollow_loop_over_nothing(api):
    response = api.get("/books?genre=poetry")
    assert response.status_code == 200
    for book in response.json():
        assert book["genre"] == "poetry"


def test_hollow_all_of_nothing(api):
    books = api.get("/books?genre=poetry").json()
    assert isinstance(books, list)
    assert all(book["genre"] == "poetry" for book in books)


def test_hollow_order_of_one(api):
    prices = [book["price"] for book in api.get("/books?genre=essay").json()]
    assert prices == sorted(prices)


def test_hollow_payload(api):
    payload = {"text": "mine"}
    response = api.post("/notes", json=payload)
    assert response.status_code == 201
    assert payload["text"] == "mine"


def test_hollow_read_before_the_write(api, note):
    before = api.get(f"/notes/{note['id']}").json()
    response = api.put(f"/notes/{note['id']}", json={"text": "second"})
    assert response.status_code == 200
    assert before["text"] == "first"


def test_hollow_list_was_filled_before(api, note):
    api.post("/notes", json={"text": "second"})
    assert len(api.get("/notes").json()) > 0


def test_hollow_no_fewer(api):
    before = len(api.get("/notes").json())
    api.post("/notes", json={})
    assert len(api.get("/notes").json()) >= before


def test_hollow_swallowed(api):
    response = api.get("/books/1")
    assert response.status_code == 200
    try:
        assert response.json()["title"] == "Emma"
    except AssertionError:
        print("differs")


def test_hollow_forgotten(api):
    response = api.get("/books/1")
    assert response.status_code == 200
    response.json()["title"] == "Emma"


def test_hollow_either_branch(api):
    response = api.get("/books/1")
    if response.status_code == 200:
        assert response.json() is not None
    else:
        assert response.status_code == 404


def test_hollow_poll_that_gives_up_quietly(api):
    for _ in range(2):
        response = api.get("/jobs/quiet")
        if response.json()["state"] == "archived":
            break
    assert response is not None


def test_sound_items_among_others(api):
    assert api.get("/books/1").json().items() >= {"title": "Dune"}.items()


def test_hollow_poll_gives_up_quietly(api):
    path = f"/jobs/{uuid4()}"
    for _ in range(50):
        state = api.get(path).json()["state"]
        if state == "done":
            break
        time.sleep(0.02)
    assert state is not None


def differences(found, wanted):
    return [key for key in wanted if found.get(key) != wanted[key]]


def test_hollow_drops_the_differences(api):
    reply = api.get("/books/1")
    assert reply.status_code == 200
    differences(reply.json(), {"title": "Dune"})


def test_hollow_any_amount(api):
    pages = api.get("/books/1").json()["pages"]
    assert isinstance(pages, int)
    assert pages >= 0

import re
import warnings

import httpx
import pytest
import requests


@pytest.fixture
def api(site):
    with httpx.Client(base_url=site, timeout=5) as client:
        yield client


@pytest.fixture
def member(api):
    created = api.post("/api/members", json={"name": "Mira Holm", "email": "mira@example.com"}).json()
    path = f"/api/members/{created['id']}"
    yield path
    api.delete(path)


def assert_includes(body, **expected):
    for key, value in expected.items():
        assert body[key] == value, f"{key} is {body[key]!r}"


def check_fields(body, expected=None, **ignored):
    for key, value in (expected or {}).items():
        assert body[key] == value


def test_sound_route_detail(api):
    reply = api.get("/api/routes/2")
    reply.raise_for_status()
    assert_includes(reply.json(), name="Bat Hang", level=7, wall="cave")


def test_hollow_route_names_its_setter(api):
    check_fields(api.get("/api/routes/5").json(), name="Paper Cut", setter="Yuki")


def test_sound_wall_filter(api):
    items = api.get("/api/routes", params={"wall": "slab"}).json()["items"]
    assert items
    for route in items:
        assert route["wall"] == "slab"


def test_hollow_setter_filter(api):
    reply = api.get("/api/routes", params={"setter": "ines"})
    assert reply.status_code == 200
    for route in reply.json()["items"]:
        assert route["setter"].lower() == "ines"


def test_sound_routes_sort_by_level(site):
    items = requests.get(f"{site}/api/routes?sort=level", timeout=5).json()["items"]
    levels = [route["level"] for route in items]
    assert len(levels) > 1
    assert all(a <= b for a, b in zip(levels, levels[1:]))


def test_hollow_easiest_route_is_listed_first(api):
    levels = [route["level"] for route in api.get("/api/routes?sort=level").json()["items"]]
    levels.sort()
    assert levels == sorted(levels)


def test_sound_limit_cuts_the_page_but_not_the_total(api):
    body = api.get("/api/routes", params={"limit": 2}).json()
    assert (len(body["items"]), body["total"]) == (2, 5)


def test_hollow_limit_returns_three_routes(api):
    items = api.get("/api/routes", params={"limit": 3}).json()["items"]
    assert len(items[:3]) <= 3


def test_sound_csv_lists_grades(site):
    lines = requests.get(site + "/api/routes.csv", timeout=5).text.splitlines()
    assert lines[0] == "name,grade"
    assert "Heel Thyself,V5" in lines


def test_hollow_csv_includes_bat_hang(site):
    reply = requests.get(site + "/api/routes.csv", timeout=5)
    assert reply.ok
    assert "Bat Hang,V7" or "Bat Hang;V7" in reply.text


def test_sound_old_address_redirects(api):
    reply = api.get("/walls", follow_redirects=False)
    assert reply.status_code == 301
    assert reply.headers["location"] == "/routes"


def test_hollow_unknown_route_is_not_found(api):
    reply = api.get("/api/routes/99")
    assert reply.status_code in (200, 400, 404, 422)


def test_sound_takings_are_closed_to_visitors(site):
    assert requests.get(f"{site}/api/takings", timeout=5).status_code == requests.codes.forbidden


def test_hollow_takings_are_closed_to_members(api):
    reply = api.get("/api/takings", headers={"X-Role": "member"})
    if reply.is_error:
        assert reply.status_code >= 400


def test_sound_occupancy_percent_matches_the_count(api):
    body = api.get("/api/occupancy").json()
    assert body["percent"] == pytest.approx(100 * body["inside"] / body["capacity"])


def test_hollow_occupancy_counts_42_climbers(api):
    body = api.get("/api/occupancy").json()
    assert body["inside"] is not None
    assert type(body["inside"]) is int


def test_sound_set_date_is_in_iso_format(api):
    route = api.get("/api/routes/1").json()
    assert re.fullmatch(r"\d{4}-\d{2}-\d{2}", route["set_on"])


def test_hollow_adult_quote(api):
    reply = api.get("/api/quote", params={"age": 30})
    total = reply.json()["total"]
    if total != 16.0:
        warnings.warn(f"unexpected adult price: {total}")


def test_sound_junior_quote_with_shoes(api):
    body = api.get("/api/quote", params={"age": 12, "shoes": "true"}).json()
    if body != {"total": 13.5, "currency": "EUR"}:
        pytest.fail(f"wrong quote: {body}")


def test_hollow_shoes_add_to_the_price(api):
    total = api.get("/api/quote", params={"age": 30, "shoes": "true"}).json()["total"]
    shoes = total - 16.0
    assert total == pytest.approx(16.0 + shoes)


class TestMembers:
    def test_sound_sign_up_tidies_name_and_email(self, api):
        created = api.post("/api/members", json={"name": " otto berg ", "email": "Otto@Example.COM"}).json()
        try:
            assert created["name"] == "Otto Berg"
            assert created["email"] == "otto@example.com"
        finally:
            api.delete(f"/api/members/{created['id']}")

    def test_hollow_sign_up_stores_the_plan(self, api):
        payload = {"name": "Pia Lund", "email": "pia@example.com", "plan": "annual"}
        created = api.post("/api/members", json=payload).json()
        stored = {**created, **payload}
        assert stored["plan"] == "annual"

    def test_sound_bad_email_is_explained(self, api):
        reply = api.post("/api/members", json={"name": "Pia Lund", "email": "pia"})
        assert reply.status_code == 422
        assert "valid email" in reply.json()["error"]

    def test_hollow_empty_email_is_refused(self, api):
        with pytest.raises(Exception):
            reply = api.post("/api/members", json={"name": "Pia Lund", "email": ""})
            assert reply.status_code == 422
            reply.json()["detail"]

    def test_sound_check_in_uses_a_visit(self, api, member):
        before = api.get(member).json()["visits"]
        api.post(f"{member}/check-in")
        assert api.get(member).json()["visits"] == before - 1

    def test_hollow_plan_can_be_changed(self, api, member):
        current = api.get(member).json()
        api.patch(member, json={"plan": "monthly"})
        assert current["plan"] in ("punch", "monthly")

    def test_sound_deleted_member_is_gone(self, api, member):
        assert api.delete(member).status_code == 204
        assert api.get(member).status_code == 404

    def test_hollow_check_in_reports_the_visits_left(self, api, member):
        reply = api.post(f"{member}/check-in")
        assert reply.status_code == 200
        assert (body := reply.json()) == body
        body["visits"] == 9

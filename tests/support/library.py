"""A lending library with pages behind a sign-in and an API, its team's repository, and tickets for it."""

import threading
from contextlib import contextmanager
from types import SimpleNamespace

from flask import Flask, redirect, request
from werkzeug.serving import make_server

from qagpt_cli.local.server import QuietHandler

PASSWORD = "a-Test-secret-77"
LOGIN = """<form method="post" id="entry"><label>Member <input name="member"></label>
<label>Password <input name="password" type="password"></label>
<label><input type="checkbox" name="stay"> Stay signed in</label>
<button id="enter" class="primary" type="submit">{button}</button></form><p>{problem}</p>"""
DESK = """<form><label>Title <input name="title"></label><label>Note <input name="note"></label>
<button name="act" value="Saved">Save</button><button name="act" value="Dropped">Drop</button></form>"""
TEAMS_FILES = {
    "tests/conftest.py": """import os

import httpx
import pytest


@pytest.fixture
def library_client():
    with httpx.Client(base_url=os.environ["QAGPT_BASE_URL"]) as client:
        client.headers["X-Team"] = "ours"
        yield client


@pytest.fixture
def as_librarian(page):
    cookie = {"name": "member", "value": "librarian"}
    page.context.add_cookies([{**cookie, "url": os.environ["QAGPT_BASE_URL"]}])
""",
    "tests/pages/__init__.py": "",
    "tests/pages/search.py": """from playwright.sync_api import Page


class SearchPage:
    def __init__(self, page: Page):
        self.page = page
        self.title_input = page.locator("[name=title]")
        self.keep = page.get_by_role("button", name="Save")

    def open(self):
        self.page.goto("/search")
""",
    "tests/test_health.py": """from pages.search import SearchPage


def test_the_api_answers(library_client):
    assert library_client.get("/api/books/1").status_code == 200
    assert SearchPage
""",
}


@contextmanager
def library():
    app, state = Flask(__name__), SimpleNamespace(button="Sign in now")

    def page(title, body):
        return f'<!doctype html><html lang="en"><title>{title}</title><h1>{title}</h1>{body}'

    @app.route("/login", methods=["GET", "POST"])
    def login():
        if request.form.get("password") == PASSWORD:
            response = redirect("/desk")
            response.set_cookie("member", request.form["member"])
            return response
        return page(
            "Library", LOGIN.format(button=state.button, problem="Not recognised" * bool(request.form))
        )

    @app.get("/<desk>")
    def desk(desk):
        if "member" not in request.cookies:
            return redirect("/login")
        done = f"<p>{request.args['act']} {request.args['title']}</p>" if request.args else ""
        return page(desk.title(), f"<p>Welcome, {request.cookies['member']}</p>{DESK}{done}")

    @app.get("/api/<kind>/<int:number>")
    def item(kind, number):
        found = {"kind": kind, "number": number, "team": request.headers.get("X-Team")}
        return found if number else ({"error": f"no such {kind}"}, 404)

    server = make_server("127.0.0.1", 0, app, True, request_handler=QuietHandler)
    threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
    state.url = f"http://127.0.0.1:{server.server_port}"
    try:
        yield state
    finally:
        server.shutdown()
        server.server_close()


def ticket(title, *criteria):
    return f"# {title}\n\n## Acceptance criteria\n\n" + "\n".join(criteria)


def http(words, path, status, body):
    return f"- {words}\n\n```http\nGET {path}\n\nHTTP/1.1 {status}\n\n{body}\n```\n"


def steps(words, *lines):
    return f"- {words}\n\n```steps\n" + "".join(f"{line}\n" for line in lines) + "```\n"


def api_ticket(key, kind, number=1, missing=True):
    found = http(f"One of the {kind} can be read.", f"/api/{kind}/{number}", 200, f'{{"number": {number}}}')
    absent = http(f"Unknown {kind} are reported.", f"/api/{kind}/0", 404, f'{{"error": "no such {kind}"}}')
    return ticket(f"{key} The {kind} API", found, *[absent] * missing)


def signing_in(*more):
    return ["/login | open", "Member | fill | ada", "Password | fill | {{password}}", *more, "Sign in now"]


def ui_ticket(key, desk, *more):
    there = [*signing_in(*more), "/desk | expect_url", f"/{desk} | open", "Title | fill | Emma"]
    return ticket(
        f"{key} The {desk} page",
        steps(f"A title is saved under {desk}.", *there, "Save", "Saved Emma | expect_text"),
        steps(f"A title is dropped from {desk}.", *there, "Drop", "Dropped Emma | expect_text"),
    )

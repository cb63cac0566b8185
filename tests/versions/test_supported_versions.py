"""The runtime, in the oldest and the newest Python and libraries that the manual promises."""

import subprocess

import pytest

from qagpt.runtime.adapters.versions import SUPPORTED, requirement
from tests.support.faulty_shop import serve_shop
from tests.support.interpreters import conda_python
from tests.support.jobs import by_name, run_files

LIBRARIES = [name for name in SUPPORTED if name != "httpx2"]
OLDEST = [f"{name}=={SUPPORTED[name][0]}{'.0' * (name == 'pytest')}.*" for name in LIBRARIES]
SETS = {
    "oldest": ("3.9", [*OLDEST, "pytest-playwright==0.4.*", "requests"]),
    "newest": ("3.14", [*map(requirement, SUPPORTED), "pytest-playwright", "requests"]),
}
BEFORE = """<label>Name <input id=name name=who></label>
    <button id=greet onclick="this.after(document.all.item('who').value + ' is here')">Greet</button>"""
TESTS = """
    import asyncio, os
    from concurrent.futures import ThreadPoolExecutor

    import aiohttp, httpx, requests
    from django import setup, test
    from django.conf import settings
    from django.http import JsonResponse
    from django.urls import path
    from playwright.sync_api import expect
    from werkzeug import Client, Response

    URL = os.environ["QAGPT_BASE_URL"]
    urlpatterns = [path("", lambda request: JsonResponse({"total": 14}))]
    settings.configure(ROOT_URLCONF=__name__, ALLOWED_HOSTS=["*"], SECRET_KEY="x")
    setup()

    def test_httpx():
        assert httpx.post(f"{URL}/quotes", json={"items": 2}).json()["total"] == 14

    def test_requests():
        assert requests.post(f"{URL}/quotes", json={"items": 2}).json()["total"] == 14

    def test_aiohttp():
        async def quote():
            async with aiohttp.request("POST", f"{URL}/quotes", json={"items": 2}) as reply:
                return await reply.json()
        with ThreadPoolExecutor() as thread:
            assert thread.submit(asyncio.run, quote()).result()["total"] == 14

    def test_werkzeug():
        reply = Client(Response('{"total": 14}', mimetype="application/json")).get("/")
        assert reply.json["total"] == 14

    def test_django():
        assert test.Client().get("/").json()["total"] == 14

    def test_wrong_total():
        assert httpx.post(f"{URL}/quotes", json={"items": 3}).json()["total"] == 14

    def test_page(page):
        page.goto("/greet")
        page.locator("#name").fill("Ann")
        page.locator("#greet").click()
        expect(page.get_by_text("Ann is here")).to_be_visible()

    def test_page_s_request(page):
        assert page.request.post("/quotes", data={"items": 2}).json()["total"] == 14

    def test_server_error(page):
        page.goto("/order")
        page.get_by_role("button").click()
        expect(page.get_by_text("Something worked")).to_be_visible(timeout=1000)
"""


def python_with(version, packages, folder):
    base, python = conda_python(version), folder / "bin/python"
    subprocess.run([base, "-m", "venv", "--without-pip", folder], check=True)
    install = ["install", "--quiet", "--no-compile", "--prefer-binary", *packages]
    subprocess.run([base, "-m", "pip", "--python", python, *install], check=True)
    return str(python)


@pytest.fixture(scope="module", params=SETS)
def runs(request, tmp_path_factory):
    target = {"python": python_with(*SETS[request.param], tmp_path_factory.mktemp(request.param))}
    files, pages = {"tests/test_all.py": TESTS}, {"/greet": BEFORE}
    with serve_shop(pages) as url:
        first = run_files(files, base_url=url, target=target, prove=True)
        pages["/greet"] = BEFORE.replace("id=name", "id=n")
        again = {"node_ids": ["tests/test_all.py::test_page"], "memory": first.memory}
        healed = run_files(files, base_url=url, target=target, prove=True, **again)
    return {name.removesuffix("[chromium]"): test for name, test in by_name(first).items()}, healed


def test_each_library_is_watched_and_its_tests_are_proven(runs):
    found = {name: (test.proof, test.proof_note) for name, test in runs[0].items() if test.verdict == "pass"}
    names = ["httpx", "requests", "aiohttp", "werkzeug", "django", "page", "page_s_request"]
    assert found == dict.fromkeys(names, ("proven", ""))


def test_a_failure_has_its_evidence(runs):
    assert runs[0]["wrong_total"].rca.evidence.received.endswith('{"total": 21}')
    test = runs[0]["server_error"]
    assert (test.verdict, test.rca.evidence.actual, len(test.traces)) == ("fail", "Something broke", 1)
    assert "/status/500: 500" in test.rca.notes
    assert test.rca.evidence.screenshot_jpeg_base64


def test_a_locator_is_healed(runs):
    assert [(test.verdict, test.proof) for test in runs[1].tests] == [("healed", "proven")]


def test_a_library_that_is_too_old_is_named(tmp_path):
    source = "import httpx\ndef test_a(): assert httpx.URL('/a').path == '/a'"
    target = {"python": python_with("3.9", ["pytest==7.0.*", "httpx==0.22.*"], tmp_path)}
    [test] = run_files({"test_a.py": source}, target=target, prove=True).tests
    assert "QA-GPT does not support httpx 0.22.0" in test.proof_note

    python_with("3.9", ["pytest==6.2.*"], tmp_path)
    [test] = run_files({"test_a.py": source}, target=target).tests
    assert (test.verdict, test.rca.cause) == ("error", "env_fault")
    assert "QA-GPT does not support pytest 6.2" in test.rca.notes

"""What a repository remembers of its tickets, and what becomes of people's edits there."""

import json
import re

import pytest

from qagpt.errors import ConflictError
from qagpt.hashing import hashed
from qagpt.store.records import Status
from qagpt_cli.pipeline.applying import apply_run
from tests.support.checkouts import Checkout, findings_of
from tests.support.library import TEAMS_FILES, api_ticket, http, library, ticket

BOOKS = api_ticket("LIB-1", "books")
TESTS = "tests/acceptance/lib_1/test_lib_1_the_books_api.py"


@pytest.fixture(scope="module")
def origin(tmp_path_factory):
    return Checkout.of(tmp_path_factory.mktemp("origin"), TEAMS_FILES)


@pytest.fixture
def repo(origin, pipeline, tmp_path):
    """A clone as Git makes it on Windows."""
    if TESTS not in origin.files:
        origin.apply(pipeline, BOOKS, execute=False)
        origin.commit()
    return origin.clone(tmp_path / "repo", "--config", "core.autocrlf=true")


def stopped(driven):
    while (run := driven.wait()).status == Status.WAITING_APPROVAL:
        driven.decide("approve")
    assert run.status == Status.FAILED
    return run.error


def test_an_unchanged_ticket_runs_the_repositorys_tests_with_no_gate(repo, pipeline):
    repo.edit(TESTS, "== 404", "== 410")
    with library() as app:
        driven = repo.apply(pipeline, BOOKS, base_url=app.url)
    assert [test.verdict for test in driven.report.tests] == ["pass", "fail"]
    assert (driven.run.checkpoint.gates_closed, list(repo.commit())) == (0, [TESTS])


def test_a_new_or_corrected_sign_in_reaches_the_tests_of_an_unchanged_ticket(repo, pipeline):
    def gates_with(**project):
        driven = repo.apply(pipeline, BOOKS, execute=False, **project)
        repo.commit()
        return driven.run.checkpoint.gates_closed

    assert "signed_in" not in repo.files[TESTS]
    for path in ("/sign-in", "/corrected", "/sign-in"):
        sign_in = {"http": f"POST {path}\n\nHTTP/1.1 200 OK"}
        assert gates_with(sign_in=sign_in)
        assert f'"{path}"' in repo.files["tests/acceptance/shared/signed_in.py"]
        assert "signed_in" in repo.files[TESTS]
    assert (gates_with(sign_in=sign_in), gates_with()) == (0, 0)


def test_a_revision_keeps_an_edit_and_stops_at_one_that_it_would_undo(repo, pipeline):
    repo.edit(TESTS, '"/api/books/0"', '"/api/books/00"')
    repo.apply(pipeline, api_ticket("LIB-1", "books", 2), execute=False)
    repo.commit()
    assert all(path in repo.files[TESTS] for path in ("/api/books/00", "/api/books/2"))

    error = stopped(repo.start(pipeline, api_ticket("LIB-1", "books", 2, missing=False)))
    assert re.search(f"{TESTS} was edited by hand in TC_\\w+_002.*Undo that edit or delete the file", error)


def test_an_edit_made_while_the_run_waits_stops_it_before_anything_is_written(repo, pipeline):
    driven = repo.start(pipeline, api_ticket("LIB-1", "books", 2), execute=False)
    driven.finish()
    repo.edit(TESTS, "def test_", "# Mine.\ndef test_")
    with pytest.raises(ConflictError, match=f"{TESTS} was edited after"):
        apply_run(pipeline.services, driven.run)
    assert list(repo.commit()) == [TESTS]


def test_a_second_ticket_is_held_against_the_first_and_shows_only_its_own_code(repo, pipeline):
    same = http("One of the books can be read.", "/api/books/3", 200, '{"number": 3}')
    opposite = http("The first place is kept free.", "/api/books/0", 200, '{"number": 0}')
    fixtures = {"client": "library_client"}
    with library() as app:
        driven = repo.start(
            pipeline, ticket("LIB-2 More books", same, opposite), base_url=app.url, fixtures=fixtures
        )
        at_spec, mail = pipeline.http.get(driven.link).text, driven.letter.mail.body
        at_code = pipeline.http.get(driven.approve_until("code").link).text
        report = driven.finish()

    assert "Repeats another ticket" in at_spec
    assert "Contradicts another ticket" in at_spec
    assert "FR-001 repeats LIB-1 FR-001" in mail
    assert "is to give 200 here, and 404 there" in mail
    shown = re.findall(r"<h2>(tests/.*)</h2>", at_code)
    assert sorted(path.removeprefix("tests/acceptance/") for path in shown) == [
        "lib_2/__init__.py",
        "lib_2/test_lib_2_more_books.py",
        "shared/api.py",
    ]
    assert "return library_client" in driven.files["tests/acceptance/shared/api.py"]
    # The profile changed the client, which the first ticket uses too.
    assert [(test.ticket, test.verdict) for test in report.tests] == [
        *[("", "pass"), ("", "fail")],
        *[("LIB-1", "pass")] * 2,
    ]
    assert findings_of(driven) == []


def test_a_ticket_of_the_first_release_moves_into_the_suite_unless_that_loses_an_edit(pipeline, tmp_path):
    old = "tests/lib_1_acceptance/test_books.py"
    text = "def test_books(api):\n    assert api\n"
    repo = Checkout.of(tmp_path, {old: text, ".qagpt-delivered/lib-1.json": json.dumps({old: hashed(text)})})
    repo.edit(old, "assert api", "assert api.base_url")
    assert f"{old} was edited by hand" in stopped(repo.start(pipeline, BOOKS))

    repo.git("checkout", old)
    repo.apply(pipeline, BOOKS, execute=False)
    repo.commit()
    assert (old in repo.files, TESTS in repo.files) == (False, True)

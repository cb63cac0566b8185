"""Ten tickets join one repository. A fresh clone revises two, and one heal mends all that sign in."""

from qagpt.execution.junit import render_junit
from tests.support.checkouts import Checkout, findings_of, twice
from tests.support.library import TEAMS_FILES, api_ticket, library, ui_ticket

SUITE = "tests/acceptance"
LOGIN_PAGE = f"{SUITE}/pages/login_page.py"
TICKETS = {
    "LIB-1": ui_ticket("LIB-1", "loans"),
    "LIB-2": api_ticket("LIB-2", "books"),
    "LIB-3": ui_ticket("LIB-3", "holds", "Stay signed in | check"),
    "LIB-4": api_ticket("LIB-4", "authors"),
    "LIB-5": api_ticket("LIB-5", "shelves"),
    "LIB-6": ui_ticket("LIB-6", "search"),
    "LIB-7": api_ticket("LIB-7", "branches"),
    "LIB-8": api_ticket("LIB-8", "fines"),
    "LIB-9": ui_ticket("LIB-9", "wishes"),
    "LIB-10": api_ticket("LIB-10", "events"),
}
WITH_PAGES = ["LIB-1", "LIB-3", "LIB-6", "LIB-9"]


def test_ten_tickets_make_one_suite_that_any_clone_can_revise_and_heal(pipeline, tmp_path):
    with library() as app:
        repo = Checkout.of(tmp_path / "repo", TEAMS_FILES)
        grow(repo, pipeline, app)
        clone = repo.clone(tmp_path / "clone")
        revise(clone, pipeline, app)
        heal(clone, pipeline, app)


def grow(repo, pipeline, app):
    for key, text in TICKETS.items():
        driven = repo.apply(pipeline, text, base_url=app.url)
        added = repo.commit()
        assert (driven.report.verdict, findings_of(driven)) == ("pass", []), [
            test.rca for test in driven.report.tests
        ]
        assert f'classname="{key}.' in render_junit(driven.report)
        # Only LIB-3 adds to a page that another ticket uses.
        others = {test.ticket for test in driven.report.tests if test.ticket}
        assert others == ({"LIB-1"} if key == "LIB-3" else set())
        code = sum(lines for path, lines in added.items() if path.endswith((".py", ".js")))
        print(key, "adds", code, "lines of code")
        assert key not in WITH_PAGES[1:] or 0 < code <= 120

    files = repo.files
    assert files.items() >= TEAMS_FILES.items()
    assert twice(files) == []
    searching = files[f"{SUITE}/lib_6/test_lib_6_the_search_page.py"]
    assert "from pages.search import SearchPage" in searching
    assert "fill(search_page.title_input," in searching
    assert "search_page.keep.click()" in searching
    assert "21 passed" in repo.run("pytest", "-p", "no:cacheprovider", QAGPT_BASE_URL=app.url).stdout
    assert repo.run("ruff", "check", "--no-cache").stdout == "All checks passed!\n"


def revise(clone, pipeline, app):
    third = f"{SUITE}/lib_5/test_lib_5_the_shelves_api.py"
    clone.edit(third, "\n\n\ndef test_", "\n\n\n# Ask the desk before changing this.\ndef test_")
    clone.commit()

    for key, text in {
        "2": api_ticket("LIB-2", "books", 7),
        "4": api_ticket("LIB-4", "authors", missing=False),
    }.items():
        driven = clone.apply(pipeline, text, base_url=app.url)
        assert (driven.report.verdict, findings_of(driven)) == ("pass", [])
        changed = clone.commit()
        (code,) = (path for path in changed if path.endswith(".py"))
        assert all(f"/lib_{key}/" in path or path.endswith(f"/lib-{key}.json") for path in changed)
        assert (clone.files[code].count("def test_"), "/api/books/7" in clone.files[code]) == (
            (2, True) if key == "2" else (1, False)
        )

    unchanged = clone.apply(pipeline, TICKETS["LIB-5"], base_url=app.url)
    assert (unchanged.report.verdict, unchanged.run.checkpoint.gates_closed) == ("pass", 0)
    assert clone.commit() == {}
    assert "# Ask the desk" in clone.files[third]


def heal(clone, pipeline, app):
    app.button = "Log in now"
    driven = clone.apply(pipeline, TICKETS["LIB-9"], base_url=app.url)

    verdicts = {(test.ticket, test.verdict) for test in driven.report.tests}
    assert verdicts == {("", "healed"), ("LIB-1", "pass"), ("LIB-3", "pass"), ("LIB-6", "pass")}
    assert [path for path in clone.commit() if path.endswith(".py")] == [LOGIN_PAGE]
    assert "20 passed" in clone.run("pytest", "-p", "no:cacheprovider", QAGPT_BASE_URL=app.url).stdout
    assert clone.run("ruff", "check", "--no-cache").stdout == "All checks passed!\n"

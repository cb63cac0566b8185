"""A workbook of cases in plain words goes through the real state machine, with a scripted model."""

from tests.support.ci import application, report_in, ticket
from tests.support.command import qagpt
from tests.support.replay import replay
from tests.support.scripted_model import scripted_reply
from tests.unit.browser.test_suite_plans import as_workbook

HEADER = ["ID", "Title", "Preconditions", "Steps", "Expected Result"]
PAGES = {"C7": "crates", "C8": "broken"}
ROWS = [
    [case, f"Page {page} says its name", "", f"Ask the API for /{page}", f"It answers with the name {page}"]
    for case, page in PAGES.items()
]


def answer(call):
    page = next(page for page in PAGES.values() if f"Page {page} says" in call.prompt + call.system)
    return scripted_reply(ticket("Pages", page), call.label)


def test_each_case_of_a_workbook_gets_its_own_tests_and_verdict(tmp_path):
    as_workbook([HEADER, *ROWS]).save(tmp_path / "cases.xlsx")
    refused = qagpt("suite", "cases.xlsx", "--out", "out", cwd=tmp_path)
    assert (refused.returncode, "`qagpt run cases.xlsx`" in refused.stderr) == (2, True)

    with application() as app, replay(answer) as model:
        options = ["--base-url", app.url, "--out", "out", "--approve", "all"]
        done = qagpt("run", "cases.xlsx", *options, cwd=tmp_path, **model.environment)

    assert done.returncode == 1, done.stderr
    found = [
        (test["ticket"], test["verdict"], test["proof"]) for test in report_in(tmp_path / "out")["tests"]
    ]
    assert found == [("TESTRAIL-7", "pass", "proven"), ("TESTRAIL-8", "fail", "not_run")]
    asked = "".join(
        call.system + call.prompt for call in model.requests if call.label.startswith("write_spec")
    )
    assert [text for row in ROWS for text in row[3:] if text not in asked] == []
    assert 'value="C7"' in (tmp_path / "out/TESTRAIL-7/junit.xml").read_text(encoding="utf-8")

import json

import pytest
from markdown_it import MarkdownIt

from qagpt.errors import InputError
from qagpt.results import CaseResult, Report, RootCause
from qagpt_cli.baseline import Baseline
from qagpt_cli.commands.options import share_of
from qagpt_cli.summary import render_summary

STATES = {
    "proven": {"verdict": "pass", "proof": "proven"},
    "passed": {"verdict": "pass"},
    "unproven": {"verdict": "pass", "proof": "unproven"},
    "skipped": {"verdict": "not_automated"},
    **{verdict: {"verdict": verdict} for verdict in ("fail", "error", "flaky", "not_run")},
}


def results(states):
    return [CaseResult(tc_id=name, node_id=name, **STATES[state]) for name, state in states.items()]


def updated(path, entries, states, **scope):
    path.write_text(json.dumps({"tests": entries}), encoding="utf-8-sig")
    comparison = Baseline.read(path, update=True).compare(results(states), **scope)
    return json.loads(path.read_text(encoding="utf-8-sig"))["tests"], comparison


@pytest.mark.parametrize(
    ("listed", "covered"),
    [
        ("unproven", {"unproven"}),
        ("skipped", {"unproven", "skipped"}),
        ("failing", {"unproven", "skipped", "fail", "error", "flaky"}),
    ],
)
def test_an_entry_covers_nothing_worse_than_itself_and_no_test_that_was_not_run(tmp_path, listed, covered):
    tests = results({f"t.py::a[{state}]": state for state in STATES})

    comparison = Baseline(tmp_path, {"t.py::a": listed}).compare(tests)

    assert {test.tc_id[8:-1] for test in comparison.known} == covered
    assert {test.tc_id[8:-1] for test in comparison.new} == STATES.keys() - covered - {"proven", "passed"}


def test_an_update_drops_only_what_the_run_shows_to_be_mended_or_gone(tmp_path):
    entries = dict.fromkeys(
        ["t/a.py::mended", "t/a.py::not_tried", "t/a.py::gone", "u/b.py::other"], "unproven"
    )
    states = {"t/a.py::mended": "proven", "t/a.py::not_tried": "passed", "t/a.py::new": "fail"}
    kept = {"t/a.py::new": "failing", "t/a.py::not_tried": "unproven", "u/b.py::other": "unproven"}

    whole, comparison = updated(tmp_path / "known.json", entries, states, whole=["t"])
    part, _ = updated(tmp_path / "known.json", entries, states)

    assert (whole, comparison.new) == (kept, [])
    assert part == kept | {"t/a.py::gone": "unproven"}


def test_a_run_that_checked_nothing_cannot_become_the_baseline(tmp_path):
    entries, comparison = updated(tmp_path / "known.json", {"t::a": "skipped"}, {"t": "error"}, whole=["t"])

    assert (entries, len(comparison.new)) == ({"t::a": "skipped"}, 1)


def test_the_same_case_id_in_another_ticket_is_not_covered(tmp_path):
    baseline = Baseline(tmp_path, {"SHOP-1::TC_A_001": "failing"})
    tests = results({"TC_A_001": "fail"})

    assert [len(baseline.compare(tests, key).new) for key in ("SHOP-1", "SHOP-12")] == [0, 1]


@pytest.mark.parametrize(
    ("content", "says"),
    [
        (None, "--update-baseline"),
        ("<<<<<<< HEAD", "not a baseline"),
        ('{"tests": {"t::a": "slow"}}', "t::a"),
    ],
)
def test_a_file_that_is_no_baseline_is_refused(tmp_path, content, says):
    if content:
        (tmp_path / "known.json").write_text(content, encoding="utf-8")

    with pytest.raises(InputError, match=says):
        Baseline.read(tmp_path / "known.json", update=False)


@pytest.mark.parametrize("shard", ["0/2", "3/2", "2", "1/0", "/", "a/b", "-1/2"])
def test_a_shard_that_does_not_exist_is_refused(shard):
    with pytest.raises(InputError, match="like 2/3"):
        share_of(shard)


def test_users_text_stays_text_in_the_summary():
    text = "``a\\| <img src=x> [b](http://c.test)\n# d | **e** @f `"
    rca = RootCause(cause="data_issue", confidence=1, notes=text)
    tests = [CaseResult(tc_id=text, title=text, verdict="fail", rca=rca)]
    report = Report(req_id="R", title=text, verdict="fail", tests=tests)

    page = MarkdownIt().enable("table").render(render_summary(report, Baseline().compare(tests)))

    assert [page.count(tag) for tag in ("<h1>", "<td>", "<code>", "<img", "<a ", "<strong>")] == [
        1,
        3,
        3,
        0,
        0,
        0,
    ]
    assert page.count("**e** @f") == 4

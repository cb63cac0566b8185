"""What a team's CI job does, through the command."""

import json
import shutil
import time

import pytest

from examples import applications
from qagpt.files import write_files
from tests.support.ci import HOLLOW, PROJECT, application, commit, git, page_of, report_in, summary_in, ticket
from tests.support.command import qagpt
from tests.support.loopback import json_server

ROWS = "import pytest\n\n\n@pytest.mark.parametrize('n', range(5))\ndef test_row(n):\n    assert n < 5\n"
INHERITED = """from prices import doubled


class Checks:
    def test_kept(self):
        doubled(1)

    def test_weakened(self):
        assert doubled(1) == 2


class TestPrices(Checks):
    pass
"""


def verify(repo, *options):
    done = qagpt("verify", "tests", "--out", repo.parent / "out", *options, cwd=repo)
    tests = report_in(repo.parent / "out")["tests"] if done.returncode < 2 else []
    return done, {test["node_id"].rpartition("::")[2]: test for test in tests}


def test_with_a_baseline_itsdangerous_passes_until_a_hollow_test_is_added(tmp_path):
    source, python = applications.itsdangerous()
    repo = shutil.copytree(source, tmp_path / "itsdangerous")
    options = ["--python", python, "--prove", "--workers", "2", "--baseline", "known.json"]

    written, _ = verify(repo, *options, "--update-baseline")
    assert written.returncode == 0, written.stdout + written.stderr
    known = json.loads((repo / "known.json").read_bytes())["tests"]

    unchanged, _ = verify(repo, *options)
    tests = report_in(tmp_path / "out")["tests"]
    assert unchanged.returncode == 0, unchanged.stdout
    assert len(tests) == 297
    assert {test["node_id"] for test in tests if test["proof"] != "proven"} == known.keys()
    assert 0 < len(known) < len(tests) / 4

    hollow = "from itsdangerous import Signer\n\n\ndef test_hollow():\n    Signer('key').sign('text')\n"
    write_files(repo, {"tests/test_itsdangerous/test_added.py": hollow})
    added, _ = verify(repo, *options)
    assert added.returncode == 1
    assert f"Baseline: {len(known)} known, 1 new." in added.stdout
    assert "test_added.py::test_hollow" in summary_in(tmp_path / "out").partition("## In the baseline")[0]


def test_shards_and_workers_run_each_selected_test_once_though_a_plugin_shuffles_them(tmp_path):
    shuffle = "import random\n\n\ndef pytest_collection_modifyitems(items):\n    random.shuffle(items)\n"
    repo = tmp_path / "repo"
    write_files(repo, PROJECT | {"tests/test_rows.py": ROWS, "tests/conftest.py": shuffle})

    shards = [verify(repo, "--shard", f"{n}/2", "--workers", "2", "--", "-k", "not old") for n in (1, 2)]
    empty, _ = verify(repo, "--shard", "9/9")
    none, _ = verify(repo, "--shard", "1/2", "--", "-k", "absent")
    mistyped, _ = verify(repo, "--", "--no-such-option")

    assert [done.returncode for done, _ in shards] == [0, 0]
    assert [sorted(tests) for _, tests in shards] == [
        ["test_row[0]", "test_row[2]", "test_row[4]"],
        ["test_row[1]", "test_row[3]"],
    ]
    assert (empty.returncode, none.returncode, mistyped.returncode) == (0, 1, 2)
    assert "This shard is empty" in empty.stdout
    assert "--no-such-option" in mistyped.stderr


def test_only_what_a_branch_adds_or_changes_is_proven(tmp_path):
    repo = tmp_path / "checkout/service"
    write_files(repo, PROJECT | {"tests/test_class.py": INHERITED})
    commit(repo.parent, {})
    git(repo, "branch", "feature")
    commit(repo.parent, {"service/tests/test_old.py": PROJECT["tests/test_old.py"].replace("(2)\n", "(5)\n")})
    git(repo, "switch", "--quiet", "feature")
    commit(
        repo.parent,
        {"service/tests/test_class.py": INHERITED.replace("assert doubled(1) == 2", "doubled(1)")},
    )
    write_files(repo, {"tests/test_new.py": HOLLOW.replace("doubled(3)", "assert doubled(3) == 6")})

    done, tests = verify(repo, "--changed-since", "main")
    unknown, _ = verify(repo, "--changed-since", "origin/main")

    assert done.returncode == 1
    assert {name: test["proof"] for name, test in tests.items()} == {
        **dict.fromkeys(["test_kept", "test_sound", "test_hollow"], "not_run"),
        "test_weakened": "unproven",
        "test_new": "proven",
    }
    assert (unknown.returncode, "fetch-depth" in unknown.stderr) == (2, True)


@pytest.fixture
def run(tmp_path):
    def run(url, *arguments, out="out"):
        done = qagpt("run", *arguments, "--out", out, "--base-url", url, "--no-prove", cwd=tmp_path)
        return done, report_in(tmp_path / out)

    return run


def test_waiting_tickets_carry_on_take_turns_in_the_application_and_are_revised(tmp_path, run):
    write_files(
        tmp_path, {"a.md": ticket("One", "a"), "b.md": ticket("Two", "broken"), "c.md": ticket("Three", "c")}
    )
    visitors, crowds = [], []

    def slowly(received):
        visitors.append(received)
        time.sleep(2)
        crowds.append(len(visitors))
        visitors.remove(received)
        return page_of(received)

    with json_server(slowly) as app:
        waiting, first = run(app.url, "a.md", "b.md")
        known = ["--approve", "all", "--baseline", "known.json"]
        done, second = run(app.url, "a.md", "b.md", *known, "--update-baseline")
        write_files(tmp_path, {"b.md": ticket("Two", "broken", "b")})
        revised, third = run(
            app.url, "a.md", "b.md", "c.md", *known, "--shard", "2/2", "--revise", "out", out="next"
        )

    assert (waiting.returncode, first["verdict"]) == (3, "incomplete")
    assert (done.returncode, second["verdict"]) == (0, "fail"), done.stderr
    assert [one["run_id"] for one in second["tickets"]] == [one["run_id"] for one in first["tickets"]]
    assert max(crowds) == 1
    assert revised.returncode == 0, revised.stderr
    assert [(test["ticket"], test["verdict"]) for test in third["tests"]] == [("b", "fail"), ("b", "pass")]
    assert "## In the baseline" in summary_in(tmp_path / "next/b")


def test_a_single_tickets_tests_are_shared_among_shards_and_workers(tmp_path, run):
    write_files(tmp_path, {"a.md": ticket("One", "a", "broken", "c")})

    with application() as app:
        done, report = run(app.url, "a.md", "--approve", "all", "--shard", "1/2", "--workers", "2")

    assert done.returncode == 0, done.stdout + done.stderr
    assert sorted(request.path for request in app.requests) == ["/a", "/c"]
    assert [one["coverage"] for one in report["requirements"]] == ["checked", "checked"]
    assert summary_in(tmp_path / "out").startswith("# QA-GPT: pass")


def test_a_suite_is_shared_among_shards_and_has_a_baseline(tmp_path):
    cases = [
        {"tc_id": name, "url": f"/{name}", "steps": [{"action": "expect_text", "target": name}]}
        for name in ("one", "two", "broken")
    ]
    write_files(tmp_path, {"suite.json": json.dumps({"req_id": "R-1", "testcases": cases})})
    write_files(tmp_path, {"known.json": '{"tests": {"R-1::broken": "failing"}}'})

    with application() as app:
        options = ["--out", "out", "--base-url", app.url, "--timeout", "2", "--baseline", "known.json"]
        empty = qagpt("suite", "suite.json", *options, "--shard", "4/4", cwd=tmp_path)
        done = qagpt("suite", "suite.json", *options, "--shard", "1/2", cwd=tmp_path)

    assert (empty.returncode, done.returncode) == (0, 0), empty.stderr + done.stdout + done.stderr
    verdicts = {test["tc_id"]: test["verdict"] for test in report_in(tmp_path / "out")["tests"]}
    assert verdicts == {"one": "pass", "broken": "fail"}
    assert "Baseline: 1 known, 0 new." in summary_in(tmp_path / "out")

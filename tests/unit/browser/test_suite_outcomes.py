"""What is made of a suite's run. These reach no step, so fields are told by their names."""

import pytest

from qagpt.execution.job import Job, JobResult
from qagpt.execution.progress import Progress
from qagpt.execution.suites import run_suite
from qagpt.notation.suites.plan_hash import whole_hash
from qagpt.results import CaseResult, run_verdict
from qagpt.target import AllowList, Target
from tests.support.suites import case, planned


def outcome(plan, **variables):
    target = Target(base_url="http://shop.test", allowed=AllowList(urls=["http://shop.test"]))
    job = Job(suite=plan.model_dump_json(), target=target, variables=variables)
    return run_suite(job, Progress(), lambda *_: JobResult(tests=[CaseResult(tc_id="", verdict="pass")]))


@pytest.mark.parametrize(
    "written",
    [
        case("T", "Password | fill | Hunter44-{{unique}}"),
        case("T", "Password | fill | {{key}}", data=[{"key": "Hunter44-{{unique}}"}]),
        case("T", "Password (min 8 characters) | fill | Hunter44"),
        case("T", "Passwort | fill | Hunter44"),
        case("T", "Salasana | fill | {{password}}", data=[{"password": "Hunter44"}]),
        case("T", "Password | fill | Hunter44\nRepeat | fill | Hunter44\nHunter44 | expect_no_text"),
        case("T", "Go", url="http://ann:Hunter44@shop.test/"),
        case("T", "{{site}} | open", data=[{"site": "http://ann:Hunter44@shop.test/"}]),
    ],
)
def test_a_password_becomes_a_variable(written):
    made = outcome(planned(written))
    assert "Hunter44" not in made.model_dump_json()
    assert made.variables == ["PASSWORD"]


def test_a_variables_value_is_not_looked_for_in_the_suites_own_texts():
    steps = "Username | fill | admin\nPassword | fill | {{password}}\n{{team}}\nblue-1 | expect_text"
    made = outcome(planned(case("T", steps, url="/admin/")), PASSWORD="admin", TEAM="blue-1")
    code = made.generated["tests/test_req_1.py"]
    assert all(text in code for text in ('goto("/admin/")', '_field, "admin")', '"blue-1"'))


def test_a_case_that_checks_nothing_leaves_the_run_incomplete():
    tests = outcome(planned(case("BARE", "Go"), case("CHECKED", "Go\nDone | expect_text"))).tests
    assert [(test.verdict, test.proof) for test in tests] == [("pass", "unproven"), ("pass", "not_run")]
    assert run_verdict(tests) == "incomplete"


def test_the_hashes_of_slices_add_up_to_the_suites():
    plan = planned(*(case(f"T{number}", f"Password | fill | Hunter-{number}") for number in range(3)))
    parts = [outcome(plan.sliced(start, start + 2)).plan_sha256 for start in (0, 2)]
    assert whole_hash(parts) == outcome(plan).plan_sha256
    assert whole_hash([""]) == whole_hash([]) == ""

import pytest

from benchmarks.evaluation import HERE, TRIALS, Outcome, Trial, table
from qagpt.notation.parsed_ticket import parse_ticket


def failure(requirement, cause):
    return {"verdict": "fail", "requirements": [requirement], "rca": {"class": cause}}


@pytest.mark.parametrize(
    ("unmet", "result", "right"),
    [
        ("", {"verdict": "pass"}, True),
        ("", {"verdict": "incomplete"}, False),
        ("", {}, False),
        ("FR-004", {"verdict": "pass", "tests": []}, False),
        ("FR-004", {"tests": [failure("FR-004", "assertion_mismatch")]}, True),
        ("FR-004", {"tests": [failure("FR-004", "test_defect")]}, False),
        ("FR-004", {"tests": [failure("FR-001", "assertion_mismatch")]}, False),
    ],
)
def test_a_verdict_is_right_only_for_the_right_reason(unmet, result, right):
    assert Outcome(Trial("ticket", unmet=unmet), result).is_right is right


def test_the_table_counts_loops_and_a_failed_pipeline():
    versions = [
        {"kind": "spec", "number": 1, "result": "FAIL"},
        {"kind": "spec", "number": 2, "result": "PASS"},
        {"kind": "code", "number": 1, "result": "PASS"},
    ]
    usage = {"calls": 14, "input_tokens": 3000, "output_tokens": 200, "cost_usd": 0.5}
    looped = Outcome(Trial("a"), {"verdict": "pass", "versions": versions, "usage": usage})

    rows = table([looped, Outcome(Trial("b"), {})]).splitlines()

    assert rows[2] == "| a | pass | 1/1 | 0/1 | 1/5 | 1 | 14 | 3,000 | 200 | $0.50 |"
    assert rows[4] == "| all |  | 1/2 | 0/2 | 1/10 | 1 | 14 | 3,000 | 200 | unknown |"


@pytest.mark.parametrize("trial", TRIALS, ids=lambda trial: trial.name)
def test_each_ticket_is_four_criteria_of_prose(trial):
    ticket = parse_ticket((HERE / "tickets" / f"{trial.name}.md").read_text(encoding="utf-8"))

    assert (len(ticket.criteria), list(ticket.examples)) == (4, [])

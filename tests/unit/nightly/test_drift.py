import pytest

from qagpt.nightly.digest import digest_lines
from qagpt.nightly.drift import Seen, changes_of, seen_in
from qagpt.nightly.operations import changed_operations, changes_for
from qagpt.results import CaseResult, Evidence, Heal, RootCause
from qagpt.store.history import CaseHistory, Operations, Point

GREEN = CaseHistory(points=[Point(1, "pass", 100, 0)])


def kinds(past, seen, heals=()):
    points = [Point(0, *each, 0) if isinstance(each, tuple) else Point(0, each, 100, 0) for each in past]
    return [change.kind for change in changes_of("T", CaseHistory(points=points, heals=list(heals)), seen)]


def failure(cause, notes, step=""):
    rca = RootCause(cause=cause, confidence=1, notes=notes, evidence=Evidence(step=step))
    return seen_in(CaseResult(tc_id="T", verdict="fail", rca=rca))


@pytest.mark.parametrize(
    ("past", "state", "changes"),
    [
        ("pass", "pass", ""),
        ("pass", "fail", "failing"),
        ("fail", "fail", ""),
        ("fail", "pass", "recovered"),
        ("pass", "down", "down"),
        ("pass down", "down", ""),
        ("pass down", "pass", "up"),
        ("fail down", "fail", "up"),
        ("pass down", "fail", "failing up"),
        ("fail blocked", "pass", "unblocked recovered"),
        ("pass", "flaky", "flaky"),
        ("flaky pass pass", "flaky", ""),
        ("flaky" + " pass" * 7, "flaky", "flaky"),
        ("flaky", "pass", ""),
        ("pass", "unproven", "unproven"),
        ("pass", "not_run", "not_run"),
        ("not_run", "not_run", ""),
    ],
)
def test_only_a_change_of_state_is_told(past, state, changes):
    assert kinds(past.split(), Seen(state, 100)) == changes.split()


@pytest.mark.parametrize(
    ("past_ms", "now_ms", "is_told"),
    [
        ([1000, 900, 1100], 3500, True),
        ([1000, 900, 1100], 2900, False),
        ([10, 10, 10], 900, False),
        ([1000, 1000], 9000, False),
        ([1000, 900, 1100, 3500], 3600, False),
    ],
)
def test_markedly_slower_is_told_once(past_ms, now_ms, is_told):
    assert kinds([("pass", ms) for ms in past_ms], Seen("pass", now_ms)) == ["slower"] * is_told


def test_a_heal_is_told_once_and_fails_once_a_reviewer_has_rejected_it():
    test = CaseResult(
        tc_id="T", verdict="healed", heals=[Heal(old_locator="a", new_locator="b", confidence=1)]
    )
    seen = seen_in(test)

    assert (kinds(["pass"], seen), kinds(["healed"], seen, seen.heals)) == (["healed"], [])
    assert seen_in(test, rejected_heals=seen.heals).state == "fail"


def test_three_hundred_failures_are_as_many_items_as_they_have_causes():
    def told(seen_for):
        changes = ((n, change) for n in range(300) for change in changes_of("T", GREEN, seen_for(n)))
        return digest_lines([(f"S-{number}", change) for number, change in changes])

    def two_causes(n):
        step = f"GET /orders/{n}" if n else "GET /basket"
        return failure("assertion_mismatch", f"The status is 500, not 200: trace {n * 7919:08x}1", step)

    down = told(lambda n: failure("env_fault", f"GET /{n} failed. The application could not be reached."))
    _, many, one = told(two_causes)
    each_its_own = told(lambda n: failure("assertion_mismatch", f"It is {n}.\nNewly flaky:"))

    assert down == ["The application was down: 300 tests of 300 tickets."]
    assert " and 291 more: GET /orders/" in many
    assert one.startswith("- S-0 T: GET /basket")
    assert (len(each_its_own), each_its_own[-1]) == (17, "- And 285 more, in 285 tests of 285 tickets.")
    assert "\n" not in "".join(each_its_own)


def test_only_operations_that_a_ticket_calls_are_its_drift():
    before = Operations(details={"GET /o/{id}": ["query: a"], "GET /o/new": [], "DELETE /o/{id}": []})
    after = Operations(details={"GET /o/{id}": ["query: b"], "GET /o/new": [], "PUT /o": []})

    def told(*requests):
        return [
            each.detail for each in changes_for(list(requests), changed_operations(before, after), before)
        ]

    assert told("GET /o/7") == ["GET /o/{id}: it had query: a, and now has query: b"]
    assert told("DELETE /o/7") == ["DELETE /o/{id}: it was removed"]
    assert told("GET /o/new", "PUT /o") == []

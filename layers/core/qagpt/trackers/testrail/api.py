"""TestRail's API, version 2."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import AbstractContextManager
from dataclasses import dataclass
from typing import Any

from qagpt.case_ids import result_comment, testrail_case
from qagpt.errors import InputError, QaGptError
from qagpt.results import CaseResult, Report
from qagpt.trackers.client import Access, Client, Patience, connected

# The whole call is a query string, so further parameters follow an ampersand.
API = "/index.php?/api/v2"
PAGE_SIZE = 250
MOST_CASES = 50_000
RESULTS_PER_CALL = 250
COMMENT_LINES = 50
# TestRail Cloud counts requests by the minute.
PATIENCE = Patience(waits=4, seconds=65)
PASSED, BLOCKED, RETEST, FAILED = 1, 2, 4, 5
GRAVEST_FIRST = (FAILED, BLOCKED, RETEST, PASSED)


@dataclass(frozen=True)
class Published:
    # Empty when no test belongs to a case of the project, and so no run was made.
    url: str
    cases: int
    # The ids that tests name and the project doesn't have.
    unknown: list[int]


def cases_of(access: Access, project_id: int, suite_id: int = 0, section_id: int = 0) -> list[dict[str, Any]]:
    with _connected(access) as client:
        return list(_cases(client, project_id, suite_id, section_id))


def publish(
    access: Access, project_id: int, suite_id: int, name: str, reports: Iterable[Report]
) -> Published:
    """A new run, with one result for each case."""
    outcomes = defaultdict(list)
    for report in reports:
        for test in report.tests:
            if case_id := testrail_case(report, test):
                line = f"{test.tc_id}: {result_comment(test)}"
                outcomes[case_id].append((_status(test), test.duration_ms, " ".join(line.split())))
    if not outcomes:
        return Published("", 0, [])
    with _connected(access) as client:
        # One id that it doesn't have, as of a deleted case, makes TestRail refuse them all.
        known = sorted(outcomes.keys() & {case["id"] for case in _cases(client, project_id, suite_id, 0)})
        unknown = sorted(outcomes.keys() - set(known))
        if not known:
            return Published("", 0, unknown)
        suite = {"suite_id": suite_id} if suite_id else {}
        body = {"name": name[:250], "include_all": False, "case_ids": known, **suite}
        run = client.json("POST", f"{API}/add_run/{project_id}", body)
        results = [_result(case_id, outcomes[case_id]) for case_id in known]
        for start in range(0, len(results), RESULTS_PER_CALL):
            batch = {"results": results[start : start + RESULTS_PER_CALL]}
            client.send("POST", f"{API}/add_results_for_cases/{run['id']}", batch)
    return Published(str(run["url"]), len(known), unknown)


def _connected(access: Access) -> AbstractContextManager[Client]:
    if not (access.email and access.api_url):
        raise InputError("TestRail's address or user is not set.", "Set TESTRAIL_API_URL and TESTRAIL_EMAIL.")
    return connected(access, {"Authorization": access.basic, "Content-Type": "application/json"}, PATIENCE)


def _cases(client: Client, project_id: int, suite_id: int, section_id: int) -> Iterator[dict[str, Any]]:
    filters = "".join(f"&{k}={v}" for k, v in {"suite_id": suite_id, "section_id": section_id}.items() if v)
    offset = 0
    while offset < MOST_CASES:
        page = client.json("GET", f"{API}/get_cases/{project_id}{filters}&limit={PAGE_SIZE}&offset={offset}")
        # Before version 6.7 the answer is a plain list of all the cases.
        cases = page if isinstance(page, list) else page["cases"]
        yield from (case for case in cases if not case.get("is_deleted"))
        if isinstance(page, list) or not (cases and page["_links"]["next"]):
            return
        offset += len(cases)
    raise QaGptError(
        f"The project has more than the limit of {MOST_CASES:,} cases. Name a suite or a section."
    )


def _status(test: CaseResult) -> int:
    """Only a pass that means something is Passed."""
    if test.verdict in ("fail", "error"):
        return BLOCKED if test.rca and test.rca.cause == "env_fault" else FAILED
    return PASSED if test.verdict in ("pass", "healed") and not test.lacks_proof else RETEST


def _result(case_id: int, outcomes: list[tuple[int, int, str]]) -> dict[str, object]:
    ranked = sorted(outcomes, key=lambda outcome: GRAVEST_FIRST.index(outcome[0]))
    return {
        "case_id": case_id,
        "status_id": ranked[0][0],
        # It refuses "0s".
        "elapsed": f"{max(1, round(sum(ms for _, ms, _ in ranked) / 1000))}s",
        # Indented lines are code to TestRail's Markdown, and so stay text.
        "comment": "\n".join(f"    {line}" for *_, line in ranked[:COMMENT_LINES]),
    }

"""How each requirement stands once its tests have run."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from typing import Literal

from qagpt.results import CaseResult, Report, RequirementCoverage

Standing = Literal["proven", "not_proven", "failed", "partial", "none"]
STANDINGS: dict[Standing, str] = {
    "proven": "proven",
    "not_proven": "checked but not proven",
    "failed": "failed",
    "partial": "partly checked",
    "none": "not checked",
}


def has_run(test: CaseResult) -> bool:
    return test.verdict not in ("not_run", "not_automated")


def in_reading_order(name: str) -> list[str | int]:
    """A sort key that puts C2 before C10."""
    return [int(part) if at % 2 else part for at, part in enumerate(re.split(r"(\d{1,18})", name))]


def by_requirement(tests: Iterable[CaseResult]) -> dict[str, list[CaseResult]]:
    grouped = defaultdict(list)
    for test in tests:
        for name in dict.fromkeys(test.requirements):
            grouped[name].append(test)
    return dict(grouped)


def covered_by(
    tests: Sequence[CaseResult], as_written: Sequence[RequirementCoverage] = ()
) -> list[RequirementCoverage]:
    """`as_written` is what the documents promise. A test that did not run keeps no promise."""
    grouped, known = by_requirement(tests), {each.id: each for each in as_written}
    for name in sorted(grouped.keys() - known.keys(), key=in_reading_order):
        known[name] = RequirementCoverage(id=name, coverage="checked")
    return [_as_run(requirement, grouped.get(name, [])) for name, requirement in known.items()]


def standing(requirement: RequirementCoverage, tests: Sequence[CaseResult]) -> Standing:
    """A failure says more than a gap does, and a gap more than proof of the rest."""
    if any(test.verdict in ("fail", "error") for test in tests):
        return "failed"
    if requirement.coverage != "checked":
        return requirement.coverage
    return "proven" if all(test.proof == "proven" for test in tests) else "not_proven"


def tally(report: Report) -> str:
    """A sentence, or nothing when the tests name no requirement."""
    tests = by_requirement(report.tests)
    counts = Counter(standing(each, tests.get(each.id, [])) for each in report.requirements)
    parts = ", ".join(f"{counts[each]} {words}" for each, words in STANDINGS.items() if counts[each])
    return parts and f"Requirements: {parts}."


def _as_run(requirement: RequirementCoverage, tests: list[CaseResult]) -> RequirementCoverage:
    idle = [test for test in tests if not has_run(test)]
    if len(idle) == len(tests):
        gaps = requirement.gaps if requirement.coverage == "none" else [test.reason for test in idle]
        return requirement.model_copy(update={"coverage": "none", "gaps": _distinct(gaps)})
    gaps = [] if requirement.coverage == "none" else requirement.gaps
    gaps = _distinct([*gaps, *(untested(test.tc_id) for test in idle)])
    return requirement.model_copy(update={"coverage": "partial" if gaps else "checked", "gaps": gaps})


def untested(case: str) -> str:
    return f"Nothing checks the case {case}."


def _distinct(sentences: list[str]) -> list[str]:
    return list(dict.fromkeys(filter(None, sentences)))

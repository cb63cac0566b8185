"""The matrix from each requirement to its cases, scenarios and tests."""

from collections import defaultdict
from dataclasses import dataclass

from qagpt.documents.kinds import Files, Kind
from qagpt.documents.parsing import Documents


@dataclass(frozen=True)
class TraceRow:
    """One requirement with one of its cases. Whatever is missing along the way is empty."""

    requirement: str
    text: str
    case: str
    title: str
    scenario: str
    tests: tuple[str, ...]


def trace(approved: dict[Kind, Files]) -> list[TraceRow]:
    documents = Documents(approved)
    requirements = {each.id: each.text for each in documents.spec.requirements} if documents.spec else {}
    titles = {case.id: case.title for case in documents.strategy.cases} if documents.strategy else {}
    scenarios = {each.tc_id: each.name for each in documents.scenarios or () if each.tc_id}
    tests = defaultdict(list)
    for test in documents.code.tests if documents.code else ():
        tests[test.tc_id].append(test.node_id)
    tests.pop("", None)
    cases = cases_by_requirement(documents)
    return [
        TraceRow(
            requirement,
            requirements.get(requirement, ""),
            case,
            titles.get(case, scenarios.get(case, "")),
            scenarios.get(case, ""),
            tuple(tests.get(case, ())),
        )
        for requirement in {**requirements, **cases}
        for case in cases.get(requirement, [""])
    ]


def cases_by_requirement(documents: Documents) -> dict[str, list[str]]:
    """The earliest document that names a case's requirements decides them."""
    claims = [
        *((case.id, case.requirements) for case in (documents.strategy.cases if documents.strategy else ())),
        *((scenario.tc_id, scenario.requirements) for scenario in documents.scenarios or ()),
        *((test.tc_id, test.requirements) for test in (documents.code.tests if documents.code else ())),
    ]
    covered: dict[str, tuple[str, ...]] = {}
    for case, requirements in claims:
        if case:
            covered[case] = covered.get(case) or requirements
    cases = defaultdict(list)
    for case, requirements in covered.items():
        for requirement in requirements or ("",):
            cases[requirement].append(case)
    return cases

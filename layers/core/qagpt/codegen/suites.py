"""A suite as pytest. Its cases become examples, which compile as a ticket's do."""

import hashlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import groupby
from urllib.parse import urljoin

from qagpt.addresses import CREDENTIALS
from qagpt.codegen.cases import VERDICTS, Case, Scenarios, Walk
from qagpt.codegen.layout import lay_out
from qagpt.codegen.naming import short_name
from qagpt.codegen.project import Project, compile_cases
from qagpt.codegen.tidy import tidy
from qagpt.documents.kinds import Files
from qagpt.notation.suites import plan
from qagpt.notation.variables import unused
from qagpt.runtime.verbs import STEP_COMMENT
from qagpt.target import Target

HEADER = "Generated from the suite"
UPLOADS = "uploads"
RUN_FILE = "tests/test_suite.py"


@dataclass(frozen=True)
class SuiteCode:
    files: Files
    # For each of the suite's cases, in order.
    node_ids: list[str]

    @property
    def step_indexes(self) -> dict[int, int]:
        """For the line of each step's statement in the code to run, which of its test's steps that is."""
        indexes, at = {}, 0
        for number, line in enumerate(self.files[RUN_FILE].split("\n"), 1):
            if line.startswith("def "):
                at = 0
            elif line.lstrip().startswith(STEP_COMMENT):
                indexes[number + 1], at = at, at + 1
        return indexes


def code_to_run(suite: plan.Suite, target: Target, timeout_ms: int) -> SuiteCode:
    """Every element is found by name. Memory goes by node id, which here follows from the case's ids."""
    cases = [
        replace(case, row_ids=tuple(map(_lasting, case.row_ids)))
        for case in _cases(suite, [Walk()] * len(suite.cases))
    ]
    project = _compile(suite.model_copy(update={"folder": "tests"}), cases, target, timeout_ms)
    names = {case.id: f"test_{_lasting(f'{case.requirements[0]} {case.id}')}" for case in cases}
    return _code(project, project.support, {RUN_FILE: names})


def code_to_keep(suite: plan.Suite, target: Target, timeout_ms: int, walks: Sequence[Walk]) -> SuiteCode:
    """With the plain locators that the cases' walks have checked against the page."""
    project = _compile(suite, _cases(suite, walks), target, timeout_ms)
    names: dict[str, str] = {}
    taken: set[str] = set()
    for tc_id in project.tests:
        names[tc_id] = unused(f"test_{short_name(tc_id, 'case')}", taken)
        taken.add(names[tc_id])
    sizes = {tc_id: test.length for tc_id, test in project.tests.items()}
    layout = lay_out(names, sizes, f"{suite.folder}/test_{short_name(suite.req_id, 'suite')}", {})
    code = _code(project, {"tests/__init__.py": ""} | project.support, layout)
    return replace(code, files=tidy(code.files))


def _compile(suite: plan.Suite, cases: list[Case], target: Target, timeout_ms: int) -> Project:
    default_url = "" if target.base_url else _first_url(suite)
    scenarios = Scenarios(
        suite.req_id,
        cases,
        declared={name.lower() for name in suite.variables},
        default_url=default_url,
        api_url=CREDENTIALS.sub("", target.api_url) or default_url,
        timeout_ms=timeout_ms,
        uploads=UPLOADS,
    )
    is_saved = target.sign_in and target.sign_in.browser_state
    if not (is_saved or any(case.sign_in or case.given for case in suite.cases)):
        target = target.model_copy(update={"sign_in": None})
    return compile_cases(scenarios, target, suite.folder)


def _code(project: Project, support: Files, layout: Mapping[str, dict[str, str]]) -> SuiteCode:
    summary = f"{HEADER} {project.scenarios.feature}."
    modules = {path: project.module(names, summary) for path, names in layout.items()}
    tests = {case: f"{path}::{name}" for path, names in layout.items() for case, name in names.items()}
    node_ids = [
        f"{tests[case.id]}[chromium{row and f'-{row}'}]"
        for case in project.scenarios.cases
        for row in case.row_ids or [""]
    ]
    return SuiteCode(support | modules, node_ids)


def _cases(suite: plan.Suite, walks: Sequence[Walk]) -> list[Case]:
    groups = groupby(zip(suite.cases, walks, strict=True), key=lambda pair: pair[0].tc_id)
    return [_case(*zip(*rows, strict=True)) for _, rows in groups]


def _case(rows: Sequence[plan.Case], walks: Sequence[Walk]) -> Case:
    first, last = rows[0], rows[0].steps[-1]
    return Case(
        first.tc_id,
        first.title or (f"shows {last.target}" if last.action == "expect_text" else str(last)),
        (first.req_id,),
        plan.example_of(rows),
        signed_out=not first.sign_in,
        row_ids=tuple(row.row_id for row in rows if row.row_id is not None),
        walk=_agreed(walks),
    )


def _agreed(walks: Sequence[Walk]) -> Walk:
    """Where the rows of a case needed different locators, only the name serves them all."""
    steps = dict(walks[0].steps)
    for at, (route, found) in (step for walk in walks[1:] for step in walk.steps.items()):
        first_route, first = steps.setdefault(at, (route, found))
        steps[at] = first_route, first if first.code == found.code else replace(first, code="")
    return Walk(max((walk.verdict for walk in walks), key=VERDICTS.index), steps)


def _first_url(suite: plan.Suite) -> str:
    case = suite.cases[0]
    return urljoin(CREDENTIALS.sub("", case.with_data([*case.opening, *case.steps][0].target)), "/")


def _lasting(text: str) -> str:
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()[:12]

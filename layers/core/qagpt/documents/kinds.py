"""The five documents, in pipeline order."""

from enum import StrEnum

# A document is one or more text files, by relative POSIX path.
Files = dict[str, str]


class Kind(StrEnum):
    """A document's kind, which is also the name of its gate."""

    SPEC = "spec"
    STRATEGY = "strategy"
    TEST_CASES = "test_cases"
    CODE_PLAN = "code_plan"
    CODE = "code"

    @property
    def label(self) -> str:
        return self.replace("_", " ")

    @property
    def earlier(self) -> list["Kind"]:
        kinds = list(Kind)
        return kinds[: kinds.index(self)]


SPEC_FILE = "spec.md"
STRATEGY_FILE = "strategy.md"
PLAN_FILE = "plan.md"

# The points that each judge gives out.
RUBRICS: dict[Kind, dict[str, int]] = {
    Kind.SPEC: {"completeness": 30, "testability": 30, "precision": 25, "risk_and_scope": 15},
    Kind.STRATEGY: {"coverage": 35, "case_quality": 30, "risk": 20, "effort_and_environment": 15},
    Kind.TEST_CASES: {"traceability": 35, "step_quality": 30, "coverage_and_tags": 20, "completeness": 15},
    Kind.CODE_PLAN: {"conventions": 30, "reuse": 25, "organisation": 20, "naming": 15, "feasibility": 10},
    Kind.CODE: {
        "scenario_coverage": 30,
        "assertions": 25,
        "correctness": 20,
        "plan_adherence": 15,
        "conventions": 10,
    },
}

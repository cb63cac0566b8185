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

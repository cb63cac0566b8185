"""The document under review, read for its summary: each criterion, beside what checks it."""

from dataclasses import dataclass
from functools import cached_property

from qagpt.documents.checking import Case, assertions_in, cases_of
from qagpt.documents.kinds import Kind
from qagpt.documents.parsing import Documents
from qagpt.documents.spec import Requirement
from qagpt.results import RequirementCoverage
from qagpt.stages.coverage import as_written
from qagpt.stages.work import Work
from qagpt.web.reading import Reading

SHOWN_CRITERIA = 60


@dataclass(frozen=True)
class CriterionRow:
    requirement: Requirement
    coverage: RequirementCoverage
    cases: list[Case]

    @property
    def examples(self) -> list[str]:
        return [block.text.rstrip() for block in self.requirement.blocks if block.is_example]


@dataclass(frozen=True)
class Draft:
    reading: Reading
    kind: Kind

    @property
    def work(self) -> Work:
        return self.reading.work

    @cached_property
    def documents(self) -> Documents:
        """This one, and those that were approved before it."""
        return Documents(self.work.approved_before(self.kind) | {self.kind: self.reading.files})

    @cached_property
    def coverage(self) -> list[RequirementCoverage]:
        return as_written(self.work, self.documents)

    @cached_property
    def criteria(self) -> list[CriterionRow]:
        """In the spec's order. Past the limit, the concerns still name every gap."""
        pairs = zip(cases_of(self.documents), self.coverage, strict=True)
        return [CriterionRow(each, coverage, cases) for (each, cases), coverage in pairs][:SHOWN_CRITERIA]

    def assertions(self, case: Case) -> list[str]:
        code = self.documents.code
        return [text for test in case.tests for text in assertions_in(test, code)] if code else []

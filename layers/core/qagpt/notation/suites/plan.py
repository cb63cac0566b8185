"""A suite, ready to run, whichever format it came in."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from qagpt.datamodel import DataModel
from qagpt.errors import InputError
from qagpt.limits import SUITE_CASES
from qagpt.notation.examples import DataTable, Example, Given, Row
from qagpt.notation.steps import StepLine
from qagpt.notation.variables import UNIQUE, fill, names_in


class Case(DataModel):
    """One run of a test case: a case with data has one for each row."""

    tc_id: str
    req_id: str
    title: str = ""
    row_id: str | None = None
    url: str = ""
    steps: list[StepLine]
    data: dict[str, str] = {}
    sign_in: bool = True
    # Whom it starts as, if not the profile's top level.
    role: str = ""
    given: list[Given] = []
    # A table's cell of that name, which may name flows.
    preconditions: str = ""
    # Where it was written, such as "row 7", for messages.
    place: str = ""
    line: int = 0

    @property
    def name(self) -> str:
        return self.tc_id + (f"[{self.row_id}]" if self.row_id else "")

    @property
    def opening(self) -> list[StepLine]:
        """The step that opens its `url`, or else the base URL, unless it starts by opening a page itself."""
        opens_itself = not self.url and self.steps[0].action == "open"
        return [] if opens_itself else [StepLine("open", self.url, line=self.line)]

    def with_data(self, text: str) -> str:
        return fill(text, self.data)

    def outside_names(self) -> Iterator[tuple[str, StepLine]]:
        """The variables that only the environment can give, each with a step that uses it."""
        known = {UNIQUE, *(name for each in self.given for name in each.provides)}
        for step in [*self.opening, *self.steps]:
            for text in (step.target, step.region) if step.binds else step.texts:
                yield from ((name, step) for name in names_in(self.with_data(text)) if name not in known)
            known.add(step.binds)


class Suite(DataModel):
    req_id: str
    file: str = ""
    meta: dict[str, Any] = {}
    cases: list[Case]
    # The files that its steps upload, in base64, so that the plan can run anywhere.
    uploads: dict[str, str] = {}
    # Where its generated tests go.
    folder: str = "tests"
    # How many cases of the whole suite come before this slice.
    start: int = 0

    @property
    def variables(self) -> set[str]:
        """The NAME of each QAGPT_VAR_<NAME> that it needs."""
        return {name.upper() for case in self.cases for name, _ in case.outside_names()}

    def sliced(self, start: int, stop: int) -> "Suite":
        """Each slice generates page objects of its own, so it gets a folder of its own."""
        cases = self.cases[start:stop]
        folder = self.folder if len(cases) == len(self.cases) else f"{self.folder}/from_case_{start + 1}"
        return self.model_copy(update={"cases": cases, "folder": folder, "start": start})

    def refusal(self, case: Case, step: StepLine, problem: str, remedy: str) -> InputError:
        return InputError(f"{case.place}: {problem}", remedy, file=self.file, line=step.line or None)


def example_of(rows: Sequence[Case]) -> Example:
    """The runs of one test case, as a ticket would give them."""
    first = rows[0]
    columns = tuple(dict.fromkeys(name for row in rows for name in row.data))
    # A row that lacks a column leaves it to the environment.
    cells = (tuple(row.data.get(name, "{{" + name + "}}") for name in columns) for row in rows)
    table = DataTable(0, columns, tuple(Row(0, each) for each in cells)) if columns else None
    return Example((*first.opening, *first.steps), table, role=first.role, given=tuple(first.given))


def refuse_if_too_many(cases: int, file: str) -> None:
    if cases > SUITE_CASES:
        problem = f"the suite has more than the limit of {SUITE_CASES:,} cases."
        raise InputError(problem, "Split it into smaller ones.", file=file)


@contextmanager
def written_at(place: str, file: str, line: int | None = None) -> Iterator[None]:
    """Says where in the suite an error was met."""
    try:
        yield
    except InputError as error:
        problem = f"{place}: {error.problem}"
        raise InputError(problem, error.remedy, file=file, line=line or error.line) from None

"""A strategy has its sections, and a table of well-formed cases that differ from each other."""

from collections.abc import Iterator

from qagpt.documents.checks.rule import Basis, Rule
from qagpt.documents.checks.sections import check_sections
from qagpt.documents.findings import Finding
from qagpt.documents.ids import CASE_ID
from qagpt.documents.sections import line_of
from qagpt.documents.strategy import PRIORITIES, SECTIONS, TYPES, Case, Strategy

NO_CASES = Rule(
    "no-cases", "error", "Add a table with the columns ID, Title, Type, Priority, Requirement and Risk."
)
MALFORMED = Rule(
    "malformed-case",
    "error",
    f"A case has an id such as TC_LOGIN_001, a title, a type ({', '.join(TYPES)}), "
    "a priority (P0, P1 or P2) and a requirement's id.",
)
DUPLICATE = Rule("duplicate-case", "error", "Remove one, or give it its own id and say how it differs.")
TOO_MANY = Rule("too-many-cases", "warning", "Accept them all at the gate, or split the ticket.")


def check(strategy: Strategy, basis: Basis) -> Iterator[Finding]:
    yield from check_sections(strategy.file, strategy.sections, SECTIONS)
    cases, limit = strategy.cases, basis.context.max_cases
    if not cases:
        yield NO_CASES.at(strategy.file, line_of(strategy.sections, "Test Cases"), "There is no test case.")
    if len(cases) > limit:
        message = f"There are {len(cases)} cases, more than the usual limit of {limit}."
        yield TOO_MANY.at(strategy.file, cases[limit].line, message)
    for case in cases:
        for problem, sure in _problems(case):
            yield MALFORMED.at(strategy.file, case.line, f"{case.id or 'This case'} {problem}.", sure=sure)
    yield from _duplicates(strategy, basis)


def _problems(case: Case) -> Iterator[tuple[str, bool]]:
    if not CASE_ID.fullmatch(case.id):
        yield "is not a case id" if case.id else "has no id", True
    if not case.title:
        yield "has no title", True
    if case.type not in TYPES:
        yield f'has the unknown type "{case.type}"' if case.type else "has no type", not case.type
    if case.priority not in PRIORITIES:
        yield f'has the unknown priority "{case.priority}"' if case.priority else "has no priority", True
    if not case.requirements:
        yield "names no requirement", True


def _duplicates(strategy: Strategy, basis: Basis) -> Iterator[Finding]:
    by_id: dict[str, Case] = {}
    by_title: dict[str, Case] = {}
    for case in strategy.cases:
        if (first := by_id.setdefault(case.id, case)) is not case:
            yield DUPLICATE.at(strategy.file, case.line, f"{case.id} is already used on line {first.line}.")
        elif (first := by_title.setdefault(case.title.casefold().rstrip("."), case)) is not case:
            sure = basis.can_invent and first.requirements == case.requirements
            yield DUPLICATE.at(strategy.file, case.line, f"{case.id} has the title of {first.id}.", sure=sure)

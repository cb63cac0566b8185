"""The typed view of strategy.md."""

from dataclasses import dataclass

from qagpt.documents.ids import case_ids, requirement_ids
from qagpt.documents.kinds import STRATEGY_FILE
from qagpt.documents.markdown import Row, Sections, read_outline, table_rows, unrecognised

SECTIONS = {
    "Overview": "overview|summary|introduction",
    "Scope": "(test )?scope",
    "Test Types and Rationale": "test types?( and rationale)?",
    "Test Cases": "(test )?cases?( table| list| summary)?",
    "Priority Justification": "priority (justification|rationale)|priorities",
    "Coverage Matrix": "(requirements? )?(coverage|traceability)( matrix)?",
    "Environment": "(test )?environments?( requirements| and .*)?",
    "Effort": "(estimated )?effort( estimate| estimation)?",
}
TYPES = ("functional", "negative", "security", "performance", "integration", "regression")
PRIORITIES = ("P0", "P1", "P2")

_REQUIREMENTS = r"(requirement|req|fr)s?( ids?)?|covers"
_CASE_COLUMNS = {
    "id": r"((test )?case |test |tc[ _]?)?id",
    "title": r"(test |case )?(title|name)|description",
    "type": r"(test )?type",
    "priority": "priority",
    "requirements": _REQUIREMENTS,
}
_MATRIX_COLUMNS = {"requirements": _REQUIREMENTS, "cases": r"(test )?(case|test)s?( ids?)?|covered by"}


@dataclass(frozen=True)
class Case:
    id: str
    title: str
    type: str
    priority: str
    requirements: tuple[str, ...]
    line: int


@dataclass(frozen=True)
class Coverage:
    requirement: str
    cases: tuple[str, ...]
    line: int


@dataclass(frozen=True)
class Strategy:
    file: str
    cases: list[Case]
    matrix: list[Coverage]
    sections: Sections


def parse_strategy(text: str, file: str = STRATEGY_FILE) -> Strategy:
    outline = read_outline(text, file, "strategy")
    sections = outline.sections(SECTIONS)
    listing = sections["Test Cases"].blocks if "Test Cases" in sections else outline.blocks
    cases = [_case(row) for row in table_rows(listing, _CASE_COLUMNS, {"id", "title"})]
    if not sections and not cases:
        raise unrecognised("strategy", SECTIONS, file)
    matrix = [
        Coverage(requirement, case_ids(row.cells["cases"]), row.line)
        for row in table_rows(sections["Coverage Matrix"].blocks, _MATRIX_COLUMNS, set(_MATRIX_COLUMNS))
        for requirement in requirement_ids(row.cells["requirements"])[:1]
    ]
    return Strategy(file, cases, matrix, sections)


def _case(row: Row) -> Case:
    cells = row.cells
    return Case(
        id=cells["id"].upper(),
        title=cells["title"],
        type=cells["type"].lower(),
        priority=cells["priority"].upper().partition(" ")[0],
        requirements=requirement_ids(cells["requirements"]),
        line=row.line,
    )

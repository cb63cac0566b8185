"""Suites written as a table, with a case in each row, or one of its steps."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import islice
from pathlib import PurePath

from qagpt.errors import InputError
from qagpt.limits import SUITE_BYTES
from qagpt.notation.steps import StepLine
from qagpt.notation.suites.cells import steps_in
from qagpt.notation.suites.columns import Columns, columns_in, headings_of
from qagpt.notation.suites.plan import Case, Suite, refuse_if_too_many, written_at

SEPARATORS = ",;\t|"
HEADER_WITHIN_ROWS = 50
LOOKS_LIKE_ID = re.compile(r"\S*\d\S*")
_CONTENT = ("URL", "STEPS", "EXPECTED", "STEP_LIST")

csv.field_size_limit(SUITE_BYTES)


@dataclass(frozen=True)
class Row:
    cells: list[str]
    place: str
    line: int
    # Whether each line of a cell is a line of the file.
    spans_lines: bool = False
    # Why a cell can't be read as text, by its index.
    unreadable: dict[int, str] = field(default_factory=dict)


@dataclass(frozen=True)
class _Entry:
    """A row, with its cells by what they hold."""

    row: Row
    cells: dict[str, str]
    # The lines of its cell of steps.
    lines: range

    def __getitem__(self, name: str) -> str:
        return self.cells.get(name, "").strip()

    @property
    def number(self) -> int | None:
        found = re.fullmatch(r"\D{0,6}(\d{1,6})(\.0?)?", self["NUMBER"])
        return int(found[1]) if found else None


def csv_rows(text: str, file: str) -> Iterator[Row]:
    def header_cells(separator: str) -> int:
        with suppress(csv.Error):
            rows = csv.reader(islice(io.StringIO(text), HEADER_WITHIN_ROWS), delimiter=separator)
            return max((len(columns_in(cells).places) for cells in rows), default=0)
        return 0

    separator = max(SEPARATORS, key=header_cells)
    reader = csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True, strict=True)
    line = 1
    try:
        for number, cells in enumerate(reader, 1):
            yield Row(cells, f"row {number}", line, spans_lines=True)
            line = reader.line_num + 1
    except csv.Error as error:
        remedy = 'Put quotes around the whole cell, and double each quote inside it ("").'
        raise InputError(f"this row can't be read as CSV ({error}).", remedy, file=file, line=line) from None


def plan_tables(tables: Iterable[Iterable[Row]], file: str) -> Suite:
    cases: list[Case] = []
    nearest = columns_in([])
    for table in tables:
        rows = (row for row in table if row.unreadable or any(cell.strip() for cell in row.cells))
        near_miss = None
        for header in islice(rows, HEADER_WITHIN_ROWS):
            columns = columns_in(header.cells)
            nearest = min(nearest, columns, key=lambda each: len(each.missing))
            if not columns.missing:
                columns.refuse_repeats(file, header.line)
                for entries in _grouped(_entries(columns, rows, file), columns):
                    cases.append(_case(entries, columns, file))
                    refuse_if_too_many(len(cases), file)
                break
            near_miss = near_miss or (header if columns.is_nearly_header else None)
        else:
            if near_miss:
                with written_at(near_miss.place, file, near_miss.line):
                    columns_in(near_miss.cells).refuse_if_incomplete(file)
    nearest.refuse_if_incomplete(file)
    if all(re.fullmatch(r"\d+\.0", case.tc_id) for case in cases):
        # Some exporters write every number as a decimal.
        for case in cases:
            case.tc_id, case.req_id = case.tc_id.removesuffix(".0"), case.req_id.removesuffix(".0")
    req_ids = {case.req_id for case in cases}
    req_id = req_ids.pop() if len(req_ids) == 1 else PurePath(file).stem
    return Suite(req_id=req_id, file=file, cases=_numbered(cases))


def _entries(columns: Columns, rows: Iterator[Row], file: str) -> Iterator[_Entry | None]:
    """None for a heading between the cases, or a footer."""
    width = max(at for at, name in enumerate(columns.headings, 1) if name)
    named = [columns.headings[index] for index in columns.places.values()]
    for row in rows:
        cells = {name: "".join(row.cells[index : index + 1]) for name, index in columns.places.items()}
        if headings_of(list(cells.values())) == named:
            continue
        column = next(name for name in ("STEPS", "EACH_STEP", "STEP_LIST") if name in cells)
        if "EACH_STEP" in cells and (
            column != "STEPS" or (cells["EACH_STEP"] + cells.get("EACH_EXPECTED", "")).strip()
        ):
            column = "EACH_STEP"
            cells |= {"STEPS": cells["EACH_STEP"], "EXPECTED": _each_expected(cells)}
        elif cells.get("EACH_EXPECTED", "").strip():
            cells["EXPECTED"] = cells["EACH_EXPECTED"]
        cells.setdefault("STEPS", "")
        if _is_note(row, cells):
            yield None
            continue
        with written_at(row.place, file, row.line):
            _refuse_misread(row, columns.places, width, columns.places[column])
        first = row.line + row.spans_lines * "".join(row.cells[: columns.places[column]]).count("\n")
        yield _Entry(row, cells, range(first, first + 1 + row.spans_lines * cells["STEPS"].count("\n")))


def _each_expected(cells: dict[str, str]) -> str:
    return cells.get("EACH_EXPECTED", "") if "EACH_EXPECTED" in cells else cells.get("EXPECTED", "")


def _is_note(row: Row, cells: dict[str, str]) -> bool:
    is_bare = not any(cells.get(name, "").strip() for name in _CONTENT)
    is_merged = len({text for name, text in cells.items() if name in ("REQ_ID", *_CONTENT)}) == 1
    has_id = LOOKS_LIKE_ID.fullmatch(cells.get("REQ_ID", "").strip())
    return not row.unreadable and (not has_id if is_bare else is_merged and "REQ_ID" in cells)


def _refuse_misread(row: Row, places: dict[str, int], width: int, steps_at: int) -> None:
    for name, index in places.items():
        if index in row.unreadable:
            remedy = "Format the cell as Text, and type it as the page shows it."
            raise InputError(f"{name.removeprefix('EACH_')} is {row.unreadable[index]}.", remedy)
    if row.spans_lines and any(cell.strip() for cell in row.cells[width:]):
        raise InputError(
            "it has more cells than the header.", "Put quotes around a cell that holds the separator."
        )
    if row.spans_lines and len(row.cells) <= min(steps_at, places.get("EXPECTED", steps_at)):
        raise InputError("it has fewer cells than the header.", "Put quotes around a cell of several lines.")


def _grouped(entries: Iterator[_Entry | None], columns: Columns) -> Iterator[list[_Entry]]:
    group: list[_Entry] = []
    for entry in entries:
        if group and not (entry and _continues(entry, group, columns)):
            yield group
            group = []
        group += [entry] if entry else []
    yield from [group] if group else []


def _continues(entry: _Entry, group: list[_Entry], columns: Columns) -> bool:
    """Whether the row is a further step of the case above it."""
    first, last = group[0], group[-1]
    if entry["REQ_ID"] not in ("", first["REQ_ID"]):
        return False
    if entry.number is not None and last.number is not None:
        return entry.number > last.number
    if entry["TITLE"] not in ("", first["TITLE"]):
        return False
    if not entry["REQ_ID"] or not columns.has_requirement_ids:
        return True
    # Cases may share their requirement, and even their title, but then each is more than one step.
    is_one_step = "\n" not in entry["STEPS"] + last["STEPS"]
    return is_one_step and bool(first["TITLE"]) and bool(entry["TITLE"] or not entry["URL"])


def _case(entries: list[_Entry], columns: Columns, file: str) -> Case:
    first, steps = entries[0], []
    url = first["URL"]
    for entry in entries:
        if entry["URL"] not in ("", url):
            url = entry["URL"]
            steps.append(StepLine("open", url, line=entry.row.line))
        steps += steps_in(entry.cells, entry.row.place, entry.lines, file, not columns.has_requirement_ids)
    tc_id = first["REQ_ID"] or ("" if columns.has_requirement_ids else first["TITLE"])
    with written_at(first.row.place, file, first.row.line):
        if not tc_id:
            raise InputError("REQ_ID is empty.", "Give the first row of every case its id.")
        if not steps:
            raise InputError("STEPS and EXPECTED are both empty.", "Fill one in, or remove the row.")
    references = [] if columns.has_requirement_ids else re.findall(r"[^\s,;]+", first["REFERENCES"])
    where = {"place": first.row.place, "line": first.row.line}
    req_id = next(iter(references), tc_id)
    return Case(tc_id=tc_id, req_id=req_id, title=first["TITLE"], url=first["URL"], steps=steps, **where)


def _numbered(cases: list[Case]) -> list[Case]:
    totals = Counter(case.tc_id for case in cases)
    numbers: Counter[str] = Counter()
    for case in cases:
        shared = case.tc_id
        while totals[shared] > 1 and case.tc_id in totals:
            numbers[shared] += 1
            case.tc_id = f"{shared}_{numbers[shared]}"
    return cases

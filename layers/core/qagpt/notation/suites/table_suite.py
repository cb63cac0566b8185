"""Suites written as a table, with one case in each row."""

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
from qagpt.notation.steps import StepLine, parse_step
from qagpt.notation.suites.json_suite import parse_json, plan_assertion
from qagpt.notation.suites.plan import Case, Suite, refuse_if_too_many, written_at

COLUMNS = {"reqid": "REQ_ID", "url": "URL", "steps": "STEPS", "expected": "EXPECTED"}
SEPARATORS = ",;\t|"
HEADER_WITHIN_ROWS = 50
LONGEST_HEADING = 20
LIST_MARKER = re.compile(r"\s*(\d+[.)]|[-*•])\s+")
STARTS_JSON = re.compile(r'\[\s*([{"“\]]|$)|\{\s*"')
LOOKS_LIKE_ID = re.compile(r"\S*\d\S*")


@dataclass(frozen=True)
class Row:
    cells: list[str]
    place: str
    line: int
    # Whether each line of a cell is a line of the file.
    spans_lines: bool = False
    # Why a cell can't be read as text, by its index.
    unreadable: dict[int, str] = field(default_factory=dict)


def csv_rows(text: str, file: str) -> Iterator[Row]:
    def header_cells(separator: str) -> int:
        with suppress(csv.Error):
            lines = islice(io.StringIO(text), HEADER_WITHIN_ROWS)
            return max((len(_columns(cells)) for cells in csv.reader(lines, delimiter=separator)), default=0)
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
    nearest: list[str] = []
    for table in tables:
        rows = (row for row in table if row.unreadable or any(cell.strip() for cell in row.cells))
        near_miss = None
        for header in islice(rows, HEADER_WITHIN_ROWS):
            nearest = max(nearest, header.cells, key=lambda cells: len(_columns(cells)))
            if len(_columns(header.cells)) == len(COLUMNS):
                for case in _cases(header, rows, file):
                    cases.append(case)
                    refuse_if_too_many(len(cases), file)
                break
            near_miss = near_miss or (header if _is_nearly_header(header.cells) else None)
        else:
            if near_miss:
                with written_at(near_miss.place, file, near_miss.line):
                    _refuse_missing_columns(near_miss.cells, file)
    _refuse_missing_columns(nearest, file)
    if all(re.fullmatch(r"\d+\.0", case.req_id) for case in cases):
        # Some exporters write every number as a decimal.
        for case in cases:
            case.tc_id = case.req_id = case.req_id.removesuffix(".0")
    req_ids = {case.req_id for case in cases}
    req_id = req_ids.pop() if len(req_ids) == 1 else PurePath(file).stem
    return Suite(req_id=req_id, file=file, cases=_numbered(cases))


def _heading(cell: str) -> str:
    return re.sub(r"[\W_]", "", cell.lower())


def _columns(cells: list[str]) -> dict[str, int]:
    return {COLUMNS[name]: index for index, name in enumerate(map(_heading, cells)) if name in COLUMNS}


def _is_nearly_header(cells: list[str]) -> bool:
    """Tells a sheet of cases that has a heading such as "Expected result" from a sheet of notes."""
    headings = [heading for heading in map(_heading, cells) if len(heading) <= LONGEST_HEADING]
    alike = {next((key for key in COLUMNS if key.rstrip("s") in heading), "") for heading in headings} - {""}
    return len(alike) >= len(COLUMNS) - 1 or {"steps", "expected"} <= alike


def _refuse_missing_columns(header: list[str], file: str) -> None:
    if missing := [name for name in COLUMNS.values() if name not in _columns(header)]:
        remedy = f"Start the table with a row of {', '.join(COLUMNS.values())}."
        raise InputError(f"the table has no column named {' or '.join(missing)}.", remedy, file=file)


def _cases(header: Row, rows: Iterator[Row], file: str) -> Iterator[Case]:
    columns = _columns(header.cells)
    headings = [_heading(cell) for cell in header.cells]
    if repeated := [name for key, name in COLUMNS.items() if headings.count(key) > 1]:
        raise InputError(f"two columns are named {repeated[0]}.", "Keep one.", file=file, line=header.line)
    if "title" in headings:
        columns["TITLE"] = headings.index("title")
    for row in rows:
        cells = {name: "".join(row.cells[index : index + 1]) for name, index in columns.items()}
        if len(_columns(row.cells)) == len(COLUMNS) or _is_note(row, cells):
            continue
        with written_at(row.place, file, row.line):
            _refuse_misread(row, columns, width=max(at for at, name in enumerate(headings, 1) if name))
        lines_before = sum(cell.count("\n") for cell in row.cells[: columns["STEPS"]])
        yield _case(row, cells, row.line + lines_before * row.spans_lines, file)


def _is_note(row: Row, cells: dict[str, str]) -> bool:
    """A heading between the cases, or a footer."""
    is_bare = not any(cells[name].strip() for name in ("URL", "STEPS", "EXPECTED"))
    is_merged = len({cells[name] for name in COLUMNS.values()}) == 1
    return not row.unreadable and (
        is_merged or (is_bare and not LOOKS_LIKE_ID.fullmatch(cells["REQ_ID"].strip()))
    )


def _refuse_misread(row: Row, columns: dict[str, int], width: int) -> None:
    for name, index in columns.items():
        if index in row.unreadable:
            remedy = "Format the cell as Text, and type it as the page shows it."
            raise InputError(f"{name} is {row.unreadable[index]}.", remedy)
    if row.spans_lines and any(cell.strip() for cell in row.cells[width:]):
        raise InputError(
            "it has more cells than the header.", "Put quotes around a cell that holds the separator."
        )
    if row.spans_lines and len(row.cells) <= min(columns["STEPS"], columns["EXPECTED"]):
        raise InputError("it has fewer cells than the header.", "Put quotes around a cell of several lines.")


def _case(row: Row, cells: dict[str, str], first_line: int, file: str) -> Case:
    steps = []
    written = [(at, text) for at, text in enumerate(cells["STEPS"].splitlines()) if text.strip()]
    is_list = all(LIST_MARKER.match(text) for _, text in written)
    for number, (at, text) in enumerate(written, 1):
        line = first_line + at * row.spans_lines
        with written_at(f"{row.place}, step {number}", file, line):
            steps.append(parse_step(LIST_MARKER.sub("", text, count=1) if is_list else text, file, line))
    with written_at(row.place, file, row.line):
        steps += _expectations(cells["EXPECTED"].strip(), row.line)
        req_id = cells["REQ_ID"].strip()
        if not req_id:
            raise InputError("REQ_ID is empty.", "Give every row its requirement's id.")
        if not steps:
            raise InputError("STEPS and EXPECTED are both empty.", "Fill one in, or remove the row.")
    title, url = cells.get("TITLE", "").strip(), cells["URL"].strip()
    return Case(
        tc_id=req_id, req_id=req_id, title=title, url=url, steps=steps, place=row.place, line=row.line
    )


def _expectations(expected: str, line: int) -> list[StepLine]:
    if not STARTS_JSON.match(expected):
        return [StepLine("expect_text", " ".join(expected.split()), line=line)] if expected else []
    with written_at("EXPECTED", ""):
        parsed = parse_json(expected)
        items = parsed if isinstance(parsed, list) else [parsed]
        written = [
            {"type": "expect_text", "target": item} if isinstance(item, str) else item for item in items
        ]
        return [plan_assertion(assertion, line) for assertion in written]


def _numbered(cases: list[Case]) -> list[Case]:
    totals = Counter(case.req_id for case in cases)
    numbers: Counter[str] = Counter()
    for case in cases:
        while totals[case.req_id] > 1 and case.tc_id in totals:
            numbers[case.req_id] += 1
            case.tc_id = f"{case.req_id}_{numbers[case.req_id]}"
    return cases

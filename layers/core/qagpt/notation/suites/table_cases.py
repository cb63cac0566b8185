"""The cases of a table as they are written: one in each row, or one of its steps."""

import csv
import io
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import islice

from qagpt.errors import InputError
from qagpt.limits import SUITE_BYTES
from qagpt.notation.suites.cells import plain_cells
from qagpt.notation.suites.columns import Columns, columns_in, headings_of
from qagpt.notation.suites.plan import refuse_if_too_many, written_at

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
class Entry:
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


@dataclass(frozen=True)
class WrittenCase:
    entries: list[Entry]
    columns: Columns

    @property
    def first(self) -> Entry:
        return self.entries[0]

    @property
    def notes(self) -> dict[str, str]:
        """What else its first row says to a tester, by label."""
        cells = self.first.row.cells
        return {label: "".join(cells[at : at + 1]) for label, at in self.columns.notes.items()}

    def step_cells(self, file: str) -> list[dict[str, str]]:
        """Those of each row, or of each step in Xray's list, as plain text."""
        with written_at(self.first.row.place, file, self.first.row.line):
            return [each for entry in self.entries for each in plain_cells(entry.cells)]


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


def written_cases(tables: Iterable[Iterable[Row]], file: str) -> list[WrittenCase]:
    cases: list[WrittenCase] = []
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
                    cases.append(WrittenCase(entries, columns))
                    refuse_if_too_many(len(cases), file)
                break
            near_miss = near_miss or (header if columns.is_nearly_header else None)
        else:
            if near_miss:
                with written_at(near_miss.place, file, near_miss.line):
                    columns_in(near_miss.cells).refuse_if_incomplete(file)
    nearest.refuse_if_incomplete(file)
    return cases


def _entries(columns: Columns, rows: Iterator[Row], file: str) -> Iterator[Entry | None]:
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
            cells["STEPS"] = cells["EACH_STEP"]
            cells["EXPECTED"] = cells.get("EACH_EXPECTED", cells.get("EXPECTED", ""))
        elif cells.get("EACH_EXPECTED", "").strip():
            cells["EXPECTED"] = cells["EACH_EXPECTED"]
        cells.setdefault("STEPS", "")
        if _is_note(row, cells):
            yield None
            continue
        with written_at(row.place, file, row.line):
            _refuse_misread(row, columns.places, width, columns.places[column])
        first = row.line + row.spans_lines * "".join(row.cells[: columns.places[column]]).count("\n")
        yield Entry(row, cells, range(first, first + 1 + row.spans_lines * cells["STEPS"].count("\n")))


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
        remedy = "Put quotes around a cell that holds the separator."
        raise InputError("it has more cells than the header.", remedy)
    if row.spans_lines and len(row.cells) <= min(steps_at, places.get("EXPECTED", steps_at)):
        raise InputError("it has fewer cells than the header.", "Put quotes around a cell of several lines.")


def _grouped(entries: Iterator[Entry | None], columns: Columns) -> Iterator[list[Entry]]:
    group: list[Entry] = []
    for entry in entries:
        if group and not (entry and _continues(entry, group, columns)):
            yield group
            group = []
        group += [entry] if entry else []
    yield from [group] if group else []


def _continues(entry: Entry, group: list[Entry], columns: Columns) -> bool:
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

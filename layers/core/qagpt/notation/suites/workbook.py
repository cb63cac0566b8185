"""The rows of an XLSX workbook, as its cells show them."""

import re
import warnings
import zlib
from collections.abc import Iterator
from contextlib import closing
from datetime import date, time, timedelta
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Any
from xml.etree.ElementTree import ParseError
from zipfile import BadZipFile, ZipFile

from openpyxl import load_workbook
from openpyxl.utils.cell import range_boundaries
from openpyxl.utils.escape import unescape

from qagpt.errors import InputError
from qagpt.limits import SUITE_BYTES, refuse_if_larger
from qagpt.notation.suites.table_cases import Row, WrittenCase, written_cases

# XML takes several times the room of the text that it holds.
UNPACKED_BYTES = 5 * SUITE_BYTES
READ_COLUMNS = 64
LAST_ROW = 1_048_576
MERGED = re.compile(rb'mergeCell ref="([A-Z]+\d+:[A-Z]+\d+)"')
PLAIN_NUMBER = re.compile(r"(0+)(?:\.(0+))?")
DAMAGED = (BadZipFile, zlib.error, ParseError, OSError, EOFError, LookupError, ValueError, TypeError)


def workbook_cases(path: Path) -> list[WrittenCase]:
    try:
        with ZipFile(path) as archive, warnings.catch_warnings(action="ignore"):
            unpacked = sum(member.file_size for member in archive.infolist())
            refuse_if_larger(
                unpacked, UNPACKED_BYTES, "unpacked workbook", "Split it, or save it as CSV.", str(path)
            )
            opened = partial(load_workbook, path, read_only=True, keep_links=False)
            with closing(opened(data_only=True)) as values, closing(opened(data_only=False)) as formulas:
                sheets = [sheet for sheet in values.worksheets if sheet.sheet_state == "visible"]
                tables = (_rows(sheet, formulas[sheet.title], archive, len(sheets) > 1) for sheet in sheets)
                return written_cases(tables, str(path))
    except DAMAGED:
        remedy = "Save it again as an Excel workbook with no password, or as CSV."
        raise InputError("this can't be read as an XLSX workbook.", remedy, file=str(path)) from None


def _cells(sheet: Any) -> Iterator[Any]:
    # Some writers state a wrong size for the sheet.
    sheet.reset_dimensions()
    yield from sheet.iter_rows(max_col=READ_COLUMNS)


def _rows(sheet: Any, formulas: Any, archive: ZipFile, is_one_of_several: bool) -> Iterator[Row]:
    # openpyxl's streaming reader doesn't report merged cells.
    ranges = [
        range_boundaries(found.decode()) for found in MERGED.findall(archive.read(sheet._worksheet_path))
    ]
    starts = {(top, left - 1): (bottom, right) for left, top, right, bottom in ranges}
    merged: dict[int, tuple[int, str]] = {}
    rows = enumerate(zip(_cells(sheet), _cells(formulas), strict=True), 1)
    for number, (cells, sources) in islice(rows, LAST_ROW):
        if all(source.value is None for source in sources):
            continue
        texts = [_text(cell) for cell in cells]
        for index, text in enumerate(texts):
            bottom, right = starts.get((number, index), (0, 0))
            merged |= dict.fromkeys(range(index, min(right, READ_COLUMNS)), (bottom, text))
        for index, (bottom, text) in merged.items():
            texts[index] = text if number <= bottom else texts[index]
        unreadable = {
            at: why for at, pair in enumerate(zip(cells, sources, strict=True)) if (why := _unreadable(*pair))
        }
        place = f'sheet "{sheet.title}", row {number}' if is_one_of_several else f"row {number}"
        yield Row(texts, place, number, unreadable=unreadable)


def _text(cell: Any) -> str:
    value = cell.value
    if value is None or isinstance(value, str):
        return str(unescape(value or ""))
    if isinstance(value, bool) or not isinstance(value, int | float):
        return str(value).upper()
    if plain := PLAIN_NUMBER.fullmatch(cell.number_format):
        decimals = len(plain[2] or "")
        return f"{value:0{len(plain[0])}.{decimals}f}"
    return f"{value:.15g}"


def _unreadable(cell: Any, source: Any) -> str:
    if cell.value is None:
        is_formula = source.data_type == "f" and cell.data_type != "str"
        return "a formula that was never calculated" if is_formula else ""
    if cell.data_type == "e":
        return f"the error {cell.value}"
    if isinstance(cell.value, date | time | timedelta):
        return "a date or time, which each language spells differently"
    is_styled = cell.number_format not in ("General", "@") and not PLAIN_NUMBER.fullmatch(cell.number_format)
    return f"a number in the format {cell.number_format}" if cell.data_type == "n" and is_styled else ""

"""A suite from the cases of a table."""

import re
from collections import Counter
from pathlib import PurePath

from qagpt.errors import InputError
from qagpt.notation.steps import StepLine
from qagpt.notation.suites.cells import steps_in
from qagpt.notation.suites.plan import Case, Suite, written_at
from qagpt.notation.suites.table_cases import WrittenCase


def plan_table(written: list[WrittenCase], file: str) -> Suite:
    cases = [plan_case(each, file) for each in written]
    if all(re.fullmatch(r"\d+\.0", case.tc_id) for case in cases):
        # Some exporters write every number as a decimal.
        for case in cases:
            case.tc_id, case.req_id = case.tc_id.removesuffix(".0"), case.req_id.removesuffix(".0")
    req_ids = {case.req_id for case in cases}
    req_id = req_ids.pop() if len(req_ids) == 1 else PurePath(file).stem
    return Suite(req_id=req_id, file=file, cases=_numbered(cases))


def plan_case(written: WrittenCase, file: str) -> Case:
    first, columns, steps = written.first, written.columns, []
    url = first["URL"]
    for entry in written.entries:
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
    said = {"title": first["TITLE"], "preconditions": written.notes.get("Preconditions", "")}
    return Case(tc_id=tc_id, req_id=req_id, url=first["URL"], steps=steps, **said, **where)


def _numbered(cases: list[Case]) -> list[Case]:
    totals = Counter(case.tc_id for case in cases)
    numbers: Counter[str] = Counter()
    for case in cases:
        shared = case.tc_id
        while totals[shared] > 1 and case.tc_id in totals:
            numbers[shared] += 1
            case.tc_id = f"{shared}_{numbers[shared]}"
    return cases

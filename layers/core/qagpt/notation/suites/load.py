"""From a suite's file to its plan. No browser is needed for this."""

import base64
import json
from collections.abc import Callable, Collection
from pathlib import Path
from typing import Any

from qagpt.errors import InputError
from qagpt.files import read_sheet
from qagpt.limits import SUITE_BYTES, refuse_if_larger
from qagpt.notation.steps import StepLine, leaves_folder
from qagpt.notation.suites.json_suite import parse_json, plan_json
from qagpt.notation.suites.literal_passwords import concealed_meta, secrets_of
from qagpt.notation.suites.plan import Case, Suite
from qagpt.notation.suites.table_cases import WrittenCase, csv_rows, written_cases
from qagpt.notation.suites.table_suite import plan_table, refuse_plain_words

SPLIT_IT = "Split it into smaller ones."
WORKBOOKS = (".xlsx", ".xlsm")
OTHER_WORKBOOKS = (".xls", ".ods", ".numbers")
SPREADSHEETS = (".csv", ".tsv", *WORKBOOKS, *OTHER_WORKBOOKS)


def load_suite(path: Path, req_ids: Collection[str] = (), warn: Callable[[str], object] = str) -> Suite:
    suite = _planned(path, warn)
    return _completed(_picked(suite, req_ids) if req_ids else suite, path.parent)


def load_suite_data(data: Any, file: str = "suite") -> Suite:
    """A suite that came as JSON in a request, with no folder of files to upload."""
    suite = plan_json(data, file)
    refuse_if_larger(len(json.dumps(data, ensure_ascii=False).encode()), SUITE_BYTES, "suite", SPLIT_IT, file)
    return _completed(suite, None)


def load_table(path: Path) -> list[WrittenCase]:
    """The cases of a spreadsheet, in whatever words they are written."""
    read = _read(path)
    return written_cases([csv_rows(read, str(path))], str(path)) if isinstance(read, str) else read


def _planned(path: Path, warn: Callable[[str], object]) -> Suite:
    file, read = str(path), _read(path)
    if isinstance(read, str):
        if path.suffix.lower() == ".json" or read.lstrip().startswith("{"):
            return plan_json(parse_json(read, file), file)
        read = written_cases([csv_rows(read, file)], file)
    refuse_plain_words(read, file, warn)
    return plan_table(read, file)


def _read(path: Path) -> list[WrittenCase] | str:
    """A workbook's cases, or any other file's text."""
    file, suffix = str(path), path.suffix.lower()
    if suffix in WORKBOOKS and path.is_file():
        from qagpt.notation.suites.workbook import workbook_cases

        refuse_if_larger(path.stat().st_size, SUITE_BYTES, "suite", SPLIT_IT, file)
        return workbook_cases(path)
    if suffix in OTHER_WORKBOOKS:
        raise InputError(f"a {suffix} file can't be read.", "Save it as XLSX or CSV.", file=file)
    text = read_sheet(path, SUITE_BYTES, "suite")
    if not text.strip():
        raise InputError("the suite is empty.", "Add a test case.", file=file)
    return text


def _picked(suite: Suite, req_ids: Collection[str]) -> Suite:
    def ids_of(case: Case) -> set[str]:
        return {case.req_id.casefold(), case.tc_id.casefold()}

    known = {name for case in suite.cases for name in ids_of(case)}
    if unknown := [req_id for req_id in req_ids if req_id.casefold() not in known]:
        some = list(dict.fromkeys(case.req_id for case in suite.cases))[:10]
        remedy = f"Its ids include: {', '.join(some)}."
        raise InputError(f"no case has the id {unknown[0]}.", remedy, file=suite.file)
    wanted = {req_id.casefold() for req_id in req_ids}
    cases = [case for case in suite.cases if ids_of(case) & wanted]
    req_id = cases[0].req_id if len({case.req_id for case in cases}) == 1 else suite.req_id
    return suite.model_copy(update={"cases": cases, "req_id": req_id})


def _completed(suite: Suite, folder: Path | None) -> Suite:
    if not suite.cases:
        raise InputError("the suite has no test case.", "Add one.", file=suite.file)
    for case in suite.cases:
        for step in case.steps:
            if step.verb.target and not case.with_data(step.target).strip():
                raise suite.refusal(
                    case, step, f"the target of `{step}` is empty.", "Give its variable a value."
                )
            name = case.with_data(step.value)
            if step.action == "upload" and name not in suite.uploads:
                suite.uploads[name] = _upload(suite, case, step, folder)
    if suite.meta:
        suite.meta = concealed_meta(suite.meta, secrets_of(suite, {}, fields={}).passwords)
    return suite


def _upload(suite: Suite, case: Case, step: StepLine, folder: Path | None) -> str:
    name = case.with_data(step.value)
    if folder is None:
        raise suite.refusal(case, step, "a request carries no file to upload.", "Run it with `qagpt suite`.")
    path = (folder / name.replace("\\", "/")).resolve()
    if leaves_folder(name) or not path.is_relative_to(folder.resolve()) or not path.is_file():
        raise suite.refusal(case, step, f"{name} is not a file in the suite's folder.", "Put it there.")
    size = path.stat().st_size + sum(len(content) * 3 // 4 for content in suite.uploads.values())
    refuse_if_larger(size, SUITE_BYTES, "sum of its uploads", "Upload smaller files.", suite.file)
    return base64.b64encode(path.read_bytes()).decode()

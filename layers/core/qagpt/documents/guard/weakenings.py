"""Refuses a patch that would make the tests check less than the approved ones did."""

import ast
from collections import Counter
from collections.abc import Iterator

from qagpt.documents.findings import Finding
from qagpt.documents.guard.assertions import Assertion, Reader, helpers_that_assert
from qagpt.documents.guard.definitions import Definitions, functions_of
from qagpt.documents.guard.escapes import escapes
from qagpt.documents.kinds import Files
from qagpt.documents.syntax import Function, last_name

REMEDY = "A patch may repair locators, imports and set-up, and add assertions. Undo this part of it."
FREE_FILES = ("requirements.txt", ".md")


class _Version:
    def __init__(self, modules: dict[str, ast.Module], helpers: dict[str, bool]) -> None:
        self.modules, self.helpers = modules, helpers
        self.definitions = Definitions(modules.values())

    def reader(self, function: Function) -> Reader:
        return Reader(function, self.definitions, self.helpers)


def weakenings(before: Files, after: Files) -> list[Finding]:
    """Both are whole sets of files: one that `after` lacks has been deleted."""
    try:
        old_modules, new_modules = _parse(before), _parse(after)
    except SyntaxError as error:
        message = f"The patch can't be checked, because this is not valid Python: {error.msg}."
        return [_finding("unreadable", message, error.filename or "", error.lineno or 1)]
    functions = [one for module in old_modules.values() for one in functions_of(module.body).values()]
    helpers = helpers_that_assert(functions)
    old, new = _Version(old_modules, helpers), _Version(new_modules, helpers)
    findings = list(_other_files(before, after))
    for file in sorted(old_modules.keys() | new_modules.keys()):
        findings += _compare_file(file, old, new)
    return findings


def _parse(files: Files) -> dict[str, ast.Module]:
    sources = {file: files[file].removeprefix("\ufeff") for file in sorted(files) if file.endswith(".py")}
    return {file: ast.parse(source, file) for file, source in sources.items()}


def _other_files(before: Files, after: Files) -> Iterator[Finding]:
    for file in sorted(before.keys() | after.keys()):
        if not file.endswith((".py", *FREE_FILES)) and before.get(file) != after.get(file):
            yield _finding(
                "data", "The patch changes a file that may hold settings or expected values.", file
            )


def _compare_file(file: str, old: _Version, new: _Version) -> Iterator[Finding]:
    empty = ast.Module([], [])
    old_module, new_module = old.modules.get(file, empty), new.modules.get(file, empty)
    allowed = Counter(escape.identity for escape in escapes(old_module))
    for escape in escapes(new_module):
        allowed[escape.identity] -= 1
        if allowed[escape.identity] < 0:
            yield _finding(escape.rule, f"The patch {escape.description}.", file, escape.line)
    survivors = functions_of(new_module.body)
    for name, function in functions_of(old_module.body).items():
        if name in survivors:
            for rule, message, line in _compare_function(function, survivors[name], old, new):
                yield _finding(rule, f"In {name}, the patch {message}.", file, line)
        elif function.name.startswith("test") or function.name in old.helpers:
            yield _finding("dropped", f"The patch removes {name}.", file, function.lineno)


def _compare_function(
    before: Function, after: Function, old: _Version, new: _Version
) -> Iterator[tuple[str, str, int]]:
    for row in _rows(before, old) - _rows(after, new):
        yield "expected-value", f"changes or drops the data row `{row[1]}`", after.lineno
    remaining = new.reader(after).assertions()
    for assertion in old.reader(before).assertions():
        kept = next((at for at, one in enumerate(remaining) if not _change(assertion, one)), None)
        if kept is not None:
            remaining = remaining[kept + 1 :]
            continue
        similar = next((one for one in remaining if one.form == assertion.form), None)
        change = _change(assertion, similar) if similar else "removes or changes"
        yield "assertion", f"{change} `{assertion.source}`", similar.line if similar else after.lineno


def _change(old: Assertion, new: Assertion) -> str:
    if old.form != new.form:
        return "changes"
    if old.values != new.values or not old.words <= new.words:
        return "changes what is expected by"
    if not new.slack <= old.slack:
        return "loosens the locator of"
    if old.conditions != new.conditions:
        return "changes when it reaches, or whether it can fail on,"
    return ""


def _rows(function: Function, version: _Version) -> Counter[tuple[str, ...]]:
    """The rows of each parametrize mark, and a fixture's params, with the values behind their names."""
    rows: Counter[tuple[str, ...]] = Counter()
    for mark in function.decorator_list:
        if not isinstance(mark, ast.Call):
            continue
        tables = [keyword.value for keyword in mark.keywords if keyword.arg in ("argvalues", "params")]
        tables += mark.args[1:2] if last_name(mark) == "parametrize" else []
        columns = ast.unparse(mark.args[0]) if mark.args else ""
        for table in tables:
            for row in table.elts if isinstance(table, ast.List | ast.Tuple) else [table]:
                rows[columns, ast.unparse(row), *version.reader(function).values_of(row)] += 1
    return rows


def _finding(rule: str, message: str, file: str, line: int = 1) -> Finding:
    return Finding("critical", f"patch-{rule}", message, REMEDY, file, line)

"""A plan has its sections, and its files fit the team's structure."""

from collections.abc import Iterator
from pathlib import PurePosixPath

from qagpt.documents.checks.rule import Basis, Rule
from qagpt.documents.checks.sections import check_sections
from qagpt.documents.code import is_carried, is_test_file
from qagpt.documents.findings import Finding
from qagpt.documents.plan import SECTIONS, Plan, PlannedFile
from qagpt.documents.source import is_safe_path

OUTSIDE = Rule(
    "path-outside-tests", "critical", "Use a relative path inside tests/, with forward slashes and no '..'."
)
OVERWRITES = Rule(
    "overwrites-existing", "critical", "Reuse the file, or put the new one in a subfolder of tests/."
)
MALFORMED = Rule(
    "malformed-file-entry",
    "error",
    'List each file once, as "- `tests/test_x.py` [NEW] (~80 lines): purpose" or as [EXISTING - REUSE].',
)
TOO_LONG = Rule("file-too-long", "error", "Split it into files of under 300 lines.")

TOO_MANY_LINES = 300
_TEST_FOLDERS = {"tests", "test", "testing", "e2e"}


def check(plan: Plan, basis: Basis) -> Iterator[Finding]:
    yield from check_sections(plan.file, plan.sections, SECTIONS)
    paths = basis.context.codebase.paths if basis.context.codebase else ()
    existing = {path.casefold() for path in paths if path not in basis.context.changeable}
    folders = ("tests/", f"{basis.context.suite_folder or 'tests'}/", *_test_folders(paths))
    seen: dict[str, PlannedFile] = {}
    for planned in plan.files:
        place = plan.file, planned.line
        if (first := seen.setdefault(planned.path.casefold(), planned)) is not planned:
            yield MALFORMED.at(*place, f"{planned.path} is already listed on line {first.line}.")
        elif planned.status == "unmarked":
            yield MALFORMED.at(*place, f"{planned.path} is marked neither new nor reused.")
        elif planned.status != "reuse":
            if not is_safe_path(planned.path) or not planned.path.startswith(folders):
                yield OUTSIDE.at(*place, f"{planned.path} is outside the tests folder.")
            elif planned.path.casefold() in existing:
                yield OVERWRITES.at(*place, f"{planned.path} is marked new, but the repository has it.")
            if planned.status == "new":
                yield from _length(plan, planned, basis)


def _length(plan: Plan, planned: PlannedFile, basis: Basis) -> Iterator[Finding]:
    if planned.estimated_lines is None:
        if planned.path.endswith(".py") and not planned.path.endswith("__init__.py"):
            yield MALFORMED.at(
                plan.file, planned.line, f"{planned.path} has no estimate of its lines.", sure=False
            )
    elif planned.estimated_lines >= TOO_MANY_LINES and not is_carried(planned.path):
        message = f"{planned.path} is estimated at {planned.estimated_lines} lines."
        yield TOO_LONG.at(plan.file, planned.line, message, sure=basis.can_invent)


def _test_folders(paths: tuple[str, ...]) -> set[str]:
    """Where the team keeps its tests, such as test/ or src/shop/tests/."""
    parents = {parent for path in paths if is_test_file(path) for parent in PurePosixPath(path).parents}
    return {f"{parent}/" for parent in parents if parent.name in _TEST_FOLDERS}

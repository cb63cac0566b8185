"""A plan's files hold every scenario, and fit what the repository has."""

import re
from collections import defaultdict
from collections.abc import Iterator
from pathlib import PurePosixPath

from qagpt.documents.checks.existing import essence, page_objects, utilities
from qagpt.documents.checks.rule import Basis, Findings, Rule, lacking_sections
from qagpt.documents.code import is_carried, is_test_file
from qagpt.documents.context import Codebase, Symbol
from qagpt.documents.features import Scenario
from qagpt.documents.plan import SECTIONS, Placement, Plan, PlannedFile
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
UNMAPPED = Rule("unmapped-scenario", "error", "Add a row for it to the Scenario Map: Case | File | Test.")
MISPLACED = Rule(
    "misplaced-scenario",
    "error",
    "Give the case a test_ function of its own, in a [NEW] file named test_*.py.",
)
DANGLING = Rule("dangling-id", "error", "Correct the id, or remove the row.")
MISSING = Rule("reuses-missing", "critical", "Reuse only what the codebase map lists, or plan it as [NEW].")
DUPLICATE = Rule("duplicates-existing", "critical", "Use the existing one, and list it under Utility Reuse.")

TOO_MANY_LINES = 300
_TEST_FOLDERS = {"tests", "test", "testing", "e2e"}


def check_files(plan: Plan, basis: Basis) -> Findings:
    """A plan has its sections, and its files fit the team's structure."""
    yield from lacking_sections(plan.file, plan.sections, SECTIONS)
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


def _length(plan: Plan, planned: PlannedFile, basis: Basis) -> Findings:
    if planned.estimated_lines is None:
        if planned.path.endswith(".py") and not planned.path.endswith("__init__.py"):
            message = f"{planned.path} has no estimate of its lines."
            yield MALFORMED.at(plan.file, planned.line, message, sure=False)
    elif planned.estimated_lines >= TOO_MANY_LINES and not is_carried(planned.path):
        message = f"{planned.path} is estimated at {planned.estimated_lines} lines."
        yield TOO_LONG.at(plan.file, planned.line, message, sure=basis.can_invent)


def _test_folders(paths: tuple[str, ...]) -> set[str]:
    """Where the team keeps its tests, such as test/ or src/shop/tests/."""
    parents = {parent for path in paths if is_test_file(path) for parent in PurePosixPath(path).parents}
    return {f"{parent}/" for parent in parents if parent.name in _TEST_FOLDERS}


def check_map(plan: Plan, basis: Basis) -> Findings:
    """Each automated scenario has a place in a new file that pytest collects."""
    placed = [placement for placement in plan.placements if placement.file]
    new_files = set(plan.new_files)
    taken: dict[tuple[str, str], Placement] = {}
    for each in placed:
        if each.file not in new_files:
            yield MISPLACED.at(plan.file, each.line, f"{each.file} is not a [NEW] file under File Structure.")
        elif not is_test_file(each.file):
            yield MISPLACED.at(plan.file, each.line, f"pytest would not collect {each.file}.")
        elif not each.test:
            yield MISPLACED.at(plan.file, each.line, f"{each.case} has no test function.")
        elif (first := taken.setdefault((each.file, each.test), each)).case != each.case:
            yield MISPLACED.at(plan.file, each.line, f"{each.test} is already the test of {first.case}.")
    if basis.scenarios is not None:
        yield from _against_scenarios(plan, placed, basis.scenarios)
    elif not placed:
        message = "No scenario is mapped to a test."
        yield UNMAPPED.at(plan.file, plan.sections["Scenario Map"].line, message)


def _against_scenarios(plan: Plan, placed: list[Placement], scenarios: list[Scenario]) -> Findings:
    by_case = {scenario.tc_id: scenario for scenario in scenarios if scenario.tc_id}
    for each in placed:
        if each.case not in by_case:
            yield DANGLING.at(plan.file, each.line, f"There is no scenario for {each.case}.")
        elif not by_case[each.case].is_automated:
            message = f"{each.case} is tagged @not_automated, so it has no test."
            yield DANGLING.at(plan.file, each.line, message)
    mapped = {placement.case for placement in placed}
    for case, scenario in by_case.items():
        if scenario.is_automated and case not in mapped:
            message = f"{case} is not mapped to a test."
            yield UNMAPPED.at(plan.file, plan.sections["Scenario Map"].line, message)


def check_reuse(plan: Plan, basis: Basis) -> Findings:
    """A plan reuses only what exists, and writes nothing that exists already."""
    if codebase := basis.context.codebase:
        yield from _missing(plan, codebase)
        for line, name, symbol in _duplicates(plan, codebase):
            message = f"{name} duplicates {symbol.name} in {symbol.path}."
            yield DUPLICATE.at(plan.file, line, message, sure=basis.can_invent)
    elif basis.in_pipeline:
        for planned in (each for each in plan.files if each.status == "reuse"):
            message = f"Without a repository, {planned.path} is not known to exist."
            yield MISSING.at(plan.file, planned.line, message, sure=False)


def _missing(plan: Plan, codebase: Codebase) -> Findings:
    paths, new_files = set(codebase.paths), set(plan.new_files)
    for planned in plan.files:
        if planned.status == "reuse" and planned.path not in paths:
            yield MISSING.at(plan.file, planned.line, f"The repository has no {planned.path}.")
    homes = defaultdict(set)
    for symbol in codebase.symbols:
        homes[symbol.name.rpartition(".")[2]].add(symbol.path)
    for reuse in (
        each for each in plan.reuses if each.source.endswith(".py") and each.source not in new_files
    ):
        found_in = homes[reuse.name.rpartition(".")[2]]
        if "" in found_in:
            # A map that people wrote may not say which file holds it.
            continue
        if reuse.source not in paths:
            yield MISSING.at(plan.file, reuse.line, f"The repository has no {reuse.source}.")
        elif reuse.source not in found_in and reuse.name != PurePosixPath(reuse.source).stem:
            elsewhere = f" It is in {min(found_in)}." if found_in else ""
            # A package may pass on a name from one of its modules, and a class may inherit a method.
            sure = not (found_in and (reuse.source.endswith("__init__.py") or "." in reuse.name))
            message = f"{reuse.source} has no {reuse.name}.{elsewhere}"
            yield MISSING.at(plan.file, reuse.line, message, sure=sure)


def _duplicates(plan: Plan, codebase: Codebase) -> Iterator[tuple[int, str, Symbol]]:
    pages, helpers = page_objects(codebase), utilities(codebase, plan.new_files)
    reused = {reuse.name.partition(".")[0] for reuse in plan.reuses}
    reused_files = {planned.path for planned in plan.files}
    for each in plan.definitions:
        symbol = helpers.get(each.name) or (pages.get(essence(each.name)) if each.is_class else None)
        # The signatures of what is reused may be shown beside the new ones.
        if symbol and not (symbol.name == each.name and (each.name in reused or symbol.path in reused_files)):
            yield each.line, each.name, symbol
    for planned in (each for each in plan.files if each.status == "new" and not is_test_file(each.path)):
        path = PurePosixPath(planned.path)
        if "page" in planned.path and (page := pages.get(essence(path.stem))) and page.path != planned.path:
            yield planned.line, planned.path, page
        for name in _fixtures_provided(planned.purpose) if path.name == "conftest.py" else ():
            if name in helpers and name not in reused:
                yield planned.line, f"The new fixture {name}", helpers[name]


def _fixtures_provided(purpose: str) -> list[str]:
    provided = re.split(
        r"(?i)\b(us(es|ing)|built on|on top of|wrap|existing|reus|through|with|from)", purpose
    )[0]
    return re.findall(r"`(\w+)`", provided) + re.findall(r"\b(\w+) fixture", provided)

"""Which file each test goes in, and what it is called."""

from collections.abc import Iterable
from functools import lru_cache
from itertools import count
from pathlib import PurePosixPath

from qagpt.codegen.cases import Case
from qagpt.codegen.naming import slug
from qagpt.documents.code import is_test_file
from qagpt.documents.kinds import PLAN_FILE
from qagpt.documents.plan import parse_plan
from qagpt.errors import InputError

# A file stays under 300 lines, with its helpers. A new one also leaves room for its tests to grow.
NEW_FILE_LINES = 200
REVISED_FILE_LINES = 225

# For each test module, its case ids with their test names.
Layout = dict[str, dict[str, str]]


def name_tests(cases: Iterable[Case], kept: dict[str, str]) -> dict[str, str]:
    """By case id. `kept` are the names that some already have."""
    names, taken = {}, set(kept.values())
    for case in cases:
        name = f"test_{slug(case.title, 60, slug(case.id))}"
        names[case.id] = kept.get(case.id) or (f"{name}_{slug(case.id)}" if name in taken else name)
        taken.add(names[case.id])
    return names


def lay_out(names: dict[str, str], sizes: dict[str, int], stem: str, earlier: Layout) -> Layout:
    """A test stays in its earlier file while that has room. The others fill the last file, then new ones."""
    homes = {case: path for path, tests in earlier.items() for case in tests}
    used = dict.fromkeys(earlier, 0)
    files = {}
    for case in (case for case in names if case in homes):
        if not used[homes[case]] or used[homes[case]] + sizes[case] <= REVISED_FILE_LINES:
            files[case] = homes[case]
            used[files[case]] += sizes[case]
    unused = (
        path for number in count(1) if (path := f"{stem}_{number}".removesuffix("_1") + ".py") not in used
    )
    for case in (case for case in names if case not in files):
        last = next(reversed(used), "")
        is_full = not last or (used[last] and used[last] + sizes[case] > NEW_FILE_LINES)
        files[case] = next(unused) if is_full else last
        used[files[case]] = used.get(files[case], 0) + sizes[case]
    layout: Layout = {}
    for case, name in names.items():
        layout.setdefault(files[case], {})[case] = name
    return layout


# Code is written one file at a time, and each file would otherwise parse the plan again.
@lru_cache(maxsize=4)
def read_layout(text: str) -> tuple[str, Layout]:
    """A plan's folder for shared files, and where each test goes."""
    plan = parse_plan(text)
    paths = [PurePosixPath(path) for path in plan.new_files]
    shared = [path for path in paths if path.name == "conftest.py"] or paths
    layout: Layout = {}
    for placement in (each for each in plan.placements if each.file):
        names = layout.setdefault(placement.file, {})
        if not placement.test or placement.test in names.values():
            problem = f"the test of {placement.case} has no name of its own."
            raise InputError(
                problem, "Give it one that starts with test_.", file=PLAN_FILE, line=placement.line
            )
        names[placement.case] = placement.test
    # A file that was renamed in only one of the two lists is still the same file.
    listed = plan.new_files
    unfilled = [path for path in listed if is_test_file(path) and path not in layout]
    renamed = dict(zip([path for path in layout if path not in listed], unfilled, strict=False))
    folder = str(shared[0].parent) if shared else "tests"
    return folder, {renamed.get(path, path): names for path, names in layout.items()}

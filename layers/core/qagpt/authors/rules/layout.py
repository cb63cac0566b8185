"""Which file each test goes in, and what it is called."""

from collections.abc import Iterable
from functools import lru_cache
from pathlib import PurePosixPath

from qagpt.codegen.cases import Case
from qagpt.codegen.layout import Layout
from qagpt.codegen.naming import slug
from qagpt.documents.code import is_test_file
from qagpt.documents.kinds import PLAN_FILE
from qagpt.documents.plan import parse_plan
from qagpt.errors import InputError


def name_tests(cases: Iterable[Case], kept: dict[str, str]) -> dict[str, str]:
    """By case id. `kept` are the names that some already have."""
    names, taken = {}, set(kept.values())
    for case in cases:
        name = f"test_{slug(case.title, 60, slug(case.id))}"
        names[case.id] = kept.get(case.id) or (f"{name}_{slug(case.id)}" if name in taken else name)
        taken.add(names[case.id])
    return names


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
            remedy = "Give it one that starts with test_."
            raise InputError(problem, remedy, file=PLAN_FILE, line=placement.line)
        names[placement.case] = placement.test
    # A file that was renamed in only one of the two lists is still the same file.
    listed = plan.new_files
    unfilled = [path for path in listed if is_test_file(path) and path not in layout]
    renamed = dict(zip([path for path in layout if path not in listed], unfilled, strict=False))
    folder = str(shared[0].parent) if shared else "tests"
    return folder, {renamed.get(path, path): names for path, names in layout.items()}

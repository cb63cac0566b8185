"""The files that the approved plan lists, with the tests that it puts in each."""

from dataclasses import replace
from functools import lru_cache
from pathlib import PurePosixPath

from qagpt.authors.rules.joining import suite_for
from qagpt.authors.rules.scenarios import read_scenarios
from qagpt.codegen.cases import InSuite
from qagpt.codegen.layout import Layout
from qagpt.codegen.project import Project, compile_cases
from qagpt.documents.code import is_test_file
from qagpt.documents.kinds import PLAN_FILE, Files
from qagpt.documents.plan import parse_plan
from qagpt.errors import InputError
from qagpt.knowledge.bundle import Knowledge
from qagpt.runtime.discovery.found import Plain
from qagpt.target import Target

_Pairs = tuple[tuple[str, str], ...]


def draft_file(
    path: str, features: Files, plan: str, target: Target, knowledge: Knowledge, plain: Plain = ()
) -> str:
    """Not yet formatted."""
    suite = suite_for(plan, knowledge)
    folder, layout = read_layout(plan)
    project = compile_project(features, target, folder, suite, plain)
    if path in project.support:
        return project.support[path]
    if suite and is_test_file(path) and PurePosixPath(path).parent.parent != PurePosixPath(suite.root):
        problem = f"{path} can't reach what the suite shares."
        raise InputError(problem, f"Keep it in {suite.folder}.", file=PLAN_FILE)
    if is_test_file(path) or PurePosixPath(path).name in ("__init__.py", "conftest.py"):
        names = {case: name for case, name in layout.get(path, {}).items() if case in project.tests}
        return project.module(names)
    remedy = "Take it out of the plan, or give it back the name that it had."
    raise InputError(f"the rules author has nothing to put in {path}.", remedy, file=PLAN_FILE)


def compile_project(
    features: Files, target: Target, folder: str, suite: InSuite | None = None, plain: Plain = ()
) -> Project:
    return _compile(tuple(features.items()), target.model_dump_json(), folder, suite, plain)


# Code is written one file at a time, and each file would otherwise compile every scenario again.
@lru_cache(maxsize=4)
def _compile(features: _Pairs, target: str, folder: str, suite: InSuite | None, plain: Plain) -> Project:
    scenarios = replace(read_scenarios(dict(features)), suite=suite, plain=plain)
    return compile_cases(scenarios, Target.model_validate_json(target), folder)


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

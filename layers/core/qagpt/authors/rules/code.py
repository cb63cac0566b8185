"""One of the files that the approved plan lists."""

from dataclasses import replace
from functools import lru_cache
from pathlib import PurePosixPath

from qagpt.authors.rules.joining import suite_for
from qagpt.authors.rules.layout import read_layout
from qagpt.authors.rules.scenarios import read_scenarios
from qagpt.codegen.cases import InSuite
from qagpt.codegen.project import Project, compile_cases
from qagpt.documents.code import is_test_file
from qagpt.documents.kinds import PLAN_FILE, Files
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

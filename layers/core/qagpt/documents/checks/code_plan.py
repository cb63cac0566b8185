"""The code has the tests and the files that its scenarios and its plan call for."""

import ast
import re
import sys
from itertools import filterfalse

from qagpt.documents.checks.existing import essence, page_objects, utilities
from qagpt.documents.checks.plan_files import TOO_MANY_LINES
from qagpt.documents.checks.rule import Basis, Findings, Rule, listed
from qagpt.documents.code import Code, CodeTest, is_carried, is_test_file
from qagpt.documents.context import Codebase
from qagpt.documents.features import Scenario
from qagpt.documents.imports import imports_of
from qagpt.documents.plan import Plan
from qagpt.documents.syntax import Function, dotted, fixture_name, parameter_names

UNLABELLED = Rule("unlabelled-test", "error", 'Start its docstring like "TC_LOGIN_001 (FR-001): title".')
MISSING = Rule("missing-test", "error", "Write a test whose docstring starts with the case's id.")
EXTRA = Rule("extra-test", "error", "Keep one test for each automated scenario, and parametrize an outline.")
NEVER_RUNS = Rule("test-never-runs", "error", "Give each test its own name, in a file named test_*.py.")
FILES = Rule("unplanned-files", "error", "Write exactly the files that the plan marks [NEW].")
NAMES = Rule("unplanned-name", "error", "Use the names and files that the plan gives.")
IMPORTS = Rule("unplanned-import", "warning", "Import what the plan lists, or add this to the plan.")
NOT_REUSED = Rule("not-reused", "error", "Use what the plan lists under Utility Reuse.")
DUPLICATE = Rule("duplicates-existing", "error", "Import the team's own, or ask for its fixture by name.")
TOO_LONG = Rule("file-too-long", "warning", "Split it into files of under 300 lines.")


def check_cases(code: Code, basis: Basis) -> Findings:
    """There is one test for each automated scenario, and each test names its case."""
    last_of_name = {test.node_id: test for test in code.tests}
    for test in code.tests:
        if (last := last_of_name[test.node_id]) is not test:
            message = f"{test.name} is replaced by the one on line {last.line}."
            yield NEVER_RUNS.at(test.file, test.line, message)
        if basis.is_ours and not is_test_file(test.file):
            yield NEVER_RUNS.at(test.file, test.line, f"pytest would not collect {test.name} from this file.")
        if basis.is_ours and not (test.tc_id and test.requirements):
            lacks = "requirement" if test.tc_id else "case"
            message = f"{test.name} names no {lacks}."
            yield UNLABELLED.at(test.file, test.line, message, sure=basis.in_pipeline)
    if basis.scenarios is not None:
        yield from _against_scenarios(code, {each.tc_id: each for each in basis.scenarios if each.tc_id})


def _against_scenarios(code: Code, scenarios: dict[str, Scenario]) -> Findings:
    written: dict[str, CodeTest] = {}
    for test in (each for each in code.tests if each.tc_id):
        scenario = scenarios.get(test.tc_id)
        if not scenario or not scenario.is_automated:
            yield EXTRA.at(test.file, test.line, f"{test.tc_id} is not an automated scenario.")
        elif (first := written.setdefault(test.tc_id, test)) is not test:
            yield EXTRA.at(test.file, test.line, f"{test.tc_id} already has the test {first.name}.")
        elif test.requirements and set(test.requirements) != set(scenario.requirements):
            message = f"{test.tc_id} covers {listed(scenario.requirements)}, not {listed(test.requirements)}."
            yield UNLABELLED.at(test.file, test.line, message)
    file, line = (code.tests[-1].file, code.tests[-1].line) if code.tests else (next(iter(code.files)), 1)
    for case, scenario in scenarios.items():
        if scenario.is_automated and case not in written:
            yield MISSING.at(file, line, f'{case} "{scenario.name}" has no test.')


def check_plan(code: Code, basis: Basis) -> Findings:
    """The code has exactly the plan's files, names and reuse, and repeats nothing that the team has."""
    if plan := basis.plan:
        yield from _files(code, plan)
        yield from _names(code, plan)
        yield from _imports(code, plan)
        yield from _reuse(code, plan, basis)
    if basis.context.codebase and basis.is_ours:
        yield from _duplicates(code, basis.context.codebase, basis)


def _files(code: Code, plan: Plan) -> Findings:
    planned = set(plan.new_files)
    for path in sorted(planned - code.files.keys()):
        yield FILES.at(next(iter(code.files)), 1, f"The plan's {path} is missing.")
    for path in sorted(filterfalse(is_carried, code.files.keys() - planned)):
        yield FILES.at(path, 1, "The plan has no such new file.")
    for module in code.modules:
        if (lines := module.text.count("\n")) >= TOO_MANY_LINES and not is_carried(module.file):
            yield TOO_LONG.at(module.file, TOO_MANY_LINES, f"The file has {lines} lines.")


def _names(code: Code, plan: Plan) -> Findings:
    places = {each.case: each for each in plan.placements if each.test}
    for test in code.tests:
        if (place := places.get(test.tc_id)) and (place.file, place.test) != (test.file, test.name):
            yield NAMES.at(test.file, test.line, f"The plan has {test.tc_id} as {place.file}::{place.test}.")
    classes = {
        node.name for each in code.modules for node in each.tree.body if isinstance(node, ast.ClassDef)
    }
    reused = {reuse.name for reuse in plan.reuses}
    for definition in plan.definitions:
        if definition.is_class and "." not in definition.name and definition.name not in classes | reused:
            yield NAMES.at(next(iter(code.files)), 1, f"The plan's class {definition.name} is missing.")


def _imports(code: Code, plan: Plan) -> Findings:
    """Only a package that would have to be installed matters. The plan is free text here."""
    named = set(re.findall(r"\w+", " ".join(section.text for section in plan.sections.values())))
    for each in imports_of(code):
        package = each.module.partition(".")[0]
        if package and package not in named and package not in sys.stdlib_module_names:
            yield IMPORTS.at(each.file, each.line, f"The plan doesn't import {package}.")


def _reuse(code: Code, plan: Plan, basis: Basis) -> Findings:
    used = set(re.findall(r"\w+", " ".join(module.text for module in code.modules)))
    symbols = basis.context.codebase.symbols if basis.context.codebase else ()
    # A fixture also serves through the fixtures that depend on it, or by being automatic.
    indirect = {each.name for each in symbols if each.kind == "fixture"}
    for reuse in plan.reuses:
        if (name := reuse.name.rpartition(".")[2]) not in used:
            sure = name not in indirect and reuse.source.endswith(".py") and "conftest" not in reuse.source
            message = f"The plan reuses {reuse.name}, but the code doesn't."
            yield NOT_REUSED.at(next(iter(code.files)), 1, message, sure=sure)


def _duplicates(code: Code, codebase: Codebase, basis: Basis) -> Findings:
    pages, helpers = page_objects(codebase), utilities(codebase, code.files)
    for module in (
        each for each in code.modules if each.file not in codebase.paths and not is_carried(each.file)
    ):
        for node in module.tree.body:
            symbol = None
            if isinstance(node, ast.ClassDef):
                symbol = pages.get(essence(node.name)) or helpers.get(node.name)
                uses = [dotted(base) for base in node.bases]
            elif isinstance(node, Function):
                symbol = helpers.get(fixture_name(node) or node.name)
                uses = parameter_names(node.args)
            if symbol and symbol.name not in uses:
                message = f"This duplicates {symbol.name} in {symbol.path or 'the codebase map'}."
                yield DUPLICATE.at(module.file, node.lineno, message, sure=basis.can_invent)

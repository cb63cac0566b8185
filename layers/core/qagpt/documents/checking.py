"""What checks each requirement, as far as the documents have got: its examples, scenarios or tests."""

import ast
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import pairwise
from textwrap import dedent

from qagpt.documents.code import Code, CodeTest
from qagpt.documents.features import Scenario
from qagpt.documents.parsing import Documents
from qagpt.documents.spec import Requirement
from qagpt.documents.syntax import Function, last_name
from qagpt.documents.trace import cases_by_requirement
from qagpt.runtime.assertions import is_assertion


@dataclass(frozen=True)
class Case:
    id: str
    title: str
    scenarios: list[Scenario] = field(default_factory=list)
    tests: list[CodeTest] = field(default_factory=list)
    # False once a document that should carry the case on has been written without it.
    is_automated: bool = True

    @property
    def is_in_turns(self) -> bool:
        """Whether something is done after something was expected, so that the order matters to a reader."""
        types = [step.type for scenario in self.scenarios for step in scenario.steps]
        return any(one == "then" != other for one, other in pairwise(types))


def cases_of(documents: Documents) -> list[tuple[Requirement, list[Case]]]:
    """Each requirement of the spec, with its cases."""
    titles = {case.id: case.title for case in documents.strategy.cases} if documents.strategy else {}
    scenarios, tests = defaultdict(list), defaultdict(list)
    for scenario in documents.scenarios or ():
        scenarios[scenario.tc_id].append(scenario)
    for test in documents.code.tests if documents.code else ():
        tests[test.tc_id].append(test)

    def case(name: str) -> Case:
        written = [each for each in scenarios[name] if each.is_automated]
        title = next((each.name for each in scenarios[name]), titles.get(name, ""))
        is_automated = bool(tests[name] if documents.code else written or documents.scenarios is None)
        return Case(name, title, written, tests[name], is_automated)

    named = cases_by_requirement(documents)
    requirements = documents.spec.requirements if documents.spec else []
    return [(each, [case(name) for name in named.get(each.id, [])]) for each in requirements]


def assertions_in(test: CodeTest, code: Code) -> list[str]:
    """As written: each statement of the test that asserts, itself or through a helper."""
    lines = next(module.text for module in code.modules if module.file == test.file).split("\n")
    found = _asserting(test.function.body, test.file, code)
    return [dedent("\n".join(lines[each.lineno - 1 : each.end_lineno])) for each in found]


def _asserting(statements: list[ast.stmt], file: str, code: Code) -> Iterator[ast.stmt]:
    for statement in statements:
        items = [each.context_expr for each in getattr(statement, "items", [])]
        if isinstance(statement, ast.With | ast.Try) and not any(map(is_assertion, items)):
            yield from _asserting(statement.body, file, code)
        elif any(_asserts(node, file, code) for node in ast.walk(statement)):
            yield statement


def _asserts(node: ast.AST, file: str, code: Code) -> bool:
    helpers = code.program.named(last_name(node), file) if isinstance(node, ast.Call) else []
    functions = (unit for unit in helpers if isinstance(unit.node, Function))
    return is_assertion(node) or any(unit.every(ast.Assert) for unit in functions)

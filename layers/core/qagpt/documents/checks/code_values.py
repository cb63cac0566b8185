"""A test keeps its scenario's values, statuses, roles and flows."""

import ast
import re
from collections.abc import Iterator

from qagpt.documents.checks.rule import Basis, Findings, Rule, listed
from qagpt.documents.circumstances import Circumstance, circumstances_of, words_of
from qagpt.documents.code import Code, CodeTest
from qagpt.documents.evidence import Contents, text_in
from qagpt.documents.examples import ExampleValue, example_values
from qagpt.documents.expectations import texts_of, values_of
from qagpt.documents.features import Scenario
from qagpt.documents.imports import imports_of
from qagpt.documents.program import Unit
from qagpt.documents.syntax import dotted, last_name, nodes_in
from qagpt.documents.values import Haystack, Value, canonical_number
from qagpt.notation.blocks import blocks_among
from qagpt.notation.flows import NamedFlow, flows_of
from qagpt.notation.outline import outline
from qagpt.notation.variables import name_of

DROPPED = Rule("dropped-value", "error", "Use the scenario's values unchanged, even if the test then fails.")
WEAKENED = Rule("weakened-status", "error", "Assert that the status equals the scenario's.")
DROPPED_CIRCUMSTANCE = Rule(
    "dropped-role-or-flow",
    "error",
    "Take `api_as_NAME` or `page_as_NAME` for a role, and the fixture `given_NAME` for a flow.",
)
CHANGED_FLOW = Rule("changed-flow", "error", "Do in its fixture just what the team's flow says.")


def check_values(code: Code, basis: Basis) -> Findings:
    """The values that a scenario expects are in its test."""
    scenarios = {each.tc_id: each for each in basis.scenarios or () if each.tc_id and each.is_automated}
    if not scenarios:
        return
    contents = Contents(code)
    constants = {each.alias for each in imports_of(code) if each.alias.isupper()} - {"ANY"}
    unseen = {name for name in constants if not code.program.named(name, "")}
    from_examples = set(_example_values(basis))
    for test in (each for each in code.tests if each.tc_id in scenarios):
        evidence = contents.of(test)
        scenario, unit = scenarios[test.tc_id], code.program.unit(test.function)
        lost = {
            value: sure for value, sure in _wanted(scenario, unit, from_examples) if not evidence.has(value)
        }
        lost |= {value: True for value in _kept(scenario, basis) if not evidence.has(value)}
        if lost:
            sure = basis.binds_values and any(lost.values()) and unseen.isdisjoint(unit.mentions)
            message = f"{test.tc_id} gives {listed(lost)}, which {test.name} lacks."
            yield DROPPED.at(test.file, test.line, message, sure=sure)


def _wanted(scenario: Scenario, unit: Unit, from_examples: set[ExampleValue]) -> Iterator[tuple[Value, bool]]:
    """Each value, and whether a test without it is surely wrong."""
    inputs = dict.fromkeys(values_of(scenario, "given", "when"))
    yield from ((value, True) for value in inputs if ExampleValue(value, False) in from_examples)
    said = Haystack(texts_of(scenario))
    expects_another_number = any(number not in said.numbers for number in _numbers_compared(unit))
    for value in values_of(scenario, "then"):
        if value.kind == "number":
            # "Has 2 items" can be checked with no 2, by listing them.
            if expects_another_number or value.text not in ("0", "1"):
                yield value, expects_another_number
        else:
            # Sample data that the Then repeats may have been made unique.
            is_binding = any(ExampleValue(value, each) in from_examples for each in (False, True))
            yield value, value.kind == "status" or value not in inputs or is_binding


def _kept(scenario: Scenario, basis: Basis) -> Iterator[Value]:
    """The matchers of its requirements' examples that it still has, in whatever words."""
    said = Haystack(texts_of(scenario))
    requirements = basis.spec.requirements if basis.spec else ()
    blocks = (block for each in requirements if each.id in scenario.requirements for block in each.blocks)
    for block in (block for block in blocks if block.language == "http"):
        values = (each.value for each in example_values(block.language, block.text))
        yield from (value for value in values if value.kind == "matcher" and value in said)


def _example_values(basis: Basis) -> Iterator[ExampleValue]:
    for block in basis.spec.blocks if basis.spec else ():
        if block.is_example:
            values = example_values(block.language, block.text)
            yield from (each for each in values if each.value.kind != "path")


def _numbers_compared(unit: Unit) -> Iterator[str]:
    comparisons = (each for each in unit.every(ast.Compare) if "status" not in dotted(each.left))
    sides = [side for each in comparisons for side in each.comparators]
    rows = [row for call in unit.calls if last_name(call) == "parametrize" for row in call.args]
    for node in nodes_in(sides + rows):
        if isinstance(node, ast.Constant) and type(node.value) in (int, float):
            yield canonical_number(text_in(node))


def check_statuses(code: Code, basis: Basis) -> Findings:
    """A test accepts the status that its scenario expects, and no other."""
    scenarios = {each.tc_id: each for each in basis.scenarios or () if each.tc_id}
    for test in (each for each in code.tests if each.tc_id in scenarios):
        asserted = code.program.unit(test.function).every(ast.Assert)
        for line, problem in _weakenings(asserted, scenarios[test.tc_id]):
            yield WEAKENED.at(test.file, line, f"This {problem}.", sure=basis.binds_values)


def _weakenings(asserted: list[ast.Assert], scenario: Scenario) -> Iterator[tuple[int, str]]:
    expected = {value.text for value in values_of(scenario, "then") if value.kind == "status"}
    said = Haystack(texts_of(scenario))
    denies = any(re.search(r"(?i)\b(not|never|other than)\b.{0,20}\d", each.text) for each in scenario.steps)
    for node in asserted:
        match node.test:
            case ast.Compare(left=left, ops=[ast.NotEq() | ast.NotIn()], comparators=[right]) if not denies:
                if ruled_out := _statuses(left, right) & expected:
                    yield node.lineno, f"rules out {listed(sorted(ruled_out))}, which the scenario expects"
            case ast.Compare(left=left, ops=[ast.In()], comparators=[right]):
                accepted = _statuses(left, right)
                if accepted & expected and (others := accepted - said.numbers):
                    yield node.lineno, f"also accepts {listed(sorted(others))}, which the scenario doesn't"


def _statuses(subject: ast.expr, compared: ast.expr) -> set[str]:
    if last_name(subject) not in ("status", "status_code"):
        return set()
    numbers = (node.value for node in ast.walk(compared) if isinstance(node, ast.Constant))
    return {str(number) for number in numbers if isinstance(number, int) and number < 600}


def check_circumstances(code: Code, basis: Basis) -> Findings:
    """A test acts as its scenario's roles, and uses its flows as the team wrote them."""
    target = basis.context.target
    if not (basis.spec and target and basis.can_invent):
        return
    scenarios = {each.tc_id: each for each in basis.scenarios or () if each.is_automated}
    required = {each.id: circumstances_of(each, target) for each in basis.spec.requirements}
    contents, flows = Contents(code), flows_of(target)
    for test in (each for each in code.tests if each.tc_id in scenarios):
        scenario = scenarios[test.tc_id]
        named = (each for requirement in scenario.requirements for each in required.get(requirement, ()))
        wanted = [each for each in named if each.is_named_in(words_of(scenario))]
        if lost := [each for each in wanted if not _uses(test, each, code)]:
            message = f"{test.tc_id} names {listed(lost)}, which {test.name} doesn't use."
            yield DROPPED_CIRCUMSTANCE.at(test.file, test.line, message, sure=basis.binds_values)
        for flow in (
            flows[name_of(each.name)] for each in wanted if each.kind == "flow" and each not in lost
        ):
            fixtures, evidence = code.program.named(flow.fixture, test.file), contents.of(test)
            if fixtures and (missing := [value for value in _sent_by(flow) if not evidence.has(value)]):
                message = f'The flow "{flow.given.name}" gives {listed(missing)}, which its fixture lacks.'
                yield CHANGED_FLOW.at(
                    fixtures[0].file, fixtures[0].node.lineno, message, sure=basis.binds_values
                )


def _uses(test: CodeTest, wanted: Circumstance, code: Code) -> bool:
    """A table's rows may name the fixture, or the role from which the test builds its name."""
    reach = code.program.reach(test.function, with_fixtures=True)
    names = {name for unit in reach for name in (*unit.fixtures_used, *unit.mentions)}
    texts = {str(node.value) for node in reach[0].every(ast.Constant)}
    is_built = "getfixturevalue" in names and wanted.name in map(name_of, texts)
    return is_built or any(name.endswith(wanted.fixture) for name in names | texts)


def _sent_by(flow: NamedFlow) -> Iterator[Value]:
    for block in blocks_among(outline(flow.example.source), ""):
        values = example_values(block.language, block.text)
        yield from (each.value for each in values if not each.is_expected and each.value.kind != "matcher")

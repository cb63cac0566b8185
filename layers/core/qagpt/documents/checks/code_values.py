"""The values that a scenario expects are in its test."""

import ast
from collections.abc import Iterator

from qagpt.documents.checks.rule import Basis, Rule, listed
from qagpt.documents.code import Code
from qagpt.documents.evidence import Contents, text_in
from qagpt.documents.examples import ExampleValue, example_values
from qagpt.documents.expectations import texts_of, values_of
from qagpt.documents.features import Scenario
from qagpt.documents.findings import Finding
from qagpt.documents.imports import imports_of
from qagpt.documents.program import Unit
from qagpt.documents.syntax import dotted, last_name
from qagpt.documents.values import Haystack, Value, canonical_number

DROPPED = Rule("dropped-value", "error", "Use the scenario's values unchanged, even if the test then fails.")


def check(code: Code, basis: Basis) -> Iterator[Finding]:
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
    comparisons = (each for each in unit.nodes if isinstance(each, ast.Compare))
    sides = [side for each in comparisons if "status" not in dotted(each.left) for side in each.comparators]
    rows = [row for call in unit.calls if last_name(call) == "parametrize" for row in call.args]
    for node in (node for each in sides + rows for node in ast.walk(each)):
        if isinstance(node, ast.Constant) and type(node.value) in (int, float):
            yield canonical_number(text_in(node))

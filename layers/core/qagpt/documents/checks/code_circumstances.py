"""A test acts as its scenario's roles, and uses its flows as the team wrote them."""

import ast
from collections.abc import Iterator

from qagpt.documents.checks.rule import Basis, Rule, listed
from qagpt.documents.circumstances import Circumstance, circumstances_of, words_of
from qagpt.documents.code import Code, CodeTest
from qagpt.documents.evidence import Contents
from qagpt.documents.examples import example_values
from qagpt.documents.findings import Finding
from qagpt.documents.values import Value
from qagpt.notation.blocks import blocks_among
from qagpt.notation.flows import NamedFlow, flows_of
from qagpt.notation.outline import outline
from qagpt.notation.variables import name_of

DROPPED = Rule(
    "dropped-role-or-flow",
    "error",
    "Take `api_as_NAME` or `page_as_NAME` for a role, and the fixture `given_NAME` for a flow.",
)
CHANGED = Rule("changed-flow", "error", "Do in its fixture just what the team's flow says.")


def check(code: Code, basis: Basis) -> Iterator[Finding]:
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
            yield DROPPED.at(test.file, test.line, message, sure=basis.binds_values)
        for flow in (
            flows[name_of(each.name)] for each in wanted if each.kind == "flow" and each not in lost
        ):
            fixtures, evidence = code.program.named(flow.fixture, test.file), contents.of(test)
            if fixtures and (missing := [value for value in _sent_by(flow) if not evidence.has(value)]):
                message = f'The flow "{flow.given.name}" gives {listed(missing)}, which its fixture lacks.'
                yield CHANGED.at(fixtures[0].file, fixtures[0].node.lineno, message, sure=basis.binds_values)


def _uses(test: CodeTest, wanted: Circumstance, code: Code) -> bool:
    """A table's rows may name the fixture, or the role from which the test builds its name."""
    reach = code.program.reach(test.function, with_fixtures=True)
    names = {name for unit in reach for name in (*unit.fixtures_used, *unit.mentions)}
    texts = {str(node.value) for node in reach[0].nodes if isinstance(node, ast.Constant)}
    is_built = "getfixturevalue" in names and wanted.name in map(name_of, texts)
    return is_built or any(name.endswith(wanted.fixture) for name in names | texts)


def _sent_by(flow: NamedFlow) -> Iterator[Value]:
    for block in blocks_among(outline(flow.example.source), ""):
        values = example_values(block.language, block.text)
        yield from (each.value for each in values if not each.is_expected and each.value.kind != "matcher")

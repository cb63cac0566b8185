"""The requirements and examples of the approved spec."""

import re
from dataclasses import dataclass, replace

from qagpt.documents.ids import requirement_ids
from qagpt.documents.kinds import SPEC_FILE, Files
from qagpt.documents.spec import Requirement, parse_spec
from qagpt.errors import InputError
from qagpt.notation.binding import check_variables, environment_of
from qagpt.notation.blocks import language_of
from qagpt.notation.examples import Example, read_example
from qagpt.notation.given import stated_in
from qagpt.notation.outline import Heading, Node, Text, outline
from qagpt.notation.parsed_ticket import refuse_if_unchecked
from qagpt.notation.roles import role_in
from qagpt.notation.sections import Role, role_of
from qagpt.notation.sign_in import SIGNED_OUT
from qagpt.notation.variables import name_of
from qagpt.runtime.secrets import VARIABLE_PREFIX


@dataclass(frozen=True)
class ApprovedSpec:
    title: str
    # Both by requirement id, for every functional requirement and each other one with an example.
    titles: dict[str, str]
    examples: dict[str, Example]
    signed_out: set[str]
    setup: Example
    cleanup: Example
    environment: list[str]
    # What the examples use of the values that signing in captures.
    from_sign_in: list[str]


def read_spec(files: Files) -> ApprovedSpec:
    text = files[SPEC_FILE]
    spec, owned = parse_spec(text), _nodes_by_owner(outline(text, SPEC_FILE))
    setup, cleanup = (_fixture(owned.get(role, [])) for role in (Role.SETUP, Role.CLEANUP))
    examples = {each.id: _example(each, owned.get(each.id, [])) for each in spec.requirements}
    requirements = [each for each in spec.requirements if each.is_functional or examples[each.id]]
    automated = list(filter(None, examples.values()))
    for example in automated:
        refuse_if_unchecked(example, SPEC_FILE)
    test_data = spec.sections["Test Data"].text
    declared = {name_of(name) for name in re.findall(rf"`{VARIABLE_PREFIX}(\w+)`", test_data)}
    from_sign_in = set(re.findall(r"(\w+)\}\}` is captured by", test_data))
    outside = {*declared, *from_sign_in, *environment_of(automated, setup, cleanup, declared | from_sign_in)}
    check_variables(automated, setup, cleanup, outside, SPEC_FILE)
    return ApprovedSpec(
        title=spec.title or "Untitled",
        titles={each.id: each.title or each.text for each in requirements},
        examples={each.id: examples[each.id] for each in requirements},
        signed_out={each.id for each in requirements if SIGNED_OUT.search(f"{each.title} {each.text}")},
        setup=setup,
        cleanup=cleanup,
        environment=sorted(outside - from_sign_in),
        from_sign_in=sorted(
            from_sign_in & {use.name for each in (setup, *automated, cleanup) for use in each.uses}
        ),
    )


def _example(requirement: Requirement, nodes: list[Node]) -> Example:
    role = role_in(f"{requirement.title} {requirement.text}", SPEC_FILE, requirement.line)
    return _with_flows(read_example(nodes, SPEC_FILE, role=role)[0], nodes)


def _fixture(nodes: list[Node]) -> Example:
    text = "\n".join(node.text for node in _clauses(nodes))
    role = role_in(text, SPEC_FILE, nodes[0].line) if nodes else ""
    return _with_flows(read_example(nodes, SPEC_FILE, is_fixture=True, role=role)[0], nodes)


def _clauses(nodes: list[Node]) -> list[Text]:
    """What is quoted is the ticket's prose."""
    return [node for node in nodes if isinstance(node, Text) and not node.source.startswith(">")]


def _with_flows(example: Example, nodes: list[Node]) -> Example:
    given = (each for node in _clauses(nodes) for each in stated_in(node.text, node.line))
    return replace(example, given=tuple(dict.fromkeys(given)))


def _nodes_by_owner(nodes: list[Node]) -> dict[str | Role | None, list[Node]]:
    """By the requirement, or the Setup or Cleanup, whose heading they stand under."""
    owned: dict[str | Role | None, list[Node]] = {}
    owner: str | Role | None = None
    level = 0
    for node in nodes:
        if isinstance(node, Heading):
            role = role_of(node.text)
            fixture = role if role in (Role.SETUP, Role.CLEANUP) else None
            named = next(iter(requirement_ids(node.text)), fixture)
            if named or node.level <= level:
                owner, level = named, node.level
        elif owner is None and language_of(node):
            remedy = "Move it under a requirement's heading, such as `### FR-001: title`, or under Setup."
            problem = "this example belongs to no requirement."
            raise InputError(problem, remedy, file=SPEC_FILE, line=node.line)
        else:
            owned.setdefault(owner, []).append(node)
    return owned

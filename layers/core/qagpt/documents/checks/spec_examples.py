"""A ticket's examples, roles and flows reach its spec."""

from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import pairwise

from qagpt.documents.checks.rule import Basis, Findings, Rule, listed
from qagpt.documents.circumstances import circumstances_in, circumstances_of
from qagpt.documents.examples import example_values, read_example
from qagpt.documents.markdown import Block
from qagpt.documents.spec import Spec
from qagpt.documents.values import Haystack, Value
from qagpt.errors import InputError
from qagpt.notation.directives import remarks_on
from qagpt.notation.http_blocks import parse_http

CHANGED = Rule(
    "changed-example", "error", "Copy the ticket's example under its requirement exactly as it is."
)
BROKEN = Rule("broken-example", "error", "Correct the example.")
IDLE = Rule("idle-comment", "warning", "")
DROPPED_CIRCUMSTANCE = Rule(
    "dropped-role-or-flow",
    "error",
    'End the requirement\'s heading with (as NAME), or write `the flow "NAME" has run` in its Given.',
)


def check_examples(spec: Spec, basis: Basis) -> Findings:
    """A ticket's examples are binding: they reach the spec unchanged, and can still be read there."""
    yield from _broken(spec, basis)
    yield from _idle_comments(spec)
    if basis.can_invent:
        everything = Haystack(block.text for block in spec.blocks)
        yield from _changed_blocks(spec, everything, basis)
        yield from _changed_rows(spec, everything, basis)


def _broken(spec: Spec, basis: Basis) -> Findings:
    for block in (block for block in spec.blocks if block.is_example):
        try:
            read_example(block.language, block.text, spec.file, block.line)
        except InputError as error:
            message = f"This example can't be read: {error.problem} {error.remedy}"
            yield BROKEN.at(spec.file, error.line or block.line, message, sure=basis.context.examples_only)


def _idle_comments(spec: Spec) -> Findings:
    for block in (block for block in spec.blocks if block.language == "http"):
        with suppress(InputError):
            exchanges = parse_http(block.text, spec.file, block.line, needs_response=False)
            for remark in (remark for exchange in exchanges for remark in remarks_on(exchange)):
                yield replace(IDLE, remedy=remark.remedy).at(spec.file, remark.line, remark.problem)


def _changed_blocks(spec: Spec, everything: Haystack, basis: Basis) -> Findings:
    originals = {_squeezed(block.text): block for block in basis.ticket if block.is_example}
    copies = {_squeezed(block.text): block for block in spec.blocks if block.kind == "code"}
    altered = defaultdict(list)
    for block in (block for text, block in copies.items() if text not in originals):
        altered[_opening(block)].append(block)
    for block in (block for text, block in originals.items() if text not in copies):
        twins = altered[_opening(block)][:10]
        kept = Haystack(twin.text for twin in twins) if twins else everything
        lost = [each.value for each in example_values(block.language, block.text) if each.value not in kept]
        problem = f"has lost {listed(lost)}" if lost else "is not in the spec as it was written"
        # An example that was split in two has all its values, but no one copy does.
        is_split = bool(twins) and _squeezed(block.text).startswith(_squeezed(twins[0].text))
        sure = basis.binds_values and any(value not in everything or not is_split for value in lost)
        message = f"The example on line {block.line - 1} of the ticket {problem}."
        line = twins[0].line if twins else spec.sections["Acceptance Criteria"].line
        yield CHANGED.at(spec.file, line, message, sure=sure)


def _changed_rows(spec: Spec, everything: Haystack, basis: Basis) -> Findings:
    rows = {_squeezed(block.text) for block in spec.blocks if block.kind == "row"}
    headers = {_squeezed(block.text): block.line for block in spec.blocks if block.kind == "header"}
    for header, row in _data_rows(basis.ticket):
        if _squeezed(row.text) not in rows:
            line = headers.get(_squeezed(header.text))
            is_lost = line is not None or any(Value("text", cell) not in everything for cell in row.cells)
            message = f"The data row on line {row.line} of the ticket is not in the spec as it was written."
            line = line or spec.sections["Acceptance Criteria"].line
            yield CHANGED.at(spec.file, line, message, sure=is_lost and basis.binds_values)


def _data_rows(ticket: list[Block]) -> Iterator[tuple[Block, Block]]:
    header = None
    for before, block in pairwise(ticket):
        if block.kind == "header":
            header = block if before.is_example else None
        elif block.kind == "row" and header:
            yield header, block


def _squeezed(text: str) -> str:
    return "".join(text.split())


def _opening(block: Block) -> str:
    return _squeezed(block.text.strip().partition("\n")[0])


def check_circumstances(spec: Spec, basis: Basis) -> Findings:
    """The roles and flows that a ticket names reach the spec."""
    if not basis.can_invent:
        return
    target = basis.context.target
    kept = {each for requirement in spec.requirements for each in circumstances_of(requirement, target)}
    kept.update(circumstances_in(spec.sections["Test Data"].text, target))
    if lost := [each for each in circumstances_in(basis.context.ticket, target) if each not in kept]:
        message = f"The ticket names {listed(lost)}, which no requirement has."
        yield DROPPED_CIRCUMSTANCE.at(spec.file, 1, message, sure=basis.binds_values)

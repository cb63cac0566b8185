"""A spec has the ticket's values, and none of its own."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice

from qagpt.documents.checks.rule import Basis, Findings, Rule, listed
from qagpt.documents.markdown import Block
from qagpt.documents.spec import Clause, Requirement, Spec
from qagpt.documents.values import Haystack, Value, canonical_number, values_in, words

DROPPED = Rule(
    "dropped-value", "error", "Carry the ticket's value over unchanged, or list it under Out of Scope."
)
INVENTED = Rule(
    "invented-value",
    "error",
    'Use the ticket\'s value, or list this one as "Assumption: ..." with its reason.',
)
CONTRADICTION = Rule(
    "contradictory-status", "error", "Make the requirement and its Then agree with the ticket."
)

_CRITERIA = re.compile(r"(?i)acceptance|criteria|requirements")
_ASIDE = re.compile(r"(?i)background|context|notes?\b|out of scope|links|references|motivation|history|why")
_NORMATIVE = re.compile(
    r"(?i)\b(must|shall|should|returns?|responds?|answers?|gets?|shows?|sees?"
    r"|raises?|after|within|at (least|most))\b"
)
# A value that stands only in the overview or among the edge cases would never be tested.
_CARRYING = (
    "Functional Requirements",
    "Non-Functional Requirements",
    "Acceptance Criteria",
    "Test Data",
    "Out of Scope",
    "Dependencies and Assumptions",
)
_MOST_REPORTED = 50

_ASSUMED = re.compile(r"(?i)\bassum")
_SCALES = (24, 60, 100, 1000, 1024, 3600)


def check_dropped(spec: Spec, basis: Basis) -> Findings:
    """The values that a ticket states in prose reach its spec."""
    return islice(_dropped(spec, basis), _MOST_REPORTED)


def _dropped(spec: Spec, basis: Basis) -> Findings:
    anywhere = Haystack(block.text for block in spec.blocks if block.kind != "heading")
    carrying = (block for name in _CARRYING for block in spec.sections[name].blocks)
    carried = Haystack(block.text for block in carrying if block.kind != "heading")
    wording = {each.line: set(words(each.text)) for each in spec.requirements}
    answers = Haystack([basis.context.answers])
    for block, is_binding in _prose(basis.ticket):
        if is_binding:
            dropped = [value for value in values_in(block.text) if value not in carried]
        else:
            dropped = [
                each for each in values_in(block.text) if each.kind != "number" and each not in anywhere
            ]
        if dropped and (is_binding or basis.can_invent):
            # An answer that mentions a value may have corrected it.
            is_lost = any(value not in anywhere and value not in answers for value in dropped)
            sure = is_binding and is_lost and basis.binds_values and basis.can_invent
            message = f"Line {block.line} of the ticket gives {listed(dropped)}, which no requirement has."
            yield DROPPED.at(spec.file, _nearest_line(wording, block.text), message, sure=sure)


def _prose(ticket: list[Block]) -> Iterator[tuple[Block, bool]]:
    """Each piece of prose, and whether it states a requirement rather than its background."""
    has_criteria = any(block.kind == "heading" and _CRITERIA.search(block.text) for block in ticket)
    headings: dict[int, str] = {}
    for index, block in enumerate(ticket):
        if block.kind == "heading":
            headings = {level: text for level, text in headings.items() if level < block.level}
            headings[block.level] = block.text if index else ""
        elif block.kind in ("text", "row"):
            under = " ".join(headings.values())
            is_stated = bool(block.level or block.kind == "row" or _NORMATIVE.search(block.text))
            is_binding = (
                bool(_CRITERIA.search(under)) if has_criteria else is_stated and not _ASIDE.search(under)
            )
            yield block, is_binding


def _nearest_line(wording: dict[int, set[str]], text: str) -> int:
    wanted = set(words(text))
    return max(wording, key=lambda line: len(wanted & wording[line]), default=1)


@dataclass(frozen=True)
class _Sources:
    given: Haystack
    samples: Haystack
    # The given numbers that are not status codes.
    quantities: set[str]

    def lack(self, text: str) -> list[Value]:
        return [value for value in values_in(text) if value not in self.given and not self._derives(value)]

    def _derives(self, value: Value) -> bool:
        """Whether a number is a given one's boundary, or a given one in another unit."""
        if value.kind != "number":
            return False
        number = float(value.text)
        related = [number - 1, number + 1, number - 0.01, number + 0.01]
        related += [converted for scale in _SCALES for converted in (number * scale, number / scale)]
        return number <= 1 or any(canonical_number(f"{each:f}") in self.quantities for each in related)


def check_invented(spec: Spec, basis: Basis) -> Findings:
    """A spec states no value of its own, unless it marks it as an assumption."""
    for requirement in spec.functional:
        yield from _contradictions(spec, requirement, basis)
    if (basis.context.ticket.strip() or basis.context.title) and basis.can_invent:
        yield from _inventions(spec, basis)


def _inventions(spec: Spec, basis: Basis) -> Findings:
    sources = _sources(spec, basis)
    for requirement in spec.requirements:
        if invented := sources.lack(requirement.text):
            sure = basis.binds_values and any(value.kind != "text" or value.is_message for value in invented)
            message = f"{requirement.id} gives {listed(invented)}, which the ticket doesn't."
            yield INVENTED.at(spec.file, requirement.line, message, sure=sure)
    for criterion in spec.criteria:
        inputs = Haystack(clause.text for clause in criterion.clauses if clause.keyword != "then")
        for clause in criterion.clauses:
            if invented := _invented_outcomes(clause, inputs, sources):
                sure = basis.binds_values and any(
                    each.kind == "status" or each.is_message for each in invented
                )
                message = f"This expects {listed(invented)}, which the ticket doesn't give."
                yield INVENTED.at(spec.file, clause.line, message, sure=sure)
    for block in spec.sections["Edge Cases"].blocks:
        if statuses := [value for value in sources.lack(block.text) if value.kind == "status"]:
            message = f"This edge case expects {listed(statuses)}, which the ticket doesn't give."
            yield INVENTED.at(spec.file, block.line, message, sure=basis.binds_values)


def _sources(spec: Spec, basis: Basis) -> _Sources:
    context = basis.context
    assumed = [block.text for block in spec.blocks if _ASSUMED.search(block.text)]
    assumed.append(spec.sections["Dependencies and Assumptions"].text)
    operations = [operation.path for operation in context.operations]
    given = [context.title, context.ticket, context.answers, *assumed]
    quantities = {value.text for text in given for value in values_in(text) if value.kind == "number"}
    return _Sources(Haystack(given + operations), Haystack([spec.sections["Test Data"].text]), quantities)


def _invented_outcomes(clause: Clause, inputs: Haystack, sources: _Sources) -> list[Value]:
    """Given and When may bring sample data, and Then may repeat it or compute with it."""
    if clause.keyword != "then":
        return []
    return [
        value
        for value in sources.lack(clause.text)
        if value.kind == "status"
        or not (value.kind == "number" or value in inputs or value in sources.samples)
    ]


def _contradictions(spec: Spec, requirement: Requirement, basis: Basis) -> Findings:
    promised = {value for value in values_in(requirement.text) if value.kind == "status"}
    expected = {value for text in requirement.then for value in values_in(text) if value.kind == "status"}
    denies = re.search(r"(?i)\b(not|never)\s+(return|respond|answer)", requirement.text)
    agrees = any(value in Haystack(requirement.then) for value in promised)
    if promised and expected and not (denies or agrees):
        stated, tested = (listed(sorted(each, key=str)) for each in (promised, expected))
        message = f"{requirement.id} gives {stated}, but its Then expects {tested}."
        yield CONTRADICTION.at(
            spec.file, requirement.line, message, sure=basis.binds_values and basis.can_invent
        )

"""The values that a ticket states in prose reach its spec."""

import re
from collections.abc import Iterator
from itertools import islice

from qagpt.documents.checks.rule import Basis, Rule, listed
from qagpt.documents.findings import Finding
from qagpt.documents.markdown import Block
from qagpt.documents.sections import blocks_in
from qagpt.documents.spec import Spec
from qagpt.documents.values import Haystack, values_in, words

DROPPED = Rule(
    "dropped-value", "error", "Carry the ticket's value over unchanged, or list it under Out of Scope."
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


def check(spec: Spec, basis: Basis) -> Iterator[Finding]:
    return islice(_dropped(spec, basis), _MOST_REPORTED)


def _dropped(spec: Spec, basis: Basis) -> Iterator[Finding]:
    anywhere = Haystack(block.text for block in spec.blocks if block.kind != "heading")
    carrying = (block for name in _CARRYING for block in blocks_in(spec.sections, name))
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

"""Where a ticket's criteria repeat or contradict another ticket's."""

from collections.abc import Iterator
from typing import Literal

from qagpt.acceptance.criteria import Demand
from qagpt.datamodel import DataModel
from qagpt.knowledge.matching import USE_AS_IS, opposed, similarity

SHOWN_FOR_EACH = 3
Relation = Literal["contradicts", "repeats"]


class Overlap(DataModel):
    requirement: str
    relation: Relation
    ticket: str
    other: Demand
    # What their examples add to that, as a sentence.
    evidence: str = ""

    def __str__(self) -> str:
        said = f'{self.requirement} {self.relation} {self.ticket} {self.other.id}: "{self.other.text}"'
        return f"{said} {self.evidence}".strip()


def overlaps(demands: list[Demand], others: dict[str, list[Demand]]) -> Iterator[Overlap]:
    """`others` is by ticket key. A contradiction comes before a repeat."""
    for own in demands:
        found = [
            Overlap(requirement=own.id, relation=related[0], ticket=key, other=other, evidence=related[1])
            for key, theirs in others.items()
            for other in theirs
            if (related := _relation(own, other))
        ]
        yield from sorted(found, key=lambda each: each.relation)[:SHOWN_FOR_EACH]


def _relation(own: Demand, other: Demand) -> tuple[Relation, str] | None:
    if own.example and own.example == other.example:
        return "repeats", "Their examples are the same."
    if own.requests and own.requests == other.requests and own.statuses != other.statuses:
        return "contradicts", f"The same request is to give {own.statuses} here, and {other.statuses} there."
    if opposed(own.text, other.text):
        return "contradicts", ""
    return ("repeats", "") if similarity(own.text, other.text) >= USE_AS_IS else None

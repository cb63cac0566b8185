"""The approach at the spec gate, drawn only from the ticket."""

from collections import Counter

from qagpt.authors.base import Proposal
from qagpt.authors.rules.spec import NOT_STATED
from qagpt.authors.rules.traits import entities, kind_of
from qagpt.notation.parsed_ticket import ParsedTicket
from qagpt.notation.sections import Role

_HOW = {
    "api": "through the API",
    "ui_e2e": "in a browser",
    "unit": "by calling the code",
    "unknown": "not at all",
}


def propose(ticket: ParsedTicket) -> Proposal:
    opening = next((passage.text for passage in ticket.passages if passage.role is Role.PROSE), ticket.title)
    kinds = Counter(kind_of(criterion.example) for criterion in ticket.criteria)
    checked = ", ".join(f"{count} {_HOW[kind]}" for kind, count in kinds.items())
    return Proposal(
        business_summary=opening.partition("\n\n")[0],
        technical_summary=f"The ticket's examples check its criteria: {checked}.",
        data_entities=entities([ticket.setup, *ticket.examples]),
        validation_criteria=[criterion.text for criterion in ticket.criteria],
        simpler_alternative=NOT_STATED,
        trade_offs="The tests check exactly what the examples show, and nothing that the prose only implies.",
    )

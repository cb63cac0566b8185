"""The "must" and "should" sentences of a ticket that a model left out of its spec."""

from collections import defaultdict

from qagpt.documents.claims import Claim, claims_in, topics
from qagpt.documents.spec import Spec
from qagpt.documents.values import Haystack
from qagpt.errors import InputError
from qagpt.notation.parsed_ticket import parse_ticket

# Each sentence that was left out is compared with every requirement.
MOST_SENTENCES = 200


def duties_left_out(spec: Spec, ticket: str) -> dict[str, list[str]]:
    """By the requirement that is most like the criterion under which each stood."""
    try:
        criteria = parse_ticket(ticket).criteria
    except InputError:
        return {}
    written = {each.id: topics(each.text) for each in spec.requirements}
    text = [block.text for block in spec.blocks if block.kind != "code"]
    said, about = Haystack(text), topics("\n".join(text))

    def is_left_out(claim: Claim) -> bool:
        return any(value not in said for value in claim.values) if claim.values else not claim.is_among(about)

    further = ((each, claim) for each in criteria for claim in claims_in([each.text, each.details])[1:])
    lost = [(criterion, claim) for criterion, claim in further if claim.is_duty and is_left_out(claim)]
    found = defaultdict(list)
    for criterion, claim in lost[:MOST_SENTENCES] if written else ():
        wanted = topics(criterion.text)
        shared = {name: len(wanted & own) for name, own in written.items()}
        found[max(shared, key=shared.__getitem__)].append(claim.text)
    return dict(found)

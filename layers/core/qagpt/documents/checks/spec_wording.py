"""A requirement can be tested as it is worded."""

import re
from collections.abc import Iterator

from qagpt.documents.checks.rule import Basis, Rule, listed
from qagpt.documents.checks.wording import UNOBSERVABLE, is_concrete, observes_nothing, vague_terms
from qagpt.documents.findings import Finding
from qagpt.documents.spec import Requirement, Spec
from qagpt.documents.values import Value

VAGUE = Rule("vague-wording", "error", "State the value or the behaviour that a test can observe.")
NO_KEYWORD = Rule("no-rfc-2119-keyword", "warning", "Word it with MUST, MUST NOT, SHOULD or MAY.")


def check(spec: Spec, basis: Basis) -> Iterator[Finding]:
    for requirement in spec.requirements:
        if terms := vague_terms(" ".join([requirement.text, *requirement.then])):
            is_tickets_own = all(Value("text", term) in basis.stated for term in terms)
            sure = basis.can_invent and not is_tickets_own and not _is_pinned_down(requirement)
            quoted = listed(f'"{term}"' for term in terms)
            yield VAGUE.at(spec.file, requirement.line, f"{requirement.id} says {quoted}.", sure=sure)
    unworded = [each for each in spec.functional if not re.search(r"\b(MUST|SHALL|SHOULD|MAY)\b", each.text)]
    if unworded:
        message = f"{listed(each.id for each in unworded)}: nothing says how binding this is."
        yield NO_KEYWORD.at(spec.file, unworded[0].line, message)
    for criterion in spec.criteria:
        outcomes = [clause for clause in criterion.clauses if clause.keyword == "then"]
        if outcomes and all(clause.text and observes_nothing(clause.text) for clause in outcomes):
            sure = basis.can_invent and not any(block.kind == "code" for block in criterion.section.blocks)
            message = f"The Then of {listed(criterion.requirements)} observes nothing."
            yield UNOBSERVABLE.at(spec.file, outcomes[0].line, message, sure=sure)


def _is_pinned_down(requirement: Requirement) -> bool:
    return is_concrete(requirement.text) or any(
        is_concrete(outcome) or not vague_terms(outcome) for outcome in requirement.then
    )

"""A spec is whole, and can be tested as it is worded."""

import re

from qagpt.documents.checks.rule import Basis, Findings, Rule, lacking_sections, listed
from qagpt.documents.checks.wording import UNOBSERVABLE, is_concrete, observes_nothing, vague_terms
from qagpt.documents.markdown import plain
from qagpt.documents.spec import SECTIONS, Requirement, Spec
from qagpt.documents.values import Value

NO_REQUIREMENTS = Rule("no-requirements", "error", 'List them as "- **FR-001** The service MUST ...".')
DUPLICATE_ID = Rule("duplicate-requirement", "error", "Give each requirement its own id and its own text.")
NO_CRITERIA = Rule(
    "incomplete-criteria",
    "error",
    'Under "### FR-001: title" in Acceptance Criteria, write Given, When and Then.',
)
UNKNOWN = Rule("unknown-requirement", "error", "Use the id of one of the spec's requirements.")
NO_RISK = Rule("no-risk-level", "error", "Start the section with LOW, MEDIUM or HIGH.")
VAGUE = Rule("vague-wording", "error", "State the value or the behaviour that a test can observe.")
NO_KEYWORD = Rule("no-rfc-2119-keyword", "warning", "Word it with MUST, MUST NOT, SHOULD or MAY.")


def check_structure(spec: Spec, basis: Basis) -> Findings:
    """A spec has its sections, and each requirement its Given, When and Then."""
    yield from lacking_sections(spec.file, spec.sections, SECTIONS)
    if not spec.functional:
        line = spec.sections["Functional Requirements"].line
        yield NO_REQUIREMENTS.at(spec.file, line, "There is no functional requirement.")
    yield from _duplicates(spec, basis)
    for requirement in spec.functional:
        if gap := _gap(requirement):
            yield NO_CRITERIA.at(spec.file, requirement.line, f"{requirement.id} has no {gap}.")
    known = {requirement.id for requirement in spec.requirements}
    for criterion in spec.criteria:
        if unknown := [named for named in criterion.requirements if named not in known]:
            message = f"These criteria are for {listed(unknown)}, which the spec doesn't define."
            yield UNKNOWN.at(spec.file, criterion.section.line, message)
    risk = spec.sections.get("Risk")
    if risk and not re.search(r"(?i)\b(low|medium|high|not stated)\b", plain(f"{risk.heading} {risk.text}")):
        yield NO_RISK.at(spec.file, risk.line, "The risk has no level.")


def _duplicates(spec: Spec, basis: Basis) -> Findings:
    by_id: dict[str, Requirement] = {}
    by_text: dict[str, Requirement] = {}
    for each in spec.requirements:
        if (first := by_id.setdefault(each.id, each)) is not each:
            yield DUPLICATE_ID.at(spec.file, each.line, f"{each.id} is already defined on line {first.line}.")
        elif (first := by_text.setdefault(each.text.casefold(), each)) is not each:
            message = f"{each.id} repeats {first.id}."
            yield DUPLICATE_ID.at(spec.file, each.line, message, sure=basis.can_invent)


def _gap(requirement: Requirement) -> str:
    if not requirement.text:
        return "text"
    if not requirement.criteria:
        return "acceptance criteria"
    clauses = {"Given": requirement.given, "When": requirement.when, "Then": requirement.then}
    return " and no ".join(keyword for keyword, texts in clauses.items() if not texts)


def check_wording(spec: Spec, basis: Basis) -> Findings:
    """A requirement can be tested as it is worded."""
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

"""Writes the spec, the only document that is compiled from the ticket."""

import re
from collections.abc import Sequence

from qagpt.authors.rules import phrases
from qagpt.authors.rules.traits import kind_of, type_of, writes
from qagpt.markdown.writing import document
from qagpt.notation.examples import Example
from qagpt.notation.flows import NamedFlow, flows_of, needed_by
from qagpt.notation.given import sentence_for
from qagpt.notation.parsed_ticket import Criterion, ParsedTicket, environment_variables
from qagpt.notation.sections import Role
from qagpt.notation.sign_in import captured_by_anyone
from qagpt.notation.variables import UNIQUE, environment_name
from qagpt.target import Target

NOT_STATED = "Not stated in the ticket."
_PLACED = (Role.NON_FUNCTIONAL, Role.EDGE_CASES, Role.OUT_OF_SCOPE, Role.SETUP, Role.CLEANUP)
# Values stand only in the example, so that an edit at the gate has one place to be made.
_WHEN_THEN = {
    "api": (
        "the client sends each request below, in order",
        "each response has the status and content shown",
    ),
    "ui_e2e": ("the user follows the steps below, in order", "the page shows what each expectation names"),
    "unit": ("each statement below runs, in order", "each returns or raises the result shown"),
    "unknown": ("the behaviour in this requirement is exercised", "the result is as the requirement states"),
}


def write_spec(ticket: ParsedTicket, ids: Sequence[str], target: Target) -> str:
    """`ids` names the ticket's criteria, in their order."""
    criteria = dict(zip(ids, ticket.criteria, strict=True))
    sections = {
        "Overview": _overview(ticket),
        "Functional Requirements": "\n".join(
            f"- **{name}** {_must(each.text)}" for name, each in criteria.items()
        ),
        "Non-Functional Requirements": _quoted(ticket, Role.NON_FUNCTIONAL),
        "Acceptance Criteria": "\n\n".join(
            _acceptance(name, each, ticket) for name, each in criteria.items()
        ),
        "Edge Cases": _edge_cases(ticket, criteria),
        "Out of Scope": _quoted(ticket, Role.OUT_OF_SCOPE),
        "Test Data": _test_data(ticket, target),
        "Dependencies and Assumptions": _assumptions(ticket, criteria),
        "Risk": _risk(ticket),
    }
    return document(ticket.title, {heading: text or NOT_STATED for heading, text in sections.items()})


def title_of(criterion: Criterion) -> str:
    return " ".join(criterion.text.split()).rstrip(".")


def _quote(text: str) -> str:
    """As a quotation, the ticket's prose can't add a section, a requirement or an example."""
    return "\n".join(f"> {line}".rstrip() for line in text.split("\n")) if text else ""


def _paragraphs(*texts: str) -> str:
    return "\n\n".join(filter(None, texts))


def _quoted(ticket: ParsedTicket, role: Role) -> str:
    return _paragraphs(*(_quote(passage.text) for passage in ticket.passages if passage.role is role))


def _overview(ticket: ParsedTicket) -> str:
    passages = [passage for passage in ticket.passages if passage.role not in _PLACED]
    return _paragraphs(*(_quote(_paragraphs(p.heading and f"**{p.heading}**", p.text)) for p in passages))


def _must(text: str) -> str:
    sentence = text if text.endswith((".", "!", "?")) else f"{text}."
    is_binding = re.search(r"\b(MUST|SHALL)\b", text)
    return sentence if is_binding else f"The system MUST meet this criterion: {sentence}"


def _acceptance(name: str, criterion: Criterion, ticket: ParsedTicket) -> str:
    example = criterion.example
    when, then = _WHEN_THEN[kind_of(example)]
    given = phrases.CODE if kind_of(example) == "unit" else phrases.APPLICATION
    given += " and the Setup has run" if ticket.setup else ""
    given += "".join("\n- **And** " + sentence_for(each, "`") for each in example.given)
    when += ", once for each row of the table" if example.table else ""
    clauses = f"- **Given** {given}\n- **When** {when}\n- **Then** {then}"
    missing = "No example was given, so this is not automated."
    return _paragraphs(
        f"### {name}: {title_of(criterion)}", _quote(criterion.details), clauses, example.source or missing
    )


def _edge_cases(ticket: ParsedTicket, criteria: dict[str, Criterion]) -> str:
    refusals = [(name, each) for name, each in criteria.items() if type_of(each.example) != "functional"]
    listed = "\n".join(f"- {title_of(each)} ({name})." for name, each in refusals)
    return _paragraphs(_quoted(ticket, Role.EDGE_CASES), listed)


def _test_data(ticket: ParsedTicket, target: Target) -> str:
    from_sign_in = captured_by_anyone(target)
    names = [name for name in environment_variables(ticket) if name not in from_sign_in]
    notes = [f"- `{{{{{name}}}}}` is read from `{environment_name(name)}`." for name in sorted(names)]
    notes += [f"- `{{{{{name}}}}}` is captured by the profile's sign-in." for name in sorted(from_sign_in)]
    examples = (ticket.setup, *ticket.examples, ticket.cleanup)
    if any(use.name == UNIQUE for example in examples for use in example.uses):
        notes.append("- `{{unique}}` is a short string that is new for each run of a case.")
    if ticket.examples:
        notes.append("- The tests are compiled from the examples. To change a value, edit it in its example.")
    return _paragraphs(
        "\n".join(notes),
        _fixture(ticket, Role.SETUP, ticket.setup),
        _fixture(ticket, Role.CLEANUP, ticket.cleanup),
        _flows(needed_by(ticket.examples, flows_of(target))),
    )


def _flows(flows: list[NamedFlow]) -> str:
    """Quoted, since they are the team's and not this ticket's to edit."""
    parts = []
    for each in flows:
        role = each.example.role and f", as {each.example.role}"
        before = "".join(f', after "{given.name}"' for given in each.example.given)
        undoing = each.cleanup.source and f"Afterwards:\n\n{each.cleanup.source}"
        head = f"**{each.given.name}**{role}{before}"
        parts.append(_quote(_paragraphs(head, each.example.source, undoing)))
    note = "These are the team's own, and are changed in its file of flows."
    return _paragraphs("### Flows", note, *parts) if parts else ""


def _fixture(ticket: ParsedTicket, role: Role, example: Example) -> str:
    given = "\n".join("- **Given** " + sentence_for(each, "`") for each in example.given)
    user = example.role and f"It runs (as {example.role})."
    content = _paragraphs(_quoted(ticket, role), given, user, example.source)
    return content and f"### {role.name.title()}\n\n{content}"


def _assumptions(ticket: ParsedTicket, criteria: dict[str, Criterion]) -> str:
    manual = [name for name, criterion in criteria.items() if not criterion.example]
    notes = [
        f"- Assumption: {name} is checked in some other way, since it has no example." for name in manual
    ]
    for heading in ticket.illustrated:
        place = f'under "{heading}"' if heading else "in the opening text"
        notes.append(f"- Assumption: the example {place} only illustrates, and is not run.")
    return "\n".join(notes)


def _risk(ticket: ParsedTicket) -> str:
    if any(type_of(example) == "security" for example in ticket.examples):
        return "HIGH: the examples cover who may have access."
    if any(map(writes, ticket.examples)):
        return "MEDIUM: the examples change stored data."
    if len(ticket.examples) < len(ticket.criteria):
        return "MEDIUM: some criteria have no example, so they will not be checked."
    return "LOW: no example is refused access or sends a request that changes data."

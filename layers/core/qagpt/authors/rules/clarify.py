"""What is said of a ticket without a model: which examples are missing, and how it will be tested."""

from collections import Counter

from qagpt.authors.base import Analysis, Question, preset_test_kind
from qagpt.authors.rules.answers import Gap
from qagpt.authors.rules.spec import NOT_STATED
from qagpt.authors.rules.traits import entities, kind_of, main_kind
from qagpt.codegen.naming import area
from qagpt.knowledge.bundle import Proposal
from qagpt.notation.parsed_ticket import ParsedTicket
from qagpt.notation.sections import Role

MOST_QUESTIONS = 5
NO_EXAMPLES = (
    "This ticket has no examples, and the rules author never guesses at prose. Either add examples, "
    "here or in the ticket, or set LLM_PROVIDER so that a model writes the tests."
)
_HOW = "Answer with an `http`, `steps` or `pycon` block. Left empty, it is reported as not automated."
_CHECKED = {
    "api": "through the API",
    "ui_e2e": "in a browser",
    "unit": "by calling the code",
    "unknown": "not at all",
}


def analyse(ticket: ParsedTicket, gaps: list[Gap], tech_context: str) -> Analysis:
    is_first_message = not ticket.examples and not any(gap.was_asked for gap in gaps)
    open_gaps = [gap for gap in gaps if gap.problem] + [gap for gap in gaps if not gap.was_asked]
    questions = [_question(gap) for gap in open_gaps[:MOST_QUESTIONS]]
    if is_first_message:
        questions[0].text = f"{NO_EXAMPLES} {questions[0].text}"
    count, kind = len(ticket.criteria), main_kind(ticket.examples)
    summary = f"{ticket.title.rstrip('.')}: {len(ticket.examples)} of {count} criteria have an example."
    return Analysis(
        summary=summary if ticket.examples else NO_EXAMPLES,
        domain=area(ticket.title).lower(),
        entities=entities([ticket.setup, *ticket.examples]),
        complexity="low" if count < 5 else "medium" if count < 13 else "high",
        test_kind=preset_test_kind(tech_context) if kind == "unknown" else kind,
        confidence=round(0.8 * (1 - len(open_gaps) / count), 2) if questions else 1.0,
        questions=questions,
    )


def propose(ticket: ParsedTicket) -> Proposal:
    """The approach at the spec gate."""
    opening = next((passage.text for passage in ticket.passages if passage.role is Role.PROSE), ticket.title)
    kinds = Counter(kind_of(criterion.example) for criterion in ticket.criteria)
    checked = ", ".join(f"{count} {_CHECKED[kind]}" for kind, count in kinds.items())
    return Proposal(
        business_summary=opening.partition("\n\n")[0],
        technical_summary=f"The ticket's examples check its criteria: {checked}.",
        data_entities=entities([ticket.setup, *ticket.examples]),
        validation_criteria=[criterion.text for criterion in ticket.criteria],
        simpler_alternative=NOT_STATED,
        trade_offs="The tests check exactly what the examples show, and nothing that the prose only implies.",
    )


def _question(gap: Gap) -> Question:
    criterion = f'"{gap.criterion.text}" (line {gap.criterion.line})'
    text = f"Which example shows {criterion}?"
    if gap.problem:
        text = f"The example for {criterion} could not be read: {gap.problem}"
    return Question(id=gap.question_id, text=f"{text} {_HOW}", is_required=False, category="scope")

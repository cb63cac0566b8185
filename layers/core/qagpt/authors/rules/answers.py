"""The ticket, completed by the examples that people gave in their answers."""

from collections import Counter
from dataclasses import dataclass, replace
from zlib import crc32

from qagpt.authors.base import Brief
from qagpt.errors import InputError
from qagpt.markdown.syntax import pieces
from qagpt.markdown.writing import code_block
from qagpt.notation.binding import check_variables
from qagpt.notation.examples import Example, read_example
from qagpt.notation.http import REQUEST_LINE
from qagpt.notation.outline import outline
from qagpt.notation.parsed_ticket import (
    Criterion,
    ParsedTicket,
    environment_variables,
    parse_ticket,
    refuse_if_unchecked,
)
from qagpt.notation.roles import role_in
from qagpt.notation.sign_in import provided_names


@dataclass(frozen=True)
class Gap:
    """A criterion that has no example."""

    question_id: str
    criterion: Criterion
    was_asked: bool
    # Why the last answer could not be used.
    problem: str = ""


def answered_ticket(brief: Brief) -> tuple[ParsedTicket, list[Gap]]:
    ticket, answers = brief.ticket, [*(brief.baseline.answers if brief.baseline else []), *brief.answers]
    provided = provided_names(brief.environment, brief.target)
    text = ticket.description if ticket.description.strip() else ticket.title
    parsed = parse_ticket(text, ticket.file, provided, target=brief.target)
    latest = {answer.question.id: answer.text for answer in answers}
    criteria, gaps = [], []
    for question_id, criterion in zip(_question_ids(parsed), parsed.criteria, strict=True):
        problem = ""
        if not criterion.example and latest.get(question_id, "").strip():
            try:
                criterion = _with_answer(criterion, latest[question_id], parsed)
            except InputError as error:
                problem = str(error)
        criteria.append(criterion)
        if not criterion.example:
            gaps.append(Gap(question_id, criterion, question_id in latest, problem))
    title = " ".join(ticket.title.split()) or parsed.title or "Untitled"
    return replace(parsed, title=title, criteria=tuple(criteria)), gaps


def _question_ids(ticket: ParsedTicket) -> list[str]:
    """Made from each criterion's words, so that an answer follows it through edits of the ticket."""
    seen: Counter[str] = Counter()
    ids = []
    for criterion in ticket.criteria:
        seen[criterion.text] += 1
        ids.append(f"example-{crc32(f'{criterion.text} {seen[criterion.text]}'.encode()):08x}")
    return ids


def _with_answer(criterion: Criterion, answer: str, ticket: ParsedTicket) -> Criterion:
    nodes = outline(_fenced(answer.strip()), reads_quotes=True)
    example, prose = read_example(nodes, "", role=role_in(criterion.text))
    example = replace(example, given=criterion.example.given)
    if example:
        _check(example, ticket)
    details = "\n\n".join(filter(None, [criterion.details, *(node.source for node in prose)]))
    return replace(criterion, example=example, details=details)


def _fenced(answer: str) -> str:
    """In a form's text box, people often leave the fence out."""
    first = answer.partition("\n")[0].strip()
    language = "pycon" if first.startswith(">>>") else "http" if REQUEST_LINE.fullmatch(first) else ""
    language = language or ("steps" if "| expect_" in answer else "")
    has_fence = any(fence for _, fence in pieces(answer))
    return code_block(answer, language) if language and not has_fence else answer


def _check(example: Example, ticket: ParsedTicket) -> None:
    refuse_if_unchecked(example, "")
    with_answer = replace(ticket, criteria=(*ticket.criteria, Criterion("", 0, "", example)))
    from_outside = environment_variables(with_answer)
    check_variables(with_answer.examples, ticket.setup, ticket.cleanup, from_outside, "")

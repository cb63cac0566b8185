"""Answers to a gate's questions, checked when they are sent."""

from dataclasses import replace

from qagpt.authors.base import Answer, Brief, Question
from qagpt.authors.rules.answers import answered_ticket
from qagpt.documents.kinds import Kind
from qagpt.errors import InputError
from qagpt.notation.examples import Example, read_example
from qagpt.notation.outline import outline
from qagpt.review.links import Visit
from qagpt.review.runnable import refuse_unrunnable
from qagpt.stages.briefing import brief_for
from qagpt.stages.work import Work

REQUIRED = "This question must be answered, unless you choose to go on without answers."
ONLY_PROSE = (
    "This has no example, and the rules author never guesses at prose. "
    "Write an `http`, `steps` or `pycon` block, or leave the box empty."
)


class AnswersError(InputError):
    """Some answers can't be used. `problems` says why, by the question's id."""

    def __init__(self, questions: list[Question], problems: dict[str, str]) -> None:
        self.problems = problems
        numbered = enumerate(questions, 1)
        said = (f"Question {number}: {problems[each.id]}" for number, each in numbered if each.id in problems)
        super().__init__(" ".join(said))


def questions_at(visit: Visit) -> list[Question]:
    return visit.work.objects.analysis(visit.gate.version).get().questions


def given(questions: list[Question], typed: dict[str, str]) -> dict[str, str]:
    return {each.id: text for each in questions if (text := typed.get(each.id, "").strip("\n")).strip()}


def checked_answers(visit: Visit, typed: dict[str, str]) -> dict[str, str]:
    questions = questions_at(visit)
    answers, problems = given(questions, typed), {}
    brief = brief_for(visit.work, Kind.SPEC)
    for question in questions:
        try:
            if question.id in answers:
                _refuse_unusable(visit.work, brief, Answer(question=question, text=answers[question.id]))
            elif question.is_required:
                raise InputError(REQUIRED)
        except InputError as error:
            problems[question.id] = str(error)
    if problems:
        raise AnswersError(questions, problems)
    return answers


def _refuse_unusable(work: Work, brief: Brief, answer: Answer) -> None:
    ticket, gaps = answered_ticket(brief)
    gap = next((each for each in gaps if each.question_id == answer.question.id), None)
    if gap:
        example = _example_for(ticket.criteria.index(gap.criterion), brief, answer)
    else:
        # A model may be shown a request with no response, as a ticket's Setup may.
        example = read_example(outline(answer.text), "", is_fixture=True)[0]
    refuse_unrunnable(work, [example], ticket.setup, ticket.cleanup)


def _example_for(criterion: int, brief: Brief, answer: Answer) -> Example:
    """As the rules author will read it."""
    ticket, gaps = answered_ticket(replace(brief, answers=[*brief.answers, answer]))
    if left := next((each for each in gaps if each.question_id == answer.question.id), None):
        raise InputError(left.problem or ONLY_PROSE)
    return ticket.criteria[criterion].example

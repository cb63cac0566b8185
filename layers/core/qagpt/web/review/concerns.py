"""What needs a reviewer's judgement. A new concern is one function, and one line of CONCERNS."""

import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import partial

from qagpt.documents.claims import topics
from qagpt.documents.ids import requirement_ids
from qagpt.documents.kinds import Files, Kind
from qagpt.documents.markdown import read_blocks
from qagpt.results import Coverage
from qagpt.stages.briefing import edits_of
from qagpt.web.review.summary import Draft

MOST_POINTS = 100
OF_REHEARSAL = ("expected-to-fail", "not-reached")
_ASSUMPTION = re.compile(r"(?i)^[\s#*_]{0,20}(?:assumptions?|assumed)[*_]{0,2}:[*_]{0,2}\s*(\S.*)", re.DOTALL)


@dataclass(frozen=True)
class Point:
    # Markdown, on one line.
    text: str
    # What it is about, such as a requirement's id.
    label: str = ""
    detail: str = ""
    # The number of the finding that it stands for, which links it to its line.
    finding: int = 0


@dataclass(frozen=True)
class Concern:
    title: str
    tone: str
    points: list[Point]
    count: int


def concerns_of(draft: Draft) -> list[Concern]:
    found = ((title, tone, list(find(draft))) for title, tone, find in CONCERNS)
    return [
        Concern(title, tone, points[:MOST_POINTS], len(points)) for title, tone, points in found if points
    ]


def _undone_edits(draft: Draft) -> Iterator[Point]:
    """Lines that a person wrote or removed, which stood so until this draft."""
    comparison = draft.reading.comparison
    if not (comparison and comparison.was_reviewed):
        return
    last, now = _lines(comparison.before), _lines(draft.reading.files)
    for edit in edits_of(draft.work, draft.kind):
        before, after = _lines(edit.before), _lines(edit.after)
        lost = [line for line in after if line not in before and line in last and line not in now]
        back = [line for line in before if line not in after and line not in last and line in now]
        yield from (Point(_as_code(line), detail=f"{edit.by} wrote this, and it is gone.") for line in lost)
        yield from (
            Point(_as_code(line), detail=f"{edit.by} took this out, and it is back.") for line in back
        )


def _judges_question(draft: Draft) -> Iterator[Point]:
    evaluation = draft.reading.evaluation
    if evaluation and evaluation.question and draft.work.state.mending != "locators":
        yield Point(evaluation.question)


def _low_score(draft: Draft) -> Iterator[Point]:
    """When no error explains why the judge did not pass it."""
    evaluation, state = draft.reading.evaluation, draft.work.state
    if evaluation and state.result == "NEEDS_HUMAN" and not (state.errors or state.mending == "locators"):
        yield Point(evaluation.feedback or f"It scored {evaluation.score} of 100.")


def _findings(draft: Draft, blocking: bool) -> Iterator[Point]:
    numbered = draft.reading.findings
    found = ((number, each) for number, each in numbered if each.blocks == blocking)
    return (Point(each.message, finding=number) for number, each in found if each.rule not in OF_REHEARSAL)


def _of_rule(draft: Draft, rule: str) -> Iterator[Point]:
    return (
        Point(each.message, finding=number) for number, each in draft.reading.findings if each.rule == rule
    )


def _overlaps(draft: Draft, relation: str) -> Iterator[Point]:
    evaluation = draft.reading.evaluation
    for each in (each for each in (evaluation.overlaps if evaluation else []) if each.relation == relation):
        yield Point(
            each.other.text, each.requirement, f"{each.ticket} says so in {each.other.id}. {each.evidence}"
        )


def _gaps(draft: Draft, coverage: Coverage) -> Iterator[Point]:
    found = (each for each in draft.coverage if each.coverage == coverage)
    return (Point(each.text, each.id, " ".join(each.gaps)) for each in found)


def _assumptions(draft: Draft) -> Iterator[Point]:
    """Less those that only say again that a requirement is not checked."""
    unchecked = {each.id for each in draft.coverage if each.coverage == "none"}
    for path, text in draft.reading.written.items():
        is_prose = path.endswith(".md")
        parts = [block.text for block in read_blocks(text, path)] if is_prose else text.split("\n")
        for found in filter(None, map(_ASSUMPTION.match, parts)):
            if not (found[1].endswith("has no example.") and unchecked.issuperset(requirement_ids(found[1]))):
                yield Point(found[1])


def _open_questions(draft: Draft) -> Iterable[Point]:
    """The rules author asks only for examples, and those that are missing are listed as not checked."""
    if draft.kind is not Kind.SPEC or draft.work.check_context(draft.kind).examples_only:
        return []
    return [Point(answer.question.text) for answer in draft.work.answers if not answer.text]


def _additions(draft: Draft) -> Iterator[Point]:
    """Requirements and cases that speak mostly of things that neither the ticket nor an answer does."""
    context = draft.work.check_context(draft.kind)
    spec, strategy = draft.documents.spec, draft.documents.strategy
    known = topics(f"{context.title} {context.ticket} {context.answers}")
    written = []
    if draft.kind is Kind.SPEC and spec:
        written = [(each.id, each.wording) for each in spec.requirements]
    elif draft.kind is Kind.STRATEGY and strategy:
        written = [(each.id, each.title) for each in strategy.cases]
    for name, text in written:
        if len(topics(text) - known) > max(1, len(topics(text) & known)):
            yield Point(text, name)


def _lines(files: Files) -> dict[str, None]:
    return dict.fromkeys(filter(None, (line.strip() for text in files.values() for line in text.split("\n"))))


def _as_code(line: str) -> str:
    return f"`` {line[:200].replace('``', '` `')} ``"


# In the order in which they are shown: a title, a tone, and what finds the points.
CONCERNS: list[tuple[str, str, Callable[[Draft], Iterable[Point]]]] = [
    ("An edit is undone", "bad", _undone_edits),
    ("The judge asks", "info", _judges_question),
    ("The judge did not pass it", "warn", _low_score),
    ("Errors", "bad", partial(_findings, blocking=True)),
    ("Expected to fail", "bad", partial(_of_rule, rule="expected-to-fail")),
    ("Not reached", "warn", partial(_of_rule, rule="not-reached")),
    ("Contradicts another ticket", "bad", partial(_overlaps, relation="contradicts")),
    ("Repeats another ticket", "warn", partial(_overlaps, relation="repeats")),
    ("Not checked", "warn", partial(_gaps, coverage="none")),
    ("Partly checked", "warn", partial(_gaps, coverage="partial")),
    ("Added beyond the ticket", "warn", _additions),
    ("Assumed", "warn", _assumptions),
    ("Left unanswered", "warn", _open_questions),
    ("Warnings", "plain", partial(_findings, blocking=False)),
]

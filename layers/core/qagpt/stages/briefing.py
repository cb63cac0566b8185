"""What an author is told before it writes or judges a document."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

from qagpt.acceptance.sign_ins import SignIns
from qagpt.authors.base import Answer, Baseline, Brief
from qagpt.documents.kinds import Files, Kind
from qagpt.rehearsal.telling import verified_walks
from qagpt.stages.joining import kept_baseline
from qagpt.stages.mending import mending_notes
from qagpt.stages.work import Work
from qagpt.store.records import Version

REVISIONS_REMEMBERED = 10


@dataclass(frozen=True)
class Edit:
    by: str
    before: Files
    after: Files


def brief_for(work: Work, kind: Kind) -> Brief:
    baseline = None if work.state.mending else baseline_for(work, kind)
    return Brief(
        ticket=work.request.ticket,
        target=work.target,
        knowledge=work.knowledge,
        analysis=work.analysis,
        walks=verified_walks(work.rehearsal),
        plain=work.rehearsal.plain,
        answers=_inherited_answers(work, baseline) + work.answers + _never_asked(work),
        approved=work.approved_before(kind),
        baseline=baseline,
        environment=frozenset(work.request.environment),
    )


def brief_for_rewriting(work: Work, kind: Kind) -> Brief:
    """The brief, with the last draft and what was said of it, if anything was."""
    said = [mending_notes(work), _rejection(work, kind), _judgement(work, kind)]
    feedback = "\n\n".join(filter(None, said))
    if not feedback:
        return brief_for(work, kind)
    patching_afresh = work.state.mending and not work.state.attempt
    previous = work.approved[kind] if patching_afresh else work.latest(kind)
    return replace(brief_for(work, kind), previous=previous, feedback=feedback)


def baseline_for(work: Work, kind: Kind) -> Baseline | None:
    """This document as last approved, here, in an earlier run or in the repository, if it is carried on.

    It is when its inputs have changed, and when it is sent back holding what a person wrote.
    """
    home = work.knowledge.home
    kept = kept_baseline(home)
    # An earlier run may be ahead of the repository, but only the repository has what people changed there.
    is_ahead = kept is None or not (home and home.own and home.own.changed)
    for run in _lineage(work) if is_ahead else [work]:
        if version := _last_approved(run, kind):
            inputs = {each: number for each, number in work.state.approved.items() if each in kind.earlier}
            is_carried = run is not work or version.inputs != inputs or any(edits_of(work, kind))
            return _baseline(run, version) if is_carried else kept
    return kept


def edits_of(work: Work, kind: Kind) -> Iterator[Edit]:
    """What people changed in this document at its gates, in this run or an earlier revision."""
    for run in _lineage(work):
        for gate in run.gates:
            if gate.name == kind and gate.outcome and gate.outcome.decision == "edit":
                yield Edit(gate.outcome.by, run.files(kind, gate.version), run.files(kind, gate.version + 1))


def _lineage(work: Work) -> Iterator[Work]:
    yield work
    for _ in range(REVISIONS_REMEMBERED):
        if not work.run.revises:
            return
        work = Work.at_checkpoint(work.services, work.services.runs.get(work.run.revises))
        yield work


def _last_approved(work: Work, kind: Kind) -> Version | None:
    approved = [version for version in work.versions.values() if version.kind == kind and version.approved_by]
    return approved[-1] if approved else None


def _baseline(work: Work, version: Version) -> Baseline:
    numbers = {**version.inputs, version.kind: version.number}
    return Baseline(
        ticket=work.request.ticket,
        analysis=work.analysis,
        answers=work.answers,
        approved={kind: work.files(kind, number) for kind, number in numbers.items()},
        plain=work.rehearsal_of(numbers.get(Kind.TEST_CASES)).plain,
        sign_ins=SignIns.of(work.request.project.target()),
    )


def _inherited_answers(work: Work, baseline: Baseline | None) -> list[Answer]:
    return [answer for answer in baseline.answers if answer not in work.answers] if baseline else []


def _never_asked(work: Work) -> list[Answer]:
    """Questions that were still open when the last batch had been used."""
    state = work.state
    if state.batches < state.limits.max_batches or state.confidence >= state.limits.confidence_threshold:
        return []
    last = work.objects.analysis(state.batches + 1).find()
    return [Answer(question=question) for question in last.questions] if last else []


def _rejection(work: Work, kind: Kind) -> str:
    number = work.state.rejected_at
    gate = work.services.gates.find(work.run.run_id, number) if number else None
    if gate is None or gate.outcome is None or gate.outcome.rewrite != kind:
        return ""
    return f"A reviewer sent this back, and wrote:\n{gate.outcome.feedback}"


def _judgement(work: Work, kind: Kind) -> str:
    if not work.state.attempt:
        return ""
    evaluation = work.objects.evaluation(kind, work.state.versions[kind]).get()
    points = [*map(str, evaluation.findings), *evaluation.recommendations]
    headline = f"The judge scored the last draft {evaluation.score} of 100. {evaluation.feedback}"
    return "\n".join([headline.strip(), *(f"- {point}" for point in points)])

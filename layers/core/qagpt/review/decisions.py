"""A person's side of a gate: checking what they submitted, and recording it."""

from dataclasses import dataclass, field, replace
from datetime import timedelta

from qagpt.documents.kinds import Files, Kind
from qagpt.errors import ConflictError, InputError
from qagpt.limits import KB, refuse_if_larger
from qagpt.review.answers import checked_answers, given, questions_at
from qagpt.review.edits import ErrorFindingsError, edited, errors_in, refuse_empty_plan
from qagpt.review.links import Visit
from qagpt.review.settle import close, settle
from qagpt.store.documents import digest
from qagpt.store.gates import Unsent
from qagpt.store.records import QUESTIONS, AuditEntry, Outcome, now

NOTE_BYTES = 16 * KB
ANSWERS_BYTES = 256 * KB
DEFERRAL_DAYS = range(1, 14)


class GateClosedError(ConflictError):
    """Someone else decided first, or the gate or its run has ended."""


@dataclass(frozen=True)
class Submission:
    decision: str
    feedback: str = ""
    # The earlier document that a rejection sends back.
    rewrite: str = ""
    # The edited files. Those that aren't here stay as they are.
    files: Files = field(default_factory=dict)
    override: bool = False
    answers: dict[str, str] = field(default_factory=dict)
    remind_in_days: int = 2
    automatic: bool = False


def decide(visit: Visit, submission: Submission) -> None:
    """Raises InputError, and changes nothing, when the submission can't be taken."""
    if not visit.is_open:
        if visit.gate.outcome and visit.work.run.checkpoint.gates_closed < visit.gate.number:
            # The request that decided may have been cut short before it woke the machine.
            settle(visit.work.services, visit.gate)
        raise GateClosedError("This gate is closed.")
    _refuse_too_long(submission)
    if submission.decision == "defer":
        _defer(visit, submission)
        keep(visit, submission)
    elif not close(visit.work.services, visit.gate, _outcome(visit, submission)):
        raise GateClosedError("Someone else decided first.")


def keep(visit: Visit, submission: Submission) -> None:
    """So that what was typed is in its box again, on whichever of the gate's pages comes next."""
    _refuse_too_long(submission)
    answers = given(questions_at(visit), submission.answers) if visit.gate.name == QUESTIONS else {}
    rewrite = submission.rewrite if submission.rewrite in list(Kind) else ""
    unsent = Unsent(feedback=submission.feedback, rewrite=rewrite, answers=answers)
    visit.work.services.gates.keep(visit.link, unsent)


def is_repeat(closed: Visit, submission: Submission) -> bool:
    """Whether this person has already decided just this, as by a second tap."""
    gate, outcome = closed.gate, closed.gate.outcome
    if not outcome or (outcome.by, outcome.feedback) != (closed.link.reviewer, submission.feedback.strip()):
        return False
    if submission.decision == "edit" and gate.name != QUESTIONS:
        draft = closed.work.files(gate.name, gate.version)
        is_of_draft = bool(submission.files) and submission.files.keys() <= draft.keys()
        return is_of_draft and outcome.sha256 == digest(edited(draft, submission.files))
    if outcome.decision != submission.decision:
        return False
    if outcome.decision == "answer":
        return outcome.answers == given(questions_at(closed), submission.answers)
    return outcome.decision != "reject" or outcome.rewrite == (submission.rewrite or gate.name)


def _refuse_too_long(submission: Submission) -> None:
    refuse_if_larger(len(submission.feedback.encode()), NOTE_BYTES, "feedback", "Shorten it.")
    size = sum(len(text.encode()) for text in submission.answers.values())
    refuse_if_larger(size, ANSWERS_BYTES, "answer", "Shorten it.")


def _outcome(visit: Visit, submission: Submission) -> Outcome:
    name, decision = visit.gate.name, submission.decision
    allowed = ["answer", "approve"] if name == QUESTIONS else ["approve", "reject", "edit"]
    if visit.work.run.is_patch:
        # It is of several tickets, whose tests can't be run or written again as one.
        allowed, submission = ["approve", "reject"], replace(submission, rewrite="")
    if decision not in [*allowed, "cancel"]:
        raise InputError("That is not a decision.", f"Choose one of {', '.join(allowed)}, defer or cancel.")
    outcome = Outcome.model_validate(
        {
            "decision": decision,
            "by": visit.link.reviewer,
            "automatic": submission.automatic,
            "feedback": submission.feedback.strip(),
        }
    )
    if decision == "cancel":
        return outcome
    if name == QUESTIONS:
        outcome.answers = checked_answers(visit, submission.answers) if decision == "answer" else {}
    elif decision == "reject":
        outcome.rewrite = _sent_back(name, submission)
    else:
        _approve(visit, name, submission, outcome)
    return outcome


def _sent_back(kind: Kind, submission: Submission) -> Kind:
    if not submission.feedback.strip():
        raise InputError("A rejection needs feedback.", "Say what should change.")
    if submission.rewrite not in ["", kind, *kind.earlier]:
        raise InputError("That document can't be sent back from here.", "Name this one or an earlier one.")
    return Kind(submission.rewrite or kind)


def _approve(visit: Visit, kind: Kind, submission: Submission, outcome: Outcome) -> None:
    """The draft, or the person's edit of it. Saving an unchanged text is no edit."""
    work, gate = visit.work, visit.gate
    draft = work.files(kind, gate.version)
    files = edited(draft, submission.files) if submission.decision == "edit" else draft
    errors = errors_in(work, kind, draft, files) if submission.decision == "edit" else []
    if errors and not submission.override:
        raise ErrorFindingsError(errors)
    if files != draft:
        outcome.sha256 = work.services.documents.put_content(work.run.run_id, files)
        outcome.overrode_errors = bool(errors)
        return
    if gate.state.errors:
        refuse_empty_plan(kind, draft)
    outcome.decision, outcome.sha256 = "approve", work.versions[kind, gate.version].sha256
    outcome.overrode_errors = gate.state.errors


def _defer(visit: Visit, submission: Submission) -> None:
    if submission.remind_in_days not in DEFERRAL_DAYS:
        raise InputError("That is not a time for a reminder.", "Choose from 1 to 13 days.")
    services, gate, reviewer = visit.work.services, visit.gate, visit.link.reviewer
    note, delay = submission.feedback.strip(), timedelta(days=submission.remind_in_days)
    # The gate must outlive its reminder.
    expires_at = max(gate.expires_at, now() + delay + timedelta(days=1))
    deferred = services.gates.change_if_open(
        gate, deferred_by=reviewer, deferral_note=note, remind_at=now() + delay, expires_at=expires_at
    )
    if deferred is None:
        raise GateClosedError("Someone else decided first.")
    entry = AuditEntry(action="defer", by=reviewer, gate=gate.name, version=gate.version, note=note)
    services.runs.record(gate.run_id, f"defer#{entry.at.isoformat()}", entry)

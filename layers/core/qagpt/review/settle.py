"""Closing a gate, and everything that follows from it.

One conditional write decides. All that follows is derived from that record and safe to repeat,
so whoever finds a closed gate can finish the job: the page, or the gate when its wait times out.
"""

from contextlib import suppress

from qagpt import mail
from qagpt.documents.kinds import SPEC_FILE, Kind
from qagpt.errors import SupersededError
from qagpt.knowledge.library import standards_of
from qagpt.observability import logger, measure
from qagpt.services import Services
from qagpt.stages.status import tell_ticket
from qagpt.state import RunState
from qagpt.store.records import ACTIVE, QUESTIONS, AuditEntry, Gate, Outcome, Run, Status
from qagpt.store.teams import ApprovedSpec, Feedback

FEEDBACK_CHARS = 1000
ENDINGS = {"cancel": (Status.CANCELLED, "RunsCancelled"), "expire": (Status.EXPIRED, "RunsExpired")}


def close(services: Services, gate: Gate, outcome: Outcome) -> bool:
    """False when another decision came first."""
    closed = services.gates.change_if_open(gate, outcome=outcome)
    if closed is None:
        return False
    waited_s = (outcome.at - gate.opened_at).total_seconds()
    logger.info("Gate closed", run_id=gate.run_id, gate=gate.name, decision=outcome.decision)
    measure(services.wiring.environment, {"GateWait": waited_s}, gate=gate.name)
    settle(services, closed)
    return True


def settle(services: Services, gate: Gate) -> None:
    outcome = gate.outcome
    assert outcome is not None
    run, state = services.runs.get(gate.run_id), state_after(gate, outcome)
    services.runs.record(gate.run_id, f"gate#{gate.number:06}", _audit_entry(gate, outcome))
    if outcome.decision in ENDINGS:
        _end(services, run, gate, outcome)
    else:
        if gate.name != QUESTIONS:
            _learn(services, run, gate, gate.name, outcome)
        with suppress(SupersededError):
            services.runs.update(gate.state, status=Status.RUNNING, waiting_for=[])
    answer_token(services, gate.task_token, state.model_dump_json())
    tell_ticket(services, run)


def state_after(gate: Gate, outcome: Outcome) -> RunState:
    state = gate.state.but(decision=outcome.decision, gates_closed=gate.number, step=gate.state.step + 1)
    if outcome.decision in ENDINGS:
        return state
    if gate.name == QUESTIONS:
        return state.but(batches=gate.version)
    state = state.but(attempt=0, rejected_at=0)
    if gate.mending:
        strengthened = state.strengthened or gate.mending == "survivors"
        state = state.but(heal_rounds=state.heal_rounds + 1, strengthened=strengthened)
    if outcome.decision != "reject":
        number = _approved_number(gate, outcome)
        return state.with_version(gate.name, number).but(approved={**state.approved, gate.name: number})
    rewrite = outcome.rewrite or gate.name
    if gate.mending and rewrite == Kind.CODE:
        # A refused patch leaves the approved tests as they are.
        return state.but(resume_at="report")
    approved = {kind: state.approved[kind] for kind in rewrite.earlier}
    return state.but(resume_at=f"write_{rewrite}", approved=approved, rejected_at=gate.number, mending=None)


def _approved_number(gate: Gate, outcome: Outcome) -> int:
    return gate.version + (outcome.decision == "edit")


def _audit_entry(gate: Gate, outcome: Outcome) -> AuditEntry:
    override = "Error findings were overridden." if outcome.overrode_errors else ""
    earlier = outcome.rewrite if outcome.rewrite != gate.name else None
    sent_back = f"Sent back to the {earlier.label}." if earlier else ""
    return AuditEntry(
        action=outcome.decision,
        by=outcome.by,
        gate=gate.name,
        version=_approved_number(gate, outcome),
        automatic=outcome.automatic,
        note=" ".join(filter(None, [override, sent_back, outcome.feedback])),
        at=outcome.at,
    )


def _learn(services: Services, run: Run, gate: Gate, kind: Kind, outcome: Outcome) -> None:
    """Record the approval, and keep for the team what a person approved or objected to."""
    team, number = services.team(run.team), _approved_number(gate, outcome)
    if outcome.decision == "reject":
        feedback = Feedback(kind=outcome.rewrite or kind, text=outcome.feedback[:FEEDBACK_CHARS])
        team.add_feedback(run.domain, outcome.at, feedback)
        return
    if outcome.decision == "edit":
        inputs = {earlier: gate.state.approved[earlier] for earlier in kind.earlier}
        services.documents.add(run.run_id, kind, number, outcome.sha256, author=outcome.by, inputs=inputs)
    services.documents.annotate(run.run_id, kind, number, approved_by=outcome.by)
    if kind == Kind.SPEC and not outcome.automatic:
        text = services.documents.content(run.run_id, outcome.sha256)[SPEC_FILE]
        team.add_to_library(
            run.run_id, outcome.at, ApprovedSpec(req_id=run.req_id, standards=standards_of(text, run.req_id))
        )


def _end(services: Services, run: Run, gate: Gate, outcome: Outcome) -> None:
    status, metric = ENDINGS[outcome.decision]
    still_here = run.checkpoint.gates_closed < gate.number
    if not (still_here and services.runs.change(run, ACTIVE, status=status, waiting_for=[])):
        return
    measure(services.wiring.environment, {metric: 1})
    if status == Status.EXPIRED:
        body = (
            f"Nobody decided in time, so the run expired. `qagpt resume {run.run_id}` opens the gate again."
        )
        for reviewer in gate.reviewers:
            mail.send(services, mail.Mail(reviewer, f"Expired: {run.title}", body, run.run_id))


def answer_token(services: Services, task_token: str, output: str) -> None:
    machine = services.client("stepfunctions")
    errors = machine.exceptions
    # A token that has timed out does no harm: the wait is entered again, and finds the decision.
    with suppress(errors.TaskTimedOut, errors.TaskDoesNotExist, errors.InvalidToken):
        machine.send_task_success(taskToken=task_token, output=output)

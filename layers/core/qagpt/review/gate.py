"""The machine's side of a gate. It is entered again whenever its wait times out."""

from datetime import timedelta

from qagpt import mail
from qagpt.errors import ConflictError
from qagpt.observability import measure
from qagpt.review.invitation import invitation
from qagpt.review.settle import close, settle
from qagpt.services import Services
from qagpt.stages.status import tell_ticket
from qagpt.stages.work import Work
from qagpt.state import RunState
from qagpt.store.records import QUESTIONS, AuditEntry, Gate, GateName, Link, Outcome, Run, Status, now


def enter_gate(services: Services, name: GateName, state: RunState, task_token: str) -> None:
    """The gate's record decides, and the token only wakes the machine. So a decision is never lost."""
    work = Work(services, services.runs.enter(state), state)
    gate = services.gates.enter(_new_gate(work, name, task_token))
    if gate.outcome:
        settle(services, gate)
    elif now() >= gate.expires_at:
        close(services, gate, Outcome(decision="expire", by="qagpt", automatic=True))
    else:
        if gate.name != QUESTIONS:
            services.documents.annotate(state.run_id, gate.name, gate.version, result=state.result)
        services.runs.update(state, status=Status.WAITING_APPROVAL, waiting_for=gate.reviewers)
        if now() >= gate.remind_at:
            _invite(work, gate)
            tell_ticket(services, work.run)


def _new_gate(work: Work, name: GateName, task_token: str) -> Gate:
    state = work.state
    return Gate(
        run_id=state.run_id,
        number=state.gates_closed + 1,
        name=name,
        version=state.batches + 1 if name == QUESTIONS else state.versions[name],
        mending=state.mending,
        reviewers=mail.reviewers(work.services, work.run, work.request.project, name),
        task_token=task_token,
        state=state,
        expires_at=now() + timedelta(seconds=state.limits.expire_after_s),
    )


def open_gate(services: Services, run: Run) -> Gate | None:
    gate = services.gates.find(run.run_id, run.checkpoint.gates_closed + 1)
    is_open = gate and run.status == Status.WAITING_APPROVAL and not gate.outcome and now() < gate.expires_at
    return gate if is_open else None


def resend(services: Services, run: Run, *, by: str) -> None:
    """For mail that never arrived. Earlier links still work, and the next reminder stays when it was."""
    gate = open_gate(services, run)
    if gate is None:
        raise ConflictError(f"This run is {run.status}, and has no open gate to mail links to.")
    work = Work(services, run, gate.state)
    for reviewer in gate.reviewers:
        mail_link(work, gate, reviewer, is_reminder=False)
    entry = AuditEntry(
        action="resend", by=by, gate=gate.name, version=gate.version, note=f"To {', '.join(gate.reviewers)}"
    )
    services.runs.record(run.run_id, f"resend#{entry.at.isoformat()}", entry)


def _invite(work: Work, gate: Gate) -> None:
    services = work.services
    for reviewer in gate.reviewers:
        mail_link(work, gate, reviewer, is_reminder=bool(gate.mails_sent))
    remind_at = now() + timedelta(seconds=work.state.limits.remind_after_s)
    services.gates.change_if_open(gate, mails_sent=gate.mails_sent + 1, remind_at=remind_at)
    if gate.mails_sent:
        measure(services.wiring.environment, {"GateReminders": 1})


def mail_link(work: Work, gate: Gate, reviewer: str, is_reminder: bool) -> None:
    services = work.services
    secret = services.gates.issue(Link(run_id=gate.run_id, gate=gate.number, reviewer=reviewer))
    mail.send(
        services, invitation(work, gate, reviewer, f"{services.public_url}/review/{secret}", is_reminder)
    )

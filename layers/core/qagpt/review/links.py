"""A reviewer's links: to the gate that a secret opens, on from their decision, and to the report."""

from dataclasses import dataclass
from datetime import timedelta

from qagpt import mail
from qagpt.errors import ConflictError, NotFoundError
from qagpt.hashing import hashed
from qagpt.review.gate import mail_link, open_gate
from qagpt.services import Services
from qagpt.stages.work import Work
from qagpt.store.records import ACTIVE, Gate, Link, Run, Status, now

ONWARD_LIFE = timedelta(minutes=30)
NOT_OURS = "This link is not one of ours. Use the link in your mail."


@dataclass(frozen=True)
class Visit:
    """A reviewer at a gate."""

    work: Work
    gate: Gate
    link: Link

    @property
    def is_open(self) -> bool:
        link_is_live = self.link.expires_at is None or now() < self.link.expires_at
        gate_is_live = self.gate.outcome is None and now() < self.gate.expires_at
        return link_is_live and gate_is_live and self.work.run.status in ACTIVE


def visit(services: Services, secret: str) -> Visit:
    """Reads only."""
    link = services.gates.link(secret)
    gate = services.gates.find(link.run_id, link.gate) if link else None
    # An onward link is made before its gate is, when nobody knows yet who will hold that gate.
    if link is None or gate is None or (link.expires_at and link.reviewer not in gate.reviewers):
        raise NotFoundError("This link is not one of ours. Copy the whole address from the mail.")
    return Visit(Work(services, services.runs.get(link.run_id), gate.state), gate, link)


@dataclass(frozen=True)
class Onward:
    run: Run
    link: Link
    secret: str

    @property
    def is_live(self) -> bool:
        return self.link.expires_at is not None and now() < self.link.expires_at

    @property
    def is_their_turn(self) -> bool:
        is_waiting = self.run.status == Status.WAITING_APPROVAL and self.link.reviewer in self.run.waiting_for
        return is_waiting and self.run.checkpoint.gates_closed + 1 == self.link.gate


def issue_onward(decided: Visit, secret: str) -> str:
    """For the link that closed the gate. It opens the next gate, if that is theirs."""
    gate = decided.gate
    link = Link(
        run_id=gate.run_id,
        gate=gate.number + 1,
        reviewer=decided.link.reviewer,
        expires_at=(gate.outcome.at if gate.outcome else now()) + ONWARD_LIFE,
    )
    return decided.work.services.gates.issue(link, _after(secret))


def onward_from(closed: Visit, secret: str) -> Onward | None:
    """Where the decision that was made with this link led, while that lasts. Reads only."""
    link = closed.work.services.gates.link(_after(secret))
    onward = Onward(closed.work.run, link, _after(secret)) if link else None
    return onward if onward and onward.is_live else None


def follow(services: Services, secret: str) -> Onward:
    """Reads only."""
    link = services.gates.link(secret)
    if link is None or link.expires_at is None:
        raise NotFoundError(NOT_OURS)
    return Onward(services.runs.get(link.run_id), link, secret)


def mail_again(services: Services, secret: str) -> Link:
    """A spent link gives nothing away, but it can have a new one mailed to its own reviewer."""
    link = services.gates.link(secret)
    if link is None:
        raise NotFoundError(NOT_OURS)
    run, reviewer = services.runs.get(link.run_id), link.reviewer
    if run.status == Status.COMPLETED:
        body = mail.report_link(services, run, reviewer)
        mail.send(services, mail.Mail(reviewer, f"Verdict {run.verdict}: {run.title}", body, run.run_id))
    elif (gate := open_gate(services, run)) and reviewer in gate.reviewers:
        mail_link(Work(services, run, gate.state), gate, reviewer, is_reminder=False)
    else:
        raise ConflictError("Nothing in this run waits for you now. You will get a mail when something does.")
    return link


def _after(secret: str) -> str:
    """It follows from the secret, so that a second tap, or the Back button, finds the same way on."""
    return hashed(f"onward {secret}")

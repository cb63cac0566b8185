"""Cancelling a run, and carrying one on in a new execution."""

import secrets

from qagpt.errors import ConflictError
from qagpt.observability import measure
from qagpt.review.settle import close
from qagpt.runs.start import limits, start_execution
from qagpt.services import Services
from qagpt.stages.status import tell_ticket
from qagpt.store.records import ACTIVE, RESUMABLE, AuditEntry, Outcome, Run, Status
from qagpt.store.table import Record


def cancel(services: Services, run: Run, *, by: str, reason: str = "") -> Run:
    """A stage that is under way finds out at its next write, and the runner before its next test."""
    cancelled = services.runs.change(run, (*ACTIVE, *RESUMABLE), status=Status.CANCELLED, waiting_for=[])
    if cancelled is None:
        raise ConflictError("This run has already ended.")
    services.objects(run.run_id).cancelled.put(Record())
    measure(services.wiring.environment, {"RunsCancelled": 1})
    gate = services.gates.find(run.run_id, cancelled.checkpoint.gates_closed + 1)
    if not (gate and close(services, gate, Outcome(decision="cancel", by=by, feedback=reason))):
        services.runs.record(run.run_id, "cancel", AuditEntry(action="cancel", by=by, note=reason))
        tell_ticket(services, cancelled)
    return cancelled


def resume(services: Services, run: Run, *, by: str) -> Run:
    """Carry on a failed or expired run at its stored stage, or try a failed delivery again."""
    resumable = (Status.COMPLETED,) if run.delivery_error and run.status == Status.COMPLETED else RESUMABLE
    resumed = _take_over(services, run, resumable)
    if resumed is None:
        raise ConflictError(f"This run is {run.status}. Only a failed or expired run can be resumed.")
    services.runs.record(
        run.run_id, f"resume#{resumed.checkpoint.execution}", AuditEntry(action="resume", by=by)
    )
    return resumed


def restart(services: Services, run: Run) -> Run:
    """Give an active run a new execution, when the machine that ran it is gone."""
    return _take_over(services, run, ACTIVE) or run


def _take_over(services: Services, run: Run, when: tuple[Status, ...]) -> Run | None:
    state = run.checkpoint.but(execution=f"{run.run_id}-{secrets.token_hex(4)}", limits=limits(services))
    if run.status == Status.EXPIRED:
        # The expired gate stays on the record, and the same document gets a new one.
        state = state.but(gates_closed=state.gates_closed + 1)
    status = run.status if run.status in ACTIVE else Status.RUNNING
    taken = services.runs.change(
        run, when, checkpoint=state, status=status, error="", error_type="", retrying="", end_announced=False
    )
    if taken:
        start_execution(services, taken)
        tell_ticket(services, taken)
    return taken

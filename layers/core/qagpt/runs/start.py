"""Starting a run. Starting the same one twice starts it once."""

import secrets
from contextlib import suppress

from qagpt.errors import ConflictError, InputError
from qagpt.hashing import hashed
from qagpt.knowledge.context import TeamContext
from qagpt.knowledge.profile import domain_name
from qagpt.observability import logger, measure
from qagpt.services import Services
from qagpt.state import MACHINE_VERSION, Limits, RunState
from qagpt.store.objects import RunRequest
from qagpt.store.records import ACTIVE, AuditEntry, Run, Status

TITLE_CHARS = 200
RUN_ID_CHARS = 16
NOT_STARTED = "Its execution could not be started."


def new_run_id() -> str:
    return secrets.token_hex(RUN_ID_CHARS // 2)


def run_id_for(*identity: object) -> str:
    """The same id whenever the same thing is asked for."""
    return hashed(repr(identity))[:RUN_ID_CHARS]


def input_digest(request: RunRequest) -> str:
    asked = request.model_dump_json(include={"ticket": {"title", "description"}, "suite": True, "aim": True})
    return hashed(asked)


def start_run(
    services: Services,
    team: str,
    run_id: str,
    request: RunRequest,
    *,
    by: str,
    context: TeamContext | None = None,
    revises: str = "",
) -> Run:
    state = first_state(services, run_id, "execute" if request.suite else "clarify")
    return launch(services, new_run(team, request, state, revises=revises), request, context, by)


def start_rerun(services: Services, original: Run, run_id: str, request: RunRequest, *, by: str) -> Run:
    """Run approved tests again, with no model call and no gate."""
    if original.status != Status.COMPLETED:
        raise ConflictError("Only a completed run can be run again. Wait for it, or resume it.")
    if original.is_patch:
        raise ConflictError("A patch has no tests of its own. Run its project again.")
    approved = original.checkpoint.approved
    state = first_state(services, run_id, "execute").but(versions=approved, approved=approved)
    run = new_run(original.team, request, state, rerun_of=original.documents_run_id)
    return launch(services, run.model_copy(update={"domain": original.domain}), request, None, by)


def first_state(services: Services, run_id: str, stage: str) -> RunState:
    return RunState(run_id=run_id, execution=run_id, limits=limits(services), resume_at=stage)


def limits(services: Services) -> Limits:
    settings, wiring = services.settings, services.wiring
    return Limits(
        confidence_threshold=settings.qa_confidence_threshold,
        max_attempts=settings.max_judge_iterations,
        shards_at_once=settings.qagpt_shards_at_once,
        machine_version=MACHINE_VERSION,
        wait_s=wiring.gate_wait_s,
        remind_after_s=wiring.gate_remind_after_s,
        expire_after_s=wiring.gate_expire_after_s,
    )


def start_execution(services: Services, run: Run) -> None:
    state = run.checkpoint
    try:
        start_once(services, services.wiring.machine_arn, state.execution, state.model_dump_json())
    except Exception:
        services.runs.change(run, ACTIVE, status=Status.FAILED, error=NOT_STARTED)
        raise


def start_once(services: Services, machine_arn: str, execution: str, given: str) -> None:
    machine = services.client("stepfunctions")
    with suppress(machine.exceptions.ExecutionAlreadyExists):
        machine.start_execution(stateMachineArn=machine_arn, name=execution, input=given)


def new_run(team: str, request: RunRequest, state: RunState, revises: str = "", rerun_of: str = "") -> Run:
    return Run(
        run_id=state.run_id,
        team=team,
        title=request.ticket.title[:TITLE_CHARS],
        req_id=request.ticket.req_id[:TITLE_CHARS],
        domain=domain_name(request.project.domain),
        checkpoint=state,
        input_sha256=input_digest(request),
        is_suite=bool(request.suite),
        revises=revises,
        rerun_of=rerun_of,
        comments=request.has_comment and not rerun_of,
    )


def launch(services: Services, run: Run, request: RunRequest, context: TeamContext | None, by: str) -> Run:
    stored = services.runs.find(run.run_id)
    if stored is None:
        objects = services.objects(run.run_id)
        objects.request.put(request)
        if context:
            objects.context.put(context)
        if services.runs.create(run):
            logger.info("Run started", run_id=run.run_id, team=run.team)
            measure(services.wiring.environment, {"RunsStarted": 1})
        stored = services.runs.get(run.run_id)
    if stored.input_sha256 != run.input_sha256:
        raise InputError("This Idempotency-Key was used for another request.", "Send a new key.")
    # A repeat also finishes a start that was cut short.
    if stored.error == NOT_STARTED and stored.checkpoint.step == 0:
        stored = services.runs.change(stored, (Status.FAILED,), status=Status.RUNNING, error="") or stored
    if stored.status == Status.RUNNING and stored.checkpoint.step == 0:
        services.runs.record(run.run_id, "start", AuditEntry(action="start", by=by, at=stored.created_at))
        start_execution(services, stored)
    return stored

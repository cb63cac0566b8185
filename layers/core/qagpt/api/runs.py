"""/runs"""

from typing import Annotated, cast
from urllib.parse import quote

from aws_lambda_powertools.event_handler import Response
from aws_lambda_powertools.event_handler.openapi.params import Body, Header, Query
from aws_lambda_powertools.event_handler.router import APIGatewayRouter

from qagpt.api import schemas
from qagpt.auth import Caller
from qagpt.errors import InputError, NotFoundError
from qagpt.files import as_bytes
from qagpt.knowledge.profile import domain_name
from qagpt.notation.suites.load import load_suite_data
from qagpt.notation.suites.plan import Suite
from qagpt.results import RunVerdict
from qagpt.review import gate
from qagpt.runs import control
from qagpt.runs.artifacts import artifacts, media_type
from qagpt.runs.intake import rerun_tests, submit, ticket_of
from qagpt.runs.preflight import NO_ADDRESS, lacks_address
from qagpt.runs.start import new_run_id, run_id_for
from qagpt.services import current_services
from qagpt.store.records import Run, Status
from qagpt.ticket import Ticket

router = APIGatewayRouter()
IdempotencyKey = Annotated[str | None, Header(alias="idempotency-key", max_length=255)]


@router.post("/runs", summary="Start a run from a ticket or a suite", status_code=202)
def start(body: schemas.NewRun, key: IdempotencyKey = None) -> schemas.Started:
    run = submit(
        current_services(),
        caller().team,
        _run_id(key),
        _ticket_or_suite(body),
        by=caller().name,
        title=body.title,
        project_key=body.project,
        base_url=body.base_url,
        domain=body.domain,
        prove=body.prove,
        revises=body.revises,
    )
    return schemas.Started(run_id=run.run_id)


@router.get("/runs", summary="The team's runs, newest first")
def list_runs(
    limit: Annotated[int, Query(ge=1, le=100)] = 20,
    cursor: Annotated[str, Query(alias="next", pattern=r"^[0-9a-f-]{0,64}$")] = "",
    status: Annotated[Status | None, Query()] = None,
    domain: Annotated[str, Query(max_length=60)] = "",
    verdict: Annotated[RunVerdict | None, Query()] = None,
) -> schemas.RunPage:
    runs, following = current_services().runs.page(
        caller().team, limit, cursor, status, domain and domain_name(domain), verdict or ""
    )
    return schemas.RunPage(runs=[schemas.RunSummary.of(run) for run in runs], next=following)


@router.get("/runs/<run_id>", summary="A run, with its versions and audit trail")
def show(run_id: str) -> schemas.RunDetail:
    services, run = current_services(), _run(run_id)
    request = services.objects(run.run_id).request.find()
    return schemas.RunDetail(
        **schemas.RunSummary.of(run).model_dump(),
        versions=services.documents.versions(run.documents_run_id),
        audit=services.runs.audit_trail(run.run_id),
        warnings=[NO_ADDRESS] if request and lacks_address(request) else [],
    )


@router.get("/runs/<run_id>/steps", summary="The executed test steps")
def steps(run_id: str) -> schemas.Steps:
    report = current_services().objects(_run(run_id).run_id).report.find()
    return schemas.Steps(
        steps=[
            schemas.ExecutedStep(tc_id=test.tc_id, row_id=test.row_id, **step.model_dump())
            for test in (report.tests if report else [])
            for step in test.steps
        ]
    )


@router.get("/runs/<run_id>/artifacts", summary="The run's documents, tests and results")
def list_artifacts(run_id: str) -> schemas.Artifacts:
    services = current_services()
    base = f"{services.public_url}/runs/{run_id}/artifact?name="
    return schemas.Artifacts(
        artifacts=[
            schemas.Artifact(name=name, size=len(as_bytes(text)), url=base + quote(name))
            for name, text in artifacts(services, _run(run_id)).items()
        ]
    )


@router.get("/runs/<run_id>/artifact", summary="One artifact: text, or a trace as a zip file")
def artifact(run_id: str, name: Annotated[str, Query()]):  # type: ignore[no-untyped-def]
    # With any return type, Powertools would take a trace for text.
    files = artifacts(current_services(), _run(run_id))
    if name not in files:
        raise NotFoundError("The run has no such artifact. List its artifacts for their names.")
    return Response(200, media_type(files[name]), files[name], {"X-Content-Type-Options": "nosniff"})


@router.post("/runs/<run_id>/cancel", summary="Cancel a run")
def cancel(run_id: str) -> schemas.RunSummary:
    return schemas.RunSummary.of(control.cancel(current_services(), _run(run_id), by=caller().name))


@router.post("/runs/<run_id>/resume", summary="Carry on a failed or expired run", status_code=202)
def resume(run_id: str) -> schemas.RunSummary:
    return schemas.RunSummary.of(control.resume(current_services(), _run(run_id), by=caller().name))


@router.post("/runs/<run_id>/resend", summary="Mail the open gate's reviewers new links")
def resend(run_id: str) -> schemas.RunSummary:
    run = _run(run_id)
    gate.resend(current_services(), run, by=caller().name)
    return schemas.RunSummary.of(run)


@router.post(
    "/runs/<run_id>/rerun", summary="Run approved tests again, with no model and no gate", status_code=202
)
def rerun(
    run_id: str,
    body: Annotated[schemas.Rerun | None, Body()] = None,
    key: IdempotencyKey = None,
) -> schemas.Started:
    new_id, base_url = _run_id(key and f"{run_id}/{key}"), body.base_url if body else ""
    run = rerun_tests(current_services(), _run(run_id), new_id, by=caller().name, base_url=base_url)
    return schemas.Started(run_id=run.run_id)


def caller() -> Caller:
    """Every router of the API has the same context."""
    return cast(Caller, router.context["caller"])


def _run(run_id: str) -> Run:
    return current_services().runs.get(run_id, caller().team)


def _run_id(idempotency_key: str | None) -> str:
    return run_id_for(caller().team, idempotency_key) if idempotency_key else new_run_id()


def _ticket_or_suite(body: schemas.NewRun) -> Ticket | Suite:
    if body.suite is None:
        return ticket_of(body.title, body.description).model_copy(update={"files": body.files})
    if body.description:
        raise InputError("The request has both a description and a suite.", "Send one of them.")
    return load_suite_data(body.suite)

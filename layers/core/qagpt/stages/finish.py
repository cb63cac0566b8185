"""The end of an execution, however it came."""

import json
from collections import Counter
from contextlib import suppress
from typing import Any

from qagpt import mail
from qagpt.coverage import tally
from qagpt.documents.kinds import Kind
from qagpt.observability import logger, measure
from qagpt.services import Services
from qagpt.stages.status import tell_ticket
from qagpt.store.records import ACTIVE, AuditEntry, Run, Status

ERROR_CHARS = 2000


def finish(
    services: Services, run_id: str, execution: str, status: Status, error: dict[str, Any]
) -> Run | None:
    """`error` is what a Catch wrote. With COMPLETED, it is the delivery's. None if superseded."""
    run = services.runs.find(run_id)
    if run is None or run.checkpoint.execution != execution:
        return None
    message = error_message(error)
    if status == Status.FAILED:
        fields = {"error": message, "error_type": error.get("Error", "")}
    else:
        fields = {"delivery_error": message}
    run = services.runs.change(run, ACTIVE, status=status, waiting_for=[], **fields) or run
    if run.status == status and not run.end_announced:
        _announce(services, run)
        services.runs.change(run, (status,), end_announced=True)
    return run


def execution_ended(services: Services, detail: dict[str, Any]) -> Run | None:
    """An execution that died outside any Catch still fails its run."""
    execution = detail["name"]
    error = {"Error": detail.get("error") or detail["status"], "Cause": detail.get("cause") or ""}
    return finish(services, execution.partition("-")[0], execution, Status.FAILED, error)


def error_message(error: dict[str, Any]) -> str:
    cause = error.get("Cause") or ""
    with suppress(ValueError, KeyError, TypeError):
        cause = json.loads(cause)["errorMessage"]
    return str(cause or error.get("Error", ""))[:ERROR_CHARS]


def _announce(services: Services, run: Run) -> None:
    entry = AuditEntry(action=run.status.lower(), by="qagpt", automatic=True, note=run.error)
    services.runs.record(run.run_id, f"end#{run.checkpoint.execution}", entry)
    logger.info("Run ended", run_id=run.run_id, status=run.status, verdict=run.verdict, stage=run.stage)
    if run.is_nightly:
        # The night's digest speaks for it.
        return
    if run.status == Status.FAILED or run.delivery_error:
        tell_ticket(services, run)
    environment = services.wiring.environment
    if run.status == Status.FAILED:
        measure(environment, {"RunsFailed": 1})
        subject = f"Failed: {run.title}"
        lines = [
            f"The run stopped at {run.stage}: {run.error}",
            f"Nothing is lost: `qagpt resume {run.run_id}` carries on.",
        ]
    else:
        measure(environment, {"RunsCompleted": 1, "DeliveriesFailed": int(bool(run.delivery_error))})
        measure(environment, {"Verdicts": 1}, verdict=str(run.verdict))
        subject, lines = f"Verdict {run.verdict}: {run.title}", _result(services, run)
    lines = [f"Ticket: {run.title} ({run.req_id})", *lines]
    lines = [mail.one_line(line, ERROR_CHARS) for line in lines if line]
    dashboard = f"With a team's sign-in, see the whole run:\n{services.run_url(run.run_id)}"
    for reviewer in _reviewers(services, run):
        links = [mail.report_link(services, run, reviewer)] if run.status == Status.COMPLETED else []
        body = "\n\n".join([*lines, *links, dashboard])
        mail.send(services, mail.Mail(reviewer, subject, body, run.run_id))


def _reviewers(services: Services, run: Run) -> list[str]:
    """Those of the code hear how every run ends. A verdict also goes to all who held one of its gates."""
    of_code = mail.reviewers(services, run, services.objects(run.run_id).request.get().project, Kind.CODE)
    gates = services.gates.of_run(run.run_id) if run.status == Status.COMPLETED else []
    return list(dict.fromkeys([*of_code, *(reviewer for gate in gates for reviewer in gate.reviewers)]))


def _result(services: Services, run: Run) -> list[str]:
    report = services.objects(run.run_id).report.get()
    tests = report.tests
    counts = ", ".join(f"{count} {verdict}" for verdict, count in Counter(t.verdict for t in tests).items())
    proven = sum(test.proof == "proven" for test in tests)
    return [
        f"Verdict: {run.verdict}. Tests: {counts or 'none'}. Proven: {proven}.",
        tally(report),
        run.delivery_url and f"Proposed at {run.delivery_url}",
        run.delivery_error and f"Delivery failed: {run.delivery_error}",
    ]

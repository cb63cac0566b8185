"""What `qagpt run` says when it stops."""

import json
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from qagpt.api.schemas import RunSummary
from qagpt.errors import InputError
from qagpt.results import Report, TicketOutcome
from qagpt.store.records import Run, Status
from qagpt_cli.baseline import Comparison
from qagpt_cli.exit_codes import ExitCode
from qagpt_cli.local.runtime import Runtime
from qagpt_cli.outcome import exit_code, print_outcome
from qagpt_cli.pipeline.folder import OutputFolder
from qagpt_cli.pipeline.tickets import GivenTicket
from qagpt_cli.summary import SUMMARY_FILE, render_summary, summary_without_verdict
from qagpt_cli.terminal import say


@dataclass(frozen=True)
class Ending:
    outcome: TicketOutcome
    # The exit code, unless the tests decide it.
    fault: ExitCode | None
    run: Run | None = None
    report: Report | None = None

    @classmethod
    def without_run(cls, given: GivenTicket, error: Exception) -> "Ending":
        is_input = isinstance(error, InputError)
        outcome = TicketOutcome(
            key=given.key, status="REFUSED" if is_input else Status.FAILED, problem=str(error)
        )
        return cls(outcome, ExitCode.BAD_INPUT if is_input else ExitCode.PIPELINE_FAILED)


def ending_of(runtime: Runtime, run: Run, key: str, folder_name: str = "") -> Ending:
    report = runtime.services.objects(run.run_id).report.get() if run.status == Status.COMPLETED else None
    outcome = TicketOutcome(
        key=key,
        title=run.title,
        folder=folder_name,
        run_id=run.run_id,
        status=run.status,
        verdict=report.verdict if report else None,
        problem="" if report else _why_no_verdict(run),
    )
    if run.error_type == "InputError":
        return Ending(outcome, ExitCode.BAD_INPUT, run, report)
    return Ending(outcome, None if report else ExitCode.of_run(run.status, None), run, report)


def announce_ending(
    runtime: Runtime, ending: Ending, folder: OutputFolder, comparison: Comparison, as_json: bool
) -> ExitCode:
    run, report = ending.run, ending.report
    assert run is not None
    write_summary(ending, folder, comparison)
    if as_json:
        print(json.dumps(_result(runtime, run, report), indent=2))
    elif report:
        print_outcome(report, folder.path, False, comparison)
    for line in filter(None, [ending.outcome.problem, *advice(runtime, ending, folder)]):
        say(line)
    return ending.fault or exit_code(report.tests if report else [], comparison)


def write_summary(ending: Ending, folder: OutputFolder, comparison: Comparison) -> None:
    outcome = ending.outcome
    if ending.report:
        text = render_summary(ending.report, comparison)
    else:
        text = summary_without_verdict(outcome.title, outcome.status, outcome.problem)
    folder.add(SUMMARY_FILE, text)


def advice(runtime: Runtime, ending: Ending, folder: OutputFolder) -> Iterator[str]:
    run, report = ending.run, ending.report
    if run is None:
        return
    if run.status == Status.WAITING_APPROVAL:
        yield "Run the same command in a terminal, or open its links with:"
        yield f"  qagpt serve --data {folder.store} --port {runtime.port}"
    if run.status == Status.FAILED:
        yield f"Nothing is lost: the same command carries on from there. Log: {folder.store / 'qagpt.log'}"
    if report and any(test.verdict == "not_run" for test in report.tests):
        yield "To run the tests later:"
        yield f"  pip install -r {folder.path / 'requirements.txt'}"
        yield f"  pytest {folder.path / 'tests'} --base-url URL"
    if report and run.delivery_url:
        yield f"Proposed at {run.delivery_url}"
    if report and run.delivery_error:
        yield f"Delivery failed: {run.delivery_error}"


def _why_no_verdict(run: Run) -> str:
    if run.status == Status.WAITING_APPROVAL:
        return "The run waits for a person."
    if run.status == Status.FAILED:
        return f"The run stopped at {run.stage}: {run.error}"
    return f"The run was {run.status.lower()} before it had a verdict."


def _result(runtime: Runtime, run: Run, report: Report | None) -> dict[str, Any]:
    letter = runtime.mailbox.invitation(run.run_id, run.checkpoint.gates_closed + 1)
    return {
        **RunSummary.of(run).model_dump(mode="json"),
        **(report.model_dump(mode="json") if report else {}),
        "versions": [
            version.model_dump(mode="json") for version in runtime.services.documents.versions(run.run_id)
        ],
        "audit": [entry.model_dump(mode="json") for entry in runtime.services.runs.audit_trail(run.run_id)],
        "link": runtime.url + letter.link_path if letter and run.status == Status.WAITING_APPROVAL else None,
    }

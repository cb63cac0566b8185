"""The tools that take a ticket through the pipeline. Its gates are for people, outside this server."""

import time
from contextlib import ExitStack
from pathlib import Path
from threading import Lock
from typing import Any

from qagpt.api.schemas import RunSummary
from qagpt.documents.kinds import Files
from qagpt.errors import ConflictError, InputError, NotFoundError
from qagpt.files import as_bytes
from qagpt.review.gate import open_gate
from qagpt.review.invitation import details_of
from qagpt.runs.artifacts import artifacts
from qagpt.runs.control import restart
from qagpt.runs.preflight import check_ticket
from qagpt.stages.work import Work
from qagpt.store.records import Run, Status
from qagpt_cli.local.runtime import Runtime
from qagpt_cli.mcp_server.bounds import Bounds
from qagpt_cli.mcp_server.reports import brief
from qagpt_cli.outcome import PAGE_FILE, REPORT_FILE
from qagpt_cli.pipeline.folder import OutputFolder
from qagpt_cli.pipeline.inputs import Flags, read_inputs
from qagpt_cli.pipeline.session import begin, runtime_for
from qagpt_cli.pipeline.tickets import GivenTicket, given_tickets
from qagpt_cli.terminal import say

BY = "an agent, through MCP"
LISTED_RUNS = 50
TICKETS_AT_ONCE = 20
LONGEST_WAIT_S = 50
POLL_S = 0.5
FILE_CHARACTERS = 40_000
FOR_A_PERSON = (
    "A person must decide this gate, by the link in QA-GPT's inbox. The server's log has its address. "
    "Tell your user, and don't look for the link."
)
_SUMMARY = {"run_id", "title", "status", "stage", "verdict", "cost_usd", "waiting_for", "error", "created_at"}


class RunTools:
    def __init__(self, bounds: Bounds, out: Path, port: int) -> None:
        self._bounds, self._out, self._port = bounds, OutputFolder(out), port
        self._opened, self._lock = ExitStack(), Lock()
        self._started: Runtime | None = None

    def run_ticket(self, path: str, base_url: str = "", repo: str = "") -> dict[str, Any]:
        """Start taking a ticket through the pipeline: spec, strategy, Gherkin, plan, code, and a proven run.

        `path` is a Markdown ticket, or a CSV or XLSX of test cases. `repo` is the folder whose code it tests,
        if any. A person approves each document, so this returns at once: follow the run with read_run.
        The same ticket again carries on from where its run stopped.
        """
        bounds = self._bounds
        file = bounds.path(path)
        if not file.is_file():
            raise InputError("this is a folder.", "Name one ticket.", file=path)
        tickets = given_tickets([str(file)], bounds.project_key)
        if len(tickets) > TICKETS_AT_ONCE:
            problem = f"this holds {len(tickets)} tickets, and the limit here is {TICKETS_AT_ONCE}."
            raise InputError(problem, "A person can take them all with `qagpt run`.", file=path)
        address = bounds.target(base_url).base_url
        flags = Flags(address, repo=bounds.path(repo) if repo else None, settled=bounds.project)
        read = [(given, read_inputs(given, flags, execute=True, prove=None)) for given in tickets]
        warnings: list[str] = []
        for request in (inputs.request for _, inputs in read):
            check_ticket(
                request.ticket, bounds.target(address), request.environment, False, warn=warnings.append
            )
        services = self._runtime.services
        with self._lock:
            runs = [begin(services, inputs, self._folder_for(given), False, BY) for given, inputs in read]
        return {"runs": list(map(_summary, runs)), "warnings": warnings}

    def list_runs(self) -> dict[str, Any]:
        """List the newest runs of this folder."""
        if not self._out.data.exists():
            return {"runs": []}
        runs, _ = self._runtime.services.runs.page(self._bounds.settings.team_id, LISTED_RUNS)
        return {"runs": list(map(_summary, runs))}

    def read_run(self, run_id: str, wait_s: float = 0) -> dict[str, Any]:
        """Read a run's status, its files' names, and at a gate the judge's findings or the questions.

        With `wait_s`, up to 50, it first waits that long for a RUNNING run to reach a gate or its end.
        """
        end = time.monotonic() + min(wait_s, LONGEST_WAIT_S)
        while (run := self._run(run_id)).status == Status.RUNNING and time.monotonic() < end:
            time.sleep(POLL_S)
        facts, services = _summary(run) | {"files": sorted(self._texts(run))}, self._runtime.services
        if gate := open_gate(services, run):
            details = details_of(Work.at_checkpoint(services, run), gate)
            facts |= {"gate": "\n".join(details), "next": FOR_A_PERSON}
        facts |= self._saved(run) if run.status == Status.COMPLETED else {}
        return facts

    def read_run_file(self, run_id: str, name: str, offset: int = 0) -> dict[str, Any]:
        """Read a file that read_run lists, such as spec.md or a test, as approved or last drafted."""
        files = self._texts(self._run(run_id))
        if name not in files:
            raise NotFoundError(f"The run has no file {name}. It has: {', '.join(sorted(files))}.")
        text, start = self._bounds.shown(files[name]), max(offset, 0)
        end = start + FILE_CHARACTERS
        return {"text": text[start:end], **({"next_offset": end} if len(text) > end else {})}

    def read_report(self, run_id: str) -> dict[str, Any]:
        """Read a completed run's verdict, its requirements' coverage, and each test's proof or root cause."""
        run = self._run(run_id)
        if run.status != Status.COMPLETED:
            raise ConflictError(f"The run is {run.status}, so it has no report. Follow it with read_run.")
        report = self._runtime.services.objects(run_id).report.get()
        return brief(report) | self._saved(run)

    def close(self) -> None:
        self._opened.close()

    @property
    def _runtime(self) -> Runtime:
        """Started by the first tool that needs it, with the runs that the last server left."""
        with self._lock:
            if self._started is None:
                if self._port:
                    self._out.remember(port=self._port)
                runtime = self._opened.enter_context(runtime_for(self._out, self._bounds.settings))
                self._bounds.own_urls.extend([runtime.url, *runtime.services.wiring.own_urls])
                for run in runtime.services.runs.active():
                    restart(runtime.services, run)
                say(f"Reviewers find their links at {runtime.url}/inbox")
                self._started = runtime
            return self._started

    def _folder_for(self, given: GivenTicket) -> OutputFolder:
        folder = OutputFolder(self._out.path / given.folder_name)
        folder.join_parent(None)
        return folder

    def _run(self, run_id: str) -> Run:
        return self._runtime.services.runs.get(run_id, self._bounds.settings.team_id)

    def _texts(self, run: Run) -> Files:
        files = artifacts(self._runtime.services, run)
        return {name: text for name, text in files.items() if isinstance(text, str) and name != PAGE_FILE}

    def _saved(self, run: Run) -> dict[str, str]:
        """A completed run's files are written once, unless a later run of its ticket has taken the folder."""
        folders = (OutputFolder(path.parents[1]) for path in self._out.path.glob("*/.qagpt/run.json"))
        folder = next((each for each in folders if each.bookmark.run_id == run.run_id), None)
        if folder is None:
            return {}
        files, report = artifacts(self._runtime.services, run), folder.path / REPORT_FILE
        with self._lock:
            if not report.exists() or report.read_bytes() != as_bytes(files[REPORT_FILE]):
                folder.write(files)
        return {"folder": str(folder.path)}


def _summary(run: Run) -> dict[str, Any]:
    return RunSummary.of(run).model_dump(mode="json", include=_SUMMARY)

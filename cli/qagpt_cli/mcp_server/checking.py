"""The tools that judge tests which are already written."""

from datetime import UTC, datetime
from pathlib import Path
from threading import Lock
from typing import Any

from qagpt.execution.runner import run_job
from qagpt_cli import existing_tests
from qagpt_cli.given_documents import checked, files_in, findings_as_json
from qagpt_cli.mcp_server.bounds import Bounds
from qagpt_cli.mcp_server.reports import brief
from qagpt_cli.outcome import PAGE_FILE, write_results


class CheckingTools:
    def __init__(self, bounds: Bounds, out: Path) -> None:
        self._bounds, self._out = bounds, out / "verified-tests"
        # Two sets of tests could disturb each other in the application.
        self._turn = Lock()

    def check(self, path: str, ticket: str = "", openapi: str = "") -> dict[str, Any]:
        """Find what is wrong in pytest files, Gherkin or a spec, without running anything.

        It reports assertions that can't fail, sleeps and brittle locators, each with a line and a remedy.
        `path` is a file or a folder. `ticket` names the ticket whose values they must keep, and `openapi`
        the document that their requests must follow.
        """
        bounds = self._bounds
        given = bounds.path(path)
        for file in files_in(given):
            # It may be a link.
            bounds.path(str(file))
        document = str(bounds.path(openapi)) if openapi else bounds.project.openapi
        return findings_as_json(*checked([given], bounds.path(ticket) if ticket else None, None, document))

    def verify(self, path: str, base_url: str = "", prove: bool = False) -> dict[str, Any]:
        """Run a file or a folder of pytest tests. Each failure comes with its root cause and evidence.

        With `prove`, each passing test is run again with a wrong answer injected. It is `proven` if it then
        fails, and `unproven` if it would pass on a broken application. That repeats the tests' writes.
        """
        bounds = self._bounds
        tests = bounds.path(path)
        # As with the command, a team's own tests sign in for themselves.
        target = bounds.target(base_url).model_copy(update={"sign_in": None, "roles": {}})
        job = existing_tests.job_for(tests, None, target)
        if not Path(job.target.repo).is_relative_to(bounds.folder):
            job = existing_tests.job_for(tests, bounds.folder, target)
        job.prove = prove
        with self._turn:
            started_at, result = datetime.now(UTC), run_job(job)
            report = existing_tests.report_of(tests, job, result, started_at)
            write_results(self._out, report, result, job.files | result.repository_files)
        return brief(report) | {"report_page": str(self._out / PAGE_FILE)}

"""qagpt verify: stage 12 for any pytest folder."""

from datetime import UTC, datetime
from pathlib import Path
from typing import Annotated

import typer

from qagpt_cli.exit_codes import ExitCode


def verify(
    tests: Annotated[Path, typer.Argument(help="A folder of pytest tests, or one file.")],
    out: Annotated[Path, typer.Option(help="The folder for the results.")],
    base_url: Annotated[str, typer.Option(help="The application's address.")] = "",
    api_url: Annotated[str, typer.Option(help="The API's address, if it differs.")] = "",
    repo: Annotated[
        Path | None, typer.Option(help="The repository to run in. Default: the project around TESTS.")
    ] = None,
    python: Annotated[
        str, typer.Option(help="The Python for the tests. Default: the repository's .venv, else ours.")
    ] = "",
    memory: Annotated[
        Path | None, typer.Option(help="A folder that remembers elements, so that later runs can heal.")
    ] = None,
    prove: Annotated[
        bool, typer.Option(help="Inject faults to see each test fail. This repeats the tests' writes.")
    ] = False,
    allow: Annotated[
        list[str] | None, typer.Option(metavar="URL", help="A further address that the tests may reach.")
    ] = None,
    env: Annotated[
        list[str] | None, typer.Option(metavar="NAME", help="An environment variable to pass to the tests.")
    ] = None,
    timeout: Annotated[int, typer.Option(min=1, help="The seconds that one test may take.")] = 120,
    as_json: Annotated[bool, typer.Option("--json", help="Print the report alone on stdout.")] = False,
) -> None:
    """Run existing pytest tests, with root causes, healing and proof."""
    from qagpt.coverage import covered_by
    from qagpt.execution.runner import run_job
    from qagpt.files import write_files
    from qagpt.results import Report, run_verdict
    from qagpt_cli import existing_tests
    from qagpt_cli.environment import command_settings
    from qagpt_cli.outcome import print_outcome, write_results

    command_settings()
    job = existing_tests.job_for(
        tests, repo, existing_tests.target_for(base_url, api_url, allow or [], python)
    )
    job.environment = existing_tests.named_variables(env or [])
    job.prove, job.test_time_limit_s = prove, timeout
    for folder in filter(None, (out, memory)):
        existing_tests.make_folder(folder)
    job.memory = existing_tests.text_files(memory) if memory else {}
    typer.echo(f"Running {tests}{' with proof' if prove else ''} ...", err=True)
    started_at = datetime.now(UTC)
    result = run_job(job)
    report = Report(
        req_id=tests.resolve().name,
        verdict=run_verdict(result.tests),
        started_at=started_at,
        base_url=job.target.base_url or job.target.api_url,
        requirements=covered_by(result.tests),
        **result.model_dump(include={"tests", "isolation", "metrics", "heal_rounds"}),
    )
    if memory:
        write_files(memory, result.memory)
    write_results(out, report, result, job.files | result.repository_files)
    print_outcome(report, out, as_json)
    raise typer.Exit(ExitCode.of_verdict(report.verdict))

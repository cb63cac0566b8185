"""qagpt suite: run test cases that people already wrote."""

from datetime import UTC, datetime
from pathlib import Path
from typing import Annotated

import typer

from qagpt_cli.commands.options import (
    AsJson,
    BaselineFile,
    ProjectKey,
    Shard,
    UpdateBaseline,
    Workers,
    share_of,
)


def suite(
    file: Annotated[Path, typer.Argument(help="A suite, as JSON, CSV or XLSX.")],
    out: Annotated[Path, typer.Option(help="The folder for the results and the generated tests.")],
    req: Annotated[
        list[str] | None, typer.Option(help="Run only these ids. Repeat it, or separate them with commas.")
    ] = None,
    base_url: Annotated[str, typer.Option(help="The application's address. Default: the profile's.")] = "",
    project: ProjectKey = "",
    memory: Annotated[
        Path | None, typer.Option(help="A folder that remembers elements, so that later runs can heal.")
    ] = None,
    headed: Annotated[bool, typer.Option("--headed", help="Show the browser.")] = False,
    workers: Workers = 1,
    shard: Shard = "",
    pace: Annotated[bool, typer.Option("--pace", help="Pause 200-800 ms between actions.")] = False,
    timeout: Annotated[float, typer.Option(min=1, help="The seconds to wait for an element or a text.")] = 10,
    prove: Annotated[
        bool, typer.Option(help="Inject faults to see each case fail. This repeats the cases' writes.")
    ] = False,
    baseline: BaselineFile = None,
    update_baseline: UpdateBaseline = False,
    as_json: AsJson = False,
) -> None:
    """Run a suite in a browser, and write it out as pytest-playwright tests."""
    from qagpt.execution.job import Job, JobResult
    from qagpt.execution.progress import Progress
    from qagpt.execution.runner import run_job
    from qagpt.notation.suites.load import load_suite
    from qagpt.notation.suites.preflight import check_suite
    from qagpt.runtime.secrets import given_variables
    from qagpt_cli import suite_files
    from qagpt_cli.baseline import EMPTY_SHARD, Baseline
    from qagpt_cli.environment import command_settings
    from qagpt_cli.existing_tests import TIME_LIMIT_S
    from qagpt_cli.outcome import conclude
    from qagpt_cli.terminal import say

    command_settings()
    wanted = [one.strip() for ids in req or [] for one in ids.split(",") if one.strip()]
    plan = load_suite(file, wanted, warn=say)
    target, variables = suite_files.target_for(project, base_url), given_variables()
    check_suite(plan, target, variables)
    known, (first, step) = Baseline.read(baseline, update_baseline), share_of(shard)
    plan.cases = plan.cases[first::step]
    remembered = suite_files.prepare_folders(out, memory)
    typer.echo(f"Running {file} ...", err=True)
    job = Job(
        suite=plan.model_dump_json(),
        target=target,
        variables=variables,
        memory=remembered,
        remember=memory is not None,
        workers=workers,
        headed=headed,
        pace=pace,
        step_timeout_ms=round(timeout * 1000),
        prove=prove,
        time_limit_s=TIME_LIMIT_S,
    )
    started_at = datetime.now(UTC)
    outcome = run_job(job, Progress(suite_files.show_progress)) if plan.cases else JobResult(tests=[])
    report = suite_files.write_outcome(plan, outcome, target, out, memory, started_at)
    whole = [plan.req_id] if step == 1 and not req else []
    comparison = known.compare(report.tests, plan.req_id, whole) if plan.cases else EMPTY_SHARD
    code = conclude(report, comparison, out, as_json)
    if names := sorted({*outcome.variables} - plan.variables):
        needed = ", ".join(f"QAGPT_VAR_{name}" for name in names)
        typer.echo(
            f"The suite's passwords were left out of {out / 'tests'}. To run those, set {needed}.", err=True
        )
    if target.sign_in and target.sign_in.browser_state:
        remedy = "To run those signed in, set QAGPT_BROWSER_STATE to its file."
        typer.echo(f"The profile's saved session was left out of {out / 'tests'}. {remedy}", err=True)
    raise typer.Exit(code)

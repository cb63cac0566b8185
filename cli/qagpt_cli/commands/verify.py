"""qagpt verify: stage 12 for any pytest folder."""

from datetime import UTC, datetime
from pathlib import Path
from typing import Annotated

import typer

from qagpt.errors import InputError
from qagpt_cli.commands.options import BaselineFile, Shard, UpdateBaseline, Workers, share_of


def verify(
    tests: Annotated[Path, typer.Argument(help="A folder of pytest tests, or one file.")],
    out: Annotated[Path, typer.Option(help="The folder for the results.")],
    arguments: Annotated[
        list[str] | None, typer.Argument(metavar="[-- ARGS]", help="Options for pytest, such as -k and -m.")
    ] = None,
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
        bool | None, typer.Option(help="Inject faults to see each test fail. This repeats the tests' writes.")
    ] = None,
    changed_since: Annotated[
        str | None, typer.Option(metavar="REF", help="Prove only the tests that changed since this git ref.")
    ] = None,
    allow: Annotated[
        list[str] | None, typer.Option(metavar="URL", help="A further address that the tests may reach.")
    ] = None,
    env: Annotated[
        list[str] | None, typer.Option(metavar="NAME", help="An environment variable to pass to the tests.")
    ] = None,
    timeout: Annotated[int, typer.Option(min=1, help="The seconds that one test may take.")] = 120,
    workers: Workers = 1,
    shard: Shard = "",
    baseline: BaselineFile = None,
    update_baseline: UpdateBaseline = False,
    as_json: Annotated[bool, typer.Option("--json", help="Print the report alone on stdout.")] = False,
) -> None:
    """Run existing pytest tests, with root causes, healing and proof."""
    from qagpt.execution.runner import run_job
    from qagpt.files import write_files
    from qagpt_cli import existing_tests
    from qagpt_cli.baseline import EMPTY_SHARD, Baseline
    from qagpt_cli.changes import tests_changed_since
    from qagpt_cli.environment import command_settings
    from qagpt_cli.outcome import conclude, write_results

    command_settings()
    job = existing_tests.job_for(
        tests, repo, existing_tests.target_for(base_url, api_url, allow or [], python)
    )
    job.environment = existing_tests.named_variables(env or [])
    job.prove, job.test_time_limit_s = _is_proving(prove, changed_since), timeout
    job.prove_only = None if changed_since is None else tests_changed_since(changed_since, job)
    job.workers, job.share, job.pytest_arguments = workers, share_of(shard), _for_pytest(arguments or [])
    known = Baseline.read(baseline, update_baseline)
    for folder in filter(None, (out, memory)):
        existing_tests.make_folder(folder)
    job.memory = existing_tests.text_files(memory) if memory else {}
    typer.echo(f"Running {tests}{' with proof' if job.prove else ''} ...", err=True)
    started_at = datetime.now(UTC)
    result = run_job(job)
    if arguments:
        existing_tests.refuse_misuse(result)
    report = existing_tests.report_of(tests, job, result, started_at)
    if memory:
        write_files(memory, result.memory)
    write_results(out, report, result, job.files | result.repository_files)
    if result.all_shares and not result.tests:
        raise typer.Exit(conclude(report, EMPTY_SHARD, out, as_json))
    whole = job.node_ids if job.share[1] == 1 and not arguments else []
    raise typer.Exit(conclude(report, known.compare(report.tests, whole=whole), out, as_json))


def _is_proving(prove: bool | None, changed_since: str | None) -> bool:
    if changed_since is not None and prove is False:
        raise InputError("--changed-since chooses the tests to prove.", "Leave out --no-prove.")
    return prove or changed_since is not None


def _for_pytest(arguments: list[str]) -> list[str]:
    if arguments and not arguments[0].startswith("-"):
        problem = f'"{arguments[0]}" is no option of pytest, and `qagpt verify` takes one folder or file.'
        raise InputError(
            problem, "Name the folder around the tests, and choose among them with `-- -k WORD`."
        )
    return arguments

"""What `qagpt suite` reads from the user's folders, and writes to them."""

from datetime import datetime
from pathlib import Path

import typer

from qagpt.codegen.suites import HEADER, UPLOADS
from qagpt.coverage import covered_by
from qagpt.documents.kinds import Files
from qagpt.errors import InputError
from qagpt.execution.job import JobResult
from qagpt.execution.requirements import requirements_txt
from qagpt.files import write_binary_files, write_files
from qagpt.knowledge.profile_file import read_profile
from qagpt.notation.suites.plan import Suite
from qagpt.results import Report, run_verdict
from qagpt.target import Target, origin
from qagpt_cli.existing_tests import make_folder, text_files
from qagpt_cli.outcome import write_results
from qagpt_cli.pipeline.folder import OutputFolder


def target_for(project_key: str, base_url: str) -> Target:
    if base_url and not origin(base_url):
        raise InputError(f"{base_url} is not a web address.", "Write it like http://127.0.0.1:8000.")
    project = read_profile().named(project_key)
    target = project.model_copy(update={"base_url": base_url or project.base_url}).target()
    target.allowed.loopback = True
    return target


def prepare_folders(out: Path, memory: Path | None) -> Files:
    """Returns the remembered locators."""
    if any((out / "tests").glob("*")) and not _generated_tests(out):
        problem = "this folder holds tests that no suite generated."
        raise InputError(problem, "Give --out another folder.", file=str(out / "tests"))
    if OutputFolder(out).bookmark.run_id:
        raise InputError("this folder holds a ticket's run.", "Give --out another folder.", file=str(out))
    make_folder(out)
    if memory is None:
        return {}
    make_folder(memory)
    return text_files(memory)


def show_progress(name: str, verdict: str) -> None:
    typer.echo(f"  {verdict:<6} {''.join(filter(str.isprintable, name))}", err=True)


def write_outcome(
    suite: Suite, outcome: JobResult, target: Target, out: Path, memory: Path | None, started_at: datetime
) -> Report:
    """The tests are written with their healed locators. The patch brings an earlier copy up to them."""
    tests = outcome.generated | outcome.healed_files
    OutputFolder(out).write(tests | {"requirements.txt": requirements_txt(tests)})
    write_binary_files(out / "tests" / UPLOADS, suite.uploads)
    if memory:
        write_files(memory, outcome.memory)
    report = Report(
        req_id=suite.req_id,
        verdict=run_verdict(outcome.tests),
        started_at=started_at,
        base_url=target.base_url,
        requirements=covered_by(outcome.tests),
        heal_rounds=outcome.heal_rounds,
        suite_meta=outcome.suite_meta,
        plan_sha256=outcome.plan_sha256,
        tests=outcome.tests,
        metrics=outcome.metrics,
    )
    write_results(out, report, outcome, outcome.generated)
    return report


def _generated_tests(out: Path) -> list[Path]:
    start = f'"""{HEADER}'.encode()
    return [path for path in out.glob("tests/test_*.py") if path.read_bytes().startswith(start)]

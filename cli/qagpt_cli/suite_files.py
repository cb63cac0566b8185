"""What `qagpt suite` reads from the user's folders, and writes to them."""

import base64
import os
from datetime import datetime
from pathlib import Path

import typer

from qagpt.browser.memory import FOLDER
from qagpt.browser.suite.generate import HEADER
from qagpt.browser.suite.outcome import SuiteOutcome
from qagpt.browser.suite.plan import Case, Suite
from qagpt.coverage import covered_by
from qagpt.documents.kinds import Files
from qagpt.errors import InputError
from qagpt.execution.job import Job
from qagpt.execution.masking import Secrets
from qagpt.execution.patches import heal_patch
from qagpt.execution.requirements import requirements_txt
from qagpt.files import write_files
from qagpt.knowledge.profile_file import read_profile
from qagpt.notation.variables import ENVIRONMENT_PREFIX
from qagpt.results import Report, run_verdict
from qagpt.target import Target, origin
from qagpt_cli.existing_tests import make_folder
from qagpt_cli.outcome import write_results
from qagpt_cli.pipeline.folder import OutputFolder


def target_for(project_key: str, base_url: str) -> Target:
    if base_url and not origin(base_url):
        raise InputError(f"{base_url} is not a web address.", "Write it like http://127.0.0.1:8000.")
    project = read_profile().named(project_key)
    target = project.model_copy(update={"base_url": base_url or project.base_url}).target()
    target.allowed.loopback = True
    return target


def environment_variables() -> dict[str, str]:
    named = ((name, value) for name, value in os.environ.items() if name.startswith(ENVIRONMENT_PREFIX))
    return {name.removeprefix(ENVIRONMENT_PREFIX): value for name, value in named}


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
    files = (memory / FOLDER).glob("*.json")
    return {f"{FOLDER}/{file.name}": file.read_text(encoding="utf-8", errors="replace") for file in files}


def show_progress(case: Case, verdict: str) -> None:
    name = case.tc_id + (f"[{case.row_id}]" if case.row_id else "")
    typer.echo(f"  {verdict:<6} {''.join(filter(str.isprintable, name))}", err=True)


def write_outcome(
    suite: Suite, outcome: SuiteOutcome, target: Target, out: Path, memory: Path | None, started_at: datetime
) -> Report:
    """The tests are written with their healed locators. The patch brings an earlier copy up to them."""
    tests = outcome.generated | outcome.healed_files
    OutputFolder(out).write(tests | {"requirements.txt": requirements_txt(tests)})
    for name, content in suite.uploads.items():
        upload = out / "tests" / "uploads" / name
        upload.parent.mkdir(parents=True, exist_ok=True)
        upload.write_bytes(base64.b64decode(content))
    if memory:
        write_files(memory, outcome.memory)
    report = Report(
        req_id=suite.req_id,
        verdict=run_verdict(outcome.tests),
        started_at=started_at,
        base_url=target.base_url,
        requirements=covered_by(outcome.tests),
        heal_rounds=outcome.heal_rounds,
        suite_meta=outcome.meta,
        plan_sha256=outcome.plan_sha256,
        tests=list(map(Secrets(Job(target=target)).mask_result, outcome.tests)),
        metrics=outcome.metrics,
    )
    write_results(out, report, heal_patch(outcome.generated, outcome.healed_files))
    return report


def _generated_tests(out: Path) -> list[Path]:
    start = f'"""{HEADER}'.encode()
    return [path for path in out.glob("tests/test_*.py") if path.read_bytes().startswith(start)]

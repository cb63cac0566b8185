"""qagpt testrail: cases in, results out."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from qagpt.errors import InputError

if TYPE_CHECKING:
    from qagpt.results import Report
    from qagpt.trackers.client import Access

testrail = typer.Typer(help="Import cases from TestRail, and publish results to them.", no_args_is_help=True)

ProjectId = Annotated[int, typer.Option(min=1, help="The number in the project's address, without its P.")]
SuiteId = Annotated[int, typer.Option(min=0, help="For a project that has several suites.")]


@testrail.command("import")
def import_cases(
    project_id: ProjectId,
    out: Annotated[Path, typer.Option(help="The folder for the tickets.")],
    suite_id: SuiteId = 0,
    section_id: Annotated[int, typer.Option(min=0, help="Only the cases of this section.")] = 0,
    overwrite: Annotated[bool, typer.Option("--overwrite", help="Replace tickets that differ.")] = False,
) -> None:
    """Write each case as a ticket."""
    from qagpt.files import write_files
    from qagpt.trackers.testrail.api import cases_of
    from qagpt.trackers.testrail.cases import ticket_of_case

    cases = cases_of(_access(), project_id, suite_id, section_id)
    tickets = {f"{key}.md": text for key, text in map(ticket_of_case, cases)}
    there = {name: (out / name).read_bytes() for name in tickets if (out / name).exists() and not overwrite}
    kept = [name for name, content in there.items() if content != tickets[name].encode()]
    write_files(out, {name: text for name, text in tickets.items() if name not in there})
    print(f"Cases: {len(tickets)}. Tickets written to {out}: {len(tickets) - len(there)}.")
    if kept:
        print(f"These differ from TestRail, and were kept. --overwrite replaces them: {', '.join(kept)}")


@testrail.command()
def publish(
    results: Annotated[list[Path], typer.Argument(help="Output folders, or their verdict.report.json.")],
    project_id: ProjectId,
    suite_id: SuiteId = 0,
    name: Annotated[str, typer.Option(help="The name of the run in TestRail.")] = "QA-GPT",
) -> None:
    """Publish results as a new run."""
    from qagpt.trackers.testrail import api

    published = api.publish(_access(), project_id, suite_id, name, list(map(_report, results)))
    if published.unknown:
        print("The project has no case", ", ".join(f"C{case_id}" for case_id in published.unknown))
    if not published.url:
        raise InputError(
            "No test belongs to a case of this project.",
            "Import its cases, or give a test an id such as C123.",
        )
    print(f"Cases with a result: {published.cases}. {published.url}")


def _access() -> "Access":
    from qagpt.trackers.delivery import access_for
    from qagpt_cli.environment import command_settings

    access = access_for("testrail", command_settings())
    if access is None:
        raise InputError(
            "TestRail is not set up.", "Set TESTRAIL_API_URL, TESTRAIL_EMAIL and TESTRAIL_TOKEN."
        )
    return access


def _report(path: Path) -> "Report":
    from qagpt.results import Report

    file = path / "verdict.report.json" if path.is_dir() else path
    try:
        return Report.model_validate_json(file.read_bytes())
    except ValueError:
        raise InputError(
            "this is not a report.", "Give a run's verdict.report.json.", file=str(file)
        ) from None

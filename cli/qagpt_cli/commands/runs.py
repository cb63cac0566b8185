"""The commands for runs on a served or deployed instance, a project's scheduled ones too."""

import time
from pathlib import Path
from typing import Annotated, Any
from urllib.parse import quote

import typer

from qagpt.errors import InputError
from qagpt_cli.commands.options import AsJson, ProjectKey, Url, instance, print_result
from qagpt_cli.exit_codes import ExitCode

POLL_S = 2

RunId = Annotated[str, typer.Argument(help="The run's id.")]
Wait = Annotated[bool, typer.Option("--wait", help="Wait for the verdict or a gate, and exit with its code.")]


def submit(
    ticket: Annotated[str, typer.Argument(help="A ticket or a JSON suite, or - for standard input.")],
    suite: Annotated[bool, typer.Option("--suite", help="The file is a JSON suite.")] = False,
    base_url: Annotated[str, typer.Option(help="The application, if not the profile's.")] = "",
    domain: Annotated[str, typer.Option(help="Picks the reviewers.")] = "",
    revise: Annotated[str, typer.Option(help="The run whose ticket this one changes.")] = "",
    project: ProjectKey = "",
    wait: Wait = False,
    url: Url = "",
    as_json: AsJson = False,
) -> None:
    """Start a run on an instance."""
    from qagpt_cli.submission import suite_body, ticket_body

    body = suite_body(Path(ticket)) if suite else ticket_body(ticket)
    body |= {"base_url": base_url, "domain": domain, "project": project, "revises": revise}
    try:
        started = instance(url).json("POST", "/runs", body)
    except InputError as error:
        # The instance knows the ticket's lines, but not its file.
        place, _, rest = str(error).partition(":")
        raise InputError(f"{ticket}:{rest}") if place == "ticket" and ticket != "-" else error from None
    _started(url, started, wait, as_json)


def runs(
    status: Annotated[str, typer.Option(help="Only runs with this status.")] = "",
    domain: Annotated[str, typer.Option(help="Only runs in this domain.")] = "",
    limit: Annotated[int, typer.Option(min=1, max=100)] = 20,
    after: Annotated[str, typer.Option(help="Where the last page ended.")] = "",
    url: Url = "",
    as_json: AsJson = False,
) -> None:
    """List an instance's runs, newest first."""
    page = instance(url).json("GET", "/runs", status=status.upper(), domain=domain, limit=limit, next=after)
    lines = [_line(run) for run in page["runs"]] or ["No runs."]
    print_result(page, [*lines, *([f"More: --after {page['next']}"] if page["next"] else [])], as_json)


def show(run_id: RunId, url: Url = "", as_json: AsJson = False) -> None:
    """Show a run, with its versions and audit trail."""
    run = instance(url).json("GET", _path(run_id))
    cost = "unknown" if run["cost_usd"] is None else f"${run['cost_usd']:.4f}"
    facts = {"Waiting for": ", ".join(run["waiting_for"]), "Error": run["error"], "Cost": cost}
    facts |= {"Proposed at": run["delivery_url"], "Delivery failed": run["delivery_error"]}
    lines = [_line(run), *(f"{name}: {value}" for name, value in facts.items() if value), ""]
    for version in run["versions"]:
        judged = (
            f", score {version['score']} {version['result'] or ''}" if version["score"] is not None else ""
        )
        lines.append(f"{version['kind']} v{version['number']} by {version['author']}{judged}")
    lines.append("")
    lines += [
        f"{e['at'][:19]}  {e['action']} {e['gate'] or ''} by {e['by']}  {e['note']}" for e in run["audit"]
    ]
    print_result(run, lines, as_json)


def download(
    run_id: RunId, out: Annotated[Path, typer.Option(help="The folder to write to.")], url: Url = ""
) -> None:
    """Download a run's documents, tests and results."""
    from qagpt_cli.outcome import REPORT_FILE
    from qagpt_cli.pipeline.folder import OutputFolder
    from qagpt_cli.summary import SUMMARY_FILE, summary_of_stored

    remote = instance(url)
    names = [artifact["name"] for artifact in remote.json("GET", f"{_path(run_id)}/artifacts")["artifacts"]]
    files = {name: remote.send("GET", f"{_path(run_id)}/artifact", name=name).content for name in names}
    if REPORT_FILE in files:
        files[SUMMARY_FILE] = summary_of_stored(files[REPORT_FILE]).encode()
    OutputFolder(out).write(files)
    print(f"1 file is in {out}" if len(files) == 1 else f"{len(files)} files are in {out}")


def resume(run_id: RunId, wait: Wait = False, url: Url = "", as_json: AsJson = False) -> None:
    """Carry on a failed or expired run."""
    _started(url, instance(url).json("POST", f"{_path(run_id)}/resume"), wait, as_json)


def rerun(
    run_id: Annotated[str, typer.Argument(help="The run's id.")] = "",
    project: Annotated[
        str, typer.Option(help="Every ticket and suite of this project, in place of one run.")
    ] = "",
    base_url: Annotated[str, typer.Option(help="The application, if not the one that the run had.")] = "",
    wait: Wait = False,
    url: Url = "",
    as_json: AsJson = False,
) -> None:
    """Run approved tests again, with no model call and no gate."""
    if bool(run_id) == bool(project) or (project and base_url):
        raise InputError(
            "Name one run, or one project.", "Give a run's id, or else --project KEY with no --base-url."
        )
    if project:
        _rerun_project(project, wait, url, as_json)
        return
    _started(url, instance(url).json("POST", f"{_path(run_id)}/rerun", {"base_url": base_url}), wait, as_json)


def resend(run_id: RunId, url: Url = "", as_json: AsJson = False) -> None:
    """Mail the open gate's reviewers new links."""
    run = instance(url).json("POST", f"{_path(run_id)}/resend")
    print_result(run, [f"New links have gone to {', '.join(run['waiting_for'])}."], as_json)


def cancel(run_id: RunId, url: Url = "", as_json: AsJson = False) -> None:
    """Cancel a run."""
    run = instance(url).json("POST", f"{_path(run_id)}/cancel")
    print_result(run, [_line(run)], as_json)


def retire(
    ticket: Annotated[str, typer.Argument(help="The ticket's key, such as SHOP-12.")],
    project: ProjectKey = "",
    undo: Annotated[bool, typer.Option("--undo", help="Bring it back.")] = False,
    url: Url = "",
) -> None:
    """Leave a ticket out of its project's scheduled runs."""
    done = instance(url).json(
        "POST", f"{_project_path(project)}/retire", {"ticket": ticket, "retired": not undo}
    )
    print_result(done, [f"{done['ticket']} is {'retired' if done['retired'] else 'watched again'}."], False)


def _started(url: str, started: dict[str, Any], wait: bool, as_json: bool) -> None:
    remote = instance(url)
    for warning in remote.json("GET", _path(started["run_id"])).get("warnings", []):
        typer.echo(f"Warning: {warning}", err=True)
    if not wait:
        print_result(started, [started["run_id"]], as_json)
        return
    while (run := remote.json("GET", _path(started["run_id"])))["status"] == "RUNNING":
        time.sleep(POLL_S)
    print_result(run, [_line(run), run["error"]], as_json)
    raise typer.Exit(ExitCode.of_run(run["status"], run["verdict"]))


def _path(run_id: str) -> str:
    return f"/runs/{quote(run_id, safe='')}"


def _line(run: dict[str, Any]) -> str:
    return f"{run['run_id']}  {run['status']:16}  {run['verdict'] or run['stage']:16}  {run['title']}"


def _rerun_project(key: str, wait: bool, url: str, as_json: bool) -> None:
    remote = instance(url)
    night = remote.json("POST", f"{_project_path(key)}/rerun")
    if not night["started"]:
        typer.echo("The project is being run already, so nothing more was started.", err=True)
    if not wait:
        print_result(night, [night["night_id"]], as_json)
        return
    while (project := remote.json("GET", f"{_project_path(key)}/status"))["status"] == "RUNNING":
        time.sleep(POLL_S)
    if project["status"] == "FAILED":
        print_result(project, ["The night could not be finished. The instance's log says why."], as_json)
        raise typer.Exit(ExitCode.PIPELINE_FAILED)
    last = project["last_night"]
    counts = ", ".join(f"{count} {state}" for state, count in last["counts"].items())
    totals = f"Tickets: {last['tickets']}. Tests: {counts or 'none'}."
    print_result(project, [*(last["digest"] or ["Nothing changed."]), *last["problems"], totals], as_json)
    is_green = last["counts"] and last["counts"].keys() <= {"pass", "healed"}
    raise typer.Exit(ExitCode.PASSED if is_green else ExitCode.NOT_PASSED)


def _project_path(key: str) -> str:
    return f"/projects/{quote(key or 'default', safe='')}"

"""The commands for a project's scheduled runs."""

import time
from typing import Annotated
from urllib.parse import quote

import typer

from qagpt_cli.commands.options import POLL_S, ProjectKey, Url, instance, print_result
from qagpt_cli.exit_codes import ExitCode


def rerun_project(key: str, wait: bool, url: str, as_json: bool) -> None:
    remote = instance(url)
    night = remote.json("POST", f"{_path(key)}/rerun")
    if not night["started"]:
        typer.echo("The project is being run already, so nothing more was started.", err=True)
    if not wait:
        print_result(night, [night["night_id"]], as_json)
        return
    while (project := remote.json("GET", f"{_path(key)}/status"))["status"] == "RUNNING":
        time.sleep(POLL_S)
    if project["status"] == "FAILED":
        print_result(project, ["The night could not be finished. The instance's log says why."], as_json)
        raise typer.Exit(ExitCode.PIPELINE_FAILED)
    last = project["last_night"]
    counts = ", ".join(f"{count} {state}" for state, count in last["counts"].items())
    totals = f"Tickets: {last['tickets']}. Tests: {counts or 'none'}."
    print_result(project, [*(last["digest"] or ["Nothing changed."]), *last["problems"], totals], as_json)
    is_green = last["counts"] and last["counts"].keys() <= {"pass", "healed"}
    raise typer.Exit(ExitCode.of_verdict("pass" if is_green else "fail"))


def retire(
    ticket: Annotated[str, typer.Argument(help="The ticket's key, such as SHOP-12.")],
    project: ProjectKey = "",
    undo: Annotated[bool, typer.Option("--undo", help="Bring it back.")] = False,
    url: Url = "",
) -> None:
    """Leave a ticket out of its project's scheduled runs."""
    done = instance(url).json("POST", f"{_path(project)}/retire", {"ticket": ticket, "retired": not undo})
    print_result(done, [f"{done['ticket']} is {'retired' if done['retired'] else 'watched again'}."], False)


def _path(key: str) -> str:
    return f"/projects/{quote(key or 'default', safe='')}"

"""qagpt run"""

from enum import StrEnum
from functools import partial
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


class Approve(StrEnum):
    ASK = "ask"
    PASSING = "passing"
    ALL = "all"


def run(
    tickets: Annotated[
        list[str],
        typer.Argument(
            help="Markdown, text, a tracker's JSON, a folder of those, CSV or XLSX, or - for standard input."
        ),
    ],
    out: Annotated[Path | None, typer.Option(help="The folder for documents, tests and results.")] = None,
    base_url: Annotated[str, typer.Option(help="The application under test.")] = "",
    api_url: Annotated[str, typer.Option(help="Its API, if that is elsewhere.")] = "",
    repo: Annotated[Path | None, typer.Option(help="The repository that the tests belong in.")] = None,
    apply: Annotated[
        bool, typer.Option("--apply", help="Write the approved tests and documents into that repository.")
    ] = False,
    python: Annotated[str, typer.Option(help="The Python that runs the tests.")] = "",
    openapi: Annotated[str, typer.Option(help="An OpenAPI document: a file or a URL.")] = "",
    library: Annotated[Path | None, typer.Option(help="The team's standing requirements.")] = None,
    project: ProjectKey = "",
    revise: Annotated[
        Path | None, typer.Option(help="An earlier run's folder: rewrite only what changed.")
    ] = None,
    no_execute: Annotated[
        bool, typer.Option("--no-execute", help="Write everything, and run nothing.")
    ] = False,
    prove: Annotated[bool | None, typer.Option(help="See that each passing test can fail.")] = None,
    approve: Annotated[
        Approve, typer.Option(help="Wait for a person, approve what the judge passed, or approve everything.")
    ] = Approve.ASK,
    memory: Annotated[
        Path | None, typer.Option(help="A folder that keeps what rehearsals learn, for later tickets.")
    ] = None,
    workers: Workers = 1,
    shard: Shard = "",
    baseline: BaselineFile = None,
    update_baseline: UpdateBaseline = False,
    as_json: AsJson = False,
) -> None:
    """Take tickets through the whole pipeline, on this machine."""
    from qagpt.errors import InputError
    from qagpt_cli.baseline import Baseline
    from qagpt_cli.pipeline.inputs import Flags, read_inputs, shared_settings
    from qagpt_cli.pipeline.tickets import given_tickets

    folder = out or revise
    if folder is None:
        raise InputError("The run needs a folder for its results.", "Name one with --out.")
    flags = Flags(base_url, api_url, repo, python, openapi, library, project, memory)
    settings, share = shared_settings(flags), share_of(shard)
    known = Baseline.read(baseline, update_baseline)
    others = [folder, revise, library, memory, baseline, openapi and Path(openapi)]
    given = given_tickets(tickets, project, [path for path in others if path])
    read = partial(read_inputs, flags=flags, execute=not no_execute, prove=prove, apply=apply)
    is_single = len(given) == 1 and not any(Path(source).is_dir() for source in tickets)
    inputs = read(given[0]).dealt_out(workers, share) if is_single else None

    # Bad input has been refused by now, without waiting for moto to load.
    from qagpt_cli.pipeline.session import Options, run_pipeline
    from qagpt_cli.pipeline.several import run_several

    options = Options(folder, revise, approve, known, as_json, share)
    if inputs:
        raise typer.Exit(run_pipeline(inputs, options))
    raise typer.Exit(run_several(given, read, settings, options, workers=workers, in_turn=apply))

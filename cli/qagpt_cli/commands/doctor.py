"""qagpt doctor"""

import json
from typing import Annotated

import typer

from qagpt_cli.commands.options import AsJson, Url


def doctor(
    url: Url = "",
    smoke: Annotated[
        bool,
        typer.Option("--smoke", help="Take a tiny ticket to its first mail on the instance, then cancel it."),
    ] = False,
    as_json: AsJson = False,
) -> None:
    """Check the provider, browser, sandbox and settings, or an instance, and name each remedy."""
    from qagpt_cli.diagnosis import diagnose

    results = []
    for result in diagnose(url, smoke):
        results.append(result)
        typer.echo(f"{result.state:8}{result.subject:10}{result.detail}", err=as_json)
    if as_json:
        print(json.dumps([result.model_dump() for result in results], indent=2))
    raise typer.Exit(any(result.state == "failed" for result in results))

"""Options that several commands take, and what stands behind them."""

import json
from typing import TYPE_CHECKING, Annotated

import typer

if TYPE_CHECKING:
    from qagpt_cli.remote import Instance

Url = Annotated[str, typer.Option(help="The instance's address. The default is QAGPT_URL.")]
AsJson = Annotated[bool, typer.Option("--json", help="Print the result alone, as JSON.")]
ProjectKey = Annotated[str, typer.Option("--project", help="A project of the team's profile.")]
POLL_S = 2


def instance(url: str) -> "Instance":
    from qagpt_cli.remote import Instance

    return Instance.at(url)


def print_result(result: object, lines: list[str], as_json: bool) -> None:
    from qagpt_cli.terminal import plain

    print(json.dumps(result, indent=2) if as_json else "\n".join(map(plain, lines)).rstrip())

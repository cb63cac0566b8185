"""Options that several commands take, and what stands behind them."""

import json
import re
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from qagpt.errors import InputError
from qagpt_cli.terminal import plain

if TYPE_CHECKING:
    from qagpt_cli.remote import Instance

Url = Annotated[str, typer.Option(help="The instance's address. The default is QAGPT_URL.")]
AsJson = Annotated[bool, typer.Option("--json", help="Print the result alone, as JSON.")]
ProjectKey = Annotated[str, typer.Option("--project", help="A project of the team's profile.")]
Workers = Annotated[int, typer.Option(min=1, max=32, help="How many tests run at once.")]
Shard = Annotated[str, typer.Option(metavar="I/N", help="Take only the I-th of N shares, as in 2/3.")]
BaselineFile = Annotated[
    Path | None, typer.Option("--baseline", help="A file of known flaws, which don't change the exit code.")
]
UpdateBaseline = Annotated[
    bool, typer.Option("--update-baseline", help="Write this run's flaws into that file.")
]


def share_of(shard: str) -> tuple[int, int]:
    """Which share, counted from 0, and of how many."""
    found = re.fullmatch(r"\s*([0-9]{1,6})\s*/\s*([0-9]{1,6})\s*", shard or "1/1")
    if not found or not 1 <= int(found[1]) <= int(found[2]):
        raise InputError(f'--shard is "{shard}".', "Write it like 2/3, for the second of three shards.")
    return int(found[1]) - 1, int(found[2])


def instance(url: str) -> "Instance":
    from qagpt_cli.remote import Instance

    return Instance.at(url)


def print_result(result: object, lines: list[str], as_json: bool) -> None:
    print(json.dumps(result, indent=2) if as_json else "\n".join(map(plain, lines)).rstrip())

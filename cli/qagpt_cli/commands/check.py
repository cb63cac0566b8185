"""qagpt check: the judges' checks, on files."""

import json
from pathlib import Path
from typing import Annotated

import typer

from qagpt_cli.exit_codes import ExitCode


def check(
    paths: Annotated[list[Path], typer.Argument(metavar="FILE...", help="Files, or a folder of them.")],
    ticket: Annotated[Path | None, typer.Option(help="The ticket whose values the spec must keep.")] = None,
    repo: Annotated[Path | None, typer.Option(help="The repository that the plan and tests use.")] = None,
    openapi: Annotated[str, typer.Option(help="The OpenAPI document that requests must follow.")] = "",
    as_json: Annotated[bool, typer.Option("--json", help="Print the findings as JSON.")] = False,
) -> None:
    """Check specs, strategies, features, plans and tests, each against those that come before it."""
    from qagpt_cli.given_documents import checked, counts_of, findings_as_json

    findings, files = checked(paths, ticket, repo, openapi)
    counts = counts_of(findings, files)
    if as_json:
        print(json.dumps(findings_as_json(findings, files), indent=2))
    else:
        for finding in findings:
            print(f"{finding} [{finding.rule}]")
        print(", ".join(f"{count} {noun[:-1] if count == 1 else noun}" for noun, count in counts.items()))
    raise typer.Exit(ExitCode.NOT_PASSED if counts["errors"] else ExitCode.PASSED)

"""qagpt check: the judges' checks, on files."""

import json
from dataclasses import asdict, replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from qagpt_cli.exit_codes import ExitCode

if TYPE_CHECKING:
    from qagpt.documents.context import CheckContext
    from qagpt.documents.findings import Finding


def check(
    paths: Annotated[list[Path], typer.Argument(metavar="FILE...", help="Files, or a folder of them.")],
    ticket: Annotated[Path | None, typer.Option(help="The ticket whose values the spec must keep.")] = None,
    repo: Annotated[Path | None, typer.Option(help="The repository that the plan and tests use.")] = None,
    openapi: Annotated[str, typer.Option(help="The OpenAPI document that requests must follow.")] = "",
    as_json: Annotated[bool, typer.Option("--json", help="Print the findings as JSON.")] = False,
) -> None:
    """Check specs, strategies, features, plans and tests, each against those that come before it."""
    findings, files = checked(paths, ticket, repo, openapi)
    _report(findings, files, as_json)
    raise typer.Exit(ExitCode.NOT_PASSED if any(each.blocks for each in findings) else ExitCode.PASSED)


def checked(
    paths: list[Path], ticket: Path | None, repo: Path | None, openapi: str
) -> tuple[list["Finding"], int]:
    """The findings, and how many files were read."""
    from qagpt_cli.given_documents import read_documents

    documents = read_documents(paths, repo)
    kinds = [document.kind for document in documents]
    # Of two specs, neither is known to be the one that a strategy was written for.
    approved = {each.kind: each.files for each in documents if kinds.count(each.kind) == 1}
    context = replace(_context(ticket, repo, openapi), approved=approved)
    findings = [finding for document in documents for finding in document.check(context)]
    return findings, sum(len(document.files) for document in documents)


def findings_as_json(findings: list["Finding"], files: int) -> dict[str, Any]:
    return {**_counts(findings, files), "findings": [asdict(finding) for finding in findings]}


def _context(ticket: Path | None, repo: Path | None, openapi: str) -> "CheckContext":
    from qagpt.documents.context import CheckContext

    context = CheckContext(ticket=_ticket_text(ticket) if ticket else "")
    if not repo and not openapi:
        return context
    from qagpt.knowledge.gather import gather
    from qagpt.knowledge.read import read_context

    knowledge = gather(read_context(repo=repo, openapi=openapi), context.ticket)
    return replace(context, codebase=knowledge.codebase, operations=knowledge.operations)


def _ticket_text(path: Path) -> str:
    from qagpt.files import read_text
    from qagpt.limits import TICKET_BYTES
    from qagpt.trackers.read import read_ticket

    ticket = read_ticket(read_text(path, TICKET_BYTES, "ticket"), str(path))
    return f"{ticket.description}\n\n{ticket.title}"


def _counts(findings: list["Finding"], files: int) -> dict[str, int]:
    errors = sum(finding.blocks for finding in findings)
    return {"files": files, "errors": errors, "warnings": len(findings) - errors}


def _report(findings: list["Finding"], files: int, as_json: bool) -> None:
    if as_json:
        print(json.dumps(findings_as_json(findings, files), indent=2))
        return
    counts = _counts(findings, files)
    for finding in findings:
        print(f"{finding} [{finding.rule}]")
    print(", ".join(f"{count} {noun[:-1] if count == 1 else noun}" for noun, count in counts.items()))

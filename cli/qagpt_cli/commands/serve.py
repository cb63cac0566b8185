"""qagpt serve and qagpt mcp: the two servers, for people and for coding agents."""

from pathlib import Path
from typing import Annotated

import typer

from qagpt_cli.commands.options import ProjectKey


def serve(
    port: Annotated[int, typer.Option(min=0, max=65535, help="On 127.0.0.1. With 0, any free one.")] = 8765,
    data: Annotated[Path, typer.Option(help="Where runs and mail are kept.")] = Path(".qagpt"),
) -> None:
    """Serve the API, the review pages and an inbox, on this machine."""
    from qagpt_cli.local.serve import serve_until_stopped

    serve_until_stopped(data, port)


def mcp(
    base_url: Annotated[str, typer.Option(help="The application's address. Default: the profile's.")] = "",
    project: ProjectKey = "",
    allow: Annotated[
        list[str] | None, typer.Option(metavar="URL", help="A further address that the tools may reach.")
    ] = None,
    out: Annotated[Path, typer.Option(help="The folder for runs and results.")] = Path("qagpt-out"),
    port: Annotated[
        int, typer.Option(min=0, max=65535, help="For the inbox and the review pages. Default: the last one.")
    ] = 0,
) -> None:
    """Offer a coding agent tools, by the Model Context Protocol on standard input and output."""
    from qagpt_cli.mcp_server.bounds import Bounds
    from qagpt_cli.mcp_server.server import serve_tools

    serve_tools(Bounds.here(project, base_url, allow or []), out, port)

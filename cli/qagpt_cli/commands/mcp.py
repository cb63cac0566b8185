"""qagpt mcp"""

from pathlib import Path
from typing import Annotated

import typer

from qagpt_cli.commands.options import ProjectKey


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
    from qagpt_cli.mcp_server.server import serve

    serve(Bounds.here(project, base_url, allow or []), out, port)

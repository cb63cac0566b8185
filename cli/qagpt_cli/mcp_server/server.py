"""The MCP server: which tools it has, and what they all keep to."""

from collections.abc import Callable
from contextlib import closing
from functools import wraps
from importlib.metadata import version
from inspect import getdoc
from pathlib import Path
from typing import Any

from mcp.server.mcpserver import MCPServer
from mcp.server.mcpserver.exceptions import ToolError
from mcp.types import ToolAnnotations

from qagpt.errors import QaGptError
from qagpt_cli.mcp_server.bounds import Bounds
from qagpt_cli.mcp_server.checking import CheckingTools
from qagpt_cli.mcp_server.pages import PageTools
from qagpt_cli.mcp_server.runs import RunTools

Tool = Callable[..., dict[str, Any]]
INSTRUCTIONS = """\
QA-GPT shows whether a green test means something. After you write tests, call check, and then verify with \
prove: an unproven test would pass on a broken application. To learn what a page calls its elements, use \
open_page and act. To get reviewed tests from a ticket, call run_ticket. Only people decide its gates. \
Paths are relative to the working folder."""


def serve_tools(bounds: Bounds, out: Path, port: int) -> None:
    server = MCPServer("qagpt", instructions=INSTRUCTIONS, version=version("qagpt"), log_level=None)
    checking = CheckingTools(bounds, out)
    with closing(RunTools(bounds, out, port)) as runs, closing(PageTools(bounds)) as pages:
        reading: list[Tool] = [
            *(checking.check, runs.list_runs, runs.read_run),
            *(runs.read_run_file, runs.read_report, pages.read_page),
        ]
        acting: list[Tool] = [checking.verify, runs.run_ticket, pages.open_page, pages.act]
        for tool in [*reading, *acting]:
            hints = ToolAnnotations(read_only_hint=tool in reading)
            server.add_tool(_within(bounds, tool), description=getdoc(tool), annotations=hints)
        server.run("stdio")


def _within(bounds: Bounds, tool: Tool) -> Tool:
    @wraps(tool)
    def guarded(**arguments: Any) -> dict[str, Any]:
        try:
            return dict(bounds.shown(tool(**arguments)))
        except (QaGptError, OSError) as error:
            raise ToolError(bounds.shown(str(error))) from None

    return guarded

"""`qagpt mcp` in a process of its own, as the SDK's client sees it."""

import json
import os
from contextlib import contextmanager
from dataclasses import dataclass, field

from anyio.from_thread import start_blocking_portal
from mcp import Client, StdioServerParameters

from tests.support.command import COMMAND


class RefusedError(Exception):
    pass


@dataclass
class Agent:
    portal: object
    client: Client
    # All that the server has said.
    seen: list = field(default_factory=list)

    def tools(self):
        return {tool.name: tool for tool in self.portal.call(self.client.list_tools).tools}

    def call(self, tool, **arguments):
        result = self.portal.call(self.client.call_tool, tool, arguments)
        self.seen.append(json.dumps(result.model_dump(mode="json")))
        if result.is_error:
            raise RefusedError(result.content[0].text)
        return result.structured_content


@contextmanager
def agent_in(folder, *options, **environment):
    command, *arguments = map(str, [*COMMAND, "mcp", *options])
    server = StdioServerParameters(command=command, args=arguments, cwd=folder, env=os.environ | environment)
    with start_blocking_portal() as portal, portal.wrap_async_context_manager(Client(server)) as client:
        yield Agent(portal, client)

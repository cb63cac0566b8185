"""asyncio, whose loop Playwright's sync API leaves marked as running until the session ends."""

from __future__ import annotations

import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager


@contextmanager
def without_a_running_loop() -> Iterator[None]:
    """For repeating a test that calls `asyncio.run`, and first ran before any browser had started."""
    asyncio = sys.modules.get("asyncio")
    with ExitStack() as afterwards:
        if asyncio and (loop := asyncio._get_running_loop()):
            asyncio._set_running_loop(None)
            afterwards.callback(asyncio._set_running_loop, loop)
        yield

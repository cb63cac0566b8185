"""asyncio, whose loop Playwright's sync API leaves marked as running until the session ends."""

from __future__ import annotations

import sys
from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def without_a_running_loop() -> Iterator[None]:
    """For repeating a test that calls `asyncio.run`, and first ran before any browser had started."""
    asyncio = sys.modules.get("asyncio")
    loop = asyncio and asyncio._get_running_loop()
    if asyncio and loop:
        asyncio._set_running_loop(None)
    try:
        yield
    finally:
        if asyncio and loop:
            asyncio._set_running_loop(loop)

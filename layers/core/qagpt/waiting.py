"""Marks where a request waits for a service outside QA-GPT."""

from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from contextvars import ContextVar

# A host that serves one request at a time sets this, and serves others meanwhile.
stepping_aside: ContextVar[Callable[[], AbstractContextManager[None]]] = ContextVar(
    "stepping_aside", default=nullcontext
)


def waiting_for_outside() -> AbstractContextManager[None]:
    return stepping_aside.get()()

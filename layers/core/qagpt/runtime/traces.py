"""Records Playwright's traces. They are masked outside this process, before anyone gets them."""

from __future__ import annotations

from contextlib import suppress
from pathlib import Path
from typing import Any
from uuid import uuid4

import pytest

from .attempt import current
from .messages import TRACES_FOLDER
from .network import is_remote
from .order import ORDER

_asked_for = ["off"]


def take_over_tracing(config: pytest.Config) -> None:
    """pytest-playwright would write its traces into the copy, with their secrets."""
    if getattr(config.option, "tracing", None):
        _asked_for[0], config.option.tracing = config.option.tracing, "off"


def traces_first_run() -> bool:
    """Otherwise a failed test is traced on its second run, which keeps green runs fast."""
    return _asked_for[0] != "off" or (is_remote(ORDER.base_url) and not ORDER.prove and not ORDER.is_suite)


def start(context: Any) -> None:
    attempt = current()
    if attempt.is_traced and context not in attempt.traced_contexts:
        # It fails if the test records a trace of its own.
        with suppress(Exception):
            # No pictures, since a secret in one can't be masked. The page's snapshots show the same.
            context.tracing.start(title=attempt.node_id, snapshots=True)
            attempt.traced_contexts.append(context)


def stop(contexts: list[Any]) -> None:
    """Before a context closes. Inside the test's body, it is not yet known whether the test will fail."""
    attempt = current()
    for context in [one for one in attempt.traced_contexts if one in contexts]:
        attempt.traced_contexts.remove(context)
        name = f"{uuid4().hex}.zip" if attempt.phase != "teardown" or _is_wanted() else ""
        with suppress(Exception):
            context.tracing.stop(path=Path(ORDER.folder, TRACES_FOLDER, name) if name else None)
            attempt.outcome.traces += filter(None, [name])


def finish() -> None:
    attempt = current()
    stop([context for context in attempt.traced_contexts if "async_api" not in type(context).__module__])
    if not _is_wanted():
        attempt.outcome.traces.clear()


def _is_wanted() -> bool:
    return bool(current().outcome.failure) or _asked_for[0] == "on"

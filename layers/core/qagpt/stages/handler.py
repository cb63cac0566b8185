"""What every handler shares: parsing the state, the checkpoint, logs, metrics and the names of errors."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from botocore.exceptions import ClientError, HTTPClientError
from botocore.exceptions import ConnectionError as AwsConnectionError

from qagpt.errors import QaGptError, SupersededError, ThrottledError, TransientError
from qagpt.observability import logger, measure
from qagpt.services import Services, current_services
from qagpt.stages.work import Work
from qagpt.state import MACHINE_VERSION, RunState
from qagpt.store.records import Status

Event = dict[str, Any]
Handler = Callable[[Event, object], Event]
Stage = Callable[[Work], RunState]

THROTTLES = ("Throttl", "TooManyRequests", "ProvisionedThroughput", "RequestLimit", "SlowDown")
# What Lambda answers for a while when a function has been idle for weeks.
WAKING_UP = ("CodeArtifactUserPending", "ResourceNotReady", "ResourceConflict")


def stage_handler(name: str, stage: Stage) -> Handler:
    """Make a Lambda handler of a stage. `name` is the `resume_at` that leads to it."""
    return lambda event, _context: run_stage(name, stage, event)


def run_stage(name: str, stage: Stage, state_json: Event) -> Event:
    services = current_services()
    # The last gate's decision is spent, and must never be read as the next one's.
    state = RunState.model_validate(state_json).but(resume_at=name, decision=None)
    with observed(services, name, state.run_id, state.limits.machine_version):
        run = services.runs.enter(state, status=Status.RUNNING, waiting_for=[])
        return stage(Work(services, run, state)).but(step=state.step + 1).model_dump(mode="json")


@contextmanager
def observed(
    services: Services, stage: str, run_id: str, machine_version: int = MACHINE_VERSION
) -> Iterator[None]:
    started = time.monotonic()
    try:
        with _transient_errors_named(machine_version):
            yield
    except SupersededError:
        logger.info("Ignored a superseded execution", run_id=run_id, stage=stage)
        raise
    except QaGptError as error:
        logger.error(
            "Stage failed", run_id=run_id, stage=stage, error=type(error).__name__, reason=str(error)
        )
        raise
    except Exception as error:
        logger.exception("Stage failed", run_id=run_id, stage=stage)
        raise QaGptError(f"Unexpected {type(error).__name__}: {error}. The log has its traceback.") from error
    latency_ms = round((time.monotonic() - started) * 1000)
    logger.info("Stage finished", run_id=run_id, stage=stage, latency_ms=latency_ms)
    measure(services.wiring.environment, {"StageLatency": latency_ms}, stage=stage)


@contextmanager
def _transient_errors_named(machine_version: int) -> Iterator[None]:
    """The machine's Retry matches on two names, so everything worth retrying leaves under one of them."""
    # The first definition of the machine knows only one.
    throttled = ThrottledError if machine_version > 1 else TransientError
    try:
        yield
    except ThrottledError as error:
        raise throttled(str(error)) from None
    except (TransientError, AwsConnectionError, HTTPClientError) as error:
        raise TransientError(str(error)) from None
    except ClientError as error:
        if error.response.get("Error", {}).get("Code", "").startswith(THROTTLES + WAKING_UP):
            raise throttled(str(error)) from None
        if error.response.get("ResponseMetadata", {}).get("HTTPStatusCode", 0) >= 500:
            raise TransientError(str(error)) from None
        raise

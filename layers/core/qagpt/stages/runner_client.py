"""Calls to the runner: the function that has a browser and runs tests, and can reach none of our data."""

import json
from collections.abc import Collection
from typing import Any

from botocore.exceptions import HTTPClientError

from qagpt.errors import QaGptError
from qagpt.execution.job import Job, JobResult
from qagpt.notation.profile_variables import profile_variables
from qagpt.notation.variables import fill
from qagpt.observability import logger
from qagpt.rehearsal.walks import Errands, Played
from qagpt.stages.work import Work


class RunnerError(QaGptError):
    """The runner itself failed, which says nothing about the tests."""


def run_remotely(work: Work, job: Job) -> JobResult:
    return JobResult.model_validate(_invoke(work, {"job": job.model_dump(mode="json")}))


def play_remotely(work: Work, errands: Errands, variable_names: Collection[str]) -> Played:
    job = new_job(work, variable_names).model_dump(mode="json")
    return Played.model_validate(_invoke(work, {"job": job, "errands": errands.model_dump(mode="json")}))


def snapshot_pages(work: Work, paths: list[str]) -> dict[str, str]:
    """Snapshots only help the author, so a run goes on without them."""
    try:
        return dict(_invoke(work, {"job": new_job(work).model_dump(mode="json"), "snapshot_paths": paths}))
    except RunnerError as error:
        logger.warning("No page snapshots", run_id=work.run.run_id, reason=str(error))
        return {}


def new_job(work: Work, variable_names: Collection[str] = ()) -> Job:
    """The target, with just the secrets that the tests, the sign-in and the profile's headers name."""
    target = work.target
    in_profile = profile_variables(target, roles=())
    variables = work.services.test_variables(work.run.team, {*variable_names, *in_profile})
    values = {name.lower(): value for name, value in variables.items()}
    headers = {name: fill(text, values) for name, text in target.headers.items()}
    return Job(target=target.model_copy(update={"headers": headers}), variables=variables)


def _invoke(work: Work, payload: dict[str, Any]) -> Any:
    services = work.services
    try:
        reply = services.client("lambda").invoke(
            FunctionName=services.wiring.runner_function, Payload=json.dumps(payload).encode()
        )
        body = json.load(reply["Payload"])
    except HTTPClientError as error:
        # Not one to retry: the tests may have run, with their side effects.
        raise RunnerError(f"The test runner's answer was lost: {error}") from None
    if "FunctionError" in reply:
        raise RunnerError(f"The test runner failed: {body.get('errorMessage', body)}")
    return body

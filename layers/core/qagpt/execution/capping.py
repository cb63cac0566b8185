"""Keeping a job's result small enough for a Lambda to return."""

import json

from qagpt.execution.job import JobResult
from qagpt.limits import MB
from qagpt.results import CaseResult, Evidence

RESULT_BYTES = 5 * MB - 1
SHORT_TEXT = 200
TOO_LARGE = "Its trace did not fit into the runner's answer. `qagpt verify` on the same tests gives it."


def capped(result: JobResult) -> JobResult:
    """Gives up detail, the least useful first and from the last test backwards. Verdicts always stay."""
    excess = _size(result.model_copy(update={"traces": {}})) - RESULT_BYTES
    for cut in (_drop_screenshot, _drop_steps, _drop_evidence):
        for test in reversed(result.tests):
            if excess <= 0:
                return result
            before = _size(test)
            cut(test)
            excess -= before - _size(test)
    return result.model_copy(update={"memory": {}}) if excess > 0 else result


def with_traces_that_fit(result: JobResult) -> JobResult:
    """For a Lambda's answer. Elsewhere there is room for all."""
    excess = _size(result) - RESULT_BYTES
    for test in sorted(result.tests, key=lambda test: -sum(len(result.traces[name]) for name in test.traces)):
        if excess > 0 and test.traces:
            excess -= sum(len(result.traces.pop(name)) for name in test.traces) - len(TOO_LARGE)
            test.traces, test.trace_note = [], TOO_LARGE
    return result


def _size(part: JobResult | CaseResult) -> int:
    """As Lambda serialises it, with everything outside ASCII escaped."""
    return len(json.dumps(part.model_dump()))


def _drop_screenshot(test: CaseResult) -> None:
    if test.rca:
        test.rca.evidence.screenshot_jpeg_base64 = ""
    for heal in test.heals:
        heal.before_jpeg_base64 = heal.after_jpeg_base64 = ""


def _drop_steps(test: CaseResult) -> None:
    test.steps = []


def _drop_evidence(test: CaseResult) -> None:
    if test.rca:
        test.rca.evidence, test.rca.notes = Evidence(), test.rca.notes[:SHORT_TEXT]

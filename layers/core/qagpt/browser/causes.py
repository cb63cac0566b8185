"""The root cause of a UI failure, from recorded facts. The first rule that applies decides."""

import re
from collections.abc import Iterator
from typing import Literal

from pydantic import BaseModel

from qagpt.results import CauseClass, Evidence, RootCause

LOG_LENGTH = 4000
# Playwright gives these as the text of one error class, so there is nothing else to tell them by.
UNREACHABLE = re.compile(
    r"net::ERR_(?!ABORTED)|NS_ERROR_|Executable doesn't exist|BrowserType\.launch|crashed|Connection closed"
)
MISUSE = re.compile(
    r"while parsing (css )?selector|not a valid (selector|XPath)|Unknown (engine|key)|invalid URL|"
    r"Element is not an? <|Not a checkbox|cannot be filled|is not an HTMLInputElement|has been closed|"
    r"expected \w+, got|must be a string|Malformed value"
)
UNSETTLED = re.compile(r"element is not stable|intercepts pointer events|detached from the DOM|was destroyed")
NO_SUCH_OPTION = "did not find some options"
SEVERAL_MATCHES = "strict mode violation"
REFUSED_INPUT = re.compile(
    r"already|exists|taken|duplicate|invalid|incorrect|correct|required|wrong (?:pass|user)|valid|match|must|"
    r"too (?:short|long|common|similar)|expired|not found|doesn.t exist|does not exist|unknown|out of stock",
    re.IGNORECASE,
)
ENVIRONMENT_ERRORS = {"ModuleNotFoundError", "ImportError", "ConnectionError", "ConnectError", "MemoryError"}
DATA_ERRORS = {"FileNotFoundError"}
REFUSED_STATUSES = {400, 401, 403, 404, 409, 410, 422}
OVERLOADED_STATUSES = {0, 407, 408, 429}

Diagnosis = tuple[CauseClass, float, str]


class BadResponse(BaseModel):
    request: str
    # 0 when no response came.
    status: int
    problem: str
    is_own: bool = True
    is_of_this_page: bool = True

    def __str__(self) -> str:
        return f"{self.request}: {self.status or self.problem}"


class Failure(BaseModel):
    step: str = ""
    # What the test was doing. "code" is anything outside a browser call.
    activity: Literal["open", "locate", "act", "assert", "code"] = "code"
    error_type: str = ""
    message: str = ""
    # The kind of the healer's refusal, its reason, and whether it had a fingerprint from a green run.
    refusal: str = ""
    refusal_reason: str = ""
    remembered: bool = False
    passed_on_retry: bool = False
    # What the step waited for turned up after its time was over.
    came_late: bool = False
    asks_for_password: bool = False
    alerts: list[str] = []
    console_errors: list[str] = []
    bad_responses: list[BadResponse] = []
    pending_requests: list[str] = []
    screenshot: str = ""

    @property
    def summary(self) -> str:
        return self.message.partition("\n")[0]


def classify(failure: Failure) -> RootCause:
    # Playwright appends the page's accessibility tree, which shows typed passwords.
    failure = failure.model_copy(update={"message": failure.message.partition("\nAria snapshot:")[0].strip()})
    rules = (_own_faults, _timing, _environment, _data, _page)
    cause, confidence, notes = next(diagnosis for rule in rules for diagnosis in rule(failure))
    if failure.refusal_reason:
        notes += f" Not healed: {failure.refusal_reason}"
    evidence = Evidence(
        step=failure.step,
        log=failure.message[:LOG_LENGTH],
        screenshot_jpeg_base64=failure.screenshot,
        console_errors=failure.console_errors,
        network_errors=[
            *map(str, failure.bad_responses),
            *(f"{r}: no answer" for r in failure.pending_requests),
        ],
    )
    return RootCause(cause=cause, confidence=confidence, notes=notes, evidence=evidence)


def _own_faults(failure: Failure) -> Iterator[Diagnosis]:
    """Errors that say what they are, whatever else the page shows."""
    summary = failure.summary
    if failure.passed_on_retry:
        reason = next((f" {notes}" for _, _, notes in _environment(failure)), "")
        yield "timing_instability", 0.9, f"It failed, and then passed with nothing changed.{reason}"
    if failure.error_type == "AssertionError":
        return
    if failure.error_type in ENVIRONMENT_ERRORS or UNREACHABLE.search(summary):
        yield "env_fault", 0.95, f"The application, the browser or a dependency is not available: {summary}"
    if failure.error_type in DATA_ERRORS:
        yield "data_issue", 0.8, f"A file that the test needs is missing: {summary}"
    if failure.activity == "code" or MISUSE.search(summary):
        yield "test_defect", 0.9, f"The test's own code is at fault: {summary}"


def _timing(failure: Failure) -> Iterator[Diagnosis]:
    if failure.came_late:
        yield "timing_instability", 0.9, "What the step waited for came after its time was over."


def _environment(failure: Failure) -> Iterator[Diagnosis]:
    for response in reversed(failure.bad_responses):
        if response.is_own and (response.status >= 500 or response.status in OVERLOADED_STATUSES):
            yield "env_fault", 0.85, f"A request failed before the step did: {response}."


def _data(failure: Failure) -> Iterator[Diagnosis]:
    if NO_SUCH_OPTION in failure.message:
        yield "data_issue", 0.8, "The list has no such option."
    if failure.refusal == "other_page" and failure.asks_for_password:
        yield "data_issue", 0.6, "The test was sent to a sign-in page, so its credentials may be wrong."
    for alert in failure.alerts:
        if REFUSED_INPUT.search(alert) and not (failure.activity == "assert" and alert in failure.message):
            yield "data_issue", 0.8, f'The application refused the test\'s data: "{alert}"'
    for response in reversed(failure.bad_responses):
        if response.is_own and response.is_of_this_page and response.status in REFUSED_STATUSES:
            yield "data_issue", 0.6, f"The application refused a request: {response}."


def _page(failure: Failure) -> Iterator[Diagnosis]:
    if failure.pending_requests:
        yield "timing_instability", 0.7, f"The page was still waiting for {failure.pending_requests[0]}."
    if failure.activity == "open" or UNSETTLED.search(failure.message):
        yield "timing_instability", 0.6, "The page did not settle in time."
    if failure.refusal == "other_page":
        yield (
            "assertion_mismatch",
            0.6,
            "The steps before this one led to another page than on the last green run.",
        )
    if failure.refusal:
        yield (
            "selector_drift",
            0.85,
            "The element of the last green run has changed or gone, and was not replaced.",
        )
    if SEVERAL_MATCHES in failure.message and not failure.remembered:
        yield "test_defect", 0.6, "The locator finds several elements, and has never been seen to find one."
    if failure.activity == "locate" or SEVERAL_MATCHES in failure.message:
        yield "selector_drift", 0.8 if failure.remembered else 0.6, "The locator does not find one element."
    if failure.activity == "act":
        yield "assertion_mismatch", 0.6, "The element is there, but the application does not let it be used."
    yield "assertion_mismatch", 0.9, f"The application did not do what the test expects: {failure.summary}"

"""Why a test failed, decided from the exception's classes and from what the test was seen to do."""

import re
from dataclasses import dataclass

from qagpt.browser.causes import Failure as BrowserFailure
from qagpt.browser.causes import classify
from qagpt.execution.records import NOT_STARTED, STOPPED
from qagpt.execution.steps import describe, first_line, printable
from qagpt.results import CauseClass, Evidence, RootCause
from qagpt.runtime.messages import Action, Failure, Outcome

ASSERTIONS = {"AssertionError", "Failed"}
TIMEOUTS = {"TimeoutError", "Timeout", "TimeoutException", "timeout"}
NO_CONNECTION = {"ConnectionRefusedError", "ConnectError", "ConnectTimeout", "gaierror", "SSLError"}
NO_SCHEME = {"UnsupportedProtocol", "MissingSchema"}
BAD_DATA = {"FileNotFoundError", "IntegrityError", "DoesNotExist", "NoResultFound"}
UNEXPECTED_REPLY = {"LookupError", "JSONDecodeError", "HTTPStatusError", "HTTPError", "ValidationError"}
PLUGIN_FIXTURES = {"page", "context", "browser", "playwright", "base_url", "mocker"}
ADDRESS_VARIABLES = {"QAGPT_BASE_URL", "QAGPT_API_URL", "BASE_URL", "API_URL"}
UNAVAILABLE = {429, 502, 503, 504}
CONFLICT = 409
# How pytest explains `assert response.status_code == 200, response.text`.
WRONG_STATUS = re.compile(
    r"(?m)^(?:AssertionError: )?assert (\d{3}) == (\d{3})\n \+  where \1 = .*\.status(_code)?$"
)
UNKNOWN_OPTION = re.compile("unrecognized arguments|Unknown config option|Missing required plugins")


@dataclass(frozen=True)
class Cause:
    name: CauseClass
    confidence: float
    explanation: str = ""


@dataclass(frozen=True)
class Facts:
    outcome: Outcome
    failure: Failure

    @property
    def actions(self) -> list[Action]:
        """Those of the phase that failed."""
        return [action for action in self.outcome.actions if action.phase == self.failure.phase]

    @property
    def last(self) -> Action:
        return self.actions[-1] if self.actions else Action("http", "", "", "")

    @property
    def last_status(self) -> int:
        return next((action.status for action in reversed(self.actions) if action.status), 0)

    def raised(self, names: set[str]) -> bool:
        return not names.isdisjoint(self.failure.types)

    def caused_by(self, names: set[str]) -> bool:
        return not names.isdisjoint(self.failure.causes)


def lacks_address(facts: Facts) -> bool:
    """Whether the test failed for want of the application's address."""
    opened_path = facts.last.failed and facts.last.verb == "goto" and "://" not in facts.last.target
    return facts.failure.missing_variable in ADDRESS_VARIABLES or facts.raised(NO_SCHEME) or opened_path


def root_cause(facts: Facts) -> RootCause:
    cause = _surroundings(facts) or _connection(facts)
    seen = facts.outcome.reported("qagpt_failure")
    in_browser = classify(BrowserFailure(**seen[-1])) if seen else None
    if in_browser and not cause and facts.last.kind == "browser":
        in_browser.evidence.log = printable(facts.failure.log)
        return in_browser
    cause = cause or _data(facts) or _code(facts)
    evidence = in_browser.evidence if in_browser else Evidence()
    evidence.step, evidence.log = describe(facts.last), printable(facts.failure.log)
    return RootCause(
        cause=cause.name, confidence=cause.confidence, notes=_notes(cause, facts), evidence=evidence
    )


def _notes(cause: Cause, facts: Facts) -> str:
    where = {"setup": "In set-up: ", "teardown": "In clean-up: "}.get(facts.failure.phase, "")
    message = facts.failure.message
    if status := WRONG_STATUS.search(message):
        said = message[: status.start()].removeprefix("AssertionError:").strip()
        message = f"The status is {status[1]}, not {status[2]}" + (f": {said}" if said else ".")
    summary = where + first_line(message)
    return f"{summary.rstrip('.')}. {cause.explanation}" if cause.explanation else summary


def _surroundings(facts: Facts) -> Cause | None:
    failure = facts.failure
    if facts.raised({STOPPED}) or facts.caused_by({"ConfinedError"}):
        return Cause("test_defect", 0.8)
    if facts.raised({NOT_STARTED}):
        remedy = "The repository's configuration needs a pytest plugin. Install it in the tests' Python."
        return Cause("env_fault", 0.95, remedy if UNKNOWN_OPTION.search(failure.message) else "")
    if facts.outcome.refused:
        return Cause("env_fault", 0.95, f"{facts.outcome.refused} is not on the allow-list.")
    if facts.raised({"ImportError"}) and "cannot import name" in failure.message:
        return Cause("env_fault", 0.7, "The name is misspelt, or this version of the code doesn't have it.")
    if facts.raised({"ImportError"}) or failure.missing_fixture in PLUGIN_FIXTURES:
        return Cause(
            "env_fault", 0.95, "Install what is missing in the tests' Python, or name the repository."
        )
    if failure.missing_variable:
        return Cause(
            "env_fault", 0.95, f"The variable {failure.missing_variable} was not given to the tests."
        )
    if "signed_in" in failure.functions:
        return Cause("env_fault", 0.9, "The sign-in failed.")
    if "launch" in failure.functions and not facts.raised(ASSERTIONS) and not failure.in_source:
        return Cause("env_fault", 0.95, "The browser did not start. Set QAGPT_CHROMIUM to its path.")
    return None


def _connection(facts: Facts) -> Cause | None:
    last = facts.last
    unanswered = last.failed and (last.kind == "http" or last.verb == "goto")
    if unanswered and facts.caused_by(TIMEOUTS) and not facts.caused_by(NO_CONNECTION):
        return Cause("timing_instability", 0.7, "The application did not answer in time.")
    if unanswered or (facts.caused_by(NO_CONNECTION) and not facts.failure.in_source):
        return Cause("env_fault", 0.95, "The application could not be reached.")
    failure = facts.failure
    is_expected = facts.last_status in failure.statuses and not WRONG_STATUS.search(failure.message)
    if facts.last_status in UNAVAILABLE and not is_expected:
        return Cause("env_fault", 0.7, f"The application answered {facts.last_status}.")
    return None


def _data(facts: Facts) -> Cause | None:
    writes = [action for action in facts.outcome.actions if action.verb in ("POST", "PUT", "PATCH")]
    if facts.last.status == CONFLICT and writes and writes[0] is facts.last:
        return Cause("data_issue", 0.7, "The test's first write met data that was already there.")
    if facts.raised(BAD_DATA):
        return Cause("data_issue", 0.7)
    if facts.failure.phase == "setup" and facts.raised(ASSERTIONS | UNEXPECTED_REPLY) and facts.actions:
        return Cause("data_issue", 0.7, "The set-up could not prepare the test's data.")
    return None


def _code(facts: Facts) -> Cause:
    if facts.failure.phase != "call":
        return Cause("test_defect", 0.9 if facts.failure.phase == "collect" else 0.6)
    if facts.raised(ASSERTIONS):
        return Cause("assertion_mismatch", 0.9)
    if facts.raised(TIMEOUTS):
        return Cause("timing_instability", 0.6)
    if facts.failure.in_source:
        return Cause(
            "assertion_mismatch", 0.7, "The code under test raised an error that the test doesn't expect."
        )
    if facts.raised(UNEXPECTED_REPLY) and facts.last_status:
        return Cause("assertion_mismatch", 0.6, "The reply is not of the kind that the test expects.")
    if facts.raised({"AttributeError"}) and "'NoneType'" not in facts.failure.message:
        return Cause("test_defect", 0.6, "The name is misspelt, or the code doesn't have it yet.")
    return Cause("test_defect", 0.8)

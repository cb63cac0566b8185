"""Why a test failed. The first row of one table that applies decides, in a browser as over HTTP.

A cause other than `assertion_mismatch` needs evidence that is tied to the failing step.
"""

import re
from collections.abc import Callable

from qagpt.execution.facts import ASSERTIONS, WRONG_STATUS, Facts
from qagpt.execution.records import NOT_STARTED, STOPPED
from qagpt.execution.steps import describe, first_line, printable
from qagpt.results import CauseClass, Evidence, RootCause
from qagpt.runtime.adapters.playwright_verbs import BROWSER_FIXTURES
from qagpt.runtime.messages import PageFacts, PageRequest
from qagpt.runtime.methods import SAFE_METHODS
from qagpt.runtime.secrets import mask_named

TIMEOUTS = {"TimeoutError", "Timeout", "TimeoutException", "timeout", "ReadTimeoutError"}
NO_CONNECTION = {"ConnectionRefusedError", "ConnectError", "ConnectTimeout", "gaierror", "SSLError"}
EMPTY_REPLY = {"RemoteDisconnected", "RemoteProtocolError", "ServerDisconnectedError"}
HUNG_UP = {"ConnectionResetError", *EMPTY_REPLY}
CUT_OFF = {"IncompleteRead", "ClientPayloadError", "ChunkedEncodingError", "ReadError", *HUNG_UP}
UNDECODABLE = {"DecodingError", "DecodeError", "ContentDecodingError", "ContentEncodingError", "BadGzipFile"}
BAD_DATA = {"FileNotFoundError", "IntegrityError", "DoesNotExist", "NoResultFound"}
UNEXPECTED_REPLY = {"LookupError", "JSONDecodeError", "HTTPStatusError", "HTTPError", "ValidationError"}
PLUGIN_FIXTURES = {*BROWSER_FIXTURES, "playwright", "base_url", "mocker"}
UNAVAILABLE = {407, 408, 429, 502, 503, 504}
REFUSED = {400, 401, 403, 404, 409, 410, 422}
CONFLICT = 409
UNKNOWN_OPTION = re.compile("unrecognized arguments|Unknown config option|Missing required plugins")
# Playwright gives these as the text of one error class, so there is nothing else to tell them by.
UNREACHABLE = re.compile(r"net::ERR_(?!ABORTED)|NS_ERROR_|crashed|Connection closed|ECONNREFUSED")
BROKEN_PAGE = re.compile(r"net::ERR_(CONTENT_DECODING|CONTENT_LENGTH|INCOMPLETE_CHUNKED|TOO_MANY_REDIRECTS)")
MISUSE = re.compile(
    r"while parsing (css )?selector|not a valid (selector|XPath)|Unknown (engine|key)|invalid URL|"
    r"Element is not an? <|Not a checkbox|cannot be filled|is not an HTMLInputElement|has been closed|"
    r"expected \w+, got|must be a string|Malformed value"
)
UNSETTLED = re.compile(r"element is not stable|intercepts pointer events|detached from the DOM|was destroyed")
NO_SUCH_OPTION = "did not find some options"
SEVERAL_MATCHES = "strict mode violation"
CRASHED = "The application took {}, and closed the connection with no reply."

ENV: CauseClass = "env_fault"
DEFECT: CauseClass = "test_defect"
TIMING: CauseClass = "timing_instability"
DATA: CauseClass = "data_issue"
DRIFT: CauseClass = "selector_drift"
MISMATCH: CauseClass = "assertion_mismatch"


def _is_stuck(f: Facts) -> bool:
    return f.step.failed and (f.raised({STOPPED}) or f.caused_by(TIMEOUTS)) and not f.caused_by(NO_CONNECTION)


def _was_dropped(one: PageRequest) -> bool:
    """A proxy with nothing behind it drops reads too, so only a dropped write points at the application."""
    return not one.request.startswith(SAFE_METHODS) and "ERR_EMPTY_RESPONSE" in one.problem


# When it applies, the cause, how sure that is, and what to say. What `when` gives takes the place of `{}`.
# fmt: off
TABLE: list[tuple[Callable[[Facts], object], CauseClass, float, str]] = [
    # What says what it is, whatever the application did.
    (lambda f: f.raised({STOPPED}) and f.step.kind == "browser" and describe(f.step),
        TIMING, 0.8, "The page hung at `{}`."),
    (lambda f: _is_stuck(f) and f.step.kind == "http" and f.step.status and f.request,
        TIMING, 0.8, "The reply to {} began, and did not end in time."),
    (lambda f: _is_stuck(f) and f.is_unanswered and f.request,
        TIMING, 0.7, "The application did not answer {} in time."),
    (lambda f: f.raised({STOPPED}) or f.caused_by({"ConfinedError"}), DEFECT, 0.8, ""),
    (lambda f: f.raised({NOT_STARTED}) and UNKNOWN_OPTION.search(f.failure.message),
        ENV, 0.95, "The repository's configuration needs a pytest plugin. Install it in the tests' Python."),
    (lambda f: f.raised({NOT_STARTED}), ENV, 0.95, ""),
    (lambda f: f.outcome.refused, ENV, 0.95, "{} is not on the allow-list."),
    (lambda f: f.raised({"ImportError"}) and "cannot import name" in f.failure.message,
        ENV, 0.7, "The name is misspelt, or this version of the code doesn't have it."),
    (lambda f: f.raised({"ImportError"}) or f.failure.missing_fixture in PLUGIN_FIXTURES,
        ENV, 0.95, "Install what is missing in the tests' Python, or name the repository."),
    (lambda f: f.failure.missing_variable, ENV, 0.95, "The variable {} was not given to the tests."),
    (lambda f: "signed_in" in f.failure.functions, ENV, 0.9, "The sign-in failed."),
    (lambda f: next((name.partition("_as_")[2] for name in f.failure.functions
        if name.startswith("signed_in_as_")), ""),
        ENV, 0.9, "The sign-in as {} failed."),
    (lambda f: "launch" in f.failure.functions and not f.raised(ASSERTIONS) and not f.failure.in_source,
        ENV, 0.95, "The browser did not start. Set QAGPT_CHROMIUM to its path."),
    # The failing step's own request.
    (lambda f: f.step.kind == "http" and f.caused_by(UNDECODABLE) and f.request,
        MISMATCH, 0.8, "The reply to {} can't be decoded in the way that its Content-Encoding says."),
    (lambda f: f.step.kind == "http" and f.step.status and f.caused_by(CUT_OFF) and f.request,
        MISMATCH, 0.8, "The reply to {} was cut off."),
    (lambda f: f.activity and f.browser_says(BROKEN_PAGE), MISMATCH, 0.8, "The page's reply is broken."),
    (lambda f: f.is_unanswered and f.caused_by(EMPTY_REPLY) and f.step.verb not in SAFE_METHODS and f.request,
        MISMATCH, 0.7, CRASHED),
    (lambda f: (one := f.tied_request(_was_dropped)) and one.request, MISMATCH, 0.7, CRASHED),
    (lambda f: f.is_unanswered and f.caused_by(HUNG_UP) and f.request,
        ENV, 0.8, "The application closed the connection with no reply to {}."),
    (lambda f: f.is_unanswered or (f.caused_by(NO_CONNECTION) and not f.failure.in_source),
        ENV, 0.95, "The application could not be reached."),
    (lambda f: f.activity and f.browser_says(UNREACHABLE),
        ENV, 0.95, "The application or the browser is not available."),
    (lambda f: f.unexpected_status in UNAVAILABLE and f.step.status,
        ENV, 0.7, "The application answered {}."),
    (lambda f: f.step.kind == "http" and f.step.status == CONFLICT and f.is_first_write,
        DATA, 0.7, "The test's first write met data that was already there."),
    (lambda f: f.raised(BAD_DATA), DATA, 0.7, ""),
    (lambda f: f.failure.phase == "setup" and f.raised(ASSERTIONS | UNEXPECTED_REPLY) and f.step.status,
        DATA, 0.7, "The set-up could not prepare the test's data."),
    # In a browser: the step itself, and what it or the action before it led to.
    (lambda f: f.activity and f.browser_says(MISUSE), DEFECT, 0.9, "The test misuses Playwright."),
    (lambda f: f.page.came_late, TIMING, 0.9, "What the step waited for came after its time was over."),
    (lambda f: f.tied_request(lambda one: one.status in UNAVAILABLE or (one.problem and not one.status)),
        ENV, 0.85, "A request failed before the step did: {}."),
    (lambda f: f.tied_request(lambda one: one.status >= 500),
        MISMATCH, 0.9, "The application answered with an error of its own: {}."),
    (lambda f: f.activity and NO_SUCH_OPTION in f.failure.message, DATA, 0.8, "The list has no such option."),
    (lambda f: f.page.refusal == "other_page" and f.page.asks_for_password,
        DATA, 0.6, "The test was sent to a sign-in page, so its credentials may be wrong."),
    (lambda f: f.is_about_page and f.refusing_alert,
        DATA, 0.8, 'The application refused the test\'s data: "{}"'),
    (lambda f: f.tied_request(lambda one: one.status in REFUSED),
        DATA, 0.6, "The application refused a request: {}."),
    (lambda f: (one := f.tied_request(lambda one: not one.status)) and one.request,
        TIMING, 0.7, "The page was still waiting for {}."),
    (lambda f: f.is_about_page and not f.page.answers, TIMING, 0.8, "The page hangs."),
    (lambda f: f.activity == "open" or (f.activity == "act" and UNSETTLED.search(f.failure.message)),
        TIMING, 0.6, "The page did not settle in time."),
    (lambda f: f.page.refusal == "other_page",
        MISMATCH, 0.6, "The steps before this one led to another page than on the last green run."),
    (lambda f: f.page.refusal,
        DRIFT, 0.85, "The element of the last green run has changed or gone, and was not replaced."),
    (lambda f: f.activity and SEVERAL_MATCHES in f.failure.message and not f.page.remembered,
        DEFECT, 0.6, "The locator finds several elements, and has never been seen to find one."),
    (lambda f: f.activity == "locate" or (f.activity and SEVERAL_MATCHES in f.failure.message),
        DRIFT, 0.8, "The locator does not find one element."),
    (lambda f: f.activity == "act",
        MISMATCH, 0.6, "The element is there, but the application does not let it be used."),
    (lambda f: f.activity == "assert", MISMATCH, 0.9, ""),
    # The exception alone.
    (lambda f: f.failure.phase == "collect", DEFECT, 0.9, ""),
    (lambda f: f.failure.phase != "call", DEFECT, 0.6, ""),
    (lambda f: f.raised(ASSERTIONS), MISMATCH, 0.9, ""),
    (lambda f: f.raised(TIMEOUTS), TIMING, 0.6, ""),
    (lambda f: f.failure.in_source,
        MISMATCH, 0.7, "The code under test raised an error that the test doesn't expect."),
    (lambda f: f.raised(UNEXPECTED_REPLY) and f.step.status,
        MISMATCH, 0.6, "The reply is not of the kind that the test expects."),
    (lambda f: f.raised({"AttributeError"}) and "'NoneType'" not in f.failure.message,
        DEFECT, 0.6, "The name is misspelt, or the code doesn't have it yet."),
    (lambda f: True, DEFECT, 0.8, ""),
]
# fmt: on


def root_cause(facts: Facts) -> RootCause:
    found, cause, confidence, words = next((found, *rest) for when, *rest in TABLE if (found := when(facts)))
    refusal = facts.page.refusal_reason and f"Not healed: {facts.page.refusal_reason}"
    explanation = " ".join(filter(None, [str(words).format(found), refusal]))
    summary = _summary(facts)
    notes = f"{summary.rstrip('.')}. {explanation}" if explanation else summary
    evidence = _evidence(facts, cause in (DRIFT, DEFECT))
    return RootCause(cause=cause, confidence=confidence, notes=printable(notes), evidence=evidence)


def _summary(facts: Facts) -> str:
    where = {"setup": "In set-up: ", "teardown": "In clean-up: "}.get(facts.failure.phase, "")
    message, page = facts.failure.message, facts.page
    if status := WRONG_STATUS.search(message):
        said = message[: status.start()].removeprefix("AssertionError:").strip()
        message = f"The status is {status[1]}, not {status[2]}" + (f": {said}" if said else ".")
    elif _is_there_and_does_not_count(facts):
        message = message.removeprefix("AssertionError: ")
    elif page.expected and facts.raised(ASSERTIONS) and (page.actual or page.screenshot):
        shown = f'shows "{page.actual}"' if page.actual else "has no text"
        message = f'Expected "{page.expected}", but the page {shown}.'
    elif actual := _actual(facts):
        message = f'{message.partition(chr(10))[0]}, but it is "{actual}".'
    return where + first_line(message)


def _is_there_and_does_not_count(facts: Facts) -> bool:
    """As when the text is unseen, negated, stale or in another row. The step's own words say which."""
    expected = facts.page.expected.casefold()
    is_explained = facts.failure.message.startswith("AssertionError: Expected ")
    actual = facts.page.actual.casefold()
    # There is no text from a page that its fixture has closed.
    return bool(expected) and is_explained and (expected in actual or not actual)


def _actual(facts: Facts) -> str:
    told = facts.activity == "assert" and re.search(
        r"(?m)^Actual value: (?!None\s*$)(.+)", facts.failure.message
    )
    return facts.page.actual or (told[1].strip() if told else "")


def _evidence(facts: Facts, may_be_repaired: bool) -> Evidence:
    step, page, actual = facts.step, facts.outcome.page or PageFacts(), _actual(facts)
    log = facts.failure.log.replace("Actual value: None", f"Actual value: {actual or 'no such element'}")
    return Evidence(
        step=describe(step),
        log=printable(mask_named(log)),
        sent=printable(mask_named(step.sent)),
        received=printable(step.received),
        actual=printable(actual),
        page=printable(page.outline) if may_be_repaired else "",
        screenshot_jpeg_base64=page.screenshot,
        console_errors=list(map(first_line, page.console_errors)),
        network_errors=list(map(str, page.requests)),
    )

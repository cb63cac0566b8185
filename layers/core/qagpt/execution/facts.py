"""What is known of a failure, as the table of root causes asks for it."""

import re
from collections.abc import Callable
from dataclasses import dataclass

from qagpt.runtime.adapters.playwright_verbs import INPUTS, NAVIGATIONS
from qagpt.runtime.messages import Action, Failure, Outcome, PageFacts, PageRequest

ASSERTIONS = {"AssertionError", "Failed"}
NO_SCHEME = {"UnsupportedProtocol", "MissingSchema"}
ADDRESS_VARIABLES = {"QAGPT_BASE_URL", "QAGPT_API_URL", "BASE_URL", "API_URL"}
# How pytest explains `assert response.status_code == 200, response.text`.
WRONG_STATUS = re.compile(
    r"(?m)^(?:AssertionError: )?assert (\d{3}) == (\d{3})\n \+  where \1 = .*\.status(_code)?$"
)
NOT_FOUND = re.compile(r"not found|doesn.t exist|does not exist", re.IGNORECASE)
REFUSED_INPUT = re.compile(
    r"already|exists|taken|duplicate|invalid|incorrect|correct|required|wrong (?:pass|user)|(?:a|not) valid|"
    rf"match|must|too (?:short|long|common|similar)|expired|unknown|out of stock|{NOT_FOUND.pattern}",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class Facts:
    outcome: Outcome
    failure: Failure
    retry: Outcome | None = None

    @property
    def step(self) -> Action:
        """The one that failed, or whose result the failing assertion reads."""
        blamed = (action for action in self.outcome.actions if action.is_blamed)
        return next(blamed, Action("code", "", "", ""))

    @property
    def page(self) -> PageFacts:
        """Says nothing of a failure that is about an HTTP exchange."""
        return self.outcome.page if self.outcome.page and self.step.kind != "http" else PageFacts()

    @property
    def request(self) -> str:
        return f"{self.step.verb} {self.step.target.partition('?')[0]}"

    @property
    def activity(self) -> str:
        """What the browser was doing, if it was its call that failed: open, locate, act or assert."""
        step = self.step
        if self.page.activity or step.kind != "browser" or not step.failed:
            return self.page.activity
        if step.verb in INPUTS:
            return "act" if "resolved to" in self.failure.message else "locate"
        return "open" if step.verb in NAVIGATIONS else "assert"

    @property
    def is_about_page(self) -> bool:
        return bool(self.activity) or (self.step.kind != "http" and self.raised(ASSERTIONS))

    @property
    def is_unanswered(self) -> bool:
        return self.step.kind == "http" and self.step.failed and not self.step.status

    @property
    def is_first_write(self) -> bool:
        writes = (action for action in self.outcome.actions if action.verb in ("POST", "PUT", "PATCH"))
        return next(writes, None) is self.step

    @property
    def unexpected_status(self) -> int:
        """The failing exchange's, unless the test names it and has failed on something else."""
        is_expected = self.step.status in self.failure.statuses and not WRONG_STATUS.search(
            self.failure.message
        )
        return 0 if is_expected or self.step.kind != "http" else self.step.status

    @property
    def lacks_address(self) -> bool:
        """Whether the test failed for want of the application's address."""
        opened_path = self.step.failed and self.step.verb == "goto" and "://" not in self.step.target
        return self.failure.missing_variable in ADDRESS_VARIABLES or self.raised(NO_SCHEME) or opened_path

    @property
    def refusing_alert(self) -> str:
        """An error message is no evidence against a step that is itself about one."""
        page = self.page
        if self.activity == "assert" and REFUSED_INPUT.search(f"{page.expected} {self.step.expected}"):
            return ""
        alerts = filter((NOT_FOUND if page.was_redirected else REFUSED_INPUT).search, page.alerts)
        is_read = self.activity in ("assert", "")
        return next((one for one in alerts if not (is_read and one in self.failure.message)), "")

    def raised(self, names: set[str]) -> bool:
        return not names.isdisjoint(self.failure.types)

    def caused_by(self, names: set[str]) -> bool:
        return not names.isdisjoint(self.failure.causes)

    def browser_says(self, pattern: re.Pattern[str]) -> bool:
        """The words of a failed assertion are the test's or the page's, and not the browser's."""
        return not self.raised(ASSERTIONS) and bool(pattern.search(self.failure.message.partition("\n")[0]))

    def tied_request(self, is_wanted: Callable[[PageRequest], object]) -> PageRequest | None:
        """Of those that the failing step, or the action before it, led to."""
        requests = self.page.requests
        if self.retry and self.retry.page and self.retry.failure and self._failed_alike(self.retry.failure):
            # Only a run that listens can tell when a request without an answer began.
            requests = [*requests, *(one for one in self.retry.page.requests if not one.status)]
        tied = (one for one in reversed(requests) if one.is_tied and self.is_about_page)
        return next(filter(is_wanted, tied), None)

    def _failed_alike(self, other: Failure) -> bool:
        """At the same place, which is how a log begins."""
        return other.log.partition(other.message)[0] == self.failure.log.partition(self.failure.message)[0]

"""Faults for a UI test: its last action left out, or what it looks at altered."""

from __future__ import annotations

import inspect
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

from ..adapters.playwright import Call
from ..adapters.playwright_verbs import INPUTS, NAVIGATIONS, READS
from ..messages import Outcome
from .aims import Aim, body_of
from .contents import contradict, is_whole_page
from .timeline import Fault, Step, Timeline
from .values import changed, emptied, with_unwanted

SHORTEST_WAIT_MS = 1_500
# After a left-out action the test waits for what never comes, this many times longer than it needed before.
PATIENCE = 4
RECHECK_MS = 300


@dataclass
class PageFault(Fault):
    description: str
    step: Step
    call: Call
    wait_ms: int
    strike: Callable[[Call, Timeline], Any]

    def on_browser_call(self, timeline: Timeline, call: Call) -> Any:
        __tracebackhide__ = True
        step = timeline.step
        if step.statement is self.step.statement and _place(call, step) == _place(self.call, self.step):
            self.delivered = True
            return self.strike(call, timeline)
        is_in_body = timeline.frame is not None and not step.statement.context.cleans_up
        if self.delivered and is_in_body and "timeout" in inspect.signature(call.method).parameters:
            return call.perform(timeout=self.wait_ms)
        return call.perform()


def left_out_action(timeline: Timeline, clean: Outcome) -> list[Fault]:
    """Nothing if the test opens another page after its last action, which was then only set-up."""
    calls = [(step, call) for step in body_of(timeline) for call in step.browser_calls]
    actions = [(step, call) for step, call in calls if call.name in INPUTS | NAVIGATIONS]
    if not actions:
        return []
    step, call = actions[-1]
    if call.name in NAVIGATIONS or step.statement.context.is_awaited:
        return []
    description = f"the last action left out: {call.name} {call.target}".strip()
    return [PageFault(description, step, call, _wait_ms(clean), lambda *_: None)]


def altered_content(aim: Aim, clean: Outcome) -> list[Fault]:
    looks = [call for call in aim.step.browser_calls if call.is_expectation or call.name in {*READS, "url"}]
    call = next((call for call in reversed(looks) if call.is_expectation), looks[-1] if looks else None)
    if call is None or (call.name in ("is_visible", "count") and is_whole_page(call.target)):
        return []
    fault = partial(PageFault, step=aim.step, call=call, wait_ms=_wait_ms(clean))
    subject = call.target or "the page"
    if call.is_expectation:
        return [fault(f"{subject} altered so that {call.name} should fail", strike=_contradicted)]
    strikes: dict[str, Callable[[Call, Timeline], Any]] = {
        "holds what should be absent": lambda call, timeline: _with_unwanted(call.perform(), aim, timeline),
        "changed": lambda call, _: changed(call.perform()),
        "emptied": lambda call, _: emptied(call.perform()),
    }
    chosen = list(strikes.items())[0 if aim.expectation.unwanted else 1 :]
    return [fault(f"{call.name} of {subject} {text}", strike=strike) for text, strike in chosen]


def _place(call: Call, step: Step) -> tuple[str, int]:
    alike = [other for other in step.browser_calls if other.name == call.name]
    return call.name, alike.index(call)


def _wait_ms(clean: Outcome) -> int:
    return max([SHORTEST_WAIT_MS, *(action.duration_ms * PATIENCE for action in clean.actions[-3:])])


def _contradicted(call: Call, _: Timeline) -> Any:
    """The expectation is first left to hold, so that the page has arrived before it is altered."""
    __tracebackhide__ = True
    call.perform()
    contradict(call)
    return call.perform(timeout=RECHECK_MS)


def _with_unwanted(value: Any, aim: Aim, timeline: Timeline) -> Any:
    """A page can't give None for a text, so `is not None` must not count as a check."""
    unwanted = [item for item in aim.expectation.unwanted_now(timeline.frame) if item is not None]
    return with_unwanted(value, unwanted) if unwanted else value

"""Faults for a UI test: its last action left out, or what it looks at altered."""

from __future__ import annotations

import inspect
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from types import SimpleNamespace
from typing import Any

from ..adapters.playwright import Call
from ..adapters.playwright_verbs import INPUTS, NAVIGATIONS, READS, TYPING
from . import wrongs
from .aims import Aim
from .contents import contradict, is_anything, is_whole_page, states_absence
from .expectation import Expectation
from .points import Point
from .statements import Statement
from .structures import MISSING
from .timeline import Fault, Step, Timeline
from .wrongs import Wrong, wrongs_for

LEFT_OUT = "the last action left out"
SHORTEST_WAIT_MS = 400
# After a left-out action the test waits for what never comes, this many times longer than it needed before.
PATIENCE = 3
RECHECK_MS = 100
ENTERING = {*TYPING, "check", "uncheck", "set_checked", "select_option", "set_input_files", "clear", "focus"}

# A call's statement, its name, and its place among the calls of that name in the statement.
Place = tuple[Statement, str, int]


@dataclass
class PageFault(Fault):
    description: str
    places: set[Place]
    wait_ms: int
    strike: Callable[[Call, Timeline], Any]
    is_fallback: bool = False
    # Whether the test states that the action withholds something, which is as true without the action.
    withholds: bool = False

    def on_browser_call(self, timeline: Timeline, call: Call) -> Any:
        __tracebackhide__ = True
        step = timeline.step
        if _place(step, call) in self.places:
            self.delivered = True
            return self.strike(call, timeline)
        is_left_out = self.strike is _nothing and any(step.statement == at[0] for at in self.places)
        if is_left_out and _reads_back(call):
            # A step that types sees that its field took the text, which is no check of the test's.
            return {"at": 0}
        is_in_body = timeline.frame is not None and not step.statement.context.cleans_up
        is_hurried = self.delivered and is_in_body and call.name not in NAVIGATIONS
        if is_hurried and "timeout" in inspect.signature(call.method).parameters:
            return call.perform(timeout=min(self.wait_ms, call.options.get("timeout") or self.wait_ms))
        return call.perform()


def page_faults(point: Point, timeline: Timeline) -> list[Fault]:
    """What is true without the action is no check of it, unless the test says that nothing is to change."""
    calls = [(step, call) for step in point.then.steps for call in step.browser_calls]
    last = max((at for at, (_, call) in enumerate(calls) if call.name in INPUTS), default=0)
    if _only_reads_its_input([call for _, call in calls[last:]], timeline) and not point.states_no_change:
        return []
    wait_ms = max(SHORTEST_WAIT_MS, PATIENCE * sum(timeline.answers[call][1] for _, call in calls[last:]))
    left_out = list(_left_out(calls, wait_ms))
    contents = [fault for aim in point.aims for fault in _altered(aim, timeline, calls, wait_ms)]
    if point.states_no_change:
        return [*contents, *left_out]
    for fault in contents if left_out else ():
        fault.is_fallback |= not fault.withholds
    return [*left_out, *contents]


def _only_reads_its_input(calls: list[Call], timeline: Timeline) -> bool:
    """The browser puts what is entered into its field, whatever the application does."""
    if len(calls) < 2 or any(call.target != calls[0].target for call in calls):
        return False
    entry, *looks = calls
    if entry.name in ("check", "uncheck", "set_checked"):
        return all(look.name.endswith("_checked") for look in looks)
    entered = entry.arguments[-1:] or (entry.options.get("value"),)
    return entry.name in ENTERING and all(
        look.name in ("to_have_value", "input_value")
        and (look.arguments or (timeline.answers[look][0],)) == entered
        for look in looks
    )


def _left_out(calls: list[tuple[Step, Call]], wait_ms: int) -> Iterator[PageFault]:
    """Nothing if the test opens another page after its last action, which was then only set-up."""
    actions = [(step, call) for step, call in calls if call.name in INPUTS | NAVIGATIONS - {"reload"}]
    # A native dialog was answered by the click before. What the step then acts on is a copy of it.
    actions = [(step, call) for step, call in actions if '"native"' not in call.target]
    if not actions or actions[-1][1].name in NAVIGATIONS or actions[-1][0].statement.context.is_awaited:
        return
    (step, call), gesture = actions[-1], [actions.pop()]
    description = f"{LEFT_OUT}: {call.name} {call.target}".strip()
    yield PageFault(description, {_place(step, call)}, wait_ms, _nothing)
    # A page may answer as one types, so that the last key adds nothing.
    checked = {
        each.target for _, each in calls if each.name in ("to_have_value", "input_value", "to_be_checked")
    }
    while actions and actions[-1][1].name in ENTERING and actions[-1][1].target not in checked:
        gesture.append(actions.pop())
    if len(gesture) > 1:
        places = {_place(*each) for each in gesture}
        yield PageFault(f"{LEFT_OUT}, with the typing before it", places, wait_ms, _nothing)


def _reads_back(call: Call) -> bool:
    return call.name == "evaluate" and call.arguments[1:] == ({"report": "typed"},)


def _nothing(*_: Any) -> None:
    return None


def _altered(
    aim: Aim, timeline: Timeline, calls: list[tuple[Step, Call]], wait_ms: int
) -> Iterator[PageFault]:
    looks = [call for call in aim.step.browser_calls if call.is_expectation or call.name in {*READS, "url"}]
    call = next((call for call in reversed(looks) if call.is_expectation), looks[-1] if looks else None)
    if call is None:
        yield from _failed_navigation(aim, wait_ms)
        return
    since = max((at for at, (_, each) in enumerate(calls) if each.name in INPUTS | NAVIGATIONS), default=0)
    alike = [(step, each) for step, each in calls[since:] if each.target == call.target]
    subject = call.target or "the page"
    if call.is_expectation:
        read = [timeline.answers[each][0] for _, each in alike if not each.is_expectation]
        is_read_here = any(step is aim.step and each.name in {*READS, "url"} for step, each in alike)
        is_copied = call.arguments and call.arguments[-1] in read and (aim.step.plain or is_read_here)
        if not is_copied and not is_anything(call):
            description = f"{subject} altered so that {call.name} should fail"
            withholds = call.name in ("to_be_disabled", "not_to_be_enabled") or (
                states_absence(call) and ("named=" in call.target or call in timeline.hidden)
            )
            yield PageFault(
                description, {_place(aim.step, call)}, wait_ms, _contradicted, withholds=withholds
            )
    elif not is_anything(call):
        places = {
            _place(aim.step, call),
            *(_place(step, each) for step, each in alike if each.name == call.name),
        }
        answer = timeline.answers[call][0]
        for wrong in wrongs_for(aim.expectation.claims_about(), aim.expectation):
            if _wrong_answer(wrong, call, answer, aim.expectation) is not answer:
                strike = partial(_misread, wrong, aim)
                yield PageFault(
                    f"{call.name} of {subject} {wrong.words}", places, wait_ms, strike, wrong.is_fallback
                )


def _failed_navigation(aim: Aim, wait_ms: int) -> Iterator[PageFault]:
    def refused(call: Call, _: Timeline) -> Any:
        response = call.perform()
        status = 404 if response.status < 400 else 200
        return SimpleNamespace(status=status, ok=status == 200, url=response.url, headers=response.headers)

    for call in aim.step.browser_calls[-1:] if "status" in aim.expectation.parts else ():
        if call.name in NAVIGATIONS:
            yield PageFault(f"{call.name} gets another status", {_place(aim.step, call)}, wait_ms, refused)


def _place(step: Step, call: Call) -> Place:
    alike = [other for other in step.browser_calls if other.name == call.name]
    return step.statement, call.name, alike.index(call) if call in alike else -1


def _contradicted(call: Call, _: Timeline) -> Any:
    """The expectation is first left to hold, so that the page has arrived before it is altered."""
    __tracebackhide__ = True
    call.perform()
    contradict(call)
    return call.perform(timeout=RECHECK_MS)


def _misread(wrong: Wrong, aim: Aim, call: Call, timeline: Timeline) -> Any:
    return _wrong_answer(wrong, call, call.perform(), aim.expectation.now(timeline.frame))


def _wrong_answer(wrong: Wrong, call: Call, answer: Any, expected: Expectation) -> Any:
    """A page has no other type to give, and always has an address and some source."""
    is_open = call.name in ("evaluate", "get_attribute")
    if not is_open and wrong in (wrongs.RETYPED, wrongs.NULLED):
        return answer
    if wrong is wrongs.EMPTIED and (call.name in ("url", "content") or is_whole_page(call.target)):
        return answer
    altered = wrong.apply(answer, expected)
    return answer if altered is MISSING else altered

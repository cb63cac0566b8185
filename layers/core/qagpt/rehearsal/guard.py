"""What a proposed route may do. The model has read the application's pages, so its steps are not trusted."""

import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from functools import cached_property
from urllib.parse import urlsplit

from qagpt.documents.expectations import texts_of, values_of
from qagpt.documents.features import Scenario
from qagpt.documents.values import Haystack, Value
from qagpt.errors import InputError
from qagpt.notation.steps import StepLine, parse_step
from qagpt.notation.variables import UNIQUE, names_in
from qagpt.rehearsal.walks import INTENT, Route, Sight
from qagpt.runtime.discovery.found import route_of

MOST_STEPS = 60
LINK = re.compile(r'(?m)^\s*- /url: "?(/[^\s"]*|#/[^\s"]*)')
PATH = re.compile(r"""(?<![\w/:.<])/[^\s`"'|)\],;*]*""")
TEXT_CHECKS = ("expect_text", "expect_exact_text", "expect_no_text", "expect_url", "expect_download")


@dataclass(frozen=True)
class Bounds:
    # The ticket, the approved documents and the profile's sign-in.
    stated: str
    secrets: Collection[str]
    sights: list[Sight]
    # The base URL's path.
    start: str = "/"

    @cached_property
    def routes(self) -> set[str]:
        """The pages that people have named, or that the application has led or linked to."""
        named = [path.rstrip(".:") for path in PATH.findall(self.stated)]
        linked = [path for sight in self.sights for path in (sight.address, *LINK.findall(sight.text))]
        return {route_of(path).rstrip("/") for path in (self.start, *named, *linked)}


def within_bounds(route: Route, scenario: Scenario, bounds: Bounds) -> tuple[Route, list[str]]:
    """The route without the checks that it may not make, and cut before an action that it may not take."""
    refused: list[str] = []
    taken: list[StepLine] = []

    def kept(lines: list[str]) -> Iterator[str]:
        one_liners = (" ".join(line.splitlines()).strip() for line in lines)
        for count, written in enumerate(filter(None, one_liners)):
            if written.startswith(INTENT) and "|" not in written:
                yield written
                continue
            try:
                if count >= MOST_STEPS:
                    raise InputError(f"a walk has at most {MOST_STEPS} steps.", "Take a shorter way.")
                step = parse_step(written)
                _refuse_straying(step, taken, bounds)
            except InputError as error:
                refused.append(f"`{written}` and the steps after it: {error}")
                return
            if value := _unapproved(step, taken, scenario):
                refused.append(f'`{written}`: the approved scenario does not expect "{value}".')
            else:
                taken.append(step)
                yield str(step)

    steps = opened(list(kept(route.steps)), bounds.start)
    is_cut = any("and the steps after it" in each for each in refused)
    changes = {"steps": steps, "cleanup": opened(list(kept(route.cleanup)), bounds.start)}
    return route.model_copy(update=changes | ({"status": "exploring"} if is_cut else {})), refused


def opened(lines: list[str], start: str) -> list[str]:
    """A route that opens nothing first begins at the base URL."""
    first = next(iter(steps_of(lines)), None)
    return [str(StepLine("open", start)), *lines] if first and first.action != "open" else lines


def steps_of(lines: list[str]) -> list[StepLine]:
    return [parse_step(line) for line in lines if "|" in line]


def unchecked(route: Route, scenario: Scenario) -> list[Value]:
    """The texts that the Then quotes and no check names. Of an outline, any one row will do."""
    checks = Haystack(text for step in steps_of(route.steps) if step.is_assertion for text in step.texts)
    quoted = [value for value in values_of(scenario, "then") if value.kind == "text"]
    missing = [value for value in quoted if value not in checks]
    return [] if scenario.is_outline and len(missing) < len(quoted) else missing


def _refuse_straying(step: StepLine, earlier: list[StepLine], bounds: Bounds) -> None:
    bound = {UNIQUE, *(each.binds for each in earlier)}
    names = [name for text in step.texts for name in names_in(text) if name not in bound]
    if unknown := [name for name in names if name not in bounds.secrets]:
        raise InputError(
            f"{{{{{unknown[0]}}}}} has no value.", "Write the value itself, or remember it first."
        )
    if step.verb.target == "role":
        raise InputError("a walk can't change its role.", 'Give this scenario the status "skipped".')
    if step.verb.target != "url":
        return
    if names:
        raise InputError("an address may not hold a secret.", "Leave it out.")
    is_path = not re.match(r"\s*([a-z][a-z\d+.-]*:|[/\\]{2})", step.target, re.IGNORECASE)
    if not (
        is_path and route_of(step.target).rstrip("/") in bounds.routes and not urlsplit(step.target).netloc
    ):
        problem = "only a path that the documents name, or that a page links to, may be opened."
        raise InputError(problem, "Get there by clicking.")


def _unapproved(step: StepLine, earlier: list[StepLine], scenario: Scenario) -> str:
    """The value of a check, if it is neither in the scenario nor what the walk has itself entered."""
    if not step.is_assertion or step.action == "expect_count":
        return ""
    background = (part for each in scenario.background for part in each.parts)
    entered = (each.value for each in earlier if not each.is_assertion)
    approved = Haystack([scenario.name, *texts_of(scenario), *background, *entered])
    # Other checks name an element, as the page calls it. A number in such a name is a value all the same.
    is_value = step.action in TEXT_CHECKS or re.search(r"\d", step.target)
    values = [step.value, *([step.target] if is_value else [])]
    return next((value for value in values if value and Value("text", value) not in approved), "")

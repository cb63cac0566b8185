"""Finds the element that a step names, at the moment when the step runs."""

from __future__ import annotations

import json
import re
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from playwright.sync_api import Error, Locator, Page, Playwright
from playwright.sync_api import TimeoutError as PlaywrightTimeoutError

from ..healing.fingerprint import FINGERPRINT_JS
from ..support import by_name
from ..support.bundle import LOCATING, compact, source_of
from ..support.on_page.finding import miss_of
from ..verbs import VERBS

SETTLING_MS = 10_000
ENGINE = "named"
ENGINE_ENDS = "return engine;"
ELEMENT_KINDS = {verb.kind for verb in VERBS.values() if verb.target == "element"}

# For each engine that the tests have registered, whether it got the reports.
_engines: list[bool] = []


@dataclass(frozen=True)
class Query:
    name: str
    kind: str
    region: str = ""
    # The whole selector, for one that a test has made.
    made: str = ""

    @classmethod
    def within(cls, selector: str) -> Query | None:
        """What a locator asks for, if it is one by name."""
        for start in re.finditer(f"(?:^| >> ){ENGINE}=", selector):
            with suppress(ValueError):
                asked = json.loads(selector[start.end() :])
                # A native dialog's parts are not the application's.
                kind = "native" if "native" in asked else asked.get("kind", "")
                return cls(asked.get("name", ""), kind, asked.get("region", ""), selector)
        return None

    @property
    def names_element(self) -> bool:
        return self.kind in ELEMENT_KINDS

    def is_like(self, other: Query) -> bool:
        return (self.name.lower(), self.region.lower()) == (other.name.lower(), other.region.lower())

    def locator(self, page: Page, report: str = "") -> Locator:
        if self.made:
            return page.locator(f'{self.made[:-1]}, "report": "{report}"}}')
        return by_name.element(page, self.name, self.kind, self.region, report=report)

    def selector(self, report: str = "") -> str:
        return by_name.selector(name=self.name, kind=self.kind, region=self.region, report=report)


@dataclass(frozen=True)
class Scope:
    """The region, row or card around an element."""

    role: str
    css: str
    name: str
    text: str
    is_region: bool


@dataclass(frozen=True)
class Sighting:
    """The one element that a name means, as reports.js describes it."""

    how: str
    confidence: float
    tag: str
    role: str
    name: str
    label: str
    text: str
    attributes: dict[str, str]
    scope: Scope | None
    is_password: bool
    fingerprint: str


@dataclass(frozen=True)
class Miss:
    # One of the PROBLEMS in support/on_page/finding.py.
    problem: str
    message: str


def register_discovery(playwright: Playwright) -> None:
    by_name.register(playwright, _reports())


def register_with_reports(
    register: Any, selectors: Any, name: str, script: Any = None, **options: Any
) -> Any:
    """Wraps `Selectors.register`, so that the engine which the tests carry can give reports too."""
    if name == ENGINE and script:
        # The reports call into these scripts, so they fit only an engine that has this version of them.
        script = compact(script)
        _engines.append(all(source_of(part) in script for part in (*LOCATING, "answers")))
        start, end, rest = script.rpartition(ENGINE_ENDS)
        script = f"{start}{_reports()}\n{end}{rest}" if _engines[-1] else script
    return register(selectors, name, script, **options)


def can_report() -> bool:
    """Playwright keeps the first engine of a name."""
    return all(_engines[:1])


def is_in_region(locator: Locator, query: Query) -> bool:
    """Without reports it is left to the healer, which keeps to the element's row and section."""
    return not (query.region and can_report()) or bool(locator.locator(query.selector("membership")).count())


def discover(page: Page, query: Query, timeout_ms: float | None) -> Sighting | Miss:
    seen = _sighting(page, query, timeout_ms)
    # An element that was there when the time ran out is given the moment that it needs to settle.
    is_unsettled = isinstance(seen, Miss) and seen.problem == "unsettled"
    return _sighting(page, query, SETTLING_MS) if is_unsettled else seen


def _reports() -> str:
    reports = Path(__file__).with_name("reports.js").read_text(encoding="utf-8")
    return compact(f"const fingerprintOf = {FINGERPRINT_JS};\n{reports}")


def _sighting(page: Page, query: Query, timeout_ms: float | None) -> Sighting | Miss:
    try:
        report = json.loads(query.locator(page, "sighting").text_content(timeout=timeout_ms) or "")
    except PlaywrightTimeoutError:
        report = None
    except Error as error:
        if "multiple frames" not in error.message:
            raise
        remedy = f"Say which, as in `{query.name}@Frame`."
        return Miss("ambiguous", f'"{query.name}" fits an element in each of several frames. {remedy}')
    if report is None or "is_tie" in report:
        return Miss(*miss_of(page, query.name, query.kind, query.region))
    return Sighting(**{**report, "scope": report["scope"] and Scope(**report["scope"])})

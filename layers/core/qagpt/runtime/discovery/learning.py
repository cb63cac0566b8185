"""Learns the plain locators of a suite's steps while its tests run."""

from __future__ import annotations

import re
import sys
from collections.abc import Mapping
from dataclasses import dataclass, replace
from types import FrameType

from ..attempt import current
from ..healing.fingerprint import masked
from ..healing.use import Use
from ..steps import step_here
from ..verbs import VERBS
from .found import Found, route_of
from .plain_locators import found_by
from .sightings import Miss, discover

_CELLS = re.compile(r"(?P<name>.*?)(?:(?<!\\)@(?P<region>.*?))? \| (?P<verb>\w+)")
_ESCAPE = re.compile(r"\\([|@])")

# How each element was found, and whether it takes a password, by the pages and names that led to it.
_learned: dict[int, tuple[Found, bool]] = {}


@dataclass(frozen=True)
class WrittenStep:
    """Its texts are as the step wrote them, with any `{{variables}}`."""

    name: str
    region: str
    verb: str
    acts: bool
    # 0 where the code gives no step's words.
    line: int = 0
    is_in_test: bool = False

    def unmentioned(self, variables: Mapping[str, str]) -> dict[str, str]:
        """The values that a locator for it must not hold, since they may be secret or differ between runs."""
        words = f"{self.name} {self.region}".lower()
        return {name: value for name, value in variables.items() if value.lower() not in words}


def step_of(use: Use) -> WrittenStep:
    assert use.query
    statement = step_here()
    cells = statement and _CELLS.match(statement.words)
    if not (statement and cells and cells["verb"] in VERBS):
        return WrittenStep(use.query.name, use.query.region, "", use.is_action or use.query.kind == "list")
    name, region = (_ESCAPE.sub(r"\1", cells[part] or "") for part in ("name", "region"))
    verb = VERBS[cells["verb"]]
    # What a step only reads is as good as asserted.
    acts = not verb.is_assertion and verb.value != "variable"
    return WrittenStep(name, region, verb.name, acts, statement.line, current().phase == "call")


def values_of_test() -> dict[str, str]:
    """The variables of the generated test that is running. A cell that holds one is a function of it."""
    frame: FrameType | None = sys._getframe()
    while frame and not frame.f_code.co_name.startswith("test_"):
        frame = frame.f_back
    names = frame.f_locals if frame else {}
    cells = {name: one for name, one in names.items() if getattr(one, "__name__", "") == "<lambda>"}
    filled = {
        name: one(*map(names.get, one.__code__.co_varnames[: one.__code__.co_argcount]))
        for name, one in cells.items()
    }
    return {name: one for name, one in {**names, **filled}.items() if isinstance(one, str)}


class Learner:
    """An element is looked at once in a process, when the same steps first lead to it."""

    def __init__(self, variables: Mapping[str, str]) -> None:
        self._variables = variables
        self._way = 0

    def is_new(self, use: Use) -> bool:
        return self._way_to(use) not in _learned

    def learn(self, use: Use, step: WrittenStep, timeout_ms: float | None) -> tuple[Found, bool, str] | Miss:
        """How it is found, whether it takes a password, and its fingerprint if it was looked at now."""
        assert use.query
        page, way, described = use.locator.page, self._way_to(use), ""
        if way not in _learned:
            seen = discover(page, use.query, timeout_ms)
            if isinstance(seen, Miss):
                return seen
            found, described = found_by(page, seen, use.query, step.name, step.region), seen.fingerprint
            varying = step.unmentioned({**self._variables, "unique": values_of_test().get("unique", "")})
            # A page object looks in the first tab.
            is_lasting = masked(found.code, varying) == found.code and page.context.pages[:1] == [page]
            _learned[way] = found if is_lasting else replace(found, code=""), seen.is_password
        self._way = way
        return (*_learned[way], described)

    def _way_to(self, use: Use) -> int:
        return hash((self._way, route_of(use.locator.page.url), use.selector))

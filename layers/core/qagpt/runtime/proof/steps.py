"""One execution of a statement in the test's body, with all that it led to."""

from __future__ import annotations

from dataclasses import dataclass, field
from pathlib import Path
from types import CodeType
from typing import Any

from ..adapters.playwright import Call
from ..adapters.playwright_verbs import INPUTS, NAVIGATIONS
from ..exchanges import Reply, WatchedExchange
from ..methods import SAFE_METHODS
from .expectation import Expectation
from .statements import Statement


@dataclass(eq=False)
class Step:
    statement: Statement
    expectation: Expectation = field(default_factory=Expectation)
    # What is picked from a call's result, as in `get(...).json()["id"]`, leaving out what the call was given.
    picked: Expectation = field(default_factory=Expectation)
    helper_asserts: bool = False
    # The test's own helper that it last called, if that returned something.
    answered_by: CodeType | None = None
    # What a generated test compared, as its support code lists it.
    comparisons: list[Any] = field(default_factory=list)
    exchanges: list[tuple[WatchedExchange, Reply]] = field(default_factory=list)
    browser_calls: list[Call] = field(default_factory=list)
    # The functions of the subject that were called from the test's side, and the lines that ran.
    entries: list[CodeType] = field(default_factory=list)
    lines: dict[tuple[CodeType, int], None] = field(default_factory=dict)
    # The names that it reads which held plain data, and the files that it wrote.
    plain: set[str] = field(default_factory=set)
    written: set[str] = field(default_factory=set)
    contents: dict[Path, bytes] = field(default_factory=dict)

    @property
    def reaches_out(self) -> bool:
        return bool(self.exchanges or self.browser_calls)

    @property
    def writes(self) -> bool:
        return any(exchange.method not in SAFE_METHODS for exchange, _ in self.exchanges)

    @property
    def moves_the_page(self) -> bool:
        return any(call.name in INPUTS | NAVIGATIONS for call in self.browser_calls)

    @property
    def only_prepares(self) -> bool:
        """As in `user = create_user()`, whose helper asserts that the user was created."""
        return bool(self.statement.assigns and self.reaches_out and not self.statement.is_assertion)

    @property
    def asserts(self) -> bool:
        indirectly = (self.helper_asserts or bool(self.comparisons)) and not self.only_prepares
        return (self.statement.is_assertion or indirectly) and not self.statement.context.cleans_up

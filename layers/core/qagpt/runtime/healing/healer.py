"""Finds a remembered element again, or refuses."""

from __future__ import annotations

import json
import time
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any

from playwright.sync_api import ElementHandle, Error, Frame, JSHandle, Locator, Page

from .fingerprint import RELATED_KINDS, TRAITS_JS, Fingerprint, Traits, masked
from .locators import code_of, durable_chain, durable_selector, follow
from .matching import Refusal, choose, is_same_page

# How long the page must have been still before each round's probe.
QUIET_MS = (50, 200, 600)
ROUNDS = len(QUIET_MS)
LONGEST_SETTLE_S = 1.5
REVEAL_TIMEOUT_MS = 5000

_PEERS_JS = f"kinds => {TRAITS_JS}.peers(kinds)"
_DESCRIBE_JS = f"""elements => {{
    const traits = {TRAITS_JS};
    return JSON.stringify({{...traits.place(), elements: [elements].flat().map(traits.describe)}});
}}"""
# Only a summary, a tab or a disclosure button is clicked, and only one that names or adjoins the box.
_OPENER_JS = f"""element => {{
    const traits = {TRAITS_JS};
    for (let box = element, shown = 0; box; box = traits.boxAround(box)) {{
        shown += traits.isVisible(box);
        const id = CSS.escape(box.id);
        const toggles = box.parentElement?.querySelectorAll(":scope > [aria-expanded=false]") || [];
        const selector = `[aria-controls~="${{id}}"]:is([aria-expanded=false], [role=tab]),
            [role=tab][href="#${{id}}"]`;
        const openers = [
            box.matches("details:not([open])") && box.querySelector("summary"),
            ...(id ? box.getRootNode().querySelectorAll(selector) : []),
            shown <= 3 && toggles.length === 1 && toggles[0],
        ];
        const opener = openers.find(one => one && one.ariaSelected !== "true" && traits.isVisible(one));
        if (opener) return opener;
    }}
}}"""


@dataclass(frozen=True)
class Healed:
    locator: Locator
    # The same locator as Python source, to follow "page.".
    code: str
    # And as one selector string, if there is a readable one.
    selector: str
    confidence: float
    rounds: int
    # The tabs and disclosures that were clicked to show it, as source too.
    revealed_by: list[str]
    # Pictures of the remembered element and of this one, if any were taken.
    before: str = ""
    after: str = ""


@dataclass(frozen=True)
class _Survey:
    frame: Frame
    handles: JSHandle
    # Their traits as the page gives them, and with the variables masked.
    described: list[dict[str, Any]]
    elements: list[Traits]


def heal(page: Page, remembered: Fingerprint, variables: Mapping[str, str]) -> Healed | Refusal:
    healer = Healer(page, remembered, variables)
    outcome = healer.next_round()
    while isinstance(outcome, Refusal) and outcome.rounds < ROUNDS:
        outcome = healer.next_round()
    return outcome


class Healer:
    """Each round reveals what the last one found hidden, waits for the page to be still, and probes."""

    def __init__(
        self, page: Page, remembered: Fingerprint, variables: Mapping[str, str], may_reveal: bool = True
    ) -> None:
        self._page, self._remembered, self._variables = page, remembered, variables
        self._may_reveal = may_reveal
        self._rounds = 0
        self._hidden: tuple[Frame, ElementHandle] | None = None
        self._revealed_by: list[str] = []

    def next_round(self) -> Healed | Refusal:
        self._rounds += 1
        try:
            self._reveal()
            self._settle()
            outcome = self._probe()
        except Error as error:
            outcome = Refusal("other_page", f"the page could not be read: {error.message.splitlines()[0]}")
        return replace(outcome, rounds=self._rounds)

    def _reveal(self) -> None:
        hidden, self._hidden = self._hidden, None
        if hidden is None or not self._may_reveal:
            return
        frame, element = hidden
        opener = element.evaluate_handle(_OPENER_JS).as_element()
        if opener:
            traits = Traits(**json.loads(opener.evaluate(_DESCRIBE_JS))["elements"][0])
            code = code_of(durable_chain(frame, opener, traits))
            opener.click(timeout=REVEAL_TIMEOUT_MS)
            self._revealed_by.append(code)

    def _settle(self) -> None:
        """Timed from outside, as a test may have stopped the page's clock."""
        deadline, before = time.monotonic() + LONGEST_SETTLE_S, ""
        while time.monotonic() < deadline and (now := self._page.content()) != before:
            before = now
            self._page.wait_for_timeout(QUIET_MS[self._rounds - 1])

    def _probe(self) -> Healed | Refusal:
        remembered, surveys = self._remembered, self._surveys()
        if not surveys:
            where = f"{remembered.element} was on {remembered.route}"
            return Refusal("other_page", f"{where}, and this is another page.")
        places = [(survey, index) for survey in surveys for index in range(len(survey.elements))]
        match = choose(remembered, [survey.elements[index] for survey, index in places])
        if isinstance(match, Refusal):
            return match
        survey, index = places[match.index]
        element: Any = survey.handles.get_property(str(index))
        traits = Traits(**survey.described[index])
        if remembered.element.visible and not traits.visible:
            self._hidden = survey.frame, element
            return Refusal("hidden", f"{remembered.element} is on the page, but can't be seen.")
        chain = durable_chain(survey.frame, element, traits)
        selector = durable_selector(survey.frame, element, traits)
        locator = follow(self._page, chain)
        return Healed(locator, code_of(chain), selector, match.confidence, 0, self._revealed_by)

    def _surveys(self) -> list[_Survey]:
        """Of the frames that show the remembered page."""
        surveys = []
        # A frame that has not begun to load has no address, and evaluating in it would wait for ever.
        for frame in filter(lambda frame: frame.url, self._page.frames):
            with suppress(Error):
                handles = frame.evaluate_handle(_PEERS_JS, RELATED_KINDS[self._remembered.element.kind])
                described = json.loads(handles.evaluate(_DESCRIBE_JS))
                seen = masked(described, self._variables)
                elements = [Traits(**element) for element in seen["elements"]]
                if is_same_page(self._remembered, seen["route"], seen["heading"], elements):
                    surveys.append(_Survey(frame, handles, described["elements"], elements))
        return surveys

"""The runner's part of a turn: each route is played in a fresh browser, and then cleaned up after."""

import time
from collections.abc import Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from typing import Any
from urllib.parse import urlsplit

from playwright.sync_api import Browser, Error, Page
from playwright.sync_api import Route as Interception

from qagpt.browser.chromium import chromium
from qagpt.browser.player import Player
from qagpt.browser.session import ACTION_TIMEOUT_MS, BrowserSession, fresh_page, trust_arguments
from qagpt.browser.sign_in import sign_in, signed_out
from qagpt.notation.concealing import concealed
from qagpt.notation.variables import UNIQUE, rendered
from qagpt.rehearsal.treading import ExampleTreader, Treader
from qagpt.rehearsal.walks import SIGN_IN, Errand, Errands, Leftover, Picture, Play, Played
from qagpt.runtime.methods import SAFE_METHODS
from qagpt.target import Target, origin

FINDING_MS = 4000
ACTING_MS = 10_000
# The function that waits for this has a model's reply to wait for too.
TIME_LIMIT_S = 360
PICTURES_BYTES = 3_000_000


def play_errands(target: Target, errands: Errands, variables: Mapping[str, str]) -> Played:
    """Raises SignInError."""
    # Tests may reach anything on loopback. A model that has read a page may not.
    target = target.model_copy(update={"allowed": target.allowed.model_copy(update={"loopback": False})})

    def play() -> Played:
        played, deadline, room = Played(), time.monotonic() + TIME_LIMIT_S, PICTURES_BYTES
        with chromium(arguments=trust_arguments(target)) as browser:
            stage = Stage(browser, target, dict(variables), errands.may_change)
            for errand in errands.errands:
                if time.monotonic() > deadline:
                    break
                case = errand.route.case
                played.plays[case], pictures = stage.run(errand)
                room -= sum(len(picture.jpeg_base64) for picture in pictures)
                played.pictures[case] = pictures if room > 0 else []
        return played

    with ThreadPoolExecutor(1) as thread:
        return thread.submit(play).result()


@dataclass
class Fence:
    """Keeps a browser's pages on the allow-list, and without consent lets it change nothing."""

    target: Target
    may_change: bool
    changes: list[str] = field(default_factory=list)

    def is_holding_back(self) -> bool:
        return bool(self.changes) and not self.may_change

    def surround(self, page: Page) -> None:
        page.context.route("**/*", self._on_request)
        if not self.may_change:
            page.context.route_web_socket(lambda _: True, lambda _: None)
        # Playwright shows a route only the first of a chain of redirects. Chromium itself asks at each.
        devtools = page.context.new_cdp_session(page)

        def on_document(paused: dict[str, Any]) -> None:
            request = {"requestId": paused["requestId"]}
            with suppress(Error):
                if self.target.allowed.allows(paused["request"]["url"]):
                    devtools.send("Fetch.continueRequest", request)
                else:
                    devtools.send("Fetch.failRequest", request | {"errorReason": "BlockedByClient"})

        devtools.on("Fetch.requestPaused", on_document)
        devtools.send("Fetch.enable", {"patterns": [{"resourceType": "Document"}]})

    def _on_request(self, interception: Interception) -> None:
        request = interception.request
        path, is_safe = urlsplit(request.url).path, request.method in SAFE_METHODS
        is_listed = self.target.allowed.allows(request.url)
        # As under a test, a page may load its scripts, styles and images from anywhere.
        may_leave = is_safe and not request.is_navigation_request()
        is_ours = origin(request.url) in map(origin, self.target.allowed.own_urls)
        if is_listed and not is_safe and request.resource_type != "ping":
            self.changes.append(f"{request.method} {path}")
        with suppress(Error):
            if not is_ours and (is_listed or may_leave) and (is_safe or self.may_change):
                interception.fallback()
            else:
                interception.abort("blockedbyclient")


@dataclass
class Stage:
    browser: Browser
    target: Target
    variables: dict[str, str]
    has_consent: bool
    # The tests of a ticket's own steps share one sign-in too.
    _shared: BrowserSession | None = None

    def run(self, errand: Errand) -> tuple[Play, list[Picture]]:
        route = errand.route
        # First, since what earlier plays left may stand in this one's way.
        leftovers = [left for each in errand.leftovers if (left := self._swept(errand, each))]
        if not errand.unique:
            return Play(leftovers=leftovers), []
        with self._visit(errand, route.signed_in, {UNIQUE: errand.unique}) as (treader, fence):
            treader.takes_pictures = True
            play = Play(steps=treader.take(route.steps), page=treader.last_page)
            if errand.is_example and fence.may_change:
                # As in its test, Cleanup goes on from where the case ended.
                treader.takes_pictures = False
                play.cleanup = treader.take(route.cleanup)
        values = treader.player.values
        own = values.keys() - treader.secrets.keys() - errand.cells.keys()
        made = Leftover(values={name: values[name] for name in own})
        if fence.is_holding_back():
            play.withheld = concealed(fence.changes[0], treader.secrets)
        elif errand.is_example:
            leftovers += [made] if fence.changes and not (play.cleanup and play.is_tidy) else []
        elif fence.changes and (left := self._cleaned_up(errand, play, made)):
            leftovers.append(left)
        play.leftovers = leftovers
        return play, treader.pictures

    def _cleaned_up(self, errand: Errand, play: Play, leftover: Leftover) -> Leftover | None:
        route = errand.route
        is_flawless = bool(play.steps) and not (play.is_stopped or play.failed_checks)
        if route.leaves_nothing and route.status == "whole" and is_flawless:
            return None
        if not route.cleanup:
            return leftover
        with self._visit(errand, True, leftover.values) as (treader, fence):
            play.cleanup = treader.take(route.cleanup)
        # Steps that sent nothing have undone nothing.
        if play.is_tidy and fence.changes:
            return None
        play.cleanup_page = treader.last_page
        return leftover.model_copy(update={"tried": route.cleanup})

    def _swept(self, errand: Errand, leftover: Leftover) -> Leftover | None:
        is_tried = leftover.tried == errand.route.cleanup
        return leftover if is_tried else self._cleaned_up(errand, Play(), leftover)

    @contextmanager
    def _visit(
        self, errand: Errand, is_signed_in: bool, values: dict[str, str]
    ) -> Iterator[tuple[Treader, Fence]]:
        secrets = {name.lower(): value for name, value in self.variables.items()}
        cells = {name: rendered(cell, secrets | values) for name, cell in errand.cells.items()}
        session = self._session(errand) if is_signed_in else signed_out(self.target, secrets)
        # The profile's own sign-in needs no consent.
        fence = Fence(self.target, (self.has_consent and errand.may_change) or errand.route.case == SIGN_IN)
        with fresh_page(self.browser, self.target, session) as page:
            page.context.set_default_timeout(ACTING_MS)
            page.context.set_default_navigation_timeout(ACTION_TIMEOUT_MS)
            fence.surround(page)
            player = Player(page, self.target, secrets | values | cells, FINDING_MS)
            kind = ExampleTreader if errand.is_example else Treader
            yield kind(player, secrets, fence.is_holding_back), fence

    def _session(self, errand: Errand) -> BrowserSession:
        """A model's walk may sign out, so each has its own."""
        if not (errand.is_example and self._shared):
            self._shared = sign_in(self.browser, self.target, self.variables)
        return self._shared

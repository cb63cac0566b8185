"""A test's tabs. A test keeps its first page, and each step goes from that to the current one."""

from __future__ import annotations

import time
from contextlib import suppress
from pathlib import Path
from typing import Any
from urllib.parse import unquote, urlsplit

from playwright.sync_api import CDPSession, Dialog, Download, Error, Page, Request, WebSocket

from .asking import StepError, ask, listed, polling
from .dialogs import Raised, answered

SCRIPTS = Path(__file__).parents[1] / "scripts"


class Tabs:
    def __init__(self, first: Page, base_url: str, headers: dict[str, str]) -> None:
        self.answers: list[bool | str] = []
        # Those that the last action raised, and that no step has closed.
        self.dialogs: list[Raised] = []
        self.downloads: list[Download] = []
        self.checked: set[Download] = set()
        self.failed_at_ms: dict[Request, float] = {}
        self.long_polls: set[str] = set()
        self.pending_since: dict[Request, float] = {}
        self.sessions: dict[Page, CDPSession] = {}
        self.socket_sent_ms = self.socket_heard_ms = 0.0
        self.has_new_document = True
        # Counts the tabs and dialogs that have come. A step that waits meanwhile is told to look there.
        self.arrivals = 0
        self.waits_in: Page | None = None
        self._first, self._base_url, self._headers = first, base_url, headers
        self._pages: list[Page] = []
        self._opening = 0
        self._spare: Page | None = None
        self._copied: object = None

    @property
    def open(self) -> list[Page]:
        return [page for page in self._pages if not page.is_closed()] or [self._first]

    @property
    def current(self) -> Page:
        for _ in polling(self._first):
            if not (self._opening or (self.open[1:] and _is_closing(self.open[-1]))):
                break
        self._opening = 0
        return self.open[-1]

    def follow(self, page: Page) -> None:
        self._pages.append(page)
        self.has_new_document = True
        page.on("popup", self._on_popup)
        page.on("download", self._on_download)
        page.on("requestfailed", self._on_failure)
        page.on("websocket", self._on_socket)
        page.on("domcontentloaded", self._on_document)
        # A tab is reported only once its server has answered. Chromium says at once that one is coming.
        with suppress(Error):
            session = self.sessions[page] = page.context.new_cdp_session(page)
            session.on("Page.windowOpen", self._on_opening)
            session.send("Page.enable")
        if self._headers:
            send_headers(page, self._base_url, self._headers)

    def begin_action(self) -> None:
        """What was raised or checked before it says nothing of this action."""
        self.dialogs.clear()
        self.downloads = [one for one in self.downloads if one not in self.checked]

    def switch_to(self, page: Page) -> None:
        self._pages.remove(page)
        self._pages.append(page)
        self.dialogs.clear()
        page.bring_to_front()

    def copy_of(self, original: object, html: str) -> Page:
        """Shows what is no part of any tab, so that steps can read it like anything else."""
        self._spare = self._spare or self._first.context.new_page()
        if self._copied is not original:
            self._spare.set_content(html)
            self._copied = original
        return self._spare

    def open_dialogs(self) -> list[Raised]:
        if self._spare and self._copied in self.dialogs and not self._spare.locator("dialog[open]").count():
            self.dialogs = [one for one in self.dialogs if one is not self._copied]
        if self.dialogs:
            acted_at = ask(self.current, "typed")["at"]
            self.dialogs = [one for one in self.dialogs if one.at_ms >= acted_at]
        return self.dialogs

    def on_dialog(self, dialog: Dialog) -> None:
        raised = answered(dialog, self.answers)
        if raised.type != "beforeunload":
            self.dialogs.append(raised)
            self._arrived()

    def _on_opening(self, _: object) -> None:
        self._opening += 1

    def _on_popup(self, page: Page) -> None:
        # It may close itself at any moment.
        with suppress(Error):
            self.follow(page)
            # Its first request went out before it could be given the headers.
            if self._headers and page.url.startswith(_site_of(self._base_url)):
                page.goto(page.url)
        self._opening = max(self._opening - 1, 0)
        self._arrived()

    def _on_download(self, download: Download) -> None:
        self.downloads.append(download)
        self._opening = 0

    def _on_failure(self, request: Request) -> None:
        self.failed_at_ms[request] = time.time() * 1000

    def _on_document(self, _: Page) -> None:
        self.has_new_document = True

    def _on_socket(self, socket: WebSocket) -> None:
        socket.on("framesent", self._on_sent)
        socket.on("framereceived", self._on_heard)
        # Many applications get their first data this way, without asking.
        self._on_sent(socket)

    def _on_sent(self, _: object) -> None:
        self.socket_sent_ms = time.time() * 1000

    def _on_heard(self, _: object) -> None:
        self.socket_heard_ms = time.time() * 1000

    def _arrived(self) -> None:
        self.arrivals += 1
        if self.waits_in:
            with suppress(Error):
                ask(self.waits_in, "interrupt")


_prepared: dict[Page, Tabs] = {}


def prepare(page: Page, base_url: str, headers: dict[str, str]) -> None:
    """Follow tabs, dialogs and downloads, and send the headers to the application but to no other host."""
    tabs = _prepared[page] = Tabs(page, base_url, headers)
    for name in ("manners.js", "timers.js"):
        page.context.add_init_script(path=SCRIPTS / name)
    page.context.on("dialog", lambda dialog: _answer_own(tabs, dialog))
    page.context.on("close", lambda _: _forget(page))
    tabs.follow(page)


def tabs_of(page: Page) -> Tabs:
    """A page that was not prepared stands alone."""
    return _prepared.get(page) or Tabs(page, "", {})


def tab(page: Page) -> Page:
    """The current tab, for an action on it as a whole."""
    tabs = tabs_of(page)
    tabs.begin_action()
    return tabs.current


def switch_tab(page: Page, part: str) -> None:
    """To the tab that has this in its title, else in its URL. Of several, another than the current one."""
    tabs, wanted = tabs_of(page), part.casefold()
    for _ in polling(page):
        current = tabs.current
        titles = {one: _title_of(one) for one in tabs.open}
        for fitting in (
            [one for one, title in titles.items() if title.casefold() == wanted],
            [one for one, title in titles.items() if wanted in title.casefold()],
            [one for one in titles if wanted in unquote(one.url).casefold()],
        ):
            if fitting:
                tabs.switch_to(([one for one in fitting if one is not current] or fitting)[-1])
                return
    seen = listed([f"{title} ({one.url.partition('?')[0]})" for one, title in titles.items()])
    raise StepError(f'Expected a tab with "{part}" in its title or URL. The tabs are {seen}.')


def answer_dialogs(page: Page, *answers: bool | str) -> None:
    """Says beforehand how the next steps answer, in case what they answer is a native dialog."""
    tabs_of(page).answers = list(answers)


def send_headers(page: Page, base_url: str, headers: dict[str, str]) -> None:
    """`page.route` would carry them along a redirect to any host. Chromium itself asks at each hop."""

    def add_headers(paused: dict[str, Any]) -> None:
        both = [*paused["request"]["headers"].items(), *headers.items()]
        merged = {name.lower(): {"name": name, "value": value} for name, value in both}
        request = {"requestId": paused["requestId"], "headers": list(merged.values())}
        # The page may have dropped the request, or closed.
        with suppress(Error):
            session.send("Fetch.continueRequest", request)

    session = page.context.new_cdp_session(page)
    session.on("Fetch.requestPaused", add_headers)
    session.send("Fetch.enable", {"patterns": [{"urlPattern": f"{_site_of(base_url)}*"}]})


def _site_of(base_url: str) -> str:
    address = urlsplit(base_url)
    default_port = ":443" if address.scheme == "https" else ":80"
    return f"{address.scheme}://{address.netloc.lower().removesuffix(default_port)}/"


def _answer_own(tabs: Tabs, dialog: Dialog) -> None:
    """A new tab may raise a dialog before it has been reported."""
    if dialog.page in tabs.open or dialog.page not in _prepared:
        tabs.on_dialog(dialog)


def _forget(page: Page) -> None:
    _prepared.pop(page, None)


def _is_closing(page: Page) -> bool:
    try:
        return bool(page.evaluate("window[Symbol.for('named.closing')]"))
    except Error:
        return True


def _title_of(page: Page) -> str:
    try:
        return page.title()
    except Error:
        return ""

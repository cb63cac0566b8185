"""A failure's evidence, read from the page's own records after the fact."""

from collections.abc import Mapping
from contextlib import suppress
from typing import Any

from playwright.sync_api import Error, Page

from qagpt.runtime.healing.evidence import Watcher


class Hindsight(Watcher):
    """Listening to every request would slow each passing case by a fifth."""

    def __init__(self, page: Page) -> None:
        super().__init__()
        # Playwright tells why a request failed only if someone was listening at the time.
        page.on("requestfailed", lambda _: None)

    def observe(self, page: Page, variables: Mapping[str, str]) -> dict[str, Any]:
        with suppress(Error):
            for request in page.requests():
                self._on_request(request)
                if request.existing_response:
                    self._on_response(request.existing_response)
                if request.failure:
                    self._on_failure(request)
            for message in page.console_messages(filter="all"):
                self._on_console(message)
            self._console.extend(f"Uncaught {error.message}" for error in page.page_errors(filter="all"))
        return super().observe(page, variables)

"""Accessibility snapshots, which tell an author what elements a page has."""

import re
import time
from collections.abc import Iterable, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

from playwright.sync_api import Browser, Error

from qagpt.addresses import allowed_url
from qagpt.browser.chromium import chromium
from qagpt.browser.session import BrowserSession, fresh_page, trust_arguments
from qagpt.browser.sign_in import sign_in
from qagpt.errors import InputError
from qagpt.notation.concealing import concealed
from qagpt.target import Target

SNAPSHOT_CHARACTERS = 12_000
RENDERING_MS = 3000
TIME_LIMIT_S = 120
SIGN_IN_PAGE = re.compile(r"(log|sign)[_-]?(in|on|up)|register", re.IGNORECASE)
# A snapshot shows what each field holds, a password too.
EMPTY_PASSWORDS = """body => {
    const within = root => root.querySelectorAll("*").forEach(one => {
        if (one.matches("input[type=password], input[autocomplete*=password]")) one.value = "";
        if (one.shadowRoot) within(one.shadowRoot);
    });
    within(body);
}"""


def take_snapshots(target: Target, paths: Iterable[str], variables: Mapping[str, str]) -> dict[str, str]:
    """By path, leaving out pages that can't be opened or are off the allow-list. Raises SignInError."""

    def take() -> dict[str, str]:
        deadline = time.monotonic() + TIME_LIMIT_S
        with chromium(arguments=trust_arguments(target)) as browser:
            session = sign_in(browser, target, variables)
            in_time = (path for path in paths if time.monotonic() < deadline)
            taken = {path: _snapshot(browser, target, session, path) for path in in_time}
        secrets = {name.lower(): value for name, value in variables.items()}
        return {path: concealed(text, secrets)[:SNAPSHOT_CHARACTERS] for path, text in taken.items() if text}

    with ThreadPoolExecutor(1) as thread:
        return thread.submit(take).result()


def _snapshot(browser: Browser, target: Target, session: BrowserSession, path: str) -> str:
    with suppress(InputError, Error), fresh_page(browser, target, session) as page:
        url = allowed_url(path, target)
        reply = page.goto(url)
        # A sign-in page sends away whoever is signed in already.
        if session.state and page.url != url and SIGN_IN_PAGE.search(path):
            return _snapshot(browser, target, BrowserSession(headers=session.headers), path)
        with suppress(Error):
            page.wait_for_load_state("networkidle", timeout=RENDERING_MS)
        if reply and reply.ok and target.allowed.allows(page.url):
            # Unlike `evaluate_all`, this gives up on a page that hangs.
            page.locator("body").evaluate(EMPTY_PASSWORDS, timeout=RENDERING_MS)
            return page.locator("body").aria_snapshot()
    return ""

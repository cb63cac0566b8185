"""The profile's sign-in, which precedes snapshots."""

import json
import secrets
from collections.abc import Mapping

from playwright.sync_api import Browser, Error

from qagpt.browser.player import Player
from qagpt.browser.session import TIMEOUT_MS, BrowserSession, fresh_page
from qagpt.errors import InputError, QaGptError
from qagpt.notation.concealing import concealed
from qagpt.notation.steps import StepLine, parse_steps
from qagpt.notation.variables import UNIQUE, fill, names_in
from qagpt.runtime.support.sessions import wait_until_signed_in
from qagpt.target import SignIn, Target


class SignInError(QaGptError):
    """The sign-in failed, which is a fault of the environment and not of a test."""


def sign_in(browser: Browser | None, target: Target, variables: Mapping[str, str]) -> BrowserSession:
    """Only a sign-in by steps needs the browser."""
    way = target.sign_in or SignIn()
    values = {name.lower(): value for name, value in variables.items()} | {UNIQUE: secrets.token_hex(4)}
    try:
        if way.steps and browser:
            state = _by_steps(browser, target, parse_steps(way.steps), values)
        elif way.http:
            from qagpt.browser.sign_in_http import sign_in_over_http

            state = sign_in_over_http(target, way.http, values)
        else:
            state = way.browser_state
    except (InputError, Error) as error:
        raise SignInError(concealed(f"The sign-in failed: {error}", values)) from None
    return BrowserSession(state, signed_out(target, values).headers)


def signed_out(target: Target, values: Mapping[str, str]) -> BrowserSession:
    """Without the headers that wait for something that a sign-in captures."""
    ready = {name: text for name, text in target.headers.items() if set(names_in(text)) <= values.keys()}
    return BrowserSession(headers={name: fill(text, values) for name, text in ready.items()})


def _by_steps(browser: Browser, target: Target, steps: list[StepLine], values: dict[str, str]) -> str:
    opening = [] if steps and steps[0].action == "open" else [StepLine("open", "")]
    with fresh_page(browser, target, signed_out(target, values)) as page:
        player = Player(page, target, values, TIMEOUT_MS)
        player.play_all(opening + steps)
        try:
            if not steps[-1].is_assertion:
                wait_until_signed_in(player.page)
        except AssertionError:
            raise InputError("the page still asks for a password.", "Check the profile's sign-in.") from None
        return json.dumps(page.context.storage_state(indexed_db=True))

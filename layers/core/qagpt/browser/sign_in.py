"""The profile's sign-in, which precedes snapshots and tests."""

import json
import secrets
from collections.abc import Mapping
from datetime import date

from playwright.sync_api import Browser, Error, expect

from qagpt.browser.memory import Memory
from qagpt.browser.passwords import concealed
from qagpt.browser.player import Player
from qagpt.browser.session import TIMEOUT_MS, Session, fresh_page
from qagpt.errors import InputError, QaGptError
from qagpt.notation.steps import StepLine, parse_steps
from qagpt.notation.variables import UNIQUE, environment_name, fill, names_in
from qagpt.runtime.support.by_name import wait_for_replies
from qagpt.target import SignIn, Target


class SignInError(QaGptError):
    """The sign-in failed, which is a fault of the environment and not of a test."""


def fresh_unique() -> str:
    return secrets.token_hex(4)


def sign_in(browser: Browser | None, target: Target, variables: Mapping[str, str]) -> Session:
    """Only a sign-in by steps needs the browser."""
    way = target.sign_in or SignIn()
    values = {name.lower(): value for name, value in variables.items()} | {UNIQUE: fresh_unique()}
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
    return Session(state, signed_out(target, values).headers)


def signed_out(target: Target, values: Mapping[str, str]) -> Session:
    """Without the headers that wait for something that a sign-in captures."""
    ready = {name: text for name, text in target.headers.items() if set(names_in(text)) <= values.keys()}
    return Session(headers={name: fill(text, values) for name, text in ready.items()})


def _by_steps(browser: Browser, target: Target, steps: list[StepLine], values: dict[str, str]) -> str:
    for step in steps:
        if unbound := [name for text in step.texts for name in names_in(text) if name not in values]:
            raise InputError(f"{environment_name(unbound[0])} is not set.", "Set it.", line=step.line)
    opening = [] if steps and steps[0].action == "open" else [StepLine("open", "")]
    with fresh_page(browser, target, signed_out(target, values)) as page:
        player = Player(page, target, values, Memory({}, date.today()), TIMEOUT_MS)
        if failed := player.play(opening + steps):
            raise InputError(
                concealed(failed.message.partition("\n")[0], player.passwords), line=failed.step.line
            )
        if not steps[-1].is_assertion:
            _expect_no_password_field(player)
        return json.dumps(page.context.storage_state(indexed_db=True))


def _expect_no_password_field(player: Player) -> None:
    """Steps that end in no check would otherwise save the state of a refused, or unfinished, sign-in."""
    try:
        expect(player.page.locator("input[type=password]").visible).to_have_count(0, timeout=TIMEOUT_MS)
    except AssertionError:
        raise InputError("the page still asks for a password.", "Check the profile's sign-in.") from None
    player.page.wait_for_load_state()
    wait_for_replies(player.page)

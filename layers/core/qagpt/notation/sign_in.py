"""The profile's sign-in, and how a criterion opts out of it."""

import re
from collections.abc import Iterable
from typing import TYPE_CHECKING

from qagpt.errors import InputError
from qagpt.notation.binding import flow
from qagpt.notation.examples import Example
from qagpt.notation.http import Exchange
from qagpt.notation.http_blocks import parse_http
from qagpt.notation.roles import DEFAULT, is_switch
from qagpt.notation.steps import parse_steps
from qagpt.notation.variables import environment_name

if TYPE_CHECKING:
    from qagpt.target import SignIn, Target

SIGNED_OUT = re.compile(r"\(signed[ -]out\)", re.IGNORECASE)
SIGN_IN_FILE = "the profile's sign-in"


def sign_in_example(sign_in: "SignIn | None") -> Example:
    """Empty for a saved browser state."""
    if sign_in is None:
        return Example()
    steps = parse_steps(sign_in.steps, SIGN_IN_FILE)
    for step in filter(is_switch, steps):
        raise InputError(
            "a sign-in can name no role.", "Remove the `as` step.", file=SIGN_IN_FILE, line=step.line
        )
    return Example((*sign_in_exchanges(sign_in.http, SIGN_IN_FILE), *steps))


def sign_in_exchanges(text: str, file: str = "") -> list[Exchange]:
    exchanges = parse_http(text, file, needs_response=False)
    for each in exchanges:
        if each.request.role or each.files:
            remedy = "Write its body out, and remove any `# @as`."
            raise InputError("a sign-in can name no file and no role.", remedy, file=file, line=each.line)
    return exchanges


def captured_by(sign_in: "SignIn | None") -> set[str]:
    """Variables such as {{token}}, which every case can use."""
    return set(flow(sign_in_example(sign_in)).captures)


def captures_by_role(target: "Target") -> dict[str, set[str]]:
    own = {name: captured_by(role.sign_in) for name, role in target.roles.items()}
    return {DEFAULT: captured_by(target.sign_in), **own}


def captured_by_anyone(target: "Target") -> set[str]:
    return {name for captured in captures_by_role(target).values() for name in captured}


def provided_names(environment: Iterable[str], target: "Target") -> set[str]:
    """The QAGPT_VAR_ names that a ticket can use: those that are set, and what a sign-in captures."""
    return {*environment, *map(environment_name, captured_by_anyone(target))}

"""The profile's sign-in, and how a criterion opts out of it."""

import re
from typing import TYPE_CHECKING

from qagpt.errors import InputError
from qagpt.notation.binding import flow
from qagpt.notation.examples import Example
from qagpt.notation.http import Exchange
from qagpt.notation.http_blocks import parse_http
from qagpt.notation.steps import parse_steps

if TYPE_CHECKING:
    from qagpt.target import SignIn

SIGNED_OUT = re.compile(r"\(signed[ -]out\)", re.IGNORECASE)
_FILE = "the profile's sign-in"


def sign_in_example(sign_in: "SignIn | None") -> Example:
    """Empty for a saved browser state."""
    if sign_in is None:
        return Example()
    return Example((*sign_in_exchanges(sign_in.http, _FILE), *parse_steps(sign_in.steps, _FILE)))


def sign_in_exchanges(text: str, file: str = "") -> list[Exchange]:
    exchanges = parse_http(text, file, needs_response=False)
    for each in exchanges:
        if each.request.role or each.request.files or (each.response and each.response.files):
            remedy = "Write its body out, and remove any `# @as`."
            raise InputError("a sign-in can name no file and no role.", remedy, file=file, line=each.line)
    return exchanges


def captured_by(sign_in: "SignIn | None") -> set[str]:
    """Variables such as {{token}}, which every case can use."""
    return set(flow(sign_in_example(sign_in)).captures)

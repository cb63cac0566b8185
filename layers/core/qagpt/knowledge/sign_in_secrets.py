"""A sign-in is shown to the model and written into the tests, so it may hold no password."""

import re
from collections.abc import Iterator

from qagpt.notation.http import Exchange, Request
from qagpt.notation.sign_in import sign_in_example
from qagpt.notation.steps import StepLine
from qagpt.notation.variables import names_in
from qagpt.runtime.secrets import is_secret_field
from qagpt.target import SignIn

_JSON_FIELD = re.compile(r'"([^"]+)"\s*:\s*"([^"]*)"')
_FORM_FIELD = re.compile(r"(?:^|[?&])([^?&=\s]+)=([^&\s]*)")


def literal_secret(sign_in: SignIn) -> str:
    """The name of the first field that is given a secret in the open, if there is one."""
    for action in sign_in_example(sign_in).actions:
        if isinstance(action, StepLine) and action.action in ("fill", "type"):
            fields = [(action.target, action.value)]
        else:
            fields = list(_fields(action.request)) if isinstance(action, Exchange) else []
        for name, value in fields:
            if value and not names_in(value) and (name == "Authorization" or is_secret_field(name)):
                return name
    return ""


def _fields(request: Request) -> Iterator[tuple[str, str]]:
    # Of "Basic user:password", only what follows the colon is secret.
    yield from ((header.name.title(), header.value.rpartition(":")[2]) for header in request.headers)
    yield from _JSON_FIELD.findall(request.body)
    yield from _FORM_FIELD.findall(f"{request.target}&{request.body}")

"""A sign-in written as `http` exchanges. It leaves cookies, and captures for the profile's headers.

It runs the very statements that a generated test would, so the two can't disagree.
"""

import json
import re
import ssl
from http.cookiejar import Cookie
from typing import Any

import httpx

from qagpt.addresses import allowed_url
from qagpt.codegen.carried import support_names
from qagpt.codegen.responses import exchange_lines
from qagpt.codegen.scope import Scope, Surroundings
from qagpt.errors import InputError
from qagpt.notation.binding import flow, text_captures
from qagpt.notation.examples import Example
from qagpt.notation.http import Exchange
from qagpt.notation.sign_in import sign_in_exchanges
from qagpt.notation.variables import UNIQUE, environment_name, names_in, rendered
from qagpt.runtime.support.api.sending import prepared
from qagpt.runtime.support.api.values import as_text
from qagpt.target import Target

TIMEOUT_S = 30


def sign_in_over_http(target: Target, text: str, values: dict[str, str]) -> str:
    """The browser's storage state as JSON. The captures are added to `values`."""
    example = Example(tuple(sign_in_exchanges(text)))
    found = flow(example, values)
    for name, use in found.inputs.items():
        if name not in values:
            raise InputError(f"{environment_name(name)} is not set.", "Set it.", line=use.line)
    captured: dict[str, Any] = dict(values)
    untyped = {*values, *text_captures(example, values)}
    with _client(target) as api:
        for exchange in (action for action in example.actions if isinstance(action, Exchange)):
            # A header of the profile may wait for a capture.
            ready = {name: each for name, each in target.headers.items() if {*names_in(each)} <= {*values}}
            api.headers.update({name: rendered(each, values) for name, each in ready.items()})
            around = Surroundings(inherited={*captured}, untyped=untyped, wanted=found.captures)
            _play(exchange, around, {"api": api, "captured": captured, UNIQUE: values.get(UNIQUE)})
            values.update((name, as_text(value)) for name, value in captured.items())
        return json.dumps({"cookies": [_stored(cookie) for cookie in api.cookies.jar], "origins": []})


def _client(target: Target) -> httpx.Client:
    trust = ssl.create_default_context()
    if target.ca_bundle_pem:
        trust.load_verify_locations(cadata=target.ca_bundle_pem)
    site = target.model_copy(update={"base_url": target.api_url or target.base_url})
    hooks = {"request": [lambda request: allowed_url(str(request.url), site)]}
    client = httpx.Client(base_url=site.base_url, verify=trust, timeout=TIMEOUT_S, event_hooks=hooks)
    return prepared(client)


def _play(exchange: Exchange, around: Surroundings, fixtures: dict[str, Any]) -> None:
    scope = Scope(around, Example((exchange,)), ())
    lines = exchange_lines(exchange, scope, must_succeed=True)
    names = support_names() | fixtures
    try:
        exec("\n".join([*scope.prologue, *lines]), names)
    except (httpx.HTTPError, httpx.InvalidURL, UnicodeError) as error:
        raise InputError(f"{exchange.request} got no reply ({error}).", line=exchange.line) from None
    except AssertionError:
        # The reply is left out, since it may hold a token that nothing masks yet.
        got = f"{exchange.request} got a {names['response'].status_code} reply"
        raise InputError(f"{got}, which is not the expected one.", line=exchange.line) from None


def _stored(cookie: Cookie) -> dict[str, Any]:
    # The cookie jar adds ".local" to a host that has no dot.
    domain = re.sub(r"^([^.]+)\.local$", r"\1", cookie.domain)
    fields = {"name": cookie.name, "value": cookie.value or "", "domain": domain, "path": cookie.path}
    # A browser refuses a cookie with such a name unless it is marked Secure.
    is_secure = cookie.secure or cookie.name.startswith(("__Secure-", "__Host-"))
    return {**fields, "expires": cookie.expires or -1, "secure": is_secure}

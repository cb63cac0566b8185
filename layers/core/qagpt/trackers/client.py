"""Requests to a tracker's API. The token goes to the configured URL only: no link or redirect is followed."""

import time
from base64 import b64encode
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cache
from typing import Any

import httpx

from qagpt.errors import InputError, QaGptError, TransientError

TIMEOUT_SECONDS = 20
PAGE_SIZE = 100
MAX_PAGES = 100
PLACES = {"testrail": "ids of the project and the suite"}

# Loading the certificates takes longer than most requests.
_tls_context = cache(httpx.create_ssl_context)


@dataclass(frozen=True)
class Access:
    tracker: str
    api_url: str
    token: str = field(repr=False)
    # Jira Cloud's tokens belong to an address. Without one, Jira is taken to be Server or Data Center.
    email: str = ""

    @property
    def basic(self) -> str:
        return "Basic " + b64encode(f"{self.email}:{self.token}".encode()).decode()


@dataclass(frozen=True)
class Patience:
    """How often, and for how long each time, a request waits out a rate limit before it gives up."""

    waits: int = 1
    seconds: int = 5


class RefusedError(QaGptError):
    """The tracker said no, and would say so again."""

    def __init__(self, message: str, status: int) -> None:
        super().__init__(message)
        self.status = status


class Client:
    def __init__(self, access: Access, http: httpx.Client, patience: Patience) -> None:
        self.access, self._http, self._patience = access, http, patience

    def send(self, method: str, path: str, body: object = None, **params: str | int) -> httpx.Response:
        if {".", ".."} & set(path.split("/")):
            raise InputError(f'"{path}" is not a path of the API.', "Check the repository's name.")
        response = self._attempt(method, path, body, params)
        for _ in range(self._patience.waits):
            wait = response.headers.get("retry-after", "")
            if not (_is_rate_limited(response) and wait.isdecimal() and int(wait) <= self._patience.seconds):
                break
            time.sleep(int(wait))
            response = self._attempt(method, path, body, params)
        if response.is_success:
            return response
        answer = f"{self.access.tracker} answered {response.status_code} to {method} {path}"
        if _is_rate_limited(response) or response.is_server_error:
            raise TransientError(f"{answer}.")
        detail = " ".join(response.text.replace(self.access.token, "***").split())[:300]
        place = PLACES.get(self.access.tracker, "repository's name")
        remedy = f"Check {self._settings}, the token's permissions and the {place}."
        raise RefusedError(f"{answer} ({detail}). {remedy}", response.status_code)

    def json(self, method: str, path: str, body: object = None, **params: str | int) -> Any:
        return self._decoded(self.send(method, path, body, **params))

    def find(self, path: str, **params: str | int) -> httpx.Response | None:
        try:
            return self.send("GET", path, **params)
        except RefusedError as error:
            if error.status == httpx.codes.NOT_FOUND:
                return None
            raise

    def pages(self, path: str, **params: str | int) -> Iterator[Any]:
        """The items of a list that is paged with `Link` headers."""
        for page in range(1, MAX_PAGES + 1):
            response = self.send("GET", path, per_page=PAGE_SIZE, page=page, **params)
            yield from self._decoded(response)
            if "next" not in response.links:
                return
        raise QaGptError(f"{self.access.tracker} has more than {MAX_PAGES} pages at {path}.")

    def _attempt(self, method: str, path: str, body: object, params: Mapping[str, Any]) -> httpx.Response:
        url = self.access.api_url.rstrip("/") + path
        try:
            return self._http.request(method, url, json=body, params=params or None, timeout=TIMEOUT_SECONDS)
        except (httpx.InvalidURL, httpx.UnsupportedProtocol, httpx.LocalProtocolError):
            raise InputError("the API URL or the token is malformed.", f"Check {self._settings}.") from None
        except httpx.RequestError as error:
            raise TransientError(f"{self.access.tracker} didn't answer ({type(error).__name__}).") from None

    def _decoded(self, response: httpx.Response) -> Any:
        try:
            return response.json()
        except ValueError:
            raise InputError("the tracker's answer is not JSON.", f"Check {self._settings}.") from None

    @property
    def _settings(self) -> str:
        name = self.access.tracker.upper()
        return f"{name}_API_URL, {name}_TOKEN"


@contextmanager
def connected(access: Access, headers: dict[str, str], patience: Patience | None = None) -> Iterator[Client]:
    with httpx.Client(headers=headers, verify=_tls_context()) as http:
        yield Client(access, http, patience or Patience())


def _is_rate_limited(response: httpx.Response) -> bool:
    if response.status_code == httpx.codes.FORBIDDEN:
        is_spent = response.headers.get("x-ratelimit-remaining") == "0"
        return is_spent or "retry-after" in response.headers or "rate limit" in response.text.lower()
    return response.status_code == httpx.codes.TOO_MANY_REQUESTS

"""A served or deployed instance, as its commands talk to it."""

import os
from contextlib import suppress
from dataclasses import dataclass
from json import JSONDecodeError
from typing import Any

import httpx
from pydantic_core import to_json

from qagpt.errors import InputError, QaGptError
from qagpt.hashing import hashed
from qagpt.limits import MB, UPLOAD_HEADER
from qagpt.target import origin
from qagpt_cli.environment import command_settings

TIMEOUT_S = 60
# In base64 it must fit the 6 MB that Lambda takes.
LARGEST_BODY_BYTES = 4 * MB


@dataclass(frozen=True)
class Instance:
    url: str
    key: str

    @classmethod
    def at(cls, url: str) -> "Instance":
        key = command_settings().qagpt_api_key.get_secret_value().strip()
        url = url or os.environ.get("QAGPT_URL", "")
        if origin(url) is None:
            raise InputError(
                "No instance is named.", "Give its http(s) address with --url, or set QAGPT_URL."
            )
        if not key.isascii() or not key.isprintable() or not key:
            raise InputError("No usable key is set.", "Set QAGPT_API_KEY to your team's key.")
        return cls(url.rstrip("/"), key)

    def send(self, method: str, path: str, body: object = None, **query: Any) -> httpx.Response:
        given = {name: value for name, value in query.items() if value}
        headers = {"X-API-Key": self.key, "Content-Type": "application/json"}
        content = b"" if body is None else to_json(body)
        if len(content) > LARGEST_BODY_BYTES:
            headers[UPLOAD_HEADER], content = self.upload(content), b""
        response = _checked(method, self.url + path, content=content, params=given, headers=headers)
        # A large reply waits in the bucket, which must not see the key.
        return _checked("GET", response.headers["Location"]) if response.is_redirect else response

    def json(self, method: str, path: str, body: object = None, **query: Any) -> Any:
        try:
            return self.send(method, path, body, **query).json()
        except JSONDecodeError:
            raise InputError(f"{self.url} doesn't answer as QA-GPT does.", "Check the address.") from None

    def upload(self, content: bytes) -> str:
        """Straight to the bucket, since the API takes only a few megabytes. Returns the content's hash."""
        content_sha256 = hashed(content)
        _checked("PUT", self.json("POST", f"/team/uploads/{content_sha256}")["url"], content=content)
        return content_sha256


def _checked(method: str, url: str, **request: Any) -> httpx.Response:
    host = httpx.URL(url).netloc.decode()
    try:
        response = httpx.request(method, url, timeout=TIMEOUT_S, **request)
    except httpx.HTTPError as error:
        raise QaGptError(
            f"{host} can't be reached ({error}). Check the address, and that it is up."
        ) from None
    if response.is_success or response.status_code == httpx.codes.SEE_OTHER:
        return response
    message = _our_message(response) or f"{host} answered {response.status_code}. Check the address."
    raise InputError(message) if response.is_client_error else QaGptError(message)


def _our_message(response: httpx.Response) -> str:
    """Empty for the answer of another service, or of a proxy."""
    with suppress(ValueError):
        match response.json():
            case {"error": str(message)}:
                return message
    return ""

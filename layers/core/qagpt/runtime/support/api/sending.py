"""Values and files as they go into a request."""

from __future__ import annotations

import re
import sys
from base64 import b64decode, b64encode
from functools import cache
from pathlib import Path
from string import punctuation
from tempfile import TemporaryDirectory
from typing import Any, TypeVar
from urllib.parse import quote

from .values import as_text, json_text

Client = TypeVar("Client")
ATTACHMENTS = "attachments"
ENCODED = ".base64"
_LOOPBACK = re.compile(r"\.?(127(\.\d+){3}|\[?::1\]?|(.+\.)?localhost)(\.local)?")


def prepared(client: Client) -> Client:
    """The httpx client, sending all of a Decimal, and Secure cookies to loopback as a browser does."""
    own: Any = client
    build = own.build_request

    def build_request(method: str, url: Any, **options: Any) -> Any:
        for cookie in own.cookies.jar:
            cookie.secure = cookie.secure and not _LOOPBACK.fullmatch(cookie.domain)
        if options.get("json") is None:
            return build(method, url, **options)
        content = json_text(options.pop("json"), (",", ":"), ensure_ascii=False)
        request = build(method, url, **{**options, "content": content.encode(errors="backslashreplace")})
        request.headers.setdefault("Content-Type", "application/json")
        return request

    own.build_request = build_request
    return client


def attachment(name: str) -> Path:
    """A file that the ticket names. It is kept beside the tests as text, or else in base64."""
    caller = Path(sys._getframe(1).f_code.co_filename).with_name(ATTACHMENTS)
    folder = caller if caller.is_dir() else Path(__file__).with_name(ATTACHMENTS)
    kept = folder / name.replace("\\", "/")
    encoded = kept.with_name(kept.name + ENCODED)
    # Git may have given a text Windows' line endings.
    data = b64decode(encoded.read_bytes()) if encoded.exists() else kept.read_bytes().replace(b"\r\n", b"\n")
    copy = Path(_scratch_for(name).name, kept.name)
    copy.write_bytes(data)
    return copy


@cache
def _scratch_for(name: str) -> TemporaryDirectory[str]:
    return TemporaryDirectory()


def quoted(value: Any) -> str:
    text = quote(as_text(value), safe="")
    # The client would resolve these itself.
    return text.replace(".", "%2E") if text in (".", "..") else text


def form(fields: str) -> str:
    """Quotes the spaces and the letters outside ASCII, and leaves the rest as it is."""
    return quote(fields, safe=punctuation)


def basic(credentials: str) -> str:
    """The Authorization header for "user:password", or for credentials that are already encoded."""
    if ":" in credentials:
        credentials = b64encode(credentials.encode()).decode()
    return f"Basic {credentials}"

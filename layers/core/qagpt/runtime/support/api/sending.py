"""Values as they go into a request."""

from __future__ import annotations

from base64 import b64encode
from string import punctuation
from typing import Any
from urllib.parse import quote

from .values import as_text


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

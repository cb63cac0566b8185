"""A browser that is set up for a target, and fresh pages in it."""

import base64
import hashlib
import json
import socket
import ssl
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from urllib.parse import urlsplit

from playwright.sync_api import Browser, Error, Page

from qagpt.runtime.support.by_name import prepare
from qagpt.target import Target, origin

TIMEOUT_MS = 10_000
# An action waits for the navigation that it starts, so it gets as long as a page does.
ACTION_TIMEOUT_MS = 30_000


@dataclass(frozen=True)
class BrowserSession:
    """What a sign-in leaves: Playwright's storage state as JSON, and the headers to send."""

    state: str = ""
    headers: dict[str, str] = field(default_factory=dict)


@contextmanager
def fresh_page(browser: Browser, target: Target, session: BrowserSession) -> Iterator[Page]:
    context = browser.new_context(storage_state=json.loads(session.state or "null"), accept_downloads=False)
    try:
        context.set_default_timeout(ACTION_TIMEOUT_MS)
        page = context.new_page()
        prepare(page, target.base_url, session.headers if target.base_url else {})
        yield page
    finally:
        with suppress(Error):
            context.close()


def trust_arguments(target: Target) -> list[str]:
    """Chromium takes no CA bundle, so each server is verified against it here and its key is then pinned."""
    if not target.ca_bundle_pem:
        return []
    trust = ssl.create_default_context(cadata=target.ca_bundle_pem)
    urls = (url for url in (target.base_url, *target.allowed.urls) if target.allowed.allows(url))
    servers = {
        (urlsplit(url).hostname or "", found[2])
        for url in urls
        if (found := origin(url)) and found[0] == "https"
    }
    keys = sorted(filter(None, (_verified_key(trust, host, port) for host, port in servers)))
    return [f"--ignore-certificate-errors-spki-list={','.join(keys)}"] if keys else []


def _verified_key(trust: ssl.SSLContext, host: str, port: int) -> str:
    from cryptography import x509
    from cryptography.hazmat.primitives.serialization import Encoding, PublicFormat

    try:
        with (
            socket.create_connection((host, port), TIMEOUT_MS / 1000) as plain,
            trust.wrap_socket(plain, server_hostname=host) as secure,
        ):
            certificate = x509.load_der_x509_certificate(secure.getpeercert(binary_form=True) or b"")
    except OSError:
        # The browser will meet the same fault, and report it with the step.
        return ""
    key = certificate.public_key().public_bytes(Encoding.DER, PublicFormat.SubjectPublicKeyInfo)
    return base64.b64encode(hashlib.sha256(key).digest()).decode()

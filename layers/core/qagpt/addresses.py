"""The addresses that a browser may be sent to."""

import re
from urllib.parse import urljoin

from qagpt.errors import InputError
from qagpt.target import Target, origin

CREDENTIALS = re.compile(r"(?<=://)(?P<user>[^\s/?#:]*):(?P<password>[^\s/?#]+)@")
NOT_ALLOWED = "Name its host with --base-url, or add it to allowed_urls in the profile."


def allowed_url(written: str, target: Target) -> str:
    """The URL, resolved against the base URL as a browser would."""
    try:
        url = urljoin(target.base_url, written.strip().replace("\\", "/"))
    except ValueError:
        raise InputError(f'"{written}" is not a URL.', "Correct it.") from None
    if not target.base_url and not origin(url) and ":" not in url:
        raise InputError(f'there is no base URL to open "{written or "/"}" at.', "Give one with --base-url.")
    if not target.allowed.allows(url):
        raise InputError(f"{CREDENTIALS.sub('', url)} is not on the allow-list.", NOT_ALLOWED)
    return url

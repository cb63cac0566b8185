"""The two ways in which a webhook shows that it knows the secret."""

import hmac

from qagpt.errors import UnauthorizedError


class SignatureError(UnauthorizedError):
    """A webhook didn't show that it knows the secret: HTTP 401."""


def is_signed(header: str, raw_body: bytes, secret: str) -> bool:
    return is_secret(header, "sha256=" + hmac.new(secret.encode(), raw_body, "sha256").hexdigest())


def is_secret(header: str, secret: str) -> bool:
    return hmac.compare_digest(header.encode(errors="replace"), secret.encode())

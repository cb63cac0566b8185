"""The hash in stored keys, delivery records and seals, which must never change."""

from hashlib import sha256


def hashed(content: str | bytes) -> str:
    return sha256(content.encode() if isinstance(content, str) else content).hexdigest()

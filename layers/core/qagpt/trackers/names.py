"""Names for a ticket that are safe in a path, a branch or an id."""

import hashlib
import re
import unicodedata

from qagpt.ticket import Ticket, leading_key

SLUG_LENGTH = 48


def req_id_for(title: str) -> str:
    return leading_key(title) or slug(title)


def delivery_name(ticket: Ticket) -> str:
    """For its branch."""
    origin = ticket.origin
    if origin is None:
        return slug(ticket.req_id)
    return slug(f"{origin.project} {origin.key}" if origin.key.isdecimal() else origin.key)


def slug(text: str) -> str:
    """Where letters had to be left out, a digest keeps different texts apart."""
    words = re.findall(r"[^\W_]+", re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFKD", text)).lower())
    whole = "-".join(words)
    kept = "-".join(word for word in words if word.isascii())[:SLUG_LENGTH].rstrip("-")
    if kept and kept == whole:
        return kept
    return f"{kept or 'ticket'}-{hashlib.sha256(text.encode()).hexdigest()[:6]}"

"""A ticket, wherever it came from."""

import re
from pathlib import PureWindowsPath

from qagpt.datamodel import DataModel

_LEADING_KEY = re.compile(r"[\[(]?([A-Z][A-Z0-9_]{0,19}(?:-[A-Z][A-Z0-9]{0,19})?-[0-9]{1,12})\b")
# What a ticket that came from no file has in place of a file's name.
_NO_FILE = ("ticket", "stdin")


def leading_key(text: str) -> str:
    """A key such as SHOP-12, if one opens the text."""
    found = _LEADING_KEY.match(text)
    return found[1] if found else ""


class Origin(DataModel):
    """Where a ticket lives, so that the result can be reported there."""

    tracker: str
    project: str
    key: str
    url: str = ""


class Ticket(DataModel):
    title: str
    # Markdown. For a ticket from a file this is the whole file, so that line numbers hold.
    description: str
    req_id: str = ""
    file: str = "ticket"
    origin: Origin | None = None
    # The files that it names, in base64, by their paths.
    files: dict[str, str] = {}

    @property
    def key(self) -> str:
        """What the ticket is known by from one revision to the next. Use `slug` on it for a path."""
        if self.origin:
            return self.req_id
        stem = "" if self.file in _NO_FILE else PureWindowsPath(self.file).stem
        return leading_key(self.title) or leading_key(re.sub(r"(?<=\d)_", " ", stem)) or stem or self.req_id

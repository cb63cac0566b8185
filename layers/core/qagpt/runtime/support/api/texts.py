"""Finding an expected text, which may have gaps, in a value, a header or a body."""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import Any

from .values import BodyText, HeaderValue


def find_parts(text: str, parts: Sequence[Any]) -> tuple[str, ...] | None:
    """What fills each gap, or None unless the text fits. A part that is no string is a gap."""
    if not isinstance(text, BodyText):
        is_header = isinstance(text, HeaderValue)
        literal = _spaced_anyhow if is_header else re.escape
        pattern = "".join(literal(part) if isinstance(part, str) else "(.+?)" for part in parts)
        found = re.search(("(?is)" if is_header else "(?s)") + rf"\A{pattern}\Z", text)
    else:
        found = re.search(_anywhere(parts), text)
    return found.groups() if found else None


def _spaced_anyhow(text: str) -> str:
    return r"\s*".join(map(re.escape, re.split(r"(?<=[;,])\s*|\s+", text)))


def _anywhere(parts: Sequence[Any]) -> str:
    """Line endings don't matter, and 15 is not found in 150, -15 or 15.5."""
    pattern = ""
    for index, part in enumerate(parts):
        if isinstance(part, str):
            pattern += r"\r?\n".join(map(re.escape, re.split(r"\r?\n", part)))
        else:
            # Nothing else says where the first or the last gap ends.
            pattern += r"(\S+)" if index in (0, len(parts) - 1) else "(.+?)"
    first, last = (part if isinstance(part, str) else "" for part in (parts[0], parts[-1]))
    before = r"(?<!\d)(?<!\d\.)(?<!\B-)" if first[:1].isdigit() else ""
    return before + pattern + (r"(?!\d|\.\d*[1-9])" if last[-1:].isdigit() else "")

"""Finding an expected text, which may have gaps, in a value, a header or a body."""

from __future__ import annotations

import html
import json
import re
from collections.abc import Sequence
from typing import Any

from .patterns import groups_found
from .values import BodyText, HeaderValue

# The letters of scripts that put spaces between words: Latin to Arabic, and those of India.
_LETTER = r"[^\W\d_\u0e00-\u1dff\u2000-\U0010ffff]"
_WORD_START = rf"(?:(?<!{_LETTER})|(?<=\\[nrt])|(?<=%[0-9A-F][A-F])|(?<=\\u00[0-7a][a-f]))"


class TableText(BodyText):
    """A body in which a comma parts two values, as in CSV and JSON, and not a number's thousands."""


def find_parts(text: str, parts: Sequence[Any]) -> tuple[str, ...] | None:
    """What fills each gap, or None unless the text fits. A part that is no string is a gap."""
    if isinstance(text, BodyText):
        pattern = _anywhere(parts, groups_thousands=not isinstance(text, TableText))
    else:
        literal, flags = (_spaced_anyhow, "is") if isinstance(text, HeaderValue) else (re.escape, "s")
        pieces = (literal(part) if isinstance(part, str) else f"({part.form or '.+?'})" for part in parts)
        pattern = rf"(?{flags})\A{''.join(pieces)}\Z"
    if all(isinstance(part, str) for part in parts):
        return () if re.search(pattern, text) else None
    return groups_found(pattern, text)


def is_mentioned(text: str, unwanted: str) -> bool:
    """Whether a body holds the text, even if HTML or JSON spells some of its characters as escapes."""
    escapes = r'(?:\\u[0-9a-fA-F]{4}|\\["\\/nrt])+'
    readings = (text, html.unescape(text), re.sub(escapes, lambda found: json.loads(f'"{found[0]}"'), text))
    if unwanted[:1].isdigit() and unwanted[-1:].isdigit():
        return any(find_parts(TableText(each), [unwanted]) is not None for each in readings)
    return any(unwanted in each for each in readings)


def _spaced_anyhow(text: str) -> str:
    return r"\s*".join(map(re.escape, re.split(r"(?<=[;,])\s*|\s+", text)))


def _anywhere(parts: Sequence[Any], groups_thousands: bool) -> str:
    """Line endings don't matter. "paid" is not found in "unpaid", nor 15 in 150, -15, 15.5 or 15,000."""
    pattern = ""
    for index, part in enumerate(parts):
        if isinstance(part, str):
            pattern += r"\r?\n".join(map(re.escape, re.split(r"\r?\n", part)))
        else:
            # Nothing else says where the first or the last gap ends.
            pattern += "(" + (part.form or (r"\S+" if index in (0, len(parts) - 1) else ".+?")) + ")"
    first, last = (part if isinstance(part, str) else "" for part in (parts[0], parts[-1]))
    if first[:1].isdigit():
        in_thousands = groups_thousands and re.match(r"\d{3}(?!\d)", first)
        pattern = r"(?<!\d)(?<!\d\.)(?<!\B-)" + (r"(?<!\d,)" if in_thousands else "") + pattern
    elif re.match(_LETTER, first):
        pattern = _WORD_START + pattern
    if last[-1:].isdigit():
        longer = r"\.\d*[1-9]" + (r"|,\d{3}(?!\d)" if groups_thousands else "")
        pattern += rf"(?!\d|{longer})"
    return pattern

"""Dates and times as people write them, in the form that a native field takes."""

from __future__ import annotations

import re
from contextlib import suppress
from datetime import datetime

# For each type of field: the form that it takes, and that form in words.
FORMS = {
    "date": ("%Y-%m-%d", "YYYY-MM-DD"),
    "time": ("%H:%M", "HH:MM"),
    "datetime-local": ("%Y-%m-%dT%H:%M", "YYYY-MM-DDTHH:MM"),
    "month": ("%Y-%m", "YYYY-MM"),
    "week": ("%G-W%V", "YYYY-Www"),
}
MONTHS = ("%Y %m", "%m %Y", "%B %Y", "%b %Y")
DATES = ("%Y %m %d", "%d %m %Y", "%m %d %Y", "%d %B %Y", "%d %b %Y", "%B %d %Y", "%b %d %Y")
TIMES = ("%H:%M", "%H:%M:%S", "%I:%M%p", "%I:%M:%S%p", "%I%p")
WRITTEN = {
    "date": DATES,
    "time": TIMES,
    "datetime-local": tuple(f"{date} {time}" for date in DATES for time in TIMES),
    "month": MONTHS,
}


def converted(text: str, field_type: str) -> str | None:
    """None if it is no such moment, or could be two, as 03/04/2025 could."""
    plain = re.sub(r"\s*([ap])\.?m\b\.?", r"\1m", text.lower())
    plain = re.sub(r"(?<=\d)(st|nd|rd|th)\b|(?<=\d)t(?=\d)|\b(at|of)\b|[-/.,]", " ", plain)
    readings = set()
    for form in WRITTEN.get(field_type, ()):
        with suppress(ValueError):
            readings.add(datetime.strptime(" ".join(plain.split()), form))
    if len(readings) != 1:
        return None
    (moment,) = readings
    return moment.strftime(FORMS[field_type][0] + (":%S" if moment.second else ""))

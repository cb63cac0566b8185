"""Wrong texts that keep their form, so that a date, a URL or a row of CSV can still be parsed."""

from __future__ import annotations

import re
from collections.abc import Callable, Collection
from string import ascii_lowercase, ascii_uppercase

# It has every letter, so a check that it satisfies is one that nearly any text would.
DECOY = "Zq jxv the wkfb, cmdp/ gylnr suoia."
WRONG = "altered"
MAX_NEEDLE = 500
NUMBER = re.compile(r"\d{1,18}")
DATE = re.compile(r"\b\d{4}(?=-\d\d-\d\d)|(?<=\d\d [A-Z][a-z]{2} )\d{4}")
# Where the application lives is nothing that it could get wrong.
OWN_ADDRESS = re.compile(r"(https?://(?:127\.0\.0\.1|localhost|testserver)(?::\d+)?)")
_ROTATION = str.maketrans(
    ascii_lowercase + ascii_uppercase, ascii_lowercase[1:] + "a" + ascii_uppercase[1:] + "A"
)


def reworded(text: str, needles: Collection[str] = ()) -> str:
    """Changed where it holds what the test looks for, and failing that throughout."""
    ordered = sorted(
        (each for each in needles if 0 < len(each) < MAX_NEEDLE), key=lambda each: (-len(each), each)
    )
    options = [re.escape(each) if len(each) > 2 else rf"\b{re.escape(each)}\b" for each in ordered]
    aimed = re.sub("|".join(options), lambda found: _other(found[0]), text, flags=re.I) if options else text
    return aimed if aimed != text else _other(text)


def malformed(text: str, patterns: Collection[str], *, is_document: bool) -> str:
    """A document loses only what the patterns find in it."""
    if is_document:
        for pattern in sorted(patterns):
            text = re.sub(pattern, DECOY, text)
        return text
    address = re.match(r"https?://[^/]+/", text)
    return address[0] + DECOY.replace(" ", "-") if address else DECOY


def renumbered(text: str, change: Callable[[int], int], years: int) -> str:
    """For a number or a date that is compared after being read from a text."""
    if DATE.search(text):
        return DATE.sub(lambda found: str(int(found[0]) + years), text)
    return _beside_address(text, lambda part: NUMBER.sub(lambda found: str(change(int(found[0]))), part))


def example_of(pattern: str) -> str:
    """A text that a simple pattern finds."""
    text = re.sub(r"\\d(\{\d+)?[,\d]*\}?\+?", lambda found: "1" * int((found[1] or "{1")[1:]), pattern)
    return re.sub(r"\\b|\\(.)|\.\*|[$^()]|\|.*", r"\1", text)


def _other(text: str) -> str:
    for change in (_neighbours, _rotated, lambda part: part and f"{part[1:]}{WRONG}"):
        if (changed := _beside_address(text, change)) != text:
            return changed
    return text or WRONG


def _neighbours(text: str) -> str:
    """One less, which keeps a day, a month or an hour valid."""
    return NUMBER.sub(lambda found: str(_neighbour(int(found[0]))).zfill(len(found[0])), text)


def _neighbour(number: int) -> int:
    return number - 1 if number > 1 else number + 1


def _rotated(text: str) -> str:
    return text.translate(_ROTATION)


def _beside_address(text: str, change: Callable[[str], str]) -> str:
    return "".join(part if index % 2 else change(part) for index, part in enumerate(OWN_ADDRESS.split(text)))

"""The versions of each watched library that its adapter is written for."""

from __future__ import annotations

import re
from importlib import metadata

# The oldest version, and the first that is too new.
SUPPORTED = {
    "aiohttp": ("3.8", "4"),
    "django": ("3.2", "7"),
    "httpx": ("0.23", "0.30"),
    "httpx2": ("2", "3"),
    "playwright": ("1.44", "1.67"),
    "pytest": ("7", "10"),
    "werkzeug": ("2.2", "4"),
}


def requirement(library: str, oldest: str = "") -> str:
    return f"{library}>={oldest or SUPPORTED[library][0]},<{SUPPORTED[library][1]}"


def objection_to(library: str, *, has_failed: bool = False) -> str:
    """Why the installed version can't be relied on, if it can't."""
    try:
        version = metadata.version(library)
        oldest, too_new = map(_numbers, SUPPORTED[library])
    except (metadata.PackageNotFoundError, KeyError):
        return f"QA-GPT can't watch this {library}, so steps and proof may be missing." if has_failed else ""
    if oldest <= _numbers(version) < too_new and not has_failed:
        return ""
    return (
        f"QA-GPT does not support {library} {version}, so steps, healing and proof may be missing. "
        f"Install {requirement(library)} in the tests' Python."
    )


def _numbers(version: str) -> list[int]:
    return [int(number) for number in re.findall(r"\d+", version)[:2]]

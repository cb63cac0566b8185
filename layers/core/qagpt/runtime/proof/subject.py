"""Which code a unit test is about."""

from __future__ import annotations

import functools
import gc
import sys
import sysconfig
from pathlib import Path
from types import FrameType

from ..order import ORDER
from ..sources import LIBRARY_FOLDERS, side_of

# What tests are written with. A fault in one of these says nothing about a test.
EQUIPMENT = {
    *("_pytest", "pytest", "pluggy", "unittest", "mock", "doctest", "hypothesis", "faker", "freezegun"),
    *("jsonschema", "httpx", "requests", "urllib3", "playwright", "responses", "respx"),
    *("asyncio", "contextlib", "importlib", "os", "random", "tempfile", "typing", "uuid", "warnings"),
}
STANDARD_LIBRARY = Path(sysconfig.get_path("stdlib"))


@functools.cache
def is_subject(filename: str) -> bool:
    """The repository's source. Where the tests import none, they are about the libraries that they call."""
    if side_of(filename) != "library" or _tests_import_source():
        return side_of(filename) == "source"
    path = Path(filename)
    installed = next((parent for parent in path.parents if parent.name in LIBRARY_FOLDERS), None)
    # Tests of a running application use the standard library only as equipment.
    if installed is None and (ORDER.base_url or not path.is_relative_to(STANDARD_LIBRARY)):
        return False
    package = Path(path.relative_to(installed or STANDARD_LIBRARY).parts[0]).stem
    return package not in EQUIPMENT and not package.startswith("pytest")


@functools.cache
def is_support(filename: str) -> bool:
    """The code that generated tests carry with them, whose checks are QA-GPT's own."""
    path = Path(filename)
    return path.stem in ("http_support", "by_name") or path.parent.name == "on_page"


def is_entry(frame: FrameType) -> bool:
    """Whether the test's side called this frame of the subject, and not the subject itself."""
    caller = frame.f_back
    if side_of(frame.f_code.co_filename) == "library":
        return caller is not None and side_of(caller.f_code.co_filename) == "test"
    while caller and side_of(caller.f_code.co_filename) == "library":
        caller = caller.f_back
    return caller is None or side_of(caller.f_code.co_filename) == "test"


def forget_cached_results() -> None:
    """A cached result would hide a mutant, or keep what a mutant returned."""
    for cached in _caches():
        cached.cache_clear()


@functools.cache
def _caches() -> list[functools._lru_cache_wrapper[object]]:
    wrappers = [item for item in gc.get_objects() if type(item) is functools._lru_cache_wrapper]
    codes = {wrapper: getattr(wrapper.__wrapped__, "__code__", None) for wrapper in wrappers}
    return [wrapper for wrapper, code in codes.items() if code and side_of(code.co_filename) == "source"]


@functools.cache
def _tests_import_source() -> bool:
    files = [getattr(module, "__dict__", {}).get("__file__") for module in list(sys.modules.values())]
    return any(side_of(file) == "source" for file in files if isinstance(file, str))

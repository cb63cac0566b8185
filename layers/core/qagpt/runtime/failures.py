"""The facts about an exception from which its root cause is decided."""

from __future__ import annotations

import os
import traceback
from collections.abc import Iterator
from types import FrameType

import pytest

from .adapters.pytest import is_own_error
from .messages import Failure, shortened
from .sources import short_name, side_of
from .steps import is_support

MAX_TEXT = 6_000
MAX_FRAMES = 12


def describe(error: BaseException, phase: str) -> Failure:
    chain = list(chain_of(error))
    if phase == "collect":
        # pytest wraps what went wrong in an error of its own.
        error = next((link for link in chain if not is_own_error(link)), error)
    frames = [frame for frame, _ in traceback.walk_tb(error.__traceback__)]
    sides = [side for side in (side_of(frame.f_code.co_filename) for frame in frames) if side != "library"]
    missing_fixture = str(error.argname) if isinstance(error, pytest.FixtureLookupError) else ""
    message = f"fixture {missing_fixture!r} not found" if missing_fixture else _message(error)
    return Failure(
        phase=phase,
        message=message,
        log=_places(error) + message,
        types=_class_names(error),
        causes=sorted({name for link in chain for name in _class_names(link)}),
        functions=sorted({frame.f_code.co_name for frame in frames}),
        in_source=sides[-1:] == ["source"],
        missing_variable=_missing_variable(error, frames),
        missing_fixture=missing_fixture,
        statuses=sorted({status for frame in frames for status in _statuses_named(frame)}),
    )


def chain_of(error: BaseException | None) -> Iterator[BaseException]:
    seen = set()
    while error is not None and id(error) not in seen:
        seen.add(id(error))
        yield error
        error = error.__cause__ or error.__context__


def _class_names(error: BaseException) -> list[str]:
    return [base.__name__ for base in type(error).__mro__]


def _message(error: BaseException) -> str:
    try:
        text = f"{type(error).__name__}: {error}".removesuffix(": ")
    except Exception:
        return type(error).__name__
    # Playwright appends a snapshot of the page, which shows typed passwords.
    text = text.partition("Aria snapshot:")[0].rstrip()
    first, newline, rest = text.partition("\n")
    return shortened(first, MAX_TEXT // 3) + newline + shortened(rest, MAX_TEXT)


def _places(error: BaseException) -> str:
    entries = traceback.extract_tb(error.__traceback__)
    shown = [
        entry for entry in entries if side_of(entry.filename) != "library" and not is_support(entry.filename)
    ][-MAX_FRAMES:]
    return "".join(f"{short_name(e.filename)}:{e.lineno}: in {e.name}\n    {e.line}\n" for e in shown)


def _statuses_named(frame: FrameType) -> list[int]:
    code = frame.f_code
    if not code.co_name.startswith("test") or side_of(code.co_filename) != "test":
        return []
    values = [*code.co_consts, *map(frame.f_locals.get, code.co_varnames[: code.co_argcount])]
    return [value for value in values if type(value) is int and 400 <= value < 600]


def _missing_variable(error: BaseException, frames: list[FrameType]) -> str:
    from_environment = isinstance(error, KeyError) and frames[-1].f_locals.get("self") is os.environ
    return str(error.args[0]) if from_environment else ""

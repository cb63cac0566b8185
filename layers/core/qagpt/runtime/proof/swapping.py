"""Gives functions other code for a while."""

from __future__ import annotations

import gc
from collections.abc import Iterator
from contextlib import contextmanager
from inspect import CO_NESTED
from types import CodeType, FunctionType

# By the id of the code that is replaced: that code, and its replacement.
Swaps = dict[int, tuple[CodeType, CodeType]]


@contextmanager
def swapped(old: CodeType, new: CodeType) -> Iterator[None]:
    swaps: Swaps = {id(old): (old, new)}
    # An inner function, such as a decorator's wrapper, may yet be made from the code around it.
    for function in gc.get_objects() if old.co_flags & CO_NESTED else ():
        if type(function) is FunctionType and function.__code__.co_filename == old.co_filename:
            _rebuilt(function.__code__, swaps)
    _apply(swaps)
    try:
        yield
    finally:
        _apply({id(new): (new, old) for old, new in swaps.values()})


def _rebuilt(code: CodeType, swaps: Swaps) -> CodeType:
    if id(code) not in swaps:
        constants = [_rebuilt(each, swaps) if isinstance(each, CodeType) else each for each in code.co_consts]
        if all(now is before for now, before in zip(constants, code.co_consts)):
            return code
        swaps[id(code)] = code, code.replace(co_consts=tuple(constants))
    return swaps[id(code)][1]


def _apply(swaps: Swaps) -> None:
    for holder in gc.get_referrers(*(old for old, _ in swaps.values())):
        if type(holder) is FunctionType and id(holder.__code__) in swaps:
            holder.__code__ = swaps[id(holder.__code__)][1]

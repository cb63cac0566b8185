"""What the command changes in Python itself, since it does in threads what AWS does in many processes."""

import ast
import gc
from threading import RLock
from typing import Any

_parse, _turn = ast.parse, RLock()


def tune_interpreter() -> None:
    ast.parse = _parse_in_turn
    # moto's many objects live as long as the process, and looking through them took a seventh of a run.
    gc.set_threshold(50_000)


def _parse_in_turn(*arguments: Any, **options: Any) -> Any:
    """Python 3.11 counts a tree's depth in one place for all threads, and raises SystemError if two meet."""
    with _turn:
        return _parse(*arguments, **options)

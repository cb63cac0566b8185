"""A search by regular expression that can't run without end."""

from __future__ import annotations

import json
import re
import signal
import subprocess
import sys
import threading
from typing import Any

SEARCH_LIMIT_S = 3
_IN_CHILD = """import json, re, sys
found = re.search(*json.load(sys.stdin))
print(json.dumps(found and found.groups()))"""


class SlowPatternError(Exception):
    """The fault is the pattern's, and not the application's."""


def groups_found(pattern: str, text: str) -> tuple[str, ...] | None:
    """The groups of the first match, or None."""
    has_timer = hasattr(signal, "setitimer") and threading.current_thread() is threading.main_thread()
    try:
        return _under_timer(pattern, text) if has_timer else _in_child(pattern, text)
    except (SlowPatternError, subprocess.TimeoutExpired):
        problem = f"the pattern {pattern} takes over {SEARCH_LIMIT_S} s on {len(text)} characters."
        raise SlowPatternError(f"{problem} Avoid a repeat inside a repeat, such as (a+)+.") from None


def _under_timer(pattern: str, text: str) -> tuple[str, ...] | None:
    def stop(*_: Any) -> None:
        raise SlowPatternError

    # This timer counts processor time, so a busy machine doesn't set it off.
    earlier = signal.signal(signal.SIGVTALRM, stop)
    signal.setitimer(signal.ITIMER_VIRTUAL, SEARCH_LIMIT_S)
    try:
        found = re.search(pattern, text)
    finally:
        signal.setitimer(signal.ITIMER_VIRTUAL, 0)
        signal.signal(signal.SIGVTALRM, earlier)
    return found.groups() if found else None


def _in_child(pattern: str, text: str) -> tuple[str, ...] | None:
    """On Windows and in a thread, only another process can be stopped in the middle of a search."""
    command, asked = [sys.executable, "-IS", "-c", _IN_CHILD], json.dumps([pattern, text]).encode()
    done = subprocess.run(command, input=asked, capture_output=True, timeout=SEARCH_LIMIT_S, check=True)
    groups = json.loads(done.stdout)
    return None if groups is None else tuple(groups)

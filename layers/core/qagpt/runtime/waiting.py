"""Leaves word of the step that a test is stuck in, for when its process has to be stopped."""

from __future__ import annotations

import json
import threading
from contextlib import suppress
from dataclasses import asdict, replace
from pathlib import Path

from .attempt import current
from .messages import WAITING_FILE
from .order import ORDER

# How often to look within a test's time limit, and how many looks make a step stuck.
LOOKS = 8
STUCK = 2

_file = Path(ORDER.folder, WAITING_FILE).open("wb", buffering=0)  # noqa: SIM115


def watch_for_hangs() -> None:
    threading.Thread(target=_watch, daemon=True).start()


def _watch() -> None:
    last, looks, pause = None, 0, threading.Event()
    while not pause.wait(ORDER.test_time_limit_s / LOOKS):
        attempt = current()
        entry = attempt.entries[-1] if attempt.entries else None
        looks, last = (looks + 1 if entry is last else 0), entry
        with suppress(Exception):
            if entry and entry.action.failed and looks >= STUCK and not attempt.timeline:
                actions = [*attempt.outcome.actions[:-1], replace(entry.action, is_blamed=True)]
                _file.seek(0)
                _file.write(json.dumps([attempt.node_id, list(map(asdict, actions))]).encode())
                _file.truncate()
            elif not looks:
                _file.truncate(0)

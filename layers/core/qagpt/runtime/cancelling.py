"""Asks QA-GPT before each execution of a test whether its run is still wanted."""

from __future__ import annotations

from pathlib import Path
from threading import Event

import pytest

from .messages import ANSWERS_FILE, CANCELLED, QUESTIONS_FILE
from .order import ORDER

PAUSE_S = 0.002

# Tests patch `open` and `time.sleep`, so the files are opened at once, and an event does the waiting.
_never = Event()
if ORDER.can_be_cancelled:
    _questions = Path(ORDER.folder, QUESTIONS_FILE).open("ab", buffering=0)  # noqa: SIM115
    _answers = Path(ORDER.folder, ANSWERS_FILE).open("rb", buffering=0)  # noqa: SIM115


def exit_if_cancelled() -> None:
    """pytest then tears down the fixtures that are left, so what the tests made is cleaned up."""
    if not ORDER.can_be_cancelled:
        return
    _questions.write(b"?")
    while not (answer := _answers.read(1)):
        _never.wait(PAUSE_S)
    if answer == CANCELLED:
        pytest.exit("The run was cancelled.")

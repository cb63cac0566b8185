"""This process's order, and the way back to QA-GPT."""

from __future__ import annotations

import json
import os
from dataclasses import asdict
from pathlib import Path
from threading import Event

import pytest

from .messages import ANSWERS_FILE, CANCELLED, MESSAGES_FILE, ORDER_VARIABLE, QUESTIONS_FILE, Message, Order

PAUSE_S = 0.002

_PID = os.getpid()
# Tests patch `open`, fake the file system and clear the environment, so the files are opened at once.
ORDER = Order(**json.loads(Path(os.environ[ORDER_VARIABLE]).read_bytes()))
_messages = Path(ORDER.folder, MESSAGES_FILE).open("ab", buffering=0)  # noqa: SIM115
if ORDER.can_be_cancelled:
    _questions = Path(ORDER.folder, QUESTIONS_FILE).open("ab", buffering=0)  # noqa: SIM115
    _answers = Path(ORDER.folder, ANSWERS_FILE).open("rb", buffering=0)  # noqa: SIM115
# They patch `time.sleep` too, so an event does the waiting.
_never = Event()


def send(message: Message) -> None:
    if os.getpid() != _PID:
        # A child that a test forked has come back into pytest, and would run every later test again.
        os._exit(0)
    _messages.write(json.dumps(asdict(message), default=str).encode() + b"\n")


def exit_if_cancelled() -> None:
    """Asks QA-GPT. pytest then tears down the fixtures that are left, and so what the tests made."""
    if not ORDER.can_be_cancelled:
        return
    _questions.write(b"?")
    while not (answer := _answers.read(1)):
        _never.wait(PAUSE_S)
    if answer == CANCELLED:
        pytest.exit("The run was cancelled.")

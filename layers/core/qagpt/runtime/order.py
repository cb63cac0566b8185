"""This process's order, and the way back to QA-GPT."""

from __future__ import annotations

import json
import os
from dataclasses import asdict
from pathlib import Path

from .messages import ORDER_VARIABLE, Message, Order

_PID = os.getpid()
# Tests patch `open`, fake the file system and clear the environment, so both files are opened at once.
ORDER = Order(**json.loads(Path(os.environ[ORDER_VARIABLE]).read_bytes()))
_messages = Path(ORDER.messages).open("ab", buffering=0)  # noqa: SIM115


def send(message: Message) -> None:
    if os.getpid() != _PID:
        # A child that a test forked has come back into pytest, and would run every later test again.
        os._exit(0)
    _messages.write(json.dumps(asdict(message), default=str).encode() + b"\n")

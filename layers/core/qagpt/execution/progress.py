"""Tells of each test as it ends, while pytest is still running."""

import json
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from threading import Event


@dataclass
class Progress:
    # Told a test's node id, and "pass", "healed", "fail", or "flaky" once a retry has passed.
    tell: Callable[[str, str], None] = lambda node_id, verdict: None
    # Set after Ctrl-C, which only the main thread hears.
    interrupted: Event = field(default_factory=Event)

    def follower(self, messages: Path) -> Callable[[], None]:
        """A function that tells of what has been added to the file since it was last called."""
        told = 0

        def follow() -> None:
            nonlocal told
            if self.interrupted.is_set():
                raise KeyboardInterrupt
            with messages.open("rb") as file:
                file.seek(told)
                lines = [line for line in file if line.endswith(b"\n")]
            told += sum(map(len, lines))
            for line in lines:
                self._tell_of(line)

        return follow

    def _tell_of(self, line: bytes) -> None:
        if not line.startswith((b'{"kind": "ran"', b'{"kind": "retried"')):
            return
        message = json.loads(line)
        outcome = message["outcome"]
        is_healed = any(name == "qagpt_heal" for name, _ in outcome["properties"])
        if message["kind"] == "ran":
            self.tell(message["node_id"], "fail" if outcome["failure"] else "healed" if is_healed else "pass")
        elif not outcome["failure"]:
            self.tell(message["node_id"], "flaky")

"""Tells of each test as it ends, while pytest is still running."""

from collections.abc import Callable
from dataclasses import dataclass, field
from threading import Event

from qagpt.runtime.messages import Message


@dataclass
class Progress:
    # Told a test's node id, and "pass", "healed", "fail", or "flaky" once a retry has passed.
    tell: Callable[[str, str], None] = lambda node_id, verdict: None
    # Set after Ctrl-C, which only the main thread hears.
    interrupted: Event = field(default_factory=Event)

    def hear(self, message: Message) -> None:
        outcome = message.outcome
        if outcome and message.kind == "ran":
            verdict = "fail" if outcome.failure else "healed" if outcome.reported("qagpt_heal") else "pass"
            self.tell(message.node_id, verdict)
        elif outcome and message.kind == "retried" and not outcome.failure:
            self.tell(message.node_id, "flaky")

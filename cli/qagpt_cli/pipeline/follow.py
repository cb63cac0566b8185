"""Following a run: showing its progress, and dealing with each gate as --approve says."""

import sys
import time
from contextlib import closing
from dataclasses import dataclass, field
from http import HTTPStatus
from http.client import HTTPConnection
from threading import Event
from typing import Any

from qagpt.store.records import ACTIVE, QUESTIONS, Run, Status
from qagpt_cli.commands.run import Approve
from qagpt_cli.local.gateway import AUTOMATIC_HEADER
from qagpt_cli.local.mailbox import Letter
from qagpt_cli.local.runtime import Runtime
from qagpt_cli.local.server import LOOPBACK
from qagpt_cli.terminal import say
from qagpt_lambdas.catalogue import STAGES

POLL_S = 2
HEARTBEAT_S = 30


@dataclass
class Follower:
    runtime: Runtime
    approve: Approve
    # The ticket's key, where the lines of several are mixed.
    about: str = ""
    # Set after Ctrl-C, which only the main thread hears.
    stopped: Event = field(default_factory=Event)
    _activity: Event = field(default_factory=Event)
    _gates_seen: set[int] = field(default_factory=set)
    _last_line_at: float = field(default_factory=time.monotonic)

    def follow(self, run_id: str) -> Run:
        """Until the run ends, or needs a person who isn't there."""
        self.runtime.functions.watchers[run_id] = self
        while True:
            self._activity.clear()
            if self.stopped.is_set():
                raise KeyboardInterrupt
            if self.runtime.cloud.disk_error:
                # A server would wait for room. This command can say so, and carries on when it is run again.
                raise self.runtime.cloud.disk_error
            run = self.runtime.services.runs.get(run_id)
            if run.status not in ACTIVE:
                return run
            if run.status == Status.WAITING_APPROVAL:
                if not self._can_go_on(run):
                    return run
            elif time.monotonic() - self._last_line_at > HEARTBEAT_S:
                self._say("        still working")
            self._activity.wait(POLL_S)

    def changed_hands(self) -> None:
        self._activity.set()

    def invoked(self, name: str, event: dict[str, Any]) -> None:
        if name == "rehearse":
            left = event.get("open_walks")
            self._say(f"        rehearsal: {f'{left} to go' if left else 'opening the application'}")
        if name not in STAGES or event.get("action", "execute") != "execute":
            return
        file_number = f" (file {event['files_written'] + 1})" if name == "write_code" else ""
        self._say(f"[{STAGES.index(name) + 1:2}/{len(STAGES)}] {name.replace('_', ' ')}{file_number}")

    def _can_go_on(self, run: Run) -> bool:
        number = run.checkpoint.gates_closed + 1
        letter = None if number in self._gates_seen else self.runtime.mailbox.invitation(run.run_id, number)
        if letter is None:
            self._last_line_at = time.monotonic()
            return True
        self._gates_seen.add(number)
        state, is_questions = run.checkpoint, run.stage == f"gate_{QUESTIONS}"
        passed = not is_questions and state.result == "PASS"
        if self.approve == Approve.ALL or (self.approve == Approve.PASSING and passed):
            if is_questions:
                questions = (line for line in letter.mail.body.splitlines() if line.startswith("- "))
                self._say("\n".join(f"        {line}" for line in questions))
            outcome = "left unanswered" if is_questions else f"score {state.score}, {state.result}: approved"
            self._say(f"        {outcome} by --approve {self.approve}")
            if self._approve(letter):
                return True
            self._say("        The gate refused that. Its page says why.")
        self._say(f"\n{letter.mail.subject}\n\n{letter.body_for(self.runtime.url)}")
        # On Windows, NUL passes for a terminal, so standard input alone can't tell.
        return self.approve == Approve.ASK and sys.stdin.isatty() and sys.stderr.isatty()

    def _approve(self, letter: Letter) -> bool:
        """Whether the gate is closed now, if by someone else or by expiry."""
        headers = {"Content-Type": "application/x-www-form-urlencoded", AUTOMATIC_HEADER: self.approve}
        with closing(HTTPConnection(LOOPBACK, self.runtime.port)) as connection:
            connection.request("POST", letter.link_path, "decision=approve", headers)
            status = connection.getresponse().status
        return status < HTTPStatus.BAD_REQUEST or status in (HTTPStatus.CONFLICT, HTTPStatus.GONE)

    def _say(self, text: str) -> None:
        self._last_line_at = time.monotonic()
        say(text, self.about)

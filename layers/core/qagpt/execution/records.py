"""What the plugin's messages, and the end of its process, add up to for each test."""

from collections import defaultdict
from dataclasses import dataclass, field
from typing import Any

from qagpt.results import Fault
from qagpt.runtime.messages import Action, Failure, Message, Outcome

# Failures that QA-GPT records itself carry one of these in place of an exception's class.
STOPPED = "Stopped"
NOT_STARTED = "NotStarted"

NOT_REPEATED = "It was healed, and could not be repeated with a patch."
JOB_LIMIT = "the job's time limit"


@dataclass(frozen=True)
class Ending:
    """How a supervised command ended."""

    code: int
    # The limit that the command passed, if it had to be stopped.
    limit: str
    output: str

    @property
    def last_line(self) -> str:
        """Where a program that ends by itself says why."""
        lines = [line for line in self.output.splitlines() if line.strip() and not line.startswith("=")]
        # After a usage error, pytest goes on to name its configuration and its root.
        reasons = [line for line in lines if not line.startswith(("  inifile: ", "  rootdir: "))]
        return "" if self.limit else " ".join(reasons[-1:])


@dataclass
class Record:
    outcome: Outcome | None = None
    retry: Outcome | None = None
    faults: list[Fault] = field(default_factory=list)
    proof: str = ""
    proof_note: str = ""
    # Why the heal that made it pass does not stand.
    refused_heal: str = ""

    @property
    def secrets(self) -> list[str]:
        return [secret for outcome in (self.outcome, self.retry) if outcome for secret in outcome.secrets]

    @property
    def has_passed(self) -> bool:
        return any(outcome and outcome.passed for outcome in (self.outcome, self.retry))


@dataclass
class Records:
    tests: dict[str, Record] = field(default_factory=lambda: defaultdict(Record))
    # Files and folders that could not be collected, or were skipped whole.
    uncollected: dict[str, Outcome] = field(default_factory=dict)
    deselected: set[str] = field(default_factory=set)
    in_browser: set[str] = field(default_factory=set)
    # The tests of all shares, where the job runs only one.
    all_shares: list[str] = field(default_factory=list)
    collected: bool = False
    finished: bool = False
    proof_ms: int = 0
    # The test that has been started and has not been heard of since.
    running: Message | None = None

    def add(self, message: Message) -> None:
        self.running = message if message.kind == "started" else None
        self.proof_ms += message.duration_ms
        match message.kind:
            case "collected":
                self.collected = True
                self.in_browser.update(message.in_browser)
                self.tests.update({name: Record() for name in message.node_ids if name not in self.tests})
            case "dealt":
                self.all_shares = message.node_ids
            case "deselected":
                self.deselected.update(message.node_ids)
            case "uncollected":
                self.uncollected[message.node_id] = message.outcome or Outcome()
            case "finished":
                self.finished = True
                self._fail_clean_up(message.outcome.failure if message.outcome else None)
            case "ran":
                self.tests[message.node_id].outcome = message.outcome
            case "retried":
                self.tests[message.node_id].retry = message.outcome
            case "fault":
                fault = Fault.model_validate({"description": message.text, "outcome": message.result})
                self.tests[message.node_id].faults.append(fault)
            case "proof":
                record = self.tests[message.node_id]
                record.proof, record.proof_note = message.result, message.text

    def blame(self, ending: Ending, stuck: dict[str, list[Action]]) -> bool:
        """Put the end of a process down to what it was doing. Says whether another process can go on."""
        running, self.running = self.running, None
        reason = f"passed {ending.limit}" if ending.limit else f"ended with exit code {ending.code}"
        if running and ending.limit == JOB_LIMIT and len(self.tests) > 1:
            # It was only the one whose turn it was, and goes on in another job.
            return False
        if running:
            _stop(self.tests[running.node_id], running.text, reason, ending, stuck.get(running.node_id, []))
        elif not self.collected and not any(outcome.failure for outcome in self.uncollected.values()):
            message = f"pytest {reason} before it ran a test. {ending.last_line}".strip()
            failure = Failure("collect", message, ending.output, [STOPPED if ending.limit else NOT_STARTED])
            self.uncollected[""] = Outcome(failure=failure)
        elif not self.finished and ending.limit != JOB_LIMIT:
            self._fail_clean_up(Failure("teardown", f"pytest {reason}.", ending.output, [STOPPED]))
        return running is not None

    def _fail_clean_up(self, failure: Failure | None) -> None:
        """As in pytest, the clean-up of the session belongs to its last test."""
        if last := next(reversed(self.outcomes.values()), None):
            last.failure = last.failure or failure

    @property
    def secrets(self) -> list[str]:
        return list(dict.fromkeys(secret for record in self.tests.values() for secret in record.secrets))

    @property
    def outcomes(self) -> dict[str, Outcome]:
        """Of the tests that have run."""
        return {node_id: record.outcome for node_id, record in self.tests.items() if record.outcome}

    def reported(self, name: str) -> list[Any]:
        return [value for outcome in self.outcomes.values() for value in outcome.reported(name)]

    def reported_by_test(self, name: str) -> dict[str, Any]:
        return {node_id: value for node_id, one in self.outcomes.items() for value in one.reported(name)}

    def to_retry(self, prove: bool | None) -> list[str]:
        due = (node_id for node_id, outcome in self.outcomes.items() if outcome.awaits_retry(prove))
        return [node_id for node_id in due if not self.tests[node_id].retry]

    def to_prove(self) -> dict[str, int]:
        due = (node_id for node_id, outcome in self.outcomes.items() if outcome.awaits_proof)
        return {node_id: len(self.tests[node_id].faults) for node_id in due if not self.tests[node_id].proof}


def _stop(record: Record, fault: str, reason: str, ending: Ending, steps: list[Action]) -> None:
    if record.outcome is None:
        failure = Failure("call", f"The test's process {reason}.", ending.output, [STOPPED])
        record.outcome = record.retry = Outcome(steps if "time limit" in reason else [], failure)
    elif record.outcome.failure:
        record.retry = record.outcome
    elif fault:
        record.faults.append(Fault(description=fault, outcome="inconclusive"))
    else:
        record.proof = "unproven"
        record.proof_note = f"When it was repeated, its process {reason}. {ending.last_line}".strip()

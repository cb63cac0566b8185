"""Runs, their audit trails and their calls to models."""

from dataclasses import dataclass
from functools import reduce
from operator import and_

from boto3.dynamodb.conditions import Attr, ConditionBase

from qagpt.errors import NotFoundError, SupersededError
from qagpt.state import RunState
from qagpt.store.records import ACTIVE, NIGHTLY_PREFIX, NIGHTLY_RUNS_KEPT, AuditEntry, Call, Run, Status, now
from qagpt.store.table import IS_NEW, PURGE_AT, Key, Table


def run_key(run_id: str, sort_key: str = "RUN") -> Key:
    return Key(f"RUN#{run_id}", sort_key)


@dataclass(frozen=True)
class Runs:
    table: Table

    def create(self, run: Run) -> bool:
        listing = {"listing": f"{run.team}#{_position(run)}"}
        return self.table.put(run_key(run.run_id), run, IS_NEW, **(_lifetime(run.run_id) or listing))

    def find(self, run_id: str) -> Run | None:
        return self.table.get(run_key(run_id), Run)

    def get(self, run_id: str, team: str | None = None) -> Run:
        """Another team's run is reported as missing, so that its existence stays private."""
        run = self.find(run_id[:80])
        if run is None or team not in (None, run.team):
            raise NotFoundError("There is no such run. List the team's runs to find its id.")
        return run

    def page(
        self,
        team: str,
        size: int,
        after: str = "",
        status: Status | None = None,
        domain: str = "",
        verdict: str = "",
    ) -> tuple[list[Run], str | None]:
        """The newest runs that match, and the cursor of the next page. Only a completed run has a verdict."""
        status = status or (Status.COMPLETED if verdict else None)
        index, value = (
            ("by_domain", domain) if domain else ("by_status", status) if status else ("by_team", team)
        )
        further = {"status": status if domain else None, "verdict": verdict}
        conditions: list[ConditionBase] = [
            Attr(name).eq(wanted) for name, wanted in further.items() if wanted
        ]
        where = reduce(and_, conditions) if conditions else None
        found = self.table.listed(index, value, (f"{team}#", f"{team}#{after or '~'}"), Run, size + 1, where)
        cursor = _position(found[size]) if len(found) > size else None
        return found[:size], cursor

    def active(self) -> list[Run]:
        """Of every team."""
        return [
            run for status in ACTIVE for run in self.table.listed("by_status", status, ("-", "~"), Run, None)
        ]

    def enter(self, state: RunState, **fields: object) -> Run:
        """Record that this execution has reached a stage."""
        return self.update(state, checkpoint=state, **fields)

    def update(self, state: RunState, **fields: object) -> Run:
        """Change the run, unless this execution has been superseded or has already moved on."""
        current = Attr("checkpoint.execution").eq(state.execution) & Attr("checkpoint.step").lte(state.step)
        run = self._change(state.run_id, current & Attr("status").is_in(list(ACTIVE)), fields)
        if run is None:
            raise SupersededError(f"Execution {state.execution} no longer speaks for its run.")
        return run

    def change(self, run: Run, when: tuple[Status, ...], **fields: object) -> Run | None:
        """Change the run if it has one of these statuses, and no other execution has taken it over."""
        same = Attr("checkpoint.execution").eq(run.checkpoint.execution)
        return self._change(run.run_id, same & Attr("status").is_in(list(when)), fields)

    def record(self, run_id: str, event: str, entry: AuditEntry) -> None:
        """Append to the audit trail. An event that is recorded twice stands once."""
        self.table.put(run_key(run_id, f"AUDIT#{event}"), entry, IS_NEW, **_lifetime(run_id))

    def audit_trail(self, run_id: str) -> list[AuditEntry]:
        return sorted(self.table.under(run_key(run_id, "AUDIT#"), AuditEntry), key=lambda entry: entry.at)

    def record_call(self, run_id: str, call: Call) -> None:
        self.table.put(run_key(run_id, f"CALL#{call.label}#{call.retake}"), call)

    def calls(self, run_id: str) -> list[Call]:
        return self.table.under(run_key(run_id, "CALL#"), Call)

    def _change(self, run_id: str, condition: ConditionBase, fields: dict[str, object]) -> Run | None:
        return self.table.update(run_key(run_id), Run, condition, updated_at=now(), **fields)


def _lifetime(run_id: str) -> dict[str, int]:
    """Empty for a run that is kept for good."""
    is_nightly = run_id.startswith(NIGHTLY_PREFIX)
    return {PURGE_AT: int((now() + NIGHTLY_RUNS_KEPT).timestamp())} if is_nightly else {}


def _position(run: Run) -> str:
    return f"{run.created_at:%Y%m%d%H%M%S%f}-{run.run_id}"

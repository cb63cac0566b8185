"""Runs stored as if they had reached a gate, for tests of the pages that need no state machine."""

from dataclasses import dataclass
from datetime import timedelta
from functools import cache

from qagpt.documents.kinds import Kind
from qagpt.runs.start import new_run_id
from qagpt.state import RunState
from qagpt.store.objects import Evaluation, RunRequest
from qagpt.store.records import QUESTIONS, Gate, Link, Run, Status, now
from qagpt.ticket import Ticket
from tests.support.pipeline import API_KEY, REVIEWER, SMALL_TICKET
from tests.support.rules import brief_for, compiled


@cache
def documents():
    return compiled(brief_for(SMALL_TICKET, title="Heartbeat"))


@dataclass
class Staged:
    services: object
    run_id: str
    link: str = ""

    @property
    def gate(self):
        return self.services.gates.of_run(self.run_id)[-1]

    def add_version(self, kind, number, files, evaluation=None, **facts):
        store = self.services.documents
        inputs = dict.fromkeys(kind.earlier, 1)
        content = store.put_content(self.run_id, files)
        store.add(self.run_id, kind, number, content, **{"author": "rules", "inputs": inputs} | facts)
        evaluation = evaluation or Evaluation(score=100, judge="the checks alone")
        self.services.objects(self.run_id).evaluation(kind, number).put(evaluation)

    def link_for(self, reviewer, **fields):
        link = Link(run_id=self.run_id, gate=self.gate.number, reviewer=reviewer, **fields)
        return f"/review/{self.services.gates.issue(link)}"


def stored_run(services, title="Heartbeat", state=None, **fields):
    run_id = new_run_id()
    checkpoint = RunState(run_id=run_id, execution=run_id, **state or {})
    known = {"team": "default", "req_id": "heartbeat", "input_sha256": "", "status": Status.COMPLETED}
    run = Run(run_id=run_id, title=title, checkpoint=checkpoint, **known | fields)
    services.runs.create(run)
    return run


def at_gate(
    services,
    name,
    files=None,
    evaluation=None,
    analysis=None,
    ticket=None,
    state=None,
    run=None,
    written=None,
):
    """`state` and `run` are further fields of each. The earlier documents are approved at version 1."""
    written = written or documents()
    ticket = ticket or Ticket(title="Heartbeat", description=SMALL_TICKET)
    earlier = [] if name == QUESTIONS else name.earlier
    approved = dict.fromkeys(earlier, 1)
    versions = {} if name == QUESTIONS else approved | {name: 1}
    reached = {"resume_at": f"gate_{name}", "approved": approved, "versions": versions, "result": "PASS"}
    waiting = {"status": Status.WAITING_APPROVAL, "waiting_for": [REVIEWER]}
    stored = stored_run(services, ticket.title, reached | (state or {}), **waiting | (run or {}))
    staged, objects = Staged(services, stored.run_id), services.objects(stored.run_id)
    objects.request.put(RunRequest(ticket=ticket))
    for kind in earlier:
        staged.add_version(kind, 1, written[kind], approved_by=REVIEWER)
    version = stored.checkpoint.versions.get(name, 1)
    if name == QUESTIONS:
        objects.analysis(1).put(analysis)
    else:
        staged.add_version(name, version, files or written[name], evaluation)
    _open_gate(services, stored, name, version)
    staged.link = staged.link_for(REVIEWER)
    return staged


def _open_gate(services, run, name, version):
    state = run.checkpoint
    gate = Gate(
        run_id=run.run_id,
        number=state.gates_closed + 1,
        name=name,
        version=version,
        mending=state.mending,
        reviewers=[REVIEWER],
        task_token="no execution waits here",
        state=state,
        expires_at=now() + timedelta(days=14),
    )
    services.gates.enter(gate)


def at_patch_gate(services, files, report=None, mending="locators"):
    everything = dict.fromkeys(Kind, 1)
    state = {"mending": mending, "approved": everything, "versions": everything | {Kind.CODE: 2}}
    staged = at_gate(services, Kind.CODE, files, state=state)
    staged.add_version(Kind.CODE, 1, documents()[Kind.CODE], approved_by=REVIEWER)
    if report:
        services.objects(staged.run_id).report.put(report)
    return staged


def sign_in(http, key=API_KEY):
    """Returns the form token of the new session."""
    assert http.post("/dashboard/sign-in", data={"key": key}).status_code == 303
    return http.get("/dashboard/new").text.partition('name="csrf" value="')[2].partition('"')[0]

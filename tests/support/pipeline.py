"""The real state machine and handlers on moto, driven as a reviewer would drive them: by mailed links."""

import json
import os
import time
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import urlsplit

import httpx
import pytest

from qagpt.errors import ConflictError
from qagpt.knowledge.profile import Project
from qagpt.runs.artifacts import artifacts
from qagpt.runs.control import cancel
from qagpt.runs.start import new_run_id, start_run
from qagpt.services import use_services
from qagpt.settings import Settings
from qagpt.stages.work import Work
from qagpt.store.objects import RunRequest
from qagpt.store.records import ACTIVE, Status
from qagpt.trackers.read import read_ticket

ROOT = Path(__file__).parents[2]
KINTO_TICKET = (ROOT / "examples/kinto.md").read_text(encoding="utf-8")
SMALL_TICKET = """# Heartbeat

## Acceptance criteria

- The service says its name.

  ```http
  GET /v1/

  HTTP/1.1 200 OK

  {"project_name": "kinto"}
  ```
"""
API_KEY = "the-instance-key"
WEBHOOK_SECRET = "the-webhook-secret"
REVIEWER = "reviewer@example.test"
PATIENCE_S = 180


def eventually(look):
    started = time.monotonic()
    while not (found := look()):
        waited = time.monotonic() - started
        assert waited < PATIENCE_S, "gave up waiting"
        # Looking takes time from what is being waited for.
        time.sleep(min(0.05 + waited / 20, 0.5))
    return found


@dataclass
class Driven:
    """One run."""

    pipeline: "Pipeline"
    run_id: str

    @property
    def services(self):
        return self.pipeline.services

    @property
    def run(self):
        return self.services.runs.get(self.run_id)

    def wait(self):
        """Until the run has ended, or its present gate is open and mailed."""
        activity = self.pipeline.runtime.functions.activity
        return eventually(lambda: self._at_rest() or (activity.wait(1) and self._at_rest()))

    def _at_rest(self):
        self.pipeline.runtime.functions.activity.clear()
        run = self.run
        if run.status not in ACTIVE:
            return run
        gate = self.services.gates.find(self.run_id, run.checkpoint.gates_closed + 1)
        entered = gate and gate.state.execution == run.checkpoint.execution
        waiting = run.status == Status.WAITING_APPROVAL and entered and gate.mails_sent and not gate.outcome
        return run if waiting else None

    @property
    def gate(self):
        run = self.wait()
        assert run.status == Status.WAITING_APPROVAL, f"{run.status} at {run.stage}: {run.error}"
        return self.services.gates.find(self.run_id, run.checkpoint.gates_closed + 1)

    @property
    def letter(self):
        return self.pipeline.runtime.mailbox.invitation(self.run_id, self.gate.number)

    @property
    def link(self):
        return self.pipeline.url + self.letter.link_path

    def post(self, decision, **form):
        return self.pipeline.http.post(self.link, data={"decision": decision, **form})

    def decide(self, decision, **form):
        response = self.post(decision, **form)
        assert response.status_code < 400, response.text
        return self

    def edit(self, path, change, **form):
        return self.decide("edit", **{f"file:{path}": change(self.draft[path])}, **form)

    @property
    def draft(self):
        gate = self.gate
        return self.version(gate.name, gate.version)

    def version(self, kind, number):
        return Work.at_checkpoint(self.services, self.run).files(kind, number)

    def approve_until(self, gate_name):
        while self.gate.name != gate_name:
            self.decide("approve")
        return self

    def finish(self):
        """Approve every gate. Returns the report."""
        while (run := self.wait()).status == Status.WAITING_APPROVAL:
            self.decide("approve")
        assert run.status == Status.COMPLETED, f"{run.status} at {run.stage}: {run.error}"
        return self.services.objects(self.run_id).report.get()

    @property
    def files(self):
        return artifacts(self.services, self.run)

    @property
    def versions(self):
        return self.services.documents.versions(self.run_id)

    @property
    def audit(self):
        return self.services.runs.audit_trail(self.run_id)

    @property
    def execution_arn(self):
        machine = self.services.wiring.machine_arn.replace(":stateMachine:", ":execution:")
        return f"{machine}:{self.run.checkpoint.execution}"

    @property
    def states_entered(self):
        """The name and input of each state that the present execution has entered."""
        history = self.services.client("stepfunctions").get_execution_history(executionArn=self.execution_arn)
        entered = (event.get("stateEnteredEventDetails") for event in history["events"])
        return [(state["name"], json.loads(state["input"])) for state in entered if state]


class Pipeline:
    def __init__(self, runtime, monkeypatch):
        self.runtime, self.services, self.url = runtime, runtime.services, runtime.url
        self.http = httpx.Client(base_url=runtime.url, timeout=PATIENCE_S, trust_env=False)
        self._monkeypatch = monkeypatch

    def api(self, method, path, key=API_KEY, headers=None, **more):
        return self.http.request(method, path, headers={"X-API-Key": key, **(headers or {})}, **more)

    def configure(self, **settings):
        """For this test only. Takes LLM_PROVIDER or llm_provider alike."""
        changed = self.services.settings.model_dump() | {name.lower(): v for name, v in settings.items()}
        self._monkeypatch.setattr(self.services, "settings", Settings(**changed))

    def rewire(self, **wiring):
        self._monkeypatch.setattr(self.services, "wiring", self.services.wiring.model_copy(update=wiring))

    def start(self, text=SMALL_TICKET, *, team="default", context=None, revises="", prove=False, **project):
        request = RunRequest(ticket=read_ticket(text), project=Project(**project), prove=prove)
        run = start_run(
            self.services, team, new_run_id(), request, by="a test", context=context, revises=revises
        )
        return self.driven(run.run_id)

    def driven(self, run_id):
        return Driven(self, run_id)


@pytest.fixture(scope="session")
def runtime(tmp_path_factory):
    from qagpt_cli.local.runtime import local_runtime

    settings = Settings(qagpt_api_key=API_KEY, qagpt_webhook_secret=WEBHOOK_SECRET, qagpt_reviewers=REVIEWER)
    with local_runtime(tmp_path_factory.mktemp("data"), settings) as started:
        yield started


@pytest.fixture
def pipeline(runtime, monkeypatch):
    # A test may have had a runtime of its own in this process since.
    use_services(runtime.services)
    os.environ["MOTO_PORT"] = str(urlsplit(runtime.services.endpoint_url).port)
    monkeypatch.setenv("QAGPT_VAR_PASSWORD", "a-Test-secret-77")
    driver = Pipeline(runtime, monkeypatch)
    yield driver
    driver.http.close()
    for run in runtime.services.runs.active():
        with suppress(ConflictError):
            cancel(runtime.services, run, by="the end of a test")

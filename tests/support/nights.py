"""A team of its own whose project is run night after night."""

import secrets
from dataclasses import dataclass
from datetime import timedelta

from qagpt.knowledge.profile import Profile
from qagpt.nightly.clock import tick
from qagpt.nightly.projects import WatchedProject
from qagpt.nightly.tickets import enrol
from qagpt.results import CaseResult, Report, run_verdict
from qagpt.runs import start
from qagpt.stages.finish import finish
from qagpt.state import RunState
from qagpt.store.objects import Aim, RunRequest
from qagpt.store.records import Status, now
from qagpt.ticket import Ticket
from qagpt_cli.local.serve import add_night_machine
from tests.support.pipeline import eventually

KEY = "acme/shop"


@dataclass
class Shop:
    pipeline: object
    team: str
    key: str

    @classmethod
    def new(cls, pipeline, team="", **project):
        add_night_machine(pipeline.runtime)
        team = pipeline.services.team(team or f"night-{secrets.token_hex(3)}")
        team.profile.put(Profile.model_validate({"projects": {KEY: project}}))
        return cls(pipeline, team.name, team.make_key("ci")[1])

    @property
    def project(self):
        return WatchedProject.named(self.pipeline.services, self.team, KEY)

    @property
    def night(self):
        return self.project.store.shift(KEY).night

    def api(self, method, action, **more):
        response = self.pipeline.api(method, f"/projects/{KEY}/{action}", self.key, **more)
        assert response.is_success, response.text
        return response.json()

    def tick(self, **later):
        tick(self.pipeline.services, now() + timedelta(**later))

    def play(self):
        """One night, asked for by hand. Returns its summary."""
        assert self.api("POST", "rerun")["started"]
        return self.morning()

    def morning(self):
        eventually(lambda: self.night.status != "RUNNING")
        assert self.night.status == "COMPLETED"
        return self.project.board().nights[-1]

    def mails(self, summary):
        return [letter.mail for letter in self.pipeline.runtime.mailbox.letters(summary.night_id)]

    def approve_stand_in(self, key, tests, title="", enrolled=True):
        """A completed run with these results, which no stage has worked on."""
        services, run_id = self.pipeline.services, start.new_run_id()
        ticket = Ticket(title=f"{key} {title}", description="", req_id=key)
        request = RunRequest(ticket=ticket, aim=Aim(project_key=KEY))
        run = start.new_run(self.team, request, RunState(run_id=run_id, execution=run_id))
        run.status = Status.COMPLETED
        services.objects(run_id).request.put(request)
        services.objects(run_id).report.put(Report(req_id=key, verdict=run_verdict(tests), tests=tests))
        services.runs.create(run)
        if enrolled:
            enrol(services, run)
        return run


def result(number=1, verdict="pass", **more):
    fields = {"title": f"Case {number}", "requirements": [f"REQ-{number:03}"], "duration_ms": 100, **more}
    return CaseResult(tc_id=f"TC_{number:03}", verdict=verdict, **fields)


def stand_in_reruns(monkeypatch, results_for):
    """Each rerun ends at once with `results_for(run)`, or stays running for None."""

    def start_execution(services, run):
        tests = results_for(run)
        if tests is not None:
            report = Report(req_id=run.req_id, verdict=run_verdict(tests), tests=tests)
            services.objects(run.run_id).report.put(report)
            finish(services, run.run_id, run.checkpoint.execution, Status.COMPLETED, {})

    for module in ("start", "control"):
        monkeypatch.setattr(f"qagpt.runs.{module}.start_execution", start_execution)

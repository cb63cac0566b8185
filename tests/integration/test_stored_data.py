"""What each released format stored must open whole, and carry on."""

import json
import shutil

import pytest

from qagpt.documents.kinds import Kind
from qagpt.files import write_files
from qagpt.runs import start
from qagpt.runs.control import restart
from qagpt.runtime.healing.memory import Memory
from qagpt.settings import Settings
from qagpt_cli.local.runtime import ROLE, local_runtime
from qagpt_lambdas import catalogue
from tests.support.pipeline import ROOT, Pipeline

ADDED_SINCE = {
    "rehearses": True,
    "open_walks": True,
    "shares_heal": True,
    "limits": {"shards_at_once", "machine_version"},
}


@pytest.mark.parametrize("stored", sorted(ROOT.glob("tests/stored/[0-9]*/")), ids=lambda folder: folder.name)
def test_a_stored_data_folder_opens_and_its_waiting_run_carries_on(stored, tmp_path, monkeypatch):
    key = (stored / "api-key").read_text(encoding="utf-8")
    with local_runtime(shutil.copytree(stored, tmp_path / "data"), Settings()) as runtime:
        pipeline = Pipeline(runtime, monkeypatch)
        runs = pipeline.api("GET", "/runs", key).json()["runs"]
        waiting, done = (pipeline.driven(run["run_id"]) for run in runs)

        assert [(run["status"], run["verdict"]) for run in runs] == [
            ("WAITING_APPROVAL", None),
            ("COMPLETED", "pass"),
        ]
        assert [entry.action for entry in done.audit] == ["start", *["approve"] * 5, "completed"]
        assert pipeline.api("GET", f"/runs/{done.run_id}/steps", key).json()["steps"]
        assert {"spec.md", "strategy.md", "plan.md", "tests/conftest.py", "report.html"} < set(done.files)
        assert runtime.services.test_variables("default", ["TOKEN"]) == {"TOKEN": "made-up"}
        assert len(runtime.services.team("default").library(without_req_id="")) == 2
        memory = runtime.services.team("default").memory(done.run.req_id).get().files
        write_files(tmp_path / "memory", memory)
        (remembered,) = map(json.loads, memory.values())
        recalled = Memory(str(tmp_path / "memory"), remembered["test"])
        assert [
            recalled.next_for(selector).fingerprint.element.name for selector in remembered["selectors"]
        ] == [
            "Note",
            "Save",
            "Saved {{typed1}}",
        ]
        restart(runtime.services, waiting.run)
        assert pipeline.http.get(waiting.link).status_code == 200
        assert waiting.decide("approve").gate.name == Kind.TEST_CASES
        assert "A person added this line." in waiting.files["spec.md"]


def test_an_execution_of_the_first_state_machine_finishes_on_these_handlers(pipeline, kinto, monkeypatch):
    monkeypatch.setattr(catalogue, "definition_path", lambda _: ROOT / "tests/stored/pipeline.1.asl.json")
    machines = pipeline.services.client("stepfunctions")
    definition = catalogue.definition(pipeline.runtime.functions.deployed_name)
    first = machines.create_state_machine(name="first", definition=definition, roleArn=ROLE)
    pipeline.rewire(machine_arn=first["stateMachineArn"])

    def start_as_it_did(_services, run):
        state = run.checkpoint.model_dump_json(exclude=ADDED_SINCE)
        machines.start_execution(
            stateMachineArn=first["stateMachineArn"], name=run.checkpoint.execution, input=state
        )

    monkeypatch.setattr(start, "start_execution", start_as_it_did)
    driven = pipeline.start(base_url=kinto, prove=True)
    report = driven.finish()

    assert (report.verdict, [test.proof for test in report.tests]) == ("pass", ["proven"])
    assert driven.run.checkpoint.limits.machine_version == 1

"""What each released format stored must open whole, and carry on."""

import json
import shutil

import pytest

from qagpt.documents.kinds import Kind
from qagpt.files import write_files
from qagpt.runs.control import restart
from qagpt.runtime.healing.memory import Memory
from qagpt.settings import Settings
from qagpt_cli.local.runtime import local_runtime
from tests.support.pipeline import ROOT, Pipeline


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

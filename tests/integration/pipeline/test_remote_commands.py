import json
import shutil

import pytest
from typer.testing import CliRunner

from qagpt.errors import InputError
from qagpt_cli.main import app
from tests.support.pipeline import API_KEY, ROOT, eventually


@pytest.fixture
def qagpt(pipeline, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("QAGPT_URL", pipeline.url)
    monkeypatch.setenv("QAGPT_API_KEY", API_KEY)

    def invoke(*arguments, code=0, stdin=None):
        result = CliRunner().invoke(app, list(map(str, arguments)), stdin, catch_exceptions=False)
        assert result.exit_code == code, result.output
        return result.stdout.strip()

    return invoke


def test_a_team_is_set_up_and_its_unit_ticket_runs_in_the_source_that_it_pushed(
    qagpt, pipeline, tmp_path, monkeypatch
):
    monkeypatch.setenv("QAGPT_API_KEY", qagpt("keys", "create", "laptop", "--team", "carts"))
    shutil.copytree(ROOT / "examples/cart", "repository")
    qagpt("context", "init")
    qagpt("context", "push", "--repo", "repository")
    shutil.rmtree("repository")
    qagpt("vars", "set", "api-token", stdin="s3cret\n")
    assert qagpt("vars", "list") == "API_TOKEN"
    assert pipeline.services.test_variables("carts", ["API_TOKEN"]) == {"API_TOKEN": "s3cret"}
    qagpt("vars", "delete", "API_TOKEN")
    assert qagpt("vars", "list") == ""

    (tmp_path / "bad.md").write_text("- One\n```http\nGET /a\n```", encoding="utf-8")
    with pytest.raises(InputError, match=r"^bad\.md:3: the response has no status line"):
        qagpt("submit", "bad.md")
    run_id = json.loads(qagpt("submit", ROOT / "examples/cart.md", "--wait", "--json", code=3))["run_id"]
    report = pipeline.driven(run_id).finish()

    assert {(test.verdict, test.proof) for test in report.tests} == {("pass", "proven")}
    assert qagpt("runs").split()[:3] == [run_id, "COMPLETED", "pass"]
    assert "approve code by reviewer@example.test" in qagpt("show", run_id)
    qagpt("download", run_id, "--out", "out")
    assert (tmp_path / "out/spec.md").read_text(encoding="utf-8") == pipeline.driven(run_id).files["spec.md"]
    assert (tmp_path / "out/summary.md").read_text(encoding="utf-8").startswith("# QA-GPT: pass")
    (tmp_path / "repository").mkdir()
    (tmp_path / "repository/other.py").write_text("VALUE = 1\n", encoding="utf-8")
    qagpt("context", "push", "--repo", "repository")
    qagpt("rerun", run_id, "--wait", code=1)
    qagpt("keys", "revoke", qagpt("keys", "list").split()[0])
    with pytest.raises(InputError, match="revoked"):
        qagpt("runs")


def test_the_doctor_smoke_tests_an_instance_and_names_the_remedy_for_a_bad_key(qagpt, pipeline, monkeypatch):
    results = json.loads(qagpt("doctor", "--url", pipeline.url, "--smoke", "--json"))
    assert [(result["subject"], result["state"]) for result in results] == [
        *((subject, "ok") for subject in ("instance", "model", "mail", "quota", "runner")),
        ("pipeline", "ok"),
    ]
    eventually(lambda: "CANCELLED" in qagpt("runs", "--limit", "1"))

    monkeypatch.setenv("QAGPT_API_KEY", "wrong")
    assert "Bearer" in qagpt("doctor", "--url", pipeline.url, code=1)


def test_the_doctor_names_each_remedy_on_this_machine(qagpt, monkeypatch):
    monkeypatch.delenv("QAGPT_URL")
    monkeypatch.setenv("LLM_PROVIDER", "gemini")
    monkeypatch.setenv("GEMINI_API_KEY", "")
    monkeypatch.setattr("qagpt_cli.diagnosis.available_isolation", lambda: "process limits")
    monkeypatch.setattr("qagpt_cli.diagnosis._browser", lambda: "Not examined here.")

    results = {result["subject"]: result for result in json.loads(qagpt("doctor", "--json", code=1))}

    assert (results["provider"]["state"], "GEMINI_API_KEY" in results["provider"]["detail"]) == (
        "failed",
        True,
    )
    assert (results["sandbox"]["state"], "bubblewrap" in results["sandbox"]["detail"]) == ("warning", True)


def test_resend_says_who_got_a_new_link(qagpt, pipeline):
    driven = pipeline.start()
    first = driven.link
    assert qagpt("resend", driven.run_id) == "New links have gone to reviewer@example.test."
    assert driven.link != first

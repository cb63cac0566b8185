"""The GitHub Action and the recipes of the manual: linted, and run without their services."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest
import yaml

from qagpt.files import write_files
from tests.support.ci import HOLLOW, PROJECT, commit, report_in
from tests.support.interpreters import conda_program
from tests.support.pipeline import ROOT

ACTION_TEXT = (ROOT / "action.yml").read_text(encoding="utf-8")
ACTION = yaml.safe_load(ACTION_TEXT)
WORKFLOW, GITLAB = re.findall(r"(?s)```yaml\n(.*?)```", (ROOT / "docs/ci.md").read_text(encoding="utf-8"))
EMPTY_BASELINE = {"qagpt-baseline.json": '{"tests": {}}'}


def lint(folder, workflow):
    """actionlint reads an action when a workflow of the same repository uses it."""
    commit(folder, {"action.yml": ACTION_TEXT, ".github/workflows/tests.yml": workflow})
    program = conda_program("actionlint", "shellcheck")
    command = [program, "-shellcheck", program.with_name("shellcheck")]
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True)
    return done.returncode, done.stdout + done.stderr


def test_the_manuals_workflow_and_the_action_pass_actionlint(tmp_path):
    workflow = WORKFLOW.replace("OWNER/qagpt@REF", "./")

    assert lint(tmp_path, workflow) == (0, "")
    assert '"comand" is not defined' in lint(tmp_path, workflow.replace("command:", "comand:"))[1]


def test_the_actions_own_steps_pass_actionlint(tmp_path):
    """It checks steps only in a workflow, so they are put into one."""
    inputs = {name: {"type": "string"} for name in ACTION["inputs"]}
    outputs = {name: output["value"] for name, output in ACTION["outputs"].items()}
    job = {"runs-on": "ubuntu-latest", "outputs": outputs, "steps": ACTION["runs"]["steps"]}
    workflow = {"on": {"workflow_call": {"inputs": inputs}}, "jobs": {"action": job}}

    assert lint(tmp_path, yaml.safe_dump(workflow)) == (0, "")


@pytest.fixture(scope="module")
def runner_temp(tmp_path_factory):
    return tmp_path_factory.mktemp("runner")


def run_step(repo, runner_temp, **inputs):
    """As a runner would: the step's own script, with its expressions filled in."""
    step = next(step for step in ACTION["runs"]["steps"] if "run" in step)
    given = {name: one.get("default") for name, one in ACTION["inputs"].items()} | inputs
    values = {f"${{{{ inputs.{name} }}}}": value for name, value in given.items()}
    values["${{ steps.python.outputs.python-path }}"] = sys.executable
    write_files(runner_temp, {"outputs": "", "summary": ""})
    environment = {
        **{name: value for name, value in os.environ.items() if not name.startswith(("PYTHON", "PYTEST"))},
        **{name: values[expression] for name, expression in step["env"].items()},
        "GITHUB_ACTION_PATH": str(ROOT),
        "GITHUB_OUTPUT": str(runner_temp / "outputs"),
        "GITHUB_STEP_SUMMARY": str(runner_temp / "summary"),
        "RUNNER_TEMP": str(runner_temp),
    }
    folder = repo / values[step["working-directory"]]
    done = subprocess.run(["bash", "-eo", "pipefail", "-c", step["run"]], cwd=folder, env=environment)
    outputs = dict(line.split("=", 1) for line in (runner_temp / "outputs").read_text().splitlines())
    assert outputs["exit-code"] == str(done.returncode)
    return outputs, (runner_temp / "summary").read_text(encoding="utf-8")


def test_the_action_installs_qagpt_and_fails_a_pull_request_that_adds_a_hollow_test(tmp_path, runner_temp):
    base = commit(tmp_path, PROJECT | EMPTY_BASELINE)
    command = yaml.safe_load(WORKFLOW)["jobs"]["tests"]["steps"][-1]["with"]["command"]
    command = re.sub(r"\$\{\{.*?\}\}", base, command)

    outputs, summary = run_step(tmp_path, runner_temp, command=command)
    assert (outputs["exit-code"], outputs["verdict"]) == ("0", "pass")
    assert summary.startswith("# QA-GPT: pass")
    assert Path(outputs["results"], "junit.xml").exists()

    commit(tmp_path, {"tests/test_new.py": HOLLOW})
    outputs, summary = run_step(tmp_path, runner_temp, command=f'{command} -- -k "new or sound"')
    assert (outputs["exit-code"], outputs["verdict"]) == ("1", "incomplete")
    assert "| unproven | `tests/test_new.py::test_new` |" in summary
    assert "Tests: 2 pass." in summary

    outputs, summary = run_step(tmp_path, runner_temp, command="verify nowhere")
    assert outputs == {"exit-code": "2", "verdict": "", "results": ""}
    assert "no result" in summary


@pytest.mark.parametrize("command", ["", "serve", "verify 'tests", "verify tests --out elsewhere"])
def test_the_action_refuses_a_command_that_it_cannot_report_on(tmp_path, runner_temp, command, capfd):
    outputs, _ = run_step(tmp_path, runner_temp, command=command)

    assert outputs == {"exit-code": "2"}
    assert "::error::The input `command` can't be used." in capfd.readouterr().out


def test_the_gitlab_jobs_share_the_tests_and_the_one_with_a_hollow_test_fails(tmp_path):
    job = yaml.safe_load(GITLAB)["tests"]
    base = commit(tmp_path, PROJECT | EMPTY_BASELINE)
    commit(tmp_path, {"tests/test_new.py": HOLLOW})
    codes = {}

    for index in range(1, job["parallel"] + 1):
        variables = {
            "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}",
            "CI_NODE_INDEX": str(index),
            "CI_NODE_TOTAL": str(job["parallel"]),
            "CI_MERGE_REQUEST_DIFF_BASE_SHA": base,
        }
        script = ["bash", "-ec", "\n".join(job["script"])]
        done = subprocess.run(script, cwd=tmp_path, env=os.environ | variables)
        assert (tmp_path / job["artifacts"]["reports"]["junit"]).exists()
        (test,) = report_in(tmp_path / "out")["tests"]
        codes[test["node_id"].partition("::")[2]] = done.returncode

    assert codes == {"test_new": 1, "test_sound": 0, "test_hollow": 0}

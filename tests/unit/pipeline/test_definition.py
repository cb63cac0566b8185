"""moto accepts a dangling Next, and takes Default on a missing variable, where AWS fails."""

import json
import re

import pytest

from qagpt.state import RunState
from qagpt_lambdas.catalogue import MODULES, STAGES, definition_path

TEXT = definition_path().read_text(encoding="utf-8")
MACHINE = json.loads(TEXT)
STATES = MACHINE["States"]
TASKS = {name: state for name, state in STATES.items() if state["Type"] == "Task"}


def successors(state):
    branches = [state, *state.get("Choices", []), *state.get("Catch", [])]
    return {branch[key] for branch in branches for key in ("Next", "Default") if key in branch}


def reachable(start, without=()):
    seen, ahead = set(), [start]
    while ahead:
        name = ahead.pop()
        if name not in seen and name not in without:
            seen.add(name)
            ahead += successors(STATES[name])
    return seen


def test_every_state_is_reachable_and_every_transition_leads_to_one():
    assert reachable(MACHINE["StartAt"]) == set(STATES)


def test_every_path_that_the_machine_reads_is_always_in_the_state():
    state = RunState(run_id="r", execution="r").model_dump(mode="json")
    state["jobs"] = STATES["RunShards"]["ItemSelector"]["jobs"]
    paths = re.findall(r'"(?:Variable|\w+(?<!Output)(?<!Result)Path)": "\$\.([\w.]+)"', TEXT)
    assert len(paths) > 40
    for path in paths:
        value = state
        for key in path.split("."):
            assert key in value, path
            value = value[key]


def test_it_calls_the_twelve_stages_and_only_functions_that_exist():
    called = set(re.findall(r"\$\{(\w+)\}", TEXT))
    assert len(STAGES) == 12
    assert set(STAGES) <= called <= set(MODULES)


@pytest.mark.parametrize("gate", ["SpecGate", "StrategyGate", "TestCasesGate", "CodePlanGate", "CodeGate"])
def test_no_path_from_a_new_run_reaches_the_tests_around_a_gate(gate):
    assert STATES[gate]["Resource"].endswith(".waitForTaskToken")
    assert "Execute" not in reachable("Clarify", without={gate, "ResumeAt"})


@pytest.mark.parametrize("name", TASKS)
def test_each_task_retries_with_backoff_and_jitter_and_is_caught(name):
    retry, _throttles = TASKS[name]["Retry"]
    assert "TransientError" in retry["ErrorEquals"]
    assert retry["BackoffRate"] > 1
    assert retry["JitterStrategy"] == "FULL"
    assert name == "RecordFailure" or TASKS[name]["Catch"][-1]["ErrorEquals"] == ["States.ALL"]


@pytest.mark.parametrize("name", [name for name, task in TASKS.items() if "TimeoutSecondsPath" in task])
def test_a_wait_that_times_out_is_entered_again_by_way_of_another_state(name):
    timeout = TASKS[name]["Catch"][0]
    assert timeout["ErrorEquals"] == ["States.Timeout"]
    assert (STATES[timeout["Next"]]["Type"], STATES[timeout["Next"]]["Next"]) == ("Pass", name)


def test_only_a_reported_run_ends_in_success():
    assert [name for name, state in STATES.items() if state["Type"] == "Succeed"] == ["Completed"]
    assert "Completed" not in reachable("Clarify", without={"Report", "ResumeAt"})


def tasks_within(machine):
    for state in machine["States"].values():
        if state["Type"] == "Map":
            yield from tasks_within(state["ItemProcessor"])
        elif state.get("Resource", "").startswith("arn:aws:states:::lambda:"):
            yield state


@pytest.mark.parametrize("path", sorted(definition_path().parent.glob("*.asl.json")), ids=lambda p: p.name)
def test_every_task_outlasts_a_quarter_of_an_hour_of_throttling_or_waking_up(path):
    for task in tasks_within(json.loads(path.read_text(encoding="utf-8"))):
        (retry,) = (each for each in task["Retry"] if "ThrottledError" in each["ErrorEquals"])
        waking = ("CodeArtifactUserPending", "ResourceNotReady", "ResourceConflict", "TooManyRequests")
        longest = [
            min(retry["IntervalSeconds"] * retry["BackoffRate"] ** attempt, retry["MaxDelaySeconds"])
            for attempt in range(retry["MaxAttempts"])
        ]
        # Full jitter draws each wait evenly. This total is six standard deviations below the mean.
        unlucky = sum(longest) / 2 - 6 * sum(wait**2 / 12 for wait in longest) ** 0.5

        assert {f"Lambda.{name}Exception" for name in waking} <= set(retry["ErrorEquals"])
        assert unlucky >= 15 * 60

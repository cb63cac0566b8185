from qagpt.services import current_services
from qagpt.stages import execute
from qagpt.stages.handler import Event, observed, run_stage
from qagpt.stages.work import Work
from qagpt.state import RunState


# Each shard starts an instance of its own, which has no use for the code of these two steps.
def _assess(work: Work) -> RunState:
    from qagpt.stages.assess import assess

    return assess(work)


def _patch_locators(work: Work) -> RunState:
    from qagpt.stages.locator_patch import patch_locators

    return patch_locators(work)


STEPS = {"execute": execute.plan, "assess": _assess, "patch_locators": _patch_locators}


def handler(event: Event, _context: object) -> Event:
    """Stage 12: run the approved tests, heal their locators and prove that they can fail."""
    if event["action"] in STEPS:
        return run_stage(event["action"], STEPS[event["action"]], event["state"])
    services, state = current_services(), RunState.model_validate(event["state"])
    with observed(services, "run_shard", state.run_id, state.limits.machine_version):
        work = Work(services, services.runs.update(state), state)
        return {"done": execute.run_shard(work, event["shard"], event.get("jobs", {}).get("done", 0))}

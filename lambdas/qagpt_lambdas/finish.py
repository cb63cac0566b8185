from qagpt.nightly.ending import run_ended
from qagpt.services import current_services
from qagpt.stages.finish import execution_ended, finish
from qagpt.stages.handler import Event, observed
from qagpt.state import RunState
from qagpt.store.records import Status


def handler(event: Event, _context: object) -> Event:
    """Record how a run ended: as the machine says, or as EventBridge does when the machine could not."""
    services = current_services()
    if "detail" in event:
        if run := execution_ended(services, event["detail"]):
            run_ended(services, run)
        return {}
    state, status = event["state"], Status(event["status"])
    with observed(services, "finish", state["run_id"], RunState.model_validate(state).limits.machine_version):
        if run := finish(services, state["run_id"], state["execution"], status, state.get("error", {})):
            run_ended(services, run)
    return {"run_id": state["run_id"], "status": event["status"]}

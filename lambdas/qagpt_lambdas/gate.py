from qagpt.documents.kinds import Kind
from qagpt.review.gate import enter_gate
from qagpt.services import current_services
from qagpt.stages.handler import Event, observed
from qagpt.state import RunState
from qagpt.store.records import QUESTIONS


def handler(event: Event, _context: object) -> Event:
    """Open a gate or the questions, remind its reviewers, or expire it."""
    services, name = current_services(), event["gate"]
    state = RunState.model_validate(event["state"]).but(resume_at=f"gate_{name}")
    with observed(services, state.resume_at, state.run_id, state.limits.machine_version):
        enter_gate(services, QUESTIONS if name == QUESTIONS else Kind(name), state, event["task_token"])
    return {}

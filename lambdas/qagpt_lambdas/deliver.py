from qagpt.services import current_services
from qagpt.stages.comment import update_comment
from qagpt.stages.deliver import deliver
from qagpt.stages.handler import Event, run_stage
from qagpt.stages.work import Work
from qagpt.state import RunState


def handler(event: Event, _context: object) -> Event:
    """Propose the approved tests, and tell the ticket. Other functions call it for the comment alone."""
    if "comment" in event:
        update_comment(current_services(), event["comment"])
        return {}
    return run_stage("deliver", _deliver, event)


def _deliver(work: Work) -> RunState:
    if not work.run.is_patch:
        return deliver(work)
    from qagpt.nightly.patch_delivery import deliver_patch

    return deliver_patch(work)

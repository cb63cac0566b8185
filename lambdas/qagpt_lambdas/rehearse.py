from qagpt.stages.handler import stage_handler
from qagpt.stages.rehearse import rehearse
from qagpt.stages.work import Work
from qagpt.state import RunState


@stage_handler("rehearse")
def handler(work: Work) -> RunState:
    """One turn of the walk through the application, which finds the locators for the approved scenarios."""
    return rehearse(work)

"""A TestRail case as a ticket, whichever of its three templates it was written in."""

from pydantic import BaseModel

from qagpt.case_ids import TESTRAIL_KEY
from qagpt.trackers.manual_cases import ManualStep, as_prose, details_of, ticket_text
from qagpt.trackers.payloads import shaped


class _Step(BaseModel):
    content: str | None = None
    expected: str | None = None


class _Case(BaseModel):
    id: int
    title: str
    refs: str | None = None
    custom_preconds: str | None = None
    custom_steps: str | None = None
    custom_expected: str | None = None
    custom_steps_separated: list[_Step] | None = None
    custom_mission: str | None = None
    custom_goals: str | None = None


def ticket_of_case(data: object) -> tuple[str, str]:
    """Its key and its Markdown. The case is the ticket's one criterion."""
    case = shaped(_Case, data)
    key = f"{TESTRAIL_KEY}-{case.id}"
    background = {
        "References": case.refs or "",
        "Preconditions": case.custom_preconds or "",
        "Mission": case.custom_mission or "",
    }
    written = case.custom_steps_separated or [_Step(content=case.custom_steps, expected=case.custom_expected)]
    steps = [ManualStep(step.content or "", step.expected or "") for step in written]
    details = details_of(steps) or as_prose(case.custom_goals or "")
    return key, ticket_text(f"{key} {case.title}", background, [(case.title, details)])

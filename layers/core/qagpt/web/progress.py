"""Where a run has got to, in a reviewer's words."""

from dataclasses import dataclass
from typing import Literal

from qagpt.documents.kinds import Kind
from qagpt.store.records import ACTIVE, Run, Status

STEPS = ["Q&A", "Spec", "Strategy", "Test cases", "Code plan", "Code", "Done"]
VERBS = {"write": "Writing", "judge": "Judging", "gate": "Review of"}
# By stage: the index of its step, and what goes on there.
STAGES = {
    "clarify": (0, "Reading the ticket"),
    "gate_questions": (0, "Questions about the ticket"),
    **{
        f"{prefix}_{kind}": (number, f"{verb} the {kind.label}")
        for number, kind in enumerate(Kind, 1)
        for prefix, verb in VERBS.items()
    },
    "rehearse": (4, "Walking through the application"),
    "patch_locators": (5, "Patching healed locators"),
    "report": (6, "Writing the report"),
    "deliver": (6, "Delivering the result"),
}
EXECUTING = (6, "Running the tests")


@dataclass(frozen=True)
class Step:
    label: str
    state: Literal["done", "current", "stopped", "ahead"]


def steps(run: Run) -> list[Step]:
    reached = len(STEPS) if run.status == Status.COMPLETED else STAGES.get(run.stage, EXECUTING)[0]
    here: Literal["current", "stopped"] = "current" if run.status in ACTIVE else "stopped"
    return [
        Step(label, "done" if index < reached else here if index == reached else "ahead")
        for index, label in enumerate(STEPS)
    ]


def activity(run: Run) -> str:
    return STAGES.get(run.stage, EXECUTING)[1]

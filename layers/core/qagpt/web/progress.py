"""Where a run has got to, in a reviewer's words."""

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


def steps(run: Run) -> dict[str, str]:
    """By its label, whether each is done, current, stopped or ahead."""
    reached = len(STEPS) if run.status == Status.COMPLETED else STAGES.get(run.stage, EXECUTING)[0]
    here = "current" if run.status in ACTIVE else "stopped"
    return {
        label: "done" if index < reached else here if index == reached else "ahead"
        for index, label in enumerate(STEPS)
    }


def activity(run: Run) -> str:
    return STAGES.get(run.stage, EXECUTING)[1]

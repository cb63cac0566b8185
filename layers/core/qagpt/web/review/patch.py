"""What a patch to approved tests is for, and what hangs on the decision."""

from dataclasses import dataclass

from qagpt.results import CaseResult, Heal
from qagpt.review.invitation import PATCHES
from qagpt.stages.mending import has_defect, surviving_faults
from qagpt.stages.work import Work
from qagpt.state import Mending

SHOWN = 20
IF_REJECTED = {
    "locators": "The affected tests then fail, here and in each rerun, with your name and reason.",
    "defect": "The broken ones then stay broken, and the run fails.",
    "survivors": "They then stay unproven, and the run is incomplete at best.",
}


@dataclass(frozen=True)
class Patch:
    mending: Mending
    purpose: str
    if_rejected: str
    tests: list[CaseResult]

    @property
    def heals(self) -> list[tuple[Heal, list[CaseResult]]]:
        """Each choice once, with the tests that rest on it. The least sure comes first."""
        grouped: dict[tuple[str, str], tuple[Heal, list[CaseResult]]] = {}
        for test in self.tests:
            for heal in test.heals:
                grouped.setdefault((heal.old_locator, heal.new_locator), (heal, []))[1].append(test)
        return sorted(grouped.values(), key=lambda each: each[0].confidence)[:SHOWN]


def patch_at(work: Work, mending: Mending) -> Patch:
    report = work.objects.report.find()
    tests = [test for test in (report.tests if report else []) if _is_affected(test, mending)]
    return Patch(mending, PATCHES[mending], IF_REJECTED[mending], tests)


def _is_affected(test: CaseResult, mending: Mending) -> bool:
    if mending == "locators":
        return bool(test.heals)
    return has_defect(test) if mending == "defect" else bool(surviving_faults(test))

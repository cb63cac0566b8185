"""What a model is told when approved tests need mending."""

from qagpt.results import CaseResult
from qagpt.stages.work import Work

UNCHANGED = "Leave every other line as it is. Weaken no assertion, change no expected value and add no skip."
FROM_THE_PAGE = (
    "Take roles and names from these pages, and no expected value. "
    "If a page shows that the application doesn't do what the scenario says, leave that test as it is."
)
LOG_CHARS = 3000
MOST_PAGES = 3


def has_defect(test: CaseResult) -> bool:
    """A locator that has never found its element has not drifted. It was wrong from the start."""
    rca = test.rca if test.verdict in ("fail", "error") else None
    return rca is not None and (rca.cause == "test_defect" or bool(rca.evidence.page))


def needs_repair(test: CaseResult, work: Work) -> bool:
    """What a contradicted test looks for is not there, and no locator would change that."""
    is_contradicted = any((w.case, w.outcome) == (test.tc_id, "contradicted") for w in work.rehearsal.walks)
    return has_defect(test) and not (is_contradicted and test.rca and test.rca.cause != "test_defect")


def surviving_faults(test: CaseResult) -> list[str]:
    if test.proof != "unproven":
        return []
    return [fault.description for fault in test.faults if fault.outcome == "survived"]


def mending_notes(work: Work) -> str:
    if work.state.mending is None:
        return ""
    tests = work.objects.report.get().tests
    if work.state.mending == "defect":
        headline = "These tests were run, and broke through a defect of their own. Repair them."
        broken = [(t.node_id, t.rca) for t in tests if t.rca and needs_repair(t, work)]
        notes = [f"{name}: {rca.notes}\n{rca.evidence.log[-LOG_CHARS:]}" for name, rca in broken]
        pages = {rca.evidence.page: name for name, rca in broken if rca.evidence.page}
        notes += [f"The page where {name} failed:\n{page}" for page, name in [*pages.items()][:MOST_PAGES]]
        notes += [FROM_THE_PAGE] if pages else []
    else:
        headline = "These tests survived these injected faults. Strengthen them from their scenarios."
        notes = [f"{t.node_id}: {'; '.join(surviving_faults(t))}" for t in tests if surviving_faults(t)]
    return "\n".join([f"{headline} {UNCHANGED}", *(f"- {note}" for note in notes)])

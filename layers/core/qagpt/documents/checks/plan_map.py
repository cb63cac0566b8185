"""Each automated scenario has a place in a new file that pytest collects."""

from collections.abc import Iterator

from qagpt.documents.checks.rule import Basis, Rule
from qagpt.documents.code import is_test_file
from qagpt.documents.features import Scenario
from qagpt.documents.findings import Finding
from qagpt.documents.plan import Placement, Plan
from qagpt.documents.sections import line_of

UNMAPPED = Rule("unmapped-scenario", "error", "Add a row for it to the Scenario Map: Case | File | Test.")
MISPLACED = Rule(
    "misplaced-scenario",
    "error",
    "Give the case a test_ function of its own, in a [NEW] file named test_*.py.",
)
DANGLING = Rule("dangling-id", "error", "Correct the id, or remove the row.")


def check(plan: Plan, basis: Basis) -> Iterator[Finding]:
    placed = [placement for placement in plan.placements if placement.file]
    new_files = set(plan.new_files)
    taken: dict[tuple[str, str], Placement] = {}
    for each in placed:
        if each.file not in new_files:
            yield MISPLACED.at(plan.file, each.line, f"{each.file} is not a [NEW] file under File Structure.")
        elif not is_test_file(each.file):
            yield MISPLACED.at(plan.file, each.line, f"pytest would not collect {each.file}.")
        elif not each.test:
            yield MISPLACED.at(plan.file, each.line, f"{each.case} has no test function.")
        elif (first := taken.setdefault((each.file, each.test), each)).case != each.case:
            yield MISPLACED.at(plan.file, each.line, f"{each.test} is already the test of {first.case}.")
    if basis.scenarios is not None:
        yield from _against_scenarios(plan, placed, basis.scenarios)
    elif not placed:
        yield UNMAPPED.at(
            plan.file, line_of(plan.sections, "Scenario Map"), "No scenario is mapped to a test."
        )


def _against_scenarios(plan: Plan, placed: list[Placement], scenarios: list[Scenario]) -> Iterator[Finding]:
    by_case = {scenario.tc_id: scenario for scenario in scenarios if scenario.tc_id}
    for each in placed:
        if each.case not in by_case:
            yield DANGLING.at(plan.file, each.line, f"There is no scenario for {each.case}.")
        elif not by_case[each.case].is_automated:
            yield DANGLING.at(
                plan.file, each.line, f"{each.case} is tagged @not_automated, so it has no test."
            )
    mapped = {placement.case for placement in placed}
    for case, scenario in by_case.items():
        if scenario.is_automated and case not in mapped:
            yield UNMAPPED.at(
                plan.file, line_of(plan.sections, "Scenario Map"), f"{case} is not mapped to a test."
            )

"""Which column of a table holds what, by our own headings and by those of TestRail, Xray and Zephyr."""

import re
from dataclasses import dataclass
from functools import cached_property

from qagpt.errors import InputError

_SCRIPT = "testscriptstepbystep"
# The headings for each part, in lower case and without spaces or signs. The first that is there is taken.
HEADINGS = {
    "REQ_ID": (
        *("reqid", "id", "caseid", "testcaseid", "tcid", "testid"),
        *("key", "issuekey", "testkey", "testcasekey", "issueid"),
    ),
    "TITLE": ("title", "testsummary", "summary", "name", "testname", "testcasename", "testcase"),
    "REFERENCES": ("references", "coverageissues"),
    "URL": ("url",),
    "NUMBER": ("stepno", "stepnumber", "stepnr", "stepindex", "steporder", "orderid"),
    "STEPS": ("steps", "teststeps", "testscriptplaintext", "action", "stepaction", "teststep", "step"),
    "DATA": ("data", "testdata", "stepdata", f"{_SCRIPT}testdata"),
    "EXPECTED": ("expected", "expectedresult", "expectedresults", "stepexpected", "stepresult"),
    # An export may have these as well as the two above, which then hold the same again or nothing.
    "EACH_STEP": ("stepsstep", f"{_SCRIPT}step"),
    "EACH_EXPECTED": ("stepsexpectedresult", f"{_SCRIPT}expectedresult"),
    # All of a case's steps as JSON, from Xray by way of Jira's export.
    "STEP_LIST": ("customfieldmanualteststeps", "manualteststeps"),
}
# A suite only looks for flows in the preconditions. A case that becomes a ticket takes them along.
NOTES = {
    "Objective": ("objective", "description", "testdescription", "testcasedescription", "testscenario"),
    "Preconditions": ("preconditions", "precondition", "prerequisites", "prerequisite"),
    "Mission": ("mission",),
    "Goals": ("goals",),
    "Scenario": ("testscriptbdd", "gherkindefinition", "customfieldcucumberscenario", "scenario"),
}
_OURS = {"reqid": "REQ_ID", "url": "URL", "steps": "STEPS", "expected": "EXPECTED"}
_LONGEST_HEADING = 20
_LIKE_URL = ("page", "path", "address", "link", "starturl", "pageurl")


@dataclass(frozen=True)
class Columns:
    headings: list[str]
    # The index of each part that the table has.
    places: dict[str, int]

    @property
    def has_requirement_ids(self) -> bool:
        """Several cases may share one. Any other id is a case's own."""
        return "reqid" in self.headings

    @cached_property
    def notes(self) -> dict[str, int]:
        found = {label: [name for name in names if name in self.headings] for label, names in NOTES.items()}
        return {label: self.headings.index(names[0]) for label, names in found.items() if names}

    @property
    def missing(self) -> list[str]:
        has = set(self.places)
        has |= {"STEPS", "EXPECTED"} if "STEP_LIST" in has or {"EACH_STEP", "EACH_EXPECTED"} <= has else set()
        has |= {"REQ_ID"} if "TITLE" in has else set()
        # Cases may start at the base URL, but not where a column seems to say otherwise.
        has |= set() if set(_LIKE_URL) & set(self.headings) else {"URL"}
        return [name for name in _OURS.values() if name not in has]

    @property
    def is_nearly_header(self) -> bool:
        """Tells a sheet of cases that has a heading such as "What is expected" from a sheet of notes."""
        short = [heading for heading in self.headings if len(heading) <= _LONGEST_HEADING]
        alike = {next((key for key in _OURS if key.rstrip("s") in heading), "") for heading in short} - {""}
        return len(alike) >= len(_OURS) - 1 or {"steps", "expected"} <= alike

    def refuse_if_incomplete(self, file: str) -> None:
        if self.missing:
            remedy = f"Start the table with a row of {', '.join(_OURS.values())}."
            raise InputError(f"the table has no column named {' or '.join(self.missing)}.", remedy, file=file)

    def refuse_repeats(self, file: str, line: int) -> None:
        # TestRail has two columns named Steps, one for each of its templates.
        for key, name in _OURS.items() if "EACH_STEP" not in self.places else ():
            if self.headings.count(key) > 1:
                raise InputError(f"two columns are named {name}.", "Keep one.", file=file, line=line)


def columns_in(cells: list[str]) -> Columns:
    headings = headings_of(cells)
    first = {heading: index for index, heading in reversed(list(enumerate(headings)))}
    found = {part: [first[name] for name in names if name in first] for part, names in HEADINGS.items()}
    places = {part: indexes[0] for part, indexes in found.items() if indexes}
    if "step" in first and places["STEPS"] != first["step"]:
        places.setdefault("NUMBER", first["step"])
    # Beside other steps than Xray's and Zephyr's, such a column says whether the case passed.
    for steps, result in (("action", "result"), ("teststep", "testresult")):
        if steps in first and result in first:
            places.setdefault("EXPECTED", first[result])
    return Columns(headings, places)


def headings_of(cells: list[str]) -> list[str]:
    return [re.sub(r"[\W_]", "", cell[:200].lower()) for cell in cells]

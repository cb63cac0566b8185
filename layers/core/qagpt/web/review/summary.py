"""What a gate's summary shows: each criterion beside what checks it, a patch's purpose, and the rehearsal."""

from dataclasses import dataclass
from functools import cached_property

from qagpt.documents.checking import Case, assertions_in, cases_of
from qagpt.documents.kinds import Kind
from qagpt.documents.parsing import Documents
from qagpt.documents.spec import Requirement
from qagpt.notation.variables import UNIQUE
from qagpt.rehearsal.walks import Album, Walk
from qagpt.results import CaseResult, Heal, RequirementCoverage
from qagpt.review.invitation import PATCHES
from qagpt.stages.coverage import as_written
from qagpt.stages.mending import has_defect, surviving_faults
from qagpt.stages.work import Work
from qagpt.state import Mending
from qagpt.web.reading import Reading

SHOWN_CRITERIA = 60
SHOWN_HEALS = 20
IF_REJECTED = {
    "locators": "The affected tests then fail, here and in each rerun, with your name and reason.",
    "defect": "The broken ones then stay broken, and the run fails.",
    "survivors": "They then stay unproven, and the run is incomplete at best.",
}

# The page opens on a phone.
PICTURES_BYTES = 2_000_000


@dataclass(frozen=True)
class CriterionRow:
    requirement: Requirement
    coverage: RequirementCoverage
    cases: list[Case]

    @property
    def examples(self) -> list[str]:
        return [block.text.rstrip() for block in self.requirement.blocks if block.is_example]


@dataclass(frozen=True)
class Draft:
    """The document under review."""

    reading: Reading
    kind: Kind

    @property
    def work(self) -> Work:
        return self.reading.work

    @cached_property
    def documents(self) -> Documents:
        """This one, and those that were approved before it."""
        return Documents(self.work.approved_before(self.kind) | {self.kind: self.reading.files})

    @cached_property
    def coverage(self) -> list[RequirementCoverage]:
        return as_written(self.work, self.documents)

    @cached_property
    def criteria(self) -> list[CriterionRow]:
        """In the spec's order. Past the limit, the concerns still name every gap."""
        pairs = zip(cases_of(self.documents), self.coverage, strict=True)
        return [CriterionRow(each, coverage, cases) for (each, cases), coverage in pairs][:SHOWN_CRITERIA]

    def assertions(self, case: Case) -> list[str]:
        code = self.documents.code
        return [text for test in case.tests for text in assertions_in(test, code)] if code else []


@dataclass(frozen=True)
class Patch:
    """What a patch to approved tests is for, and what hangs on the decision."""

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
        return sorted(grouped.values(), key=lambda each: each[0].confidence)[:SHOWN_HEALS]


def patch_at(work: Work, mending: Mending) -> Patch:
    report = work.objects.report.find()
    tests = [test for test in (report.tests if report else []) if _is_affected(test, mending)]
    return Patch(mending, PATCHES[mending], IF_REJECTED[mending], tests)


@dataclass(frozen=True)
class ShownWalk:
    walk: Walk
    # Each with the step that it follows.
    pictures: list[tuple[str, str]]
    is_open: bool

    @property
    def is_reached(self) -> bool:
        return self.walk.outcome in ("reached", "contradicted")

    @property
    def left_behind(self) -> list[str]:
        return [leftover.values[UNIQUE] for leftover in self.walk.leftovers]


def walks_at(work: Work) -> list[ShownWalk]:
    """Those that need a look come first."""
    walks = sorted(work.rehearsal.walks, key=lambda walk: walk.outcome in ("reached", "skipped"))
    if not walks:
        return []
    album = work.objects.rehearsal_pictures(work.state.approved[Kind.TEST_CASES]).find() or Album()
    shown, room = [], PICTURES_BYTES
    for walk in walks:
        steps = walk.play.steps if walk.play else []
        taken = [each for each in album.pictures.get(walk.case, []) if each.step < len(steps)]
        room -= sum(len(each.jpeg_base64) for each in taken)
        pictures = [(steps[each.step].line, each.jpeg_base64) for each in taken if room > 0]
        shown.append(ShownWalk(walk, pictures, is_open=walk is walks[0]))
    return shown


def _is_affected(test: CaseResult, mending: Mending) -> bool:
    if mending == "locators":
        return bool(test.heals)
    return has_defect(test) if mending == "defect" else bool(surviving_faults(test))

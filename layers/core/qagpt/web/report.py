"""report.html: one file that needs no server, no network and no script."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import accumulate
from typing import get_args

from qagpt.coverage import STANDINGS, Standing, covered_by, has_run, in_reading_order, standing
from qagpt.documents.trace import TraceRow
from qagpt.limits import MB
from qagpt.results import CaseResult, Proof, Report, RequirementCoverage, TestVerdict
from qagpt.web.templating import render
from qagpt.web.text.diff import read_patch

GRAVEST_FIRST: list[TestVerdict] = ["fail", "error", "flaky", "not_run", "not_automated", "healed", "pass"]
WORST_FIRST: list[Standing] = ["failed", "none", "partial", "not_proven", "proven"]
# These keep the report of a very large suite small enough to open, and to serve from Lambda.
DETAILED_TESTS = 300
SCREENSHOT_CHARS = 2 * MB

# With its place in the report's list of tests, which is also its anchor.
Numbered = tuple[int, CaseResult]


@dataclass(frozen=True)
class Group:
    """A requirement and its tests. The tests that name no requirement are a group too."""

    requirement: RequirementCoverage | None
    tests: list[Numbered]

    @property
    def standing(self) -> Standing | None:
        return standing(self.requirement, [test for _, test in self.tests]) if self.requirement else None


def render_report(report: Report, trace_rows: Sequence[TraceRow] = (), patch: str = "") -> str:
    tests = list(enumerate(sorted(report.tests, key=_gravity), 1))
    verdicts, proofs = Counter(test.verdict for _, test in tests), Counter(test.proof for _, test in tests)
    matrix = _matrix(report.requirements or _requirements(report, trace_rows), tests)
    return render(
        "report/report.html",
        report=report,
        tests=tests,
        ran=sum(map(has_run, report.tests)),
        detailed=DETAILED_TESTS,
        pictured=_pictured(tests),
        verdicts={verdict: verdicts[verdict] for verdict in reversed(GRAVEST_FIRST) if verdicts[verdict]},
        proofs={proof: proofs[proof] for proof in get_args(Proof)},
        matrix=matrix,
        standings={each: [group for group in matrix if group.standing == each] for each in STANDINGS},
        standing_words=STANDINGS,
        worst_first=WORST_FIRST,
        scenarios={row.case: row.scenario for row in trace_rows},
        patch=read_patch(patch),
    )


def _gravity(test: CaseResult) -> tuple[int, bool]:
    return GRAVEST_FIRST.index(test.verdict), not test.lacks_proof


def _pictured(tests: list[Numbered]) -> int:
    """How many of the first tests have room for their pictures."""
    return sum(total <= SCREENSHOT_CHARS for total in accumulate(_picture_chars(test) for _, test in tests))


def _picture_chars(test: CaseResult) -> int:
    of_heals = sum(len(heal.before_jpeg_base64 + heal.after_jpeg_base64) for heal in test.heals)
    return of_heals + (len(test.rca.evidence.screenshot_jpeg_base64) if test.rca else 0)


def _requirements(report: Report, trace_rows: Sequence[TraceRow]) -> list[RequirementCoverage]:
    """For a report that was stored before reports listed them."""
    texts = {row.requirement: row.text for row in trace_rows if row.requirement}
    written = [RequirementCoverage(id=name, text=text, coverage="checked") for name, text in texts.items()]
    return covered_by(report.tests, written)


def _matrix(requirements: list[RequirementCoverage], tests: list[Numbered]) -> list[Group]:
    """Each test stands under the requirements that it names, whatever other test has its case's id."""
    grouped = defaultdict(list)
    for numbered in sorted(tests, key=lambda each: in_reading_order(each[1].tc_id)):
        for name in dict.fromkeys(numbered[1].requirements or [""]):
            grouped[name].append(numbered)
    groups = [Group(each, grouped[each.id]) for each in requirements]
    return groups + ([Group(None, grouped[""])] if grouped[""] else [])

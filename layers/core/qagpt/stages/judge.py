"""Stages 3, 5, 7, 9 and 11: score a document. The machine's Choice states decide what follows."""

from qagpt.acceptance.criteria import demands_of
from qagpt.authors.base import Assessment
from qagpt.documents.checks.run import check
from qagpt.documents.findings import Finding
from qagpt.documents.kinds import RUBRICS, SPEC_FILE, Kind
from qagpt.knowledge.approach import approach
from qagpt.knowledge.overlaps import Overlap, overlaps
from qagpt.observability import measure
from qagpt.stages.authoring import Meter, authoring
from qagpt.stages.briefing import brief_for
from qagpt.stages.paraphrases import meanings_of
from qagpt.stages.work import Work
from qagpt.state import RunState
from qagpt.store.objects import Evaluation

CHECKS_ALONE = "the checks alone"
CAP_WITH_ERRORS = 79
ERROR_PENALTY = 10
WARNING_PENALTY = 2
FEEDBACK_CHARS = 2000


def judge(kind: Kind, work: Work) -> RunState:
    files = work.latest(kind)
    findings = check(kind, files, work.check_context(kind))
    meter = Meter(work, work.state.versions[kind])
    with authoring(meter) as author:
        assessment = author.assess(kind, files, findings, brief_for(work, kind))
    evaluation = evaluate(kind, findings, assessment, meter.author_name)
    if kind == Kind.SPEC:
        library = work.knowledge.library
        evaluation.approach = approach(
            files[SPEC_FILE], library, assessment.proposal, evaluation.score, meanings_of(library, work)
        )
        evaluation.overlaps = _overlaps(files[SPEC_FILE], work)
    measure(work.services.wiring.environment, {"JudgeScore": evaluation.score}, document=kind)
    return record(kind, work, work.state, evaluation)


def _overlaps(spec: str, work: Work) -> list[Overlap]:
    home = work.knowledge.home
    context = work.objects.context.find() if home else None
    others = context.kept.criteria(without=home.name) if home and context else {}
    return list(overlaps(demands_of(spec), others)) if others else []


def evaluate(kind: Kind, checked: list[Finding], assessment: Assessment, judge_name: str) -> Evaluation:
    findings = list(dict.fromkeys([*checked, *assessment.findings]))
    errors = sum(finding.blocks for finding in findings)
    points = {
        criterion: max(0, min(most, assessment.points.get(criterion, 0)))
        for criterion, most in RUBRICS[kind].items()
        if assessment.points
    }
    by_checks = max(0, 100 - ERROR_PENALTY * errors - WARNING_PENALTY * (len(findings) - errors))
    total = sum(points.values()) if points else by_checks
    return Evaluation(
        score=min(total, CAP_WITH_ERRORS) if errors else total,
        points=points,
        judge=judge_name if points else CHECKS_ALONE,
        findings=findings,
        feedback=assessment.feedback,
        recommendations=assessment.recommendations,
        question=assessment.question,
    )


def record(kind: Kind, work: Work, state: RunState, evaluation: Evaluation) -> RunState:
    number = state.versions[kind]
    work.objects.evaluation(kind, number).put(evaluation)
    feedback = evaluation.feedback[:FEEDBACK_CHARS]
    work.services.documents.annotate(state.run_id, kind, number, score=evaluation.score, feedback=feedback)
    return state.but(
        score=evaluation.score,
        critical=any(finding.severity == "critical" for finding in evaluation.findings),
        errors=any(finding.blocks for finding in evaluation.findings),
        result=None,
    )

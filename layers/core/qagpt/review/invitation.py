"""The mail that asks for a decision."""

from qagpt.documents.kinds import Kind
from qagpt.mail import Mail, one_line
from qagpt.stages.work import Work
from qagpt.store.records import QUESTIONS, Gate

TOP_FINDINGS = 3
TOP_OVERLAPS = 5
LINE_CHARS = 300
SEVERITIES = ["critical", "error", "warning"]
RESULTS = {"PASS": "passed", "NEEDS_HUMAN": "needs your judgement"}
PATCHES = {
    "defect": "A test broke through a defect of its own. This is the proposed repair.",
    "locators": "Some locators had to be healed. This is the patch.",
    "survivors": "Some tests passed although a fault was injected. These are the stronger tests.",
}


def details_of(work: Work, gate: Gate) -> list[str]:
    """What is asked, or what the judge found."""
    details = _questions(work, gate) if gate.name == QUESTIONS else _judgement(work, gate, gate.name)
    if gate.deferred_by:
        details += ["", f"Deferred by {gate.deferred_by}: {one_line(gate.deferral_note, LINE_CHARS)}"]
    return details


def invitation(work: Work, gate: Gate, reviewer: str, link: str, is_reminder: bool) -> Mail:
    if gate.name == QUESTIONS:
        wanted = "Answer questions"
    else:
        wanted = f"Review the {'patch' if gate.mending else gate.name.label}"
    lines = [
        f"Ticket: {one_line(work.run.title, LINE_CHARS)} ({work.run.req_id})",
        *details_of(work, gate),
        "",
        f"{wanted}:",
        link,
        "",
        f"The link is yours alone, and works until someone decides or until {gate.expires_at:%Y-%m-%d}.",
        "Opening it changes nothing.",
    ]
    subject = f"{'Reminder: ' if is_reminder else ''}{wanted}: {work.run.title}"
    return Mail(reviewer, subject, "\n".join(lines), gate.run_id, gate.number)


def _questions(work: Work, gate: Gate) -> list[str]:
    analysis = work.objects.analysis(gate.version).get()
    threshold = work.state.limits.confidence_threshold
    return [
        f"Gate: questions (batch {gate.version})",
        f"Confidence: {analysis.confidence:.0%}, and {threshold:.0%} is needed to go on",
        "",
        *(f"- {one_line(question.text, 2 * LINE_CHARS)}" for question in analysis.questions),
    ]


def _judgement(work: Work, gate: Gate, kind: Kind) -> list[str]:
    evaluation = work.objects.evaluation(kind, gate.version).get()
    result = RESULTS[work.state.result or "NEEDS_HUMAN"]
    lines = [
        f"Gate: {kind.label} (version {gate.version})",
        f"Score: {evaluation.score}/100 from {evaluation.judge}, {result}",
    ]
    if gate.mending:
        lines += ["", PATCHES[gate.mending]]
    if evaluation.question:
        lines += ["", f"The judge asks: {one_line(evaluation.question, 2 * LINE_CHARS)}"]
    if evaluation.overlaps:
        lines += ["", "Beside other tickets:"]
        lines += [f"- {one_line(str(each), LINE_CHARS)}" for each in evaluation.overlaps[:TOP_OVERLAPS]]
    if evaluation.findings:
        ranked = sorted(evaluation.findings, key=lambda finding: SEVERITIES.index(finding.severity))
        top = ranked[:TOP_FINDINGS]
        lines += ["", f"Findings ({len(top)} of {len(evaluation.findings)}):"]
        lines += [f"- {one_line(str(finding), LINE_CHARS)}" for finding in top]
    return lines

"""From what was recorded of each test to its result."""

import re
from functools import cache
from typing import Any

from qagpt.documents.code import CodeTest
from qagpt.execution.causes import root_cause
from qagpt.execution.facts import Facts
from qagpt.execution.inventory import tests_in
from qagpt.execution.job import Job
from qagpt.execution.records import STOPPED, Record, Records
from qagpt.execution.steps import readable_fault, steps_of
from qagpt.execution.workspace import Workspace
from qagpt.results import CaseResult, Heal, RootCause
from qagpt.runtime.messages import ROW_SLICE, UNCHANGED, Outcome, is_within

NO_ADDRESS = "There is no application to run against. Give its address with --base-url."
NO_SOURCE = "There is no code to run against. Name its repository with --repo."
# pytest-playwright adds the browser to each test's parameters.
BROWSER_PARAMETER = re.compile(r"^chromium(-|$)|-chromium$")
ESCAPED = re.compile(r"([ -\[\]-~]|\\(\\|x[0-9a-f]{2}|u[0-9a-f]{4}|U000[0-9a-f]{5}))*")
NOT_REACHED = "The job ended before this test was reached."
FLAKY = "Quarantined: it failed, and passed when it was run again."


def results_of(records: Records, selected: list[str], job: Job, workspace: Workspace) -> list[CaseResult]:
    @cache
    def written_in(file: str) -> dict[str, CodeTest]:
        text = job.files.get(file) or (workspace.read(file) if workspace.holds(file) else "")
        return {test.node_id: test for test in tests_in(file, text)}

    tests = dict(records.tests)
    for selector in selected:
        wanted = selector.partition(ROW_SLICE)[0]
        for node_id, outcome in _uncollected(wanted, records).items():
            file = node_id.partition("::")[0]
            known = [name for name in written_in(file) if is_within(name, node_id)]
            tests |= {name: Record(outcome) for name in known or [node_id] if name not in tests}
    return [
        _result(node_id, record, written_in(node_id.partition("::")[0]).get(node_id.partition("[")[0]), job)
        for node_id, record in tests.items()
    ]


def _uncollected(wanted: str, records: Records) -> dict[str, Outcome | None]:
    """The selected nodes that pytest gave no test for, with the reason where it gave one."""
    found: dict[str, Outcome | None] = {}
    for node_id, outcome in records.uncollected.items():
        if is_within(wanted, node_id):
            found[wanted] = outcome
        elif is_within(node_id, wanted):
            found[node_id] = outcome
    dealt = [*records.tests, *records.all_shares]
    heard_of = [*dealt, *records.deselected]
    if found or (any(is_within(node_id, wanted) for node_id in heard_of) and "::" not in wanted):
        return found
    if any(is_within(node_id, wanted) for node_id in dealt):
        return {}
    blocker = next((outcome for outcome in records.uncollected.values() if outcome.failure), None)
    unseen = Outcome(skipped="pytest found no such test, or the repository's configuration deselects it.")
    return {wanted: unseen if records.collected else blocker}


def _result(node_id: str, record: Record, written: CodeTest | None, job: Job) -> CaseResult:
    function, _, row = node_id.partition("[")
    outcome = record.outcome or Outcome()
    steps = steps_of(outcome)
    result = CaseResult.model_validate(
        {
            "tc_id": (written and written.tc_id) or function,
            "row_id": _row_id(row.removesuffix("]")) or None,
            "title": written.title if written else "",
            "requirements": written.requirements if written else [],
            "node_id": node_id,
            "steps": steps,
            "steps_passed": sum(step.outcome != "failed" for step in steps),
            "steps_failed": sum(step.outcome == "failed" for step in steps),
            "heals": [Heal.model_validate(heal) for heal in outcome.reported("qagpt_heal")],
            "duration_ms": outcome.duration_ms,
            **_verdict(record, outcome, job),
        }
    )
    if outcome.unsupported and result.rca:
        result.rca.notes += f" {outcome.unsupported}"
    elif outcome.unsupported:
        result.proof_note = f"{outcome.unsupported} {result.proof_note}".strip()
    return result


def _row_id(parameters: str) -> str:
    """As it was written: pytest escapes backslashes, and all that is not ASCII."""
    row = BROWSER_PARAMETER.sub("", parameters, count=1)
    if not ESCAPED.fullmatch(row):
        return row
    written = row.encode().decode("unicode_escape")
    return written if written.isprintable() else row


def _verdict(record: Record, outcome: Outcome, job: Job) -> dict[str, Any]:
    if outcome.failure:
        return _failed(Facts(outcome, outcome.failure, record.retry), job)
    if outcome.skipped:
        return {"verdict": "not_automated", "reason": outcome.skipped}
    if not outcome.called:
        return {"verdict": "not_run", "reason": NOT_REACHED}
    if record.refused_heal:
        notes = f"It passed only with a healed locator, and the heal does not stand. {record.refused_heal}"
        return {"verdict": "fail", "rca": RootCause(cause="selector_drift", confidence=0.85, notes=notes)}
    if outcome.retried:
        rca = RootCause(cause="timing_instability", confidence=0.6, notes=FLAKY)
        return {"verdict": "flaky", "reason": FLAKY, "rca": rca}
    verdict = "healed" if outcome.reported("qagpt_heal") else "pass"
    if job.prove is False:
        return {"verdict": verdict, "proof_note": "Proof was not asked for."}
    note = record.proof_note if record.proof else "The job ended before its proof did."
    return {
        "verdict": verdict,
        "proof": record.proof or "unproven",
        "proof_note": note,
        "proof_asked": outcome.may_be_repeated(job.prove) and note != UNCHANGED,
        "faults": list(map(readable_fault, record.faults)),
    }


def _failed(facts: Facts, job: Job) -> dict[str, Any]:
    if reason := _nothing_to_run_against(facts, job):
        return {"verdict": "not_run", "reason": reason, "steps": [], "steps_passed": 0, "steps_failed": 0}
    rca = root_cause(facts)
    if facts.retry and facts.retry.passed:
        flaky = {"cause": "timing_instability", "confidence": 0.8, "notes": f"{FLAKY} {rca.notes}"}
        return {"verdict": "flaky", "reason": FLAKY, "rca": rca.model_copy(update=flaky)}
    is_error = (
        facts.failure.phase != "call" or facts.raised({STOPPED}) or rca.cause in ("env_fault", "test_defect")
    )
    return {"verdict": "error" if is_error else "fail", "rca": rca}


def _nothing_to_run_against(facts: Facts, job: Job) -> str:
    target = job.target
    if not target.base_url and facts.lacks_address:
        return NO_ADDRESS
    has_target = any([target.base_url, target.api_url, target.repo, target.python, job.source_url])
    return NO_SOURCE if not has_target and facts.raised({"ModuleNotFoundError"}) else ""

"""An attempt at a case, as it is reported."""

from collections.abc import Mapping

from qagpt.browser.causes import classify
from qagpt.browser.passwords import concealed
from qagpt.browser.player import Played
from qagpt.browser.suite.attempts import Attempt
from qagpt.browser.suite.plan import Case
from qagpt.codegen.pages import Found
from qagpt.notation.steps import StepLine
from qagpt.results import CaseResult, Heal, RootCause, Step, TestVerdict

NO_ASSERTION = "It has no assertion, so it shows only that its steps can be taken."


def verdict_of(attempt: Attempt) -> TestVerdict:
    if attempt.failure is None:
        return "healed" if any(map(_is_healed, attempt.played)) else "pass"
    if attempt.failure.passed_on_retry:
        return "flaky"
    return "error" if classify(attempt.failure).cause in ("env_fault", "test_defect") else "fail"


def result_of(attempt: Attempt, shown: Case, secrets: Mapping[str, str]) -> CaseResult:
    """`shown` is the case with its passwords concealed."""
    pairs = list(zip([*shown.opening, *shown.steps], attempt.played, strict=False))
    # Opening the case's URL is no step of the author's, unless it is what failed.
    own = pairs[len(shown.opening) :] or pairs
    steps = [_step(step, played, secrets) for step, played in own]
    failed = sum(step.outcome == "failed" for step in steps)
    is_unproven = attempt.failure is None and not any(step.is_assertion for step in shown.steps)
    return CaseResult(
        tc_id=shown.tc_id,
        row_id=shown.row_id,
        title=shown.title,
        requirements=[shown.req_id],
        verdict=verdict_of(attempt),
        proof="unproven" if is_unproven else "not_run",
        proof_note=NO_ASSERTION if is_unproven else "",
        steps=steps,
        steps_passed=len(steps) - failed,
        steps_failed=failed,
        heals=[_heal(step, played, secrets) for step, played in own if _is_healed(played)],
        rca=_root_cause(attempt, steps[-1].description if failed else "", {**attempt.passwords, **secrets}),
        duration_ms=attempt.duration_ms,
    )


def before_healing(played: Played) -> Found | None:
    if not (played.remembered and _is_healed(played)):
        return None
    return played.remembered.before_healing or played.remembered.found


def _is_healed(played: Played) -> bool:
    return bool(played.resolved and played.resolved.is_healed and not played.step.is_assertion)


def _locator(found: Found | None, step: StepLine) -> str:
    return "" if found is None else found.code or f'by name: "{step.target}"'


def _step(step: StepLine, played: Played, secrets: Mapping[str, str]) -> Step:
    return Step(
        description=str(step) if step.target else "the base URL | open",
        outcome="failed" if played.error else "healed" if _is_healed(played) else "passed",
        locator=concealed(_locator(played.found, step), secrets),
        duration_ms=played.duration_ms,
    )


def _heal(step: StepLine, played: Played, secrets: Mapping[str, str]) -> Heal:
    assert played.resolved
    old, new = (
        concealed(_locator(found, step), secrets) for found in (before_healing(played), played.resolved.found)
    )
    return Heal(old_locator=old, new_locator=new, confidence=played.resolved.found.confidence, line=step.line)


def _root_cause(attempt: Attempt, step: str, secrets: Mapping[str, str]) -> RootCause | None:
    if attempt.failure is None:
        return None
    message = attempt.failure.message
    if step and attempt.played:
        message = message.replace(f"`{attempt.played[-1].step}`", f"`{step}`")
    cause = classify(
        attempt.failure.model_copy(update={"step": step, "message": concealed(message, secrets)})
    )
    summary = cause.evidence.log.partition("\n")[0]
    cause.notes = concealed(cause.notes if summary in cause.notes else f"{summary} {cause.notes}", secrets)
    for lines in (cause.evidence.console_errors, cause.evidence.network_errors):
        lines[:] = [concealed(line, secrets) for line in lines]
    return cause

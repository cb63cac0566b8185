"""What a suite's run leaves behind: results, generated tests and memory."""

from collections.abc import Mapping
from dataclasses import dataclass
from urllib.parse import urljoin

from qagpt.browser.addresses import CREDENTIALS
from qagpt.browser.codegen.signing_in import SignInCode
from qagpt.browser.finder import NoElementError
from qagpt.browser.memory import Memory, Remembered
from qagpt.browser.player import Played
from qagpt.browser.suite.attempts import Attempt
from qagpt.browser.suite.generate import Run, generate
from qagpt.browser.suite.literal_passwords import secrets_of, without_secrets
from qagpt.browser.suite.plan import Suite
from qagpt.browser.suite.plan_hash import plan_hash
from qagpt.browser.suite.verdicts import before_healing, result_of
from qagpt.codegen.pages import Found
from qagpt.documents.kinds import Files
from qagpt.results import CaseResult
from qagpt.target import Target


@dataclass(frozen=True)
class SuiteOutcome:
    tests: list[CaseResult]
    # The suite's hash and `suite_meta`, once its passwords are left out: a hash would let them be guessed.
    plan_sha256: str
    meta: dict[str, object]
    # The tests with the locators of before healing, and those of its files that healing changed.
    generated: Files
    healed_files: Files
    # The NAME of each QAGPT_VAR_<NAME> that the generated tests read.
    variables: set[str]
    # The memory files that changed.
    memory: Files
    metrics: dict[str, int]
    heal_rounds: int


def outcome_of(
    suite: Suite, attempts: list[Attempt], variables: Mapping[str, str], memory: Memory, target: Target
) -> SuiteOutcome:
    played = [step for attempt in attempts for step in attempt.played]
    resolved = [step.resolved for step in played if step.resolved]
    fields: dict[str, bool] = {}
    for step in played:
        if step.resolved:
            fields[step.step.target] = fields.get(step.step.target) or step.resolved.is_password
    secrets = secrets_of(suite, variables, fields)
    shown, hidden = without_secrets(suite, secrets, fields), secrets.hidden
    tests = [result_of(attempt, case, hidden) for attempt, case in zip(attempts, shown.cases, strict=True)]
    generated, healed_files = _generate(shown, attempts, tests, target)
    for attempt in attempts:
        if attempt.failure is None:
            _remember(attempt, memory)
    metrics = {
        "selectors_resolved": len(resolved),
        "selectors_remembered": sum(bool(step.resolved and step.remembered) for step in played),
        "selectors_healed": sum(len(test.heals) for test in tests),
    }
    rounds = max(map(_heal_rounds, played), default=0)
    return SuiteOutcome(
        tests,
        plan_hash(shown, secrets.literal.keys() - secrets.given.keys()),
        shown.meta,
        generated,
        healed_files,
        shown.variables,
        memory.changed_files(),
        metrics,
        rounds,
    )


def _heal_rounds(played: Played) -> int:
    if isinstance(played.error, NoElementError) and played.error.refusal:
        return played.error.refusal.rounds
    return played.resolved.heal_rounds if played.resolved else 0


def _generate(
    shown: Suite, attempts: list[Attempt], tests: list[CaseResult], target: Target
) -> tuple[Files, Files]:
    before, after = [], []
    for case, attempt, test in zip(shown.cases, attempts, tests, strict=True):
        now = [(step.route, step.found) for step in attempt.played]
        after.append(Run(case, test.verdict, now))
        before.append(
            Run(case, "pass" if test.verdict == "healed" else test.verdict, _unhealed(attempt.played))
        )
    default_url = "" if target.base_url else _first_url(shown)
    way = target.sign_in
    needs_fixture = way and (way.steps or way.http) and any(case.sign_in for case in shown.cases)
    sign_in = SignInCode(target) if needs_fixture else None
    healed, node_ids = generate(shown, after, default_url, sign_in)
    for test in tests:
        test.node_id = node_ids[test.tc_id] + (f"[chromium-{test.row_id}]" if test.row_id else "[chromium]")
    if before == after:
        return healed, {}
    generated, _ = generate(shown, before, default_url, sign_in)
    return generated, {path: text for path, text in healed.items() if text != generated.get(path)}


def _unhealed(played: list[Played]) -> list[tuple[str, Found | None]]:
    """An assertion that followed a healed element goes back with it."""
    earlier = {step.found: before for step in played if (before := before_healing(step))}
    return [(step.route, earlier.get(step.found, step.found)) for step in played]


def _first_url(suite: Suite) -> str:
    case = suite.cases[0]
    return urljoin(CREDENTIALS.sub("", case.with_data([*case.opening, *case.steps][0].target)), "/")


def _remember(attempt: Attempt, memory: Memory) -> None:
    for step in attempt.played:
        if step.intent and step.resolved and step.resolved.fingerprint:
            found, fingerprint = step.resolved.found, step.resolved.fingerprint
            if step.remembered and step.resolved.is_healed:
                # Each heal is judged against the element that the name last found, so drifts can't add up.
                fingerprint = step.remembered.fingerprint
            entry = Remembered(
                found=found, before_healing=before_healing(step), fingerprint=fingerprint, on=memory.today
            )
            memory.learn(step.intent, entry)

"""A compiled case's result, in the suite's own terms."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace

from qagpt.codegen.cases import VERDICTS, Walk
from qagpt.codegen.suites import SuiteCode
from qagpt.execution.job import JobResult
from qagpt.notation.concealing import concealed
from qagpt.notation.steps import StepLine
from qagpt.notation.suites.plan import Case, Suite
from qagpt.results import CaseResult, Heal, RootCause, Step
from qagpt.runtime.discovery.found import Found, Reached, route_of

NO_ASSERTION = "It has no assertion, so it shows only that its steps can be taken."


@dataclass(frozen=True)
class CaseRun:
    case: Case
    ran: CaseResult
    # By the step's index, counting the one that opens the case's URL.
    reached: dict[int, Reached]
    secrets: Mapping[str, str] = field(default_factory=dict)

    @classmethod
    def all_of(cls, suite: Suite, code: SuiteCode, result: JobResult) -> list["CaseRun"]:
        ran, indexes = {test.node_id: test for test in result.tests}, code.step_indexes
        # Where pytest did not get as far as the rows, it reports their test, or its file.
        return [
            cls(
                case,
                ran.get(node_id) or ran.get(node_id.partition("[")[0]) or result.tests[0],
                {indexes[line]: step for line, step in result.reached.get(node_id, {}).items()},
            )
            for case, node_id in zip(suite.cases, code.node_ids, strict=True)
        ]

    @property
    def steps(self) -> list[StepLine]:
        return [*self.case.opening, *self.case.steps]

    @property
    def fields(self) -> Iterator[tuple[str, bool]]:
        """Each target that was reached, and whether it takes a password."""
        return ((self.steps[at].target, one.is_password) for at, one in self.reached.items())

    def walk(self, *, healed: bool) -> Walk:
        verdict = "pass" if self.ran.verdict == "healed" and not healed else self.ran.verdict
        steps = {
            at: (self._route(one.url), self._safe(one.found if healed else one.before_healing))
            for at, one in self.reached.items()
        }
        return Walk(verdict if verdict in VERDICTS else VERDICTS[0], steps)

    def result(self, node_id: str) -> CaseResult:
        case, ran = self.case, self.ran
        steps = self._shown_steps()
        failed = [step.description for step in steps if step.outcome == "failed"]
        changes = {
            **case.model_dump(include={"tc_id", "row_id", "title"}),
            "requirements": [case.req_id],
            "node_id": node_id,
            "steps": steps,
            "steps_passed": len(steps) - len(failed),
            "steps_failed": len(failed),
            "heals": self._heals(),
            "rca": ran.rca and self._root_cause(ran.rca, failed),
        }
        if ran.verdict in ("pass", "healed") and not any(step.is_assertion for step in case.steps):
            changes |= {"proof": "unproven", "proof_note": NO_ASSERTION}
        return ran.model_copy(update=changes)

    def _shown_steps(self) -> list[Step]:
        if self.ran.rca and self.ran.rca.notes.startswith("In set-up"):
            return self.ran.steps
        steps = [self._step(at, ran) for at, ran in enumerate(self.ran.steps[: len(self.steps)])]
        # Opening the case's URL is no step of the author's, unless it is what failed.
        return steps[len(self.case.opening) :] or steps

    def _step(self, at: int, ran: Step) -> Step:
        step, reached = self.steps[at], self.reached.get(at)
        is_healed = reached and reached.is_healed and not step.is_assertion and ran.outcome == "passed"
        changes = {
            "description": "the base URL | open" if step.action == "open" and not step.target else str(step),
            "locator": self._locator(reached.found, step) if reached else "",
            "outcome": "healed" if is_healed else ran.outcome,
        }
        return ran.model_copy(update=changes)

    def _heals(self) -> list[Heal]:
        healed = [(self.steps[at], one) for at, one in self.reached.items() if one.is_healed]
        actions = [(step, one) for step, one in healed if not step.is_assertion]
        return [
            heal.model_copy(
                update={
                    "old_locator": self._locator(one.before_healing, step),
                    "new_locator": self._locator(one.found, step),
                    "file": "",
                    "line": step.line,
                }
            )
            for heal, (step, one) in zip(self.ran.heals, actions, strict=False)
        ] or self.ran.heals

    def _root_cause(self, rca: RootCause, failed: list[str]) -> RootCause:
        rca = rca.model_copy(deep=True)
        evidence = rca.evidence
        evidence.step = failed[0] if failed else evidence.step
        if failed and self.steps[min(len(self.ran.steps), len(self.steps)) - 1].is_assertion:
            said = f"`{failed[0]}` did not hold."
            # These would spell out what was typed, in a way that no masking could recognise.
            is_spelled_out = "| expect_populated |" in said
            rca.notes, evidence.log = (
                (said, said) if is_spelled_out else (f"{said} {rca.notes}", evidence.log)
            )
        elif failed and failed[0] not in rca.notes:
            rca.notes = f"At `{failed[0]}`: {rca.notes}"
        rca.notes, evidence.log = (concealed(text, self.secrets) for text in (rca.notes, evidence.log))
        for lines in (evidence.console_errors, evidence.network_errors):
            lines[:] = [concealed(line, self.secrets) for line in lines]
        return rca

    def _locator(self, found: Found, step: StepLine) -> str:
        return self._safe(found).code or f'by name: "{step.target}"'

    def _safe(self, found: Found) -> Found:
        return found if concealed(found.code, self.secrets) == found.code else replace(found, code="")

    def _route(self, url: str) -> str:
        """A value in the address names a record, unless the steps wrote that part themselves."""
        written = {part for step in self.steps if step.action == "open" for part in step.target.split("/")}
        values = {**self.secrets, **self.case.data}
        return route_of(concealed(url, {name: one for name, one in values.items() if one not in written}))

"""A run as one invocation sees it. Each stored part is read at most once."""

from dataclasses import dataclass
from functools import cached_property

from qagpt.authors.base import Analysis, Answer, Question
from qagpt.documents.context import CheckContext
from qagpt.documents.kinds import Files, Kind
from qagpt.knowledge.bundle import Knowledge
from qagpt.rehearsal.telling import rehearsed
from qagpt.rehearsal.walks import Rehearsal
from qagpt.services import Services
from qagpt.state import RunState
from qagpt.store.objects import RunObjects, RunRequest
from qagpt.store.records import QUESTIONS, Gate, Run, Version
from qagpt.store.teams import Team
from qagpt.target import Target


@dataclass(frozen=True)
class Work:
    services: Services
    run: Run
    state: RunState

    @classmethod
    def at_checkpoint(cls, services: Services, run: Run) -> "Work":
        return cls(services, run, run.checkpoint)

    @cached_property
    def objects(self) -> RunObjects:
        return self.services.objects(self.run.run_id)

    @cached_property
    def request(self) -> RunRequest:
        return self.objects.request.get()

    @cached_property
    def target(self) -> Target:
        return self.services.target(self.request.project)

    @cached_property
    def knowledge(self) -> Knowledge:
        return self.objects.knowledge.find() or Knowledge()

    @property
    def team(self) -> Team:
        return self.services.team(self.run.team)

    @cached_property
    def gates(self) -> list[Gate]:
        return self.services.gates.of_run(self.run.documents_run_id)

    @cached_property
    def versions(self) -> dict[tuple[Kind, int], Version]:
        stored = self.services.documents.versions(self.run.documents_run_id)
        return {(version.kind, version.number): version for version in stored}

    def files(self, kind: Kind, number: int) -> Files:
        """Empty for version 0, which stands for no version yet."""
        version = self.versions.get((kind, number))
        return self.services.documents.content(self.run.documents_run_id, version.sha256) if version else {}

    def add_version(self, kind: Kind, number: int, files: Files, **facts: object) -> None:
        """Written from the earlier documents as they now stand approved."""
        documents, run_id = self.services.documents, self.run.run_id
        inputs = {earlier: self.state.approved[earlier] for earlier in kind.earlier}
        documents.add(run_id, kind, number, documents.put_content(run_id, files), inputs=inputs, **facts)

    def latest(self, kind: Kind) -> Files:
        return self.files(kind, self.state.versions.get(kind, 0))

    @cached_property
    def approved(self) -> dict[Kind, Files]:
        return {kind: self.files(kind, number) for kind, number in self.state.approved.items()}

    def approved_before(self, kind: Kind) -> dict[Kind, Files]:
        return {earlier: files for earlier, files in self.approved.items() if earlier in kind.earlier}

    @cached_property
    def rehearsal(self) -> Rehearsal:
        return self.rehearsal_of(self.state.approved.get(Kind.TEST_CASES))

    def rehearsal_of(self, test_cases_version: int | None) -> Rehearsal:
        """It is empty where there was none."""
        if not (test_cases_version and self.state.rehearses):
            return Rehearsal()
        return self.objects.rehearsal(test_cases_version).find() or Rehearsal()

    @cached_property
    def analysis(self) -> Analysis | None:
        """The newest. There is none after a batch that was passed over."""
        newest = self.objects.analysis(self.state.batches + 1).find()
        return newest or (self.objects.analysis(self.state.batches).find() if self.state.batches else None)

    @cached_property
    def answers(self) -> list[Answer]:
        """What people have said beside the ticket. A judge must not take any of it for invention."""
        if not self.state.gates_closed:
            return []
        return [answer for gate in self.gates for answer in self._said_at(gate)]

    def _said_at(self, gate: Gate) -> list[Answer]:
        outcome = gate.outcome
        if outcome and outcome.rewrite and not gate.mending:
            text = f"What should change in the {outcome.rewrite.label}? (asked of its reviewer)"
            question = Question(id=f"review-{gate.number}", text=text, is_required=False, category="scope")
            return [Answer(question=question, text=outcome.feedback)]
        if outcome and gate.name == QUESTIONS and outcome.decision in ("answer", "approve"):
            questions = self.objects.analysis(gate.version).get().questions
            return [Answer(question=each, text=outcome.answers.get(each.id, "")) for each in questions]
        return []

    def check_context(self, kind: Kind) -> CheckContext:
        ticket, home = self.request.ticket, self.knowledge.home
        return CheckContext(
            ticket=ticket.description,
            title=ticket.title,
            target=self.request.project.target(),
            answers="\n\n".join(f"{a.question.text}\n\n{a.text}" for a in self.answers if a.text),
            approved=self.approved_before(kind),
            codebase=self.knowledge.codebase,
            changeable=home.code if home else {},
            suite_folder=home.root if home else "",
            operations=self.knowledge.operations,
            rehearsed=rehearsed(self.rehearsal),
            is_patch=self.state.mending is not None,
            examples_only=not self.services.settings.has_model,
        )

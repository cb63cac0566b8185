"""The part of a page where a run's documents are read: which one, which version, and against what."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from urllib.parse import urlencode

from qagpt.documents.code import is_copied, is_test_file
from qagpt.documents.kinds import PLAN_FILE, RUBRICS, Files, Kind
from qagpt.documents.plan import parse_plan
from qagpt.errors import NotFoundError
from qagpt.stages.briefing import baseline_for
from qagpt.stages.joining import code_in_repository
from qagpt.stages.work import Work
from qagpt.store.objects import Evaluation
from qagpt.store.records import Gate, Version
from qagpt.web.listing import Folder, Listing, Numbered, file_tree, gravest_first, listings
from qagpt.web.text.diff import FileDiff, compare

TICKET = "ticket"
TREE_FILES = 200


@dataclass(frozen=True)
class Comparison:
    before: Files
    label: str
    # Whether a person has read the older text, so that the difference is all that is new to them.
    was_reviewed: bool = True


@dataclass(frozen=True)
class Reading:
    work: Work
    # The documents that have a tab, each with the version that its tab opens.
    tabs: dict[Kind, int]
    query: Mapping[str, str]
    gate: Gate | None = None

    @cached_property
    def kind(self) -> Kind | None:
        """None stands for the ticket."""
        wanted = self.query.get("doc") or [TICKET, *self.tabs][-1]
        if wanted not in (TICKET, *self.tabs):
            raise NotFoundError("There is no such document here. Choose one of the page's tabs.")
        return None if wanted == TICKET else Kind(wanted)

    @cached_property
    def versions(self) -> list[Version]:
        return [version for version in self.work.versions.values() if version.kind == self.kind]

    @cached_property
    def version(self) -> Version:
        wanted = self.query.get("version") or str(self.kind and self.tabs[self.kind])
        found = next((version for version in self.versions if str(version.number) == wanted), None)
        if found is None:
            raise NotFoundError("There is no such version. Choose one of those that the page lists.")
        return found

    @cached_property
    def files(self) -> Files:
        if self.kind is None:
            return {"ticket.md": self.work.request.ticket.description}
        files = self.work.files(self.kind, self.version.number)
        # The tests are what is being decided on, so they come before what supports them.
        return {path: files[path] for path in sorted(files, key=is_test_file, reverse=True)}

    @cached_property
    def written(self) -> Files:
        """Less the files that are only copied in, which nobody need read or edit."""
        return {path: text for path, text in self.files.items() if not is_copied(path)} or self.files

    @property
    def is_under_review(self) -> bool:
        gate = self.gate
        return gate is not None and gate.name == self.kind and gate.version == self.version.number

    @cached_property
    def evaluation(self) -> Evaluation | None:
        """A person's edit has none."""
        objects = self.work.services.objects(self.work.run.documents_run_id)
        return objects.evaluation(self.kind, self.version.number).find() if self.kind else None

    @property
    def rubric(self) -> dict[str, int]:
        return RUBRICS[self.version.kind]

    @cached_property
    def findings(self) -> list[Numbered]:
        return gravest_first(self.evaluation.findings) if self.evaluation else []

    @cached_property
    def view(self) -> str:
        wanted = self.query.get("view")
        if self.comparison and (wanted == "changes" or (not wanted and self.comparison.was_reviewed)):
            return "changes"
        return "source" if wanted == "source" else "document"

    @property
    def listings(self) -> list[Listing]:
        return list(listings(self.written, self.findings, as_source=self.view == "source"))

    @cached_property
    def changes(self) -> list[FileDiff]:
        return compare(self.comparison.before, self.files) if self.comparison else []

    @property
    def tree(self) -> Folder:
        return file_tree(parse_plan(self.files[PLAN_FILE]).files[:TREE_FILES])

    @cached_property
    def comparison(self) -> Comparison | None:
        if self.kind is None:
            return None
        if self.is_under_review and (reviewed := self._last_reviewed(self.kind)):
            return reviewed
        previous = self.version.number - 1
        before = self.work.files(self.kind, previous)
        return Comparison(before, f"version {previous}", was_reviewed=False) if before else None

    def link(self, **query: object) -> str:
        """To another view of what is being read."""
        here = {"doc": self.kind, "version": self.version.number} if self.kind else {"doc": TICKET}
        return "?" + urlencode(here | query)

    def file(self, path: str) -> str:
        if path not in self.files:
            raise NotFoundError("This document has no such file. Choose one of those that the page lists.")
        return self.files[path]

    def _last_reviewed(self, kind: Kind) -> Comparison | None:
        work = self.work
        if work.state.mending:
            return Comparison(work.approved[kind], "the approved tests")
        at_gates = {gate.version for gate in work.gates if gate.name == kind}
        earlier = [each for each in self.versions if each.number < self.version.number]
        if seen := [each.number for each in earlier if each.approved_by or each.number in at_gates]:
            return Comparison(work.files(kind, seen[-1]), f"version {seen[-1]}")
        if kind is Kind.CODE and (kept := code_in_repository(work)):
            return Comparison(kept, "the repository's version")
        baseline = baseline_for(work, kind)
        return Comparison(baseline.approved[kind], f"the {kind.label} as last approved") if baseline else None

"""The other tickets' tests, which are run too when a file that they use changes."""

from dataclasses import dataclass

from qagpt.acceptance.members import only_adds
from qagpt.acceptance.memory import KeptTicket
from qagpt.acceptance.places import is_shared
from qagpt.documents.kinds import Files
from qagpt.execution.shards import shard
from qagpt.knowledge.context import TeamContext
from qagpt.results import CaseResult
from qagpt.stages.joining import code_in_repository
from qagpt.stages.work import Work

# A new definition alters nothing that others use, so a few of them show that the file still works.
MOST_AFTER_AN_ADDITION = 10


@dataclass(frozen=True)
class Neighbours:
    # By the name of their record.
    tickets: dict[str, KeptTicket]

    @classmethod
    def of(cls, work: Work, code: Files) -> "Neighbours":
        home = work.knowledge.home
        if home is None:
            return cls({})
        before = code_in_repository(work)
        shared = (path for path in code if is_shared(path, home.root) and path in before)
        changed = {path for path in shared if code[path] != before[path]}
        if not changed:
            return cls({})
        kept = (work.objects.context.find() or TeamContext()).kept.tickets
        users = [name for name in kept if name != home.name and changed & kept[name].record.keys()]
        altered = {path for path in changed if not only_adds(path, before[path], code[path])}
        touched = [name for name in users if altered & kept[name].record.keys()]
        return cls({name: kept[name] for name in sorted({*touched, *users[:MOST_AFTER_AN_ADDITION]})})

    @property
    def code(self) -> Files:
        return {path: text for ticket in self.tickets.values() for path, text in ticket.code.items()}

    @property
    def shards(self) -> list[list[str]]:
        return shard(self.code)

    def locators(self, node_ids: list[str]) -> Files:
        files = {node_id.partition("::")[0] for node_id in node_ids}
        tested = (ticket for ticket in self.tickets.values() if files & ticket.files.keys())
        return {name: text for ticket in tested for name, text in ticket.locators.items()}

    def named(self, tests: list[CaseResult]) -> list[CaseResult]:
        """By their ticket's key. Their requirements are not this ticket's, whatever their numbers."""
        keys = {name: notes.key if (notes := kept.notes) else name for name, kept in self.tickets.items()}
        owners = {path: keys[name] for name, kept in self.tickets.items() for path in kept.files}
        for test in tests:
            test.ticket = owners.get(test.node_id.partition("::")[0], "another ticket")
            test.tc_id, test.requirements, test.traces = f"{test.ticket} {test.tc_id}", [], []
        return tests

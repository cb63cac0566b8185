"""The code that stage 12 runs, and what came of it."""

from qagpt.documents.kinds import Files, Kind
from qagpt.errors import QaGptError
from qagpt.execution.job import JobResult
from qagpt.execution.shards import merged_heals
from qagpt.stages.joining import REPOSITORY
from qagpt.stages.work import Work
from qagpt.store.documents import digest

# Shards of other tickets' tests are numbered from these: with this ticket's, and after its heal.
OTHERS, OTHERS_AFTER_HEAL = 100_000, 200_000


class UnapprovedCodeError(QaGptError):
    """Stage 12 was reached with documents that no recorded decision covers."""


def approved_code(work: Work) -> Files:
    """The code, if each of the five documents is, byte for byte, what a decision or a merge approved."""
    decided = {
        (gate.name, gate.outcome.sha256)
        for gate in work.gates
        if gate.outcome and gate.outcome.decision in ("approve", "edit")
    }
    decided |= {(each.kind, each.sha256) for each in work.versions.values() if each.author == REPOSITORY}
    for kind in Kind:
        if (kind, digest(work.approved.get(kind, {}))) not in decided:
            raise UnapprovedCodeError(f"No approval is recorded for this {kind.label}, so no code was run.")
    return work.approved[Kind.CODE]


def healed_files(work: Work) -> Files:
    tested = {} if work.request.suite else work.files(Kind.CODE, work.state.tested_version)
    return merged_heals(tested, shard_results(work))


def shard_results(work: Work) -> list[JobResult]:
    """Of the ticket's own tests."""
    own = (number for number in work.state.shards if number < OTHERS)
    return [work.objects.shard_result(work.state.test_runs, number).get() for number in own]

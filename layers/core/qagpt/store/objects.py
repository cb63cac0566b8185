"""What S3 holds about a run, beside its documents."""

from pydantic import Field

from qagpt.authors.base import Analysis
from qagpt.datamodel import DataModel
from qagpt.documents.findings import Finding
from qagpt.documents.kinds import Files, Kind
from qagpt.execution.job import JobResult
from qagpt.knowledge.approach import Approach
from qagpt.knowledge.bundle import Knowledge
from qagpt.knowledge.context import TeamContext
from qagpt.knowledge.overlaps import Overlap
from qagpt.knowledge.profile import Project
from qagpt.providers.call import Completion
from qagpt.rehearsal.walks import Album, Rehearsal
from qagpt.results import Report
from qagpt.store.bucket import Bucket, M, Slot
from qagpt.store.table import Record
from qagpt.ticket import Ticket


class FileSet(Record):
    files: Files = {}


class Outputs(FileSet):
    # Playwright's traces, in base64.
    traces: dict[str, str] = {}


class Aim(DataModel):
    """What a remote caller named. The team's profile and pushed context supply the rest."""

    project_key: str = ""
    base_url: str = ""


class RunRequest(Record):
    """What a run was asked to do."""

    ticket: Ticket
    # A planned suite as JSON. It skips stages 1 to 11.
    suite: str = ""
    project: Project = Field(default_factory=Project)
    # None for a run from the command line, whose project is all there is.
    aim: Aim | None = None
    # Where the team's pushed source is in the bucket.
    source_key: str = ""
    # The names of the QAGPT_VAR_ secrets that were set when the run started.
    environment: list[str] = []
    execute: bool = True
    prove: bool | None = None
    workers: int = 1
    # Which share of its tests to run, counted from 0, and of how many.
    share: tuple[int, int] = (0, 1)
    # Whether the command line writes the approved tests into the repository.
    apply: bool = False

    @property
    def is_kept(self) -> bool:
        """Whether its tests are bound for a repository."""
        return self.apply or bool(self.project.delivery and self.project.delivery.tracker != "jira")

    @property
    def has_comment(self) -> bool:
        """A tracker's ticket that is run from a file gets one only where the profile delivers."""
        return bool(self.ticket.origin and (self.aim or self.project.delivery))


class Evaluation(Record):
    score: int
    # By rubric criterion. Empty when the checks alone gave the score.
    points: dict[str, int] = {}
    judge: str
    findings: list[Finding] = []
    feedback: str = ""
    recommendations: list[str] = []
    question: str = ""
    approach: Approach | None = None
    overlaps: list[Overlap] = []


class RunObjects:
    def __init__(self, bucket: Bucket, run_id: str) -> None:
        self._bucket, self._run_id = bucket, run_id
        self.request = self._slot("request", RunRequest)
        self.context = self._slot("context", TeamContext)
        self.knowledge = self._slot("knowledge", Knowledge)
        self.report = self._slot("report", Report)
        # The files of the output folder that are not documents.
        self.outputs = self._slot("outputs", Outputs)
        # Exists once the run is cancelled. It is for the runner, which can't read the table.
        self.cancelled = self._slot("cancelled", Record)
        # The repository's version of the code's files, when the code was written.
        self.drafted_on = self._slot("drafts/repository", FileSet)

    def analysis(self, number: int) -> Slot[Analysis]:
        return self._slot(f"analyses/{number}", Analysis)

    def reply(self, label: str, retake: int) -> Slot[Completion]:
        """A model's, kept so that none is paid for twice."""
        return self._slot(f"replies/{label}/{retake}", Completion)

    def evaluation(self, kind: Kind, version: int) -> Slot[Evaluation]:
        return self._slot(f"evaluations/{kind}/{version}", Evaluation)

    def rehearsal(self, test_cases_version: int) -> Slot[Rehearsal]:
        return self._slot(f"rehearsals/{test_cases_version}/walks", Rehearsal)

    def rehearsal_pictures(self, test_cases_version: int) -> Slot[Album]:
        return self._slot(f"rehearsals/{test_cases_version}/pictures", Album)

    def unfinished_code(self, version: int, files_written: int) -> Slot[FileSet]:
        return self._slot(f"drafts/{version}/{files_written}", FileSet)

    def collected(self, test_run: int) -> Slot[JobResult]:
        return self._slot(f"results/{test_run}/collected", JobResult)

    def shard_result(self, test_run: int, shard: int) -> Slot[JobResult]:
        return self._slot(f"results/{test_run}/{shard}", JobResult)

    def _slot(self, name: str, shape: type[M]) -> Slot[M]:
        return Slot(self._bucket, f"runs/{self._run_id}/{name}.json", shape)

"""The runner's whole input and output. It gets nothing else: no table, bucket, secret or model."""

import re
from typing import Any

from pydantic import Field

from qagpt.datamodel import DataModel
from qagpt.documents.kinds import Files
from qagpt.results import CaseResult
from qagpt.runtime.adapters.playwright_verbs import FIXTURES
from qagpt.runtime.discovery.found import Reached
from qagpt.target import Target

# The library, or one of its plugin's fixtures as a parameter or in quotes.
NAMES_A_BROWSER = re.compile(rf"""(?m)playwright|(^|[(,"'])[ \t]*({FIXTURES}|\w*browser\w*)\s*[,:)"'#]""")


class Job(DataModel):
    """One shard of tests, or of a suite."""

    files: Files = {}
    # Files that are no text, in base64.
    binary_files: dict[str, str] = {}
    # The repository's files that are left out of its copy, because `files` has their next version.
    replaces: list[str] = []
    # The pytest node ids to run. Empty means every test in `files`.
    node_ids: list[str] = []
    # Which share of those tests to run, counted from 0, and of how many.
    share: tuple[int, int] = (0, 1)
    pytest_arguments: list[str] = []
    # A planned suite as JSON, in place of `files`.
    suite: str = ""
    target: Target = Field(default_factory=Target)
    # A presigned URL of the zipped repository, in place of `target.repo`.
    source_url: str = ""
    # A presigned URL of an object that exists once the run is cancelled.
    cancelled_url: str = ""
    # The values of QAGPT_VAR_<NAME> that the tests name, by NAME.
    variables: dict[str, str] = {}
    # Further environment variables that the user hands to the tests, masked like the above.
    environment: dict[str, str] = {}
    # Remembered locators and fingerprints, as the files of a memory folder.
    memory: Files = {}
    # False spares the looks at the page that only serve a later run's healing.
    remember: bool = True
    # Whether to picture elements, for the person who will review a heal.
    pictures: bool = False
    workers: int = 1
    headed: bool = False
    # For a suite: pauses between actions, and how long a step waits for its element or its expectation.
    pace: bool = False
    step_timeout_ms: int = 10_000
    # None is the default: prove, but off loopback only the tests that change nothing.
    prove: bool | None = None
    # Node ids or their prefixes. None proves every test.
    prove_only: list[str] | None = None
    # Run nothing, and only say what there is to run.
    collect_only: bool = False
    time_limit_s: int = 780
    test_time_limit_s: int = 120
    memory_limit_mb: int = 2048


class JobResult(DataModel):
    tests: list[CaseResult]
    # Of a job that ran one share: the node ids of all shares, in pytest's order.
    all_shares: list[str] = []
    isolation: str = ""
    # Summed over shards: t_exec_ms, t_proof_ms, selectors_resolved and so on.
    metrics: dict[str, int] = {}
    heal_rounds: int = 0
    # The files whose locators were healed, whole.
    healed_files: Files = {}
    # The edits that made them, so that those of several shards can be applied together.
    heal_edits: list[dict[str, Any]] = []
    # Those files that are the repository's own, such as a team's page object, as they were.
    repository_files: Files = {}
    # The pytest code generated from a suite.
    generated: Files = {}
    # The hash of the suite, or of the part of it, that this job ran.
    plan_sha256: str = ""
    # A suite's `suite_meta` without its passwords, and the NAME of each QAGPT_VAR_<NAME> that its code reads.
    suite_meta: dict[str, Any] = {}
    variables: list[str] = []
    # What a compiled suite's steps came to, by node id and line. It may hold secrets, so it is not sent.
    reached: dict[str, dict[int, Reached]] = Field(default={}, exclude=True)
    # Playwright's traces, masked and in base64, by their paths among the run's files.
    traces: dict[str, str] = {}
    # The secrets that the healed files hold literally, which a patch must not show.
    literal_secrets: list[str] = []
    # By test function: its number of rows, and whether it takes a browser.
    collected: dict[str, tuple[int, bool]] = {}
    # The node ids of the tests whose run or proof there was no time for, and how many the next job takes.
    unfinished: list[str] = []
    next_size: int = 0
    # How many jobs this is the result of.
    jobs: int = 1
    # The memory files that changed.
    memory: Files = {}


def may_use_browser(job: Job) -> bool:
    """Tests that can't be using one are spared the import of Playwright."""
    return bool(job.target.repo or job.source_url or any(map(NAMES_A_BROWSER.search, job.files.values())))

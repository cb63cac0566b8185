"""One `qagpt run`, from the runtime's start to the exit code."""

import socket
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from qagpt.runs.artifacts import artifacts
from qagpt.runs.control import restart, resume
from qagpt.runs.intake import close_for_revision
from qagpt.runs.start import input_digest, new_run_id, start_run
from qagpt.services import Services
from qagpt.settings import Settings
from qagpt.stages.authoring import RULES
from qagpt.stages.clarify import gather_knowledge
from qagpt.stages.work import Work
from qagpt.store.records import ACTIVE, RESUMABLE, Run, Status
from qagpt_cli.baseline import EMPTY_SHARD, Baseline, Comparison
from qagpt_cli.commands.run import Approve
from qagpt_cli.exit_codes import ExitCode
from qagpt_cli.local.runtime import Runtime, local_runtime
from qagpt_cli.local.server import LOOPBACK
from qagpt_cli.pipeline.applying import apply_run
from qagpt_cli.pipeline.ending import Ending, announce_ending, ending_of
from qagpt_cli.pipeline.folder import OutputFolder
from qagpt_cli.pipeline.follow import Follower
from qagpt_cli.pipeline.inputs import Inputs
from qagpt_cli.pipeline.ways import remembering
from qagpt_cli.terminal import say

BY = "the command line"


@dataclass(frozen=True)
class Options:
    out: Path
    revise: Path | None
    approve: Approve
    baseline: Baseline
    as_json: bool
    share: tuple[int, int]


def run_pipeline(inputs: Inputs, options: Options) -> ExitCode:
    folder = OutputFolder(options.out)
    if options.revise:
        folder.take_over(OutputFolder(options.revise))
    with runtime_for(folder, inputs.settings) as runtime:
        follower = Follower(runtime, options.approve)
        run = take_through(runtime, inputs, folder, follower, revising=options.revise is not None)
        ending = ending_of(runtime, run, inputs.request.ticket.key)
        return announce_ending(runtime, ending, folder, _compared(ending, options), options.as_json)


def _compared(ending: Ending, options: Options) -> Comparison:
    key, is_whole = ending.outcome.key, options.share[1] == 1
    if ending.report is None:
        return Comparison([])
    if not ending.report.tests and not is_whole:
        return EMPTY_SHARD
    return options.baseline.compare(ending.report.tests, key, whole=[key] if is_whole else [])


@contextmanager
def runtime_for(folder: OutputFolder, settings: Settings) -> Iterator[Runtime]:
    say("Starting the state machine")
    with local_runtime(folder.store, settings, _if_free(folder.bookmark.port)) as runtime:
        folder.remember(port=runtime.port)
        yield runtime


def take_through(
    runtime: Runtime, inputs: Inputs, folder: OutputFolder, follower: Follower, revising: bool
) -> Run:
    """One ticket, as far as it can go, and its files."""
    ways = runtime.services.team(inputs.settings.team_id).ways(inputs.request.project.base_url)
    with remembering(inputs.memory, ways):
        run = begin(runtime.services, inputs, folder, revising)
        run = follower.follow(run.run_id)
    folder.write(artifacts(runtime.services, run))
    if inputs.request.apply and run.status == Status.COMPLETED:
        apply_run(runtime.services, run)
    return run


def begin(services: Services, inputs: Inputs, folder: OutputFolder, revising: bool, by: str = BY) -> Run:
    """Starts the ticket's run, or carries on with the folder's last."""
    last = services.runs.find(folder.bookmark.run_id)
    if last and _is_unfinished(last, inputs) and not _now_has_a_model(last, inputs, folder):
        if not _was_tested_otherwise(services, last, inputs):
            return _carry_on(services, last, inputs, by)
        say("The last results came from other options, so its documents are taken into a new run.")
        revising = True
    run_id = new_run_id()
    if last:
        close_for_revision(services, last, run_id)
    revises = last.run_id if last and revising else ""
    run = start_run(
        services,
        inputs.settings.team_id,
        run_id,
        inputs.request,
        by=by,
        context=inputs.context,
        revises=revises,
    )
    folder.remember(run_id=run_id, provider=inputs.settings.llm_provider)
    return run


def _is_unfinished(last: Run, inputs: Inputs) -> bool:
    has_more_to_do = last.status in (*ACTIVE, *RESUMABLE) or bool(last.delivery_error)
    return has_more_to_do and last.input_sha256 == input_digest(inputs.request)


def _now_has_a_model(last: Run, inputs: Inputs, folder: OutputFolder) -> bool:
    """Setting LLM_PROVIDER is one answer to the rules author's questions."""
    had_none = folder.bookmark.provider == RULES
    return had_none and inputs.settings.has_model and not last.checkpoint.gates_closed


def _was_tested_otherwise(services: Services, last: Run, inputs: Inputs) -> bool:
    state, objects = last.checkpoint, services.objects(last.run_id)
    before, now = (
        (request.project.target(), request.execute, request.prove, request.share)
        for request in (objects.request.get(), inputs.request)
    )
    results = (objects.shard_result(state.test_runs, shard).find() for shard in state.shards)
    return before != now and any(results)


def _carry_on(services: Services, last: Run, inputs: Inputs, by: str) -> Run:
    say(f"Carrying on with run {last.run_id}")
    # The flags may have changed: the application may be on another port by now.
    objects = services.objects(last.run_id)
    objects.request.put(inputs.request)
    if objects.context.find() != inputs.context:
        objects.context.put(inputs.context)
        gather_knowledge(Work.at_checkpoint(services, last))
    return restart(services, last) if last.status in ACTIVE else resume(services, last, by=by)


def _if_free(port: int) -> int:
    try:
        with socket.create_server((LOOPBACK, port)):
            return port
    except OSError:
        return 0

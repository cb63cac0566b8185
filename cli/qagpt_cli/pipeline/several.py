"""Several tickets in one command. They share one runtime, and one is written while another's tests run."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from pathlib import Path
from threading import Event, Semaphore

from qagpt.errors import QaGptError
from qagpt.observability import logger
from qagpt.settings import Settings
from qagpt_cli.exit_codes import ExitCode
from qagpt_cli.local.runtime import Runtime
from qagpt_cli.pipeline.ending import Ending, advice, ending_of
from qagpt_cli.pipeline.folder import OutputFolder
from qagpt_cli.pipeline.follow import Follower
from qagpt_cli.pipeline.inputs import ReadInputs
from qagpt_cli.pipeline.session import Options, runtime_for, take_through
from qagpt_cli.pipeline.tickets import GivenTicket
from qagpt_cli.pipeline.together import announce_all
from qagpt_cli.terminal import say

# How many tickets are being written, beside those whose tests are running.
AHEAD = 3


def run_several(
    tickets: list[GivenTicket],
    read_inputs: ReadInputs,
    settings: Settings,
    options: Options,
    *,
    workers: int,
    in_turn: bool = False,
) -> ExitCode:
    """With `in_turn`, a ticket's inputs are read only once the ticket before it has ended."""
    folder, (first, step) = OutputFolder(options.out), options.share
    if options.revise:
        folder.take_over_all(OutputFolder(options.revise))
    with (
        runtime_for(folder, settings) as runtime,
        ThreadPoolExecutor(1 if in_turn else workers + AHEAD) as pool,
    ):
        # Tests of two tickets could disturb each other in the application, unless the user says otherwise.
        runtime.functions.reserved["runner"] = Semaphore(workers)
        batch = _Batch(runtime, read_inputs, options)
        try:
            endings = list(pool.map(batch.take, tickets[first::step]))
        finally:
            batch.stopped.set()
        return announce_all(endings, folder, options)


@dataclass(frozen=True)
class _Batch:
    runtime: Runtime
    read_inputs: ReadInputs
    options: Options
    stopped: Event = field(default_factory=Event)

    def take(self, given: GivenTicket) -> Ending:
        folder = OutputFolder(self.options.out / given.folder_name)
        try:
            ending = self._run(given, folder)
        except (QaGptError, OSError) as error:
            ending = Ending.without_run(given, error)
        except Exception as error:
            logger.exception("Ticket failed", ticket=given.key)
            ending = Ending.without_run(
                given, QaGptError(f"Unexpected {error!r}. The log has its traceback.")
            )
        lines = [ending.outcome.verdict or ending.outcome.problem, *advice(self.runtime, ending, folder)]
        say("\n".join(lines), given.key)
        return ending

    def _run(self, given: GivenTicket, folder: OutputFolder) -> Ending:
        inputs, revise = self.read_inputs(given), self.options.revise
        folder.join_parent(OutputFolder(Path(revise, given.folder_name)) if revise else None)
        follower = Follower(self.runtime, self.options.approve, given.key, self.stopped)
        run = take_through(self.runtime, inputs, folder, follower, revising=revise is not None)
        return ending_of(self.runtime, run, given.key, given.folder_name)

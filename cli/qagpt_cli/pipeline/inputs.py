"""Everything that a local run reads from the user, checked before anything starts."""

import shutil
import sys
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from qagpt.attachments import folder_source
from qagpt.errors import InputError
from qagpt.knowledge.context import TeamContext
from qagpt.knowledge.profile import Profile, Project
from qagpt.knowledge.profile_file import read_profile
from qagpt.runs.preflight import check_ticket
from qagpt.runtime.secrets import VARIABLE_PREFIX, given_variables
from qagpt.settings import Settings
from qagpt.store.objects import RunRequest
from qagpt.target import origin
from qagpt.ticket import Ticket
from qagpt_cli.environment import command_settings, read_project_context
from qagpt_cli.pipeline.tickets import GivenTicket


@dataclass(frozen=True)
class Flags:
    base_url: str
    api_url: str = ""
    repo: Path | None = None
    python: str = ""
    openapi: str = ""
    library: Path | None = None
    project: str = ""
    memory: Path | None = None
    # For a server that read the profile when it started, and must not follow later edits.
    settled: Project | None = None


@dataclass(frozen=True)
class Inputs:
    settings: Settings
    request: RunRequest
    context: TeamContext
    memory: Path | None = None

    def dealt_out(self, workers: int, share: tuple[int, int]) -> "Inputs":
        """For a single ticket, whose tests the workers and shards then share."""
        if share[1] > 1 and self.request.project.delivery:
            problem = "Each shard would deliver this ticket, with a part of its results."
            raise InputError(problem, "Run it without --shard.")
        return replace(self, request=self.request.model_copy(update={"workers": workers, "share": share}))


ReadInputs = Callable[[GivenTicket], Inputs]


def shared_settings(flags: Flags) -> Settings:
    """Refuses, once, what would be wrong for every ticket."""
    settings = command_settings()
    _project(flags, Ticket(title="", description=""))
    if settings.has_model:
        _refuse_unusable(settings)
    return settings


def read_inputs(
    given: GivenTicket, flags: Flags, execute: bool, prove: bool | None, apply: bool = False
) -> Inputs:
    settings, ticket, source = command_settings(), given.ticket, given.source
    project = _project(flags, ticket)
    if apply and not project.repo:
        raise InputError("--apply needs a repository to write into.", "Name one with --repo.")
    target = project.target()
    target.allowed.loopback = True
    environment = [VARIABLE_PREFIX + name for name, value in given_variables().items() if value]
    will_run = execute and bool(project.base_url or project.api_url or project.repo)
    folders = [Path(source).parent, *([Path(project.repo)] if project.repo else [])]
    sources = [folder_source(folder) for folder in folders]
    ticket = check_ticket(ticket, target, environment, will_run, sources, partial(print, file=sys.stderr))
    if settings.has_model:
        _refuse_unusable(settings)
    context = read_project_context(settings, project)
    request = RunRequest(
        ticket=ticket, project=project, environment=environment, execute=execute, prove=prove, apply=apply
    )
    return Inputs(settings, request, context, flags.memory)


def _project(flags: Flags, ticket: Ticket) -> Project:
    for flag, url in (("--base-url", flags.base_url), ("--api-url", flags.api_url)):
        if url and origin(url) is None:
            raise InputError(
                f'{flag} is "{url}", which is not an address.', "Start it with http:// or https://."
            )
    profile = Profile(defaults=flags.settled) if flags.settled else read_profile()
    given = {
        "base_url": flags.base_url,
        "api_url": flags.api_url,
        "repo": flags.repo and str(flags.repo.resolve()),
        "python": flags.python and _interpreter(flags.python),
        "openapi": flags.openapi,
        "library": flags.library and str(flags.library.resolve()),
    }
    tracked = ticket.origin.project if ticket.origin else ""
    project = profile.named(flags.project) if flags.project else profile.project(tracked)
    return project.model_copy(update={name: value for name, value in given.items() if value})


def _interpreter(python: str) -> str:
    found = shutil.which(python)
    if found is None:
        raise InputError(f'--python is "{python}", which is not a program.', "Give the path of a Python.")
    # Not resolved: a virtual environment's Python is a link, and must be called by its own path.
    return str(Path(found).absolute())


def _refuse_unusable(settings: Settings) -> None:
    from qagpt.providers.failures import ProviderSetupError
    from qagpt.providers.registry import provider_for

    try:
        provider_for(settings)
    except ProviderSetupError as error:
        raise InputError(str(error)) from None

"""Runs that a team asks for from afar: over the API, from the dashboard, or by a tracker's webhook."""

import json
from contextlib import suppress
from functools import cache
from io import BytesIO
from pathlib import Path
from zipfile import ZipFile

from qagpt.attachments import READ_BYTES, Source, folder_source
from qagpt.errors import ConflictError, InputError
from qagpt.hashing import hashed
from qagpt.knowledge.profile import Profile, Project
from qagpt.limits import MOST_VARIABLES
from qagpt.notation.flows import flows_of
from qagpt.notation.profile_variables import profile_variables
from qagpt.notation.suites.plan import Suite
from qagpt.notation.suites.preflight import check_suite, variables_needed
from qagpt.notation.variables import environment_name, names_in
from qagpt.runs.control import cancel
from qagpt.runs.preflight import check_ticket
from qagpt.runs.start import run_id_for, start_rerun, start_run
from qagpt.services import Services
from qagpt.store.contexts import PushedContext
from qagpt.store.objects import Aim, RunRequest
from qagpt.store.records import ACTIVE, Run
from qagpt.store.teams import TrackedTicket
from qagpt.target import origin
from qagpt.ticket import Origin, Ticket
from qagpt.trackers.read import read_ticket
from qagpt.trackers.webhooks import Received


def ticket_of(title: str, description: str) -> Ticket:
    title = title.strip().removeprefix("# ") or _heading(description)
    if not title:
        raise InputError(
            "The ticket has no title.",
            "Give one, or open the description with a # heading.",
        )
    return read_ticket(json.dumps({"title": title, "description": description}, ensure_ascii=False))


def submit(
    services: Services,
    team: str,
    run_id: str,
    work: Ticket | Suite,
    *,
    by: str,
    title: str = "",
    project_key: str = "",
    base_url: str = "",
    domain: str = "",
    prove: bool | None = None,
    revises: str = "",
) -> Run:
    """`title` is for a suite. A ticket has its own."""
    aim = Aim(project_key=project_key, base_url=base_url)
    project, pushed = _setting(services, team, aim, isinstance(work, Ticket) and work.origin is not None)
    project = project.model_copy(update={"domain": domain or project.domain})
    if isinstance(work, Suite):
        target = services.target(project)
        check_suite(work, target, services.test_variables(team, variables_needed(work, target)))
        ticket = Ticket(title=title.strip() or f"Suite {work.req_id}", description="", req_id=work.req_id)
        request = RunRequest(ticket=ticket, suite=work.model_dump_json())
    else:
        request = _checked(services, team, work, project, pushed)
    request.aim, request.project, request.prove, request.source_key = aim, project, prove, pushed.source_key
    if revises:
        close_for_revision(services, services.runs.get(revises, team), run_id)
    context = services.team(team).contexts.with_uploads(project_key, pushed.context)
    return start_run(services, team, run_id, request, by=by, context=context, revises=revises)


def rerun_tests(services: Services, original: Run, run_id: str, *, by: str, base_url: str = "") -> Run:
    """Against the profile and the pushed source as they are today, and at `base_url` if one is given."""
    request = services.objects(original.run_id).request.get()
    request.execute = True
    if request.aim:
        request.aim.base_url = base_url or request.aim.base_url
        request.project, pushed = _setting(
            services, original.team, request.aim, request.ticket.origin is not None
        )
        request.source_key = pushed.source_key
    else:
        request.project = _aimed_at(services, services.profile(original.team), request.project, base_url)
    if base_url and not request.suite:
        # A ticket that had no address has not been asked for its secrets yet.
        checked = _checked(services, original.team, request.ticket, request.project, PushedContext())
        request.environment = checked.environment
    return start_rerun(services, original, run_id, request, by=by)


def follow_ticket(services: Services, team: str, received: Received, place: Origin) -> Run | None:
    """One run for each text that a ticket has had. None for an event that a newer one overtook."""
    ticket, store = received.ticket, services.team(team)
    # Before it is tracked, so that a ticket that is refused leaves the run of its last text alone.
    _checked(
        services, team, ticket, *_setting(services, team, Aim(project_key=place.project), from_tracker=True)
    )
    text_sha256 = hashed(repr((ticket.title, ticket.description)))
    known = store.tracked(place)
    while known is None or known.text_sha256 != text_sha256:
        if known and known.updated_at and received.updated_at and received.updated_at < known.updated_at:
            return None
        revision = known.revision + 1 if known else 1
        claim = TrackedTicket(
            revision=revision,
            text_sha256=text_sha256,
            updated_at=received.updated_at,
            run_id=run_id_for(team, place.tracker, place.project, place.key, revision),
            revises=_started(services, known),
        )
        known = claim if store.track(place, claim) else store.tracked(place)
    if received.updated_at and (known.updated_at is None or known.updated_at < received.updated_at):
        store.saw_unchanged(place, known, received.updated_at)
    run = submit(
        services,
        team,
        known.run_id,
        ticket,
        by=place.tracker,
        project_key=place.project,
        revises=known.revises,
    )
    # A newer text that came before this run existed had no run to close.
    newest = store.tracked(place)
    if newest and newest.run_id != run.run_id:
        close_for_revision(services, run, newest.run_id)
    return run


def close_for_revision(services: Services, older: Run, run_id: str) -> None:
    if older.status in ACTIVE:
        with suppress(ConflictError):
            cancel(
                services, older, by="qagpt", reason=f"The ticket changed, and run {run_id} revises this one."
            )


def _checked(
    services: Services, team: str, ticket: Ticket, project: Project, pushed: PushedContext
) -> RunRequest:
    """The ticket with its files, and the secrets that it names and the team has set."""
    named = list(dict.fromkeys(map(str.upper, names_in(ticket.description))))
    if len(named) > MOST_VARIABLES:
        raise InputError(
            f"The ticket names more than the limit of {MOST_VARIABLES} variables.", "Split it up."
        )
    named += {name.upper() for each in flows_of(project.target()).values() for name in each.inputs}
    named += sorted(profile_variables(project.target(), roles=project.target().roles))
    environment = [environment_name(name) for name in services.test_variables(team, named)]
    will_run, sources = bool(project.base_url or project.api_url), [_repository(services, project, pushed)]
    ticket = check_ticket(ticket, services.target(project), environment, will_run, sources)
    return RunRequest(ticket=ticket, environment=environment)


def _repository(services: Services, project: Project, pushed: PushedContext) -> Source:
    """A profile's path is on the machine that read it. Only a local instance is that machine."""
    if not pushed.source_key:
        is_here = project.repo and services.wiring.allow_loopback
        return folder_source(Path(project.repo)) if is_here else lambda _: None
    fetched = cache(lambda: ZipFile(BytesIO(services.bucket.read(pushed.source_key))))

    def read(name: str) -> bytes | None:
        with suppress(KeyError), fetched().open(name) as file:
            return file.read(READ_BYTES)
        return None

    return read


def _heading(description: str) -> str:
    """The title that the same text would have as a file, if that is a heading and not just its first line."""
    headings = [line for line in description.splitlines() if line.lstrip("\ufeff ").startswith("# ")]
    title = read_ticket(description).title if headings else ""
    return title if any(title in " ".join(line.replace("**", "").split()) for line in headings) else ""


def _started(services: Services, known: TrackedTicket | None) -> str:
    """The newest revision that got as far as having a run."""
    if known is None:
        return ""
    return known.run_id if services.runs.find(known.run_id) else known.revises


def _setting(services: Services, team: str, aim: Aim, from_tracker: bool) -> tuple[Project, PushedContext]:
    contexts = services.team(team).contexts
    profile, pushed = services.profile(team), contexts.pushed(aim.project_key).find()
    project = profile.project(aim.project_key) if from_tracker or pushed else profile.named(aim.project_key)
    pushed = pushed or contexts.pushed("").find() or PushedContext()
    return _aimed_at(services, profile, project, aim.base_url), pushed


def _aimed_at(services: Services, profile: Profile, project: Project, base_url: str) -> Project:
    if not base_url or base_url == project.base_url:
        return project
    if origin(base_url) is None:
        raise InputError(f'"{base_url[:200]}" is not an address.', "Start it with http:// or https://.")
    every_project = [profile.defaults, *profile.projects.values()]
    if not any(services.target(each).allowed.allows(base_url) for each in every_project):
        raise InputError(
            f"{base_url[:200]} is not on the team's allow-list.",
            "Add it to allowed_urls in the team's profile.",
        )
    api_url = project.api_url if origin(base_url) == origin(project.base_url) else ""
    return project.model_copy(update={"base_url": base_url, "api_url": api_url})

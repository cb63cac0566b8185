"""A project of a team's profile, with the tickets that belong to it."""

from dataclasses import dataclass
from functools import cached_property

from qagpt.errors import NotFoundError
from qagpt.knowledge.profile import Profile, Project
from qagpt.notation.variables import fill, names_in
from qagpt.services import Services
from qagpt.store.history import Board
from qagpt.store.watch import Watch, Watched, ticket_id_of

# The project of every ticket that names none of the profile's.
DEFAULT = "default"


def watch_of(services: Services, team: str) -> Watch:
    return Watch(services.table, services.bucket, team)


@dataclass(frozen=True)
class WatchedProject:
    services: Services
    team: str
    profile: Profile
    key: str

    @classmethod
    def every(cls, services: Services, team: str) -> list["WatchedProject"]:
        profile = services.profile(team)
        keys = dict.fromkeys([*profile.projects, _key_in(profile, DEFAULT)])
        return [cls(services, team, profile, key) for key in keys]

    @classmethod
    def holding(cls, services: Services, team: str, key: str) -> "WatchedProject":
        """For a key that came with a run."""
        profile = services.profile(team)
        return cls(services, team, profile, _key_in(profile, key))

    @classmethod
    def named(cls, services: Services, team: str, key: str) -> "WatchedProject":
        """For a key that a person typed."""
        project = cls.holding(services, team, key)
        if project.key.casefold() != key.casefold():
            known = ", ".join([*project.profile.projects, DEFAULT][:20])
            raise NotFoundError(f'The profile has no project "{key[:200]}". Use one of: {known}.')
        return project

    @cached_property
    def store(self) -> Watch:
        return watch_of(self.services, self.team)

    @property
    def settings(self) -> Project:
        return self.profile.project(self.key)

    def filled(self, text: str) -> str:
        """With the team's secrets in place of their names."""
        secrets = self.services.test_variables(self.team, [name.upper() for name in names_in(text)])
        return fill(text, {name.lower(): value for name, value in secrets.items()})

    def board(self) -> Board:
        return self.store.board(self.key).find() or Board()

    def tickets(self) -> list[Watched]:
        """With those that are retired."""
        return [each for each in self.store.tickets() if _key_in(self.profile, each.project) == self.key]

    def ticket(self, name: str) -> Watched:
        """By its key, or by the id of its run where several repositories share the project."""
        wanted = name.casefold()
        if ticket := self.store.ticket(ticket_id_of(self.key, name)):
            return ticket
        found = [each for each in self.tickets() if wanted in (each.key.casefold(), each.run_id)]
        if len(found) > 1:
            ids = ", ".join(f"{each.run_id} ({each.project or DEFAULT})" for each in found)
            raise NotFoundError(f"Several tickets have that key. Name one by its run: {ids}.")
        if not found:
            raise NotFoundError(
                f'{self.key} has no approved ticket "{name[:200]}". Its page lists the keys that it has.'
            )
        return found[0]


def _key_in(profile: Profile, key: str) -> str:
    keys = {name.casefold(): name for name in profile.projects}
    return keys.get(key.casefold()) or keys.get(DEFAULT, DEFAULT)

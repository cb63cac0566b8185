"""A team's profile: what each tracker project is tested against, and who reviews it."""

import re
from keyword import iskeyword
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, BeforeValidator, ConfigDict, Field, field_validator, model_validator

from qagpt.datamodel import DataModel
from qagpt.errors import InputError
from qagpt.knowledge.schedule import checked_schedule, checked_timezone
from qagpt.notation.variables import name_of
from qagpt.target import AllowList, Role, SignIn, Target, TeamFixtures, origin

HEADER_NAME = re.compile(r"[\w!#$%&'*+.^`|~-]+", re.ASCII)


def domain_name(text: str) -> str:
    return "-".join(re.findall(r"\w+", text.casefold()))[:60] or "general"


def _url(value: str) -> str:
    if value and origin(value) is None:
        raise ValueError(f'"{value}" is not an address that starts with http:// or https://')
    return value


def _headers(headers: dict[str, str]) -> dict[str, str]:
    for name, value in headers.items():
        if not HEADER_NAME.fullmatch(name) or not value.isprintable():
            raise ValueError(f"{name!r} is not a header name with a value of one line")
    return headers


def _email(value: str) -> str:
    if not re.fullmatch(r"[^@\s,;]+@[^@\s,;]+", value):
        raise ValueError(f'"{value}" is not an email address')
    return value


def _secret_name(value: str) -> str:
    if value and not re.fullmatch(r"\{\{\w+}}", value):
        raise ValueError('the address is a secret: write "{{chat_webhook}}", and set that variable')
    return value


def _listed(value: Any) -> Any:
    return re.findall(r"[^\s,;]+", value) if isinstance(value, str) else value


def _for_every_gate(value: Any) -> Any:
    return {"default": value} if isinstance(value, str | list) else value


Url = Annotated[str, AfterValidator(_url)]
Emails = Annotated[list[Annotated[str, AfterValidator(_email)]], BeforeValidator(_listed)]


class Section(DataModel):
    model_config = ConfigDict(extra="forbid")


class GateReviewers(Section):
    default: Emails = []
    questions: Emails = []
    spec: Emails = []
    strategy: Emails = []
    test_cases: Emails = []
    code_plan: Emails = []
    code: Emails = []

    def at(self, gate: str) -> list[str]:
        return getattr(self, gate) or self.default


class Reviewers(GateReviewers):
    domains: dict[str, Annotated[GateReviewers, BeforeValidator(_for_every_gate)]] = {}


class SignInSection(SignIn, Section):
    @model_validator(mode="after")
    def _one_way_at_most(self) -> "SignInSection":
        if sum(map(bool, (self.steps, self.http, self.browser_state))) > 1:
            raise ValueError("give only one of steps, http and browser_state")
        return self

    def way(self) -> SignIn | None:
        given = self.model_dump()
        return SignIn(**given) if any(given.values()) else None


class RoleSection(Section):
    sign_in: SignInSection = Field(default_factory=SignInSection)
    headers: Annotated[dict[str, str], AfterValidator(_headers)] = {}


def _named_roles(roles: dict[str, RoleSection]) -> dict[str, RoleSection]:
    if not roles:
        return roles
    from qagpt.notation.roles import DEFAULT, NOBODY, ORDINARY_WORDS

    taken = {DEFAULT, NOBODY, *ORDINARY_WORDS}
    for name in roles:
        if not re.fullmatch(r"[^\W_][\w -]{0,39}", name) or not f"as_{name_of(name)}".isidentifier():
            raise ValueError(f"{name!r} can't name a role: use up to 40 letters, digits and hyphens")
        if name_of(name) in taken:
            raise ValueError(f'"(as {name})" already means something else, so the role needs another name')
        taken.add(name_of(name))
    return roles


class FixturesSection(TeamFixtures, Section):
    @field_validator("sign_in", "client")
    @classmethod
    def _is_a_name(cls, name: str) -> str:
        if name and (not name.isidentifier() or iskeyword(name)):
            raise ValueError(f'"{name}" is not the name of a fixture, such as logged_in')
        return name


class Delivery(Section):
    """Where approved tests are proposed. An empty field is taken from the ticket or the tracker."""

    tracker: Literal["github", "gitlab", "jira"]
    repository: str = ""
    base_branch: str = ""


class TestRailSection(Section):
    """Where each night's results are published."""

    project_id: int = Field(gt=0)
    # Only for a project that has several suites.
    suite_id: int = Field(default=0, ge=0)


class Project(Section):
    base_url: Url = ""
    api_url: Url = ""
    # Absolute paths on the machine that read the profile. The OpenAPI document may be a URL.
    repo: str = ""
    python: str = ""
    openapi: str = ""
    library: str = ""
    domain: str = ""
    reviewers: Annotated[Reviewers, BeforeValidator(_for_every_gate)] = Field(default_factory=Reviewers)
    # Whoever decides a gate must be signed in as its reviewer.
    signed_in_reviewers: bool = False
    sign_in: SignInSection = Field(default_factory=SignInSection)
    headers: Annotated[dict[str, str], AfterValidator(_headers)] = {}
    roles: Annotated[dict[str, RoleSection], AfterValidator(_named_roles)] = {}
    # The Markdown itself.
    flows: str = ""
    # The certificates themselves, in PEM.
    ca_bundle: str = ""
    allowed_urls: Annotated[list[Url], BeforeValidator(_listed)] = []
    fixtures: FixturesSection = Field(default_factory=FixturesSection)
    delivery: Delivery | None = None
    schedule: Annotated[str, BeforeValidator(checked_schedule)] = ""
    timezone: Annotated[str, AfterValidator(checked_timezone)] = "UTC"
    chat_webhook: Annotated[str, AfterValidator(_secret_name)] = ""
    testrail: TestRailSection | None = None
    # The key or the name of the field that holds an issue's criteria, such as customfield_10200.
    jira_criteria_field: str = ""

    def target(self) -> Target:
        return Target(
            base_url=self.base_url,
            api_url=self.api_url,
            repo=self.repo,
            python=self.python,
            headers=self.headers,
            ca_bundle_pem=self.ca_bundle,
            sign_in=self.sign_in.way(),
            roles={
                name_of(name): Role(sign_in=role.sign_in.way(), headers=role.headers)
                for name, role in self.roles.items()
            },
            fixtures=TeamFixtures(**self.fixtures.model_dump()),
            flows=self.flows,
            allowed=AllowList(urls=[url for url in (self.base_url, self.api_url, *self.allowed_urls) if url]),
        )

    def reviewers_for(self, gate: str, domain: str = "", fallback: str = "") -> list[str]:
        """The domain's reviewers, else the project's, else those of `fallback` (QAGPT_REVIEWERS).

        The gate is a document's kind, or "questions".
        """
        domains = {domain_name(name): reviewers for name, reviewers in self.reviewers.domains.items()}
        of_domain = domains.get(domain_name(domain or self.domain), GateReviewers())
        return list(dict.fromkeys(of_domain.at(gate) or self.reviewers.at(gate) or _listed(fallback)))


class Profile(Section):
    defaults: Project = Field(default_factory=Project)
    # By tracker project key, each already merged over the defaults.
    projects: dict[str, Project] = {}

    def project(self, key: str = "") -> Project:
        named = {name.casefold(): project for name, project in self.projects.items()}
        return named.get(key.casefold(), self.defaults)

    def has(self, key: str) -> bool:
        return key.casefold() in ("", *map(str.casefold, self.projects))

    def named(self, key: str) -> Project:
        """For a key that a person typed: a slip must not test the default application instead."""
        if not self.has(key):
            raise InputError(
                f'The profile has no project "{key[:200]}".', "Add it to qagpt.toml, or name no project."
            )
        return self.project(key)

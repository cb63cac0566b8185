"""Which rules, roles and flows a ticket's prompts need, so that a model reads none that don't concern it."""

import re
from dataclasses import dataclass

from qagpt.acceptance.places import FIXTURES
from qagpt.authors.base import Brief
from qagpt.documents.circumstances import Circumstance
from qagpt.documents.kinds import Files
from qagpt.markdown.syntax import EXAMPLE_LANGUAGES
from qagpt.notation.examples import Example
from qagpt.notation.flows import NamedFlow, flows_of, needed_by
from qagpt.notation.given import sentence_for
from qagpt.notation.role_headers import RoleHeaders, headers_of, headers_variable, state_variable
from qagpt.notation.roles import NOBODY, roles_of
from qagpt.notation.sign_in import captured_by
from qagpt.notation.variables import names_in
from qagpt.runtime.verbs import VERBS, Verb
from qagpt.target import Role, SignIn, Target

MATCHERS = re.compile(r"\{\{ *\$|@within|\.\.\.\s*\]|\d{16}")
REQUEST = re.compile(r"\b(?:GET|HEAD|POST|PUT|PATCH|DELETE)\W{1,4}/|\b(?:HTTP|API)\b")
BROWSING = re.compile(r"(?i)\b(?:browser|clicks?|clicked|clicking|buttons?)\b")
LATER = re.compile(r"(?i)\b(?:eventually|poll(?:s|ed|ing)?|(?:within|after) (?:\d+ ?s|\w+ (?:sec|min)\w*))\b")


@dataclass(frozen=True)
class Notation:
    """What of a ticket's notation the text holds."""

    languages: frozenset[str]
    verbs: list[Verb]
    has_matchers: bool
    has_unique: bool

    def __bool__(self) -> bool:
        return bool(self.languages or self.has_matchers or self.has_unique)


@dataclass(frozen=True)
class Uses:
    """What the tests will drive."""

    api: bool
    browser: bool
    units: bool
    # The module of matchers, polling and files.
    support: bool


def notation_in(text: str, brief: Brief) -> Notation:
    languages = frozenset(re.findall(r"(?:```|~~~) *(\w+)", text.lower())).intersection(EXAMPLE_LANGUAGES)
    actions = set(re.findall(r"\| *(\w+)", text.lower()))
    verbs = [verb for name, verb in VERBS.items() if name in actions]
    has_matchers = brief.ticket.files or "{{$" in text or ("http" in languages and MATCHERS.search(text))
    return Notation(languages, verbs, has_matchers=bool(has_matchers), has_unique="{{unique}}" in text)


def uses_of(text: str, notation: Notation, brief: Brief) -> Uses:
    """The analysis names the main kind of test, and a ticket may hold others beside it."""
    kind = brief.analysis.test_kind if brief.analysis else "unknown"
    # A browser test sets up through the API where the team has described one.
    calls_too = kind == "ui_e2e" and bool(brief.knowledge.api_outline or REQUEST.search(text))
    browses_too = bool(brief.walks or (kind == "api" and BROWSING.search(text)))
    api = kind in ("api", "unknown") or calls_too or "http" in notation.languages
    return Uses(
        api=api,
        browser=kind in ("ui_e2e", "unknown") or browses_too or "steps" in notation.languages,
        units=kind in ("unit", "unknown") or "pycon" in notation.languages,
        support=api and (notation.has_matchers or bool(LATER.search(text))),
    )


def standard_fixtures(uses: Uses, brief: Brief, others: Files) -> list[str]:
    """Those that the tests need, and that neither the repository nor another file of theirs has."""
    has_headers = any([brief.target.headers, *(role.headers for role in brief.target.roles.values())])
    wanted = {
        "base_url": uses.api or uses.browser,
        "api": uses.api,
        "browser_type_launch_args": uses.browser,
        "page": uses.browser and has_headers,
    }
    symbols = brief.knowledge.codebase.symbols if brief.knowledge.codebase else ()
    shared = "".join(text for path, text in others.items() if "conftest" in path or f"/{FIXTURES}/" in path)
    present = {each.name for each in symbols if each.kind == "fixture"}
    present.update(re.findall(r"def (\w+)", shared))
    return [name for name, is_wanted in wanted.items() if is_wanted and name not in present]


@dataclass(frozen=True)
class RoleFacts:
    name: str
    sign_in: SignIn | None
    headers: RoleHeaders
    headers_variable: str
    state_variable: str


@dataclass(frozen=True)
class Users:
    """The team's roles and flows. It never holds a secret that the profile gives openly."""

    # All that the team has, for the documents that choose among them.
    role_names: list[str]
    flow_sentences: list[str]
    # Those that the approved documents name, for the code.
    roles: list[RoleFacts]
    flows: list[NamedFlow]
    # The top level's headers that wait for what its sign-in captures.
    captured_headers: dict[str, str]


def users_in(text: str, target: Target) -> Users:
    def is_named(name: str) -> bool:
        return Circumstance("", name, "").is_named_in(text)

    every, captures = flows_of(target), captured_by(target.sign_in)
    asked = tuple(each.given for each in every.values() if is_named(each.given.name))
    flows = needed_by([Example(given=asked)], every)
    of_flows = {role for each in flows for part in (each.example, each.cleanup) for role in roles_of(part)}
    names = [name for name in target.roles if is_named(name) or name in of_flows]
    names += [NOBODY] if is_named(f"as {NOBODY}") or is_named(f"{NOBODY} as") or NOBODY in of_flows else []
    return Users(
        role_names=list(target.roles),
        flow_sentences=[sentence_for(each.given) for each in every.values()],
        roles=[_facts(name, target) for name in names],
        flows=flows,
        captured_headers={
            name: each for name, each in target.headers.items() if captures & {*names_in(each)}
        },
    )


def _facts(name: str, target: Target) -> RoleFacts:
    role = target.roles.get(name, Role())
    return RoleFacts(
        name, role.sign_in, headers_of(role, target), headers_variable(name), state_variable(name)
    )

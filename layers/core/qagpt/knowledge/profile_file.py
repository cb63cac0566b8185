"""Reading qagpt.toml into a profile that stands without the files it names."""

import json
import re
import tomllib
from collections.abc import Iterator
from difflib import get_close_matches
from pathlib import Path
from typing import Any, get_args

from pydantic import ValidationError

from qagpt.errors import InputError
from qagpt.files import read_text
from qagpt.knowledge.profile import GateReviewers, Profile, Project, RoleSection, SignInSection
from qagpt.limits import DOCUMENT_BYTES, TICKET_BYTES
from qagpt.notation.http import Exchange, Request
from qagpt.notation.known_names import refuse_bad_flows
from qagpt.notation.sign_in import sign_in_example
from qagpt.notation.steps import StepLine
from qagpt.notation.variables import environment_name, name_of, names_in
from qagpt.runtime.secrets import is_secret_field
from qagpt.target import SignIn, origin

PROFILE_FILE = Path("qagpt.toml")

Table = dict[str, Any]
_JSON_FIELD = re.compile(r'"([^"]+)"\s*:\s*"([^"]*)"')
_FORM_FIELD = re.compile(r"(?:^|[?&])([^?&=\s]+)=([^&\s]*)")


def read_profile(path: Path | None = None) -> Profile:
    """The named profile, or else qagpt.toml in the working folder, which need not exist."""
    if path is None and not PROFILE_FILE.exists():
        return Profile()
    path = path or PROFILE_FILE
    text = read_text(path, DOCUMENT_BYTES, "profile")
    defaults = _parse(text, path)
    projects = defaults.pop("projects", {})
    if not isinstance(projects, dict) or not all(isinstance(table, dict) for table in projects.values()):
        remedy = 'Start each with its key in the tracker, such as [projects.SHOP] or [projects."acme/shop"].'
        raise InputError("a project has no key.", remedy, file=str(path), line=_line_of(["projects"], text))
    return Profile(
        defaults=_project(defaults, [], text, path),
        projects={
            key: _project(_merged(defaults, table), [key], text, path) for key, table in projects.items()
        },
    )


def _parse(text: str, path: Path) -> Table:
    try:
        return tomllib.loads(text)
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        line = re.search(r"at line (\d+)", str(error))
        raise InputError(
            f"the profile is not TOML: {error}.",
            "Put text in quotes, and a Windows path in single quotes.",
            file=str(path),
            line=int(line[1]) if line else None,
        ) from None


def _merged(defaults: Table, table: Table) -> Table:
    merged = defaults | table
    for key in defaults.keys() & table.keys() - {"sign_in"}:
        default, own = defaults[key], table[key]
        if key == "reviewers" and not isinstance(default, dict):
            default = {"default": default}
        if isinstance(default, dict) and isinstance(own, dict):
            merged[key] = _merged(default, own)
    return merged


def _project(table: Table, place: list[str], text: str, path: Path) -> Project:
    try:
        project = Project.model_validate(table)
    except ValidationError as error:
        first = error.errors()[0]
        keys = [key for key in first["loc"] if isinstance(key, str)]
        name = ".".join(keys)
        if first["type"] == "extra_forbidden":
            problem, remedy = f"{name} is not a setting of the profile.", _known_keys(keys)
        else:
            problem, remedy = f"{name}: {first['msg'].removeprefix('Value error, ')}.", "Correct it."
        raise InputError(problem, remedy, file=str(path), line=_line_of(place + keys, text)) from None
    _refuse_bad_sign_in(project.sign_in, "", path, _line_of([*place, "sign_in"], text))
    for name, role in project.roles.items():
        _refuse_bad_sign_in(role.sign_in, name, path, _line_of([*place, "roles", name], text))
    return _with_files(project, path.absolute().parent)


def _refuse_bad_sign_in(sign_in: SignInSection, role: str, path: Path, line: int | None) -> None:
    """A sign-in is shown to the model and written into the tests, so it may hold no password."""
    whose, name = (f" of {role}", name_of(f"{role} password")) if role else ("", "password")
    try:
        field = _literal_secret(sign_in)
    except InputError as error:
        if not role:
            raise
        problem = f"line {error.line} of the sign-in{whose}: {error.problem}"
        raise InputError(problem, error.remedy, file=str(path), line=line) from None
    if field:
        raise InputError(
            f'the sign-in{whose} gives "{field}" in the open, '
            "where prompts and generated tests would show it.",
            f"Write a variable such as {{{{{name}}}}} in its place, and set {environment_name(name)}.",
            file=str(path),
            line=line,
        )


def _known_keys(keys: list[str]) -> str:
    if keys[0] == "roles" and len(keys) > 2:
        inner = f"roles.{keys[1]}.sign_in"
        if len(keys) == 3 and keys[2] in SignInSection.model_fields:
            return f"Move it under [{inner}]."
        return f"Use one of: {', '.join((RoleSection if len(keys) == 3 else SignInSection).model_fields)}."
    section = Project if len(keys) == 1 else _section(keys[0]) if len(keys) == 2 else GateReviewers
    known = [*section.model_fields, *(["projects"] if section is Project else [])]
    if close := get_close_matches(keys[-1].lower(), known, n=1):
        return f'Did you mean "{close[0]}"?'
    if keys[-1] in Project.model_fields:
        return f"Move it above the [{keys[0]}] heading."
    return f"Use one of: {', '.join(known)}."


def _section(key: str) -> Any:
    declared = Project.model_fields[key].annotation
    return next(iter(get_args(declared)), declared)


def _line_of(keys: list[str], text: str) -> int | None:
    """Where the keys appear, one after the other. tomllib keeps no positions."""
    position = None
    for key in keys:
        pattern = re.compile(rf"""^[^#\n]*?(?<![\w-])({re.escape(key)})["']?\s*[=.\]]""", re.MULTILINE)
        if found := pattern.search(text, text.rfind("\n", 0, position or 0) + 1):
            position = found.start(1)
    return None if position is None else text.count("\n", 0, position) + 1


def _with_files(project: Project, folder: Path) -> Project:
    def located(name: str) -> Path:
        return folder / Path(name).expanduser()

    def with_state(way: SignInSection) -> SignInSection:
        return SignInSection(browser_state=_state(located(way.browser_state))) if way.browser_state else way

    paths = {"repo": project.repo, "library": project.library}
    if origin(project.openapi) is None:
        paths["openapi"] = project.openapi
    if Path(project.python).name != project.python:
        paths["python"] = project.python
    changes: Table = {key: str(located(name)) for key, name in paths.items() if name}
    if project.ca_bundle:
        changes["ca_bundle"] = _certificates(located(project.ca_bundle))
    changes["sign_in"] = with_state(project.sign_in)
    changes["roles"] = {
        name: role.model_copy(update={"sign_in": with_state(role.sign_in)})
        for name, role in project.roles.items()
    }
    project = project.model_copy(update=changes)
    return _with_flows(project, located(project.flows)) if project.flows else project


def _with_flows(project: Project, path: Path) -> Project:
    project = project.model_copy(update={"flows": read_text(path, TICKET_BYTES, "file of flows")})
    refuse_bad_flows(project.target(), str(path))
    return project


def _certificates(path: Path) -> str:
    pem = read_text(path, DOCUMENT_BYTES, "CA bundle")
    # Certificates alone, so that a private key in the same file is never stored.
    certificates = re.findall(r"-----BEGIN CERTIFICATE-----[^-]+-----END CERTIFICATE-----", pem)
    if not certificates:
        raise InputError("the CA bundle holds no certificate.", "Give a PEM file.", file=str(path))
    return "\n".join(certificates) + "\n"


def _state(path: Path) -> str:
    state = read_text(path, DOCUMENT_BYTES, "browser state")
    try:
        json.loads(state)
    except json.JSONDecodeError as error:
        remedy = "Save it again with: playwright codegen --save-storage FILE"
        problem = "the browser state is not JSON."
        raise InputError(problem, remedy, file=str(path), line=error.lineno) from None
    return state


def _literal_secret(sign_in: SignIn) -> str:
    """The name of the first field that is given a secret in the open, if there is one."""
    for action in sign_in_example(sign_in).actions:
        if isinstance(action, StepLine) and action.action in ("fill", "type"):
            fields = [(action.target, action.value)]
        else:
            fields = list(_fields(action.request)) if isinstance(action, Exchange) else []
        for name, value in fields:
            if value and not names_in(value) and (name == "Authorization" or is_secret_field(name)):
                return name
    return ""


def _fields(request: Request) -> Iterator[tuple[str, str]]:
    # Of "Basic user:password", only what follows the colon is secret.
    yield from ((header.name.title(), header.value.rpartition(":")[2]) for header in request.headers)
    yield from _JSON_FIELD.findall(request.body)
    yield from _FORM_FIELD.findall(f"{request.target}&{request.body}")

"""What a team's runs work with: the context files, the test secrets and the provider."""

import re
from typing import Any

from aws_lambda_powertools.event_handler.router import APIGatewayRouter

from qagpt.errors import InputError, QaGptError
from qagpt.knowledge.context import TeamContext
from qagpt.notation.variables import name_of
from qagpt.providers.registry import probe, provider_for, within_a_request
from qagpt.runtime.secrets import VARIABLE_PREFIX
from qagpt.store.contexts import FIELDS, ContextFile, Contexts, UploadedFile, text_of
from qagpt.store.variables import NAME, VALUE_CHARS
from qagpt.waiting import waiting_for_outside
from qagpt.web.dashboard.member import Member, for_members
from qagpt.web.forms import Upload, saved
from qagpt.web.responses import Reply, redirect

router = APIGatewayRouter()


@for_members(router, "GET", "/dashboard/settings")
def show(member: Member, **outcome: Any) -> Reply:
    services, team = member.services, member.caller.team
    profile = services.profile(team)
    # Every form on the page names the chosen project, so that none of them resets it.
    project = member.form["project"] or member.query.get("project", "")
    if member.refusal and not profile.has(project):
        project = ""
    profile.named(project)
    pushed = _contexts(member).pushed_for(project).context
    return member.page(
        "settings",
        provider=services.settings.llm_provider,
        profile=profile,
        project=project,
        pushed=pushed,
        files=_contexts(member).files(project, pushed),
        text_of=text_of,
        secrets=services.variables(team).names(),
        fixed_secrets=sorted(services.fixed_variables(team)),
        **outcome,
    )


@for_members(router, "POST", "/dashboard/settings/provider", again=show)
def check_provider(member: Member) -> Reply:
    settings = member.services.settings_with_secrets()
    try:
        with waiting_for_outside():
            reply = probe(provider_for(within_a_request(settings)))
    except QaGptError as error:
        return show(member, provider_error=error)
    return show(member, provider_reply=reply)


@for_members(router, "POST", "/dashboard/settings/context", again=show)
def upload_context(member: Member) -> Reply:
    project, uploads = _project(member), member.form.uploads
    # Both are read before either is stored.
    read = {name: _read(name, uploads[name]) for name in FIELDS if name in uploads}
    if not read:
        raise InputError("No file was sent.", "Choose a tech context, a codebase map or both.")
    for name, context in read.items():
        _contexts(member).upload(project, name, context, member.caller.name)
    return _done(member, "yes")


@for_members(router, "POST", "/dashboard/settings/context/remove", again=show)
def remove_upload(member: Member) -> Reply:
    for name in FIELDS:
        if name == member.form["file"]:
            _contexts(member).uploaded(_project(member), name).put(UploadedFile(by=member.caller.name))
    return _done(member, "removed")


@for_members(router, "POST", "/dashboard/settings/secrets", again=show)
def set_secret(member: Member) -> Reply:
    name, value = _secret_name(member), member.form["secret"]
    if not 0 < len(value) <= VALUE_CHARS:
        raise InputError("The secret was not saved.", f"Give it a value of 1 to {VALUE_CHARS:,} characters.")
    member.services.variables(member.caller.team).set(name, value)
    return _done(member, "secret")


@for_members(router, "POST", "/dashboard/settings/secrets/delete", again=show)
def delete_secret(member: Member) -> Reply:
    member.services.variables(member.caller.team).delete(_secret_name(member))
    return _done(member, "deleted")


def _read(name: ContextFile, upload: Upload) -> TeamContext:
    # It can index a whole repository, and only this request should wait for that to load.
    from qagpt.knowledge.read import read_context

    with saved(upload) as path:
        read = read_context(tech_context_path=path) if name == "tech_context" else read_context(None, path)
    if not text_of(read, name):
        raise InputError(
            "the file is empty, or has only headings and comments. Nothing was changed.",
            "Choose one that is filled in.",
            file=upload.name,
        )
    return read


def _secret_name(member: Member) -> str:
    name = name_of(member.form["name"].strip().removeprefix(VARIABLE_PREFIX)).upper()
    if not re.fullmatch(NAME, name):
        raise InputError(
            "That can't be a secret's name.",
            "Use the letters a to z, digits and underscores, with a letter first.",
        )
    if name in member.services.fixed_variables(member.caller.team):
        raise InputError(
            f"{name.lower()} is set where the server runs, and that value would win over this one.",
            "Choose another name, or ask whoever runs QA-GPT for your team to change it.",
        )
    return name


def _done(member: Member, what: str) -> Reply:
    return redirect("/dashboard/settings", project=member.form["project"], saved=what)


def _project(member: Member) -> str:
    member.services.profile(member.caller.team).named(member.form["project"])
    return member.form["project"]


def _contexts(member: Member) -> Contexts:
    return member.services.team(member.caller.team).contexts

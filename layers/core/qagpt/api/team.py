"""/team: keys, test secrets, the profile and the pushed context."""

import sysconfig
from typing import Annotated

from aws_lambda_powertools.event_handler.openapi.params import Path, Query
from aws_lambda_powertools.event_handler.router import APIGatewayRouter
from pydantic import ValidationError

from qagpt.api import schemas
from qagpt.api.checkup import checkup
from qagpt.api.runs import caller
from qagpt.auth import webhook_secret
from qagpt.errors import ForbiddenError, InputError, NotFoundError
from qagpt.knowledge.profile import Profile
from qagpt.services import current_services
from qagpt.sign_on.setup import check_profile
from qagpt.store.teams import Team
from qagpt.store.variables import NAME
from qagpt.target import origin

router = APIGatewayRouter()
VariableName = Annotated[str, Path(pattern=NAME)]


@router.get("/team", summary="The key's team")
def show() -> schemas.TeamSummary:
    services, team = current_services(), _team()
    return schemas.TeamSummary(
        team=team.name,
        provider=services.settings.llm_provider,
        projects=list(services.profile(team.name).projects),
        webhook_secret=webhook_secret(services, team.name),
        # Every function has the same Python and processor.
        runner=schemas.RunnerPlatform(
            python=sysconfig.get_python_version(), platform=sysconfig.get_platform()
        ),
    )


@router.post("/team/checkup", summary="Check the model, the mail, the quota and the runner")
def check() -> schemas.Checkup:
    return schemas.Checkup(checks=checkup(current_services(), caller()))


@router.post("/team/keys", summary="Make a key", status_code=201)
def make_key(body: schemas.NewKey) -> schemas.MadeKey:
    key, secret = _team(body.team).make_key(body.name)
    return schemas.MadeKey(**key.model_dump(), key=secret)


@router.get("/team/keys", summary="The team's keys")
def keys(team: Annotated[str, Query(max_length=40)] = "") -> schemas.Keys:
    return schemas.Keys(keys=[schemas.KeySummary(**key.model_dump()) for key in _team(team).keys()])  # noqa: SIM118


@router.delete("/team/keys/<key_id>", summary="Revoke a key")
def revoke_key(key_id: str, team: Annotated[str, Query(max_length=40)] = "") -> schemas.KeySummary:
    key = _team(team).revoke_key(key_id)
    if key is None:
        raise NotFoundError("The team has no such key. List its keys for their ids.")
    return schemas.KeySummary(**key.model_dump())


@router.get("/team/vars", summary="The names of the team's test secrets")
def variables() -> schemas.VariableNames:
    return schemas.VariableNames(names=current_services().variables(_team().name).names())


@router.put("/team/vars/<name>", summary="Set a test secret, which can't be read back")
def set_variable(name: VariableName, body: schemas.VariableValue) -> schemas.VariableNames:
    current_services().variables(_team().name).set(name, body.value)
    return schemas.VariableNames(names=[name])


@router.delete("/team/vars/<name>", summary="Delete a test secret")
def delete_variable(name: VariableName) -> schemas.VariableNames:
    current_services().variables(_team().name).delete(name)
    return schemas.VariableNames(names=[name])


@router.put("/team/profile", summary="Replace the team's profile")
def put_profile(body: Profile) -> schemas.TeamSummary:
    check_profile(current_services().settings, body)
    # Paths on the sender's machine must never be read as paths on ours.
    for project in (body.defaults, *body.projects.values()):
        project.repo = project.python = project.library = ""
        project.openapi = project.openapi if origin(project.openapi) else ""
    _team().profile.put(body)
    return show()


@router.post("/team/uploads/<sha256>", summary="Where to upload a file that is too large for the API")
def upload(sha256: Annotated[str, Path(pattern=r"^[0-9a-f]{64}$")]) -> schemas.Upload:
    return schemas.Upload(url=current_services().bucket.presigned("put_object", _team().upload_key(sha256)))


@router.put("/team/context", summary="Replace what authors know of a project")
def put_context(body: schemas.ContextUploads) -> schemas.TeamSummary:
    try:
        _team().adopt_uploads(body.project, body.context_sha256, body.source_sha256)
    except ValidationError:
        raise InputError(
            "The uploaded context can't be read.", "Send it with `qagpt context push`."
        ) from None
    return show()


def _team(named: str = "") -> Team:
    if named not in ("", caller().team) and not caller().is_admin:
        raise ForbiddenError("Only the instance's own key may manage another team's keys.")
    return current_services().team(named or caller().team)

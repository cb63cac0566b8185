"""Every HTTP request comes through here, and every error becomes a status here."""

import json
from functools import cache
from typing import Any, NoReturn

from aws_lambda_powertools.event_handler import APIGatewayRestResolver, Response
from aws_lambda_powertools.event_handler.openapi.exceptions import RequestValidationError
from aws_lambda_powertools.event_handler.openapi.models import APIKey, APIKeyIn, HTTPBearer, Server
from aws_lambda_powertools.utilities.data_classes import APIGatewayProxyEvent

from qagpt.api import projects, runs, team, webhooks
from qagpt.api.large_bodies import fitted, take_uploaded_body
from qagpt.api.schemas import Health
from qagpt.auth import authenticate
from qagpt.errors import InputError, NotFoundError, QaGptError
from qagpt.observability import logger
from qagpt.services import current_services
from qagpt.trackers.payloads import load_payload
from qagpt.web.app import pages
from qagpt.web.responses import status_of

KEYED = ("runs", "projects", "team")
OPEN = ("health", "openapi.json", "webhooks")


def respond(event: dict[str, Any], context: Any) -> dict[str, Any]:
    section = event["path"].strip("/").partition("/")[0]
    try:
        if section not in (*KEYED, *OPEN):
            return fitted(current_services(), pages().resolve(event, context))
        if section in KEYED:
            _admit(APIGatewayProxyEvent(event))
        routed = event | {"path": projects.with_key_quoted(event["path"])}
        return fitted(current_services(), api().resolve(routed, context))
    except QaGptError as error:
        return _failure(status_of(error), str(error))
    except Exception:
        # The path may be a review link, so only its first part is logged.
        logger.exception("Request failed", section=section if section.isalpha() else "")
        return _failure(500, "QA-GPT failed to answer. Its log has the cause.")


@cache
def api() -> APIGatewayRestResolver:
    app = APIGatewayRestResolver(enable_validation=True)
    for router in (runs.router, projects.router, team.router, webhooks.router):
        app.include_router(router)

    @app.head("/health", include_in_schema=False)
    @app.get("/health", summary="Whether the API answers", security=[])
    def health() -> Health:
        return Health(status="ok")

    @app.get("/openapi.json", include_in_schema=False)
    def openapi() -> Response[str]:
        document = app.get_openapi_json_schema(
            title="QA-GPT",
            version="1",
            servers=[Server(url=current_services().public_url)],
            security_schemes={"bearer": HTTPBearer(), "key": APIKey(name="X-API-Key", in_=APIKeyIn.header)},
            security=[{"bearer": []}, {"key": []}],
        )
        return Response(200, "application/json", document)

    @app.exception_handler(RequestValidationError)  # type: ignore[untyped-decorator]
    def invalid(error: RequestValidationError) -> NoReturn:
        problems = (f"{'.'.join(map(str, each['loc']))}: {each['msg']}" for each in error.errors()[:5])
        raise InputError(f"{'; '.join(problems)}.", "See /openapi.json.")

    @app.not_found
    def no_route(_error_: Exception) -> NoReturn:
        raise NotFoundError("There is no such route. See /openapi.json.")

    return app


def _admit(request: APIGatewayProxyEvent) -> None:
    """Before the route's own validation, so that a stranger learns nothing from it."""
    caller = authenticate(current_services(), request.headers)
    take_uploaded_body(current_services(), caller.team, request)
    if request.body:
        try:
            load_payload(request.decoded_body or "")
        except UnicodeDecodeError:
            raise InputError("The body is not UTF-8.", "Send UTF-8 JSON.") from None
    api().append_context(caller=caller)


def _failure(status: int, message: str) -> dict[str, Any]:
    headers = {
        "Content-Type": ["application/json"],
        **({"WWW-Authenticate": ["Bearer"]} if status == 401 else {}),
    }
    body = json.dumps({"error": message})
    return {"statusCode": status, "multiValueHeaders": headers, "body": body, "isBase64Encoded": False}

"""/webhooks: trackers sign what they send, in place of a key."""

import base64
from typing import Annotated

from aws_lambda_powertools.event_handler import Response
from aws_lambda_powertools.event_handler.openapi.params import Query
from aws_lambda_powertools.event_handler.router import APIGatewayRouter

from qagpt.api.schemas import WebhookReply
from qagpt.auth import webhook_secret
from qagpt.observability import logger
from qagpt.runs.events import follow_event
from qagpt.services import current_services
from qagpt.trackers.issue import Closed, Ignored, RefusedTicketError
from qagpt.trackers.webhooks import Received, receive

router = APIGatewayRouter()


@router.post("/webhooks/<tracker>", summary="An event from github, jira or gitlab", security=[])
def webhook(
    tracker: str, team: Annotated[str, Query(pattern=r"^[A-Za-z0-9_-]{0,40}$")] = ""
) -> Response[WebhookReply]:
    services, event = current_services(), router.current_event
    team = team or services.settings.team_id
    body = base64.b64decode(event.body or "") if event.is_base64_encoded else (event.body or "").encode()
    secret, label = webhook_secret(services, team), services.settings.qagpt_trigger_label

    def criteria_field(project: str) -> str:
        return services.profile(team).project(project).jira_criteria_field

    received: Received | Ignored | RefusedTicketError
    try:
        received = receive(tracker, event.headers, body, secret, label, criteria_field)
    except RefusedTicketError as error:
        received = error
    if isinstance(received, Ignored) and not isinstance(received, Closed):
        return _ignored(received.reason)
    outcome = follow_event(services, team, received)
    if isinstance(outcome, Ignored):
        return _ignored(outcome.reason)
    return Response(202, "application/json", WebhookReply(run_id=outcome.run_id))


def _ignored(reason: str) -> Response[WebhookReply]:
    logger.info("Webhook ignored", reason=reason)
    return Response(200, "application/json", WebhookReply(ignored=reason))

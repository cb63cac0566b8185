"""Asking for a ticket's status comment to be brought up to date.

Only the delivering function holds the trackers' tokens. Nobody waits for it, so a slow tracker delays no run.
"""

import json

from botocore.exceptions import BotoCoreError, ClientError

from qagpt.observability import logger
from qagpt.services import Services
from qagpt.store.records import Run


def tell_ticket(services: Services, run: Run) -> None:
    """Call it after the run's status has changed."""
    if run.comments:
        ask_for_comment(services, {"run_id": run.run_id})


def ask_for_comment(services: Services, about: dict[str, object]) -> None:
    try:
        services.client("lambda").invoke(
            FunctionName=services.wiring.deliver_function,
            InvocationType="Event",
            Payload=json.dumps({"comment": about}).encode(),
        )
    except (BotoCoreError, ClientError) as error:
        logger.warning("The status comment was not asked for", reason=str(error))

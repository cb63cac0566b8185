"""API Gateway, in process: HTTP requests become the events that the API's handler gets on AWS."""

import base64
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from threading import Event, Lock
from typing import Any
from urllib.parse import urlencode
from uuid import uuid4

from aws_lambda_powertools.event_handler.api_gateway import BaseRouter
from werkzeug.wrappers import Request, Response

from qagpt.limits import MB
from qagpt.target import is_loopback
from qagpt.waiting import stepping_aside
from qagpt_cli.local.functions import Functions
from qagpt_cli.local.mailbox import Mailbox

BODY_BYTES = 10 * MB
# How `qagpt run --approve` says that it is no person. On AWS, nothing reads this header.
AUTOMATIC_HEADER = "X-QAGPT-Automatic"


@dataclass
class Gateway:
    functions: Functions
    mailbox: Mailbox
    # The port is taken first, so that a busy one is reported at once. Requests wait for the rest.
    open: Event = field(default_factory=Event)
    # Powertools keeps the current event on its class, so requests take turns.
    _turn: Lock = field(default_factory=Lock)

    def respond(self, request: Request) -> Response:
        # Another site's page can point its own name at loopback, but can't send ours as the host.
        if not is_loopback(request.host_url):
            return Response("Use 127.0.0.1 or localhost.", 421)
        if (request.content_length or 0) <= BODY_BYTES:
            event = _event(request)
        elif request.path.startswith("/dashboard/") and request.mimetype == "multipart/form-data":
            event = _event_without_files(request)
        else:
            message = '{"error": "The request is larger than the limit of 10 MB. Split it."}'
            return Response(message, 413, content_type="application/json")
        self.open.wait()
        if request.path.rstrip("/") == "/inbox":
            # Imported here, so that a run's start doesn't wait for the templates.
            from qagpt_cli.local.inbox import inbox_page

            return inbox_page(self.mailbox)
        stepping_aside.set(self._out_of_turn)
        with self._turn:
            reply = self.functions.handler("api")(event, None)
        body = reply.get("body") or ""
        headers = [(name, value) for name, values in reply["multiValueHeaders"].items() for value in values]
        return Response(
            base64.b64decode(body) if reply["isBase64Encoded"] else body, reply["statusCode"], headers
        )

    @contextmanager
    def _out_of_turn(self) -> Iterator[None]:
        """A service that hangs must stall only the request that waits for it."""
        own_event = getattr(BaseRouter, "current_event", None)
        self._turn.release()
        try:
            yield
        finally:
            self._turn.acquire()
            if own_event is not None:
                BaseRouter.current_event = own_event


def _event_without_files(request: Request) -> dict[str, Any]:
    """What was typed is passed on, so that the form can come back with it."""
    request.max_form_memory_size = BODY_BYTES
    event = _event(request, urlencode(request.form.to_dict()).encode())
    event["headers"]["Content-Type"] = "application/x-www-form-urlencoded"
    event["requestContext"]["droppedBytes"] = request.content_length
    return event


def _event(request: Request, body: bytes | None = None) -> dict[str, Any]:
    request.max_content_length = BODY_BYTES
    body = request.get_data() if body is None else body
    return {
        "resource": "/{proxy+}",
        "path": request.path,
        "httpMethod": request.method,
        "headers": dict(request.headers),
        "multiValueHeaders": {name: [value] for name, value in request.headers},
        "queryStringParameters": request.args.to_dict() or None,
        "multiValueQueryStringParameters": request.args.to_dict(flat=False) or None,
        "requestContext": {
            "requestId": str(uuid4()),
            "stage": "$default",
            "path": request.path,
            "authorizer": {"automatic": True} if AUTOMATIC_HEADER in request.headers else {},
        },
        "body": base64.b64encode(body).decode() if body else None,
        "isBase64Encoded": bool(body),
    }

"""Lambda takes and returns 6 MB at most, so a larger body goes by way of the bucket."""

import base64
import re
from typing import Any

from aws_lambda_powertools.utilities.data_classes import APIGatewayProxyEvent
from pydantic_core import to_json

from qagpt.errors import InputError
from qagpt.limits import SUITE_BYTES, UPLOAD_HEADER
from qagpt.services import Services


def take_uploaded_body(services: Services, team: str, request: APIGatewayProxyEvent) -> None:
    """A request may name an upload, by its hash, in place of its body."""
    if (sha256 := request.headers.get(UPLOAD_HEADER)) is None:
        return
    key = services.team(team).upload_key(sha256)
    body = services.bucket.find_bytes(key, SUITE_BYTES + 1) if re.fullmatch("[0-9a-f]{64}", sha256) else None
    if body is None:
        raise InputError(f"{UPLOAD_HEADER} names no upload.", "Upload the body first: see docs/api.md.")
    if len(body) > SUITE_BYTES:
        raise InputError("The uploaded body is larger than the limit of 10 MB.", "Split it.")
    request.raw_event.update(body=base64.b64encode(body).decode(), isBase64Encoded=True)


def fitted(services: Services, reply: dict[str, Any]) -> dict[str, Any]:
    """The reply, or a redirect to its body."""
    limit, body = services.wiring.largest_reply_bytes, reply.get("body") or ""
    # No character takes more than twelve bytes of JSON.
    if not limit or len(body) * 12 < limit or len(to_json(reply, ensure_ascii=True)) < limit:
        return reply
    headers = {name.lower(): values for name, values in reply["multiValueHeaders"].items()}
    content = base64.b64decode(body) if reply["isBase64Encoded"] else body.encode()
    url = services.bucket.lend(content, headers["content-type"][0], *headers.get("content-disposition", []))
    moved = {"Location": [url], "Cache-Control": ["no-store"], "Referrer-Policy": ["no-referrer"]}
    return {"statusCode": 303, "multiValueHeaders": moved, "body": "", "isBase64Encoded": False}

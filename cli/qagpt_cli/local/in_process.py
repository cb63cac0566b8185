"""The SDK's requests, answered with no socket between: a run makes hundreds."""

from io import BytesIO
from typing import Any
from urllib.parse import unquote, urlsplit

from boto3 import Session
from botocore import UNSIGNED
from botocore.awsrequest import AWSPreparedRequest, AWSResponse
from urllib3 import HTTPResponse
from werkzeug.wrappers import Request

from qagpt_cli.local.cloud import REGION, Cloud


def answer_in_process(session: Session, service: str, cloud: Cloud) -> None:
    # Only the key and the service are ever read, so nothing is signed.
    credential = f"AWS4 Credential={cloud.access_key}/0/{REGION}/{service}/aws4_request"

    def choose_signer(signature_version: str, **_event: object) -> object:
        """A presigned address is for another process."""
        return None if signature_version.endswith("-query") else UNSIGNED

    def send(request: AWSPreparedRequest, **_event: object) -> AWSResponse:
        reply = cloud.respond(Request(_environ(request) | {"HTTP_AUTHORIZATION": credential}))
        headers: Any = dict(reply.headers)
        body = HTTPResponse(BytesIO(reply.get_data()), preload_content=False)
        return AWSResponse(request.url, reply.status_code, headers, body)

    # The stubs know no handler that returns a value.
    events: Any = session.events
    events.register(f"choose-signer.{service}", choose_signer)
    events.register(f"before-send.{service}", send)


def _environ(request: AWSPreparedRequest) -> dict[str, Any]:
    sent: Any = request.body or b""
    body = sent.read() if hasattr(sent, "read") else sent
    url = urlsplit(request.url)
    headers = {
        f"HTTP_{name.upper().replace('-', '_')}": value.decode() if isinstance(value, bytes) else value
        for name, value in request.headers.items()
    }
    return headers | {
        "REQUEST_METHOD": request.method,
        "PATH_INFO": unquote(url.path, "latin-1"),
        "QUERY_STRING": url.query,
        "HTTP_HOST": url.netloc,
        "CONTENT_TYPE": headers.get("HTTP_CONTENT_TYPE", ""),
        "CONTENT_LENGTH": str(len(body)),
        "wsgi.input": BytesIO(body),
        "wsgi.url_scheme": url.scheme,
    }

"""The API's handler as a REST API's stage serves it: over TLS, under a prefix that the handler never sees."""

from base64 import b64encode
from contextlib import contextmanager
from threading import Lock, Thread

from werkzeug.serving import make_server
from werkzeug.wrappers import Request, Response

from qagpt_cli.local.server import QuietHandler
from qagpt_lambdas.api import handler

STAGE = "v1"


def _event(request):
    body = request.get_data()
    # As HTTP/2 spells them.
    headers = {name.lower(): value for name, value in request.headers}
    return {
        "resource": "/{proxy+}",
        "path": request.path.removeprefix(f"/{STAGE}") or "/",
        "httpMethod": request.method,
        "headers": headers,
        "multiValueHeaders": {name: [value] for name, value in headers.items()},
        "queryStringParameters": request.args.to_dict() or None,
        "multiValueQueryStringParameters": request.args.to_dict(flat=False) or None,
        "requestContext": {"stage": STAGE, "path": request.path},
        "body": b64encode(body).decode() if body else None,
        "isBase64Encoded": bool(body),
    }


@contextmanager
def api_gateway():
    """Yields the stage's address, and the requests that missed the stage."""
    strays, turn = [], Lock()

    @Request.application
    def respond(request):
        if request.path.split("/")[1] != STAGE:
            strays.append(request.path)
            return Response('{"message":"Forbidden"}', 403)
        with turn:
            reply = handler(_event(request), None)
        headers = [(name, value) for name, values in reply["multiValueHeaders"].items() for value in values]
        return Response(reply["body"], reply["statusCode"], headers)

    server = make_server("127.0.0.1", 0, respond, True, request_handler=QuietHandler, ssl_context="adhoc")
    Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
    try:
        yield f"https://127.0.0.1:{server.port}/{STAGE}", strays
    finally:
        server.shutdown()

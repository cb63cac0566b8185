"""An HTTP server on loopback that answers each request through a function, and keeps what it was sent."""

import json
import threading
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from email.message import Message
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


@dataclass
class Received:
    path: str
    headers: Message
    body: dict


@dataclass
class Server:
    url: str = ""
    requests: list = field(default_factory=list)


@contextmanager
def json_server(answer):
    """`answer(received)` returns a status, a JSON body and, optionally, headers."""
    seen = Server()

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            body = json.loads(self.rfile.read(int(self.headers.get("Content-Length", 0))) or b"{}")
            received = Received(self.path, self.headers, body)
            seen.requests.append(received)
            # A client that timed out has hung up.
            with suppress(ConnectionError):
                self.reply(*answer(received))

        do_GET = do_POST

        def reply(self, status, body, headers=None):
            data = json.dumps(body).encode()
            self.send_response(status)
            usual = {"Content-Type": "application/json", "Content-Length": len(data)}
            for name, value in (usual | (headers or {})).items():
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write(data)

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        seen.url = f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        try:
            yield seen
        finally:
            server.shutdown()

"""What the trackers share: routing, paging, comments, and faults on request."""

import json
import re
import threading
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, HTTPServer
from urllib.parse import parse_qsl, unquote, urlsplit

from qagpt.trackers.client import Access

TOKEN = "token-of-the-tests"
US, SOMEONE = 1, 2
# Far below what a client asks for, so that a few items fill several pages.
PAGE_SIZE = 3


@dataclass
class Call:
    method: str
    path: str
    query: dict
    headers: dict
    body: object


@dataclass
class Reply:
    status: int
    body: object
    headers: dict = field(default_factory=dict)


@dataclass
class Comment:
    id: int
    issue: str
    author: int
    body: object


NOT_FOUND = Reply(404, {"message": "Not Found"})


class Tracker:
    name = prefix = email = ""

    def __init__(self):
        self.calls, self.comments, self.routes, self._faults = [], [], [], {}

    def __enter__(self):
        self._server = HTTPServer(("127.0.0.1", 0), _Handler)
        self._server.tracker = self
        self.url = self.paging_url = f"http://127.0.0.1:{self._server.server_port}"
        self.access = Access(self.name, self.url + self.prefix, TOKEN, self.email)
        threading.Thread(target=self._server.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self._server.shutdown()
        self._server.server_close()

    def fail(self, status, headers=None, *, after=0, applied=False):
        """Let `after` calls through and fail the next, once its write has been `applied` or before."""
        self._faults[len(self.calls) + after] = Reply(status, {"message": "Fault"}, headers or {}), applied

    def add_comment(self, issue, body, author=SOMEONE):
        self.comments.append(Comment(len(self.comments) + 1, issue, author, body))
        return self.comments[-1]

    def comments_on(self, issue):
        return [comment for comment in self.comments if comment.issue == issue]

    def answer(self, call):
        fault, applied = self._faults.pop(len(self.calls), (None, True))
        self.calls.append(call)
        reply = self._route(call) if applied else None
        return fault or reply

    def page(self, call, items):
        number = int(call.query.get("page", 1))
        link = f'<{self.paging_url}{call.path}?page={number + 1}>; rel="next"'
        headers = {"Link": link} if number * PAGE_SIZE < len(items) else {}
        return Reply(200, items[(number - 1) * PAGE_SIZE : number * PAGE_SIZE], headers)

    def _route(self, call):
        if not self.is_authorised(call.headers):
            return Reply(401, {"message": "Bad credentials"})
        for route, handler in self.routes:
            method, pattern = route.split()
            if method == call.method and (found := re.fullmatch(self.prefix + pattern, call.path)):
                reply = handler(call, *map(unquote, found.groups()))
                return reply if isinstance(reply, Reply) else Reply(201 if method == "POST" else 200, reply)
        return NOT_FOUND


class _Handler(BaseHTTPRequestHandler):
    def _serve(self):
        url = urlsplit(self.path)
        body = json.loads(self.rfile.read(int(self.headers.get("Content-Length", 0))) or "null")
        headers = {name.lower(): value for name, value in self.headers.items()}
        reply = self.server.tracker.answer(
            Call(self.command, url.path, dict(parse_qsl(url.query, keep_blank_values=True)), headers, body)
        )
        content = (reply.body if isinstance(reply.body, str) else json.dumps(reply.body)).encode()
        self.send_response(reply.status)
        for name, value in {**reply.headers, "Content-Length": len(content)}.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(content)

    do_GET = do_POST = do_PUT = do_PATCH = _serve

    def log_message(self, *_):
        pass

"""A server on loopback that answers as each request asks it to, byte for byte."""

import json
import threading
import time
from collections import Counter
from contextlib import contextmanager, suppress
from hashlib import sha256
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlencode, urlsplit


def giving(body="", **options):
    """A request whose reply has this body. `type` is its Content-Type, and other options are headers."""
    return "GET /give?" + urlencode({"body": body, **options}, doseq=True)


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        url = urlsplit(self.path)
        pairs = parse_qsl(url.query, keep_blank_values=True)
        asked = dict(pairs)
        if url.path == "/job":
            self.server.asked[asked["id"]] += 1
            time.sleep(float(asked.get("delay", 0)))
            is_done = self.server.asked[asked["id"]] >= int(asked["after"])
            self.reply(json.dumps({"state": "done" if is_done else "running"}))
        elif url.path == "/cookies":
            self.reply(self.headers.get("Cookie", "none"), "text/plain")
        else:
            headers = [
                (name.replace("_", "-"), value) for name, value in pairs if name not in ("body", "type")
            ]
            self.reply(asked["body"], asked.get("type", "application/json"), headers)

    def do_POST(self):
        data = self.rfile.read(int(self.headers["Content-Length"]))
        if self.path == "/echo":
            self.reply(data, self.headers.get("Content-Type", "text/plain"))
        else:
            facts = {
                "size": len(data),
                "sha256": sha256(data).hexdigest(),
                "type": self.headers["Content-Type"],
            }
            self.reply(json.dumps(facts | {"text": data[:1000].decode(errors="replace")}))

    def reply(self, body, content_type="application/json", headers=()):
        data = body if isinstance(body, bytes) else body.encode()
        with suppress(ConnectionError):
            self.send_response(200)
            for name, value in [("Content-Type", content_type), ("Content-Length", len(data)), *headers]:
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write(data)

    def log_message(self, *_):
        pass


@contextmanager
def mirror():
    with ThreadingHTTPServer(("127.0.0.1", 0), _Handler) as server:
        server.asked = Counter()
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}"
        finally:
            server.shutdown()

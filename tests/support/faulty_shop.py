"""A shop on loopback that goes wrong in the ways that a result has to explain."""

import json
import threading
from collections import ChainMap
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

TOKEN = "issued-7f3a91c2e4"
SUM = "<h1>Basket</h1><p>Sum: 31.20</p>"
PAGES = {
    "/plain": SUM,
    "/banner": SUM + "<p class=warning>You must order by noon</p>",
    "/widget": SUM + "<script>fetch('/absent'); fetch('/status/503')</script>",
    "/live": SUM + "<script>new SharedWorker('/worker.js'); fetch('/silent')</script>",
    "/long": "<div style=height:3000px></div><p style='background:#f00;height:300px'>Sum: 31.20</p>",
    "/order": "<form method=post action=/status/500><button>Order</button></form>",
    "/gateway": "<button onclick=\"fetch('/status/502', {method: 'POST'})\">Order</button>",
    "/slow": "<button onclick=\"fetch('/silent', {method: 'POST'})\">Order</button>",
    "/join": "<p class=warning>You must be over 18</p><label>Name <input></label>"
    "<button onclick=\"this.outerHTML = '<p class=error>That name is taken</p>'\">Join</button>",
    "/frozen": "<button onclick='setTimeout(() => { for (;;); })'>Freeze</button>",
    "/worker.js": "",
}


class Shop(BaseHTTPRequestHandler):
    def do_GET(self):
        body = self.rfile.read(int(self.headers["Content-Length"] or 0))
        with suppress(ConnectionError):
            self.answer(self.path.partition("?")[0], body)

    do_POST = do_GET

    def answer(self, path, body):
        if path in self.server.pages:
            self.reply(200, self.server.pages[path], {"Content-Type": "text/html; charset=utf-8"})
        elif path.startswith("/status/"):
            self.reply(int(path[-3:]), "<h1>Something broke</h1>", {"Content-Type": "text/html"})
        elif path == "/quotes":
            self.reply(201, json.dumps({"total": json.loads(body)["items"] * 7}), {"X-Quote": "q1"})
        elif path == "/login":
            self.reply(200, json.dumps({"access_token": TOKEN}))
        elif path == "/echo":
            self.reply(200, json.dumps({"seen": list(self.headers.values())}))
        elif path == "/garbled":
            self.reply(200, "not gzip", {"Content-Encoding": "gzip"})
        elif path in ("/cut", "/endless", "/drip"):
            self.reply(200, "{", {"Content-Length": 10_000})
            while path != "/cut" and not self.server.closing.wait(0.1):
                self.wfile.write(b" " * (path == "/drip"))
        elif path == "/silent":
            self.server.closing.wait()
        elif path != "/crash":
            self.reply(404, "{}")

    def reply(self, status, text, headers=None):
        self.send_response(status)
        usual = {"Content-Type": "application/json", "Content-Length": len(text.encode())}
        for name, value in (usual | (headers or {})).items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(text.encode())

    def log_message(self, *_):
        pass


@contextmanager
def serve_shop(pages=None):
    """Gives its address. The further pages may be changed while it runs."""
    with ThreadingHTTPServer(("127.0.0.1", 0), Shop) as server:
        server.pages, server.closing = ChainMap({} if pages is None else pages, PAGES), threading.Event()
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}"
        finally:
            server.closing.set()
            server.shutdown()

"""A desk-booking site with a sign-in, a dialog of two steps and a row menu, whose names no ticket gives.

`python desk_app.py PORT` serves it, with the bug that BUG names.
"""

import json
import os
import sys
import threading
from contextlib import contextmanager
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qs

PASSWORD = "a-Test-secret-77"
SIGN_IN = """<title>Desks</title><form method=post action=/enter>
<label>Badge <input name=badge></label><label>Passphrase <input type=password name=secret></label>
<button>Let me in</button></form>"""
BOARD = """<title>Desks</title><main><h1>Desk board</h1><p>NOTICE</p><p role=status></p>
<button onclick="wizard.showModal()">Claim a spot</button>
<table><tbody></tbody></table></main>
<dialog id=wizard aria-label="New claim">
<div id=one><label>Purpose <input id=purpose></label>
<button onclick="one.hidden = true; two.hidden = false">Onward</button></div>
<div id=two hidden><label>Zone <select id=zone><option>Atrium<option>Loft</select></label>
<button onclick="send('/claim', {purpose: purpose.value, zone: zone.value})">Lock it in</button></div>
</dialog>
<script>
async function send(path, body) {
  const reply = await (await fetch(path, {method: 'POST', body: JSON.stringify(body)})).json();
  wizard.close(); one.hidden = false; two.hidden = true;
  draw(reply.rows);
  document.querySelector('[role=status]').textContent = reply.message;
}
function draw(rows) {
  const body = document.querySelector('tbody');
  body.replaceChildren();
  for (const [id, [purpose, zone]] of Object.entries(rows)) {
    const row = body.insertRow();
    row.insertCell().textContent = purpose;
    row.insertCell().textContent = zone;
    const cell = row.insertCell();
    cell.innerHTML = `<button aria-label="Options for claim ${id}">…</button>
      <div role=menu hidden><button role=menuitem>Release</button></div>`;
    cell.firstChild.onclick = () => { cell.lastChild.hidden = false };
    cell.lastChild.onclick = () => confirm('Release it?') && send('/release', {id});
  }
}
draw(ROWS);
</script>"""


@dataclass
class Desks:
    url: str = ""
    bug: str = ""
    notice: str = "Welcome."
    rows: dict = field(default_factory=lambda: {"100": ["Stand-up", "Atrium"]})
    requests: list = field(default_factory=list)

    def change(self, path, body):
        if path == "/claim":
            zone = "Atrium" if self.bug == "wrong_zone" else body["zone"]
            self.rows[str(100 + len(self.requests))] = [body["purpose"], zone]
            return "Booking confirmed"
        if self.bug != "never_released":
            self.rows.pop(body["id"], None)
        return "Booking cancelled"


@contextmanager
def serve_desks(port=0, bug=""):
    desks = Desks(bug=bug)

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            desks.requests.append(f"GET {self.path}")
            board = BOARD.replace("NOTICE", desks.notice).replace("ROWS", json.dumps(desks.rows))
            self.answer(200, board if "in=1" in self.headers.get("Cookie", "") else SIGN_IN)

        def do_POST(self):
            desks.requests.append(f"POST {self.path}")
            body = self.rfile.read(int(self.headers["Content-Length"])).decode()
            if self.path == "/enter":
                is_right = parse_qs(body).get("secret") == [PASSWORD]
                self.answer(303, "", Location="/", **{"Set-Cookie": f"in={int(is_right)}"})
            else:
                message = desks.change(self.path, json.loads(body))
                self.answer(200, json.dumps({"message": message, "rows": desks.rows}), "application/json")

        def answer(self, status, text, media_type="text/html; charset=utf-8", **headers):
            self.send_response(status)
            for name, value in {"Content-Type": media_type, **headers}.items():
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write(text.encode())

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", port), Handler) as server:
        desks.url = f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        try:
            yield desks
        finally:
            server.shutdown()


if __name__ == "__main__":
    with serve_desks(int(sys.argv[1]), os.environ.get("BUG", "")):
        threading.Event().wait()

"""A ferry company's back office: fixed pages and fixed API replies. It keeps no state."""

# ruff: noqa: E501

import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import urlsplit

LAYOUT = """<!doctype html><html lang="en"><meta charset="utf-8"><title>%s</title>
<link rel="icon" href="data:,"><style>td, th { padding: 4px 16px } body { font-family: sans-serif }</style>
<script>const $ = s => document.querySelector(s);</script><main><h1>%s</h1>%s</main></html>"""

PAGES = {
    "/account": (
        "Account",
        """
<p>Balance: <span>&minus;</span><span>45.00</span></p>
<p>Points: <span>1,250</span></p>
<p>Crossing takes 2.5 hours</p>
<p>Your booking is <b>not</b> <span>confirmed</span></p>
<p>Receipts go to jo.anna@example.org</p>""",
    ),
    "/notices": (
        "Notices",
        """
<p>The harbour office is open.</p>
<div style="opacity:0"><p>Boarding has begun</p></div>
<div style="height:0;overflow:hidden"><p>Cabin upgrade granted</p></div>
<details><summary>Pets</summary><p>Dogs travel free</p></details>""",
    ),
    "/bookings": (
        "Bookings",
        """
<table aria-label="Bookings"><thead><tr><th>Ref</th><th>Passenger</th><th>State</th><th>Insured</th><th>Action</th></tr></thead>
<tbody><tr><td>B-12</td><td>Marta</td><td>Refunded</td><td><input type="checkbox" checked></td><td><button>Archive</button></td></tr>
<tr><td>B-1</td><td>Oskar</td><td>Waiting</td><td><input type="checkbox"></td><td><button disabled>Archive</button></td></tr>
<tr><td>B-7</td><td>Petra</td><td>Boarded</td><td><input type="checkbox" checked></td><td><button>Archive</button></td></tr>
<tr style="display:none"><td>B-9</td><td>Quinn</td><td>Waiting</td><td></td><td></td></tr></tbody></table>""",
    ),
    "/sailing": (
        "Sailing",
        """
<button>Unpublish timetable</button> <button>Cancel sailing request</button>
<form><fieldset disabled><legend>Freight</legend><button type="button">Add lorry</button></fieldset></form>
<p><label for="port">Port</label> <select id="port"><option value="Bergen">Bergen North</option>
<option value="Stavanger" selected>Kristiansand</option><option value="c">Hirtshals</option></select></p>""",
    ),
    "/passenger": (
        "Passenger",
        """
<p><label for="plate">Number plate</label> <input id="plate" maxlength="6"></p>
<p><label for="seats">Seats</label> <input id="seats" value="1"></p>
<p><label for="note">Note</label> <textarea id="note"></textarea></p>
<button id="apply">Apply</button>
<script>
$('#apply').onclick = async () => {
  const limit = await (await fetch('/api/slow-limit')).json();
  $('#seats').value = Math.min(Number($('#seats').value), limit.seats);
};
</script>""",
    ),
    "/debtors": (
        "Debtors",
        """
<button id="load">Show debtors</button><section aria-label="Results"><h2>Results</h2><ul></ul></section>
<script>
$('#load').onclick = async () => {
  const reply = await fetch('/api/debtors');
  if (reply.ok) $('ul').innerHTML = (await reply.json()).map(name => `<li>${name}</li>`).join('');
};
</script>""",
    ),
    "/warnings": (
        "Weather",
        """
<p>Forecast for the strait</p><ul></ul>
<script>fetch('/api/slow-warnings').then(r => r.json()).then(all => {
  $('ul').innerHTML = all.map(text => `<li>${text}</li>`).join('');
});</script>""",
    ),
    "/settings": (
        "Settings",
        """
<button id="fares">Save fares</button> <button id="routes">Save routes</button> <button id="pay">Charge card</button>
<div role="status" id="toast"></div><div role="alert" id="problem"></div>
<script>
$('#fares').onclick = () => { $('#toast').textContent = 'Changes stored'; };
$('#routes').onclick = () => {};
$('#pay').onclick = () => {
  $('#problem').textContent = 'Card declined';
  setTimeout(() => { $('#problem').textContent = ''; }, 700);
};
</script>""",
    ),
    "/crew": (
        "Crew",
        """
<ul aria-label="Crew"><li id="sven">Sven <button id="keep">Dismiss</button></li>
<li id="tove">Tove <button id="drop">Dismiss</button></li><li>Ulla</li></ul>
<script>
$('#keep').onclick = async () => {
  const row = $('#sven');
  row.hidden = true;
  const reply = await (await fetch('/api/slow-refusal')).json();
  if (!reply.removed) row.hidden = false;
};
$('#drop').onclick = async () => { await fetch('/api/slow-limit'); $('#tove').remove(); };
</script>""",
    ),
    "/decks": (
        "Decks",
        """
<div role="tablist"><button role="tab" id="t1" aria-selected="true">Upper deck</button>
<button role="tab" id="t2" aria-selected="false">Lower deck</button></div>
<div role="tabpanel" id="p1">Sun loungers available</div><div role="tabpanel" id="p2" hidden>Car lanes full</div>
<p><a href="/ticket" target="_blank">Print ticket</a></p>
<p><a href="/signin?return=/manifest">Manifest</a></p>
<p><a href="/fares.csv" download>Export fares</a></p>
<script>
for (const n of [1, 2]) $('#t' + n).onclick = () => {
  for (const m of [1, 2]) { $('#p' + m).hidden = m !== n; $('#t' + m).setAttribute('aria-selected', m === n); }
};
</script>""",
    ),
    "/ticket": ("Boarding pass", "<p>Gate 14</p>"),
    "/signin": ("Sign in", "<p>Staff only.</p>"),
}

JSON = [("Content-Type", "application/json")]
REPLIES = {
    "/api/slow-limit": (200, JSON, '{"seats": 4}'),
    "/api/slow-warnings": (200, JSON, '["Gale warning"]'),
    "/api/slow-refusal": (200, JSON, '{"removed": false}'),
    "/api/debtors": (503, JSON, '{"error": "unavailable"}'),
    "/fares.csv": (
        200,
        [("Content-Type", "text/csv"), ("Content-Disposition", 'attachment; filename="fares-2031.csv"')],
        "class,fare\nAdult,390\nChild,120\n",
    ),
    "/api/ship": (
        200,
        [*JSON, ("X-Seats-Left", "120"), ("X-Debug", ""), ("Allow", "GET, HEAD")],
        '{"name": "Nordlys", "active": 1, "decks": 7.0, "berths": "240", "lifts": true,'
        ' "serial": 9007199254740993, "draught": 6.10000000000000001, "retired": null,'
        ' "launched": "2031-02-30T10:00:00Z", "checked": "2031-02-28T10:00:00Z",'
        ' "owner": {"name": "Strait Ferries", "country": "NO"}}',
    ),
    "/api/route": (
        200,
        JSON,
        '{"stops": ["Bergen", "Stavanger", "Hirtshals"], "flags": ["night", "night", "pets"],'
        ' "status": "unconfirmed", "delay": 10, "cancelled": []}',
    ),
    "/api/cabins": (
        200,
        JSON,
        '[{"no": 1, "class": "suite", "free": false}, {"no": 2, "class": "inside", "free": true},'
        ' {"no": 3, "class": "inside", "free": true}]',
    ),
    "/api/payment": (200, JSON, r'{"state": "paid", "log": [{"note": "charged by Bj\u00f8rn"}]}'),
    "/api/receipt": (200, [("Content-Type", "text/plain; charset=utf-8")], "Passengers: 12\nTotal: 150.75\n"),
}


class Handler(BaseHTTPRequestHandler):
    def log_message(self, *args):
        pass

    def do_GET(self):
        path = urlsplit(self.path).path
        if path.startswith("/api/slow-"):
            time.sleep(1.2)
        if path in PAGES:
            title, html = PAGES[path]
            status, headers, body = (
                200,
                [("Content-Type", "text/html; charset=utf-8")],
                LAYOUT % (title, title, html),
            )
        else:
            status, headers, body = REPLIES.get(path, (404, JSON, '{"error": "not found"}'))
        data = body.encode()
        self.send_response(status)
        for name, value in [*headers, ("Content-Length", str(len(data)))]:
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(data)


if __name__ == "__main__":
    server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
    print(f"http://127.0.0.1:{server.server_port}", flush=True)
    server.serve_forever()

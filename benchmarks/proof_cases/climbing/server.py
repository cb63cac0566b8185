"""Crux Hall, a small climbing gym. Prints its address, then serves."""
import itertools
import json
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlsplit

import desk

ROUTES = [
    dict(zip(("id", "name", "level", "wall", "setter", "set_on"), row))
    for row in [
        (1, "Moon Dust", 3, "slab", "Ines", "2025-02-03"),
        (2, "Bat Hang", 7, "cave", "Tomas", "2025-02-10"),
        (3, "Jug Life", 1, "slab", "Tomas", "2025-01-20"),
        (4, "Heel Thyself", 5, "cave", "Ines", "2025-02-17"),
        (5, "Paper Cut", 4, "prow", "Yuki", "2025-01-27"),
    ]
]
MEMBERS = {}
IDS = itertools.count(101)

SHELL = """<!doctype html><html lang="en"><head><meta charset="utf-8"><title>%s | Crux Hall</title></head>
<body><nav><a href="/">Home</a> <a href="/routes">Routes</a> <a href="/prices">Prices</a>
<a href="/join">Join</a> <a href="/logbook">Logbook</a></nav><main><h1>%s</h1>%s</main></body></html>"""
SHORT = "<script>const $ = id => document.getElementById(id);</script>"
PAGES = {
    "/": ("Welcome", """
<p data-testid="hours">Open 07:00 to 22:30</p><p data-testid="occupancy">42 of 120 inside</p>
<div id="notice" role="note">The cave is closed on Friday.
<button onclick="$('notice').hidden = true">Dismiss</button></div>"""),
    "/routes": ("Routes", """
<label for="wall">Wall</label>
<select id="wall" onchange="draw()"><option value="">all</option><option>slab</option>
<option>cave</option><option>prow</option></select>
<button onclick="routes.sort((a, b) => b.level - a.level); draw()">Hardest first</button>
<table><thead><tr><th>Name</th><th>Grade</th><th>Sector</th></tr></thead><tbody id="rows"></tbody></table>
<script>const routes = """ + json.dumps(ROUTES) + """;
function draw() {
  $('rows').innerHTML = routes.filter(r => !$('wall').value || r.wall === $('wall').value)
    .map(r => `<tr><td class="name">${r.name}</td><td class="grade">V${r.level}</td><td class="wall">${r.wall}</td></tr>`)
    .join('');
}
draw();</script>"""),
    "/prices": ("Prices", """
<label for="age">Age</label><input id="age" type="number" value="30">
<label><input id="shoes" type="checkbox"> Rent shoes</label>
<button onclick="quote()">Calculate</button><p id="total">Total: EUR 16.00</p>
<script>async function quote() {
  const reply = await fetch(`/api/quote?age=${$('age').value}&shoes=${$('shoes').checked}`);
  const body = await reply.json();
  $('total').textContent = reply.ok ? `Total: EUR ${body.total.toFixed(2)}` : body.error;
}</script>"""),
    "/join": ("Become a member", """
<label for="name">Full name</label><input id="name">
<label for="email">Email</label><input id="email">
<label><input id="waiver" type="checkbox" onchange="$('go').disabled = !this.checked"> I accept the waiver</label>
<button id="go" disabled onclick="signUp()">Sign up</button><p id="message" role="status"></p>
<script>async function signUp() {
  const reply = await fetch('/api/members', {method: 'POST', headers: {'Content-Type': 'application/json'},
    body: JSON.stringify({name: $('name').value, email: $('email').value})});
  const body = await reply.json();
  $('message').textContent = reply.ok ? `Welcome, ${body.name}. You have ${body.visits} visits.` : body.error;
}</script>"""),
    "/logbook": ("Logbook", """
<label for="climb">Climb</label><input id="climb"><button onclick="add($('climb').value)">Log send</button>
<ul id="sends"></ul><p id="count"></p>
<script>function recount() { $('count').textContent = `Sends: ${$('sends').children.length}`; }
function add(name) {
  const item = document.createElement('li'), label = document.createElement('span'),
    remove = document.createElement('button');
  label.textContent = name;
  remove.textContent = 'Remove';
  remove.onclick = () => { item.remove(); recount(); };
  item.append(label, remove);
  $('sends').append(item);
  recount();
}
add('Jug Life'); add('Moon Dust');</script>"""),
}


class Handler(BaseHTTPRequestHandler):
    def log_message(self, *args):
        pass

    def send(self, status, body=None, kind="application/json", **headers):
        data = b"" if body is None else (body if isinstance(body, str) else json.dumps(body)).encode()
        self.send_response(status)
        self.send_header("Content-Type", kind)
        self.send_header("Content-Length", str(len(data)))
        for name, value in headers.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(data)

    def dispatch(self):
        url = urlsplit(self.path)
        try:
            raw = self.rfile.read(int(self.headers.get("Content-Length") or 0))
            self.route(url.path, dict(parse_qsl(url.query)), json.loads(raw or "{}"))
        except (ValueError, KeyError) as error:
            self.send(422, {"error": str(error)})

    do_GET = do_POST = do_PATCH = do_DELETE = dispatch

    def route(self, path, query, body):
        match self.command, path.strip("/").split("/"):
            case "GET", _ if path in PAGES:
                title, content = PAGES[path]
                self.send(200, SHELL % (title, title, SHORT + content), "text/html; charset=utf-8")
            case "GET", ["walls"]:
                self.send(301, Location="/routes")
            case "GET", ["api", "routes"]:
                rows = [r for r in ROUTES if all(r[k] == query[k] for k in ("wall", "setter") if k in query)]
                if query.get("sort") == "level":
                    rows.sort(key=lambda r: r["level"])
                self.send(200, {"total": len(rows), "items": rows[: int(query.get("limit", 50))]})
            case "GET", ["api", "routes.csv"]:
                self.send(200, "name,grade\n" + "".join(f"{r['name']},V{r['level']}\n" for r in ROUTES), "text/csv")
            case "GET", ["api", "routes", key] if 1 <= int(key) <= len(ROUTES):
                self.send(200, ROUTES[int(key) - 1])
            case "GET", ["api", "occupancy"]:
                self.send(200, {"inside": 42, "capacity": 120, "percent": 35.0})
            case "GET", ["api", "quote"]:
                self.send(200, {"total": desk.day_pass(int(query["age"]), query.get("shoes") == "true"), "currency": "EUR"})
            case "GET", ["api", "takings"]:
                if self.headers.get("X-Role") == "staff":
                    self.send(200, {"today": 672.0})
                else:
                    self.send(403, {"error": "staff only"})
            case "POST", ["api", "members"]:
                if "@" not in body["email"]:
                    raise ValueError("Enter a valid email address")
                key = next(IDS)
                member = MEMBERS[key] = {
                    "id": key, "name": body["name"].strip().title(), "email": body["email"].lower(),
                    "plan": body.get("plan", "punch"), "visits": 10,
                }
                self.send(201, member, Location=f"/api/members/{key}")
            case "GET", ["api", "members", key] if int(key) in MEMBERS:
                self.send(200, MEMBERS[int(key)])
            case "PATCH", ["api", "members", key] if int(key) in MEMBERS:
                MEMBERS[int(key)]["plan"] = body["plan"]
                self.send(200, MEMBERS[int(key)])
            case "DELETE", ["api", "members", key] if int(key) in MEMBERS:
                del MEMBERS[int(key)]
                self.send(204)
            case "POST", ["api", "members", key, "check-in"] if int(key) in MEMBERS:
                MEMBERS[int(key)]["visits"] -= 1
                self.send(200, MEMBERS[int(key)])
            case _:
                self.send(404, {"error": "not found"})


if __name__ == "__main__":
    server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
    print(f"http://127.0.0.1:{server.server_port}", flush=True)
    server.serve_forever()

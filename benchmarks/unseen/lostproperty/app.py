"""Left Behind: a tram company's lost property office, rendered on the server.

Run `python app.py PORT`. The environment variable BUG switches on one bug from bugs.json.
"""

import os
import re
import secrets
import sys
import threading
from dataclasses import dataclass
from decimal import ROUND_HALF_UP, Decimal
from html import escape
from http.cookies import SimpleCookie
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from string import Template
from urllib.parse import parse_qsl, urlsplit

BUG = os.environ.get("BUG", "")
LAYOUT = Template(Path(__file__).with_name("layout.html").read_text(encoding="utf-8"))
CLERKS = {"marta": "brolly-on-tram-47"}
LINES = ["Castle line", "Harbour line", "Orchard line", "Night loop"]
NAVIGATION = """<nav aria-label="Main"><a href="/register">Register</a> <a href="/enquiries">Enquiries</a>
<form method="post" action="/logout"><button>End shift</button></form></nav>"""


@dataclass
class Find:
    description: str
    line: str
    worth: Decimal
    collector: str = ""
    returned: bool = False


@dataclass
class Enquiry:
    passenger: str
    phone: str
    missing: str
    closed: bool = False


@dataclass
class Redirect:
    location: str
    notice: str = ""


LOCK = threading.Lock()
NOTICES = {}  # The token of each signed-in clerk, and the notice for their next page.
FINDS = [
    Find("Child's red mitten", "Orchard line", Decimal(3), "Ines Prado", returned=True),
    Find("Tartan umbrella", "Castle line", Decimal(15)),
    Find("Clarinet in a black case", "Night loop", Decimal(450)),
    Find("Reading glasses", "Harbour line", Decimal(25)),
]
ENQUIRIES = [
    Enquiry("Tom Okafor", "07700900101", "Green rucksack"),
    Enquiry("Lena Fischer", "07700900102", "Keys on a yellow strap"),
]


def storage(find):
    valuable = find.worth > 100 if BUG == "safe_threshold_exclusive" else find.worth >= 100
    return "Safe" if valuable else "Open shelf"


def fee(find):
    share = (find.worth * Decimal("0.05")).quantize(Decimal("0.01"), ROUND_HALF_UP)
    return share if BUG == "minimum_fee_skipped" else max(share, Decimal(2))


def alert(errors):
    lines = "".join(f"<p>{error}</p>" for error in errors)
    return f'<div class="errors" role="alert">{lines}</div>' if errors else ""


def field(label, name, form, kind="text"):
    value = escape(form.get(name, ""))
    return (
        f'<p><label for="{name}">{label}</label>'
        f'<input id="{name}" name="{name}" type="{kind}" value="{value}"></p>'
    )


def table(caption, headings, rows):
    if not rows:
        return "<p>Nothing to show.</p>"
    head = "".join(f'<th scope="col">{heading}</th>' for heading in headings)
    body = "".join("<tr>" + "".join(f"<td>{cell}</td>" for cell in row) + "</tr>" for row in rows)
    return f"<table><caption>{caption}</caption><thead><tr>{head}</tr></thead><tbody>{body}</tbody></table>"


def login_page(errors=()):
    return "Staff entrance", (
        f'{alert(errors)}<form method="post" action="/login">{field("Badge name", "badge", {})}'
        f"{field('Passphrase', 'passphrase', {}, 'password')}<button>Start shift</button></form>"
    )


def register_page(form):
    returned = form.get("view") == "home"
    rows = []
    for number, find in reversed(list(enumerate(FINDS))):
        if find.returned != returned or form.get("q", "").lower() not in find.description.lower():
            continue
        row = [f"LP-{number + 1001}", escape(find.description), find.line, f"£{find.worth:.2f}"]
        menu = (
            f'<details><summary>Handle</summary><ul><li><a href="/finds/{number}/reunite">Reunite</a></li>'
            f'<li><a href="/finds/{number}/tag">Show tag</a></li></ul></details>'
        )
        rows.append(row + ([escape(find.collector)] if returned else [storage(find), menu]))
    headings = ["Tag", "Item", "Line", "Worth"] + (["Collected by"] if returned else ["Kept in", "Actions"])
    view = "home" if returned else "care"
    views = {"care": "In our care", "home": "Gone home"}
    tabs = "".join(
        f'<a href="/register?view={key}" aria-current="{"page" if key == view else "false"}">{label}</a>'
        for key, label in views.items()
    )
    return "Register", (
        f'<p><a href="/finds/new">Book in a find</a></p><nav class="tabs" aria-label="Views">{tabs}</nav>'
        f'<form role="search" action="/register"><input type="hidden" name="view" value="{view}">'
        f"{field('Look for', 'q', form, 'search')}<button>Narrow down</button></form>"
        f"{table(views[view], headings, rows)}"
    )


def find_page(form, errors=()):
    options = "".join(
        f"<option{' selected' if line == form.get('line') else ''}>{line}</option>" for line in LINES
    )
    return "Book in a find", (
        f'{alert(errors)}<form method="post">{field("What turned up", "description", form)}'
        f'<p><label for="line">Picked up on</label><select id="line" name="line">{options}</select></p>'
        f"{field('Rough worth (£)', 'worth', form)}"
        '<button>Tag and shelve</button> <a href="/register">Never mind</a></form>'
    )


def add_find(form):
    errors = []
    worth = form.get("worth", "")
    if BUG == "negative_worth_accepted":
        worth = worth.lstrip("-")
    if not form.get("description"):
        errors.append("Describe the item.")
    if form.get("line") not in LINES:
        errors.append("Choose a line.")
    if not re.fullmatch(r"[0-9]+(\.[0-9]{1,2})?", worth) or Decimal(worth) > 5000:
        errors.append("Worth must be between 0 and 5000.")
    if errors:
        return find_page(form, errors)
    line = LINES[0] if BUG == "line_not_saved" else form["line"]
    FINDS.append(Find(form["description"], line, Decimal(worth)))
    return Redirect("/register", "Item booked in.")


def tag_page(number):
    find = FINDS[number]
    return f"Tag LP-{number + 1001}", f"<p>{escape(find.description)}, {find.line}, {storage(find)}</p>"


def reunite_page(find, form, errors=()):
    return "Reunite with owner", (
        f"{alert(errors)}<p>{escape(find.description)}, picked up on the {find.line}.</p>"
        f'<form method="post">{field("Collected by", "collector", form)}'
        '<p><label><input type="checkbox" name="proof"> Proof of ownership seen</label></p>'
        '<button>Hand it over</button> <a href="/register">Never mind</a></form>'
    )


def reunite(find, form):
    errors = []
    if find.returned:
        errors.append("This item has already been collected.")
    if not form.get("collector"):
        errors.append("Enter the collector's name.")
    if not form.get("proof") and BUG != "proof_not_required":
        errors.append("Check proof of ownership first.")
    if errors:
        return reunite_page(find, form, errors)
    find.returned = True
    if BUG != "collector_not_saved":
        find.collector = form["collector"]
    return Redirect("/register", f"Item returned. Fee due: £{fee(find):.2f}.")


def enquiries_page(form, errors=()):
    rows = [
        [
            escape(enquiry.passenger),
            enquiry.phone,
            escape(enquiry.missing),
            f'<form method="post" action="/enquiries/{number}/close"><button>Stand down</button></form>',
        ]
        for number, enquiry in reversed(list(enumerate(ENQUIRIES)))
        if not enquiry.closed
    ]
    count = len(ENQUIRIES) if BUG == "open_count_includes_closed" else len(rows)
    return "Enquiries", (
        f'{alert(errors)}<form method="post" action="/enquiries">{field("Passenger", "passenger", form)}'
        f"{field('Ring back on', 'phone', form, 'tel')}{field('What went missing', 'missing', form)}"
        f"<button>Pin to the board</button></form><p>Open enquiries: {count}</p>"
        f"{table('The board', ['Passenger', 'Phone', 'Missing', 'Actions'], rows)}"
    )


def add_enquiry(form):
    errors = []
    phone = form.get("phone", "").replace(" ", "")
    if not form.get("passenger") or not form.get("missing"):
        errors.append("Say who is asking and what they lost.")
    if not re.fullmatch(r"[0-9]{11}", phone):
        errors.append("A phone number has 11 digits.")
    if errors:
        return enquiries_page(form, errors)
    if BUG == "phone_loses_leading_zero":
        phone = str(int(phone))
    ENQUIRIES.append(Enquiry(form["passenger"], phone, form["missing"]))
    return Redirect("/enquiries", "Enquiry recorded.")


def route(post, path, form):
    """Return a Redirect, a page as (title, content), or None for an unknown address."""
    match path.strip("/").split("/"):
        case [""]:
            return Redirect("/register")
        case ["register"]:
            return register_page(form)
        case ["finds", "new"]:
            return add_find(form) if post else find_page({})
        case ["finds", number, "tag"] if number.isdecimal() and int(number) < len(FINDS):
            return tag_page(int(number))
        case ["finds", number, "reunite"] if number.isdecimal() and int(number) < len(FINDS):
            find = FINDS[int(number)]
            return reunite(find, form) if post else reunite_page(find, {})
        case ["enquiries"]:
            return add_enquiry(form) if post else enquiries_page({})
        case ["enquiries", number, "close"] if post and number.isdecimal() and int(number) < len(ENQUIRIES):
            ENQUIRIES[int(number)].closed = True
            return Redirect("/enquiries", "Enquiry closed.")
    return None


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.serve(post=False, encoded=urlsplit(self.path).query)

    def do_POST(self):
        self.serve(post=True, encoded=self.rfile.read(int(self.headers.get("Content-Length", 0))).decode())

    def serve(self, post, encoded):
        form = {name: value.strip() for name, value in parse_qsl(encoded)}
        cookie = SimpleCookie(self.headers.get("Cookie", "")).get("shift")
        token = cookie.value if cookie else ""
        path = urlsplit(self.path).path
        with LOCK:
            if path == "/login":
                self.login(post, form)
            elif path == "/logout" and post:
                NOTICES.pop(token, None)
                self.redirect("/login")
            elif token not in NOTICES:
                self.redirect("/login")
            else:
                self.respond(token, route(post, path, form))

    def login(self, post, form):
        if not post:
            self.page(200, *login_page())
        elif CLERKS.get(form.get("badge")) == form.get("passphrase", ""):
            token = secrets.token_hex(16)
            NOTICES[token] = ""
            self.redirect("/register", cookie=f"shift={token}; Path=/; HttpOnly; SameSite=Lax")
        else:
            self.page(200, *login_page(["That badge and passphrase do not match."]))

    def respond(self, token, result):
        if result is None:
            self.page(404, "Not found", "<p>There is no such page.</p>", NAVIGATION)
        elif isinstance(result, Redirect):
            NOTICES[token] = result.notice
            self.redirect(result.location)
        else:
            title, content = result
            notice, NOTICES[token] = NOTICES[token], ""
            banner = f'<p class="notice" role="status">{notice}</p>' if notice else ""
            self.page(200, title, banner + content, NAVIGATION)

    def redirect(self, location, cookie=""):
        self.send_response(303)
        self.send_header("Location", location)
        self.send_header("Content-Length", "0")
        if cookie:
            self.send_header("Set-Cookie", cookie)
        self.end_headers()

    def page(self, status, title, content, navigation=""):
        body = LAYOUT.substitute(title=title, content=content, navigation=navigation).encode()
        self.send_response(status)
        self.send_header("Content-Type", "text/html; charset=utf-8")
        self.send_header("Content-Length", str(len(body)))
        self.send_header("Cache-Control", "no-store")
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_args):
        """Keep no access log."""


if __name__ == "__main__":
    ThreadingHTTPServer(("127.0.0.1", int(sys.argv[1])), Handler).serve_forever()

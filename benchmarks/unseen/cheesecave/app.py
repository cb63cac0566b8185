"""Rind & Rack: a dairy's ripening cave, as a JSON API and pages driven by JavaScript.

Run `python app.py PORT`. The environment variable BUG switches on one bug from bugs.json.
"""

import json
import os
import re
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import parse_qsl, urlsplit

BUG = os.environ.get("BUG", "")
FILES = {
    "/": ("cave.html", "text/html"),
    "/tastings": ("tastings.html", "text/html"),
    "/common.js": ("common.js", "text/javascript"),
    "/cave.js": ("cave.js", "text/javascript"),
    "/tastings.js": ("tastings.js", "text/javascript"),
    "/style.css": ("style.css", "text/css"),
}
MILKS = ["Cow", "Goat", "Ewe", "Buffalo"]

LOCK = threading.Lock()
BATCHES = [
    {"id": 0, "name": "Winter Cheddar", "milk": "Cow", "wheels": 20, "kilos": 8, "total": 160, "ripe": True},
    {"id": 1, "name": "Meadow Tomme", "milk": "Cow", "wheels": 16, "kilos": 2, "total": 32, "ripe": False},
    {"id": 2, "name": "Ash Log", "milk": "Goat", "wheels": 36, "kilos": 0.5, "total": 18, "ripe": False},
    {"id": 3, "name": "Fell Blue", "milk": "Ewe", "wheels": 7, "kilos": 3, "total": 21, "ripe": False},
]
TASTINGS = [
    {"cheese": "Winter Cheddar", "average": 9.3, "grade": "Reserve"},
    {"cheese": "Ash Log", "average": 6.0, "grade": "Table"},
]


class InputError(Exception):
    """Input that is refused, with the message for the user."""


def text(data, key):
    return str(data.get(key, "")).strip()


def whole_number(data, key, lowest, highest, message):
    value = text(data, key)
    if not value.isdecimal() or not lowest <= int(value) <= highest:
        raise InputError(message)
    return int(value)


def list_batches(query):
    in_view = [batch for batch in reversed(BATCHES) if batch["ripe"] == (query.get("view") == "shop")]
    found = [batch for batch in in_view if text(query, "q").lower() in batch["name"].lower()]
    return {"batches": found, "count": len(in_view if BUG == "count_ignores_filter" else found)}


def add_batch(data):
    name, milk, kilos = text(data, "name"), text(data, "milk"), text(data, "kilos")
    if not name:
        raise InputError("Give the batch a name.")
    if milk not in MILKS:
        raise InputError("Choose a milk.")
    most = 61 if BUG == "rack_limit_off_by_one" else 60
    wheels = whole_number(data, "wheels", 1, most, "A batch has 1 to 60 wheels.")
    if not re.fullmatch(r"[0-9]+(\.[0-9]+)?", kilos) or not 0.1 <= float(kilos) <= 50:
        raise InputError("A wheel weighs 0.1 to 50 kg.")
    weight = int(float(kilos)) if BUG == "wheel_weight_truncated" else float(kilos)
    batch = {"id": len(BATCHES), "name": name, "milk": milk, "wheels": wheels, "kilos": weight}
    BATCHES.append(batch | {"total": wheels * weight, "ripe": False})
    return {"message": "Batch laid down."}


def write_off(batch, data):
    spoiled = whole_number(data, "wheels", 1, sys.maxsize, "Enter a number of wheels.")
    if spoiled > batch["wheels"] and BUG != "write_off_exceeds_stock":
        raise InputError(f"This batch has only {batch['wheels']} left.")
    batch["wheels"] -= spoiled
    if BUG != "weight_stale_after_write_off":
        batch["total"] = batch["wheels"] * batch["kilos"]
    return {"message": "1 wheel written off." if spoiled == 1 else f"{spoiled} wheels written off."}


def release(batch):
    if BUG == "wrong_batch_released":
        batch = BATCHES[batch["id"] - 1]
    batch["ripe"] = True
    return {"message": "Batch sent to the shop."}


def add_tasting(data):
    cheese = text(data, "cheese")
    if not cheese:
        raise InputError("Name the cheese.")
    marks = [whole_number(data, key, 1, 10, "Marks run from 1 to 10.") for key in ("eye", "hand", "palate")]
    average = sum(marks) // 3 if BUG == "average_rounded_down" else round(sum(marks) / 3, 1)
    grade = "Reserve" if average >= 8 else "Table"
    if min(marks) <= 3 and BUG != "low_mark_rule_ignored":
        grade = "Kitchen"
    TASTINGS.append({"cheese": cheese, "average": average, "grade": grade})
    return {"message": "Tasting recorded."}


def route(method, path, data):
    """Return the answer to an API request, or None for an unknown address."""
    match [method, *path.strip("/").split("/")]:
        case ["GET", "api", "batches"]:
            return list_batches(data)
        case ["POST", "api", "batches"]:
            return add_batch(data)
        case ["POST", "api", "batches", key, "write-off"] if key.isdecimal() and int(key) < len(BATCHES):
            return write_off(BATCHES[int(key)], data)
        case ["POST", "api", "batches", key, "release"] if key.isdecimal() and int(key) < len(BATCHES):
            return release(BATCHES[int(key)])
        case ["GET", "api", "tastings"]:
            return {"tastings": TASTINGS[::-1]}
        case ["POST", "api", "tastings"]:
            return add_tasting(data)
    return None


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        url = urlsplit(self.path)
        if url.path in FILES:
            name, kind = FILES[url.path]
            self.reply(200, kind, Path(__file__).with_name(name).read_bytes())
        else:
            self.api(dict(parse_qsl(url.query)))

    def do_POST(self):
        try:
            data = json.loads(self.rfile.read(int(self.headers.get("Content-Length", 0))) or b"{}")
        except ValueError:
            data = None
        if isinstance(data, dict):
            self.api(data)
        else:
            self.reply_json(400, {"error": "Send a JSON object."})

    def api(self, data):
        with LOCK:
            try:
                answer = route(self.command, urlsplit(self.path).path, data)
            except InputError as error:
                self.reply_json(422, {"error": str(error)})
            else:
                self.reply_json(200 if answer else 404, answer or {"error": "Not found."})

    def reply_json(self, status, answer):
        self.reply(status, "application/json", json.dumps(answer).encode())

    def reply(self, status, kind, body):
        self.send_response(status)
        self.send_header("Content-Type", f"{kind}; charset=utf-8")
        self.send_header("Content-Length", str(len(body)))
        self.send_header("Cache-Control", "no-store")
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_args):
        """Keep no access log."""


if __name__ == "__main__":
    ThreadingHTTPServer(("127.0.0.1", int(sys.argv[1])), Handler).serve_forever()

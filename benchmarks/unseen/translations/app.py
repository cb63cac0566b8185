"""Wordferry: a translation agency's client portal, as a JSON API and pages driven by JavaScript.

Run `python app.py PORT`. The environment variable BUG switches on one bug from bugs.json.
"""

import json
import os
import secrets
import sys
import threading
from http.cookies import SimpleCookie
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import urlsplit

BUG = os.environ.get("BUG", "")
ACCOUNTS = {"northwind": "ferry-me-across-82"}
PAGES = {"/": "orders.html", "/glossary": "glossary.html"}
PUBLIC_FILES = {
    "/login": ("login.html", "text/html"),
    "/common.js": ("common.js", "text/javascript"),
    "/login.js": ("login.js", "text/javascript"),
    "/orders.js": ("orders.js", "text/javascript"),
    "/glossary.js": ("glossary.js", "text/javascript"),
    "/style.css": ("style.css", "text/css"),
}
CENTS_PER_WORD = {"French": 10, "German": 12, "Japanese": 20}

LOCK = threading.Lock()
TOKENS = set()
ORDERS = [
    {"title": "Spring catalogue", "language": "French", "words": 4200, "rush": False, "cents": 42000},
    {"title": "Warranty leaflet", "language": "Japanese", "words": 350, "rush": True, "cents": 10500},
    {"title": "Trade fair invitation", "language": "German", "words": 250, "rush": False, "cents": 3000},
]
TERMS = [
    {"source": "invoice", "target": "Rechnung"},
    {"source": "spare part", "target": "Ersatzteil"},
]


class InputError(Exception):
    """Input that is refused, with the message for the user."""


def text(data, key):
    return str(data.get(key, "")).strip()


def word_count(data):
    words = text(data, "words")
    fewest = 1 if BUG == "minimum_words_not_enforced" else 50
    if not words.isdecimal() or not fewest <= int(words) <= 50000:
        raise InputError("We take 50 to 50000 words.")
    return int(words)


def price(language, words, rush):
    cents = CENTS_PER_WORD[language] * words
    return cents * 3 // 2 if rush else cents


def quote(data):
    title, language, rush = text(data, "title"), text(data, "language"), bool(data.get("rush"))
    if not title:
        raise InputError("Give the document a title.")
    if language not in CENTS_PER_WORD:
        raise InputError("Choose a language.")
    words = word_count(data)
    cents = price(language, words, rush)
    return {"title": title, "language": language, "words": words, "rush": rush, "cents": cents}


def place_order(data):
    order = quote(data)
    if BUG == "rush_surcharge_not_billed":
        order["cents"] = price(order["language"], order["words"], rush=False)
    if BUG == "order_language_reset":
        order["language"] = "French"
    ORDERS.append(order)
    return {"message": "Order placed."}


def recount(order, data):
    if order.get("reason"):
        raise InputError("This order has been cancelled.")
    order["words"] = word_count(data)
    rush = order["rush"] and BUG != "recount_drops_surcharge"
    order["cents"] = price(order["language"], order["words"], rush)
    return {"message": "Word count updated."}


def cancel(order, data):
    reason = text(data, "reason")
    if not reason and BUG != "cancel_reason_optional":
        raise InputError("Tell us why you are cancelling.")
    if BUG != "cancellation_not_saved":
        order["reason"] = reason or "None given"
    return {"message": "Order cancelled."}


def add_term(data):
    source, target = text(data, "source"), text(data, "target")
    if not source or not target:
        raise InputError("Enter the term and its translation.")
    key = source if BUG == "duplicate_check_case_sensitive" else source.casefold()
    if any(term["source"].casefold() == key for term in TERMS):
        raise InputError("That term is already in the glossary.")
    TERMS.append({"source": source, "target": target})
    return {"message": "Term added."}


def change_term(term, data):
    target = text(data, "target")
    if not target:
        raise InputError("Enter the term and its translation.")
    if BUG != "term_edit_not_saved":
        term["target"] = target
    return {"message": "Term updated.", "target": target}


def newest_first(records):
    return [record | {"id": key} for key, record in enumerate(records)][::-1]


def route(method, path, data):
    """Return the answer to an API request, or None for an unknown address."""
    match [method, *path.strip("/").split("/")]:
        case ["GET", "api", "orders"]:
            return {"orders": newest_first(ORDERS)}
        case ["POST", "api", "quote"]:
            return quote(data)
        case ["POST", "api", "orders"]:
            return place_order(data)
        case ["POST", "api", "orders", key, "recount"] if key.isdecimal() and int(key) < len(ORDERS):
            return recount(ORDERS[int(key)], data)
        case ["POST", "api", "orders", key, "cancel"] if key.isdecimal() and int(key) < len(ORDERS):
            return cancel(ORDERS[int(key)], data)
        case ["GET", "api", "terms"]:
            return {"terms": newest_first(TERMS)}
        case ["POST", "api", "terms"]:
            return add_term(data)
        case ["POST", "api", "terms", key] if key.isdecimal() and int(key) < len(TERMS):
            return change_term(TERMS[int(key)], data)
    return None


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        path = urlsplit(self.path).path
        if path in PUBLIC_FILES:
            self.reply_file(*PUBLIC_FILES[path])
        elif path not in PAGES:
            self.api({})
        elif self.signed_in():
            self.reply_file(PAGES[path], "text/html")
        else:
            self.reply(303, "text/plain", b"", {"Location": "/login"})

    def do_POST(self):
        try:
            data = json.loads(self.rfile.read(int(self.headers.get("Content-Length", 0))) or b"{}")
        except ValueError:
            data = None
        if not isinstance(data, dict):
            self.reply_json(400, {"error": "Send a JSON object."})
        elif self.path == "/api/login":
            self.login(data)
        else:
            self.api(data)

    def signed_in(self):
        cookie = SimpleCookie(self.headers.get("Cookie", "")).get("ferry")
        return cookie is not None and cookie.value in TOKENS

    def login(self, data):
        if ACCOUNTS.get(text(data, "account")) != text(data, "password"):
            self.reply_json(401, {"error": "We do not know that account and password."})
            return
        token = secrets.token_hex(16)
        TOKENS.add(token)
        self.reply_json(200, {}, {"Set-Cookie": f"ferry={token}; Path=/; HttpOnly; SameSite=Lax"})

    def api(self, data):
        if not self.signed_in():
            self.reply_json(401, {"error": "Sign in first."})
            return
        with LOCK:
            try:
                answer = route(self.command, urlsplit(self.path).path, data)
            except InputError as error:
                self.reply_json(422, {"error": str(error)})
            else:
                self.reply_json(200 if answer else 404, answer or {"error": "Not found."})

    def reply_file(self, name, kind):
        self.reply(200, kind, Path(__file__).with_name(name).read_bytes())

    def reply_json(self, status, answer, headers=None):
        self.reply(status, "application/json", json.dumps(answer).encode(), headers)

    def reply(self, status, kind, body, headers=None):
        self.send_response(status)
        self.send_header("Content-Type", f"{kind}; charset=utf-8")
        self.send_header("Content-Length", str(len(body)))
        self.send_header("Cache-Control", "no-store")
        for name, value in (headers or {}).items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_args):
        """Keep no access log."""


if __name__ == "__main__":
    ThreadingHTTPServer(("127.0.0.1", int(sys.argv[1])), Handler).serve_forever()

"""A small library's API and pages on a free loopback port. Prints its address."""

import csv
import io
import itertools
import logging
import uuid

from flask import Flask, Response, jsonify, redirect, request
from werkzeug.serving import make_server

app = Flask("library")
BOOKS = [
    {"id": 1, "title": "Dune", "genre": "fiction", "price": 12.5, "pages": 412, "added": "2024-03-15T10:30:00"},
    {"id": 2, "title": "Emma", "genre": "fiction", "price": 20.0, "pages": 474, "added": "2024-05-01T08:00:00"},
    {"id": 3, "title": "Walden", "genre": "essay", "price": 31.0, "pages": 224, "added": "2025-01-20T17:45:00"},
]
notes, polls, ids = {}, {}, itertools.count(100)
PAGE = """<title>Shelf</title><nav><a href="/about">About</a></nav><h1>Shelf</h1>
<label>Title <input id=title></label><button id=add>Add</button><button id=reset>Nothing</button>
<label>Filter <input id=filter></label><label><input type=checkbox id=agree> Agree</label>
<button id=send disabled>Send</button><p role=alert hidden></p><p id=count>2 books</p>
<ul><li>Dune <button>Remove</button><li>Emma <button>Remove</button></ul><footer>Open daily</footer>
<script>
const $ = (query) => document.querySelector(query);
const recount = () => ($("#count").textContent = $("ul").children.length + " books");
$("#add").onclick = () => {
  const title = $("#title").value;
  Object.assign($("[role=alert]"), { hidden: !!title, textContent: title ? "" : "A title is required" });
  if (title) $("ul").append(Object.assign(document.createElement("li"), { textContent: title }));
  recount();
};
$("ul").onclick = (event) => { event.target.closest("li").remove(); recount(); };
$("#filter").oninput = () => [...$("ul").children].forEach((li) => (li.hidden = !li.textContent.includes($("#filter").value)));
$("#agree").onchange = () => ($("#send").disabled = !$("#agree").checked);
</script>"""

app.get("/", endpoint="home")(lambda: PAGE)
app.get("/about", endpoint="about")(lambda: "<title>About</title><h1>About us</h1><p>Order no. 4711</p>")
app.get("/old", endpoint="old")(lambda: redirect("/about?from=old&page=2"))
app.get("/books/<int:number>", endpoint="book")(lambda number: BOOKS[number - 1] if number < 4 else ({"error": "No such book"}, 404))
app.get("/token", endpoint="token")(lambda: {"token": str(uuid.uuid4()), "owner": "ann@example.test"})
app.get("/cart", endpoint="cart")(lambda: {"lines": [{"price": 2.5}, {"price": 4.0}], "total": 6.5, "coupon": None})
app.get("/loan", endpoint="loan")(lambda: {"start": "2025-01-01", "end": "2025-01-22", "next": "https://lib.example.test/loans?page=2"})


@app.get("/books")
def books():
    found = [book for book in BOOKS if request.args.get("genre") in (None, book["genre"])]
    return jsonify(found), {"X-Total-Count": str(len(found)), "Cache-Control": "max-age=60"}


@app.get("/books.csv")
def table():
    writer = csv.DictWriter(text := io.StringIO(), ["title", "pages"], extrasaction="ignore")
    writer.writeheader()
    writer.writerows(BOOKS)
    return Response(text.getvalue(), mimetype="text/csv")


@app.post("/login")
def login():
    response = jsonify(ok=True)
    response.set_cookie("session", "abc123", httponly=True)
    return response


@app.route("/notes", methods=["GET", "POST"])
def all_notes():
    if request.method == "GET":
        return jsonify(list(notes.values()))
    number = next(ids)
    notes[number] = {"id": number, **request.json}
    return notes[number], 201


@app.route("/notes/<int:number>", methods=["GET", "PUT", "DELETE"])
def note(number):
    if request.method == "PUT":
        notes[number] |= request.json
    return (notes.pop if request.method == "DELETE" else notes.get)(number, None) or ({}, 404)


@app.get("/jobs/<name>")
def job(name):
    polls[name] = polls.get(name, 0) + 1
    return {"state": "done" if polls[name] > 1 else "running", "rows": 7}


if __name__ == "__main__":
    logging.getLogger("werkzeug").disabled = True
    server = make_server("127.0.0.1", 0, app, threaded=True)
    print(f"http://127.0.0.1:{server.port}", flush=True)
    server.serve_forever()

"""A small code host whose users have different rights. It signs them in by a form, a token or a key."""

import re
import threading
from collections import Counter
from contextlib import contextmanager
from pathlib import Path
from uuid import uuid4

from flask import Flask, abort, redirect, render_template_string, request
from werkzeug.serving import make_server

from qagpt.knowledge.profile_file import read_profile
from qagpt_cli.local.server import QuietHandler

PASSWORDS = {"ann": "Ann-pass-4417", "rob": "Rob-pass-9021", "eve": "Eve-pass-5530"}
KEYS = {"bot-key-7f3a91c2": "bot"}
FORM = """<!doctype html><title>Sign in</title><form method="post"><label>User <input name="user"></label>
<label>Password <input name="password" type="password"></label><button>Sign in</button></form>"""
HOME = """<!doctype html><title>Forge</title><h1>Hello, {{ user }}</h1><ul>
{% for name in repositories %}<li>{{ name }}</li>{% endfor %}</ul>
{% if user == "ann" %}<form method="post"><label>Name <input name="name"></label>
<button>Create</button></form>{% endif %}"""


class Forge:
    """Only ann may write. Every request must name the tenant."""

    def __init__(self):
        self.url, self.sessions, self.repositories, self.sign_ins = "", dict(KEYS), {}, Counter()
        app = self.app = Flask(__name__)
        app.before_request(lambda: None if request.headers.get("X-Tenant") == "acme" else abort(421))
        app.add_url_rule("/", view_func=self._home, methods=["GET", "POST"])
        app.add_url_rule("/login", view_func=self._form, methods=["GET", "POST"])
        app.add_url_rule("/api/token", view_func=self._token, methods=["POST"])
        app.add_url_rule("/api/me", view_func=self._me)
        app.add_url_rule("/api/repos", view_func=self._create, methods=["POST"])
        app.add_url_rule("/api/repos/<name>", view_func=self._repository, methods=["GET", "DELETE"])
        app.add_url_rule("/api/repos/<name>/members/<member>", view_func=self._join, methods=["PUT"])

    @property
    def _user(self):
        token = request.headers.get("Authorization", "").removeprefix("Bearer ")
        return self.sessions.get(token or request.cookies.get("session"), "stranger")

    def _session(self, given):
        if PASSWORDS.get(given["user"]) != given["password"]:
            abort(401)
        self.sign_ins[given["user"]] += 1
        self.sessions[token := uuid4().hex] = given["user"]
        return token

    def _form(self):
        if request.method == "GET":
            return FORM
        response = redirect("/")
        response.set_cookie("session", self._session(request.form))
        return response

    def _token(self):
        return {"token": self._session(request.json), "id": f"id-of-{request.json['user']}"}

    def _me(self):
        return {"user": self._user, "id": f"id-of-{self._user}", "sent": request.headers.get("Authorization")}

    def _home(self):
        if request.method == "POST" and self._user == "ann":
            self.repositories[request.form["name"]] = []
        return render_template_string(HOME, user=self._user, repositories=list(self.repositories))

    def _create(self):
        if self._user != "ann":
            return {"error": f"{self._user} may not write"}, 403
        self.repositories[request.json["name"]] = []
        return {"name": request.json["name"]}, 201

    def _join(self, name, member):
        if self._user != "ann" or member not in PASSWORDS:
            abort(403)
        self.repositories[name].append(member)
        return {}

    def _repository(self, name):
        if name not in self.repositories or self._user not in ("ann", *self.repositories[name]):
            return {"error": "no such repository"}, 404
        if request.method == "DELETE" and self._user != "ann":
            return {"error": f"{self._user} may not write"}, 403
        members = self.repositories.pop(name) if request.method == "DELETE" else self.repositories[name]
        return {"name": name, "members": members}


@contextmanager
def serve_forge():
    forge = Forge()
    server = make_server("127.0.0.1", 0, forge.app, True, request_handler=QuietHandler)
    forge.url = f"http://127.0.0.1:{server.server_port}"
    threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
    try:
        yield forge
    finally:
        server.shutdown()
        server.server_close()


VARIABLES = {f"{user.upper()}_PASSWORD": password for user, password in PASSWORDS.items()}
PROFILE = '''
[headers]
X-Tenant = "acme"
Authorization = "Bearer {{token}}"

[sign_in]
http = """
POST /api/token

{"user": "ann", "password": "{{ann_password}}"}

HTTP/1.1 200 OK

{"token": "{{token}}", "id": "{{user_id}}"}
"""

[roles.reader.sign_in]
http = """
POST /api/token

{"user": "rob", "password": "{{rob_password}}"}

HTTP/1.1 200 OK

{"token": "{{token}}", "id": "{{user_id}}"}
"""

[roles.Team-Lead.sign_in]
steps = """
/login | open
User | fill | eve
Password | fill | {{eve_password}}
Sign in
"""

[roles.bot]
headers = { Authorization = "Bearer bot-key-7f3a91c2" }
'''


def target_in(folder, url="http://127.0.0.1:1", more_flows=""):
    """With the profile above, and the flows of the manual."""
    manual = (Path(__file__).parents[2] / "docs/roles.md").read_text(encoding="utf-8")
    flows = re.search(r"(?s)````markdown\n(## A repository\n.*?)````", manual)[1]
    (folder / "flows.md").write_text(flows + more_flows, encoding="utf-8")
    (folder / "qagpt.toml").write_text(f'base_url = "{url}"\nflows = "flows.md"\n{PROFILE}', encoding="utf-8")
    return read_profile(folder / "qagpt.toml").defaults.target()

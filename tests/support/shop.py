"""A small shop with a page and an API, which a test can reword, break, stop and start again."""

import threading

from flask import Flask, render_template_string, request
from werkzeug.serving import make_server

from qagpt_cli.local.server import QuietHandler

PAGE = """<!doctype html><html lang="en"><title>Newsletter</title><h1>Newsletter</h1>
{% if email %}<p>Thank you, {{ email }}</p>{% else %}
<form id="newsletter"><label>Email <input name="email"></label>
<button id="join" class="primary" type="submit">{{ button }}</button></form>{% endif %}"""


class ShopApplication:
    def __init__(self):
        self.button, self.price, self.total_field, self.port = "Subscribe now", 12.5, "total", 0
        self._app = Flask(__name__)
        self._app.add_url_rule("/", view_func=self._page)
        self._app.add_url_rule("/api/quote", view_func=self._quote)
        self._app.add_url_rule("/openapi.json", view_func=self._document)

    def __enter__(self):
        self.start()
        return self

    def __exit__(self, *_):
        self.stop()

    def start(self):
        self._server = make_server("127.0.0.1", self.port, self._app, True, request_handler=QuietHandler)
        self.port = self._server.server_port
        self.url = f"http://127.0.0.1:{self.port}"
        threading.Thread(target=self._server.serve_forever, args=[0.01], daemon=True).start()

    def stop(self):
        self._server.shutdown()
        self._server.server_close()

    def _page(self):
        return render_template_string(PAGE, email=request.args.get("email"), button=self.button)

    def _quote(self):
        return {"total": round(self.price * int(request.args["books"]))}

    def _document(self):
        def answering(field):
            schema = {"type": "object", "properties": {field: {"type": "number"}}}
            return {"get": {"responses": {"200": {"content": {"application/json": {"schema": schema}}}}}}

        paths = {path: answering(self.total_field) for path in ("/api/quote", "/api/untested")}
        return {"openapi": "3.1.0", "paths": paths}

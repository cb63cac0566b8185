"""Root causes of seeded UI faults, through the runner, on Django's and Wagtail's admin.

One scenario, adding a group, runs green once, and then again with each fault in place: in a
proxy in front of the application, or in the test's own code. Name applications to run only those.
"""

import os
import socket
import struct
import sys
import threading
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from http.client import HTTPConnection
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from textwrap import indent
from urllib.parse import urlsplit

from examples import applications
from qagpt.execution.job import Job
from qagpt.execution.runner import run_job
from qagpt.runtime.healing.memory import Memory
from qagpt.target import AllowList, Target

APPLICATIONS = {
    "django": (
        applications.django,
        "/admin/auth/group/add/",
        "/admin/auth/group/999/change/",
        "added success",
    ),
    "wagtail": (applications.wagtail, "/admin/groups/new/", "/admin/groups/edit/999/", "created"),
}
TIMEOUT_S = 5
HEADER = f"""import os, re, uuid
import pytest
from playwright.sync_api import expect

expect.set_options(timeout={TIMEOUT_S * 1000})

def sign_in(page, fault, password):
    page.set_extra_http_headers({{"X-Seed": fault}})
    page.goto("/admin/login/")
    page.fill("[name=username]", "{applications.USER}")
    page.fill("[name=password]", password)
    with page.expect_navigation():
        page.press("[name=password]", "Enter")
    page.set_default_timeout({TIMEOUT_S * 1000})
"""
SCENARIO = """sign_in(page, SEED, os.environ["QAGPT_VAR_PASSWORD"])
name = "g" + uuid.uuid4().hex[:8]
page.goto(FORM)
page.locator("#id_name").fill(name)
expect(page.locator("#id_name")).to_have_value(name)
page.get_by_role("button", name=re.compile("^(Save|Create)$")).click()
expect(page.locator(".success").first).to_contain_text(DONE)
expect(page.get_by_role("link", name=name).first).to_be_visible()
"""
# What a seeded script can use: the form's field and button, and the list page's message.
PRELUDE = f"""const field = document.querySelector("#id_name"), message = document.querySelector(".success");
const save = field?.form.querySelector("[type=submit]"), LATE = {TIMEOUT_S + 1}000;
const reword = words => {{ save.value = words; save.innerText = words; }};"""


@dataclass(frozen=True)
class Seed:
    cause: str
    name: str
    # A script for the form's page or the list's; a status, "reset", "slow" or "slow once" for the form's
    # GET or POST; or a replacement in the test's code.
    form: str = ""
    listing: str = ""
    reply: tuple[str, int | str] = ("", 0)
    code: tuple[str, str] = ("", "")


OVERLAY = """const veil = document.createElement("div");
veil.style = "position: fixed; inset: 0; z-index: 9999"; document.body.append(veil);
setTimeout(() => veil.remove(), 3 * LATE)"""
SHAKE = "save.animate({translate: ['0', '80px']}, {duration: 700, iterations: 30})"
FILL, CHECK = 'page.locator("#id_name").fill(name)', 'expect(page.locator("#id_name"))'
SEEDS = [
    Seed("selector_drift", "button reworded", form="reword('Apply'); save.removeAttribute('name')"),
    Seed("selector_drift", "button means another thing", form="reword('Save and publish')"),
    Seed("selector_drift", "button doubled", form="save.after(save.cloneNode(true))"),
    Seed("selector_drift", "button became an icon", form="save.outerHTML = '<i onclick=\"\">+</i>'"),
    Seed(
        "selector_drift",
        "field renamed",
        form="field.labels[0].innerText = 'Team'; field.id = field.name = 't'",
    ),
    Seed(
        "selector_drift",
        "id reused",
        form="field.id = 'n'; field.outerHTML = '<input id=id_name type=checkbox>'",
    ),
    Seed("timing_instability", "slow page", reply=("GET", "slow")),
    Seed("timing_instability", "slow page, once", reply=("GET", "slow once")),
    Seed("timing_instability", "slow save", reply=("POST", "slow")),
    Seed(
        "timing_instability",
        "late message",
        listing="message.remove(); setTimeout(() => document.body.append(message), LATE)",
    ),
    Seed("timing_instability", "loading overlay", form=OVERLAY),
    Seed("timing_instability", "moving button", form=SHAKE),
    Seed("assertion_mismatch", "other message", listing="message.innerText = 'Queued for review'"),
    Seed("assertion_mismatch", "no message", listing="message.remove()"),
    Seed(
        "assertion_mismatch", "not listed", listing="document.querySelectorAll('a').forEach(a => a.remove())"
    ),
    Seed(
        "assertion_mismatch",
        "input cut short",
        form="field.oninput = () => field.value = field.value.slice(0, 3)",
    ),
    Seed("assertion_mismatch", "save does nothing", form="field.form.onsubmit = () => false"),
    Seed("assertion_mismatch", "save stays disabled", form="save.disabled = true"),
    Seed("data_issue", "wrong password", code=('os.environ["QAGPT_VAR_PASSWORD"]', '"stale-password"')),
    Seed("data_issue", "name taken", code=('"g" + uuid.uuid4().hex[:8]', '"Editors"')),
    Seed("data_issue", "name empty", code=('"g" + uuid.uuid4().hex[:8]', '""')),
    Seed("data_issue", "record missing", code=("goto(FORM)", "goto(MISSING)")),
    Seed("data_issue", "data file missing", code=('"g" + uuid.uuid4().hex[:8]', 'open("groups.csv").read()')),
    Seed("data_issue", "conflict", reply=("POST", 409)),
    Seed("env_fault", "unavailable", reply=("GET", 503)),
    Seed("env_fault", "gateway fails on save", reply=("POST", 502)),
    Seed("env_fault", "rate limited", reply=("GET", 429)),
    Seed("env_fault", "connection reset", reply=("GET", "reset")),
    Seed("env_fault", "connection reset on save", reply=("POST", "reset")),
    Seed("env_fault", "package missing", code=(FILL, "import not_installed")),
    Seed("test_defect", "undefined name", code=("fill(name)", "fill(nmae)")),
    Seed("test_defect", "no such method", code=(".fill(name)", ".send_keys(name)")),
    Seed("test_defect", "selector syntax", code=(FILL, 'page.locator("input[[name").fill(name)')),
    Seed("test_defect", "wrong action", code=(".fill(name)", ".check()")),
    Seed("test_defect", "expect on a string", code=(CHECK, "expect(name)")),
    Seed("test_defect", "selector never unique", code=(FILL, 'page.locator("input").fill(name)')),
]


class Proxy(BaseHTTPRequestHandler):
    def do_GET(self) -> None:
        seed = self.server.seeds.get(self.headers["X-Seed"]) or Seed("", "")
        method, fault = seed.reply
        fault = fault if (self.command, self.path) == (method, self.server.form) else 0
        body = self.rfile.read(int(self.headers["Content-Length"] or 0))
        if fault == "slow once":
            del self.server.seeds[self.headers["X-Seed"]]
        if fault in ("slow", "slow once"):
            time.sleep(3 * TIMEOUT_S)
        with suppress(ConnectionError):
            if fault and isinstance(fault, int):
                self.send_error(fault)
            elif fault == "reset":
                self.connection.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))
                os.close(self.connection.detach())
            else:
                self.forward(seed, body)

    do_POST = do_GET

    def forward(self, seed: Seed, body: bytes) -> None:
        upstream = HTTPConnection(self.server.upstream)
        upstream.request(self.command, self.path, body, dict(self.headers))
        reply = upstream.getresponse()
        script = f"if (field) {{ {seed.form} }} else if (message) {{ {seed.listing} }}"
        content = reply.read()
        if "html" in reply.getheader("Content-Type", ""):
            content = content.replace(
                b"</body>", f"<script>{{ {PRELUDE} {script} }}</script></body>".encode()
            )
        self.send_response(reply.status)
        for name, value in reply.getheaders():
            if name.lower() not in ("content-length", "connection", "transfer-encoding"):
                self.send_header(name, value)
        self.end_headers()
        self.wfile.write(content)

    def log_message(self, *_: object) -> None:
        pass


@contextmanager
def proxy_for(url: str, form: str) -> Iterator[ThreadingHTTPServer]:
    with ThreadingHTTPServer(("127.0.0.1", 0), Proxy) as server:
        server.upstream, server.form, server.seeds = urlsplit(url).netloc, form, {}
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()


def tests_file(constants: str, seeds: list[Seed]) -> dict[str, str]:
    tests = []
    for number, seed in enumerate(seeds):
        body = SCENARIO.replace(*seed.code).replace("SEED", f'"{number}"')
        tests.append(f"def test_{number:02}(page):\n{indent(body, '    ')}")
    return {"tests/test_groups.py": "\n".join([HEADER, constants, *tests])}


def measure(application: str) -> Iterator[tuple[Seed, str]]:
    serve, form, missing, done = APPLICATIONS[application]
    constants = f"FORM, MISSING, DONE = {form!r}, {missing!r}, {done!r}\n"
    with serve() as url, proxy_for(url, form) as proxy:
        target = Target(base_url=f"http://127.0.0.1:{proxy.server_port}", allowed=AllowList(loopback=True))
        job = Job(
            target=target, variables={"PASSWORD": applications.PASSWORD}, prove=False, time_limit_s=3600
        )
        green = run_job(job.model_copy(update={"files": tests_file(constants, [Seed("", "")])}))
        [fingerprints] = green.memory.values()
        node_ids = [green.tests[0].node_id.replace("test_00", f"test_{at:02}") for at in range(len(SEEDS))]
        memory = {Memory("", node_id).name: fingerprints for node_id in node_ids}
        proxy.seeds = {str(number): seed for number, seed in enumerate(SEEDS)}
        seeded = run_job(job.model_copy(update={"files": tests_file(constants, SEEDS), "memory": memory}))
    for seed, test in zip(SEEDS, sorted(seeded.tests, key=lambda test: test.node_id), strict=True):
        found = test.rca.cause if test.rca else test.verdict
        if found != seed.cause:
            print(f"  {seed.name}: {found}, not {seed.cause}. {test.rca.notes if test.rca else ''}")
        yield seed, found


def main() -> None:
    for application in sys.argv[1:] or APPLICATIONS:
        right = Counter(seed.cause for seed, found in measure(application) if found == seed.cause)
        print(f"{application}: {right.total()} of {len(SEEDS)} right ({right.total() / len(SEEDS):.1%})")
        for cause, count in Counter(seed.cause for seed in SEEDS).items():
            print(f"  {cause}: {right[cause]} of {count}")


if __name__ == "__main__":
    main()

import os
import ssl
import subprocess
import sys
import threading
from contextlib import contextmanager
from datetime import UTC, datetime, timedelta
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec

from examples.applications import PASSWORD
from qagpt.browser.sign_in import SignInError, sign_in
from qagpt.browser.snapshots import take_snapshots
from qagpt.codegen.cases import Walk
from qagpt.codegen.suites import code_to_keep
from qagpt.files import write_files
from qagpt.runtime.support.by_name import prepare
from qagpt.target import AllowList, SignIn, Target
from tests.support.site import serve_site
from tests.support.suites import case, planned, run_suite

STEPS = "/admin/login/ | open\nUsername | fill | admin\nPassword | fill | {{password}}\nLog in"
HTTP = """GET /admin/login/

HTTP/1.1 200 OK

name="csrfmiddlewaretoken" value="{{token}}"

POST /admin/login/

username=admin&password={{password}}&csrfmiddlewaretoken={{token}}

HTTP/1.1 302 Found
"""
TOKEN = """POST /anything

{"key": "{{password}}", "remember": true}

HTTP/1.1 200 OK

{"json": {"key": {{token}}, "remember": true}}
"""


def target_at(url, **fields):
    return Target(base_url=url, allowed=AllowList(urls=[url]), **fields)


def test_cases_start_signed_in_unless_they_opt_out(django):
    cases = (
        case("IN", "Site administration | expect_text", url="/admin/"),
        case("OUT", "/admin/login/ | expect_url", url="/admin/", sign_in=False),
    )
    target = target_at(django, sign_in=SignIn(steps=STEPS))
    outcome = run_suite(planned(*cases), target, variables={"PASSWORD": PASSWORD})
    assert [test.verdict for test in outcome.tests] == ["pass", "pass"]
    assert "def signed_in(" in outcome.generated["tests/conftest.py"]
    assert PASSWORD not in "".join(outcome.generated.values())


def test_generated_tests_sign_in_by_themselves(django, httpbin, tmp_path):
    admin = (
        case("IN", "Site administration | expect_text", url=f"{django}/admin/"),
        case("OUT", "/admin/login/ | expect_url", url=f"{django}/admin/", sign_in=False),
    )
    echo = case("ECHO", f"Bearer {PASSWORD} | expect_text", url=f"{httpbin}/headers")
    ways = {
        "steps": (admin, Target(sign_in=SignIn(steps=STEPS.replace("/admin", f"{django}/admin")))),
        "form": (admin[:1], Target(api_url=django, sign_in=SignIn(http=HTTP))),
        "token": ([echo], Target(sign_in=SignIn(http=TOKEN), headers={"Authorization": "Bearer {{token}}"})),
    }
    for name, (cases, target) in ways.items():
        plan = planned(*cases).model_copy(update={"folder": f"tests/{name}"})
        files = code_to_keep(plan, target, 10_000, [Walk()] * len(cases)).files
        write_files(tmp_path, files)
    environment = {**os.environ, "QAGPT_VAR_PASSWORD": PASSWORD}
    for command, said in (("ruff check --isolated", "All checks passed"), ("pytest -q", "4 passed")):
        arguments = [sys.executable, "-m", *command.split(), "tests"]
        done = subprocess.run(arguments, cwd=tmp_path, env=environment, capture_output=True, text=True)
        assert said in done.stdout, done.stdout


def test_snapshots_follow_a_sign_in_over_http_and_its_saved_state(django):
    state = sign_in(None, target_at(django, sign_in=SignIn(http=HTTP)), {"PASSWORD": PASSWORD}).state
    target = target_at(django, sign_in=SignIn(browser_state=state))
    snapshots = take_snapshots(target, ["/admin/auth/user/", "/admin/login/", "/nowhere"], {})
    assert list(snapshots) == ["/admin/auth/user/", "/admin/login/"]
    assert 'link "alice"' in snapshots["/admin/auth/user/"]
    assert 'button "Log in"' in snapshots["/admin/login/"]


def test_a_refused_sign_in_is_a_fault_of_the_environment(django):
    target = target_at(django, sign_in=SignIn(http=HTTP))
    [test] = run_suite(planned(case("TC", "Users")), target, variables={"PASSWORD": "wrong-one"}).tests
    assert (test.verdict, test.rca.cause) == ("error", "env_fault")
    assert "The sign-in failed" in test.rca.notes
    with pytest.raises(SignInError, match="QAGPT_VAR_PASSWORD is not set"):
        sign_in(None, target, {})


def test_a_snapshot_holds_no_password_and_no_page_off_the_allow_list():
    visits = []
    with serve_site() as site, serve_site() as other:
        other.pages["/"] = lambda: (200, visits.append(1) or "Elsewhere")
        site.pages["/"] = (
            "<label>Password <input type=password value=Prefilled-1></label><p>Key: Env-s3cret</p>"
        )
        snapshots = take_snapshots(target_at(site.url), ["/", other.url], {"KEY": "Env-s3cret"})
    assert (list(snapshots), visits) == (["/"], [])
    assert 'textbox "Password"' in snapshots["/"]
    assert "Prefilled" not in snapshots["/"]
    assert "s3cret" not in snapshots["/"]


def test_headers_go_to_the_application_alone(httpbin):
    with serve_site() as site:
        site.pages["/"] = "Home"
        own = case("OWN", 'X-Team": "blue | expect_text', url="/headers")
        plan = planned(
            own, case("OTHER", "Host | expect_text\nblue | expect_no_text", url=f"{httpbin}/headers")
        )
        settings = {"headers": {"X-Team": "{{team}}"}, "allowed": AllowList(loopback=True)}
        to_own = run_suite(
            plan.sliced(0, 1), Target(base_url=httpbin, **settings), variables={"TEAM": "blue"}
        )
        to_other = run_suite(
            plan.sliced(1, 2), Target(base_url=site.url, **settings), variables={"TEAM": "blue"}
        )
    assert [test.verdict for test in to_own.tests + to_other.tests] == ["pass", "pass"]
    assert "tests/from_case_2/conftest.py" in to_other.generated


def test_headers_follow_a_redirect_only_within_the_application(page, httpbin):
    elsewhere = httpbin.replace("127.0.0.1", "localhost")
    prepare(page, httpbin, {"X-Team": "blue"})
    page.goto(f"{httpbin}/cookies/set?flavour=mint")
    for host, is_sent in ((httpbin, True), (elsewhere, False)):
        echoed = page.goto(f"{httpbin}/redirect-to?url={host}/headers").text()
        assert ("blue" in echoed, "mint" in echoed) == (is_sent, is_sent)


@contextmanager
def private_https(folder):
    key = ec.generate_private_key(ec.SECP256R1())
    name = x509.Name.from_rfc4514_string("CN=localhost")
    now = datetime.now(UTC)
    builder = x509.CertificateBuilder(name, name, key.public_key(), 1, now - timedelta(1), now + timedelta(1))
    certificate = builder.add_extension(x509.SubjectAlternativeName([x509.DNSName("localhost")]), False)
    pem = certificate.sign(key, hashes.SHA256()).public_bytes(serialization.Encoding.PEM)
    private = key.private_bytes(
        serialization.Encoding.PEM, serialization.PrivateFormat.PKCS8, serialization.NoEncryption()
    )
    (folder / "server.pem").write_bytes(pem + private)

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            self.wfile.write(
                b"HTTP/1.0 200 OK\r\nContent-Type: text/html\r\nContent-Length: 7\r\n\r\nPrivate"
            )

    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(folder / "server.pem")
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.socket = context.wrap_socket(server.socket, server_side=True)
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield f"https://localhost:{server.server_port}", pem.decode()
        server.shutdown()


def test_the_browser_trusts_the_profiles_ca_bundle(tmp_path):
    with private_https(tmp_path) as (url, pem):
        assert take_snapshots(target_at(url), ["/"], {}) == {}
        assert "Private" in take_snapshots(target_at(url, ca_bundle_pem=pem), ["/"], {})["/"]

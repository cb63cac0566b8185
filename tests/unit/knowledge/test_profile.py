import re

import pytest

from qagpt.errors import InputError
from qagpt.files import write_files
from qagpt.knowledge.profile import Profile
from qagpt.knowledge.profile_file import read_profile
from qagpt.knowledge.templates import write_templates

CERTIFICATE = "-----BEGIN CERTIFICATE-----\nAAAA\n-----END CERTIFICATE-----\n"
PROFILE = """\
base_url = "http://127.0.0.1:8000"
repo = "shop"
python = "python3"
ca_bundle = "ca.pem"
headers = { X-Team = "qa" }
reviewers = "qa@example.test; lead@example.test"
sign_in.steps = "Log in"

[projects.SHOP]
api_url = "https://api.example.test"
openapi = "https://api.example.test/openapi.json"
headers = { X-Shop = "1" }
sign_in.browser_state = "state.json"
reviewers.spec = ["owner@example.test"]
reviewers.domains.Payments.code = ["pay@example.test"]
"""


@pytest.fixture(params=["", "\ufeff"], ids=["clean", "bom-and-crlf"])
def profile(tmp_path, request):
    key = "-----BEGIN PRIVATE KEY-----\nBBBB\n-----END PRIVATE KEY-----\n"
    write_files(tmp_path, {"ca.pem": key + CERTIFICATE, "state.json": "{}"})
    path = tmp_path / "qagpt.toml"
    path.write_text(request.param + PROFILE, encoding="utf-8", newline="\r\n" if request.param else "\n")
    return Profile.model_validate_json(read_profile(path).model_dump_json())


def test_a_project_is_merged_over_the_defaults_with_its_files_read_in(profile, tmp_path):
    target = profile.project("shop").target()
    assert target.allowed.urls == ["http://127.0.0.1:8000", "https://api.example.test"]
    assert (target.repo, target.python) == (str(tmp_path / "shop"), "python3")
    assert target.headers == {"X-Team": "qa", "X-Shop": "1"}
    assert target.ca_bundle_pem == CERTIFICATE
    assert (target.sign_in.steps, target.sign_in.browser_state) == ("", "{}")
    assert profile.project("SHOP").openapi == "https://api.example.test/openapi.json"
    assert profile.project("OTHER").target().sign_in.steps == "Log in"


def test_reviewers_come_from_the_domain_then_the_gate_then_the_default_then_the_setting(profile):
    shop = profile.project("SHOP")
    assert shop.reviewers_for("code", "payments") == ["pay@example.test"]
    assert shop.reviewers_for("spec", "payments") == ["owner@example.test"]
    assert shop.reviewers_for("questions", "", "x@example.test") == ["qa@example.test", "lead@example.test"]
    assert Profile().project().reviewers_for("spec", "", "a@x.test, b@x.test") == ["a@x.test", "b@x.test"]


@pytest.mark.parametrize(
    ("text", "line", "message"),
    [
        ('\nbase-url = "http://a.test"', 2, 'Did you mean "base_url"'),
        ('domain = "a"\n[projects.A]\ndomain = 3', 3, "domain: Input should be a valid string"),
        ('[projects.A]\nbase_url = "a.test"', 2, "starts with http"),
        ('[reviewers]\nspecs = ["a@a.test"]', 2, 'Did you mean "spec"'),
        ('[reviewers]\nrepo = "."', 2, "Move it above"),
        ('reviewers = ["nobody"]', 1, "not an email address"),
        ('[headers]\nX = "a\\r\\nY: b"', 1, "one line"),
        ('[sign_in]\nsteps = "a"\nhttp = "b"', 1, "only one of"),
        ('\nsign_in.steps = "Password | fill | hunter2"', 2, '"Password" in the open'),
        ("sign_in.http = '''POST /in\n\n{\"pwd\": \"hunter2\"}'''", 1, '"pwd" in the open'),
        ('sign_in.http = "POST /in\\n\\nuser=a&password=hunter2"', 1, '"password" in the open'),
        ('sign_in.http = "GET /in\\nauthorization: Basic {{u}}:hunter2"', 1, '"Authorization" in the open'),
        ('[projects]\nbase_url = "http://a.test"', 1, "has no key"),
        ('\nrepo = "C:\\Users"', 2, "single quotes"),
    ],
)
def test_a_mistake_is_refused_with_its_line_and_a_remedy(tmp_path, text, line, message):
    write_files(tmp_path, {"qagpt.toml": text})
    with pytest.raises(InputError, match=message) as refusal:
        read_profile(tmp_path / "qagpt.toml")
    assert refusal.value.line == line


def test_the_template_is_empty_as_written_and_valid_once_uncommented(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert read_profile() == Profile()
    path = write_templates(tmp_path)[0]
    assert read_profile() == Profile()
    uncommented = re.sub(r"(?m)^# ", "", path.read_text(encoding="utf-8"))
    write_files(tmp_path, {"flows.md": "## A note\n```http\nPOST /notes\n```\n"})
    write_files(tmp_path, {"qagpt.toml": uncommented, "certificates/company.pem": CERTIFICATE})
    assert read_profile().project("acme/shop").delivery.base_branch == "main"

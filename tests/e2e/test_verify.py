import json
import os
import subprocess
import sys
from xml.etree import ElementTree

import pytest

from qagpt.files import write_files

TESTS = '''import os

import requests
from tests.helpers import PATH


def test_echo(base_url):
    """TC_ECHO_001 (FR-001): It echoes"""
    response = requests.get(base_url + PATH, params={"token": os.environ["SHOP_TOKEN"]})
    assert response.json()["args"] == {"token": os.environ["SHOP_TOKEN"]}


def test_created(base_url):
    """TC_ECHO_002 (FR-002): It creates"""
    assert requests.get(base_url + PATH, params={"key": os.environ["QAGPT_VAR_KEY"]}).status_code == 201
'''


def verify(folder, *arguments):
    command = [sys.executable, "-m", "qagpt_cli", "verify", "--out", "out", *arguments]
    environment = os.environ | {"SHOP_TOKEN": "token-7731"}
    return subprocess.run(command, cwd=folder, env=environment, capture_output=True, text=True, check=False)


def test_verify_runs_proves_and_reports_on_an_existing_folder(tmp_path, httpbin):
    files = {
        "tests/test_echo.py": TESTS,
        "tests/helpers.py": 'PATH = "/get"',
        ".env": "QAGPT_VAR_KEY=key-4410",
    }
    write_files(tmp_path, files)

    done = verify(tmp_path, "tests", "--base-url", httpbin, "--env", "SHOP_TOKEN", "--prove", "--json")

    report = json.loads(done.stdout)
    assert (done.returncode, report["verdict"]) == (1, "fail")
    assert [(test["verdict"], test["proof"]) for test in report["tests"]] == [
        ("pass", "proven"),
        ("fail", "not_run"),
    ]
    for text in (
        "FAIL  1 pass, 1 fail",
        "TC_ECHO_002 (FR-002)",
        "assertion_mismatch",
        "1 proven",
        "Isolation:",
    ):
        assert text in done.stderr
    written = {path.name: path.read_text(encoding="utf-8") for path in (tmp_path / "out").iterdir()}
    assert written.keys() == {"verdict.report.json", "junit.xml", "report.html", "summary.md"}
    assert json.loads(written["verdict.report.json"]) == report
    assert ElementTree.parse(tmp_path / "out/junit.xml").getroot().get("failures") == "1"
    assert not [text for text in written.values() if "token-7731" in text or "key-4410" in text]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [(["absent"], "absent: there is no such folder"), ([".", "--base-url", "shop"], "not a web address")],
)
def test_bad_input_gets_a_remedy_and_exit_code_2(tmp_path, arguments, message):
    done = verify(tmp_path, *arguments)
    assert done.returncode == 2
    assert message in done.stderr

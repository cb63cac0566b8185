"""In a suite each fixture has a file of its own, so it can't lean on a neighbour's imports."""

import subprocess
import sys
from itertools import product

from qagpt.authors.rules.code import compile_project
from qagpt.codegen.cases import InSuite
from qagpt.documents.kinds import Kind
from qagpt.files import write_files
from qagpt.target import SignIn
from tests.support.forge import target_in
from tests.support.rules import brief_for, compiled

HTTP = "```http\nGET /api/repos/{{unique}}\n\nHTTP/1.1 200 OK\n```\n"
STEPS = "```steps\n/ | open\nName | fill | {{unique}}\nSave\nSaved | expect_text\n```\n"
FLOW = "  Given a repository with two members\n"
SIGN_INS = [
    SignIn(steps="/login | open\nPassword | fill | {{ann_password}}\nSign in"),
    SignIn(steps="/login | open\nSign in\nSign out | expect_visible"),
    SignIn(http='POST /in\n\nHTTP/1.1 200 OK\n\n{"token": "{{token}}"}'),
    SignIn(browser_state='{"cookies": [], "origins": []}'),
    None,
]
WHO = ["", "(signed out)", "(as reader)", "(as team_lead)", "(as bot)", "(as nobody)"]


def test_no_name_is_undefined_whoever_signs_in_and_however(tmp_path):
    profile = target_in(tmp_path)
    for number, (sign_in, example) in enumerate(product(SIGN_INS, [HTTP, STEPS, HTTP + STEPS])):
        headers = profile.headers if sign_in and sign_in.http else {}
        target = profile.model_copy(update={"sign_in": sign_in, "headers": headers})
        criteria = [f"- Case {at} {who}\n{FLOW * (at == 0)}{example}" for at, who in enumerate(WHO)]
        features = compiled(brief_for("".join(criteria), target=target), Kind.TEST_CASES)[Kind.TEST_CASES]
        project = compile_project(features, target, "tests/a", InSuite("tests", "tests/a"))
        tests = project.module({case: f"test_{at}" for at, case in enumerate(project.tests)})
        write_files(tmp_path / str(number), project.support | {"tests/a/test_it.py": tests})

    command = [
        sys.executable,
        "-m",
        "ruff",
        "check",
        "--isolated",
        "--select=F821",
        "--output-format=concise",
    ]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)

    assert done.stdout == "All checks passed!\n"
    assert len([*tmp_path.glob("*/tests/shared/signed_in.py")]) == 12

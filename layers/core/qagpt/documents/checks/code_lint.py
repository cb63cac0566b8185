"""The code is clean under ruff."""

import json
import subprocess
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from ruff import find_ruff_bin

from qagpt.documents.checks.rule import Basis, Findings, Rule
from qagpt.documents.code import Code
from qagpt.errors import QaGptError
from qagpt.files import write_files

RUFF = Rule("ruff", "error", "Correct it; `ruff rule` explains the code.")

# Wrong by anyone's standard: undefined names, misplaced statements, `is` with a literal.
_BUGS = ("F821", "F822", "F823", "F632", "F701", "F702", "F704", "F706", "F707")
# A comparison or an expression that was meant to be asserted, and expecting any exception at all.
_HOLLOW = ("B015", "B017", "B018")


def check_lint(code: Code, basis: Basis) -> Findings:
    if not code.modules:
        return
    for file, problem in _lint(code, _selection(basis)):
        name = problem["code"]
        sure = name in (*_BUGS, "invalid-syntax") or (name in _HOLLOW and basis.can_invent)
        yield RUFF.at(file, problem["location"]["row"], f"{name}: {problem['message']}.", sure=sure)


def _selection(basis: Basis) -> list[str]:
    if not basis.is_ours:
        return [f"--select={','.join(_BUGS)}", "--target-version=py314"]
    # Away from the repository, ruff can't tell its packages from third parties' when it sorts imports.
    ignored = ["--ignore=I001"] if basis.context.codebase else []
    return ["--extend-select=I,B", "--target-version=py311", *ignored]


def _lint(code: Code, selection: list[str]) -> list[tuple[str, dict[str, Any]]]:
    options = ["--isolated", "--no-cache", "--exit-zero", "--output-format=json"]
    command = [find_ruff_bin(), "check", *options, *selection, "--no-respect-gitignore", "--exclude=", "."]
    with TemporaryDirectory() as name:
        folder = Path(name).resolve()
        write_files(folder, {module.file: module.text for module in code.modules})
        done = subprocess.run(command, cwd=folder, capture_output=True, encoding="utf-8", check=False)
    if done.returncode:
        raise QaGptError(f"ruff failed: {done.stderr.strip()}")
    return [(Path(each["filename"]).relative_to(folder).as_posix(), each) for each in json.loads(done.stdout)]

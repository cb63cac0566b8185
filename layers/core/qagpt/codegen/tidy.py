"""Formats generated Python with ruff."""

import subprocess
from pathlib import Path
from tempfile import TemporaryDirectory

from qagpt.documents.code import is_test_file
from qagpt.documents.kinds import Files
from qagpt.errors import QaGptError

_SORT = ("check", "--select", "I", "--fix-only")
# An example's own code is run as it was written, so what ruff dislikes in it is marked, not changed.
# An undefined name anywhere else is the generator's fault, and the judge has to see it.
_MARK = ("check", "--extend-select", "I,B", "--per-file-ignores", "module_*.py:F821", "--add-noqa")


def tidy(files: Files) -> Files:
    return _ruff(files, _SORT, ("format",), _MARK)


def sort_imports(files: Files) -> Files:
    return _ruff(files, _SORT)


def _ruff(files: Files, *passes: tuple[str, ...]) -> Files:
    """The same files, with those in Python as ruff leaves them."""
    from ruff import find_ruff_bin

    with TemporaryDirectory() as folder:
        kinds = {name: "test" if is_test_file(name) else "module" for name in files if name.endswith(".py")}
        paths = {name: Path(folder, f"{kinds[name]}_{index}.py") for index, name in enumerate(kinds)}
        for name, path in paths.items():
            path.write_text(files[name], encoding="utf-8", newline="\n")
        for arguments in passes if paths else ():
            command = [find_ruff_bin(), *arguments, "--isolated", "--no-cache", "--no-respect-gitignore", "."]
            done = subprocess.run(command, cwd=folder, capture_output=True, encoding="utf-8", check=False)
            if done.returncode:
                raise QaGptError(f"ruff could not format the generated code: {done.stderr}")
        return files | {name: path.read_text(encoding="utf-8") for name, path in paths.items()}

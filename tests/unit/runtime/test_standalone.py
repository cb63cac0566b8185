import ast
import re
import sys
import tomllib
from pathlib import Path

from qagpt import runtime
from qagpt.runtime.adapters.versions import SUPPORTED, objection_to


def test_the_runtime_needs_only_python_3_9_pytest_and_playwright():
    imported = set()
    for path in Path(runtime.__file__).parent.rglob("*.py"):
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"), feature_version=(3, 9))):
            if isinstance(node, ast.Import):
                imported.update(alias.name.partition(".")[0] for alias in node.names)
            elif isinstance(node, ast.ImportFrom) and not node.level:
                imported.add(node.module.partition(".")[0])
    assert imported - sys.stdlib_module_names == {"pytest", "playwright", "greenlet"}


def test_only_the_adapters_touch_another_library_s_private_names():
    of_python = {"_exit", "_fields", "_getframe", "_lru_cache_wrapper", "_make", "_GeneratorContextManager"}
    found = set()
    for path in Path(runtime.__file__).parent.rglob("*.py"):
        for node in [] if path.parent.name == "adapters" else ast.walk(ast.parse(path.read_bytes())):
            names = []
            if isinstance(node, ast.Attribute) and ast.unparse(node.value) not in ("self", "cls", "super()"):
                names = [node.attr]
            elif isinstance(node, ast.Import | ast.ImportFrom):
                names = re.findall(r"\w+", ast.unparse(node))
            elif isinstance(node, ast.Call) and ast.unparse(node.func) in ("getattr", "setattr", "hasattr"):
                names = [str(getattr(node.args[1], "value", ""))]
            found |= {
                (path.name, name) for name in names if re.match("_[^_]", name) and name not in of_python
            }
    assert found == set()


def test_what_is_installed_with_qagpt_is_bounded_as_its_adapters_are():
    project = tomllib.loads(Path("pyproject.toml").read_text(encoding="utf-8"))["project"]
    bounds = {re.split("[<>=]", line)[0]: line.partition("<")[2] for line in project["dependencies"]}
    watched = bounds.keys() & SUPPORTED.keys()
    assert {name: bounds[name] for name in watched} == {name: SUPPORTED[name][1] for name in watched}
    assert [objection_to(name) for name in watched] == [""] * 4

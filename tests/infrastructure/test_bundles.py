"""Each function's code and layers, unpacked and run with only what Lambda would give them."""

import json
import os
import subprocess
import sys
from fnmatch import fnmatch
from functools import cache
from pathlib import Path
from zipfile import ZipFile

import grimp
import pytest
from uv import find_uv_bin

from qagpt.limits import MB
from qagpt_lambdas.catalogue import MODULES, STAGES
from qagpt_stacks.bundling.bundler import Bundler
from qagpt_stacks.bundling.libraries import CORE
from tests.infrastructure.equipment.cdk import ROOT, THIS_MACHINE

LAMBDA_LIMIT = 250 * MB
CORE_LIMIT = 60 * MB
# The libraries and modules that these functions' code names only on paths that they never take.
WITHOUT_CODE = {*STAGES[:7], "rehearse", "judge_code_plan", "report", "deliver", "night"}
NEVER_REACHED = {
    # Only the plan and the code are formatted or linted, and a suite's code, which needs the image.
    "ruff": {*WITHOUT_CODE, "runner"},
    "qagpt.documents.checks.code_lint": WITHOUT_CODE,
    # The dashboard takes context files, and never an OpenAPI document.
    "httpx": {"api"},
    "yaml": {"api"},
    "qagpt.knowledge.openapi.*": {"api"},
    # The stacks refuse QAGPT_EMBEDDINGS=local.
    **{
        name: set(MODULES)
        for name in ("*.local_embeddings", "huggingface_hub", "numpy", "onnxruntime", "tokenizers")
    },
    # Only the image starts a browser.
    "playwright": set(MODULES),
    "qagpt.runtime.discovery.sightings": set(MODULES),
    "qagpt.runtime.support.by_name": set(MODULES),
    "cryptography": {"runner"},
    "qagpt.browser.*": {"runner"},
    **{f"qagpt.rehearsal.{name}": {"runner"} for name in ("playing", "treading", "locating", "reading")},
    **{f"qagpt.runtime.{name}": {"runner"} for name in ("screenshots", "discovery.*", "healing.locators")},
    **{f"qagpt.runtime.support.{name}": {"runner"} for name in ("sessions", "on_page.*")},
}
IMPORTS_EACH = """
import importlib, json, sys
importlib.import_module(sys.argv[1]).handler
missing = set()
for name in sys.argv[2:]:
    try:
        importlib.import_module(name)
    except ModuleNotFoundError:
        missing.add(name)
print(json.dumps(sorted(missing)))
"""


@pytest.fixture(scope="module")
def unpacked(tmp_path_factory):
    """Gives the folder that a zip adds to the import path."""

    @cache
    def unpack(archive):
        folder = tmp_path_factory.mktemp("opt")
        with ZipFile(archive) as zipped:
            for member in zipped.infolist():
                Path(zipped.extract(member, folder)).chmod(member.external_attr >> 16)
        return folder / "python" if (folder / "python").is_dir() else folder

    return unpack


@pytest.fixture(scope="module")
def bundler():
    return Bundler(ROOT, **THIS_MACHINE)


@cache
def import_graph():
    options = {"include_external_packages": True, "exclude_type_checking_imports": True, "cache_dir": None}
    return grimp.build_graph("qagpt", "qagpt_lambdas", **options)


def reachable_from(*modules):
    """Every module and library that these import, at the top or inside a function."""
    found = {name for module in modules for name in import_graph().find_upstream_modules(module)}
    return sorted(name for name in {*modules, *found} if name not in sys.stdlib_module_names)


def on_lambda(folders, code, *arguments, environment=None):
    """Without site-packages, this shell's variables or the checkout."""
    variables = {"PYTHONPATH": os.pathsep.join(map(str, folders)), "PYTHONDONTWRITEBYTECODE": "1"}
    variables |= {"AWS_EC2_METADATA_DISABLED": "true", **(environment or {})}
    command = [Path(sys.executable).resolve(), "-S", "-P", "-c", code, *arguments]
    done = subprocess.run(command, env=variables, cwd=folders[0], capture_output=True, encoding="utf-8")
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout.splitlines()[-1])


def needed_by(function, names):
    spared = [pattern for pattern, functions in NEVER_REACHED.items() if function in functions]
    return [name for name in names if not any(fnmatch(name, pattern) for pattern in spared)]


def unzipped_size(*archives):
    sizes = []
    for archive in archives:
        with ZipFile(archive) as zipped:
            sizes += [member.file_size for member in zipped.infolist()]
    return sum(sizes)


@pytest.mark.parametrize("name", MODULES)
def test_a_function_has_whatever_its_handler_can_import(with_model, unpacked, name):
    function = with_model.functions[name]
    modules = reachable_from(MODULES[name])
    if "qagpt.providers.registry" in modules and "model" in function.environment["QAGPT_SECRETS"]:
        modules += reachable_from("qagpt.providers.openai")
    handler = function.properties["Handler"].removesuffix(".handler")

    missing = on_lambda(list(map(unpacked, function.archives)), IMPORTS_EACH, handler, *modules)

    assert needed_by(name, missing) == []


def test_with_rules_a_function_needs_no_library_of_a_model(plain, unpacked):
    function = plain.functions["write_code"]

    missing = on_lambda(
        list(map(unpacked, function.archives)),
        IMPORTS_EACH,
        MODULES["write_code"],
        *reachable_from(MODULES["write_code"]),
    )

    assert needed_by("write_code", missing) == []


@pytest.mark.parametrize("provider", ["bedrock", "gemini", "gemini-legacy", "openai"])
def test_each_provider_connects_from_its_layer_and_fits_the_largest_function(
    plain, bundler, unpacked, provider
):
    archives = [*plain.functions["api"].archives, bundler.layer(provider)]
    connects = (
        "import json; from qagpt.providers.registry import provider_for; from qagpt.settings import *;"
        "print(json.dumps(provider_for(load_settings()).model_id))"
    )
    settings = dict.fromkeys(["BEDROCK_MODEL_ID", "GEMINI_MODEL_ID", "OPENAI_MODEL_ID"], "some-model")
    keys = dict.fromkeys(
        ["GEMINI_API_KEY", "OPENAI_API_KEY", "AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY"], "x"
    )
    environment = settings | keys | {"LLM_PROVIDER": provider, "AWS_DEFAULT_REGION": "us-east-1"}

    assert on_lambda(list(map(unpacked, archives)), connects, environment=environment) == "some-model"
    assert unzipped_size(*archives) < LAMBDA_LIMIT


def test_every_function_is_within_lambdas_limits_and_the_core_layer_within_its_own(with_model, bundler):
    assert unzipped_size(bundler.layer(CORE)) <= CORE_LIMIT
    for function in with_model.functions.values():
        assert unzipped_size(*function.archives) < LAMBDA_LIMIT
        assert len(function.properties["Layers"]) <= 5
        assert len(json.dumps(function.environment)) < 4096


def test_unchanged_code_gives_the_same_bundles(plain, bundler):
    handlers, core, *_ = plain.functions["gate"].archives

    assert bundler.handlers.read_bytes() == handlers.read_bytes()
    assert bundler.layer(CORE).read_bytes() == core.read_bytes()


def test_the_images_code_and_libraries_have_whatever_the_runner_can_import(with_everything, tmp_path):
    (context,) = (dockerfile.parent for dockerfile in with_everything.folder.glob("asset.*/Dockerfile"))
    install = [find_uv_bin(), "pip", "install", "--only-binary=:all:", "--python", sys.executable]
    pinned = ["-r", "requirements.txt", "-c", "constraints.txt"]
    subprocess.run([*install, "--target", tmp_path, *pinned], cwd=context, check=True)
    modules = [*reachable_from(MODULES["runner"]), "awslambdaric", "pytest_playwright"]

    assert on_lambda([context / "code", tmp_path], IMPORTS_EACH, MODULES["runner"], *modules) == []

"""The Python and the environment variables that tests get."""

import json
import os
import shutil
import site
import sys
from importlib.util import find_spec
from pathlib import Path

from qagpt.browser.chromium import find_chromium
from qagpt.execution.job import Job
from qagpt.execution.workspace import PUSHED_PACKAGES, Workspace
from qagpt.notation.role_headers import headers_of, headers_variable, state_variable
from qagpt.notation.variables import names_in
from qagpt.runtime.secrets import VARIABLE_PREFIX
from qagpt.target import Target

# The only variables that pass from our own environment: what programs need in order to start.
INHERITED = (
    *("PATH", "LANG", "LC_ALL", "LC_CTYPE", "TZ", "LD_LIBRARY_PATH", "FONTCONFIG_PATH"),
    *("SSL_CERT_FILE", "SSL_CERT_DIR", "REQUESTS_CA_BUNDLE", "NODE_EXTRA_CA_CERTS"),
    *("SYSTEMROOT", "SYSTEMDRIVE", "WINDIR", "COMSPEC", "PATHEXT", "PROGRAMFILES", "PROGRAMFILES(X86)"),
)
BROWSER_CACHES = {"win32": "AppData/Local", "darwin": "Library/Caches"}


def python_for(job: Job, workspace: Workspace) -> str:
    """Links are not resolved: a virtual environment's Python is one."""
    if job.target.python:
        return str(Path(shutil.which(job.target.python) or job.target.python).absolute())
    places = (".venv/bin/python", ".venv/Scripts/python.exe")
    candidates = [workspace.original / place for place in places] if workspace.original else []
    return next((str(path) for path in candidates if path.exists()), sys.executable)


def environment_for(job: Job, workspace: Workspace, python: str) -> dict[str, str]:
    inherited = {name: os.environ[name] for name in INHERITED if name in os.environ}
    given = {
        **dict.fromkeys(("HOME", "USERPROFILE", "APPDATA", "LOCALAPPDATA"), str(workspace.home)),
        **dict.fromkeys(("TMPDIR", "TEMP", "TMP"), str(workspace.temporary)),
        "PATH": os.pathsep.join([str(Path(python).parent), inherited.get("PATH", os.defpath)]),
        "PYTHONPATH": os.pathsep.join(map(str, _import_path(workspace, python))),
        "PYTHONUSERBASE": site.getuserbase(),
        "PYTHONIOENCODING": "utf-8",
        "PYTHONUNBUFFERED": "1",
        "PYTHONHASHSEED": "0",
        "AWS_EC2_METADATA_DISABLED": "true",
        "PLAYWRIGHT_BROWSERS_PATH": os.environ.get("PLAYWRIGHT_BROWSERS_PATH") or _browser_cache(),
        "QAGPT_CHROMIUM": find_chromium(headed=job.headed),
        "QAGPT_MEMORY_DIR": str(workspace.memory) if job.remember else "",
        **(_display() if job.headed else {}),
        **_target_variables(job, workspace),
    }
    variables = {VARIABLE_PREFIX + name: value for name, value in job.variables.items()}
    return inherited | {name: value for name, value in given.items() if value} | job.environment | variables


def _target_variables(job: Job, workspace: Workspace) -> dict[str, str]:
    target = job.target
    state = target.sign_in.browser_state if target.sign_in else ""
    bundle = _as_file(target.ca_bundle_pem, workspace.folder / "ca.pem")
    # One that still holds a variable waits for the sign-in to capture it.
    headers = {name: text for name, text in target.headers.items() if not names_in(text)}
    return {
        **dict.fromkeys(("QAGPT_BASE_URL", "BASE_URL"), target.base_url),
        **dict.fromkeys(("QAGPT_API_URL", "API_URL"), target.api_url),
        **dict.fromkeys(("SSL_CERT_FILE", "REQUESTS_CA_BUNDLE", "NODE_EXTRA_CA_CERTS"), bundle),
        "QAGPT_HEADERS": json.dumps(headers) if headers else "",
        "QAGPT_BROWSER_STATE": _as_file(state, workspace.folder / "browser-state.json"),
        **_role_variables(target, workspace),
    }


def _role_variables(target: Target, workspace: Workspace) -> dict[str, str]:
    """What a role has that can't be written into its tests."""
    variables = {}
    for number, (name, role) in enumerate(target.roles.items(), 1):
        hidden, state = headers_of(role, target).hidden, role.sign_in.browser_state if role.sign_in else ""
        variables[headers_variable(name)] = json.dumps(hidden) if hidden else ""
        variables[state_variable(name)] = _as_file(state, workspace.folder / f"browser-state-{number}.json")
    return variables


def _display() -> dict[str, str]:
    found = {name: os.environ.get(name, "") for name in ("DISPLAY", "WAYLAND_DISPLAY", "XDG_RUNTIME_DIR")}
    return found | {"XAUTHORITY": os.environ.get("XAUTHORITY", str(Path.home() / ".Xauthority"))}


def _as_file(text: str, path: Path) -> str:
    if not text:
        return ""
    path.write_text(text, encoding="utf-8")
    return str(path)


def _import_path(workspace: Workspace, python: str) -> list[Path]:
    root = workspace.root
    # The copy's parent serves a folder that was given alone and is imported by its name, as `tests.pages`.
    folders = [workspace.plugins, root, root / "src", root / PUSHED_PACKAGES, root.parent]
    if python == sys.executable:
        folders += _layers()
    return [folder for folder in folders if folder.is_dir()]


def _layers() -> list[Path]:
    """Where our libraries are when that is outside the interpreter, as on Lambda."""
    specs = filter(None, map(find_spec, ("pytest", "httpx", "playwright")))
    folders = {Path(spec.origin).parents[1] for spec in specs if spec.origin}
    return sorted(folder for folder in folders if not folder.is_relative_to(sys.prefix))


def _browser_cache() -> str:
    return str(Path.home() / BROWSER_CACHES.get(sys.platform, ".cache") / "ms-playwright")

"""The checks of `qagpt doctor` on this machine, and of an instance from outside."""

import os
import time
from collections.abc import Iterator

from qagpt.browser.chromium import chromium
from qagpt.diagnosis import Diagnosis, examine
from qagpt.errors import QaGptError
from qagpt.execution.sandbox import BUBBLEWRAP, available_isolation
from qagpt.knowledge.profile_file import read_profile
from qagpt.providers.registry import describe_provider
from qagpt_cli.environment import command_settings, read_project_context
from qagpt_cli.remote import Instance

SMOKE_TICKET = {
    "title": "Smoke test from qagpt doctor (no need to answer)",
    "description": "## Acceptance criteria\n\n- One and one make 2.\n\n```pycon\n>>> 1 + 1\n2\n```\n",
}
SMOKE_TIMEOUT_S = 600


def diagnose(url: str, smoke: bool) -> Iterator[Diagnosis]:
    if not url:
        yield examine("settings", _settings)
        yield examine("context", _context)
        yield examine("provider", lambda: describe_provider(command_settings()))
        # API and unit tests need neither of these.
        yield examine("browser", _browser, "warning")
        yield examine("sandbox", _sandbox, "warning")
    if url or smoke or os.environ.get("QAGPT_URL"):
        yield (reached := examine("instance", lambda: _instance(Instance.at(url))))
        if reached.state == "ok":
            yield from map(Diagnosis.model_validate, Instance.at(url).json("POST", "/team/checkup")["checks"])
    if smoke:
        yield examine("pipeline", lambda: _smoke_test(Instance.at(url)))


def _settings() -> str:
    return f"Team {command_settings().team_id}, with {len(read_profile().projects)} projects in its profile."


def _context() -> str:
    context = read_project_context(command_settings(), read_profile().defaults)
    return (
        "The tech context is read."
        if context.tech_context
        else "No tech context. `qagpt context init` starts one."
    )


def _browser() -> str:
    with chromium(command_settings().qagpt_chromium) as browser:
        return f"Chromium {browser.version} starts."


def _sandbox() -> str:
    if available_isolation() != BUBBLEWRAP:
        raise QaGptError(
            "Tests get process limits only, and can read your files. On Linux, install bubblewrap."
        )
    return "Tests run inside bubblewrap."


def _instance(remote: Instance) -> str:
    remote.send("GET", "/health")
    team = remote.json("GET", "/team")
    remote.send("GET", "/runs", limit=1)
    return f"{remote.url} answers. The key is team {team['team']}'s, and the provider is {team['provider']}."


def _smoke_test(remote: Instance) -> str:
    path = f"/runs/{remote.json('POST', '/runs', SMOKE_TICKET)['run_id']}"
    deadline = time.monotonic() + SMOKE_TIMEOUT_S
    while (run := remote.json("GET", path))["status"] == "RUNNING" and time.monotonic() < deadline:
        time.sleep(1)
    remote.send("POST", f"{path}/cancel")
    if run["status"] != "WAITING_APPROVAL":
        problem = run["error"] or "It made no progress."
        raise QaGptError(f"Run {run['run_id']} stopped at {run['stage']}. {problem} See docs/runbook.md.")
    return f"Run {run['run_id']} reached its first gate. See that {', '.join(run['waiting_for'])} got a mail."

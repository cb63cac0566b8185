"""The local runtime as a long-running server, which also stands in for EventBridge Scheduler."""

import secrets
import signal
import time
from contextlib import suppress
from pathlib import Path
from typing import NoReturn

from pydantic import SecretStr

from qagpt.knowledge.context import TeamContext
from qagpt.knowledge.profile import Profile
from qagpt.knowledge.profile_file import read_profile
from qagpt.runs.control import restart
from qagpt.services import Services
from qagpt.settings import Settings
from qagpt.sign_on.setup import check_profile, check_settings
from qagpt_cli.environment import command_settings, read_project_context
from qagpt_cli.local.runtime import ROLE, Runtime, local_runtime
from qagpt_lambdas.catalogue import definition

TICK_S = 5


def serve_until_stopped(data: Path, port: int) -> None:
    settings, profile = command_settings(), read_profile()
    check_settings(settings)
    check_profile(settings, profile)
    projects = {"": profile.defaults, **profile.projects}
    contexts = {key: read_project_context(settings, project) for key, project in projects.items()}
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with suppress(KeyboardInterrupt), local_runtime(data, settings, port, open_at_once=False) as runtime:
        key_note = _ensure_key(settings, data)
        _adopt(runtime.services, profile, contexts)
        add_night_machine(runtime)
        for run in runtime.services.runs.active():
            restart(runtime.services, run)
        runtime.gateway.open.set()
        print(f"QA-GPT is at {runtime.url}", f"Inbox:     {runtime.url}/inbox", sep="\n")
        print(f"Dashboard: {runtime.url}/dashboard", f"API key:   {key_note}", sep="\n", flush=True)
        _keep_ticking(runtime)


def _ensure_key(settings: Settings, data: Path) -> str:
    if settings.qagpt_api_key.get_secret_value():
        return "QAGPT_API_KEY"
    file = data / "api-key"
    if not file.exists():
        file.touch(mode=0o600)
        file.write_text(secrets.token_urlsafe(32), encoding="utf-8")
    settings.qagpt_api_key = SecretStr(file.read_text(encoding="utf-8").strip())
    return f"in {file}"


def _adopt(services: Services, profile: Profile, contexts: dict[str, TeamContext]) -> None:
    """What is in the working folder becomes the team's. Where there is nothing, what was pushed stays."""
    team = services.team(services.settings.team_id)
    if profile != Profile():
        team.profile.put(profile)
    for key, context in contexts.items():
        if context != TeamContext():
            team.contexts.take_from_folder(key, context)


def add_night_machine(runtime: Runtime) -> None:
    """A single run has no use for it, and starts sooner without."""
    machine = runtime.services.client("stepfunctions")
    with suppress(machine.exceptions.StateMachineAlreadyExists):
        machine.create_state_machine(
            name=runtime.services.wiring.night_machine_arn.rpartition(":")[2],
            definition=definition(runtime.functions.deployed_name, "night"),
            roleArn=ROLE,
        )


def _keep_ticking(runtime: Runtime) -> NoReturn:
    while True:
        runtime.functions.invoke(runtime.functions.deployed_name("night"), b'{"action": "tick"}')
        time.sleep(TICK_S)

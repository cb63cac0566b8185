"""The local runtime as a long-running server."""

import secrets
import signal
from contextlib import suppress
from pathlib import Path

from pydantic import SecretStr

from qagpt.knowledge.context import TeamContext
from qagpt.knowledge.profile import Profile
from qagpt.knowledge.profile_file import read_profile
from qagpt.runs.control import restart
from qagpt.services import Services
from qagpt.settings import Settings
from qagpt.sign_on.setup import check_profile, check_settings
from qagpt_cli.environment import command_settings, read_project_context
from qagpt_cli.local.nights import add_night_machine, keep_ticking
from qagpt_cli.local.runtime import local_runtime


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
        keep_ticking(runtime)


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

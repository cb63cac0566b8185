"""What an agent may read, reach and see. It is fixed when the server starts, by whoever starts it."""

import re
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from pydantic import SecretStr

from qagpt.addresses import CREDENTIALS
from qagpt.errors import InputError
from qagpt.execution.job import Job
from qagpt.execution.masking import Secrets
from qagpt.knowledge.profile import Project
from qagpt.knowledge.profile_file import read_profile
from qagpt.runtime.secrets import MASK, Masker, given_variables, is_distinctive
from qagpt.settings import Settings
from qagpt.target import Target
from qagpt_cli.environment import command_settings
from qagpt_cli.existing_tests import target_for

# Of any QA-GPT, since another may be serving its inbox on this machine.
PRIVATE_LINK = re.compile(r"(/(?:review|report)/)[A-Za-z0-9_-]{43,}")
WIDEN_IT = "A person can add it with `qagpt mcp --allow URL`, or to allowed_urls in the profile."


@dataclass(frozen=True)
class Bounds:
    folder: Path
    settings: Settings
    project_key: str
    project: Project
    variables: dict[str, str]
    # QA-GPT's own, once it is serving its pages.
    own_urls: list[str] = field(default_factory=list)

    @classmethod
    def here(cls, project_key: str, base_url: str, allowed: list[str]) -> "Bounds":
        settings, project = command_settings(), read_profile().named(project_key)
        given = target_for(base_url, "", allowed, "").allowed.urls
        urls = [*project.target().allowed.urls, *given]
        project = project.model_copy(update={"base_url": base_url or project.base_url, "allowed_urls": urls})
        return cls(Path.cwd().resolve(), settings, project_key, project, given_variables())

    def path(self, written: str) -> Path:
        """From the working folder. Hidden files, such as .env and a run's mail, hold secrets."""
        try:
            path = (self.folder / written).resolve().relative_to(self.folder)
        except (ValueError, RuntimeError):
            path = Path("..")
        if any(part.startswith(".") for part in path.parts):
            remedy = f"Name a file or a folder in {self.folder}."
            raise InputError(f"{written!r} is hidden, or outside the working folder.", remedy)
        if not path.exists():
            raise InputError("there is no such file or folder.", "Check the path.", file=written)
        return path

    def target(self, base_url: str = "") -> Target:
        target = self.project.target()
        target.allowed.loopback, target.allowed.own_urls = True, list(self.own_urls)
        if base_url and not target.allowed.allows(base_url):
            raise InputError(f"{CREDENTIALS.sub('', base_url)} is not on the allow-list.", WIDEN_IT)
        target.base_url = base_url or target.base_url
        return target

    def allows(self, url: str) -> bool:
        return self.target().allowed.allows(url) and not PRIVATE_LINK.match(urlsplit(url).path)

    def shown(self, data: Any) -> Any:
        """All that a tool gives back passes through here."""
        if isinstance(data, dict):
            return {key: self.shown(value) for key, value in data.items()}
        if isinstance(data, list):
            return [self.shown(value) for value in data]
        return self._masker.mask(PRIVATE_LINK.sub(rf"\1{MASK}", data)) if isinstance(data, str) else data

    @cached_property
    def _masker(self) -> Masker:
        """Results and pages have lost the other secrets already, where that could be done by their place."""
        keys = [value.get_secret_value() for _, value in self.settings if isinstance(value, SecretStr)]
        of_tests = Secrets(Job(target=self.target(), variables=self.variables)).values
        return Masker(filter(is_distinctive, [*keys, *of_tests]))

"""The one place where settings, AWS clients and the store are put together."""

from collections.abc import Collection
from dataclasses import dataclass, field
from functools import cached_property
from threading import Lock
from typing import Any

import boto3
from aws_lambda_powertools.utilities.parameters import SecretsProvider, SSMProvider
from botocore.config import Config

from qagpt.knowledge.profile import Profile, Project
from qagpt.observability import logger
from qagpt.runtime.secrets import given_variables
from qagpt.settings import Settings, load_settings
from qagpt.store.bucket import Bucket
from qagpt.store.documents import Documents
from qagpt.store.gates import Gates
from qagpt.store.objects import RunObjects
from qagpt.store.runs import Runs
from qagpt.store.sessions import Sessions
from qagpt.store.table import Table
from qagpt.store.teams import Team
from qagpt.store.variables import Variables
from qagpt.target import Target
from qagpt.wiring import Wiring, load_wiring

PARAMETER_CACHE_S = 300
CLIENT_CONFIG = Config(retries={"mode": "standard"}, max_pool_connections=64)
CONFIG_BY_SERVICE = {
    # The runner takes up to fifteen minutes, and a second call would repeat the tests' side effects.
    "lambda": Config(retries={"total_max_attempts": 1}, read_timeout=900, tcp_keepalive=True),
    # By default a presigned URL names S3's global host, which redirects for a new bucket outside us-east-1.
    "s3": Config(signature_version="s3v4", s3={"addressing_style": "virtual"}),
}


@dataclass
class Services:
    settings: Settings
    wiring: Wiring
    session: boto3.Session = field(default_factory=boto3.Session)
    endpoint_url: str | None = None
    _clients: dict[str, Any] = field(default_factory=dict)
    _lock: Lock = field(default_factory=Lock)

    def client(self, service: str) -> Any:
        with self._lock:
            if service not in self._clients:
                config = CLIENT_CONFIG.merge(CONFIG_BY_SERVICE.get(service, Config()))
                create: Any = self.session.client
                self._clients[service] = create(service, endpoint_url=self.endpoint_url, config=config)
            return self._clients[service]

    @cached_property
    def table(self) -> Table:
        return Table(self.client("dynamodb"), self.wiring.table)

    @cached_property
    def bucket(self) -> Bucket:
        return Bucket(self.client("s3"), self.wiring.bucket)

    @property
    def runs(self) -> Runs:
        return Runs(self.table)

    @property
    def gates(self) -> Gates:
        return Gates(self.table)

    @property
    def documents(self) -> Documents:
        return Documents(self.table, self.bucket)

    @property
    def sessions(self) -> Sessions:
        return Sessions(self.table)

    def objects(self, run_id: str) -> RunObjects:
        return RunObjects(self.bucket, run_id)

    def team(self, name: str) -> Team:
        return Team(self.table, self.bucket, name)

    def profile(self, team: str) -> Profile:
        return self.team(team).profile.find() or Profile()

    def variables(self, team: str) -> Variables:
        return Variables(self.client("secretsmanager"), self.wiring.variables_prefix(team))

    def test_variables(self, team: str, names: Collection[str]) -> dict[str, str]:
        """The named secrets that are set."""
        fixed = self.fixed_variables(team)
        found = {name: fixed.get(name) or self.variables(team).get(name) for name in names}
        return {name: value for name, value in found.items() if value is not None}

    def fixed_variables(self, team: str) -> dict[str, str]:
        """The environment's secrets, which are for the instance's own team alone."""
        own = given_variables() if team == self.settings.team_id else {}
        return {name: value for name, value in own.items() if value}

    @property
    def public_url(self) -> str:
        url = self.wiring.public_url or self._parameters.get(
            self.wiring.public_url_parameter, PARAMETER_CACHE_S
        )
        return str(url).rstrip("/")

    def run_url(self, run_id: str) -> str:
        return f"{self.public_url}/dashboard/runs/{run_id}"

    def settings_with_secrets(self) -> Settings:
        secrets: dict[str, Any] = {}
        for secret_id in self.wiring.secrets:
            stored: Any = self._secrets.get(secret_id, PARAMETER_CACHE_S, transform="json")
            secrets |= {name.lower(): value for name, value in stored.items() if value}
        return Settings(**(self.settings.model_dump() | secrets)) if secrets else self.settings

    def target(self, project: Project) -> Target:
        target = project.target()
        target.allowed.loopback = self.wiring.allow_loopback
        target.allowed.own_urls = [self.public_url, *self.wiring.own_urls]
        return target

    @cached_property
    def _secrets(self) -> SecretsProvider:
        return SecretsProvider(boto3_client=self.client("secretsmanager"))

    @cached_property
    def _parameters(self) -> SSMProvider:
        return SSMProvider(boto3_client=self.client("ssm"))


_current: Services | None = None


def current_services() -> Services:
    """Built on first use, and kept for warm invocations."""
    return _current or use_services(Services(load_settings(), load_wiring()))


def use_services(services: Services) -> Services:
    global _current
    _current = services
    logger.setLevel(services.settings.log_level)
    return services

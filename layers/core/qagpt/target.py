"""What the tests run against. It comes from flags or the team's profile, never from a ticket's text."""

from ipaddress import ip_address
from urllib.parse import urlsplit

from pydantic import Field

from qagpt.datamodel import DataModel

DEFAULT_PORTS = {"http": 80, "https": 443}


class SignIn(DataModel):
    """One way to sign in before snapshots and tests: example notation, or a saved browser state as JSON."""

    steps: str = ""
    http: str = ""
    browser_state: str = ""


class Role(DataModel):
    """Another user that tests may act as."""

    sign_in: SignIn | None = None
    headers: dict[str, str] = {}


class TeamFixtures(DataModel):
    """The names of the repository's fixtures that generated tests use in place of their own."""

    sign_in: str = ""
    client: str = ""


class AllowList(DataModel):
    urls: list[str] = []
    loopback: bool = False
    # QA-GPT's own addresses, which no other entry can allow.
    own_urls: list[str] = []

    def allows(self, url: str) -> bool:
        wanted = origin(url)
        if wanted is None or wanted[1:] in [own[1:] for own in map(origin, self.own_urls) if own]:
            return False
        return (self.loopback and is_loopback(url)) or wanted in map(origin, self.urls)


class Target(DataModel):
    base_url: str = ""
    api_url: str = ""
    # Local paths. A deployed instance has pushed source in their place.
    repo: str = ""
    python: str = ""
    headers: dict[str, str] = {}
    ca_bundle_pem: str = ""
    sign_in: SignIn | None = None
    # By name, spelt as a variable's is.
    roles: dict[str, Role] = {}
    fixtures: TeamFixtures = Field(default_factory=TeamFixtures)
    # The Markdown of the team's named flows.
    flows: str = ""
    allowed: AllowList = Field(default_factory=AllowList)


def origin(url: str) -> tuple[str, str, int] | None:
    """Scheme, host and port, with every spelling of loopback as one host; None unless it is an HTTP URL."""
    try:
        parts = urlsplit(url)
        port = parts.port
    except ValueError:
        return None
    if parts.scheme not in DEFAULT_PORTS or not parts.hostname or "\\" in parts.netloc:
        return None
    host = "localhost" if _is_loopback_host(parts.hostname) else parts.hostname
    return parts.scheme, host, port or DEFAULT_PORTS[parts.scheme]


def is_loopback(url: str) -> bool:
    found = origin(url)
    return found is not None and found[1] == "localhost"


def _is_loopback_host(host: str) -> bool:
    try:
        return ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"

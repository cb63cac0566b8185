"""A real OpenID Connect provider on loopback, installed on first use."""

import secrets
import time
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import httpx
from authlib.integrations.httpx_client import OAuth2Client
from joserfc import jwt
from joserfc.jwk import RSAKey

from examples import applications

CLIENT_ID, CLIENT_SECRET = "qagpt", "the-client-secret"
PASSWORD = "sample-Pass-123"


@dataclass
class Account:
    name: str
    email: str


@dataclass
class Provider:
    url: str
    key: RSAKey

    @property
    def issuer(self):
        return f"{self.url}/o"

    def register(self, callback, client_id=CLIENT_ID):
        self._admin("add", client_id=client_id, client_secret=CLIENT_SECRET, redirect_uris=callback)
        return {"OIDC_ISSUER": self.issuer, "OIDC_CLIENT_ID": client_id, "OIDC_CLIENT_SECRET": CLIENT_SECRET}

    def account(self, name, *teams, email=""):
        """With "unverified" in its name its address is not verified, and with "thin" its ID token is bare."""
        name = f"{name}-{secrets.token_hex(2)}"
        account = Account(name, email or f"{name}@example.test")
        self._admin("add", name=name, email=account.email, password=PASSWORD, teams=list(teams))
        return account

    def rotate(self):
        self.key = RSAKey.generate_key()
        self._admin("rotate", key=self.key.as_pem(private=True).decode())

    def answer(self, address, account):
        """Where the provider sends a browser that logs in at this address."""
        with httpx.Client(base_url=self.url, trust_env=False, timeout=60) as http:
            http.get("/login/")
            form = {"username": account.name, "password": PASSWORD}
            http.post("/login/", data=form | {"csrfmiddlewaretoken": http.cookies["csrftoken"]})
            return http.get(address).headers["location"]

    def token(self, account, client_id=CLIENT_ID, callback="http://127.0.0.1/unused"):
        """An ID token that the provider itself issues."""
        verifier, options = secrets.token_urlsafe(48), {"code_challenge_method": "S256", "timeout": 60}
        with OAuth2Client(
            client_id, CLIENT_SECRET, scope="openid", redirect_uri=callback, **options
        ) as client:
            address, _ = client.create_authorization_url(f"{self.issuer}/authorize/", code_verifier=verifier)
            answer = self.answer(address, account)
            tokens = client.fetch_token(
                f"{self.issuer}/token/", authorization_response=answer, code_verifier=verifier
            )
        return tokens["id_token"]

    def claims(self, **changed):
        usual = {
            "iss": self.issuer,
            "aud": CLIENT_ID,
            "sub": "7",
            "exp": time.time() + 600,
            "team": "default",
        }
        return {name: value for name, value in (usual | changed).items() if value is not None}

    def signed(self, key=None, **changed):
        """A token that it would never issue, under its key's id."""
        header = {"alg": "RS256", "kid": self.key.thumbprint()}
        return jwt.encode(header, self.claims(**changed), key or self.key)

    def _admin(self, action, **form):
        httpx.post(f"{self.url}/admin/{action}", data=form, trust_env=False, timeout=60).raise_for_status()


@contextmanager
def identity_provider(folder):
    python = applications.environment("identity-provider", "django==5.2.*", "django-oauth-toolkit==3.*")
    key, key_file, port = RSAKey.generate_key(), folder / "key.pem", applications.free_port()
    key_file.write_bytes(key.as_pem(private=True))
    command = [python, "-P", Path(__file__).with_name("provider.py"), str(port), key_file]
    with applications.serve(command, port):
        # By another name than the dashboard, so that a browser takes it for another site.
        yield Provider(f"http://localhost:{port}", key)

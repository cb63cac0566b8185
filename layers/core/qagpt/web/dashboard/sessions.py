"""Who a browser is signed in as."""

import hmac
import re
import secrets
from datetime import timedelta

from aws_lambda_powertools.shared.cookies import Cookie, SameSite
from aws_lambda_powertools.utilities.data_classes.common import BaseProxyEvent

from qagpt.auth import Caller
from qagpt.services import Services
from qagpt.store.records import now
from qagpt.store.sessions import Session
from qagpt.web.responses import url

COOKIE = "qagpt_session"
SESSION_LIFE = timedelta(hours=12)


def signed_in(services: Services, request: BaseProxyEvent) -> Caller | None:
    secret = cookie_in(request, COOKIE)
    session = services.sessions.live(secret) if secret else None
    if session is None or not _still_holds(services, session, secret):
        return None
    return Caller(session.team, session.name, person=session.person)


def begin_session(services: Services, caller: Caller, key: str = "") -> list[Cookie]:
    secret = secrets.token_urlsafe(32)
    session = Session(
        team=caller.team,
        name=caller.name,
        key_id=caller.key_id,
        admin_digest=digest(secret, key) if caller.is_admin else "",
        person=caller.person,
        expires_at=now() + SESSION_LIFE,
    )
    services.sessions.begin(secret, session)
    return _session_cookies(services, caller, secret, SESSION_LIFE)


def end_session(services: Services, caller: Caller, secret: str) -> list[Cookie]:
    services.sessions.end(secret)
    return _session_cookies(services, caller, "", None)


def cookie(services: Services, name: str, value: str, path: str, life: timedelta | None) -> Cookie:
    """With no life, it removes the cookie."""
    return Cookie(
        name,
        value,
        path=url(path),
        secure=services.public_url.startswith("https:"),
        http_only=True,
        max_age=-1 if life is None else int(life.total_seconds()),
        # Strict would hide the session from a link in a mail.
        same_site=SameSite.LAX_MODE,
    )


def cookie_in(request: BaseProxyEvent, name: str) -> str:
    found = re.search(rf"(?:^|; ?){re.escape(name)}=([^;]+)", request.headers.get("cookie", ""))
    return found[1] if found else ""


def is_from_another_site(request: BaseProxyEvent) -> bool:
    """The browser's own word on where a form came from."""
    return request.headers.get("sec-fetch-site", "none") not in ("same-origin", "none")


def digest(secret: str, text: str) -> str:
    return hmac.new(secret.encode(), text.encode(), "sha256").hexdigest()


def _session_cookies(services: Services, caller: Caller, value: str, life: timedelta | None) -> list[Cookie]:
    # Only a person's session means anything at a gate.
    paths = ["/dashboard", "/review"] if caller.person else ["/dashboard"]
    return [cookie(services, COOKIE, value, path, life) for path in paths]


def _still_holds(services: Services, session: Session, secret: str) -> bool:
    """Looked at on every request, so that revoking a key or changing the issuer ends its sessions."""
    if session.person:
        return session.person.issuer == services.settings.oidc_issuer
    if session.key_id:
        return services.team(session.team).live_key(session.key_id) is not None
    admin_key = services.settings_with_secrets().qagpt_api_key.get_secret_value()
    return hmac.compare_digest(session.admin_digest, digest(secret, admin_key))

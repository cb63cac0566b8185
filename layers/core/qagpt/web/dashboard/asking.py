"""The page that asks someone to sign in. It holds on to where they were going, and to what they had typed."""

import re
from urllib.parse import parse_qsl, urlencode

from aws_lambda_powertools.utilities.data_classes.common import BaseProxyEvent

from qagpt.services import current_services
from qagpt.sign_on.setup import PATH
from qagpt.web.forms import Form
from qagpt.web.responses import Reply, message, page, redirect

OWN_PAGE = re.compile(r"/(dashboard|review)(/(?!\.\.?(/|$))[^/]+)*")
# The sign-in's own fields, and a test secret, which no page ever shows.
NOT_CARRIED = {"csrf", "key", "next", "unsent", "secret"}
# Fields that people type into. The others are carried unseen.
TYPED = re.compile(r"title|description|reason|feedback|(answer|file):.*")


def ask_to_sign_in(
    wanted: str, unsent: Form | None = None, status: int = 200, error: str = "", reviewer: str = ""
) -> Reply:
    """`unsent` is a form for the path `wanted`. With `reviewer`, nobody else will do, and no key."""
    services = current_services()
    carried = {name: text for name, text in (unsent or Form()).fields.items() if name not in NOT_CARRIED}
    # With a form to hold, the sign-on is in another tab. It starts at the host that the provider returns to.
    sign_on = f"{services.public_url}{PATH}?{urlencode({'next': '' if unsent else wanted})}"
    return page(
        "dashboard/sign_in.html",
        status,
        wanted=wanted,
        has_unsent=unsent is not None,
        carried=carried,
        typed=[name for name, text in carried.items() if text.strip() and TYPED.fullmatch(name)],
        error=error,
        reviewer=reviewer,
        sign_on=sign_on if services.settings.oidc_issuer else "",
        has_inbox=services.wiring.has_inbox,
    )


def wanted_by(request: BaseProxyEvent) -> str:
    query = urlencode(request.query_string_parameters)
    return f"{request.path}?{query}" if query else request.path


def on_to(wanted: str) -> Reply:
    path, _, query = wanted.partition("?")
    return redirect(path, **dict(parse_qsl(query))) if OWN_PAGE.fullmatch(path) else redirect("/dashboard")


def forged_form() -> Reply:
    return message(403, "That form was not accepted", "It came from another site. Nothing was changed.")

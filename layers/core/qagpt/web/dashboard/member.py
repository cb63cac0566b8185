"""A signed-in request. Every route of the dashboard but the sign-in goes through `for_members`."""

import hmac
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace

from aws_lambda_powertools.event_handler.router import APIGatewayRouter
from aws_lambda_powertools.utilities.data_classes.common import BaseProxyEvent

from qagpt.auth import Caller
from qagpt.errors import ConflictError, ForbiddenError, InputError, QaGptError
from qagpt.limits import SUITE_BYTES, refuse_if_larger
from qagpt.runs.start import new_run_id
from qagpt.services import Services, current_services
from qagpt.store.records import Run
from qagpt.web.dashboard.asking import ask_to_sign_in, forged_form, wanted_by
from qagpt.web.dashboard.sessions import COOKIE, cookie_in, digest, is_from_another_site, signed_in
from qagpt.web.dashboard.standing import standing_of
from qagpt.web.forms import Form, read_form
from qagpt.web.remedies import on_a_page
from qagpt.web.responses import Reply, page, redirect, status_of

View = Callable[..., Reply]
FROM_ANOTHER_SESSION = (
    "Nothing was sent yet, since this form was opened before you last signed in. "
    "Check it, choose any file again, and send it once more."
)


@dataclass(frozen=True)
class Member:
    services: Services
    caller: Caller
    secret: str
    query: Mapping[str, str]
    form: Form
    # Why the form came back.
    refusal: QaGptError | None = None

    @property
    def csrf_token(self) -> str:
        return digest(self.secret, "csrf")

    def run(self, run_id: str) -> Run:
        """A link in a mail may lead to any of a person's teams."""
        run = self.services.runs.find(run_id[:80])
        if run and run.team in self.caller.teams:
            return run
        return self.services.runs.get(run_id, self.caller.team)

    def page(self, name: str, **context: object) -> Reply:
        return page(
            f"dashboard/{name}.html",
            status_of(self.refusal) if self.refusal else 200,
            member=self,
            form=self.form,
            nonce=new_run_id(),
            on_a_page=on_a_page,
            standing_of=standing_of,
            has_inbox=self.services.wiring.has_inbox,
            **context,
        )


def for_members(
    router: APIGatewayRouter, method: str, rule: str, again: View | None = None
) -> Callable[[View], View]:
    """Route to a view, which is given the Member and then the parts of its path.

    `again` is the view that holds the form. A refused form comes back there, with what was typed.
    """

    def register(view: View) -> View:
        def guarded(**parts: str) -> Reply:
            services, request = current_services(), router.current_event
            if method == "POST" and is_from_another_site(request):
                return forged_form()
            caller, form = signed_in(services, request), read_form(request)
            if caller is None:
                return _stranger(request, form, can_go_on=again is not None)
            secret = cookie_in(request, COOKIE)
            member = Member(services, caller, secret, request.query_string_parameters, form)
            return _submit(member, view, again, parts) if method == "POST" else view(member, **parts)

        router.route(rule, method)(guarded)
        return view

    return register


def _stranger(request: BaseProxyEvent, form: Form, can_go_on: bool) -> Reply:
    if request.http_method == "GET":
        return redirect("/dashboard/sign-in", next=wanted_by(request))
    return ask_to_sign_in(request.path, form, 401) if can_go_on else redirect("/dashboard/sign-in")


def _submit(member: Member, view: View, again: View | None, parts: dict[str, str]) -> Reply:
    try:
        if not hmac.compare_digest(member.form["csrf"].encode(), member.csrf_token.encode()):
            raise ForbiddenError(FROM_ANOTHER_SESSION)
        refuse_if_larger(member.form.dropped_bytes, SUITE_BYTES, "upload", "Split it into smaller files.")
        return view(member, **parts)
    except (InputError, ConflictError, ForbiddenError) as error:
        if again is None:
            raise
        return again(replace(member, refusal=error), **parts)

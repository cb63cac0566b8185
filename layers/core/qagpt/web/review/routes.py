"""/review/{link}: reading changes nothing, and only a submitted form decides."""

from aws_lambda_powertools.event_handler.router import APIGatewayRouter

from qagpt.errors import InputError, NotFoundError
from qagpt.review.decisions import GateClosedError, Submission, decide
from qagpt.review.links import Visit, visit
from qagpt.review.onward import follow, issue_onward
from qagpt.services import current_services
from qagpt.store.records import Status
from qagpt.web.dashboard.at_the_gate import admitted
from qagpt.web.forms import Form, read_form
from qagpt.web.responses import Reply, message, redirect, stored_report
from qagpt.web.review.pages import closed_page, following_page, gate_page, refusal_page

router = APIGatewayRouter()
ONWARD_EXPIRED = (
    "This link has expired",
    "It lasts only a short while. Each gate's mail has a link of its own.",
)


@router.route("/review/<secret>", method=["GET", "HEAD"])
def review(secret: str) -> Reply:
    here = _visit(secret)
    if not here.is_open:
        return closed_page(here, None)
    return gate_page(here, secret, router.current_event.query_string_parameters)


@router.post("/review/<secret>")
def submit(secret: str) -> Reply:
    here, form = _visit(secret), read_form(router.current_event)
    try:
        decide(here, _submission(form))
    except GateClosedError:
        return closed_page(_visit(secret), form)
    except InputError as error:
        return refusal_page(here, secret, form, error)
    if form["decision"] == "defer":
        return redirect(f"/review/{secret}")
    return redirect(f"/review/{issue_onward(here)}/progress")


@router.get("/review/<secret>/progress")
def progress(secret: str) -> Reply:
    onward = follow(current_services(), secret)
    if not onward.is_live:
        return message(410, *ONWARD_EXPIRED)
    return following_page(onward, secret, paused="paused" in router.current_event.query_string_parameters)


@router.get("/review/<secret>/report")
def report(secret: str) -> Reply:
    services = current_services()
    onward = follow(services, secret)
    if not onward.is_live:
        return message(410, *ONWARD_EXPIRED)
    if onward.run.status != Status.COMPLETED or not onward.was_last_decision:
        raise NotFoundError("This link leads to no report. The dashboard has it once the run is complete.")
    html = services.objects(onward.run.run_id).outputs.get().files["report.html"]
    return stored_report(html, f"/review/{secret}/progress")


def _visit(secret: str) -> Visit:
    return admitted(visit(current_services(), secret), router.current_event)


def _submission(form: Form) -> Submission:
    authorizer = router.current_event["requestContext"].get("authorizer") or {}
    return Submission(
        decision=form["decision"],
        feedback=form["feedback"],
        rewrite=form["rewrite"],
        files=form.prefixed("file:"),
        override=form["override"].lower() not in ("", "0", "false", "no", "off"),
        answers=form.prefixed("answer:"),
        remind_in_days=_days(form["remind_in_days"]),
        automatic="automatic" in authorizer,
    )


def _days(text: str) -> int:
    try:
        return int(text or Submission.remind_in_days)
    except ValueError:
        raise InputError("That is not a number of days.", "Choose when to be reminded.") from None

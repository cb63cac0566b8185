"""/review/{link}: reading changes nothing, and only a submitted form decides."""

from aws_lambda_powertools.event_handler.router import APIGatewayRouter

from qagpt.errors import InputError, NotFoundError
from qagpt.review.decisions import GateClosedError, Submission, decide, is_repeat, keep
from qagpt.review.links import Visit, follow, issue_onward, mail_again, visit
from qagpt.services import current_services
from qagpt.store.records import Status
from qagpt.web.dashboard.at_the_gate import admitted
from qagpt.web.forms import Form, read_form
from qagpt.web.responses import Reply, redirect, stored_report
from qagpt.web.review.pages import closed_page, following_page, gate_page, mailed_page, refusal_page

router = APIGatewayRouter()
VIEW_PARAMETERS = ("doc", "version", "view", "file")


@router.route("/review/<secret>", method=["GET", "HEAD"])
def review(secret: str) -> Reply:
    here = _visit(secret)
    if not here.is_open:
        return closed_page(here, secret)
    return gate_page(here, secret, router.current_event.query_string_parameters)


@router.post("/review/<secret>")
def submit(secret: str) -> Reply:
    here, form = _visit(secret), read_form(router.current_event)
    try:
        if "browse" in form.fields:
            return _browse(here, secret, form)
        decide(here, _submission(form))
    except GateClosedError:
        return _too_late(_visit(secret), secret, form)
    except InputError as error:
        return refusal_page(here, secret, form, error)
    if form["decision"] == "defer":
        return redirect(f"/review/{secret}")
    return redirect(f"/review/{issue_onward(here, secret)}/progress")


@router.get("/review/<secret>/progress")
def progress(secret: str) -> Reply:
    paused = "paused" in router.current_event.query_string_parameters
    return following_page(follow(current_services(), secret), paused)


@router.route("/report/<secret>", method=["GET", "HEAD"])
@router.get("/review/<secret>/report")
def report(secret: str) -> Reply:
    services = current_services()
    onward = follow(services, secret)
    if not onward.is_live:
        return following_page(onward, paused=True)
    outputs = services.objects(onward.run.run_id).outputs.find()
    if outputs is None or onward.run.status != Status.COMPLETED:
        raise NotFoundError("This run has no report yet. You will get a mail with its verdict.")
    return stored_report(outputs.files["report.html"], f"/review/{secret}/progress")


@router.post("/review/<secret>/mail")
def mail_a_link(secret: str) -> Reply:
    return mailed_page(mail_again(current_services(), secret))


def _visit(secret: str) -> Visit:
    return admitted(visit(current_services(), secret), router.current_event)


def _browse(here: Visit, secret: str, form: Form) -> Reply:
    """With no script, a tab can keep what was typed only by sending the form."""
    if not here.is_open:
        return closed_page(here, secret, form)
    keep(here, _submission(form))
    query = router.current_event.query_string_parameters
    return redirect(f"/review/{secret}", **{name: query.get(name) for name in VIEW_PARAMETERS})


def _too_late(closed: Visit, secret: str, form: Form) -> Reply:
    if not is_repeat(closed, _submission(form)):
        return closed_page(closed, secret, form)
    # The first of two taps may not have got this far.
    issue_onward(closed, secret)
    if "text/html" in router.current_event.headers.get("accept", ""):
        return redirect(f"/review/{secret}")
    # A script is still told that this request decided nothing.
    return closed_page(closed, secret, status=409)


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

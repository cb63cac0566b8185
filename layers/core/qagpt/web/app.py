"""The routes of the pages, and the page for each kind of error."""

from functools import cache

from aws_lambda_powertools.event_handler import APIGatewayRestResolver

from qagpt.errors import NotFoundError, QaGptError
from qagpt.observability import logger
from qagpt.web.dashboard import new_run, overview, project, run, settings, sign_in, sign_on
from qagpt.web.dashboard.at_the_gate import TurnedAwayError
from qagpt.web.remedies import on_a_page
from qagpt.web.responses import Reply, message, status_of
from qagpt.web.review import routes as review

HEADLINES = {
    400: "That can't be used",
    401: "That was not accepted",
    403: "That was not accepted",
    404: "Nothing is here",
    409: "That is no longer possible",
}


@cache
def pages() -> APIGatewayRestResolver:
    app = APIGatewayRestResolver()
    for module in (review, sign_in, sign_on, overview, run, new_run, project, settings):
        app.include_router(module.router)
    app.exception_handler(QaGptError)(_refusal)
    app.exception_handler(TurnedAwayError)(lambda error: error.reply)
    app.exception_handler(Exception)(_fault)
    app.not_found(_no_route)
    return app


def _refusal(error: QaGptError) -> Reply:
    status = status_of(error)
    return message(status, HEADLINES.get(status, "That didn't work"), on_a_page(error))


def _no_route(_error: Exception) -> Reply:
    return _refusal(NotFoundError("No page has this address. If it came in a mail, copy the whole of it."))


def _fault(_error: Exception) -> Reply:
    # The path may be a review link, so it is not logged.
    logger.exception("Request failed")
    return _refusal(QaGptError("QA-GPT failed to answer. Go back and try again. Its log has the cause."))

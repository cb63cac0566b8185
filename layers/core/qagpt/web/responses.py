"""What the pages answer with. Every answer carries the same protective headers."""

from pathlib import PurePosixPath
from typing import Any
from urllib.parse import quote, urlencode, urlsplit

from aws_lambda_powertools.event_handler import Response

from qagpt.errors import (
    ConflictError,
    ForbiddenError,
    InputError,
    NotFoundError,
    QaGptError,
    TransientError,
    UnauthorizedError,
)
from qagpt.runs.artifacts import media_type
from qagpt.services import current_services
from qagpt.web import progress
from qagpt.web.templating import content_policy, render

Reply = Response[Any]

HTML = "text/html; charset=utf-8"
# A stored report may have an older stylesheet than ours. Its own policy names that one's hash.
REPORT_POLICY = "sandbox; default-src 'none'; style-src 'unsafe-inline'; img-src data:"
STATUSES: dict[type[QaGptError], int] = {
    InputError: 400,
    UnauthorizedError: 401,
    ForbiddenError: 403,
    NotFoundError: 404,
    ConflictError: 409,
    TransientError: 503,
}


def status_of(error: QaGptError) -> int:
    return next((status for kind, status in STATUSES.items() if isinstance(error, kind)), 500)


def root() -> str:
    """The path under which this instance is served, such as API Gateway's "/prod"."""
    return urlsplit(current_services().public_url).path


def url(path: str, /, **query: object) -> str:
    given = {name: value for name, value in query.items() if value}
    return root() + quote(path) + (f"?{urlencode(given)}" if given else "")


def page(template: str, status: int = 200, **context: object) -> Reply:
    return _reply(status, HTML, render(template, url=url, progress=progress, **context))


def message(status: int, headline: str, text: str) -> Reply:
    return page("message.html", status, headline=headline, text=text)


def redirect(path: str, /, **query: object) -> Reply:
    return leave_for(url(path, **query))


def leave_for(address: str) -> Reply:
    return _reply(303, HTML, "", {"Location": address})


def download(path: str, content: str | bytes) -> Reply:
    disposition = f"attachment; filename*=UTF-8''{quote(PurePosixPath(path).name, safe='')}"
    return _reply(200, media_type(content), content, {"Content-Disposition": disposition})


def stored_report(html: str, back: str) -> Reply:
    """The stored file stands alone, so the link to `back`, the run's page, is added as it is served."""
    way_back = render("report/way_back.html", address=url(back))
    html = html.replace('<span class="muted who">', way_back + '<span class="muted who">', 1)
    return _reply(200, HTML, html, {"Content-Security-Policy": f"{REPORT_POLICY}; frame-ancestors 'none'"})


def protective_headers() -> dict[str, str]:
    return {
        "Content-Security-Policy": f"{content_policy()}; frame-ancestors 'none'",
        "Cache-Control": "no-store",
        "Referrer-Policy": "no-referrer",
        "X-Content-Type-Options": "nosniff",
        "X-Robots-Tag": "noindex",
    }


def _reply(status: int, content_type: str, body: str | bytes, headers: dict[str, str] | None = None) -> Reply:
    return Response(status, content_type, body, protective_headers() | (headers or {}))

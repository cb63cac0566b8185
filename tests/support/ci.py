"""Small tickets, and an application for them, for the tests of what a CI job runs."""

import json

from tests.support.loopback import json_server

CRITERION = '- Page {0} says its name.\n\n```http\nGET /{0}\n\nHTTP/1.1 200 OK\n\n{{"name": "{0}"}}\n```\n'


def ticket(title, *pages):
    """Each criterion expects a page that names itself."""
    return f"# {title}\n\n## Acceptance criteria\n\n" + "\n".join(map(CRITERION.format, pages))


def page_of(received):
    """The page `broken` gives a wrong name."""
    return 200, {"name": received.path[1:].replace("broken", "wrong")}


def application():
    return json_server(page_of)


def report_in(out):
    return json.loads((out / "verdict.report.json").read_text(encoding="utf-8"))


def summary_in(out):
    return (out / "summary.md").read_text(encoding="utf-8")

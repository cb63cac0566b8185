"""Cancelling a run whose tests are at work."""

import threading

import pytest

from qagpt.store.records import Status
from tests.support.pipeline import PATIENCE_S, eventually
from tests.support.site import serve_site

CASES = ["/case/1", "/case/2", "/case/3"]
TICKET = "## Acceptance criteria\n\n" + "".join(
    f"- The page {path} answers.\n\n  ```http\n  GET {path}\n\n  HTTP/1.1 200 OK\n  ```\n\n" for path in CASES
)
CLEAN_UP = "## Clean-up\n\n```http\nGET /clean\n\nHTTP/1.1 200 OK\n```\n"


def suite():
    step = {"id": "1", "action": "fill", "target": "Name", "value": "Ada", "outcome": "field_populated"}
    cases = [{"tc_id": f"TC_{path[-1]}", "title": "Type", "url": path, "steps": [step]} for path in CASES]
    return {"suite": {"req_id": "REQ-1", "testcases": cases}}


@pytest.mark.parametrize(
    ("body", "expected"),
    [(suite(), ["/case/1"]), ({"title": "Pages", "description": TICKET + CLEAN_UP}, ["/case/1", "/clean"])],
    ids=["suite", "ticket"],
)
def test_the_running_case_cleans_up_and_no_further_one_starts(pipeline, body, expected):
    visited, cancelled = [], threading.Event()

    def page(path):
        visited.append(path)
        cancelled.wait(PATIENCE_S)
        return 200, "<label>Name <input></label>"

    with serve_site() as site:
        site.pages |= {path: lambda path=path: page(path) for path in [*CASES, "/clean"]}
        run = pipeline.driven(
            pipeline.api("POST", "/runs", json=body | {"base_url": site.url}).json()["run_id"]
        )
        if "description" in body:
            run.approve_until("code").decide("approve")
        eventually(lambda: visited)
        pipeline.api("POST", f"/runs/{run.run_id}/cancel")
        cancelled.set()
        eventually(pipeline.services.objects(run.run_id).shard_result(1, 0).find)
    assert (visited, run.run.status, run.run.verdict) == (expected, Status.CANCELLED, None)

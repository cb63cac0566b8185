"""Work that does not fit a job, and what a job hands back that is not text."""

import base64

from qagpt.stages import execute
from tests.support.faulty_shop import serve_shop

CRITERION = """- A quote for {0}.
```http
POST /quotes

{{"items": {0}}}

HTTP/1.1 201 Created

{{"total": {1}}}
```
"""
TICKET = "# Quotes\n\n## Acceptance criteria\n\n" + "".join(CRITERION.format(n, n * 7) for n in (1, 2, 3))
TRACE = b"PK\x03\x04\xff\x00"


def test_tests_and_proof_that_a_job_has_no_time_for_go_on_in_others(pipeline, monkeypatch):
    run_remotely, sizes = execute.run_remotely, []

    def hurried(work, job):
        """Each job finds its time to begin things over at once, and can only end the first."""
        sizes.append(len(job.node_ids))
        with monkeypatch.context() as patch:
            patch.setattr("qagpt.execution.session.RESERVED_SHARE", 1)
            result = run_remotely(work, job.model_copy(update={"time_limit_s": job.test_time_limit_s}))
        return result.model_copy(update={"traces": {"traces/a.zip": base64.b64encode(TRACE).decode()}})

    monkeypatch.setattr(execute, "run_remotely", hurried)
    with serve_shop() as url:
        run = pipeline.start(TICKET, base_url=url, prove=True)
        report = run.finish()

    assert sizes == [3, 2, 1]
    assert [(test.verdict, test.proof) for test in report.tests] == [("pass", "proven")] * 3
    trace = pipeline.api("GET", f"/runs/{run.run_id}/artifact?name=traces/a.zip")
    assert (trace.headers["Content-Type"], trace.content) == ("application/zip", TRACE)

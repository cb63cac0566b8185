"""The time that proof adds to `qagpt verify`, against the time that it takes without."""

from collections.abc import Iterator
from pathlib import Path

from benchmarks.speed.measuring import QAGPT, ROOT, Row, cost_of, medians, timer
from examples import applications


def proof(work: Path, url: str) -> Iterator[Row]:
    yield _added_by_proof("API", work / "demo", url)
    with applications.django() as admin:
        ticket, out = ROOT / "examples/django_admin.md", work / "admin"
        cost_of([QAGPT, "run", ticket, "--out", out, "--base-url", admin, "--approve", "all", "--no-prove"])
        yield _added_by_proof("UI", out, admin)


def _added_by_proof(kind: str, project: Path, url: str) -> Row:
    verify = [QAGPT, "verify", project / "tests", "--out", "out", "--repo", project, "--base-url", url]
    plain, proving = medians(3, timer(*verify), timer(*verify, "--prove"))
    return Row(f"proof of {kind} tests, against the tests' own time", proving - plain, plain, "s", 1.5)

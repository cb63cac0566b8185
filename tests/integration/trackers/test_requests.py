from dataclasses import replace

import pytest

from qagpt.errors import ConflictError, InputError, TransientError
from qagpt.results import CaseResult, Report
from qagpt.ticket import Origin, Ticket
from qagpt.trackers.changes import Parcel
from qagpt.trackers.client import RefusedError
from qagpt.trackers.delivery import open_request
from qagpt.trackers.names import delivery_name
from tests.support.trackers import GitHub, GitLab, Jira

ORIGIN = Origin(tracker="jira", project="SHOP", key="SHOP-12", url="https://jira.example/browse/SHOP-12")
TICKET = Ticket(title="Sign in", description="…", req_id="SHOP-12", origin=ORIGIN)
CASE = CaseResult(
    tc_id="TC_LOGIN_001", title="Opens", requirements=["FR-001"], verdict="pass", proof="proven"
)
REPORT = Report(req_id="SHOP-12", verdict="pass", tests=[CASE])
FILES = {"tests/conftest.py": "NAME = 'Zoë'\n", "tests/test_login.py": "first\n"}
REVISED = {**FILES, "tests/test_login.py": "second\n"}
BRANCH = "qagpt/shop-12"


@pytest.fixture(params=[GitHub, GitLab])
def host(request):
    with request.param() as server:
        yield server


def deliver(host, files=FILES, report=REPORT, ticket=TICKET, base=""):
    return open_request(
        host.access, host.repository, base, ticket, report, Parcel(delivery_name(ticket), files)
    )


def test_a_request_holds_the_files_the_matrix_and_the_verdict(host):
    url = deliver(host)

    (request,) = host.requests
    assert url.endswith("/1")
    assert (request.branch, request.base, request.title) == (BRANCH, "main", "Tests for SHOP-12: Sign in")
    assert host.files(BRANCH).items() >= {**FILES, "README.md": "# Shop\n"}.items()
    assert list(host.files("main")) == ["README.md"]
    assert "**Verdict:** `pass`" in request.description
    assert "| `FR-001` | `TC_LOGIN_001` | `Opens` | `pass` | `proven` |" in request.description


def test_delivering_again_makes_no_second_request_and_no_commit(host):
    assert deliver(host) == deliver(host)
    assert (len(host.requests), len(host.history(BRANCH))) == (1, 2)


def test_a_revision_updates_the_request_and_removes_what_it_dropped(host):
    deliver(host)
    deliver(host, {"tests/test_login.py": "second\n"}, REPORT.model_copy(update={"verdict": "fail"}))

    (request,) = host.requests
    assert "**Verdict:** `fail`" in request.description
    assert host.files(BRANCH)["tests/test_login.py"] == "second\n"
    assert "tests/conftest.py" not in host.files(BRANCH)


@pytest.mark.parametrize("server", [GitHub, GitLab])
def test_a_5xx_after_any_write_was_applied_is_safe_to_retry(server):
    with server() as clean:
        deliver(clean)
    writes = [number for number, call in enumerate(clean.calls) if call.method != "GET"]
    assert len(writes) >= 2
    for number in writes:
        with server() as host:
            host.fail(502, after=number, applied=True)
            with pytest.raises(TransientError):
                deliver(host)
            deliver(host)
            assert (len(host.requests), len(host.history(BRANCH))) == (1, 2)
            assert host.files(BRANCH) == clean.files(BRANCH)


@pytest.mark.parametrize("already_open", [False, True])
def test_a_file_of_the_base_is_never_overwritten(host, already_open):
    if already_open:
        deliver(host)
    host.push("main", {"tests/conftest.py": "theirs\n"})
    commits = len(host.commits)

    with pytest.raises(ConflictError, match=r"already has a different tests/conftest\.py"):
        deliver(host, REVISED)
    assert len(host.commits) == commits


def test_an_identical_file_of_the_base_does_not_become_ours(host):
    host.push("main", {"tests/conftest.py": FILES["tests/conftest.py"]})
    deliver(host)
    deliver(host, {"tests/test_login.py": "second\n"})
    assert "tests/conftest.py" in host.files(BRANCH)


def test_a_persons_edit_on_the_branch_survives(host):
    deliver(host)
    host.push(BRANCH, {"tests/conftest.py": "edited\n"})
    deliver(host, REVISED)
    with pytest.raises(ConflictError, match="was edited after"):
        deliver(host, {**REVISED, "tests/conftest.py": "ours\n"})
    deliver(host, {"tests/test_login.py": "third\n"})
    assert host.files(BRANCH)["tests/conftest.py"] == "edited\n"


def test_after_a_merge_only_a_change_opens_another_request(host):
    first = deliver(host)
    host.merge(host.requests[0])
    assert deliver(host) == first

    second = deliver(host, REVISED)
    assert deliver(host, REVISED) == second != first
    assert [request.branch for request in host.requests] == [BRANCH, f"{BRANCH}.2"]
    assert host.files(f"{BRANCH}.2")["tests/test_login.py"] == "second\n"


def test_a_declined_request_is_not_opened_again_by_a_retry(host):
    url = deliver(host)
    host.requests[0].state = "closed"
    assert (deliver(host), len(host.requests)) == (url, 1)


def test_nothing_is_opened_when_the_base_has_these_very_files(host):
    host.push("main", FILES)
    assert (deliver(host), host.requests, list(host.branches)) == ("", [], ["main"])


def test_issues_of_one_number_in_two_projects_have_their_own_branches(host):
    for project in ("acme/shop", "acme/admin"):
        deliver(
            host,
            ticket=TICKET.model_copy(update={"origin": Origin(tracker="github", project=project, key="12")}),
        )
    assert [request.branch for request in host.requests] == ["qagpt/acme-shop-12", "qagpt/acme-admin-12"]


def test_a_large_run_fits_and_keeps_its_failure(host):
    tests = [CASE.model_copy(update={"title": "long " * 99})] * 900
    tests.append(CaseResult(tc_id="TC_LAST_001", verdict="fail"))
    deliver(host, report=Report(req_id="SHOP-12", verdict="fail", tests=tests))
    assert "TC_LAST_001" in host.requests[0].description
    assert "781 more" in host.requests[0].description


@pytest.mark.parametrize("path", ["../x.py", "/x.py", ".github/workflows/x.yml", "tests/../x.py"])
def test_a_hidden_or_escaping_path_is_refused(host, path):
    with pytest.raises(InputError, match="can't be delivered"):
        deliver(host, {path: "x"})
    assert len(host.commits) == 1


def test_mistakes_in_the_settings_are_named(host):
    with pytest.raises(InputError, match='"develop" was not found'):
        deliver(host, base="develop")
    host.access = replace(host.access, token="stale-token")
    with pytest.raises(RefusedError, match=f"401.*{host.name.upper()}_TOKEN") as refusal:
        deliver(host)
    assert "stale-token" not in f"{refusal.value} {host.access}"


def test_jira_takes_no_request():
    with Jira() as jira, pytest.raises(InputError, match="jira has no repositories"):
        open_request(jira.access, "acme/shop", "", TICKET, REPORT, Parcel("shop-12", FILES))

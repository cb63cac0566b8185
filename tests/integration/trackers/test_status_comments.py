from functools import partial

import pytest

from qagpt.errors import InputError, TransientError
from qagpt.results import CaseResult, Report
from qagpt.settings import Settings
from qagpt.ticket import Origin
from qagpt.trackers.client import RefusedError
from qagpt.trackers.delivery import access_for, keep_comment
from qagpt.trackers.summary import MARKER, status_summary
from tests.support.trackers import GitHub, GitLab, Jira

REPORT = Report(req_id="R", verdict="fail", tests=[CaseResult(tc_id="TC_LOGIN_001", verdict="fail")])
SERVERS = {
    "github": GitHub,
    "github-app": partial(GitHub, app=True),
    "gitlab": GitLab,
    "jira-cloud": Jira,
    "jira-server": partial(Jira, cloud=False),
}


@pytest.fixture(params=SERVERS)
def tracker(request):
    with SERVERS[request.param]() as server:
        yield server


def report_status(access, origin, status, report=None, request_url=""):
    keep_comment(access, origin, status_summary(status, report, request_url))


def origin_in(tracker):
    project, key = ("SHOP", "SHOP-12") if tracker.name == "jira" else ("acme/shop", "12")
    return Origin(tracker=tracker.name, project=project, key=key)


def report(tracker, status="Running", *details):
    report_status(tracker.access, origin_in(tracker), status, *details)


def test_one_comment_is_found_on_a_later_page_and_updated(tracker):
    for _ in range(7):
        tracker.add_comment(origin_in(tracker).key, f"> {MARKER}")
    report(tracker)
    report(tracker, "Completed", REPORT, "https://code.example/pull/1")

    *theirs, ours = (str(comment.body) for comment in tracker.comments)
    assert theirs == [f"> {MARKER}"] * 7
    assert all(text in ours for text in ("Completed", "TC_LOGIN_001", "https://code.example/pull/1"))
    assert "Running" not in ours


def test_a_5xx_after_the_comment_was_written_makes_no_second_one(tracker):
    tracker.fail(503, after=2 if tracker.name == "jira" else 1, applied=True)
    with pytest.raises(TransientError):
        report(tracker)
    assert len(tracker.comments) == 1
    report(tracker)
    assert len(tracker.comments) == 1


def test_a_large_run_fits_in_a_comment_without_its_review_link(tracker):
    link = "https://qa.example/review/Zk3v_9Qw-1234567890abcdefghij"
    case = CaseResult(tc_id="TC_A_001", title=f"{link} {'|' * 999}", verdict="not_run", reason="[" * 999)
    report(tracker, f"See {link}", Report(req_id="R", verdict="incomplete", tests=[case] * 500), link)
    assert "490 more" in str(tracker.comments[0].body)
    assert "Zk3v" not in str(tracker.comments[0].body)


@pytest.mark.parametrize(
    ("status", "headers"),
    [
        (429, {}),
        (429, {"Retry-After": "60"}),
        (403, {"X-RateLimit-Remaining": "0"}),
        (403, {"Retry-After": "60"}),
    ],
)
def test_a_rate_limit_is_transient(status, headers):
    with GitHub() as hub:
        hub.fail(status, headers)
        with pytest.raises(TransientError):
            report(hub)
        assert len(hub.calls) == 1


def test_a_short_wait_is_honoured_in_place(tracker):
    tracker.fail(429, {"Retry-After": "0"})
    report(tracker)
    assert len(tracker.comments) == 1


def test_a_missing_permission_is_not_retried():
    with GitHub() as hub:
        hub.fail(403)
        with pytest.raises(RefusedError, match="permissions"):
            report(hub)


def test_the_token_follows_no_paging_link_redirect_or_url_of_the_ticket():
    with GitHub() as hub, GitHub() as elsewhere:
        hub.paging_url = elsewhere.url
        for _ in range(4):
            hub.add_comment("12", "Thanks")
        report_status(hub.access, origin_in(hub).model_copy(update={"url": elsewhere.url}), "Running")
        hub.fail(307, {"Location": elsewhere.url})
        with pytest.raises(RefusedError):
            report(hub)
        assert (len(hub.comments), elsewhere.calls) == (5, [])


def test_a_project_name_cannot_reach_another_path():
    with GitHub() as hub:
        with pytest.raises(InputError):
            report_status(hub.access, Origin(tracker="github", project="../user", key="12"), "Running")
        assert hub.calls == []


def test_access_comes_from_the_settings():
    with Jira() as jira:
        given = {"jira_token": f"{jira.access.token}\n", "jira_email": jira.email, "jira_api_url": jira.url}
        settings = Settings(github_token="", **given)
    assert access_for("jira", settings) == jira.access
    assert access_for("github", settings) is None


def test_a_token_without_its_url_names_the_setting():
    access = access_for("jira", Settings(jira_token="t", jira_api_url=""))
    with pytest.raises(InputError, match="JIRA_API_URL"):
        report_status(access, Origin(tracker="jira", project="SHOP", key="SHOP-12"), "Running")

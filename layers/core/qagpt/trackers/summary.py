"""What a status comment and a request say. Each tracker's markup shows every value as plain text."""

import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass

from qagpt.markdown import writing
from qagpt.results import CaseResult, Report
from qagpt.ticket import Ticket

MARKER = "QA-GPT keeps this text up to date."
COLUMNS = ("Requirement", "Case", "Title", "Verdict", "Proof", "Cause")
# These keep a comment within Jira's 32,767 characters, and a request within GitHub's 65,536.
COMMENT_ROWS = 10
REQUEST_ROWS = 120
VALUE_LENGTH = 120
REASON_LENGTH = 2000

_REVIEW_LINK = re.compile(r"/review/[\w-]{16,}")


@dataclass(frozen=True)
class Summary:
    facts: dict[str, str]
    links: dict[str, str]
    rows: list[list[str]]


def status_summary(
    status: str, report: Report | None, request_url: str, run_url: str = "", refusal: str = ""
) -> Summary:
    """The table holds only the tests that need attention."""
    tests = [test for test in report.tests if not _is_settled(test)] if report else []
    facts = {"Status": status, **(_totals(report) if report else {})}
    summary = _summary(facts, {"Delivered in": request_url, "Run": run_url}, tests, COMMENT_ROWS)
    if refusal:
        summary.facts.update(
            {"Status": one_line(status, REASON_LENGTH), "Reason": one_line(refusal, REASON_LENGTH)}
        )
    return summary


def request_summary(ticket: Ticket, report: Report) -> Summary:
    links = {"Ticket": ticket.origin.url if ticket.origin else ""}
    return _summary(_totals(report), links, report.tests, REQUEST_ROWS)


def request_title(ticket: Ticket) -> str:
    title = one_line(f"Tests for {ticket.req_id}: {ticket.title.removeprefix(ticket.req_id).lstrip(': ')}")
    # A title has no markup to escape with. An invisible word joiner stops mentions and "Fixes #1".
    return re.sub(r"[@#]", "\\g<0>\u2060", title)


def as_markdown(summary: Summary) -> str:
    """Code spans are where GitHub and GitLab see no mention, reference, HTML or closing keyword."""
    lines = [f"- **{label}:** {writing.code_span(value)}" for label, value in summary.facts.items()]
    lines += [f"- **{label}:** <{url}>" for label, url in summary.links.items()]
    rows = [[writing.code_span(cell) for cell in row] for row in summary.rows]
    return "\n\n".join(["\n".join(lines), *([writing.table([COLUMNS, *rows])] if rows else []), MARKER])


def _summary(facts: dict[str, str], links: dict[str, str], tests: list[CaseResult], limit: int) -> Summary:
    shown = sorted(tests, key=lambda test: (test.verdict not in ("fail", "error"), _is_settled(test)))[:limit]
    if len(tests) > limit:
        facts = {**facts, "Not listed": f"{len(tests) - limit} more, which the run's report has"}
    return Summary(
        facts={label: one_line(value) for label, value in facts.items()},
        links={label: url for label, url in links.items() if _is_plain_link(url)},
        rows=sorted(map(_row, shown)),
    )


def _totals(report: Report) -> dict[str, str]:
    return {
        "Verdict": report.verdict,
        "Tests": _counted(test.verdict for test in report.tests),
        "Proof": _counted(test.proof for test in report.tests),
    }


def _counted(names: Iterable[str]) -> str:
    return ", ".join(f"{count} {name}" for name, count in Counter(names).most_common()) or "none"


def _is_settled(test: CaseResult) -> bool:
    return test.verdict == "pass" and not test.lacks_proof


def _row(test: CaseResult) -> list[str]:
    case = f"{test.tc_id} [{test.row_id}]" if test.row_id else test.tc_id
    cause = test.rca.cause if test.rca else test.reason
    return list(
        map(one_line, (", ".join(test.requirements), case, test.title, test.verdict, test.proof, cause))
    )


def one_line(text: str, length: int = VALUE_LENGTH) -> str:
    line = " ".join(_REVIEW_LINK.sub("/review/…", text).split())
    return line if len(line) <= length else line[: length - 1] + "…"


def _is_plain_link(url: str) -> bool:
    return bool(re.fullmatch(r"https?://[\w.:/%~+-]+", url)) and not _REVIEW_LINK.search(url)

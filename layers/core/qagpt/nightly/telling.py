"""Sending a night's result on. A party that can't be reached gives a problem, and stops nobody else."""

import html
from urllib.parse import urlencode

import httpx

from qagpt import mail
from qagpt.documents.kinds import Kind
from qagpt.errors import QaGptError
from qagpt.nightly.drift import GRAVEST_FIRST
from qagpt.nightly.projects import WatchedProject
from qagpt.store.history import NightSummary
from qagpt.target import is_loopback
from qagpt.trackers.client import TIMEOUT_SECONDS
from qagpt.trackers.delivery import access_for
from qagpt.trackers.testrail import api as testrail

CHAT_CHARS = 3500


def mail_digest(project: WatchedProject, summary: NightSummary) -> None:
    if not summary.digest:
        return
    services = project.services
    counts = (f"{summary.counts[state]} {state}" for state in GRAVEST_FIRST if state in summary.counts)
    lines = [*summary.digest, "", f"All tests: {', '.join(counts).replace('_', ' ')}."]
    if summary.patch_run_id:
        lines.append(f"The heals are one patch: {services.run_url(summary.patch_run_id)}")
    body = "\n".join([*lines, _page_url(project)])
    reviewers = project.settings.reviewers_for(Kind.CODE, fallback=services.settings.qagpt_reviewers)
    for reviewer in reviewers or [mail.NOBODY_IN_PARTICULAR]:
        mail.send(services, mail.Mail(reviewer, _subject(project, summary), body, summary.night_id))


def post_digest(project: WatchedProject, summary: NightSummary) -> str | None:
    named = project.settings.chat_webhook
    if not (named and summary.digest):
        return None
    url = project.filled(named).strip()
    may_be_used = project.services.wiring.allow_loopback if is_loopback(url) else url.startswith("https://")
    if not may_be_used:
        return f"The digest was not posted to chat. Set the variable {named} to the webhook's https address."
    # Inside a code block, and with no angle bracket left, people's text mentions nobody and links nowhere.
    quoted = "\n".join([_subject(project, summary), *summary.digest])[:CHAT_CHARS].replace("`", "'")
    text = "\n".join(["```", html.escape(quoted, quote=False), "```", _page_url(project)])
    try:
        response = httpx.post(url, json={"text": text}, timeout=TIMEOUT_SECONDS)
    except (httpx.HTTPError, httpx.InvalidURL) as error:
        return f"The chat webhook didn't answer ({type(error).__name__}). Check the variable {named}."
    if not response.is_success:
        return f"The chat webhook answered {response.status_code}. Check the variable {named}."
    return None


def publish(project: WatchedProject, summary: NightSummary, run_ids: list[str]) -> str | None:
    services, section = project.services, project.settings.testrail
    if section is None:
        return None
    access = access_for("testrail", services.settings_with_secrets())
    if access is None:
        return "Nothing was published to TestRail. Set TESTRAIL_TOKEN."
    reports = filter(None, (services.objects(run_id).report.find() for run_id in run_ids))
    name = f"QA-GPT: {project.key}, {summary.started_at:%Y-%m-%d %H:%M} UTC"
    try:
        testrail.publish(access, section.project_id, section.suite_id, name, reports)
    except QaGptError as error:
        return f"Nothing was published to TestRail. {error}"
    return None


def _subject(project: WatchedProject, summary: NightSummary) -> str:
    return f"{project.key}: {summary.headline}"


def _page_url(project: WatchedProject) -> str:
    return f"{project.services.public_url}/dashboard/project?{urlencode({'key': project.key})}"

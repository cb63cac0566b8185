"""Plain-text mail through SNS. Each reviewer's subscription is filtered on the `reviewer` attribute."""

from dataclasses import dataclass
from datetime import timedelta

from qagpt.knowledge.profile import Project
from qagpt.services import Services
from qagpt.store.records import Link, Run, now

SUBJECT_CHARS = 99
NOBODY_IN_PARTICULAR = "reviewer@localhost"
REPORT_LINK_DAYS = 30
# Gates are numbered from 1, so this link opens none.
NO_GATE = 0


@dataclass(frozen=True)
class Mail:
    to: str
    subject: str
    body: str
    run_id: str
    gate: int = 0


def send(services: Services, mail: Mail) -> None:
    attributes = {"reviewer": mail.to.lower(), "run_id": mail.run_id, "gate": str(mail.gate)}
    services.client("sns").publish(
        TopicArn=services.wiring.topic_arn,
        Subject=one_line(f"[QA-GPT] {mail.subject}", SUBJECT_CHARS),
        Message=mail.body,
        MessageAttributes={
            name: {"DataType": "String", "StringValue": value} for name, value in attributes.items()
        },
    )


def reviewers(services: Services, run: Run, project: Project, gate: str) -> list[str]:
    named = project.reviewers_for(gate, run.domain, services.settings.qagpt_reviewers)
    return named or [NOBODY_IN_PARTICULAR]


def one_line(text: str, length: int) -> str:
    """People's text can't start a line of its own, where it might pass for ours."""
    line = " ".join("".join(char if char.isprintable() else " " for char in text).split())
    return line if len(line) <= length else line[: length - 3] + "..."


def report_link(services: Services, run: Run, reviewer: str) -> str:
    """A paragraph with the link by which a reviewer opens a finished run's report, with no account."""
    expires_at = now() + timedelta(days=REPORT_LINK_DAYS)
    link = Link(run_id=run.run_id, gate=NO_GATE, reviewer=reviewer, expires_at=expires_at)
    address = f"{services.public_url}/report/{services.gates.issue(link)}"
    return f"Open the report, by a link that is yours alone and works until {expires_at:%Y-%m-%d}:\n{address}"

"""The mail that SNS would have sent, as .eml files."""

import re
import secrets
from dataclasses import dataclass
from datetime import UTC, datetime
from email import message_from_bytes, policy
from email.message import EmailMessage
from email.utils import format_datetime
from pathlib import Path

from qagpt.files import write_whole
from qagpt.mail import Mail

LINK_PATH = re.compile(r"^https?://\S+?(/(?:review|report)/[\w-]+)$", re.MULTILINE)


@dataclass(frozen=True)
class Letter:
    mail: Mail
    sent_at: datetime

    @property
    def link_path(self) -> str:
        found = LINK_PATH.search(self.mail.body)
        return found[1] if found else ""

    def body_for(self, url: str) -> str:
        """With the link on this address, which may not be the one that it was sent from."""
        return LINK_PATH.sub(lambda found: url + found[1], self.mail.body)


@dataclass(frozen=True)
class Mailbox:
    folder: Path

    def deliver(self, mail: Mail) -> None:
        sent_at = datetime.now(UTC)
        message = EmailMessage()
        message["From"] = "QA-GPT <qagpt@localhost>"
        message["To"] = mail.to
        message["Subject"] = mail.subject
        message["Date"] = format_datetime(sent_at)
        message["X-QAGPT-Run"] = mail.run_id
        message["X-QAGPT-Gate"] = str(mail.gate)
        # Unencoded, so that the link can be copied straight from the file.
        message.set_content(mail.body, cte="8bit")
        name = f"{sent_at:%Y%m%d-%H%M%S-%f}-{mail.run_id}-{secrets.token_hex(2)}.eml"
        write_whole(self.folder / name, bytes(message))

    def letters(self, run_id: str = "", newest: int | None = None) -> list[Letter]:
        """Newest first."""
        paths = sorted(self.folder.glob(f"*{run_id}-*.eml"), reverse=True)
        return [_read(path) for path in paths[:newest]]

    def invitation(self, run_id: str, gate: int) -> Letter | None:
        return next((letter for letter in self.letters(run_id) if letter.mail.gate == gate), None)


def _read(path: Path) -> Letter:
    message = message_from_bytes(path.read_bytes(), policy=policy.default)
    mail = Mail(
        to=str(message["To"]),
        subject=str(message["Subject"]),
        body=message.get_content(),
        run_id=str(message["X-QAGPT-Run"]),
        gate=int(message["X-QAGPT-Gate"]),
    )
    return Letter(mail, message["Date"].datetime)

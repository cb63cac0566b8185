"""The link by which a reviewer opens a finished run's report, with no account."""

from datetime import timedelta

from qagpt.services import Services
from qagpt.store.records import Link, Run, now

REPORT_LINK_DAYS = 30
# Gates are numbered from 1, so this link opens none.
NO_GATE = 0


def report_link(services: Services, run: Run, reviewer: str) -> str:
    """As a paragraph of a mail."""
    expires_at = now() + timedelta(days=REPORT_LINK_DAYS)
    link = Link(run_id=run.run_id, gate=NO_GATE, reviewer=reviewer, expires_at=expires_at)
    address = f"{services.public_url}/report/{services.gates.issue(link)}"
    return f"Open the report, by a link that is yours alone and works until {expires_at:%Y-%m-%d}:\n{address}"

"""A ticket, wherever it came from."""

from qagpt.datamodel import DataModel


class Origin(DataModel):
    """Where a ticket lives, so that the result can be reported there."""

    tracker: str
    project: str
    key: str
    url: str = ""


class Ticket(DataModel):
    title: str
    # Markdown. For a ticket from a file this is the whole file, so that line numbers hold.
    description: str
    req_id: str = ""
    file: str = "ticket"
    origin: Origin | None = None

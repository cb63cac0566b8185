"""What is stored with a run: all that is known of the team at its start, and the author's proposal."""

from qagpt.acceptance.memory import Home
from qagpt.datamodel import DataModel
from qagpt.documents.context import Codebase, Operation


class Standard(DataModel):
    """A library entry: a standing requirement, or one from a spec that a person approved."""

    id: str
    text: str
    source: str
    standing: bool = True


class Knowledge(DataModel):
    tech_context: str = ""
    # Markdown for prompts, ranked for this ticket and cut to its budget.
    codebase_map: str = ""
    codebase: Codebase | None = None
    # Where the tests join the repository's suite. None when they stand alone.
    home: Home | None = None
    # Markdown for prompts: the relevant operations, with no expected values.
    api_outline: str = ""
    operations: tuple[Operation, ...] = ()
    # Accessibility snapshots, by URL path.
    pages: dict[str, str] = {}
    library: list[Standard] = []
    # The ids of its entries that the ticket says in other words.
    paraphrased: list[str] = []
    # What reviewers said of earlier drafts in this domain.
    past_feedback: list[str] = []


class Proposal(DataModel):
    """The author's half of the approach that the spec gate shows."""

    business_summary: str
    technical_summary: str
    data_entities: list[str]
    validation_criteria: list[str]
    simpler_alternative: str
    trade_offs: str

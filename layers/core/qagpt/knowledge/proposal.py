"""What an author proposes along with a spec."""

from qagpt.datamodel import DataModel


class Proposal(DataModel):
    """The author's half of the approach that the spec gate shows."""

    business_summary: str
    technical_summary: str
    data_entities: list[str]
    validation_criteria: list[str]
    simpler_alternative: str
    trade_offs: str

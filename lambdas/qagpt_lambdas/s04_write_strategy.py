"""Stage 4: write the strategy from the approved spec."""

from qagpt.documents.kinds import Kind
from qagpt.stages.handler import stage_handler
from qagpt.stages.write import write

handler = stage_handler("write_strategy", lambda work: write(Kind.STRATEGY, work))

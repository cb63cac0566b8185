"""Stage 2: write the spec from the ticket and the answers."""

from qagpt.documents.kinds import Kind
from qagpt.stages.handler import stage_handler
from qagpt.stages.write import write

handler = stage_handler("write_spec", lambda work: write(Kind.SPEC, work))

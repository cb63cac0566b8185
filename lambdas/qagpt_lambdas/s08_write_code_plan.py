"""Stage 8: plan the code for the approved scenarios."""

from qagpt.documents.kinds import Kind
from qagpt.stages.handler import stage_handler
from qagpt.stages.write import write

handler = stage_handler("write_code_plan", lambda work: write(Kind.CODE_PLAN, work))

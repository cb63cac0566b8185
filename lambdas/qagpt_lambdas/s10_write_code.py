"""Stage 10: write the next of the plan's files."""

from qagpt.stages.handler import stage_handler
from qagpt.stages.write import write_code

handler = stage_handler("write_code", write_code)

"""Stage 1: analyse the ticket, and ask about what is unclear."""

from qagpt.stages.clarify import clarify
from qagpt.stages.handler import stage_handler

handler = stage_handler("clarify", clarify)

"""Stage 3: score the spec against the ticket."""

from qagpt.documents.kinds import Kind
from qagpt.stages.handler import stage_handler
from qagpt.stages.judge import judge

handler = stage_handler("judge_spec", lambda work: judge(Kind.SPEC, work))

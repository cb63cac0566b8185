"""Stage 5: score the strategy against the approved spec."""

from qagpt.documents.kinds import Kind
from qagpt.stages.handler import stage_handler
from qagpt.stages.judge import judge

handler = stage_handler("judge_strategy", lambda work: judge(Kind.STRATEGY, work))

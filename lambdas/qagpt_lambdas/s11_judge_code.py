"""Stage 11: score the code against the approved plan and scenarios."""

from qagpt.documents.kinds import Kind
from qagpt.stages.handler import stage_handler
from qagpt.stages.judge import judge

handler = stage_handler("judge_code", lambda work: judge(Kind.CODE, work))

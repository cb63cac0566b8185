"""Stage 9: score the plan against the scenarios and the team's code."""

from qagpt.documents.kinds import Kind
from qagpt.stages.handler import stage_handler
from qagpt.stages.judge import judge

handler = stage_handler("judge_code_plan", lambda work: judge(Kind.CODE_PLAN, work))

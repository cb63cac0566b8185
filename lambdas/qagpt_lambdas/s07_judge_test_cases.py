"""Stage 7: score the Gherkin against the approved strategy."""

from qagpt.documents.kinds import Kind
from qagpt.stages.handler import stage_handler
from qagpt.stages.judge import judge

handler = stage_handler("judge_test_cases", lambda work: judge(Kind.TEST_CASES, work))

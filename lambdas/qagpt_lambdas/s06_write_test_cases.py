"""Stage 6: write Gherkin for the approved strategy."""

from qagpt.documents.kinds import Kind
from qagpt.stages.handler import stage_handler
from qagpt.stages.write import write

handler = stage_handler("write_test_cases", lambda work: write(Kind.TEST_CASES, work))

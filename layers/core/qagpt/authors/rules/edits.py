"""Refuses a person's edit that the rules author could not compile, while they can still correct it."""

from qagpt.authors.rules.approved_spec import read_spec
from qagpt.authors.rules.code import draft_file
from qagpt.authors.rules.features import write_features
from qagpt.authors.rules.scenarios import read_scenarios
from qagpt.documents.kinds import PLAN_FILE, STRATEGY_FILE, Files, Kind
from qagpt.documents.plan import parse_plan
from qagpt.documents.strategy import parse_strategy
from qagpt.knowledge.bundle import Knowledge
from qagpt.target import Target


def refuse_uncompilable(
    kind: Kind,
    files: Files,
    approved: dict[Kind, Files],
    target: Target | None = None,
    knowledge: Knowledge | None = None,
) -> None:
    if kind is Kind.SPEC:
        read_spec(files)
    elif kind is Kind.STRATEGY:
        write_features(read_spec(approved[Kind.SPEC]), parse_strategy(files[STRATEGY_FILE]))
    elif kind is Kind.TEST_CASES:
        read_scenarios(files)
    elif kind is Kind.CODE_PLAN:
        plan = files[PLAN_FILE]
        for path in parse_plan(plan).new_files:
            draft_file(path, approved[Kind.TEST_CASES], plan, target or Target(), knowledge or Knowledge())

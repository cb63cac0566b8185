"""What a suite's words mean under the team's profile: whom each case runs as, and which flows precede it."""

from qagpt.notation.flows import Flows, flows_of, known_flows, needed_by
from qagpt.notation.given import asked_in, listed_in
from qagpt.notation.known_names import flows_asked_by
from qagpt.notation.profile_variables import profile_variables
from qagpt.notation.roles import is_switch, plainly, role_in, role_key, roles_of
from qagpt.notation.suites.plan import Case, Suite, example_of, written_at
from qagpt.target import Target


def settled(suite: Suite, target: Target) -> Suite:
    flows, cases = flows_of(target), []
    for case in suite.cases:
        with written_at(case.place, suite.file, case.line):
            cases.append(_settled(case, target, flows))
    return suite.model_copy(update={"cases": cases})


def variables_needed(suite: Suite, target: Target) -> set[str]:
    """The NAME of each QAGPT_VAR_<NAME> in its cases, and in the sign-ins and flows that they use."""
    suite = settled(suite, target)
    examples = [example_of([case]) for case in suite.cases]
    flows = needed_by(examples, flows_of(target))
    examples += [example for each in flows for example in (each.example, each.cleanup)]
    roles = {role for example in examples for role in roles_of(example)}
    of_flows = {name.upper() for each in flows for name in each.inputs}
    return suite.variables | of_flows | profile_variables(target, roles)


def _settled(case: Case, target: Target, flows: Flows) -> Case:
    """`Given ...` and `as` may also be a case's first steps, which then precede the opening of its URL."""
    role = case.role or role_in(plainly(case.title, target.roles))
    known, steps = known_flows(flows), case.steps
    given = [*case.given, *listed_in(case.preconditions, known, case.line)]
    given += asked_in(case.title, known, case.line)
    while len(steps) > 1:
        if is_switch(steps[0]) and not role:
            role = role_key(steps[0].target)
        elif asked := flows_asked_by(steps[0], flows):
            given += asked
        else:
            break
        steps = steps[1:]
    return case.model_copy(update={"role": role, "given": list(dict.fromkeys(given)), "steps": steps})

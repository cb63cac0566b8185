"""A suite under the team's profile: each case's role and flows, and what must hold before it runs."""

from collections.abc import Collection, Iterator

from qagpt.addresses import allowed_url
from qagpt.errors import InputError
from qagpt.notation.examples import Example
from qagpt.notation.flows import Flows, flows_of, known_flows, needed_by
from qagpt.notation.given import asked_in, listed_in
from qagpt.notation.known_names import flow_mistakes, flows_asked_by, role_mistakes
from qagpt.notation.profile_variables import profile_variables
from qagpt.notation.roles import is_switch, plainly, role_in, role_key, roles_of
from qagpt.notation.suites.plan import Case, Suite, example_of, written_at
from qagpt.notation.variables import VARIABLE, environment_name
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


def check_suite(suite: Suite, target: Target, variables: Collection[str]) -> None:
    """`variables` holds the NAME of each QAGPT_VAR_<NAME> that is set."""
    for case in settled(suite, target).cases:
        with written_at(case.place, suite.file):
            for mistake in _mistakes(case, target, variables):
                raise mistake
        for name, step in case.outside_names():
            if name.upper() not in variables:
                remedy = f"Add it to the case's data, or set {environment_name(name)}."
                raise suite.refusal(case, step, f"the variable {{{{{name}}}}} has no value.", remedy)
        for step in [*case.opening, *case.steps]:
            url = case.with_data(step.target)
            # A URL whose host is a secret is checked when its step runs.
            if step.action == "open" and not VARIABLE.match(url):
                with written_at(case.place, suite.file, step.line):
                    allowed_url(url, target)


def _mistakes(case: Case, target: Target, variables: Collection[str]) -> Iterator[InputError]:
    example, flows = example_of([case]), flows_of(target)
    yield from role_mistakes(example, target, "", case.line)
    yield from flow_mistakes(example, Example(), flows, "")
    for each in needed_by([example], flows):
        for name in (name for name in each.inputs if name.upper() not in variables):
            problem = f'{{{{{name}}}}}, in the flow "{each.given.name}", has no value.'
            yield InputError(problem, f"Set {environment_name(name)}.", line=case.line)

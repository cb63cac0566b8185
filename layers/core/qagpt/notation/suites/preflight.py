"""What must hold before a browser starts."""

from collections.abc import Collection, Iterator

from qagpt.addresses import allowed_url
from qagpt.errors import InputError
from qagpt.notation.examples import Example
from qagpt.notation.flows import flows_of, needed_by
from qagpt.notation.known_names import flow_mistakes, role_mistakes
from qagpt.notation.suites.plan import Case, Suite, example_of, written_at
from qagpt.notation.suites.settling import settled
from qagpt.notation.variables import VARIABLE, environment_name
from qagpt.target import Target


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

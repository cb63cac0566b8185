"""What must hold before a browser starts."""

from collections.abc import Collection

from qagpt.addresses import allowed_url
from qagpt.notation.known_roles import role_mistakes
from qagpt.notation.roles import plainly, role_in
from qagpt.notation.suites.plan import Suite, example_of, written_at
from qagpt.notation.variables import VARIABLE, environment_name
from qagpt.target import Target


def check_suite(suite: Suite, target: Target, variables: Collection[str]) -> None:
    """`variables` holds the NAME of each QAGPT_VAR_<NAME> that is set.

    Words such as "(as a reader)" get their meaning here, since that depends on the profile.
    """
    for case in suite.cases:
        case.role = case.role or role_in(plainly(case.title, target.roles))
        with written_at(case.place, suite.file):
            for mistake in role_mistakes(example_of([case]), target, suite.file, case.line):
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

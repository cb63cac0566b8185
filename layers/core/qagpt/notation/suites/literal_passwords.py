"""Passwords that a suite holds literally become variables in everything that is made from it."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import count
from typing import Any

from qagpt.addresses import CREDENTIALS
from qagpt.notation.concealing import Sieve, concealed
from qagpt.notation.steps import StepLine
from qagpt.notation.suites.plan import Case, Suite
from qagpt.notation.variables import VARIABLE, names_in, split
from qagpt.runtime.secrets import is_secret_field

USER_NAME = re.compile(r"user|login|name|mail|account", re.IGNORECASE)
# Beside a variable, as in `wrong-{{unique}}`, these give nothing away.
NO_SECRET = re.compile(r"[\W_]*(wrong|invalid|incorrect|bad)?[\W_]*", re.IGNORECASE)
HOST_OR_QUERY = re.compile(r"^\w+://[^/]*|\?.*")
TYPING = ("fill", "type", "expect_value", "expect_populated")

# Whether each target that was reached is a password field. The others are told by their names.
Fields = Mapping[str, bool]


@dataclass(frozen=True)
class SuiteSecrets:
    # Values by name: the environment's, and the passwords that the suite holds.
    given: dict[str, str]
    literal: dict[str, str]
    # What the suite also uses in the open, such as the "admin" of admin/admin. Replacing that in a URL
    # or a user name would give the password away, and break the test once the password changes.
    public: set[str]
    # The values to look for in the suite's other texts.
    passwords: dict[str, str]

    @cached_property
    def variables(self) -> dict[str, str]:
        """What stands for each literal password."""
        return {value: "{{" + name + "}}" for name, value in self.literal.items()}

    @cached_property
    def sieve(self) -> Sieve:
        return Sieve(self.passwords)

    @property
    def hidden(self) -> dict[str, str]:
        return {
            name: value for name, value in (self.given | self.literal).items() if value not in self.public
        }


def secrets_of(suite: Suite, variables: Mapping[str, str], fields: Fields) -> SuiteSecrets:
    given = {name.lower(): value for name, value in variables.items()}
    names = {value: name for name, value in given.items() if is_secret_field(name)}
    literal: dict[str, str] = {}
    numbered = (f"password_{number}".removesuffix("_1") for number in count(1))
    unused = (name for name in numbered if name not in given)
    for value in dict.fromkeys(value for case in suite.cases for value in _literals(case, fields)):
        literal[names.get(value) or next(unused)] = value
    public = _used_openly(suite, fields, {*given.values(), *literal.values()})
    passwords = {name: given[name] for name in map(str.lower, suite.variables) if name in names.values()}
    passwords |= literal
    return SuiteSecrets(
        given, literal, public, {name: one for name, one in passwords.items() if one not in public}
    )


def without_secrets(suite: Suite, secrets: SuiteSecrets, fields: Fields) -> Suite:
    cases = [_concealed_case(case, secrets, fields) for case in suite.cases]
    return suite.model_copy(update={"cases": cases, "meta": concealed_meta(suite.meta, secrets.passwords)})


def concealed_meta(meta: Any, secrets: Mapping[str, str]) -> Any:
    if isinstance(meta, dict):
        return {
            key: "***" if is_secret_field(key) else concealed_meta(value, secrets)
            for key, value in meta.items()
        }
    if isinstance(meta, list):
        return [concealed_meta(value, secrets) for value in meta]
    return CREDENTIALS.sub("", concealed(meta, secrets)) if isinstance(meta, str) else meta


def _is_secret(case: Case, step: StepLine, fields: Fields) -> bool:
    return step.action in TYPING and bool(
        fields.get(step.target) or is_secret_field(case.with_data(step.target))
    )


def _secret_columns(case: Case, fields: Fields) -> list[str]:
    typed = {name for step in case.steps if _is_secret(case, step, fields) for name in names_in(step.value)}
    return [name for name in case.data if name in typed or is_secret_field(name)]


def _urls(case: Case) -> list[str]:
    return [case.with_data(step.target) for step in [*case.opening, *case.steps] if step.action == "open"]


def _literals(case: Case, fields: Fields) -> Iterator[str]:
    texts = [step.value for step in case.steps if _is_secret(case, step, fields)]
    texts += [case.data[name] for name in _secret_columns(case, fields)]
    texts += [found["password"] for url in _urls(case) for found in CREDENTIALS.finditer(url)]
    for text in texts:
        parts = split(text)
        literals = (part for part in parts if isinstance(part, str))
        yield from (part for part in literals if len(parts) == 1 or not NO_SECRET.fullmatch(part))


def _used_openly(suite: Suite, fields: Fields, values: set[str]) -> set[str]:
    plain, wording = set(), set()
    for case in suite.cases if values else ():
        plain |= {HOST_OR_QUERY.sub("", url) for url in _urls(case)}
        plain |= {found["user"] for url in _urls(case) for found in CREDENTIALS.finditer(url)}
        for step in case.steps:
            if step.action not in ("open", "expect_no_text"):
                wording.add(case.with_data(f"{step.target}\n{step.region}"))
            is_plain = step.target in fields or USER_NAME.search(step.target)
            if step.action in TYPING and is_plain and not _is_secret(case, step, fields):
                plain.add(case.with_data(step.value))
    # A page may show "admin" for its own reasons, but "Hunter-44" only as the password.
    sieve = Sieve({value: value for value in values})
    return {
        value
        for text in plain | wording
        for value in sieve.maybe_in(text)
        if (text in plain or value.isalpha()) and value in text
        if re.search(rf"(?<!\w){re.escape(value)}(?!\w)", VARIABLE.sub(" ", text))
    }


def _concealed_case(case: Case, secrets: SuiteSecrets, fields: Fields) -> Case:
    variables = secrets.variables

    def replaced(text: str) -> str:
        """Where it is given as a password, it goes even if it is public, or too short to look for."""
        parts = split(text)
        return "".join(
            variables.get(part, part) if isinstance(part, str) else "{{" + part.name + "}}" for part in parts
        )

    def hide(text: str, is_secret: bool = False) -> str:
        if is_secret:
            return replaced(text)
        text = CREDENTIALS.sub(lambda found: f"{found['user']}:{replaced(found['password'])}@", text)
        return concealed(text, secrets.sieve.maybe_in(text))

    steps = [
        replace(
            step,
            target=hide(step.target),
            region=hide(step.region),
            value=hide(step.value, _is_secret(case, step, fields)),
        )
        for step in case.steps
    ]
    columns = _secret_columns(case, fields)
    data = {name: hide(text, name in columns) for name, text in case.data.items()}
    return case.model_copy(
        update={"steps": steps, "data": data, "title": hide(case.title), "url": hide(case.url)}
    )

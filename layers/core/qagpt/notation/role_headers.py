"""The headers that a role sends, by where its tests get them."""

import re
from dataclasses import dataclass

from qagpt.notation.sign_in import captured_by
from qagpt.notation.variables import names_in
from qagpt.runtime.secrets import is_secret_header
from qagpt.target import Role, Target

_SAYS_WHO = re.compile(r"(?i)user(?!-agent)|role|auth|session|e-?mail|login|impersonat|sudo")


@dataclass(frozen=True)
class RoleHeaders:
    # The names of those in the profile's top level that go with every request, whoever sends it.
    common: list[str]
    # Those that can be written into a test or a prompt, and those that hold a secret in the open.
    written: dict[str, str]
    hidden: dict[str, str]


def headers_of(role: Role, target: Target) -> RoleHeaders:
    """A role never sends the top level's credentials: a test would then pass as the wrong user."""
    captures, of_default = captured_by(role.sign_in), captured_by(target.sign_in)
    overridden = {name.lower() for name in role.headers}
    common, written = [], {}
    for name, text in target.headers.items():
        if name.lower() in overridden:
            continue
        if captures.intersection(names_in(text)):
            written[name] = text
        elif not (
            is_secret_header(name) or _SAYS_WHO.search(name) or of_default.intersection(names_in(text))
        ):
            common.append(name)
    hidden = {
        name: text for name, text in role.headers.items() if is_secret_header(name) and not names_in(text)
    }
    written |= {name: text for name, text in role.headers.items() if name not in hidden}
    return RoleHeaders(common, written, hidden)


def headers_variable(role: str) -> str:
    return f"QAGPT_HEADERS_{role.upper()}"


def state_variable(role: str) -> str:
    return f"QAGPT_BROWSER_STATE_{role.upper()}"

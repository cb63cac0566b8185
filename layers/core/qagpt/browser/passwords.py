"""Keeps secrets out of what is written down, in every spelling that a page or an error gives them."""

from collections.abc import Mapping

from qagpt.notation.variables import VARIABLE
from qagpt.runtime.healing.fingerprint import masked


def concealed(text: str, secrets: Mapping[str, str]) -> str:
    """The text with `{{name}}` for each secret's value, and its own variables as they were."""
    pieces, end = [], 0
    for variable in VARIABLE.finditer(text):
        pieces += [masked(text[end : variable.start()], secrets), variable[0]]
        end = variable.end()
    return "".join([*pieces, masked(text[end:], secrets)])

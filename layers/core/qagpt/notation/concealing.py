"""Keeps secrets out of what is written down, in every spelling that a page or an error gives them."""

from collections.abc import Mapping

from qagpt.notation.variables import VARIABLE
from qagpt.runtime.secrets import Placeholders


def concealed(text: str, secrets: Mapping[str, str]) -> str:
    """The text with `{{name}}` for each secret's value, and its own variables as they were."""
    mask = Placeholders(secrets).mask
    pieces, end = [], 0
    for variable in VARIABLE.finditer(text):
        pieces += [mask(text[end : variable.start()]), variable[0]]
        end = variable.end()
    return "".join([*pieces, mask(text[end:])])

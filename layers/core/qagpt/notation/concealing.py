"""Keeps secrets out of what is written down, in every spelling that a page or an error gives them."""

import re
from base64 import b64decode
from collections import Counter, defaultdict
from collections.abc import Mapping
from contextlib import suppress

from qagpt.notation.variables import VARIABLE
from qagpt.runtime.secrets import Placeholders

UNCHANGING = re.compile("[A-Za-z0-9]+")


def concealed(text: str, secrets: Mapping[str, str]) -> str:
    """The text with `{{name}}` for each secret's value, and its own variables as they were."""
    mask = Placeholders(secrets).mask
    pieces, end = [], 0
    for variable in VARIABLE.finditer(text):
        pieces += [mask(text[end : variable.start()]), variable[0]]
        end = variable.end()
    return "".join([*pieces, mask(text[end:])])


class Sieve:
    """Picks out of thousands of values the few that a text may hold, without trying each.

    No spelling changes ASCII letters and digits, so each value is filed under the rarest few of its own.
    """

    def __init__(self, values: Mapping[str, str]) -> None:
        grams = {name: _grams(value) for name, value in values.items()}
        counts = Counter(gram for each in grams.values() for gram in each)
        self._filed: dict[str, dict[str, str]] = defaultdict(dict)
        for name, value in values.items():
            rarest = min(grams[name], key=lambda gram: (counts[gram], -len(gram), gram), default="")
            self._filed[rarest][name] = value

    def maybe_in(self, text: str) -> dict[str, str]:
        if not self._filed:
            return {}
        for word in re.findall(r"[A-Za-z0-9+/]{6,}={0,2}", text):
            with suppress(ValueError):
                text += f" {b64decode(word).decode()}"
        filed = (self._filed.get(gram, {}) for gram in sorted({"", *_grams(text)}))
        return {
            name: value
            for each in filed
            for name, value in each.items()
            if all(run in text for run in UNCHANGING.findall(value))
        }


def _grams(text: str) -> set[str]:
    runs = UNCHANGING.findall(text)
    return {run[at : at + size] for run in runs for at in range(len(run)) for size in range(1, 6)}

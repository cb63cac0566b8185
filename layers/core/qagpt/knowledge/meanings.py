"""How close two texts are in meaning, by their embeddings, on the scale of the library's scores."""

import math
from array import array
from base64 import b64decode, b64encode
from collections.abc import Callable, Iterable
from functools import cached_property
from hashlib import sha256
from itertools import permutations
from operator import mul
from statistics import fmean

from qagpt.datamodel import DataModel

Embed = Callable[[list[str]], list[list[float]]]

BATCH = 32
MOST_CHARACTERS = 2000
# One model's cosine for strangers is another's for twins. So each is measured on these pairs, and its
# cosines are stretched until a typical pair scores PARAPHRASE, and halves of different pairs UNRELATED.
UNRELATED, PARAPHRASE = 0.0, 0.85
YARDSTICK = (
    (
        "The system MUST email a receipt once an order is paid.",
        "Buyers MUST be sent proof of purchase after payment.",
    ),
    ("Only administrators MAY delete a project.", "The service MUST restrict removing projects to admins."),
    ("Search results MUST appear within 2 seconds.", "The system MUST answer a query in 2 seconds at most."),
    (
        "The form MUST keep its input when validation fails.",
        "After an error, what the user typed MUST still be there.",
    ),
    ("Uploads larger than 10 MB MUST be rejected.", "The service MUST refuse any file that exceeds 10 MB."),
    (
        "The calendar MUST show times in the viewer's time zone.",
        "Events MUST be displayed in each person's local time.",
    ),
    ("The system MUST log every change to a salary.", "All edits to an employee's pay MUST be recorded."),
    (
        "A sold-out product MUST NOT be added to the cart.",
        "Shoppers MUST be unable to put unavailable items in a basket.",
    ),
)
YARDSTICK_TEXTS = [text for pair in YARDSTICK for text in pair]


class Vectors(DataModel):
    """One model's embeddings, by a hash of their text, each as base64 with a signed byte for a dimension."""

    by_text: dict[str, str] = {}


class Meanings:
    def __init__(self, embed: Embed, stored: Vectors | None = None) -> None:
        self._embed = embed
        # Grows with `learn`, for its owner to store.
        self.vectors = stored or Vectors()
        self._passing = Vectors()
        self._read: dict[str, tuple[array[int], float]] = {}

    def learn(self, library: Iterable[str]) -> None:
        self._add([*YARDSTICK_TEXTS, *library], self.vectors)

    def consider(self, texts: Iterable[str]) -> None:
        """Texts that are compared with the library once, and so are not worth storing."""
        self._add((text for text in texts if _key(text) not in self.vectors.by_text), self._passing)

    def closeness(self, first: str, second: str) -> float:
        """From 0 to 1, for texts that were learnt or considered. Opposites are as close as paraphrases."""
        unrelated, paraphrase = self._scale
        share = (self._cosine(first, second) - unrelated) / (paraphrase - unrelated or math.inf)
        return round(max(0.0, min(1.0, UNRELATED + share * (PARAPHRASE - UNRELATED))), 2)

    @cached_property
    def _scale(self) -> tuple[float, float]:
        unrelated = fmean(self._cosine(one[0], other[1]) for one, other in permutations(YARDSTICK, 2))
        return unrelated, fmean(self._cosine(*pair) for pair in YARDSTICK)

    def _add(self, texts: Iterable[str], vectors: Vectors) -> None:
        missing = [
            text for text in dict.fromkeys(texts) if text.strip() and _key(text) not in vectors.by_text
        ]
        for start in range(0, len(missing), BATCH):
            batch = missing[start : start + BATCH]
            embedded = self._embed([text[:MOST_CHARACTERS] for text in batch])
            vectors.by_text.update(zip(map(_key, batch), map(_packed, embedded), strict=True))

    def _cosine(self, first: str, second: str) -> float:
        (one, one_length), (other, other_length) = self._vector(first), self._vector(second)
        return float(sum(map(mul, one, other)) / (one_length * other_length or 1))

    def _vector(self, text: str) -> tuple["array[int]", float]:
        if text not in self._read:
            key = _key(text)
            packed = (self.vectors.by_text.get(key) or self._passing.by_text[key]) if text.strip() else ""
            vector = array("b", b64decode(packed))
            self._read[text] = vector, math.hypot(*vector)
        return self._read[text]


def _key(text: str) -> str:
    return sha256(text.encode(errors="replace")).hexdigest()[:24]


def _packed(vector: list[float]) -> str:
    largest = max(map(abs, vector))
    return b64encode(array("b", (round(127 * value / largest) for value in vector))).decode()

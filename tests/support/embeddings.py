"""Vectors that no model made: texts that have a word of the same topic point the same way."""

from qagpt.knowledge.meanings import YARDSTICK

TOPICS = [("session", "idle"), ("invoice", "bill"), ("lock", "barred"), *YARDSTICK]


def by_topic(texts, floor=0.0):
    """A floor makes strangers alike too, as some models do."""

    def vector(text):
        found = [text in topic or any(word in text.lower() for word in topic) for topic in TOPICS]
        return [floor + each for each in (*found, not any(found))]

    return [vector(text) for text in texts]

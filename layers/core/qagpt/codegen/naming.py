"""Names for files, tests and cases, from the words of a title."""

import keyword
import re
import unicodedata

_FILLERS = frozenset(
    {"a", "an", "the", "as", "i", "we", "to", "of", "in", "on", "for", "and", "can", "add", "new"}
)


def identifier(text: str) -> str:
    """Lower-case ASCII words joined by underscores; empty when the text has none."""
    letters = unicodedata.normalize("NFKD", re.sub("['’]", "", text)).lower()
    words = re.findall("[a-z0-9]+", "".join(char for char in letters if not unicodedata.combining(char)))
    return re.sub(r"^(?=\d)", "n", "_".join(words))


def slug(title: str, length: int = 40, otherwise: str = "ticket") -> str:
    """The title's first whole words, without an opening article."""
    name = re.sub(r"^(an?|the)_", "", identifier(title))
    if len(name) > length:
        name = name[: length + 1].rpartition("_")[0] or name[:length]
    return name or otherwise


def short_name(text: str, fallback: str) -> str:
    """A name in Python, from the text's first words."""
    words = identifier("x " + re.sub(r"(?<=[a-z])(?=[A-Z])", " ", text)).split("_")
    name = "_".join(words[1:7])[:60].rstrip("_")
    if not name or name[0].isdigit():
        return f"{fallback}_{name}".rstrip("_")
    # Ruff takes "l" for a digit.
    return f"{name}_{fallback}" if keyword.iskeyword(name) or len(name) == 1 else name


def area(title: str) -> str:
    """The middle of a case id, such as LOGIN in TC_LOGIN_001."""
    words = identifier(re.sub(r"\b[A-Z]+-\d+\b", "", title)).split("_")
    return next((word[:12] for word in words if word.isalpha() and word not in _FILLERS), "case").upper()

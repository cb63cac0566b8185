"""`{{variables}}` in the text of an example."""

import re
from collections.abc import Container, Iterator, Mapping
from dataclasses import dataclass
from itertools import count

from qagpt.errors import InputError
from qagpt.runtime.secrets import VARIABLE_PREFIX

# A name needs a letter: {{1}} is a placeholder of many message templates.
VARIABLE = re.compile(r"\{\{ *(\d*[^\W\d][\w-]*(?: [\w-]+)*) *\}\}")
# Its argument may hold variables, and braces in pairs or behind a backslash.
MATCHER = re.compile(
    r"\{\{ *\$(?!literal )(?P<matcher>[A-Za-z][\w-]*)"
    r"(?P<argument>[ \xa0](?:\\.|\{\{[^{}\n]{0,80}\}\}|\{[^{}\n]{0,80}\}|[^}\n]|\}(?!\})){0,2000}+)?\}\}"
)
# Stands for {{name}} itself.
LITERAL = re.compile(r"\{\{ *\$literal ([^{}\n]+)\}\}")
_NAME_LIKE = re.compile(r"\{\{([\w .$@\[\]-]{1,80})\}\}")
UNIQUE = "unique"
ANY = "any"


@dataclass(frozen=True)
class Variable:
    name: str


@dataclass(frozen=True)
class Use:
    """One mention of a variable."""

    name: str
    line: int
    in_response: bool = False
    # A cell that names its own column means the secret or the capture of that name.
    in_cell: bool = False


def name_of(written: str) -> str:
    """One spelling for `Item ID`, `item-id` and `item_id`."""
    return re.sub(r"\W+", "_", written.lower()).strip("_") or "_"


def unused(name: str, taken: Container[str]) -> str:
    numbered = (f"{name}_{number}" for number in count(2))
    return name if name not in taken else next(other for other in numbered if other not in taken)


def environment_name(name: str) -> str:
    return VARIABLE_PREFIX + name.upper()


def split(text: str) -> list[str | Variable]:
    """The text's literal parts and its variables, in order."""
    pieces = enumerate(VARIABLE.split(text))
    return [Variable(name_of(piece)) if index % 2 else unescaped(piece) for index, piece in pieces if piece]


def unescaped(text: str) -> str:
    """For a text whose variables have been taken out."""
    return LITERAL.sub(r"{{\1}}", text)


def names_in(text: str) -> list[str]:
    return [name_of(written) for written in VARIABLE.findall(text)]


def sole_variable(text: str) -> str | None:
    """The variable's name, when the text is one variable and nothing else."""
    found = VARIABLE.fullmatch(text)
    return name_of(found[1]) if found else None


def fill(text: str, values: Mapping[str, str]) -> str:
    """Replaces the variables that have a value here, and leaves the rest."""
    return VARIABLE.sub(lambda found: values.get(name_of(found[1]), found[0]), text)


def rendered(text: str, values: Mapping[str, str]) -> str:
    """The text as it is typed or sent."""
    parts = split(text)
    return "".join(
        part if isinstance(part, str) else values.get(part.name, f"{{{{{part.name}}}}}") for part in parts
    )


def refuse_bad_names(text: str, file: str, first_line: int) -> None:
    """Other tools allow {{user.name}} and {{$guid}}, which here would be sent as they stand."""
    for line, written in enumerate(text.split("\n"), first_line):
        for found in _NAME_LIKE.finditer(LITERAL.sub("", written)):
            if any(map(str.isalpha, found[1])) and not VARIABLE.fullmatch(found[0]):
                remedy = "Use only letters, digits and underscores, as in {{user_name}}."
                remedy += f" For the text itself, write {{{{$literal {found[1]}}}}}."
                raise InputError(f"{found[0]} is not a variable's name.", remedy, file=file, line=line)


def uses_in(text: str, first_line: int, in_response: bool = False) -> Iterator[Use]:
    for line, written in enumerate(text.split("\n"), first_line):
        arguments = [range(*found.span()) for found in MATCHER.finditer(written)] if in_response else []
        for found in VARIABLE.finditer(written):
            # What a matcher compares with must have its value already.
            is_argument = any(found.start() in span for span in arguments)
            yield Use(name_of(found[1]), line, in_response and not is_argument)
